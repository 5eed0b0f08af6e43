"""The two-agent Veyru game: world, judge, agents and analysis."""
