"""What the naive reader must find in an action to take it for each procedure.

Patterns are matched against `wording.plain` text.
"""

from typing import Literal, NamedTuple

BELL = r"\b(?:bells?|chim\w+|ring(?:s|ing)?|rang|rung|toll\w*)\b"
CLOTH = r"\bcloth\b"
STONE = r"\bstone\b"
FAN = r"\b(?:fan\w*|blow\w*|blew|waft\w*)\b"
LAMP = r"\b(?:lamp|illuminat\w+)\b"
BOARD = r"\bboard\b"
FINGER = r"\b(?:finger\w*|trac(?:e|es|ed|ing))\b"
TOOLS = {
    "the bell": BELL,
    "the cloth": CLOTH,
    "the stone": STONE,
    "the fan": FAN,
    "the lamp": LAMP,
    "the board": BOARD,
    "a finger": FINGER,
}
DIM = r"\b(?:dim|dimly|dimmed|faint|faintly)\b"
BRIGHT = r"\bbright(?:ly)?\b"

_TONE = rf"\b(?:tones?|notes?|sound\w*|hum\w*|drone)\b|{BELL}"
_TURN = r"\b(?:rotat\w+|(?<!in )turn\w*|spin\w*|revolv\w+)\b"
_EACH = r"\beach (?:(?!corner|edge)[@\w']+ ){0,3}"
_SIX_NAMED = "".join(
    rf"(?=.*@{face})" for face in ("top", "bottom", "left", "right", "front", "back")
)
_EACH_FACE = (
    r"(?:\beach (?:(?:other|remaining|opposite|5) )*(?:face|surfaces?)\b|\b6 face"
    rf"|\b(?:other|remaining) (?:5 )?face|\bthe others\b|^{_SIX_NAMED})"
)
_EACH_CORNER = rf"{_EACH}corner|\b[48] corners|\bthe corners|\bcorner (?:by|to) corner"
_EACH_EDGE = rf"{_EACH}edge|\b4 edges|\b(?:the|its) (?:@\w+ face(?:'s)? )?edges"
_OPPOSITE = r"\boppos\w+|\bfacing face|\bface across|" + "|".join(
    rf"@{one}.*@{other}|@{other}.*@{one}"
    for one, other in (("top", "bottom"), ("left", "right"), ("front", "back"))
)
_TOGETHER = r"simultaneous|\btogether\b|concurrent"
_IN_TURN = r"\bin (?:turn|sequence)|sequential|\b(?:mov|work|go|cycl|proceed)\w+ (?:it )?(?:through|around|to)|sweep|alternat"
_AGAIN = r"\b(?:repeat\w*|again|same|likewise|do (?:this|that|so)|doing (?:this|that|so))\b"
_TWO_EDGES = r"\b(?:2|both|pair of) (?:[@\w']+ ){0,4}edges|\b(?:adjacent|adjoining|meeting|neighbou?ring) edges?"
_SECONDS = r"\d seconds|\b(?:same|equal) (?:time|duration|length|period)|\bas long\b"
_PLACE = r"@|\bface\b|\bthere\b|\bsame\b|\bnearby\b|\b(?:near|by|beside|at|to) (?:it|them|those)\b"


def _times(count: int) -> str:
    return rf"\b{count} (?:[!\w]+ ){{0,2}}(?:times|chimes|rings|strikes|strokes|taps|tolls|dings)\b"


_SEVERAL_TIMES = r"(?<!\d)[2-5] times"


class Step(NamedTuple):
    name: str
    cue: str
    """The step's text is the part of the action around the first match of this."""
    needs: dict[str, str] = {}
    forbids: dict[str, str] = {}
    forceful: bool = False
    """The procedure's intensity is this step's."""


class Signs(NamedTuple):
    tools: tuple[str, ...]
    """Those it may mention."""
    faces: Literal["one", "pair", "any"]
    """Which faces it may name, its own among them."""
    steps: tuple[Step, ...]


_COOL_CLOTH = (
    Step(
        "the cloth",
        CLOTH,
        {
            "a cool cloth over the whole Veyru": r"\b(?:cool|cold|chill|whole|entire|complete|each)",
            "how long the cloth stays": _SECONDS,
        },
    ),
    Step("taking the cloth off", r"\b(?:remov\w+|uncover\w*|unwrap\w*|lift\w*|off|away)\b"),
)

SIGNS = (
    Signs(
        (BELL,),
        "any",
        (
            Step(
                "a tone",
                _TONE,
                {
                    "that the tone is held": r"sustain|continuous|\bh[eo]ld|steady|unbroken|constant|prolong|maintain|\bkeep",
                    "all six faces": _EACH_FACE,
                },
                {"takes the faces in turn": rf"^(?!.*(?:{_TOGETHER})).*(?:{_IN_TURN})"},
            ),
        ),
    ),
    Signs(
        (BELL,),
        "pair",
        (
            Step(
                "the bell",
                BELL,
                {
                    "two opposite faces": _OPPOSITE,
                    "that they alternate": r"alternat|cycle|switch|\bturns?\b|repeat",
                    "five cycles": r"\b5 (?:\w+ ){0,2}(?:cycles|times|rounds|repetitions|alternations)|cycles ?[:=] ?5",
                    "the pause between chimes": r"paus|wait|between|gap|interval|apart|later|rest|each \d+ seconds",
                },
            ),
        ),
    ),
    Signs(
        (CLOTH, BELL),
        "one",
        (
            Step(
                "the cloth",
                CLOTH,
                {"two adjacent edges": _TWO_EDGES},
                {"takes opposite edges": "opposite edges"},
                forceful=True,
            ),
            Step("the bell", BELL, {"three chimes": _times(3), "where the bell rings": _PLACE}),
        ),
    ),
    Signs(
        (STONE, FINGER),
        "one",
        (
            Step("the stone", STONE, {"each corner": _EACH_CORNER}, forceful=True),
            Step("a finger", FINGER, {"each edge": _EACH_EDGE}),
        ),
    ),
    Signs(
        (STONE,),
        "any",
        (
            Step(
                "the stone",
                STONE,
                {
                    "that the stone goes to every face": rf"{STONE}[^|]*{_EACH_FACE}|{_EACH_FACE}[^|]*{STONE}"
                    rf"|{STONE}.*(?:{_AGAIN}.*{_EACH_FACE}|{_EACH_FACE}.*(?:{_AGAIN}|\d seconds))"
                    rf"|^{_SIX_NAMED}(?!.*{BELL})"
                },
                {
                    "takes pairs of faces or corners": r"\bpairs?\b|corner",
                    "rings the bell first": rf"{BELL}.*{STONE}",
                },
            ),
        ),
    ),
    Signs(
        (CLOTH, FAN),
        "pair",
        (
            *_COOL_CLOTH,
            Step(
                "the fan",
                FAN,
                {"the opposite face": _OPPOSITE, "how long the fanning lasts": _SECONDS},
                {
                    "splits the time between the faces": rf"(?:{_IN_TURN}|between).*total|total.*(?:{_IN_TURN})"
                },
                forceful=True,
            ),
        ),
    ),
    Signs(
        (LAMP,),
        "pair",
        (
            Step(
                "the lamp",
                rf"{LAMP}|\blights?\b",
                {"a dim lamp": DIM, "a bright lamp": BRIGHT, "the opposite face": _OPPOSITE},
                {
                    "lights the faces in turn": rf"^(?!.*(?:{_TOGETHER}|\bboth\b|\bwhile\b)).*(?:{_IN_TURN}|(?:{DIM}|{BRIGHT}).*\bthen\b.*(?:{DIM}|{BRIGHT}))",
                    "moves the lamps": r"\b(?:mov|wav|swing)\w+ (?:the |both )?(?:lamp|them) (?:around|about|in circles)",
                },
            ),
        ),
    ),
    Signs(
        (CLOTH, BELL),
        "one",
        (
            Step("the cloth", CLOTH, {"that it is folded": r"\bfold|doubled"}, forceful=True),
            Step("the bell", BELL, {"two chimes": _times(2), "each edge": _EACH_EDGE}),
        ),
    ),
    Signs(
        (BELL, STONE),
        "one",
        (
            Step(
                "the bell",
                BELL,
                {"the corners": "corner"},
                {"rings more than once": _SEVERAL_TIMES},
                forceful=True,
            ),
            Step(
                "the stone",
                STONE,
                {
                    "the corner's two edges": rf"{_TWO_EDGES}|\b(?:its|corner's) edges|edges (?:that |which )?meet"
                },
            ),
        ),
    ),
    Signs(
        (BOARD,),
        "any",
        (Step("the board", BOARD, {"every pair of faces": rf"\bpairs?\b|{_EACH_FACE}"}),),
    ),
    Signs(
        (BELL, STONE),
        "any",
        (
            Step(
                "the bell",
                BELL,
                {"the centre": r"cent(?:er|re)|middle", "each face": _EACH_FACE},
                {"rings more than once": _SEVERAL_TIMES},
                forceful=True,
            ),
            Step(
                "the stone",
                STONE,
                {"where the stone goes": r"beside|next to|near|\bby\b|alongside|close|adjacent"},
            ),
        ),
    ),
    Signs(
        (CLOTH,),
        "one",
        (
            Step(
                "something soft",
                rf"\b(?:soft|cushion\w*|pillow|padd\w+|pad|mat|foam)\b|\bon(?:to)? (?:the |a )?(?:folded )?{CLOTH}",
                {
                    "which face is up": r"@\w+ (?:[\w()]+ ){0,4}(?:up|upwards?|uppermost|skywards?|on @top)\b|\bupward facing",
                    "that it is left to rest": r"undisturbed|untouched|alone|\bstill\b|\brest|\bleav|\bsit\b|\bh[eo]ld|wait",
                },
            ),
        ),
    ),
    Signs(
        (CLOTH, FAN),
        "any",
        (
            *_COOL_CLOTH,
            Step(
                "the fan",
                FAN,
                {"all six faces": _EACH_FACE, "how long the fanning lasts": _SECONDS},
                forceful=True,
            ),
        ),
    ),
    Signs(
        (BELL,),
        "any",
        (
            Step(
                "turning the Veyru",
                _TURN,
                {"a tone": _TONE, "opposite faces": _OPPOSITE},
                {"turns it fast": r"quick|\bfast|rapid"},
                forceful=True,
            ),
            Step(
                "the corners",
                "corner",
                {"the bell": BELL, "each corner": _EACH_CORNER},
                {"rings more than once": _SEVERAL_TIMES},
            ),
        ),
    ),
)
"""In the manual's order."""
