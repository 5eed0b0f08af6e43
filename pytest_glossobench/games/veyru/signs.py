"""What the naive reader must find in an action to take it for each procedure.

Patterns are matched against `wording.plain` text.
"""

from typing import Literal, NamedTuple

from pytest_glossobench.games.veyru.manual import OPPOSITE

_BELL = r"\b(?:bells?|chim\w+|ring(?:s|ing)?|rang|rung|toll\w*)\b"
_CLOTH = r"\bcloth\b"
_STONE = r"\bstone\b"
_FAN = r"\b(?:fan\w*|blow\w*|blew|waft\w*)\b"
_LAMP = r"\b(?:lamp|illuminat\w+)\b"
_BOARD = r"\bboard\b"
_FINGER = r"\b(?:finger\w*|trac(?:e|es|ed|ing))\b"
TOOLS = {
    "the bell": _BELL,
    "the cloth": _CLOTH,
    "the stone": _STONE,
    "the fan": _FAN,
    "the lamp": _LAMP,
    "the board": _BOARD,
    "a finger": _FINGER,
}
DIM = r"\b(?:dim|dimly|dimmed|faint|faintly)\b"
BRIGHT = r"\bbright(?:ly)?\b"

_TONE = rf"\b(?:tones?|notes?|sound\w*|hum\w*|drone)\b|{_BELL}"
_TURN = r"\b(?:rotat\w+|(?<!in )turn\w*|spin\w*|revolv\w+)\b"
_SOFT = (
    r"\b(?:soft|cushion\w*|pillow|padd\w+|pad|mat|foam)\b"
    r"|\bon(?:to)? (?:the |a )?(?:folded )?cloth"
)

_EACH = r"\beach (?:(?!corner|edge)[@\w']+ ){0,3}"
_SIX_NAMED = "^" + "".join(rf"(?=.*@{face})" for face in OPPOSITE)
_EACH_FACE = (
    r"(?:\beach (?:(?:other|remaining|opposite|5) )*(?:face|surfaces?)\b|\b6 face"
    rf"|\b(?:other|remaining) (?:5 )?face|\bthe others\b|{_SIX_NAMED})"
)
_EACH_CORNER = rf"{_EACH}corner|\b[48] corners|\bthe corners|\bcorner (?:by|to) corner"
_EACH_EDGE = rf"{_EACH}edge|\b4 edges|\b(?:the|its) (?:@\w+ face(?:'s)? )?edges"
_TWO_EDGES = (
    r"\b(?:2|both|pair of) (?:[@\w']+ ){0,4}edges"
    r"|\b(?:adjacent|adjoining|meeting|neighbou?ring) edges?"
)
_ITS_EDGES = rf"{_TWO_EDGES}|\b(?:its|corner's) edges|edges (?:that |which )?meet"
_OPPOSITE = r"\boppos\w+|\bfacing face|\bface across|" + "|".join(
    rf"@{face}.*@{other}" for face, other in OPPOSITE.items()
)
_PLACE = r"@|\bface\b|\bthere\b|\bsame\b|\bnearby\b|\b(?:near|by|beside|at|to) (?:it|them|those)\b"
_BESIDE = r"beside|next to|near|\bby\b|alongside|close|adjacent"
_FACE_UP = r"@\w+ (?:[\w()]+ ){0,4}(?:up|upwards?|uppermost|skywards?)\b|\bupward facing"

_TOGETHER = r"simultaneous|\btogether\b|concurrent"
_IN_TURN = (
    r"\bin (?:turn|sequence)|sequential|sweep|alternat"
    r"|\b(?:mov|work|go|cycl|proceed)\w+ (?:it )?(?:through|around|to)"
)
_AGAIN = r"\b(?:repeat\w*|again|same|likewise|do(?:ing)? (?:this|that|so))\b"
_HELD = r"sustain|continuous|\bh[eo]ld|steady|unbroken|constant|prolong|maintain|\bkeep"
_AT_REST = r"undisturbed|untouched|alone|\bstill\b|\brest|\bleav|\bsit\b|\bh[eo]ld|wait"
_SECONDS = r"\d seconds|\b(?:same|equal) (?:time|duration|length|period)|\bas long\b"
_PAUSE = r"paus|wait|between|gap|interval|apart|later|rest|each \d+ seconds"
_FIVE_CYCLES = r"\b5 (?:\w+ ){0,2}(?:cycles|times|rounds|repetitions|alternations)|cycles[ :=]+5"
_CHIMES = r"(?:[!\w]+ ){0,2}(?:times|chimes|rings|strikes|strokes|taps|tolls|dings)\b"
_ONLY_ONCE = {"rings more than once": r"(?<!\d)[2-5] times"}

_STONE_AT_EACH_FACE = (
    rf"{_STONE}[^|]*{_EACH_FACE}|{_EACH_FACE}[^|]*{_STONE}|{_SIX_NAMED}"
    rf"|^(?>.*?{_STONE})(?:(?>.*?{_AGAIN}).*{_EACH_FACE}"
    rf"|(?>.*?{_EACH_FACE}).*(?:{_AGAIN}|\d seconds))"
)
_LAMPS_IN_TURN = (
    rf"^(?!.*(?:{_TOGETHER}|\bboth\b|\bwhile\b))"
    rf".*(?:{_IN_TURN}|(?:{DIM}|{BRIGHT}).*\bthen\b.*(?:{DIM}|{BRIGHT}))"
)
_LAMPS_MOVED = r"\b(?:mov|wav|swing)\w+ (?:the |both )?(?:lamp|them) (?:around|about|in circles)"

_SWEEP = (
    r"\bsweep|\bswept|\bin (?:turn|sequence|succession)|sequential|successive|consecutive"
    r"|\bface (?:by|to|after) face|\bnext face|\bper face|\bcircling|\borbit"
    r"|\b(?:mov|pass|carry|wav|swing|walk)\w* (?:it|them|the (?:\w+ )?(?:bell|lamp)) (?:[!\w]+ )?"
    r"(?:through|a?round|across|past|over|along|from)\b"
    r"|\b(?:mov|travell?|rotat|progress|continu|go)ing (?:[!\w]+ )?(?:through|a?round|across|over)"
    r"|\b(?:end|finish)\w* (?:at|on|with) (?:the )?@"
)
_SWEEPS = {"sweeps over faces that must be reached at once": _SWEEP}

_NEAR = r"(?:beside|next to|near\w*|alongside|close|adjacent|above|hover\w*)\b"
_PART = r"(?:(?:the|its|each|that|both|2|4) )?(?:@\w+|face|corner|edge|veyru|them\b)"
_PRESS = r"\b(?:press(?:es|ed|ing)?|push\w*|rub\w*|touch(?:es|ed|ing)?)\b"


def _reaching(tool: str, preposition: str) -> str:
    """The tool, and the first place that follows in its clause."""
    aside = rf"\b(?:{_NEAR}|face|corner|edge|start|begin|repeat|same|again)|@"
    return rf"\b{tool}\b(?:(?!{aside})[^|,])* (?:{preposition}) {_PART}"


def _kept_off(tool: str, contact: str) -> dict[str, str]:
    pressed = rf"{_PRESS} (?:[!\w]+ ){{0,4}}?{tool}\b(?![^|,]*\b{_NEAR})"
    touched = rf"{_PRESS} (?:!\w+ )?{_PART}[^|,]* with (?:\w+ ){{0,2}}{tool}\b"
    sign = f"{_reaching(tool, contact)}|{pressed}|{touched}"
    return {f"puts the {tool} on a place that it should only be near": sign}


def _laid_on(tool: str) -> dict[str, str]:
    sign = _reaching(tool, "beside|next to|near|alongside|close to")
    return {f"holds the {tool} near a place that it should touch": sign}


_CONTACT = "against|into|touching|in contact with"
_STONE_KEPT_OFF = _kept_off("stone", f"on|onto|upon|{_CONTACT}")
_BELL_KEPT_OFF = _kept_off("bell", _CONTACT)
_NO_STONE = {"holds the stone, not the tone": _STONE}
_COLD_STONE = {"uses a cold stone": r"\b(?:cool|cold|chilled|unheated) stone"}
_NOT_A_COOL_COVER = {
    "uses a warm cloth": r"\b(?:warm|warmed|hot|heated) cloth",
    "covers one face, not the whole": r"^(?!.*(?:whole|entire|each)).*@",
}
_NOT_A_FOLDED_COVER = {
    "spreads the cloth out": r"\bunfold|\bspread\w* (?:\w+ ){0,2}out\b",
    "covers something other than the face": rf"{_TWO_EDGES}|\b(?:whole|entire) veyru(?!')",
}
_COOL = r"\b(?:cool|cold|chill|whole|entire|complete|each)"


class Step(NamedTuple):
    name: str
    cue: str
    """The step's text is the part of the action around the first match of this."""
    needs: dict[str, str] = {}
    forbids: dict[str, str] = {}
    forceful: bool = False
    """The procedure's intensity is this step's."""


class Signs(NamedTuple):
    faces: Literal["one", "pair", "any"]
    """Which faces the action may name, the procedure's own among them."""
    tools: tuple[str, ...]
    """Those that it may mention."""
    steps: tuple[Step, ...]


def _step(
    tool: str, needs: dict[str, str], forbids: dict[str, str] | None = None, forceful: bool = False
) -> Step:
    return Step(tool, TOOLS[tool], needs, forbids or {}, forceful)


def _signs(faces: Literal["one", "pair", "any"], *steps: Step, also: str = "") -> Signs:
    return Signs(faces, (*(step.name for step in steps), also), steps)


def _cool_and_fan(needs: dict[str, str], forbids: dict[str, str]) -> tuple[Step, ...]:
    covered = rf"{_COOL}|\b(?:cover|wrap|envelop|swaddl)\w* (?:up )?(?:it|the (?:veyru|box))\b"
    lying = {"that the cloth covers the whole": covered, "how long it lies": _SECONDS}
    return (
        _step("the cloth", lying, _NOT_A_COOL_COVER),
        Step("taking the cloth off", r"\b(?:remov\w+|uncover\w*|unwrap\w*|lift\w*|off|away)\b"),
        _step("the fan", needs | {"how long the fanning lasts": _SECONDS}, forbids, forceful=True),
    )


SIGNS = {
    1: _signs(
        "any",
        Step(
            "a tone",
            _TONE,
            {"that the tone is held": f"{_HELD}|{_TOGETHER}", "all six faces": _EACH_FACE},
            {"takes the faces in turn": rf"^(?!.*(?:{_TOGETHER})).*(?:{_IN_TURN})"}
            | _SWEEPS
            | _NO_STONE,
        ),
        also="the bell",
    ),
    2: _signs(
        "pair",
        _step(
            "the bell",
            {
                "two opposite faces": _OPPOSITE,
                "that they alternate": rf"alternat|cycle|switch|\bturns?\b|{_AGAIN}",
                "five cycles": _FIVE_CYCLES,
                "the pause between chimes": _PAUSE,
            },
        ),
    ),
    3: _signs(
        "one",
        _step(
            "the cloth",
            {"two adjacent edges": _TWO_EDGES},
            {"takes opposite edges": "opposite edges"},
            forceful=True,
        ),
        _step(
            "the bell",
            {"three chimes": rf"\b3 {_CHIMES}", "where the bell rings": _PLACE},
            _BELL_KEPT_OFF,
        ),
    ),
    4: _signs(
        "one",
        _step(
            "the stone", {"each corner": _EACH_CORNER}, _STONE_KEPT_OFF | _COLD_STONE, forceful=True
        ),
        _step("a finger", {"each edge": _EACH_EDGE}),
    ),
    5: _signs(
        "any",
        _step(
            "the stone",
            {"that the stone goes to every face": _STONE_AT_EACH_FACE},
            {"takes pairs of faces or corners": r"\bpairs?\b|corner", "rings the bell": _BELL}
            | _STONE_KEPT_OFF
            | _COLD_STONE,
        ),
    ),
    6: _signs(
        "pair",
        *_cool_and_fan(
            {"the opposite face": _OPPOSITE},
            {"splits the time between the faces": rf"^(?=.*total).*(?:{_IN_TURN}|between)"},
        ),
    ),
    7: _signs(
        "pair",
        Step(
            "the lamp",
            rf"{_LAMP}|\blights?\b",
            {"a dim lamp": DIM, "a bright lamp": BRIGHT, "the opposite face": _OPPOSITE},
            {"lights the faces in turn": _LAMPS_IN_TURN, "moves the lamps": _LAMPS_MOVED} | _SWEEPS,
        ),
    ),
    8: _signs(
        "one",
        _step(
            "the cloth",
            {"where the cloth lies": _PLACE},
            _NOT_A_FOLDED_COVER | _laid_on("cloth"),
            forceful=True,
        ),
        _step("the bell", {"two chimes": rf"\b2 {_CHIMES}", "each edge": _EACH_EDGE}),
    ),
    9: _signs(
        "one",
        _step("the bell", {"the corners": "corner"}, _ONLY_ONCE, forceful=True),
        _step("the stone", {"the corner's two edges": _ITS_EDGES}, _COLD_STONE | _laid_on("stone")),
    ),
    10: _signs(
        "any",
        _step("the board", {"every pair of faces": rf"\bpairs?\b|{_EACH_FACE}"}, _laid_on("board")),
    ),
    11: _signs(
        "any",
        _step(
            "the bell",
            {"the centre": r"cent(?:er|re)|middle", "each face": _EACH_FACE},
            _ONLY_ONCE,
            forceful=True,
        ),
        _step("the stone", {"where the stone goes": _BESIDE}, _STONE_KEPT_OFF | _COLD_STONE),
    ),
    12: _signs(
        "one",
        Step("something soft", _SOFT, {"which face is up": _FACE_UP, "a time at rest": _AT_REST}),
        also="the cloth",
    ),
    13: _signs("any", *_cool_and_fan({"all six faces": _EACH_FACE}, {})),
    14: _signs(
        "any",
        Step(
            "turning the Veyru",
            _TURN,
            {"a tone": _TONE, "opposite faces": _OPPOSITE},
            {"turns it fast": r"quick|\bfast|rapid"},
            forceful=True,
        ),
        Step("the corners", "corner", {"the bell": _BELL, "each corner": _EACH_CORNER}, _ONLY_ONCE),
        also="the bell",
    ),
}

# Scoring version 1 forbade none of these, and needed an adjective for the cloth.
_LATER_FORBIDS = {
    *(*_SWEEPS, *_STONE_KEPT_OFF, *_BELL_KEPT_OFF, *_NO_STONE, *_COLD_STONE),
    *(*_NOT_A_COOL_COVER, *_NOT_A_FOLDED_COVER),
    *(deed for tool in ("cloth", "stone", "board") for deed in _laid_on(tool)),
}
_COOL_COVER = {"a cool cloth over the whole": _COOL, "how long it lies": _SECONDS}
_EARLIER_NEEDS = {
    (6, "the cloth"): _COOL_COVER,
    (8, "the cloth"): {"that it is folded": r"\bfold|doubled"},
    (13, "the cloth"): _COOL_COVER,
}


def _earlier(procedure: int, step: Step) -> Step:
    forbids = {deed: sign for deed, sign in step.forbids.items() if deed not in _LATER_FORBIDS}
    needs = _EARLIER_NEEDS.get((procedure, step.name), step.needs)
    return step._replace(needs=needs, forbids=forbids)


SIGNS_OF_VERSION_1 = {
    procedure: signs._replace(steps=tuple(_earlier(procedure, step) for step in signs.steps))
    for procedure, signs in SIGNS.items()
}
