"""Brings the many ways to word an action down to a few, for the naive reader.

In the result a face, an intensity and a duration are marked (`@left`, `!firm`, `12 seconds`), and
` | ` stands wherever one step may end and the next begin.
"""

import re
import unicodedata

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_SMALL = f"{_UNITS} fifteen sixteen seventeen eighteen nineteen".split()
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_NUMBER = re.compile(
    rf"\b(?:({'|'.join(_TENS)})(?:[ -]({'|'.join(_SMALL[1:10])}))?|({'|'.join(_SMALL)}))\b"
)

_FACE = "top|bottom|left|right|front|back"
_OF_FORCE = (
    r"(?= (?:\w+ )?(?:intensity|pressure|force|strength|volume|tone|heat|warmth|contact|coverage"
    r"|touch|strokes?|strikes?|chimes?|rings?|taps?|air|airflow|breeze|level|power)\b)"
)

_NOT_BY_STONE = r"(?![^|.;]*\b(?:with|using) (?:my|your|both|an?|the) (?!(?:\S+ ){0,2}stone|!|@))"

# In order: a later rule sees the work of the earlier ones.
_REWRITES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[@!|*_\"`]", " "),
        (r"n't\b|\bcannot\b", " not"),
        (r"(?:^|(?<=[\s(]))(?:step )?\d[.)](?= )|\bstep \d:?|\n", " . "),
        (r"\b(?:(?:top|bottom)-(?:front|back)|(?:top|bottom|front|back)-(?:left|right))\b", ""),
        (r"(?<=[a-z])-(?=[a-z])|(?<=\d)-(?=[a-z])", " "),
        (r"\s+", " "),
        # Counts and durations.
        (r"\b(?:all )?at once\b|\b(?:at|in) the same (?:time|moment)\b", "simultaneously"),
        (r"\b(?:1 (?:by|after) (?:1|another|the other)|1 (?:\w+ )?at a time)\b", "in turn"),
        (r"\b(?:once|a single time)\b", "1 times"),
        (r"\btwice\b", "2 times"),
        (r"\bthrice\b", "3 times"),
        (r"(?<![a-z])[x×] ?(\d+)\b|\b(\d+) ?[x×](?![a-z])", r" \1\2 times"),
        (r"\ba dozen\b", "12"),
        (
            r"(?<![a-z\d])(\d+) ?(?:full |whole |more |further )?(?:seconds?|secs?|s)\b",
            r"\1 seconds",
        ),
        (r"\b(?:a count of|seconds ?[:=]) ?(\d+)\b(?! seconds)", r"\1 seconds"),
        (r"\b(?:all|each|every)\b(?: 1\b)?(?: of)?(?: the| its)?(?: veyru's)?", "each"),
        (r"\beach [468]\b(?! seconds)", "each"),
        (r"\b(?:the|its) [468] (?=faces|sides|edges|corners)", "each "),
        # Things.
        (r"\b(?:sides?|faces)\b", "face"),
        (r"\b(?:vertex|vertices)\b", "corners"),
        (r"\b(?:fabric|towel|blanket|rag)\b", "cloth"),
        (r"\b(?:rock|pebble)\b", "stone"),
        (r"\b(?:plank|slab|panel)\b", "board"),
        (r"\b(?:lamps|lanterns?|torch(?:es)?)\b", "lamp"),
        (r"\b(?:low|minimum) (?:brightness|setting)\b", "dim"),
        (r"\b(?:full|high|maximum) (?:brightness|setting)\b", "bright"),
        # Faces, once the other senses of their names are out of the way.
        (r"\bback and forth\b", "alternately"),
        (r"\b(?:(?:on|over)(?: the)? top|in front) of\b", "on"),
        (r"(?<=face )(?:is |lies |ends up )?on top\b", "up"),
        (
            r"\b(?:step\w*|stand\w*|stood|go\w*|com\w+|mov\w+|it|them|switch\w*) back\b(?! face)",
            "it",
        ),
        (r"\bback (?=to (?:the|its)\b|down\b|off\b|away\b)", ""),
        (r"\bright (?=away|after|next|beside|by|at|on|over|against|above|before|now|there)", ""),
        (r"\bleft (?=it\b|the\b|alone|undisturbed|untouched|still|to\b|there|in place)", "leave "),
        (r"\b(?:rear|hind)\b", "back"),
        (r"\b(?:upper|topmost|uppermost)(?= face)", "top"),
        (r"\b(?:lower|under)(?= face)|\bunderside\b", "bottom"),
        (rf"\b(?:(?:{_FACE}) ){{2,3}}(?=edge|corner)", ""),
        (rf"\b({_FACE})\b", r"@\1"),
        # Intensities. One that only says how a tool is handled is not the procedure's.
        (r"\b(?:gently|lightly|softly) (?=remov|lift|trac|run|rotat\w+ (?:to|and)|pick)", ""),
        (
            r"\b(?:gentle|gently|softly|lightly|mild|mildly|delicate|delicately)\b",
            "!gentle",
        ),
        (rf"\b(?:soft|light|low|quiet|slight){_OF_FORCE}", "!gentle"),
        (r"\b(?:moderate|moderately|medium|middling)\b", "!moderate"),
        (r"\b(?:firm|firmly|strong|strongly|hard|forceful|forcefully|loud|loudly)\b", "!firm"),
        (rf"\b(?:vigorous|vigorously|(?:high|heavy){_OF_FORCE})\b", "!firm"),
        # Where steps meet.
        (r"\b(?:after (?:that|this|which)|afterwards?|followed by|finally|subsequently)\b", "then"),
        (r"[.;](?!\d)", " | "),
        (r"\b(?:and )?(?:then|next(?=,))\b", " | then "),
        (r"\s+", " "),
    )
)

# These follow the others. Scoring version 1 lacked them.
_LATER_REWRITES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        # The kit has one source of heat, so "warm it" says which tool is used.
        (
            r"\b(?:warm|heat)(?:s|ed|ing)?(?: up)?(?= (?:!\w+ )?(?:the|each|its|both|that|those"
            rf"|them|it|[24](?! seconds)|near|beside|next to|@\w+)\b){_NOT_BY_STONE}",
            "use stone to warm",
        ),
        (
            r"\b(the|its|on|at|from|near|over|beside|by|of|and|against|opposite|with) "
            r"(?:down(?:wards?)?(?: facing| pointing)?|underneath)(?=\)? (?:\(\w+\) )?face)",
            r"\1 @bottom",
        ),
        (r"\bthe face (?:that |which )?(?:is )?(?:fac|point)\w+ down\w*", "the @bottom face"),
        (r"\b(the|its|opposite) up(?= (?:\(\w+\) )?face)", r"\1 @top"),
        (r"@\w+ (?=edge\b)", ""),
        (r"\b(?:not|rather than) (?:in turn|in sequence|sequentially)", ""),
        (r"(?<=\()down(?=\) face)|(?<=face \()down(?=\))", "@bottom"),
    )
)

_DEED = r"(?:\w+ing|i|you|we)\b"
_TOLD_BACKWARDS = (
    re.compile(rf"^ ?before (?P<second>{_DEED}[^,]+),(?P<first>.+)$"),
    re.compile(rf"^(?P<second>.*\w.*?) (?:after (?={_DEED})|but first\b)(?P<first>.+)$"),
)


def plain(action: str, scoring_version: int) -> str:
    text = _NUMBER.sub(_digits, unicodedata.normalize("NFKC", action).lower().replace("’", "'"))
    for pattern, replacement in _REWRITES + _LATER_REWRITES * (scoring_version > 1):
        text = pattern.sub(replacement, text)
    return "|".join(map(_in_order, text.split("|")))


def _digits(number: re.Match[str]) -> str:
    tens, unit, small = number.groups()
    if small:
        return str(_SMALL.index(small))
    return str(10 * (_TENS.index(tens) + 2) + (_SMALL.index(unit) if unit else 0))


def _in_order(sentence: str) -> str:
    """Tell "B after A" and "before B, A" as "A, then B"."""
    for pattern in _TOLD_BACKWARDS:
        if (found := pattern.match(sentence)) and found["second"].strip() != "then":
            return f" {found['first']} | then {found['second']} "
    return re.sub(rf" before (?={_DEED})", " | then ", sentence)
