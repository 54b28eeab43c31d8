"""The rules by which DSH 0.2.1 refuses a log. tests.log_oracle holds them against the real host."""
