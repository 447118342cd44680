"""A corpus with known leaks, for benchmarks/corpus.py: real prose, with edited copies of benchmark items in it."""

import gzip
import html
import json
import random
import re
import string
from itertools import cycle

from itemlint.item import Item

DOCUMENT = 4000  # characters
SHARD = 50_000_000
FILLERS = ["really", "also", "often", "certain", "thing", "usual", "given", "particular", "main", "then"]


def read_benchmarks(folder):
    benchmarks = {}
    for path in sorted(folder.glob("*.jsonl")):
        rows = map(json.loads, path.read_text().splitlines())
        benchmarks[path.stem] = [
            Item(str(i), row["question"], tuple(row["choices"]), (ord(row["answer"]) - ord("A"),))
            for i, row in enumerate(rows)
        ]
    return benchmarks


def read_prose(folder):
    """Debian's dictionaries, without their indentation, as documents of a few pages."""
    documents = []
    for path in sorted(folder.glob("*.dict.dz")):
        text = re.sub(r"\n +", " ", gzip.decompress(path.read_bytes()).decode(errors="replace"))
        documents += [text[at : at + DOCUMENT] for at in range(0, len(text), DOCUMENT)]
    random.Random(0).shuffle(documents)
    return documents


def edit_words(text, n, rng):
    words = text.split()
    for _ in range(n):
        at = rng.randrange(len(words))
        words[at : at + 1] = rng.choice([[rng.choice(FILLERS)], [], [words[at], rng.choice(FILLERS)]])
    return " ".join(words)


def disguise(item, rng):
    """Choices reordered, and each other change with even odds. Edits: one word in eight of the stem, up to four."""
    stem, choices = item.question, rng.sample(item.choices, len(item.choices))
    if rng.random() < 0.5:
        n_words = len(stem.split())
        stem = edit_words(stem, min(4, max(n_words // 8, n_words >= 4)), rng)
        choices = [edit_words(c, 1, rng) if len(c.split()) >= 8 else c for c in choices]
    parts = [stem, *choices]
    if rng.random() < 0.5:
        parts = list(map(rng.choice([str.upper, str.lower, str.title]), parts))
    if rng.random() < 0.5:
        table = dict.fromkeys(map(ord, string.punctuation), rng.choice(["", " ", " – "]))
        parts = [part.translate(table) for part in parts]
    if rng.random() < 0.5:
        parts = [re.sub(" ", lambda _: rng.choice([" ", " ", "  ", "\n", "\t", "\u00a0"]), part) for part in parts]
    if rng.random() < 0.5:
        wrap = rng.choice(["<b>{}</b>", '<span class="term">{}</span>', "**{}**", "{}&nbsp;"])
        parts = [
            re.sub(r"\S+", lambda w: wrap.format(w[0]) if rng.random() < 0.15 else w[0], html.escape(p))
            for p in parts
        ]
        return f"<p>{parts[0]}</p><ol>" + "".join(f'<li class="option">{part}</li>' for part in parts[1:]) + "</ol>"
    label = rng.choice(["{}. ", "({}) ", "- "])
    return "\n".join([parts[0], *(label.format(a) + c for a, c in zip(cycle(string.ascii_uppercase), parts[1:]))])


def write_corpus(folder, documents, leaks, megabytes, rng):
    """JSONL shards, with each leak in the middle of a document of its own."""
    lines = [json.dumps({"text": text}) + "\n" for text in documents]
    n_documents = int(megabytes * 1e6 / DOCUMENT) + 1
    planted = dict(zip(rng.sample(range(n_documents), len(leaks)), leaks, strict=True))
    per_shard = SHARD // DOCUMENT + 1
    folder.mkdir()
    for first in range(0, n_documents, per_shard):
        with (folder / f"{first // per_shard:03}.jsonl").open("w") as shard:
            for number in range(first, min(first + per_shard, n_documents)):
                if number in planted:
                    text = documents[number % len(documents)]
                    text = f"{text[: DOCUMENT // 2]}\n{planted[number]}\n{text[DOCUMENT // 2 :]}"
                    shard.write(json.dumps({"text": text}) + "\n")
                else:
                    shard.write(lines[number % len(lines)])
