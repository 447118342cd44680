"""What each shard gave, kept on disk, and the findings that all shards together make."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from itemlint.errors import StoreError
from itemlint.finding import Finding
from itemlint.hashing import digest
from itemlint.item import Item
from itemlint.tasks.corpus.index import Key
from itemlint.tasks.corpus.match import Match
from itemlint.tasks.corpus.scan import ShardResult
from itemlint.tasks.corpus.shards import Shard
from itemlint.tasks.files import writing

CHECK_ID = "corpus"

TOO_SHORT = "The item is too short, or too like the benchmark's others, to be told from chance text in a corpus."
_QUOTED = 300
_TAG = re.compile(r"""</?[a-z]\w*(\s[^<>]*["'/])?>""")


class ShardCache:
    """A file a shard, with its matches by benchmark. It holds while shard, items and scanner are the same."""

    def __init__(self, folder: Path, benchmarks: Mapping[str, Sequence[Item]]) -> None:
        self._folder = folder
        self._fingerprints = {name: _fingerprint(items) for name, items in benchmarks.items()}

    def load(self, shard: Shard) -> ShardResult | None:
        kept = self._read(shard)
        if any(name not in kept or kept[name]["items"] != items for name, items in self._fingerprints.items()):
            return None
        names = self._fingerprints
        return ShardResult(
            {(name, item_id): Match(*match) for name in names for item_id, match in kept[name]["found"].items()},
            [(name, item_id) for name in names for item_id in kept[name]["unsearched"]],
        )

    def save(self, shard: Shard, result: ShardResult) -> None:
        """A shard that failed is not kept, so the next run tries it again."""
        if result.error:
            return
        fresh: dict[str, Any] = {
            name: {"items": items, "found": {}, "unsearched": []} for name, items in self._fingerprints.items()
        }
        for name, item_id in result.unsearched:
            fresh[name]["unsearched"].append(item_id)
        for (name, item_id), match in result.matches.items():
            fresh[name]["found"][item_id] = match
        with writing(self._file(shard), StoreError) as draft:
            draft.write_text(json.dumps({"stamp": _stamp(shard), "benchmarks": self._read(shard) | fresh}))

    def _file(self, shard: Shard) -> Path:
        return self._folder / f"{digest(shard.path, length=32)}.json"

    def _read(self, shard: Shard) -> dict[str, Any]:
        try:
            kept = json.loads(self._file(shard).read_text())
            return dict(kept["benchmarks"]) if kept["stamp"] == _stamp(shard) else {}
        except (OSError, ValueError, LookupError, TypeError):
            return {}


class Tally:
    """The best copy of each item. It grows with the benchmarks alone, and the shards' order does not matter."""

    def __init__(self) -> None:
        self._best: dict[Key, tuple[Shard, Match]] = {}
        self._n_shards: Counter[Key] = Counter()
        self._unsearched: set[Key] = set()
        self._n_read = 0
        self._errors: list[str] = []

    def add(self, shard: Shard, result: ShardResult) -> None:
        self._n_read += 1
        self._unsearched.update(result.unsearched)
        self._n_shards.update(result.matches.keys())
        if result.error:
            self._errors.append(f"{shard.path}: {result.error.rstrip('.')}")
        for key, match in result.matches.items():
            self._best[key] = min(self._best.get(key, (shard, match)), (shard, match), key=_rank)

    def findings(self, benchmark: str, items: Sequence[Item]) -> Iterator[Finding]:
        failure = self._failure() if self._errors else None
        for item in items:
            key = (benchmark, item.item_id)
            if key in self._best:
                yield _flag(item, *self._best[key], self._n_shards[key])
            elif key in self._unsearched:
                yield Finding(item.item_id, CHECK_ID, "unchecked", TOO_SHORT)
            elif failure:
                yield Finding(item.item_id, CHECK_ID, "error", failure)
            else:
                yield Finding(item.item_id, CHECK_ID, "clear", "Not found in the corpus.", score=0.0)

    def _failure(self) -> str:
        return (
            f"{len(self._errors):,} of {self._n_read:,} corpus files could not be read to the end, among them "
            f"{min(self._errors)}. Replace it, or leave it out with a glob."
        )


def _rank(copy: tuple[Shard, Match]) -> tuple[float, str]:
    return -copy[1].score, copy[0].path


def _flag(item: Item, shard: Shard, match: Match, n_shards: int) -> Finding:
    place = f"{'row' if match.layout == 'rows' else 'line'} {match.line}"
    document = f" (document {match.document_id})" if match.document_id else ""
    answers = f"{match.choices_found} of its choices" if item.choices else "its answer"
    what = f"{match.stem_share:.0%} of the stem" + (f" and {answers}" if match.choices_found else "")
    quoted = " ".join(_TAG.sub(" ", match.span).split())
    quoted = quoted if len(quoted) <= _QUOTED else f"{quoted[:_QUOTED]}…"
    details = {
        "file": shard.path,
        "line": match.line,
        "document": match.document_id,
        "span": match.span,
        "stem_share": match.stem_share,
        "choices_found": match.choices_found,
        "n_files": n_shards,
    }
    evidence = f'{shard.name}, {place}{document} has {what}: "{quoted}"'
    return Finding(item.item_id, CHECK_ID, "flagged", evidence, match.score, details=details)


def _fingerprint(items: Sequence[Item]) -> str:
    """Of what the scan sees: moving an item or correcting its key changes nothing."""
    return digest(sorted((i.item_id, i.passage or "", i.question, i.choices, i.reference or "") for i in items))


def _stamp(shard: Shard) -> str:
    return digest(shard.stamp, _scanner())


@cache
def _scanner() -> str:
    """Changes with the code that decides a match, so that no release has to remember to void the cache."""
    modules = ("shards", "skeleton", "needles", "index", "screen", "match", "scan")
    return digest([Path(__file__).with_name(f"{name}.py").read_text("utf-8") for name in modules])
