"""Plugin packages: packing them, reading them, and putting them into a profile."""
