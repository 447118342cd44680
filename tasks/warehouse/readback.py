"""Stored audits, read back into the shapes that checks work on."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Protocol

import polars as pl
from pydantic import ValidationError

from itemlint.config.base import suggest
from itemlint.config.root import Config
from itemlint.errors import InputError
from itemlint.finding import FAMILIES, Family
from itemlint.home import Home
from itemlint.item import Item, letter
from itemlint.tasks.warehouse.connection import open_published, select


class Query(Protocol):
    """`Store.query`, or the same on the published file."""

    def __call__(self, sql: str, *parameters: object) -> pl.DataFrame: ...


@contextmanager
def published(home: Home) -> Iterator[Query]:
    with closing(open_published(home)) as db:
        yield lambda sql, *parameters: select(db, sql, parameters)


def audited(query: Query, names: Sequence[str] = ()) -> list[str]:
    """These benchmarks, each of which must have an audit; with no names, all that have one."""
    known = query("select benchmark from benchmarks order by benchmark")["benchmark"].to_list()
    if not known:
        raise InputError("No benchmark has been audited in this home. Run `itemlint run` first, or check --home.")
    require_audited(names, known)
    return list(dict.fromkeys(names)) or known


def require_audited(names: Sequence[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"No benchmark named '{name}' has been audited; {suggest(name, known)}")


def only_audited(query: Query, names: Sequence[str]) -> str:
    name, *others = audited(query, names)
    if others:
        raise InputError(f"Choose one benchmark with --benchmark: {', '.join([name, *others])}.")
    return name


def known_flaws(query: Query) -> dict[str, Family]:
    """The families, and the checks that count towards one, each with its family."""
    checks = query("select distinct check_id, family from findings where is_flaw order by check_id")
    return dict(zip(FAMILIES, FAMILIES, strict=True)) | dict(checks.iter_rows())


def stored_items(query: Query, benchmark: str) -> list[Item]:
    return to_items(query("from items where benchmark = ? order by position", benchmark))


def to_items(rows: pl.DataFrame) -> list[Item]:
    """Rows with the columns of `items`."""
    columns = rows.select("item_id", "question", "choices", "answer", "passage", "category")
    return [
        with_answer(Item(item_id, question, tuple(choices), passage=passage, category=category), answer)
        for item_id, question, choices, answer, passage, category in columns.iter_rows()
    ]


def with_answer(item: Item, answer: str | None) -> Item:
    """The item with another key, given in the form of `Item.answer`."""
    letters = [letter(at) for at in range(len(item.choices))]
    keys = tuple(map(letters.index, answer.split(","))) if answer and letters else ()
    reference = None if letters else answer
    return Item(item.item_id, item.question, item.choices, keys, reference, item.passage, item.category)


def stored_config(query: Query, benchmark: str) -> Config:
    """The config of the benchmark's latest audit."""
    runs = query(
        "select config from archive.audits join runs using (run_id) where benchmark = ? order by runs.run_number",
        benchmark,
    )
    try:
        return Config.model_validate_json(runs.item(-1, 0))
    except ValidationError:
        raise InputError(f"{benchmark} was audited by another version of itemlint. Audit it again first.") from None
