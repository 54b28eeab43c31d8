"""Steps that send all that ACP carries through a bridge. They need the scripted engine."""
