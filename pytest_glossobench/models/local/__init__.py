"""What runs a model inside this process: prompts, decoding, and the engines."""
