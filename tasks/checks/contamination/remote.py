"""What the checks that send a benchmark's text to a search service share."""

from collections.abc import Sequence

from itemlint.benchmark import Benchmark
from itemlint.item import Item
from itemlint.tasks.checks.base import NotAskedFor
from itemlint.tasks.corpus.needles import Needle, make_needles


def require_consent(benchmark: Benchmark) -> None:
    if not benchmark.config.web_search:
        raise NotAskedFor("Set `web_search: true` on the benchmark, if its text may be sent to a search service.")


def as_written(items: Sequence[Item]) -> dict[str, Needle]:
    """Each item's needle, whose weights tell its own wording from boilerplate. Tiny items have none."""
    return {needle.item_id: needle for needle in reversed(make_needles(items))}


def ending(text: str, limit: int) -> str:
    """At most `limit` characters from the end of a stem, where its question is, without half a word."""
    if len(text) <= limit:
        return text
    tail = text[len(text) - limit - 1 :]
    return tail.partition(" ")[2] if " " in tail[: limit // 2] else tail[1:]
