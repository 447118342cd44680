import csv
import gzip
import io
import json
import zipfile

import polars as pl
import pytest
import xlsxwriter
import zstandard

from itemlint.errors import InputError
from itemlint.tasks.ingest.records import read_tables
from tests.ingest.samples import GRID, QUIZ, as_rows


def as_csv(rows=GRID, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def as_zip(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def as_columnar(method):
    getattr(pl.DataFrame(QUIZ), method)(data := io.BytesIO())
    return data.getvalue()


def as_workbook(sheets, fill=lambda book, sheet: None):
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for n, row in enumerate(rows):
                sheet.write_row(n, 0, row)
            fill(book, sheet)
    return data.getvalue()


LINES = "".join(json.dumps(row) + "\n" for row in QUIZ)
UNTIDY = [["Spring quiz"], [], ["", " ID ", "Question", "a", "b", "c", "", "Answer"], [""] * 8]
UNTIDY += [["", *row[:-1], "", row[-1].lower()] for row in GRID[1:]]
FORMS = {
    "csv": as_csv(),
    "tsv": as_csv(delimiter="\t"),
    "semicolons": as_csv(delimiter=";"),
    "excel's hint": "sep=;\r\n" + as_csv(delimiter=";"),
    "old mac lines": as_csv(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "spaces after commas": "\n".join(", ".join(as_csv([[c]], quoting=1).strip() for c in row) for row in GRID),
    "repeated header": as_csv([*GRID[:2], GRID[0], *GRID[2:]]),
    "untidy": as_csv(UNTIDY),
    **{
        name: as_csv().encode(name)
        for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252", "mac_roman")
    },
    "jsonl": LINES,
    "array": json.dumps(QUIZ),
    "indented array": json.dumps(QUIZ, indent=2),
    "indented objects": "\n".join(json.dumps(row, indent=2) for row in QUIZ),
    "envelope": json.dumps({"version": 2, "data": QUIZ}, indent=2),
    "by id": json.dumps({row["id"]: row for row in QUIZ}),
    "by column": json.dumps({name: [row[name] for row in QUIZ] for name in QUIZ[0]}),
    "parquet": as_columnar("write_parquet"),
    "arrow": as_columnar("write_ipc"),
    "arrow stream": as_columnar("write_ipc_stream"),
    "xlsx": as_workbook({"About": [["Read me first"]], "Quiz": UNTIDY}),
    "gzip": gzip.compress(LINES.encode()),
    "zstandard": zstandard.compress(LINES.encode()),
    "zip": as_zip({"quiz/items.csv": as_csv(), "quiz/README.md": "Hello", "__MACOSX/._items.csv": "\0"}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_items_whatever_its_extension(form, write, read):
    found = read(write("quiz.json", FORMS[form]))
    assert (as_rows(found.items), found.rejected) == (QUIZ, [])


def test_a_guessed_encoding_is_reported_and_can_be_set(write, read):
    path = write("quiz.csv", as_csv().encode("cp1252"))
    assert "read as cp1252" in read(path).warnings[0]
    assert read(path, encoding="cp1252").warnings == []


def test_a_workbook_gives_numbers_as_it_shows_them(write, read):
    shown = {"50%": (0.5, "0%"), "1.50": (1.5, "0.00"), "007": (7, "000"), "$1,200": (1200, '"$"#,##0')}
    shown |= {"1 1/2": (1.5, "# ?/?"), "0.3": (0.1 + 0.2, "General"), "2024-01-02": (45293, "d-mmm")}

    def fill(book, sheet):
        for n, (number, format) in enumerate(shown.values(), 2):
            sheet.write_number(1, n, number, book.add_format({"num_format": format}))

    found = read(write("q.xlsx", as_workbook({"S": [["question", "answer", *"ABCDEFG"], ["Which?", "A"]]}, fill)))
    assert found.items[0].choices == tuple(shown)
    assert "dates, first S!I2" in found.warnings[0]


def test_sheets_and_files_name_their_categories(write, read, tmp_path):
    book = write("book.xlsx", as_workbook({"Maps": GRID[:2], "Sums": GRID[:1] + GRID[2:]}))
    write("set/maps_test.csv", GRID[:2]), write("set/sums_test.jsonl", QUIZ[1:]), write("set/maps_dev.csv", GRID)
    assert [item.category for item in read(book).items] == ["Maps", "Sums", "Sums"]
    for source in (tmp_path / "set", tmp_path / "set" / "*_test.*"):
        assert [item.category for item in read(source).items] == ["maps", "sums", "sums"]
    assert [item.category for item in read(tmp_path / "set", split="dev").items] == ["maps"] * 3
    with pytest.raises(InputError, match="no split 'train'; it has: dev, test"):
        read(tmp_path / "set", split="train")


@pytest.mark.parametrize(
    ("text", "line", "reason"),
    [
        (LINES.replace("\n", '\n{"id": "x", "question": "Cut o\n', 1), 2, "not valid JSON"),
        ('{"id": \n' + LINES, 1, "not valid JSON"),
        (LINES + '"total"\n', 4, "not a record"),
        (LINES + "[" * 100_000, 4, "nested too deeply"),
        (LINES + '{"question": "Q", "x": ' + "[" * 40 + "]" * 40 + "}", 4, "limit of 32 levels"),
        (LINES + json.dumps({**QUIZ[0], "question": "\ud83d"}), 4, "not valid text"),
        (json.dumps(QUIZ, indent=1).replace("[\n", '[\n {\n  "id": oops\n },\n', 1), 2, "not valid JSON"),
        (as_csv(GRID[:2]) + 'x,"Never closed,a,b,c,A\r\n' + as_csv(GRID[2:]), 3, "quote is not closed"),
        (as_csv() + "x,One, too many,a,b,c,A\r\n", 6, "7 cells under 6 columns"),
        (as_csv() + "x,One short,a,b,A\r\n", 6, "5 cells under 6 columns"),
        (as_csv().encode() + b"x,Stray \xff,a,b,c,A\r\n", 6, "not valid text"),
    ],
    ids=range(11),
)
def test_one_bad_line_is_set_aside_and_the_rest_loads(text, line, reason, write, read):
    found = read(write("quiz", text))
    assert as_rows(found.items) == QUIZ
    assert [(row.line, reason in row.reason) for row in found.rejected] == [(line, True)]
    assert found.rejected[0].raw.encode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "the file is empty"),
        ("[]", "no items found"),
        ("id,question,A,B,answer\n", "no items found"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", "Git LFS pointer"),
        ("<!DOCTYPE html><html>", "a web page"),
        ("name,age\nAda,36\n", "unknown layout, with the columns: name, age"),
        ("question,A,A,answer\nWhich?,x,y,A\n", "2 columns are named 'A'"),
        (bytes(range(256)) * 4, "binary file"),
        (json.dumps(QUIZ)[:-30], "record 3: not valid JSON"),
        (LINES + "{oops}\n" * 4, "4 of 7 rows cannot be read"),
        (FORMS["gzip"][:-12], "damaged"),
        (FORMS["zstandard"][:-12], "damaged"),
        (FORMS["zip"][:-12], "damaged"),
        (FORMS["parquet"][:-12], "damaged"),
        (as_zip({"xl/workbook.xml": "<"}), "damaged"),
        (gzip.compress(gzip.compress(gzip.compress(FORMS["gzip"]))), "nested deeper"),
    ],
    ids=range(16),
)
def test_a_file_that_cannot_be_used_gets_its_cause(content, cause, write, read):
    with pytest.raises(InputError, match=cause):
        read(write("quiz.jsonl", content))


@pytest.mark.parametrize("pack", [gzip.compress, zstandard.compress, lambda data: as_zip({"a.csv": data})])
def test_an_archive_that_unpacks_past_the_limit_is_refused(pack, write, read, monkeypatch):
    monkeypatch.setattr("itemlint.tasks.ingest.containers.files.ALWAYS_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        read(write("packed", pack(b"0" * 2_000_000)))


def test_a_missing_path_is_named(read, tmp_path):
    for name, cause in {"a.csv": "no such file", "*.csv": "no file matches", ".": "the folder holds no"}.items():
        with pytest.raises(InputError, match=cause):
            read(tmp_path / name)


@pytest.mark.parametrize(
    "text",
    [
        "Title\nid,model\n1,é\n\n2, b\n3,\n",
        '"id","model"\r\n"1","a"\r\n"2",""\r\n',
        'id,model\n1,"a,b"\n2,"say ""c"""\n',
        "id,model\n1,a\n2\n3,b,c\n",
        '{"id": 1, "model": "a"}\n{"id": 2, "model": "b"}\n',
        '{"id": 1, "pred": 1.50}\n{"id": 2, "pred": 2}\n',
        '{"id": 1}\n\n{"id": 2}\n{oops\n',
    ],
)
def test_large_files_are_read_as_small_ones_are(text, write, monkeypatch):
    path = write("answers", text)
    [careful] = read_tables(path)
    monkeypatch.setattr("itemlint.tasks.ingest.containers.columnar._MANY_LINES", 0)
    [quick] = read_tables(path)
    assert (quick.records, quick.rejected) == (careful.records, careful.rejected)
