"""What the modes, controls and verdicts mean, for a reader who has never met them."""

from pytest_glossobench.core.blocks import Term, Tone
from pytest_glossobench.core.registry import all_modes
from pytest_glossobench.core.score import Score
from pytest_glossobench.metrics.structure import MEASURES

CONTROLS = {
    "chance": "What guessing would earn: each answer is scored as if it were another case's, so "
    "that it has no tie to the message. A score counts for as much as it stands above this floor.",
    "word_for_word": "What the word-by-word gloss under each message earns when it is simply "
    "copied, with no model. A reader that does no better may only be copying.",
    "english": "The same test with plain English in place of the language: what this reader can "
    "do with a language that it already knows.",
    "no_primer": "The same test with the primer and the examples withheld: what can be guessed "
    "from the message alone.",
    "builtin": "What the built-in reader earns, which knows no English: what the examples alone "
    "give away. If this is high and a model's score is low, the fault is the model's.",
    "ideal": "The most that any learner could know from so few examples.",
}

CONTROL_NAMES = {
    "chance": "guessing",
    "word_for_word": "copying",
    "english": "English",
    "no_primer": "untaught",
    "builtin": "builtin",
    "ideal": "ideal",
}

VERDICTS = {"pass": "passed", "review": "fell short", "error": "got no answer"}
VERDICT_TONES: dict[str, Tone] = {"pass": "good", "review": "warn", "error": "bad"}

TERMS = {
    "mode": "One kind of test, with a score of its own. A case is one item of that test.",
    "pass": "The case got what it asked for.",
    "review": "The case was answered, but the answer fell short. It does not fail the run.",
    "error": "There is no answer to score. The case scores 0 and still counts in n.",
    "standing": "A score in words, by how far it has come from its floor (guessing, or else 0) to "
    "the top: high from 80% of the way, fairly high from 60%, middling from 35%, low from 10%. "
    "A score with a warning is in doubt, and so is an overall score that rests on it.",
    "ms": "The overall score: the weighted mean of up to five modes, called its axes.",
    "interval": "Where the score would likely lie on other cases like these. To tell whether two "
    "runs differ, use a paired test, not the overlap of their intervals.",
    "writer, reader": "The model that turns a meaning into a message, and the one that reads it "
    "back. With no writer, the language's own example messages (its corpus) are scored.",
    "primer": "All that a model is told of the language: its word list and its rules.",
    "gloss": "The English for a word of the language, from its word list.",
    "gate": "A check that fails the run: a lowest score, or no drop since an earlier run.",
    "parity": "Runs have it when they were tested under the same conditions.",
    "rankable": "Fit for a leaderboard: the whole run finished, with all five axes of ms.",
}

DIRECTIONS = {
    "higher": "higher is better",
    "lower": "lower is better",
    "neither": "neither end is better",
}


def meaning_of(name: str) -> str:
    """Of a mode or a structure measure. Empty for that of a package that is not installed here."""
    return getattr(MEASURES.get(name) or all_modes().get(name), "description", "")


def about(score: Score) -> str:
    return score.about or meaning_of(score.name)


def term_of(score: Score) -> Term:
    return Term(title_of(score.name), about(score))


def title_of(name: str) -> str:
    """Alone, `ms` reads as milliseconds."""
    return "overall (ms)" if name == "ms" else name


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].rstrip('.')}."
