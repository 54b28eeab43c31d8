"""Do the plugin's screens work, and leave the host's alone?"""
