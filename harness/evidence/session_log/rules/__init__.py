"""The rules by which DSH 0.2.1 refuses a log. tests/logs/oracle.py holds them against the real host."""
