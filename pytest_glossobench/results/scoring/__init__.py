"""From records to a scorecard, for one language or a study of many."""
