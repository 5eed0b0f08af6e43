"""A scripted learner that makes the most of whatever its prompt shows, and knows English."""

import json
import os
import re
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

TURN = re.compile(r"^(?:Keys: (.*)\n)?(Meaning|Message): ?(.*)(?:\n(.*))?", re.M)


def words(text):
    return re.findall(r"\w+", text.lower())


def generate(prompt, max_new_tokens):
    if log := os.environ.get("LEARNER_LOG"):
        with Path(log).open("a") as file:
            file.write(json.dumps(prompt) + "\n")
    *shown, (keys, label, given, _) = TURN.findall(prompt)
    examples = [(question, answer) for _, _, question, answer in shown]
    glosses = dict(re.findall(r"^(\S+) = (\w+)$", prompt, re.M))
    if keys:
        return json.dumps({key: read(key, given, examples, glosses) for key in keys.split(", ")})
    if label == "Message":
        return " ".join(glosses.get(token, token) for token in given.split())
    return write(given, examples, glosses)


def read(key, message, examples, glosses):
    seen = [(words(question), json.loads(answer).get(key)) for question, answer in examples]
    values = Counter(value for _, value in seen)
    tokens = words(message)
    for token in tokens:
        if glosses.get(token, token) in values:
            return glosses.get(token, token)
    for token in tokens:
        if len(beside := {value for shown, value in seen if token in shown}) == 1:
            return beside.pop()
    return values.most_common(1)[0][0] if values else "unknown"


def write(meaning, examples, glosses):
    if len({answer for _, answer in examples}) == 1:
        return examples[0][1]
    rows_of, places = defaultdict(set), defaultdict(list)
    for row, (question, answer) in enumerate(examples):
        for word in words(question):
            rows_of["english", word].add(row)
        for place, token in enumerate(answer.split()):
            rows_of["language", token].add(row)
            places[token].append(place)
    asked = words(meaning)
    tokens = [root for root, gloss in glosses.items() if gloss in asked] or [
        token
        for token in places
        if any(rows_of["english", word] == rows_of["language", token] for word in asked)
    ]
    return " ".join(sorted(tokens, key=lambda token: fmean(places.get(token, [9]))))
