import csv
import json
import shutil
from dataclasses import replace

import openpyxl
import pytest

from itemlint.config.benchmark import BenchmarkConfig
from itemlint.config.root import Config
from itemlint.errors import InputError
from itemlint.finding import Finding
from itemlint.home import Home
from itemlint.tasks.calibration.metrics import CELLS
from itemlint.tasks.calibration.sources import read_labels
from itemlint.tasks.review.intake import import_sheet
from itemlint.tasks.review.labels import reviewed_items
from itemlint.tasks.review.sheet import export_sheet
from tests.support.build import benchmark, item
from tests.support.calibration import calibrated
from tests.support.stores import publish_audit, rows

ITEMS = [item("007", "=1+1"), item("7", "Où est <r>le</r>"), item("1-2", "<r><t>x</t></r>"), item("plain")]
FINDINGS = {
    "label_error": [
        Finding("007", "suspect_key", "flagged", "@all gave B.", 0.9, suggested_answer="B"),
        Finding("7", "suspect_key", "flagged", "All gave C.", 1.5, suggested_answer="C"),
        Finding("1-2", "suspect_key", "clear", score=0.1),
        Finding("plain", "suspect_key", "clear", score=0.0),
    ],
    "writing": [Finding("1-2", "avoid_negatives", "flagged", "Has 'not'.")],
}


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audited")
    publish_audit(Home.at(folder), benchmark(ITEMS), FINDINGS)
    return folder


@pytest.fixture
def home(audited, tmp_path):
    return Home.at(shutil.copytree(audited, tmp_path / "home"))


def send(home, name="sheet.csv", flaw=None, limit=100, random=False, force=False):
    export_sheet(home, home.root / name, [], flaw, limit, random, force)
    return home.root / name


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def fill(path, *edits, encoding="utf-8", delimiter=","):
    """Saves the first rows with these cells changed, and the ids as a spreadsheet leaves them."""
    filled = [row | {"item_id": "7"} | edit for row, edit in zip(read(path), edits, strict=False)]
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, sorted(filled[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(reversed(filled))
    return path


def standing(home):
    return {
        (it.item_id, said.check_id, said.flagged, said.corrected_answer) for _, it, said in reviewed_items(home)
    }


def test_a_workbook_goes_out_comes_back_and_counts_until_the_item_is_edited(home):
    path = send(home, "sheet.xlsx")
    book = openpyxl.load_workbook(path)
    sheet = book["Review"]
    assert [(cell.value.strip(), cell.data_type) for cell in sheet["D"][1:]] == [
        (ITEMS[n].question, "s") for n in (1, 0, 2)
    ]
    sheet["J2"], sheet["J3"], sheet["K3"], sheet["B3"] = False, " Yes", "b", 7
    book.save(path)
    intake = import_sheet(home, path)
    assert (len(intake.new), intake.n_blank) == (2, 1)
    assert import_sheet(home, path).new == []
    assert [row["item_id"] for row in read(send(home))] == ["1-2"]

    publish_audit(home, benchmark(ITEMS), FINDINGS)
    assert rows(home, "select item_id from item_flaws where label_error") == [("007",)]
    assert rows(home, "select item_id, suggested_answer from findings where source = 'human' order by all") == [
        ("007", "B"),
        ("7", None),
    ]
    publish_audit(home, benchmark([replace(ITEMS[0], item_id="8"), item("7", "Edited?"), ITEMS[2]]))
    assert standing(home) == {("8", "label_error", True, "B")}
    with pytest.raises(InputError, match="were edited since"):
        import_sheet(home, path)


def test_a_csv_holds_no_formula_and_survives_another_locale(home):
    path = send(home)
    assert read(path)[1]["question"] == "'=1+1"
    edits = {"corrected_answer": "c and a"}, {"flawed": "?"}, {"flawed": "FALSCH", "note": "très clair"}
    import_sheet(home, fill(path, *edits, encoding="cp1252", delimiter=";"))
    assert standing(home) == {("7", "label_error", True, "A,C"), ("1-2", "avoid_negatives", False, None)}
    path.write_text(path.read_text("cp1252").replace("FALSCH", "undo"), "utf-16")
    import_sheet(home, path)
    assert standing(home) == {("7", "label_error", True, "A,C")}


@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        ({"flawed": "✓"}, "write yes or no"),
        ({"flawed": "yes", "corrected_answer": "E"}, "a letter from A to D"),
        ({"flawed": "yes", "corrected_answer": "2"}, "a letter from A to D"),
        ({"flawed": "no", "corrected_answer": "B"}, "yet the key A is corrected"),
        ({"flawed": "yes", "flaw": "lable_error"}, "did you mean 'label_error'"),
        ({"flawed": "yes", "ref": ""}, "ref is missing"),
    ],
)
def test_one_bad_row_stops_the_whole_import(home, edit, complaint):
    with pytest.raises(InputError, match=f"line 2: .*{complaint}"):
        import_sheet(home, fill(send(home), {"flawed": "yes"}, edit))
    assert standing(home) == set()


def test_two_rows_may_not_disagree(home):
    path = send(home)
    with pytest.raises(InputError, match="says otherwise"):
        import_sheet(home, fill(path, {"flawed": "yes"}, {"flawed": "no", "ref": read(path)[0]["ref"]}))


def test_the_choice_of_items(home):
    assert [row["item_id"] for row in read(send(home, limit=1))] == ["7"]
    with pytest.raises(InputError, match="exists"):
        send(home)
    assert [row["flaw"] for row in read(send(home, flaw="writing", force=True))] == ["avoid_negatives"]
    sample = read(send(home, flaw="label_error", random=True, force=True))
    assert [(row["evidence"], row["suggested_answer"]) for row in sample] == [("", "")] * len(ITEMS)


def test_reviews_of_any_flaw_calibrate_the_checks_on_their_benchmark(tmp_path):
    home, source = Home.at(tmp_path / "home"), tmp_path / "bench.jsonl"
    items = [item("a", choices=("tin", "tin", "iron")), item("b")]
    given = [{"id": it.item_id, "question": it.question, "choices": it.choices, "answer": "A"} for it in items]
    source.write_text("\n".join(map(json.dumps, given)))
    publish_audit(home, benchmark(items), {"label_error": [Finding("a", "repeated_key", "flagged", "Twice.")]})
    with pytest.raises(InputError, match="No imported review"):
        read_labels(None, Config(), home, None, str(source), False)
    import_sheet(home, fill(send(home), {"flawed": "yes"}))
    result = calibrated(read_labels(None, Config(), home, None, str(source), False), tmp_path)
    found = result.rows.filter(check_id="repeated_key", decides=True)
    assert found.select("labels", "label_set", *CELLS).rows() == [("reviews", "bench", 1, 0, 0, 0)]


def test_a_sheet_is_not_written_among_a_benchmarks_files(home):
    publish_audit(
        home, benchmark(ITEMS, config=BenchmarkConfig(name="bench", path=str(home.root / "set"))), FINDINGS
    )
    with pytest.raises(InputError, match="originals are never touched"):
        send(home, "set/sheet.csv")
