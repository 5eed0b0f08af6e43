"""Limits on users' input. All are far above real use, so that a refusal is quick and clear."""

MAX_FILE_BYTES = 256 * 2**20
MAX_CONFIG_CHARACTERS = 2**18
"""For YAML, which is slow to parse."""
MAX_LINE_CHARACTERS = 2**22
"""For one JSON record or one row of a table."""
MAX_NESTING = 100
"""For JSON, YAML and graphs."""
MAX_YAML_VALUES = 100_000
"""Counted with aliases expanded."""
MAX_GRAPH_VARIABLES = 500
MAX_PROBLEMS_PER_FILE = 100
"""Reading stops after this many syntax errors."""

TOO_DEEP = f"values are nested deeper than the limit of {MAX_NESTING}"
