"""The five axes, whose weighted mean is `ms`."""
