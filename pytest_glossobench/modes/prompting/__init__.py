"""What a model is shown, and the templates that say it."""
