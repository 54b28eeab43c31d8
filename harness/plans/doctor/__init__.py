"""`dsh-e2e doctor`: run a copy of a user's own profile, and name the plugins behind each fault."""
