"""ACP engines: their recipes, the tap on their pipe, a client that drives them, and an engine of our own."""
