"""Does the host have all that a plugin's code uses, and if not, what is the way out?"""
