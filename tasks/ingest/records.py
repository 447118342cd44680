"""Any table file as records with line numbers. The format is told by content, never by the extension."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from itemlint.errors import InputError
from itemlint.tasks.ingest.containers.columnar import read_columnar
from itemlint.tasks.ingest.containers.delimited import read_delimited
from itemlint.tasks.ingest.containers.encoding import decode
from itemlint.tasks.ingest.containers.files import Blob, is_workbook, open_zip, read_blobs
from itemlint.tasks.ingest.containers.jsontext import looks_like_json, read_json
from itemlint.tasks.ingest.containers.table import Table
from itemlint.tasks.ingest.containers.workbook import read_workbook

_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"


def read_tables(source: str | Path, expected: Collection[str] = (), encoding: str | None = None) -> Iterator[Table]:
    """A table for each file or sheet under a path, folder or glob.

    `Table.records` are its rows and `Table.rejected` the lines that are none. `expected` names columns, which
    helps to find a header under title rows.
    """
    for blob in read_blobs(str(source)):
        yield from tables_in(blob, expected, encoding)


def tables_in(blob: Blob, expected: Collection[str] = (), encoding: str | None = None) -> list[Table]:
    if table := read_columnar(blob):
        return [table]
    archive = open_zip(blob)
    if archive and not is_workbook(archive):
        raise InputError(f"{blob.name}: an Inspect log; give it as predictions")
    if archive or blob.data.startswith(_OLD_WORKBOOK):
        return list(read_workbook(blob, expected, archive is not None and "xl/workbook.xml" in archive.namelist()))
    text, encoding, warning = decode(blob, encoding)
    _refuse_stand_ins(blob.name, text)
    table = read_json(blob.name, text) if looks_like_json(text) else read_delimited(blob.name, text, expected)
    if encoding != "utf-8":
        table.format += f" in {encoding}"
    if warning:
        table.warnings.append(warning)
    return [table]


def _refuse_stand_ins(file: str, text: str) -> None:
    """What a download that went wrong leaves in a file's place."""
    if not text or text.isspace():
        raise InputError(f"{file}: the file is empty")
    if text.startswith("version https://git-lfs"):
        raise InputError(f"{file}: a Git LFS pointer, not the data; run `git lfs pull` in its repository")
    if re.match(r"\s*<(!doctype|html|\?xml)", text[:1000], re.IGNORECASE):
        raise InputError(f"{file}: a web page or XML, not the data; download the raw file")
