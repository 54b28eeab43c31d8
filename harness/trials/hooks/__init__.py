"""Does what the plugin does unasked leave turns whole?"""
