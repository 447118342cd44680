"""Items in a public training corpus, by exact counts from infini-gram (Liu et al., 2024)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import httpx

from itemlint.config.contamination import InfiniGramConfig
from itemlint.finding import CODE, Finding
from itemlint.item import Item
from itemlint.tasks.checks.base import Check, Context, NotAskedFor, Outcome
from itemlint.tasks.checks.contamination.remote import as_written, ending, require_consent
from itemlint.tasks.checks.prompts import field
from itemlint.tasks.corpus.needles import DISTINCTIVE, Needle
from itemlint.tasks.corpus.skeleton import skeletons
from itemlint.tasks.llm.request import Answer, Caller, Lookup, NoAnswer

NAME = "infini_gram"

# A query may have 1,000 characters and 500 tokens. No token is shorter than a byte, so these fit together.
STEM_BYTES = 300
CHOICE_BYTES = 50
MOST_CHOICES = 3

_OPERATOR = re.compile(r"(?<!\S)(?:AND|OR)(?!\S)")
_PRECEDENCE = ("flagged", "error", "unchecked", "clear")


class Count(NamedTuple):
    occurrences: int
    approximate: bool


async def run(context: Context) -> Outcome:
    settings = context.config.contamination.infini_gram
    if settings is None:
        raise NotAskedFor(
            "Set contamination.infini_gram, and `web_search: true` on the benchmark, to ask infini-gram."
        )
    require_consent(context.benchmark)
    items = context.benchmark.items
    async with httpx.AsyncClient(timeout=None) as http:  # the engine keeps the time
        counter = _Counter(settings, http, context.llm, as_written(items))
        return Outcome(await context.llm.each(items, counter.check, "infini-gram"))


def queries(item: Item, needle: Needle) -> list[str]:
    """What must all be found: a piece of the stem and, if that is not distinctive, the same with choices nearby."""
    pieces = _pieces(item.full_question, STEM_BYTES)
    weighed = [(_weight(bare, needle), piece) for bare, piece in zip(skeletons(pieces), pieces, strict=True)]
    weight, stem = max(weighed, default=(0, ""))
    if not weight:
        return []
    if needle.stands_alone and weight >= DISTINCTIVE:
        return [stem]
    answers = item.choices or [item.reference or ""]
    choices = {max(_pieces(answer, CHOICE_BYTES), key=len, default="") for answer in answers} - {""}
    longest = sorted(choices, key=lambda choice: (-len(choice), choice))[:MOST_CHOICES]
    return [stem, " AND ".join([stem, *longest])] if longest else []


@dataclass(frozen=True)
class _Counter:
    settings: InfiniGramConfig
    http: httpx.AsyncClient
    llm: Caller
    needles: dict[str, Needle]

    async def check(self, item: Item) -> Finding:
        asked = queries(item, self.needles[item.item_id]) if item.item_id in self.needles else []
        if not asked:
            return Finding(item.item_id, NAME, "unchecked", "The item is too short to be told from chance text.")
        findings = [await self._in_index(item, asked, index) for index in self.settings.indexes]
        deciding = min(findings, key=lambda finding: (_PRECEDENCE.index(finding.status), not finding.deferred))
        alike = [finding for finding in findings if finding.status == deciding.status]
        return deciding._replace(
            evidence=" ".join(dict.fromkeys(str(finding.evidence) for finding in alike)),
            request_hashes=tuple(hashed for finding in findings for hashed in finding.request_hashes),
        )

    async def _in_index(self, item: Item, asked: Sequence[str], index: str) -> Finding:
        hashes: tuple[str, ...] = ()
        for query in asked:
            answer = await self._count(item, query, index)
            if isinstance(answer, NoAnswer):
                return answer.finding(item.item_id, NAME, CODE)
            hashes += (answer.request_hash,)
            count, approximate = answer.value
            if not count:
                break
        details = {"index": index, "query": query, "count": count, "approximate": approximate}
        finding = Finding(
            item.item_id, NAME, "clear", f"Not in {index}.", 0.0, details=details, request_hashes=hashes
        )
        if count:
            evidence = f'{index} has {"about " * approximate}{count:,} of "{query}".'
            return finding._replace(status="flagged", evidence=evidence, score=1.0)
        if approximate:
            evidence = f"{index} gave an approximate count of zero, which can be false."
            return finding._replace(status="unchecked", evidence=evidence, score=None)
        return finding

    async def _count(self, item: Item, query: str, index: str) -> Answer[Count] | NoAnswer:
        body = {"index": index, "query_type": "count", "query": query}
        return await self.llm.ask(
            Lookup(
                "infini-gram",
                NAME,
                item.item_id,
                body | {"api_base": self.settings.api_base},
                partial(self._post, body),
                _parse,
                cost=0,
                requests_per_minute=self.settings.requests_per_minute,
            )
        )

    async def _post(self, body: dict[str, str]) -> Any:
        return (await self.http.post(self.settings.api_base, json=body)).raise_for_status().json()


def _parse(reply: Any) -> Count:
    if "error" in reply:
        raise ValueError(f"infini-gram says: {reply['error']}")
    return Count(field(reply, "count", int), field(reply, "approx", bool))


def _pieces(text: str, limit: int) -> list[str]:
    """The stretches between words that the service would read as operators, each cut to its last `limit` bytes."""
    pieces = (piece.strip() for piece in _OPERATOR.split(text))
    cut = (ending(p, len(p.encode(errors="replace")[-limit:].decode(errors="ignore"))).strip() for p in pieces)
    return [piece for piece in cut if piece]


def _weight(piece: bytes, needle: Needle) -> float:
    start = needle.stem.rfind(piece)
    return float(needle.stem_weights[start : start + len(piece)].sum()) if start >= 0 else 0


CHECK = Check(NAME, "contamination", run)
