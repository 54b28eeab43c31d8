"""Does the plugin do what its config expects?"""
