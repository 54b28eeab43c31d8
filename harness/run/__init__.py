"""The runner of plans, the pool of hosts, blame and its control, and known defects."""
