"""What can fail a run: floors, and drops from a baseline."""
