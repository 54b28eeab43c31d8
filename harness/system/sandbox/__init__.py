"""Run a program under bubblewrap so that its caller cannot tell: with its own pipes, signals and exit status.

`outer` takes the program's place as the caller's child, and `inner` is the program's parent in the sandbox. Both start
for every program, so they import as little as they can, and nothing but the standard library.
"""
