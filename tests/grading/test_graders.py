from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import polars as pl
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

from itemlint.benchmark import PREDICTION_SCHEMA
from itemlint.config.benchmark import BenchmarkConfig
from itemlint.errors import ConfigError
from itemlint.item import Item
from itemlint.tasks.grading import equivalence, text
from itemlint.tasks.grading.equivalence import MathGrader
from itemlint.tasks.grading.grade import grade_benchmark
from tests.support import build


@pytest.mark.parametrize(
    ("grader", "answer", "reference", "score"),
    [
        (text.exact, " Oslo\n", "Oslo", 1),
        (text.exact, "oslo", "Oslo", 0),
        (text.normalized, " new\t YORK", "New York", 1),
        (text.normalized, "Cafe\u0301", "café", 1),
        (text.normalized, "7.50", "7.5", 1),
        (text.normalized, "1,200,000", "1.2E6", 1),
        (text.normalized, "3/4", ".75", 1),
        (text.normalized, "+8.0 km", "8 km", 1),
        (text.normalized, "−3", "-3.0", 1),
        (text.normalized, "-3", "3", 0),
        (text.normalized, "1.5", "15", 0),
        (text.normalized, "1,2", "12", 0),
        (text.normalized, "0,125", "125", 0),
        (text.normalized, "10²", "102", 0),
        (text.normalized, "1.10.2", "1.1.2", 0),
        (text.normalized, "2/4/2020", "1/2/2020", 0),
        (text.normalized, "1/0", "2/0", 0),
        (text.normalized, "9007199254740993", "9007199254740992", 0),
        (text.normalized, "9" * 5000, "1e999999999", 0),
        (text.quasi_exact, "The Nile.", "nile", 1),
        (text.quasi_exact, "Blue Nile", "Nile", 0),
        (text.quasi_exact, "", "the", 0),
        (text.quasi_exact, "-", "+", 0),
        (text.quasi_exact, "?", "A", 0),
        (text.quasi_exact, "a.", "A", 1),
        (text.token_f1, "the blue blue Nile", "Blue Nile", 0.8),
        (text.token_f1, "Congo", "Nile", 0),
        (text.token_f1, "the", "A", 0),
        (text.bleu, "Nile", "Nile", 1),
        (text.bleu, "", "Nile", 0),
    ],
    ids=lambda value: str(getattr(value, "__name__", value))[:20],
)
def test_text_graders(grader, answer, reference, score):
    assert grader(answer, reference) == score


@settings(deadline=None)
@given(st.text("0123456789.,/e+-− x²٣", max_size=14))
def test_any_text_equals_itself(answer):
    assert text.normalized(answer, f" {answer.upper()}") == 1


def test_bleu_is_sacrebleus():
    answer, reference = "the river runs north to the sea", "the river runs south into the sea"
    assert text.bleu(answer, reference) == pytest.approx(sacrebleu.sentence_bleu(answer, [reference]).score / 100)


def graded(rows, grader, reference="12"):
    items = [Item("open", "How many?", reference=reference), Item("hidden", "Why?"), build.item("choice", key=None)]
    frame = [(id_, f"m{n}", "default", 1, *rest, None) for n, (id_, *rest) in enumerate(rows)]
    bench = build.benchmark(
        items,
        config=BenchmarkConfig(name="b", grader=grader),
        predictions=pl.DataFrame(frame, PREDICTION_SCHEMA, orient="row"),
    )
    return grade_benchmark(bench)


@pytest.mark.parametrize(("grader", "lenient"), [("exact", 0), ("normalized", 1)])
def test_only_missing_scores_of_items_with_a_reference_are_filled(grader, lenient):
    rows = [
        ("open", "12", None, False),
        ("open", "12.0", None, False),
        ("open", None, None, True),
        ("open", "twelve", 0.5, False),
        ("hidden", "12", None, False),
        ("hidden", None, None, True),
        ("choice", "A", None, False),
    ]
    predictions = graded(rows, grader).predictions
    assert predictions["score"].to_list() == [1, lenient, 0, 0.5, None, None, None]
    assert predictions.schema == PREDICTION_SCHEMA


def test_a_benchmark_without_predictions_needs_no_grader():
    assert graded([], "math").predictions.is_empty()


def test_math_is_graded_by_value_off_the_main_thread_and_survives_a_time_out():
    pytest.importorskip("math_verify")
    cases = [
        (r"\frac{1}{2}", "0.5", 1),
        (r"2\sqrt{3}", r"\sqrt{12}", 1),
        ("(x+1)^2", "x^2 + 2x + 1", 1),
        (r"So the area is $\boxed{\frac{3}{4}}$.", "3/4", 1),
        ("The answer is 18.", "18", 1),
        ("$18", "18", 1),
        (r"5 \text{ metres}", "5", 1),
        (r"2\sqrt{3}", "2", 0),
        ("x + 1", "1", 0),
        ("dog", "god", 0),
        ("Oslo", "oslo", 1),
    ]

    def grade():
        with closing(MathGrader(time_limit=30)) as grader:
            scores = [grader(answer, reference) for answer, reference, _ in cases]
            grader._time_limit = 0.2
            endless = grader("9^{9^{9^{9}}}", "1")
            grader._time_limit = 30
            return scores, endless, grader("1+1", "2"), grader.n_timed_out

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(grade).result() == ([score for *_, score in cases], 0, 1, 1)


def test_the_math_grader_names_its_extra(monkeypatch):
    monkeypatch.setattr(equivalence, "find_spec", lambda _: None)
    with pytest.raises(ConfigError, match="`math` extra"):
        graded([("open", "12", None, False)], "math")
