"""What the modes that test corpus rows share: the split, the built-in reader, the findings."""
