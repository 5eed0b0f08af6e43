"""The measures of a whole language, which need no model."""
