"""What a run leaves behind: report.json, the evidence, and their other forms."""
