"""Does what an older version left work in this one?"""
