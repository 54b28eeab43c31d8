"""Does the engine answer a bridge's sessions?"""
