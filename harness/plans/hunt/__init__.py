"""Find bugs that nobody has reported: generate what a user might do, check it, and shrink what fails."""
