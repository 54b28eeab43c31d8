# Untested: no release of Command Code that speaks ACP could be had. It needs its owner's account, so it has no
# `command`, and runs only as the user's own install.
own_command: [command-code, acp]
