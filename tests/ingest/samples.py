"""A small benchmark that the tests of ingest share."""

import polars as pl

QUIZ = [
    {
        "id": "q1",
        "question": "Which town is Côte d’Ivoire’s port?",
        "choices": ["Abidjan", "None", "Man"],
        "answer": "A",
    },
    {"id": "q2", "question": "What is three halves?", "choices": ["007", "1.50", "NA"], "answer": "B"},
    {
        "id": "q3",
        "question": 'Who wrote "Emma",\nthe novel?',
        "choices": ["null", " Eliot; G.", "Austen"],
        "answer": "C",
    },
]
GRID = [
    ["id", "question", "A", "B", "C", "answer"],
    *([row["id"], row["question"], *row["choices"], row["answer"]] for row in QUIZ),
]


def as_rows(items):
    return [
        {"id": i.item_id, "question": i.question, "choices": list(i.choices), "answer": i.answer} for i in items
    ]


def answers(benchmark, *columns):
    return benchmark.predictions.sort("model", "item_id", "epoch").select(columns or ("prediction", "score")).rows()


def accuracy(benchmark):
    return dict(benchmark.predictions.group_by("model").agg(pl.col("score").mean()).rows())


def joins(benchmark):
    """By model: matched, drifted, unmatched, missing, unparsed."""
    return {model: tuple(counts) for model, _, *counts in benchmark.tables["prediction_joins"].rows()}
