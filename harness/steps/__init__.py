"""What can be done to a host, by subject. A step's keys, action and checks stand together."""
