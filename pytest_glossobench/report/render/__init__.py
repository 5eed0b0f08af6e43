"""How blocks are drawn: as HTML, Markdown, LaTeX, pictures and lines for a terminal."""
