"""Does the host still work with the plugin, from its install to its removal?"""
