"""Make up input for what a plugin contributes. Words may choose an input here; they never decide a verdict."""
