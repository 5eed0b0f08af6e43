"""The modes in which a reader weighs candidates: choice and transparency."""
