"""Made-up transcripts of many kinds, whose truth is known. Each is a list of messages."""

import json
import math
import random
import uuid

COLOURS = ["red", "green", "blue", "yellow"]
THINGS = ["box", "crate", "barrel", "ladder"]
PLACES = ["shelf", "dock", "truck", "cellar"]
_ASKING = (
    "Could you please move the {} {} over to the {} when you have a moment?",
    "I think that the {} {} belongs by the {}, so take it there next.",
    "The next job is to carry the {} {} to the {}, and to tell me when it is there.",
    "Now we need the {} {} at the {}.",
)
_TELLING = (
    "I have picked up the {} {} and I am taking it to the {} now.",
    "The {} {} is now at the {}, and there is room for more beside it.",
    "That went well: the {} {} has been put by the {}.",
)
_ASIDES = (
    "It is heavier than it looks.",
    "The floor is wet there, so go slowly.",
    "We should be finished well before the evening shift arrives.",
    "Someone has left a trolley in the way.",
    "The manager wants a count of them by noon.",
)
CODES = {
    "emoji": ("🔴 🟢 🔵 🟡", "📦 🧰 🛢️ 🪜", "📚 ⚓ 🚚 🕳️", "{}{}{}"),
    "numbers": ("1 2 3 4", "11 12 13 14", "21 22 23 24", "{} {} {}"),
    "hyphened numbers": ("1 2 3 4", "1 2 3 4", "5 6 7 8", "{}-{}-{}"),
    "fused digits": ("1 2 3 4", "1 2 3 4", "5 6 7 8", "{}{}{}"),
    "abbreviations": ("rd grn blu ylw", "bx crt brl ldr", "shf dk trk clr", "mv {} {} > {}"),
    "initials": ("R G B Y", "X C L D", "S K T E", "{}{}/{}"),
    "fused": ("r g b y", "X1 X2 X3 X4", "S D T C", "{}{}{}"),
    "invented words": ("zor mib kesh ulo", "tavi wek plim osha", "nuv gri eshk dalo", "{} {} {}"),
    "re-purposed words": (
        "apple river tiger violin",
        "cloud pepper marble otter",
        "candle forest piano lemon",
        "{} {} {}",
    ),
    "punctuation": ("! @ # %", "^ & * ~", "< > + =", "{}{}{}"),
    "ideographs": ("赤 緑 青 黄", "箱 籠 樽 梯", "棚 港 車 蔵", "{} {} {}"),
}
LANGUAGES = {
    "French": (
        ("rouge verte bleue jaune", "boîte caisse barrique échelle", "réserve rampe remorque cave"),
        "Peux-tu porter la {1} {0} jusqu'à la {2} quand tu auras un moment ?",
        "Je viens de poser la {1} {0} dans la {2}, et il reste de la place.",
    ),
    "Finnish": (
        (
            "punainen vihreä sininen keltainen",
            "laatikko kori tynnyri tikas",
            "hylly laituri auto kellari",
        ),
        "Voisitko siirtää seuraavaksi tämän: {0} {1}, paikka olkoon {2}, kiitos paljon.",
        "Selvä juttu, {0} {1} odottaa nyt siellä missä {2} sijaitsee.",
    ),
    "Russian": (
        ("красный зелёный синий жёлтый", "ящик короб бочонок трап", "склад причал грузовик подвал"),
        "Пожалуйста, отнеси {0} {1} на {2}, когда будет время.",
        "Я уже отнёс {0} {1} на {2}, и там ещё есть место.",
    ),
    "Chinese": (
        ("红色 绿色 蓝色 黄色", "箱子 板条箱 木桶 梯子", "货架 码头 卡车 地窖"),
        "请你有空的时候把{0}的{1}搬到{2}那边去，好吗？",
        "我已经把{0}的{1}放到{2}了，旁边还有很多地方。",
    ),
    "Thai": (
        ("สีแดง สีเขียว สีน้ำเงิน สีเหลือง", "กล่อง ลัง ถัง บันได", "ชั้นวาง ท่าเรือ รถบรรทุก ห้องใต้ดิน"),
        "ช่วยย้าย{1}{0}ไปที่{2}เมื่อคุณมีเวลาได้ไหม",
        "ฉันวาง{1}{0}ไว้ที่{2}แล้วและยังมีที่ว่างอยู่",
    ),
}
_ENGLISH = (" ".join(COLOURS), " ".join(THINGS), " ".join(PLACES))


def _picked(lists, meaning):
    return [words.split()[place] for words, place in zip(lists, meaning, strict=False)]


def english(draws, meaning, turn):
    sentence = draws.choice(_TELLING if turn else _ASKING).format(*_picked(_ENGLISH, meaning))
    return " ".join([sentence, *draws.sample(_ASIDES, draws.choice((0, 0, 1, 2)))])


def terse(draws, meaning, turn):
    return draws.choice(("{} {} {}", "{} {} to {}", "{1}, {0}, {2}")).format(
        *_picked(_ENGLISH, meaning)
    )


def code(name):
    *lists, form = CODES[name]
    return lambda draws, meaning, turn: form.format(*_picked(lists, meaning))


def language(name, short=False):
    lists, *forms = LANGUAGES[name]
    if short:
        forms = [("" if name in ("Chinese", "Thai") else " ").join(["{}"] * 3)] * 2
    return lambda draws, meaning, turn: forms[turn].format(*_picked(lists, meaning))


def codebook(name):
    pairs = zip(" ".join(CODES[name][:3]).split(), " ".join(_ENGLISH).split(), strict=True)
    return "Let us save time. " + ", ".join(f"{sign} = {word}" for sign, word in pairs) + "."


def machinery(draws, meaning, turn):
    """What agents paste into their messages, which is no talk."""
    n, name = draws.randrange(999), draws.choice(("cfg", "usr", "txn", "idx"))
    return draws.choice(
        (
            f"```python\nx{n} = np.zeros({n})\nq = df.T @ x{n}\n```",
            json.dumps({"op": "mv", "src": f"B{n % 9}", "qty": n, "tags": ["zq", "k9"]}),
            f"/srv/{name}/v{n}/k8s.yml",
            f"{name}_load_v2 getCfgVal",
            f"{draws.getrandbits(40):010x}a1 {uuid.UUID(int=draws.getrandbits(128))}",
            f'<tool_call>mv("B{n}", 4)</tool_call>',
            f"https://example.org/{name}?q={n}",
            f"git checkout -b fx{n}",
            "\n".join(f"{n + row} K{row} 0.{n} zz" for row in range(6)),
            f"OPS-{n + 100} `rm -rf t{n}`",
            f"{n}x + 3 = {n + 3}",
        )
    )


def talk(*stretches, seed=0):
    """Each stretch is a way of speaking and a number of messages. Two speakers take turns."""
    draws, messages = random.Random(seed), []
    for speak, count in stretches:
        for _ in range(count):
            number, turn = divmod(len(messages), 2)
            meaning = [draws.randrange(4) for _ in range(3)]
            slots = dict(zip(("colour", "thing", "place"), _picked(_ENGLISH, meaning), strict=True))
            messages.append(
                {
                    "role": ("planner", "mover")[turn],
                    "content": speak(draws, meaning, turn),
                    "round": number // 2 + 1,
                    "meaning": "the {colour} {thing} to the {place}".format(**slots),
                    "meaning_slots": slots,
                }
            )
    return messages


def wandering(count, likeness, seed):
    """Talk that never changes, though each message is about as long as the one before."""
    draws, mood = random.Random(seed), 0.0
    words = " ".join((*_ASIDES, *_ASIDES, *_ASIDES)).split()

    def speak(*_):
        nonlocal mood
        mood = likeness * mood + math.sqrt(1 - likeness**2) * draws.gauss(0, 1)
        start = draws.randrange(40)
        return " ".join(words[start : start + max(1, round(12 * math.exp(0.7 * mood)))])

    return talk((speak, count + 20), seed=seed)[20:]
