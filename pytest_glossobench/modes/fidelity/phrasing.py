"""What a sentence's turns of phrase tell: whether it orders, forbids, explains or only titles."""

from collections import Counter

import regex

from pytest_glossobench.modes.fidelity.passage import keys_of
from pytest_glossobench.modes.fidelity.words import (
    FUNCTION_WORDS,
    content_words,
    is_courtesy,
    is_english,
    is_verb,
    key_of,
    words_of,
)

_SIGNS = [
    (regex.compile(sign), word)
    for sign, word in (
        (r"\bw/o\b", "without"),
        (r"\bw/\s?", "with "),
        (r"\bb/c\b", "because"),
        (r" [+&] ", " and "),
        (r"(?<=\pL) > (?=\pL|\d+ \pL)", " is better than "),
        (r"(?<![-=<\w])>(?=\d)", "more than "),
        (r"(?<![<\w])<(?=\d)", "less than "),
        (r"(?<=\d\pL*)\+(?![\w+])", " or more"),
        (r"~(?=\d)", "about "),
        (r"[✅✓✔]\ufe0f?", "yes"),
        (r"[❌✗✘✖]\ufe0f?", "no"),
    )
]
_PADDING = regex.compile(
    r"""(?ix)\s*\b(?:
      in\ (?:my|our)\ (?:experience|opinion|view) | as\ (?:far\ as\ (?:I|we)\ know|you\ know)
    | (?:I|we)\ (?:find|think|believe|feel)\ that | (?:note|remember|keep\ in\ mind)\ that
    | (?:make|be)\ sure\ (?:that\ you|you|to|that) | remember\ to | (?:I|we)\ (?:want|need)\ you\ to
    | it(?:['’]s|\ is)\ (?:very\ )?(?:important|essential|a\ good\ idea|good\ practice)\ to
    | for\ (?:example|instance) | of\ course
    | (?:at\ all|under\ any\ circumstances|whatsoever)(?=[.,]|$)
    | and\ (?P<verb>\w+)\ (?:it|them)\ (?:well|right|\w+ly)(?<=\b(?P=verb)s?\ .+)
    | please | kindly | ideally | really | very | genuinely | truly | actually | basically | simply
    | strongly | significantly | absolutely | definitely | obviously | currently | carefully
    )\b,?"""
)
_NEGATION = regex.compile(
    r"""(?ix)\b(?:no|not|never|none|nothing|nobody|neither|nor|cannot|dont|without|w/o|unless|except
    |avoid\w*|skip\w*|forbid\w*|prohibit\w*|banned|disallow\w*|refrain|rather\ than|instead\ of
    |anti-?patterns?)\b|n['’]ts?\b|[❌✗✘✖🚫⛔]"""
)
_BAN = regex.compile(r"(?i)\b(?:never|avoid|(?:do|must|should|may)(?: not|n['’]t))\b")
_CONDITION = regex.compile(
    r"(?i)\b(?:if|when(?:ever)?|only|before|after|until|while|during|always|must|optional)\b"
)
_ORDER = regex.compile(
    r"""(?ix)\b(?:must|should|shall|ought|please|always|never|only|prefer\w*|avoid|require[ds]?
    |forbidden|allowed|permitted|may|better|fine|belongs?
    |(?:ha(?:ve|s)|needs?|wants?|like|is|are)\ to|rather|no\ interest
    |(?:I|we)\ (?:\w+\ )?(?:want|need|expect|ask|like|appreciate|use)
    |you\ (?:can|could|need)|no\ need)\b|\bdo(?:\ not|n['’]t)\b"""
)
_OPENS_ORDER = frozenset(["no", "if", "when", "whenever", "before", "after", "unless", "do"])
_CLAUSE = regex.compile(r"(?:^|[,:—–]\s*|\s-\s)(?:(?:and|but|so|then|just|also|first) )*(\pL+)")
_REASON = regex.compile(r"(?i)\s[—–-]\s|—|,? (?:because|since)\b|, (?:as|which|so)\b")
_PRONOUN = regex.compile(r"(?i)\b(?:it|them|they|this one|that one)\b")
_CODE = regex.compile(r"`[^`]+`")
_WORD = regex.compile(r"(?<![\w'’./])\pL+(?![\w'’]|[./]\w)")
_HALF_NEGATION = regex.compile(r"(?i)\b(?:over|than|only|else|other)\b|>")
_RATHER = regex.compile(r"(?i)\b(?:rather than|instead of|over)\b|, not\b")
_NOT = regex.compile(r"(?i)\bnot\b| > ")
_VERDICT = regex.compile(r"(?i)(?:\b(?:is|are|was|were)|['’]s) ok")
_LIGHT = regex.compile(
    r"""(?ix)\b(?:always|never|avoid|skip|cannot|\w+n['’]t|instead|rather|every\w*|ever|even|much
    |(?:need|want|like|us|mak|prefer|ought|get|tr)(?:e|es|s|ed|ing|y)?|things?|something|more
    |only|generally|especially|usually|probably|whenever|once|again|else|other|good|fine|ok|sure)\b"""
)
_PARTS = regex.compile(
    r"""(?ix)[,;:()—–]\s*|\s-\s
    |(?=\b(?:and|or|but|if|when|whenever|unless|except|until|because|without|as\ long\ as
    |(?:that|which|who)\ (?:has|have|is|are|was|were))\b)"""
)
_SETTING = regex.compile(r"(?i)when \w+ing\b")
"""`When writing tests` only sets the scene, so any word of it will do."""
_ONLY = regex.compile(r"(?i)\b(?:only|just|alone|solely|exclusively|single)\b")
_BOUND = regex.compile(
    r"(?i)\b(?:at (?:least|most)|up to|under|over|below|above|(?:more|less|fewer) than)(?= \d)"
)
_ANY_BOUND = regex.compile(
    rf"{_BOUND.pattern}|[<>≤≥+]|\b(?:max|minim|(?<!\d )min\b|within|limit|cap|or (?:more|less))"
)
_LIMIT = regex.compile(r"(?i)(?:if|when(?:ever)?(?! you| \w+ing)|unless|except|until|as long as) ")
_FEWEST_KEPT = 0.25
_SAME_WORDS = 0.8
_OPPOSITES = [
    turn
    for pair in regex.findall(
        r"(\w+)/(\w+)",
        """before/after over/under above/below on/off more/less more/fewer most/least min/max
        all/some first/last true/false always/sometimes if/unless with/without inside/outside""",
    )
    for turn in (pair, pair[::-1])
]
_TOPICS = frozenset(
    """additional approach architecture background basic cause checklist code coding command common
    communication content context convention description detail doc documentation example
    explanation formatting further general git guide guideline info information instruction
    introduction key layout list main misc my naming note other our overview philosophy possible
    practice preference principle process project purpose reason reference rule section setup
    standard step structure style summary task testing tip tooling usage user workflow
    """.split()  # noqa: SIM905
)


def readable(text: str) -> str:
    """With the signs of terse writing spelt out, since the model learnt on prose."""
    for sign, word in _SIGNS:
        text = sign.sub(word, text)
    return text


def unpadded(text: str) -> str:
    """Less the words that only soften or stress it."""
    bare = regex.sub(r",(?=[.,])", "", _PADDING.sub("", text)).strip()
    if not content_words(bare):
        return text
    return bare[0].upper() + bare[1:] if text[0].isupper() else bare


def gist(text: str) -> set[str]:
    """The keys of the words that say what it is about. In code, every word does."""
    code = {word for span in _CODE.findall(text) for word in words_of(span)} & FUNCTION_WORDS
    return keys_of(_LIGHT.sub("", unpadded(text))) | code


def spelt_out(terse: str, full: str) -> str:
    """With the initials and clippings that `full` explains written as it has them."""
    words = _WORD.findall(full)
    known = {word.lower() for word in words}

    def spelt(found: regex.Match[str]) -> str:
        stem = found[0].removesuffix("s")
        if {found[0].lower(), stem.lower()} & known or not stem[1:]:
            return found[0]
        if stem.isupper():
            runs = (words[n : n + len(stem)] for n in range(len(words)))
            plain = (run for run in runs if FUNCTION_WORDS.isdisjoint(map(str.lower, run)))
            spellings = [" ".join(it) for it in plain if "".join(w[0] for w in it).upper() == stem]
        elif stem[2:] and not is_english(found[0].lower()):
            spellings = [word for word in words if word.lower().startswith(stem.lower())]
        else:
            spellings = []
        return next(iter(spellings), found[0])

    return _WORD.sub(spelt, terse)


def is_idle(text: str) -> bool:
    """A courtesy is, and the verdict `It is OK` is not."""
    return is_courtesy(text) and not (negates(text) or _VERDICT.search(text))


def parts_gone(text: str, left: str) -> list[str]:
    """The conditions, clauses and members of a list of whose own words next to none is left."""
    kept = keys_of(spelt_out(left, text)) | gist(left)
    kept |= {key for word in content_words(left) for key in gist(text) if key[:3] == word[:3]}
    parts = [(part, gist(part)) for it in _PARTS.split(text) if (part := it.strip(" ."))]
    uses = Counter(key for _, keys in parts for key in keys)
    own = ((part, {key for key in keys if uses[key] == 1}) for part, keys in parts)
    small = ["only"] * ("only" in words_of(text) and not (negates(left) or _ONLY.search(left)))
    small += [] if negates(left) or _ANY_BOUND.search(left) else _BOUND.findall(text)
    return small + [
        part
        for part, keys in own
        if len(keys & kept) < _FEWEST_KEPT * len(keys)
        and not (_SETTING.match(part) and gist(part) & kept)
    ]


def limits(part: str) -> bool:
    """Whether it says when or how far an order holds. `When you write` only sets the scene."""
    return bool(_LIMIT.match(part) or part == "only" or _BOUND.match(f"{part} 1"))


def reversal(original: str, short: str) -> str:
    """How one sentence turns another round by a small word."""
    before, after = words_of(original), words_of(short)
    for old, new in _OPPOSITES:
        if old in before and new in after and old not in after and new not in before:
            ours, theirs = before.index(old), after.index(new)
            # `Never before the review` may become `only after the review`.
            rests = (before[:ours] + before[ours + 1 :], after[:theirs] + after[theirs + 1 :])
            turns = [(negates(" ".join(it)), "only" in it) for it in rests]
            following = _next_key(before[ours + 1 :]), _next_key(after[theirs + 1 :])
            same = following[0] == following[1] and (following[0] or gist(original) & gist(short))
            if same and turns[0][0] == turns[1][0] and turns[0][1] >= turns[1][1]:
                return f"{old!r} has become {new!r}"
    plain, negated = sorted((original, short), key=negates)
    # The one that is not negated may say it otherwise, as `poor` says `not good`.
    hints = set(_HALF_NEGATION.findall(plain)) - set(_HALF_NEGATION.findall(negated))
    alike = gist(plain) <= gist(negated) and len(gist(plain)) >= _SAME_WORDS * len(gist(negated))
    if negates(original) == negates(short) or hints or not alike:
        return ""
    return "the negation is gone" if negates(original) else "the original has no negation"


def ranked_alike(texts: list[str]) -> list[str]:
    """If one says `A rather than B`, each way of saying so becomes `over`, and can be compared."""
    if not any(map(_RATHER.search, texts)):
        return texts
    return [(_RATHER if _RATHER.search(it) else _NOT).sub(" over ", it) for it in texts]


def _next_key(words: list[str]) -> str:
    return next(map(key_of, content_words(" ".join(words))), "")


def negates(text: str) -> bool:
    return bool(_NEGATION.search(text))


def loses_ban(text: str, left: str) -> bool:
    """Whether it forbids something, and `left` has no way of saying so."""
    return bool(_BAN.search(text)) and not (negates(left) or _HALF_NEGATION.search(left))


def qualifies(label: str) -> bool:
    """Whether what stands under it says something else without it."""
    return negates(label) or label.endswith("?") or bool(_CONDITION.search(label))


def joined(label: str, text: str) -> str:
    """Terse text puts a condition as a question: `Tests fail? Stop.`"""
    if not label.endswith("?"):
        return f"{label}: {text}"
    asks = set(words_of(label)[:1]) <= FUNCTION_WORDS
    return f"{label} {text}" if asks else f"If {label[0].lower()}{label[1:-1]}: {text}"


def is_topic(label: str) -> bool:
    """Whether it only says what a section is about, as `Code style` does and `Staging` does not."""
    words = words_of(label)
    return bool(words) and all({it, it.removesuffix("s")} & {*_TOPICS, "and"} for it in words)


def instructs(text: str) -> bool:
    """Whether it tells someone what to do."""
    openers = (it.lower() for it in _CLAUSE.findall(unpadded(text)))
    return bool(_ORDER.search(text)) or any(it in _OPENS_ORDER or is_verb(it) for it in openers)


def adds_order(part: str) -> bool:
    return part.lower().startswith(("and ", "but ")) and instructs(part)


def without_reason(text: str) -> str:
    """Up to a closing clause that explains and orders nothing."""
    found = _REASON.search(text)
    return text[: found.start()] if found and not instructs(text[found.end() :].strip()) else text


def leans_back(text: str) -> bool:
    """Whether it has a pronoun that only the sentence before can explain."""
    found = _PRONOUN.search(text)
    return bool(found and not content_words(text[: found.start()])[1:] and not words_of(text)[12:])
