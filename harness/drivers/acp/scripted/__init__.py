"""A quick ACP agent of our own. The scripted model drives it as it drives the real engines."""
