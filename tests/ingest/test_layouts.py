"""Seeded property tests: items written in each layout are read back the same."""

import csv
import json

import polars as pl
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from itemlint.item import letter

WORDS = st.text("xyzé中'\"\\,;|[]{} \n", max_size=6).map(lambda text: f"x{text}z")
CHOICE = WORDS | st.sampled_from(["None", "NA", "null", "007", "1.50", " leading", "nan", "True", "[1]", "input"])


@st.composite
def quizzes(draw, size):
    """(question, choices, key). The first and the last choice are both a key once, which settles the base."""
    choices = st.lists(CHOICE, min_size=size, max_size=size, unique=True)
    keys = [0, size - 1, *draw(st.lists(st.integers(0, size - 1), max_size=2))]
    return [(f"Question number {n} is {draw(WORDS)}?", draw(choices), key) for n, key in enumerate(keys)]


def lettered(choices, prefix=""):
    return {prefix + letter(n): choice for n, choice in enumerate(choices)}


def numbered(choices, prefix, base):
    return {f"{prefix}{n}": choice for n, choice in enumerate(choices, base)}


LAYOUTS = {
    "letter": lambda q, c, k: {"question": q, "choices": c, "answer": letter(k)},
    "lower case": lambda q, c, k: {"Question": q, "Options": c, "Correct": letter(k).lower()},
    "bracketed": lambda q, c, k: {"input": q, "choices": c, "target": f"({letter(k)})"},
    "index0": lambda q, c, k: {"ctx": q, "endings": c, "label": k},
    "index1": lambda q, c, k: {"question": q, "choices": c, "answer": str(k + 1)},
    "text": lambda q, c, k: {"question": q, "choices": c, "answer": c[k]},
    "one hot": lambda q, c, k: {"question": q, "choices": c, "labels": [int(n == k) for n in range(len(c))]},
    "medqa": lambda q, c, k: {"question": q, "options": lettered(c), "answer": c[k], "answer_idx": letter(k)},
    "arc": lambda q, c, k: {
        "question": {"stem": q, "choices": [{"label": name, "text": text} for name, text in lettered(c).items()]},
        "answerKey": letter(k),
    },
    "arc on the hub": lambda q, c, k: {
        "question": q,
        "choices": {"text": c, "label": list(numbered(c, "", 1))},
        "answerKey": str(k + 1),
    },
    "truthfulqa on the hub": lambda q, c, k: {
        "question": q,
        "mc1_targets": {"choices": c, "labels": [int(n == k) for n in range(len(c))]},
    },
    "marked": lambda q, c, k: {"stem": q, "answers": [{"text": t, "correct": n == k} for n, t in enumerate(c)]},
    "lettered columns": lambda q, c, k: {"question": q, **lettered(c), "answer": letter(k)},
    "socialiqa": lambda q, c, k: {"question": q, **lettered(c, "answer"), "correct": letter(k)},
    "piqa": lambda q, c, k: {"goal": q, **numbered(c, "sol", 1), "label": k},
    "numbered columns": lambda q, c, k: {"sentence": q, **numbered(c, "Option ", 1), "answer": k + 1},
    "swag": lambda q, c, k: {"startphrase": q, **numbered(c, "ending", 0), "label": k},
}


def save_jsonl(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")


def save_csv(path, rows):
    """Lists and dicts in Python's notation, as pandas saves them."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def save_parquet(path, rows):
    pl.DataFrame(rows).write_parquet(path)


SEEDED = settings(
    max_examples=6,
    phases=[Phase.generate],
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
QUIZZES = st.sampled_from([2, 4, 12]).flatmap(quizzes)


def contents(found):
    assert found.rejected == []
    assert not any(item.key_conflict for item in found.items)
    return [(item.question, list(item.choices), item.key) for item in found.items]


@pytest.mark.parametrize("layout", LAYOUTS)
@SEEDED
@given(quiz=QUIZZES)
def test_items_come_back_as_written(layout, quiz, tmp_path, read):
    for save in (save_jsonl, save_csv, save_parquet):
        save(tmp_path / "items", [LAYOUTS[layout](*item) for item in quiz])
        assert contents(read(tmp_path / "items")) == quiz, save.__name__


@SEEDED
@given(quiz=QUIZZES)
def test_without_a_header(quiz, write, read):
    assert contents(read(write("items.csv", [[q, *c, letter(k)] for q, c, k in quiz]))) == quiz


@SEEDED
@given(quiz=QUIZZES, base=st.integers(0, 1))
def test_keys_in_a_side_file(quiz, base, write, read):
    write("dev-labels.lst", "".join(f"{k + base}\n" for _, _, k in quiz))
    assert contents(read(write("dev.jsonl", [{"question": q, "choices": c} for q, c, _ in quiz]))) == quiz


@SEEDED
@given(quiz=QUIZZES)
def test_scores_by_choice(quiz, write, read):
    examples = [{"input": q, "target_scores": {t: int(n == k) for n, t in enumerate(c)}} for q, c, k in quiz]
    assert contents(read(write("task.json", {"name": "task", "examples": examples}))) == quiz


@SEEDED
@given(quiz=QUIZZES, label=st.sampled_from(["({})", "{})", "{}. ", "({0}){0})"]))
def test_letter_labels_are_stripped(quiz, label, write, read):
    quiz = [(q, [text.strip() for text in c], k) for q, c, k in quiz]
    rows = [
        {"question": q, "options": [label.format(name) + t for name, t in lettered(c).items()], "label": letter(k)}
        for q, c, k in quiz
    ]
    assert contents(read(write("items.jsonl", rows))) == quiz


@SEEDED
@given(quiz=QUIZZES)
def test_the_key_apart_from_its_distractors(quiz, write, read):
    rows = [{"question": q, "correct_answer": c[0], **numbered(c[1:], "distractor", 1)} for q, c, _ in quiz]
    assert contents(read(write("items.jsonl", rows))) == [(q, c, 0) for q, c, _ in quiz]
