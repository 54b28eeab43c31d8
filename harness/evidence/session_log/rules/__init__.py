"""The rules by which DSH 0.2.1 refuses a log. harness.log_oracle holds them against the real host."""
