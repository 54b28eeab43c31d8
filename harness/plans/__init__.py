"""What makes lists of steps: `check`, expectations, scenario files, bridges, the hunt and exports."""
