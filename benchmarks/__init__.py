"""Each compares two things in one run. Run one as `python -m benchmarks.NAME`."""
