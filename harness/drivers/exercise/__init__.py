"""Make up input for what a plugin contributes, and call it. Nothing here is random, so a run repeats."""
