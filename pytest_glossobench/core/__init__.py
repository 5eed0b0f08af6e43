"""What a mode is, and what comes of one: plans, records, summaries and report blocks."""
