"""One benchmark's calls, as rows for the tables calls, replies and prompts."""

import sqlite3
import weakref
from typing import Any

import polars as pl

from itemlint.benchmark import Tables
from itemlint.tasks.llm.cache import Receipt
from itemlint.tasks.llm.call import Call
from itemlint.tasks.llm.chat import ChatCall
from itemlint.tasks.llm.secrets import whole_characters

_TEXT, _COUNT, _NUMBER = pl.String(), pl.Int64(), pl.Float64()
_COLUMNS: dict[str, dict[str, pl.DataType]] = {
    "calls": {
        **dict.fromkeys(("purpose", "item_id", "request_hash", "model", "error"), _TEXT),
        **dict.fromkeys(("cached", "prompt_tokens", "cached_tokens", "completion_tokens"), _COUNT),
        **{"cost": _NUMBER, "latency": _NUMBER, "attempts": _COUNT},
    },
    "replies": dict.fromkeys(("request_hash", "prompt_hash", "prompt", "reply"), _TEXT),
    "prompts": dict.fromkeys(("prompt_hash", "system", "reply_schema"), _TEXT),
}
_ROWS_AT_ONCE = 5000


class Ledger:
    """Kept in a temporary SQLite file, so that memory does not grow with the calls."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._db.close)
        for name, columns in _COLUMNS.items():
            key = "" if name == "calls" else f", primary key ({next(iter(columns))})"
            self._db.execute(f"create table {name} ({', '.join(columns)}{key})")

    def add(self, call: Call[Any], receipt: Receipt, *, cached: bool, error: str | None = None) -> None:
        request = call.request
        self._insert(
            "calls", request.purpose, request.item_id, call.request_hash, call.name, error, cached, *receipt[1:]
        )
        if not receipt.attempts:
            return
        self._insert("replies", call.request_hash, call.prompt_hash, whole_characters(call.text), receipt.reply)
        if isinstance(call, ChatCall):
            self._insert("prompts", call.prompt_hash, call.request.system, call.schema, conflict="ignore")

    def failures(self) -> list[tuple[str, str, int, str]]:
        """Per purpose and model: how many calls that were sent failed, and the commonest cause."""
        return self._db.execute(
            """
            with causes as (
                select purpose, model, error, count(*) as n from calls
                where error is not null and attempts > 0 group by purpose, model, error
            )
            select purpose, model, total, error from (
                select purpose, model, sum(n) as total, error, max(n) from causes group by purpose, model
            )
            order by purpose, model
            """
        ).fetchall()

    def tables(self) -> Tables:
        tables = {name: self._table(name) for name in _COLUMNS}
        return tables | {"calls": tables["calls"].cast({"cached": pl.Boolean})}

    def _insert(self, table: str, *row: object, conflict: str = "replace") -> None:
        self._db.execute(f"insert or {conflict} into {table} values ({', '.join('?' * len(row))})", row)

    def _table(self, name: str) -> pl.DataFrame:
        columns = _COLUMNS[name]
        cursor = self._db.execute(f"select * from {name}")
        parts = [pl.DataFrame(schema=columns)]
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            parts.append(pl.DataFrame(rows, columns, orient="row"))
        return pl.concat(parts).sort(list(columns) if name == "calls" else next(iter(columns)))
