# The config of one plugin among many that has none of its own.
{}
