"""The reply cache: a SQLite file in which each good reply is committed the moment that it arrives."""

import json
import sqlite3
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from itemlint.errors import StoreError

FORMAT = 1

_SCHEMA = f"""
pragma journal_mode = wal;
begin immediate;
create table if not exists replies (
    request_hash text primary key,
    prompt_hash text,
    stored_at real not null,
    reply text not null,
    prompt_tokens integer,
    cached_tokens integer,
    completion_tokens integer,
    cost real,
    latency real,
    attempts integer not null
);
create table if not exists batched (request_hash text primary key, batch_id text not null) without rowid;
create table if not exists failed (request_hash text primary key) without rowid;
pragma user_version = {FORMAT};
commit;
"""


class Receipt(NamedTuple):
    """A reply and what it took. Tokens and cost are summed over the attempts; latency is the last one's."""

    reply: str | None = None
    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    completion_tokens: int | None = None
    cost: float | None = None
    latency: float | None = None
    attempts: int = 0


class ReplyCache:
    def __init__(self, path: Path, *, create: bool = True) -> None:
        """Without `create`, a cache that does not exist is empty and leaves no file."""
        self._path = path
        try:
            if create:
                path.parent.mkdir(parents=True, exist_ok=True)
            target = path if create or path.exists() else ":memory:"
            self._db = sqlite3.connect(target, timeout=30, isolation_level=None, check_same_thread=False)
            self._prepare()
        except (OSError, sqlite3.Error) as error:
            raise self._unusable(error) from None

    def _prepare(self) -> None:
        (version,) = self._db.execute("pragma user_version").fetchone()
        if version > FORMAT:
            self._db.close()
            raise StoreError(
                f"{self._path} has format {version}, and this itemlint reads up to {FORMAT}. "
                "Upgrade itemlint, or use another --home."
            )
        if version < FORMAT:
            self._db.executescript(_SCHEMA)
        # In WAL mode a commit then outlives a killed process without waiting for the disk.
        self._db.execute("pragma synchronous = normal")

    def get(self, request_hash: str, max_age: float | None = None) -> Receipt | None:
        rows = self._run(
            f"select {', '.join(Receipt._fields)} from replies where request_hash = ? and stored_at > ?",
            request_hash,
            0 if max_age is None else time.time() - max_age,
        )
        return Receipt(*rows[0]) if rows else None

    def put(self, request_hash: str, prompt_hash: str | None, receipt: Receipt) -> None:
        row = (request_hash, prompt_hash, time.time(), *receipt)
        self._run(f"insert or replace into replies values ({', '.join('?' * len(row))})", *row)

    def mean_completion_tokens(self) -> dict[str, float]:
        """By prompt: how long the replies have been so far."""
        return dict(
            self._run("select prompt_hash, avg(completion_tokens) from replies where completion_tokens group by 1")
        )

    def batched(self) -> dict[str, str]:
        """The requests that a provider is working on, with their batch."""
        return dict(self._run("select request_hash, batch_id from batched"))

    def batch_of(self, request_hash: str) -> str | None:
        rows = self._run("select batch_id from batched where request_hash = ?", request_hash)
        return rows[0][0] if rows else None

    def remember_batch(self, batch_id: str, request_hashes: Iterable[str]) -> None:
        query = "insert or replace into batched select value, ? from json_each(?)"
        self._run(query, batch_id, json.dumps(list(request_hashes)))

    def forget_batched(self, request_hashes: Iterable[str]) -> None:
        query = "delete from batched where request_hash in (select value from json_each(?))"
        self._run(query, json.dumps(list(request_hashes)))

    def remember_failures(self, request_hashes: Iterable[str]) -> None:
        """Requests that failed although their provider answered others."""
        self._run("insert or ignore into failed select value from json_each(?)", json.dumps(list(request_hashes)))

    def failed_before(self, request_hash: str) -> bool:
        return bool(self._run("select 1 from failed where request_hash = ?", request_hash))

    def close(self) -> None:
        self._db.close()

    def _run(self, query: str, *parameters: object) -> list[Any]:
        try:
            return self._db.execute(query, parameters).fetchall()
        except sqlite3.Error as error:
            raise self._unusable(error) from None

    def _unusable(self, error: Exception) -> StoreError:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            advice = "It is damaged: restore it from a backup, or move it away and pay for its replies again."
        else:
            advice = (
                "Free some space or mend the folder's permissions, and run again. "
                "Keep the file and any -wal file beside it: they hold the replies so far."
            )
        return StoreError(f"The reply cache {self._path} cannot be used: {error}. {advice}")
