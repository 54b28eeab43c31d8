"""Does all that the plugin offers to be called do its work?"""
