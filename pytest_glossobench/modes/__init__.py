"""A file a mode: its dialogue with the models, its scoring and its summary."""
