"""A language folder: config, corpus, vocabulary, cases and primer."""
