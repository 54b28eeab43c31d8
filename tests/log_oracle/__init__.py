"""Hold the log judge against the real host: damage real logs, and require the same verdict from both."""
