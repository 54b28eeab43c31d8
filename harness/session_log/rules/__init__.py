"""The rules by which DSH 0.2.1 refuses a log. harness.drivers.log_oracle holds them against the real host."""
