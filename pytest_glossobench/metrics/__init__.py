"""Pure functions: no files, no models, no pytest."""
