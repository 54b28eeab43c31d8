"""`--watch`: run again after each save."""
