"""The plans of the routing and bridge suites."""
