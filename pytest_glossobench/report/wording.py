"""What the modes, controls and verdicts mean, for a reader who has never met them."""

from pytest_glossobench.core.registry import all_modes

MS = "the weighted mean of the axes above"

CONTROLS = {
    "chance": "Each answer is scored against the other cases' gold: what the reader would earn "
    "with no tie to the message. A score counts for as much as it stands above this floor.",
    "english": "The same test with plain English in place of the language: what this reader can "
    "do with a language that it already knows.",
    "no_primer": "The same test with the primer and the examples withheld: what can be guessed "
    "from the message alone.",
}

CONTROLS_IN_BRIEF = {
    "chance": "answers against other cases' gold",
    "english": "plain English in place of the language",
    "no_primer": "primer withheld",
}

TERMS = {
    "pass": "The case got what it asked for.",
    "review": "The model answered, but not well enough.",
    "error": "There is no answer to score. The case scores 0 and still counts in n.",
    "interval": "Where the score would likely lie on other cases like these. To tell whether two "
    "runs differ, use a paired test, not the overlap of their intervals.",
    "writer, reader": "The model that turns a meaning into a message, and the one that reads it "
    "back. With no writer, the corpus's own messages are scored.",
    "primer": "All that a model is told of the language: its vocabulary and its spec.",
}


def meaning_of(mode: str) -> str:
    """Empty for the mode of a package that is not installed here."""
    known = all_modes().get(mode)
    return MS if mode == "ms" else getattr(known, "description", "")
