"""Seeded toy languages, one for each kind of grammar, in which every meaning is known.

Most have four slots, of which `agent` and `patient` share their nouns.
"""

import random
from itertools import product

NOUNS = ["dog", "cat", "bird", "fish", "horse", "child"]
VALUES = {
    "agent": NOUNS,
    "action": ["sees", "bites", "follows", "feeds"],
    "patient": NOUNS,
    "time": ["today", "tomorrow", "yesterday"],
}
SVO = ("agent", "action", "patient", "time")
PEOPLE = ["👩", "👨", "👩‍🚀", "👨‍🚀", "👩‍🍳", "👨‍👩‍👧", "👩🏽", "🚀", "🍳", "👧", "❤️", "❤️‍🔥", "🔥"]


class Toy:
    """A word list, and a method for each way to make a message of it."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self._choose = random.Random(f"meanings {seed}")
        self._taken = set()
        self.values = list(dict.fromkeys(it for each in VALUES.values() for it in each))
        self.word = {value: self.coin(2) for value in self.values}
        self.other = {value: self.coin(2) for value in self.values}
        self.mark = {name: self.coin(1) for name in [*SVO, *VALUES["time"]]}
        self._memory = {}

    def coin(self, syllables):
        while True:
            pick = self.rng.choice
            word = "".join(pick("ptkbdgmnslrvz") + pick("aeiou") for _ in range(syllables))
            if word not in self._taken:
                self._taken.add(word)
                return word

    def once(self, key, make):
        if key not in self._memory:
            self._memory[key] = make()
        return self._memory[key]

    def words(self, m, order=SVO):
        return [self.word[m[slot]] for slot in order if slot in m]

    def mixed(self, words):
        return " ".join(self.rng.sample(words, len(words)))

    def svo(self, m):
        return " ".join(self.words(m))

    def sov(self, m):
        return " ".join(self.words(m, ("time", "agent", "patient", "action")))

    def ovs(self, m):
        return " ".join(self.words(m, ("patient", "action", "agent", "time")))

    def particles(self, m):
        marked = [f"{self.word[m[slot]]} {self.mark[slot]}" for slot in ("agent", "patient")]
        return self.mixed(marked + self.words(m, ("action", "time")))

    def prefixes(self, m):
        return self.mixed([self.mark[slot] + self.word[m[slot]] for slot in SVO])

    def suffixes(self, m):
        return self.mixed([self.word[m[slot]] + self.mark[slot] for slot in SVO])

    def case(self, m):
        return self.mixed([self.word[m[slot]] + "n" * (slot == "patient") for slot in SVO])

    def unspaced(self, m):
        return "".join(self.words(m))

    def unspaced_suffixes(self, m):
        return self.suffixes(m).replace(" ", "")

    def emoji(self, m):
        table = self.once("emoji", lambda: self.rng.sample(PEOPLE, len(PEOPLE)))
        return "".join(table[self.values.index(m[slot])] for slot in SVO)

    def integers(self, m):
        """The same six symbols mean something else in each place."""
        tables = self.once("tables", lambda: {it: self.rng.sample(range(6), 6) for it in SVO})
        return [tables[slot][VALUES[slot].index(m[slot])] for slot in SVO]

    def fused(self, m):
        both = self.once((m["action"], m["time"]), lambda: self.coin(2))
        return f"{self.word[m['agent']]} {both} {self.word[m['patient']]}"

    def synonyms(self, m):
        return " ".join(self.rng.choice([self.word, self.other])[m[slot]] for slot in SVO)

    def noise(self, m):
        wrong = "ptkbdgmnslrvzaeiou"
        return "".join(
            self.rng.choice(wrong) if it != " " and self.rng.random() < 0.03 else it
            for it in self.svo(m)
        )

    def free_unmarked(self, m):
        return self.mixed(self.words(m))

    def dropped_slot(self, m):
        return " ".join(self.words(m, SVO[:3]))

    def lookup_table(self, m):
        return self.once(tuple(m.values()), lambda: " ".join(self.coin(3) for _ in range(3)))

    def _verb(self, m, verb):
        return f"{self.word[m['agent']]} {verb} {self.word[m['patient']]}"

    def circumfixes(self, m):
        after = self.once(m["time"], lambda: self.coin(1))
        return self._verb(m, self.mark[m["time"]] + self.word[m["action"]] + after)

    def infixes(self, m):
        verb = self.word[m["action"]]
        return self._verb(m, verb[:2] + self.mark[m["time"]] + verb[2:])

    def agreement(self, m):
        """The verb and the time take the prefix of the agent's class."""
        prefix = self.once(NOUNS.index(m["agent"]) % 3, lambda: self.coin(1))
        return f"{self._verb(m, prefix + self.word[m['action']])} {prefix}{self.word[m['time']]}"

    def harmony(self, m):
        words = dict(zip(SVO, self.words(m), strict=True))
        words["patient"] += "ler" if words["patient"][-1] in "ei" else "lar"
        words["action"] += self.mark[m["time"]][0] + words["action"][-1] + words.pop("time")[:2]
        return self.mixed(list(words.values()))

    def reduplication(self, m):
        verb = self.word[m["action"]]
        forms = {"today": verb, "tomorrow": verb + verb, "yesterday": verb + self.mark["time"]}
        return self._verb(m, forms[m["time"]])

    def zero_marked(self, m):
        ending = "" if m["time"] == "today" else self.mark[m["time"]]
        return self._verb(m, self.word[m["action"]] + ending)

    optional_slots = skewed = svo

    def order_by_value(self, m):
        return self.ovs(m) if m["time"] == "yesterday" else self.svo(m)

    def voice(self, m):
        """A suffix on the verb says that the patient comes first."""
        if self.rng.random() < 0.5:
            return self.svo(m)
        return self.ovs(m).replace(verb := self.word[m["action"]], verb + self.mark["action"])

    def labelled(self, m):
        return self.mixed([f"{slot[:2]}={self.word[m[slot]]}" for slot in SVO]).replace(" ", ";")

    def phrases(self, m):
        """Each value is two words, and each word serves several values."""
        pairs = self.once("pairs", lambda: [*product(*self.once("halves", self._halves))])
        return " ".join(" ".join(pairs[self.values.index(m[slot])]) for slot in SVO)

    def _halves(self):
        return [[self.coin(2) for _ in range(4)] for _ in range(2)]

    def nested_forms(self, m):
        """With no spaces, and each form of a slot the start of the next."""
        chains = {it: self.once(VALUES[it][0], lambda: self.coin(4)) for it in SVO}
        return "".join(chains[it][: 2 + VALUES[it].index(m[it])] for it in SVO)

    def numerals(self, m):
        tens, units = divmod(m["count"], 10)
        names = self.once("digits", lambda: [self.coin(2) for _ in range(10)])
        number = [names[tens] + self.mark["time"]] * (tens > 0) + [names[units]] * (units > 0)
        return " ".join([*self.words(m), *number])

    def digits(self, m):
        return f"{self.svo(m)} {m['count']}"

    def interleaved(self, m):
        """Each value has two symbols, which are not side by side."""
        again = self.once("again", lambda: {it: self.rng.sample(range(6), 6) for it in SVO})
        return self.integers(m) + [again[slot][VALUES[slot].index(m[slot])] for slot in SVO]

    def fillers(self, m):
        words = self.words(m)
        for _ in range(self.rng.randrange(3)):
            filler = self.once(self.rng.randrange(3), lambda: self.coin(2))
            words.insert(self.rng.randint(0, len(words)), filler)
        return " ".join(words)

    def meaning(self, kind):
        weigh = (lambda rank: 1 / (1 + rank)) if kind == "skewed" else (lambda rank: 1)
        m = {
            slot: self._choose.choices(values, [*map(weigh, range(len(values)))])[0]
            for slot, values in VALUES.items()
        }
        if kind == "optional_slots":
            m = {it: m[it] for it in SVO if it in SVO[:2] or self._choose.random() < 0.7}
        if kind in ("numerals", "digits"):
            m["count"] = self._choose.randint(1, 59)
        return m


UNAMBIGUOUS = (
    *("svo", "sov", "ovs", "particles", "prefixes", "suffixes", "case", "unspaced"),
    *("unspaced_suffixes", "emoji", "integers", "fused", "circumfixes", "infixes", "agreement"),
    *("harmony", "reduplication", "zero_marked", "optional_slots", "skewed", "order_by_value"),
    *("phrases", "nested_forms", "numerals", "digits", "interleaved", "fillers"),
    *("voice", "labelled"),
)
FAULTY = ("free_unmarked", "dropped_slot", "lookup_table")
KINDS = (*UNAMBIGUOUS, "synonyms", "noise", *FAULTY)


def rows(kind, count, seed=0):
    """Corpus rows with distinct meanings, of which most kinds have 360. More rows add to fewer."""
    toy, meanings = Toy(seed), {}
    assert count <= 360
    while len(meanings) < count:
        m = toy.meaning(kind)
        if m["agent"] != m.get("patient"):
            meanings.setdefault(english(m), m)
    return [
        {"meaning": text, "ailang": getattr(toy, kind)(m), "meaning_slots": m, "success_keys": m}
        for text, m in meanings.items()
    ]


def english(m):
    words = ["The", m["agent"], m["action"]]
    words += ["the", m["patient"]] if "patient" in m else []
    words += [m["time"]] if "time" in m else []
    words += [str(m["count"]), "times"] if "count" in m else []
    return " ".join(words) + "."
