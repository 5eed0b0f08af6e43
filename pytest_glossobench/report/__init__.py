"""A run as Markdown, HTML, CSV and LaTeX."""
