import json

import pytest

from itemlint.config.benchmark import BenchmarkConfig
from itemlint.errors import InputError
from itemlint.home import Home
from itemlint.item import Item
from itemlint.tasks.ingest.load import load_benchmark
from itemlint.tasks.ingest.validation import check_bounds, run_suite
from tests.ingest.samples import QUIZ

COLOURS = ["red", "green", "blue", "black"]


def keyed(*keys, choices=COLOURS):
    return [{"question": f"Colour {n}?", "choices": choices, "answer": key} for n, key in enumerate(keys)]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ((1, 2, 0), ["B", "C", "A"]),
        ((1, 2, 4), ["A", "B", "D"]),
        (("1.0", "0.0"), ["B", "A"]),
        (("A", " b ", "(C)", "D.", "Option B", "B) green", "Blue"), list("ABCDBBC")),
        (("A", "B", "C", "4", "2"), list("ABCDB")),
        ((["A", "D"], "B, C", "AC", "A and B"), ["A,D", "B,C", "A,C", "A,B"]),
        (([0, 2], [1]), ["A,C", "B"]),
        ((0, -1, None, ""), ["A", None, None, None]),
    ],
)
def test_keys_are_settled_over_the_file(keys, expected, write, read):
    assert [item.answer for item in read(write("a.jsonl", keyed(*keys))).items] == expected


def test_a_key_out_of_range_is_set_aside_and_does_not_shift_the_rest(write, read):
    found = read(write("a.jsonl", keyed(0, 0, 0, 1, 4)))
    assert [item.answer for item in found.items] == list("AAAB")
    assert [(row.line, row.reason) for row in found.rejected] == [(5, "the key '4' names none of the 4 choices")]


@pytest.mark.parametrize(
    "rows",
    [keyed("1", "2"), keyed(0, 4, 1), keyed("1", "0", choices=["1", "0", "7"])],
    ids=["base", "both", "text"],
)
def test_keys_in_doubt_are_refused_until_the_setting_says(rows, write, read):
    path = write("a.jsonl", rows)
    with pytest.raises(InputError, match="Set `key_format`"):
        read(path)
    assert read(path, key_format="index0").items[0].key == int(rows[0]["answer"])


def test_integers_in_doubt_count_from_zero_aloud(write, read):
    found = read(write("a.jsonl", keyed(1, 2)))
    assert [item.answer for item in found.items] == ["B", "C"]
    assert "key_format" in found.warnings[0]


def test_each_file_of_a_folder_has_its_own_base_and_a_short_one_follows_the_rest(write, read, tmp_path):
    write("mixed/a.jsonl", keyed("0", "1")), write("mixed/b.jsonl", keyed("4", "1"))
    write("short/a.jsonl", keyed("1")), write("short/b.jsonl", keyed("4"))
    assert [item.answer for item in read(tmp_path / "mixed").items] == list("ABDA")
    assert [item.answer for item in read(tmp_path / "short").items] == list("AD")


def test_two_key_columns_that_disagree(write, read):
    rows = [row | {"answer_index": n} for row, n in zip(keyed(*"ABCD"), (0, 1, 0, 3), strict=True)]
    conflicts = [item.key_conflict for item in read(write("a.jsonl", rows)).items]
    assert conflicts == [None, None, "answer says C, but answer_index says A", None]


def test_a_column_that_mostly_disagrees_is_no_second_key(write, read):
    found = read(write("a.jsonl", [row | {"label": 0} for row in keyed(*"BCDB")]))
    assert not any(item.key_conflict for item in found.items)
    assert "'label' mostly disagrees" in found.warnings[0]


def test_a_side_file_must_fit_and_keeps_its_place_past_a_bad_line(write, read):
    rows = [json.dumps({"goal": goal, "sol1": "up", "sol2": "down"}) for goal in ("Rise", "Sink")]
    path = write("a.jsonl", "\n{oops\n".join(rows))
    assert [item.answer for item in read(path, key_file=write("keys", "0\n0\n1\n")).items] == ["A", "B"]
    with pytest.raises(InputError, match="2 keys for the 3 items"):
        read(path, key_file=write("keys", "0\n1\n"))


@pytest.mark.parametrize(
    ("cell", "choices"),
    [
        ("[1.50, 2, 1e3]", ("1.50", "2", "1e3")),
        ("['a' \"b'\"\n 'c']", ("a", "b'", "c")),
        (r"['\alpha', '\d']".replace(r"\a", r"\\a"), (r"\alpha", r"\d")),
        ("{'text': array(['x', 'y'], dtype=object), 'label': array(['A', 'B'], dtype=object)}", ("x", "y")),
        ("x | y", ("x", "y")),
        ("a ) 12 , b ) 15", ("12", "15")),
    ],
)
def test_a_list_in_a_cell(cell, choices, write, read):
    assert (
        read(write("a.csv", [["question", "choices", "answer"], ["Which?", cell, "A"]])).items[0].choices == choices
    )


def test_a_cell_is_never_run(write, read, tmp_path):
    found = read(write("a.jsonl", QUIZ + keyed("A", choices=f"[open({str(tmp_path / 'made')!r}, 'w'), 'b']")))
    assert "not a list" in found.rejected[0].reason
    assert not (tmp_path / "made").exists()


def test_initials_are_no_labels(write, read):
    species = ["A. thaliana", "B. subtilis", "C. elegans"]
    assert list(read(write("a.jsonl", QUIZ + keyed("A", choices=species))).items[-1].choices) == species


@pytest.mark.parametrize(
    "row",
    [
        {"input": "Which?\nOptions:\n(A) up\n(B) down", "target": "(B)"},
        {
            "query": "Q: Which? Answer Choices: (A)up (B)down\nA: Among A through B, the answer is",
            "choices": ["(A)up", "(B)down"],
            "gold": [1],
            "answer": "B",
        },
    ],
)
def test_choices_inside_the_question(row, write, read):
    [item] = read(write("a.jsonl", [row])).items
    assert (item.question, item.choices, item.answer) == ("Which?", ("up", "down"), "B")


def test_passages_and_open_ended_items(write, read):
    [item] = read(write("a.jsonl", [{"context": "Ada left.", "question": "Who left?", "answer": "Ada"}])).items
    assert (item.passage, item.question, item.choices, item.reference) == ("Ada left.", "Who left?", (), "Ada")


@pytest.mark.parametrize("key", ["B", 1, "down"])
def test_unknown_choice_columns_do_not_make_a_file_open_ended(key, write, read):
    path = write("a.jsonl", [{"question": "Which?", "body": {"n": 7}, "picks": ["up", "down"], "answer": key}])
    with pytest.raises(InputError, match="no choices found"):
        read(path)
    [item] = read(path, columns={"choices": "picks", "id": "body.n"}).items
    assert (item.item_id, item.answer) == ("7", "B")
    assert read(path, columns={"choices": []}).items[0].reference == str(key)
    with pytest.raises(InputError, match="`columns` names 'pick'"):
        read(path, columns={"choices": "pick"})


def test_ids_survive_inserts_and_moves_and_tell_repeats_apart(write, read):
    rows = keyed(*"ABC")
    before = [item.item_id for item in read(write("a.jsonl", rows)).items]
    after = [item.item_id for item in read(write("a.jsonl", [*keyed("D"), *rows[::-1], rows[0]])).items]
    assert after[1:4] == before[::-1]
    assert len(set(after)) == 5


def test_only_a_repeated_id_is_replaced(write, read):
    found = read(write("a.jsonl", [*QUIZ, QUIZ[1] | {"question": "Again?"}]))
    assert [item.item_id in ("q1", "q2", "q3") for item in found.items] == [True, False, True, False]
    assert "share their id" in found.warnings[0]


def test_great_expectations_and_preview_reject_the_same_rows():
    items = [
        Item("", "Fine?", ("a", "")),
        Item("", " ", ("a",)),
        Item("", "One?", ("a",)),
        Item("", "Many?", ("a",) * 501),
        Item("", "x" * 1_000_000, ("a", "b")),
        Item("", "Blank?", ("", " ")),
        Item("", "Open?", reference="yes"),
    ]
    assert run_suite(items) == check_bounds(items)
    assert sorted(check_bounds(items)) == [1, 2, 3, 4, 5]
    assert run_suite(items[-1:]) == {}


def test_an_audit_runs_the_suite_and_reads_the_train_split(write, tmp_path, capfd):
    path = write("set/test.jsonl", [*QUIZ, QUIZ[0] | {"id": "q4", "question": ""}])
    write("set/train.jsonl", QUIZ[:1])
    benchmark = load_benchmark(BenchmarkConfig(path=path, train=str(tmp_path / "set")), Home(tmp_path))
    assert [(row.line, row.reason) for row in benchmark.rejected] == [(4, "the question is empty")]
    assert "1 row was set aside" in benchmark.warnings[0]
    assert (len(benchmark.items), len(benchmark.train_items)) == (3, 1)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("path", "name"),
    [("a/quiz.jsonl.gz", "quiz"), ("a/v1.4", "v1.4"), ("a/set/*.csv", "set"), ("hf://datasets/o/quiz@v2", "quiz")],
)
def test_the_default_name(path, name):
    assert BenchmarkConfig(path=path).name == name


def test_a_key_may_name_its_column(write, read):
    rows = [["question", "Option 1", "Option 2", "answer"], ["Which?", "up", "down", "Option 2"]]
    assert read(write("a.csv", rows)).items[0].answer == "B"


def test_a_gap_in_the_choice_columns_loses_no_choice_in_silence(write, read):
    with pytest.raises(InputError, match="'optiond' but no 'optionc'"):
        read(write("a.csv", [["question", "option_a", "option_b", "option_d", "answer"], ["Which?", *"xyzA"]]))


def test_splits_inside_one_file(write, read):
    path = write("a.json", {"train": QUIZ[:2], "test": QUIZ[2:]})
    assert "mixes splits (2 train, 1 test)" in read(path).warnings[0]
    assert [item.item_id for item in read(path, split="test").items] == ["q3"]


def test_a_file_of_another_split_than_the_one_asked_for_is_warned_of(write, read):
    path = write("a.jsonl", [row | {"split": "train"} for row in QUIZ])
    assert "`split` is test, but all its rows say train" in read(path, split="test").warnings[0]
    assert read(path).warnings == []


def test_a_train_file_beside_one_of_no_known_split_is_warned_of(write, read, tmp_path):
    write("set/train.jsonl", QUIZ[:2])
    write("set/eval.jsonl", QUIZ[2:])
    assert "train.jsonl looks like a train split" in read(tmp_path / "set").warnings[0]
    assert read(tmp_path / "set", split="eval").warnings == []


def test_a_wrapper_that_holds_the_stem_counts_as_read(write, read):
    row = {"question": {"stem": "Which?", "choices": ["a", "b"]}, "answer": "A", "data": "x", "why": "So."}
    assert read(write("a.jsonl", [row])).unread == ["data", "why"]
