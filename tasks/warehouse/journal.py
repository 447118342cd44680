"""A note on disk for each run that has not published, so that one that dies is not forgotten."""

import json
import secrets
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from itemlint.home import Home
from itemlint.outcome import RunStatus
from itemlint.tasks.files import replacing


def _now() -> str:
    return datetime.now(UTC).replace(tzinfo=None).isoformat()


@dataclass
class RunRecord:
    """A row of `runs`. It starts as crashed, which is true unless the run lives to say otherwise."""

    kind: str
    config: str
    flow_run_id: str | None = None
    run_id: str = field(default_factory=lambda: f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{secrets.token_hex(2)}")
    started_at: str = field(default_factory=_now)
    finished_at: str | None = None
    status: RunStatus = "crashed"
    message: str | None = "The process ended before it published."
    version: str = field(default_factory=lambda: version("itemlint"))

    def finish(self, status: RunStatus, message: str | None) -> None:
        self.finished_at, self.status, self.message = _now(), status, message


class Journal:
    """Only the holder of the store's lock may use it."""

    def __init__(self, home: Home) -> None:
        self._folder = home.work / "journal"

    def write(self, record: RunRecord) -> None:
        with replacing(self._folder / f"{record.run_id}.json") as draft:
            draft.write_text(json.dumps(asdict(record)), "utf-8")

    def records(self) -> list[RunRecord]:
        records = [record for path in self._folder.glob("*.json") if (record := _read(path))]
        return sorted(records, key=lambda record: record.started_at)

    def clear(self) -> None:
        for path in self._folder.iterdir():
            path.unlink()


def _read(path: Path) -> RunRecord | None:
    try:
        return RunRecord(**json.loads(path.read_text("utf-8")))
    except (ValueError, TypeError):  # a damaged note must not stop every later run
        return None
