"""Items that are on the web, by the method of BenchMarker (arXiv 2602.06221): search, then grade the results."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from itemlint.config.contamination import SearchConfig
from itemlint.config.models import ModelConfig
from itemlint.finding import CODE, Finding
from itemlint.item import Item
from itemlint.tasks.checks.base import Check, Context, NotAskedFor, Outcome
from itemlint.tasks.checks.contamination import search
from itemlint.tasks.checks.contamination.remote import as_written, require_consent
from itemlint.tasks.checks.contamination.search import Page, Results
from itemlint.tasks.checks.prompts import as_data, field, object_schema, prompt
from itemlint.tasks.corpus.needles import DISTINCTIVE, Needle
from itemlint.tasks.corpus.skeleton import skeletons
from itemlint.tasks.llm.request import Answer, Caller, Lookup, NoAnswer, Request, fingerprint
from itemlint.tasks.text.normalize import words

NAME = "web"
PROMPT = "web_match"

SCORES = {"exact_match": 1.0, "question_match": 0.75, "partial_match": 0.25, "no_match": 0.0}
CONTAMINATED = ("exact_match", "question_match")
NO_JUDGE = "Give --judge MODEL to grade the search results that are no verbatim copy."

_SCHEMA = object_schema(
    reason={"type": "string"}, result={"type": "integer"}, grade={"type": "string", "enum": list(reversed(SCORES))}
)
_SHOWN = 1200  # characters of a snippet that the judge reads
_QUOTED = 240
_SUSPICIOUSLY_EMPTY = 20
_TYPICAL_PAGE = Page("https://example.org/page", "A title of a few words", "a few words " * 25, None)


class Grade(NamedTuple):
    name: str
    reason: str
    page: Page | None = None


async def run(context: Context) -> Outcome:
    settings = context.config.contamination.search
    if settings is None:
        raise NotAskedFor("Set contamination.search, and `web_search: true` on the benchmark, to search the web.")
    require_consent(context.benchmark)
    items = context.benchmark.items
    grader = _Grader(settings, context.config.judge(settings.judge), context.llm, as_written(items))
    findings = await context.llm.each(items, grader.grade, "web search")
    return Outcome(findings, warnings=_warnings(findings))


@dataclass(frozen=True)
class _Grader:
    settings: SearchConfig
    judge: ModelConfig | None
    llm: Caller
    needles: dict[str, Needle]

    async def grade(self, item: Item) -> Finding:
        query = search.query_for(item, self.settings.max_query_length)
        if not words(query):
            return Finding(item.item_id, NAME, "unchecked", "The item has no words to search for.")
        found = await self.llm.ask(self._lookup(item, query))
        if isinstance(found, NoAnswer):
            return found.finding(item.item_id, NAME, CODE)
        pages = found.value.pages
        if not pages:
            return _finding(item, query, found, Grade("no_match", "The search found nothing."))
        if grade := _verbatim(item, self.needles.get(item.item_id), pages):
            return _finding(item, query, found, grade)
        if self.judge is None:
            return Finding(item.item_id, NAME, "unchecked", NO_JUDGE, request_hashes=(found.request_hash,))
        source = f"judge:{self.judge.name}"
        judged = await self.llm.ask(_request(item, pages, self.judge))
        if isinstance(judged, NoAnswer):
            return judged.finding(item.item_id, NAME, source)
        return _finding(item, query, found, judged.value)._replace(
            source=source,
            fingerprint=fingerprint(self.judge, prompt(PROMPT), _SCHEMA),
            request_hashes=(found.request_hash, judged.request_hash),
        )

    def _lookup(self, item: Item, query: str) -> Lookup[Results]:
        settings = self.settings
        return Lookup(
            f"{settings.provider}/search",
            NAME,
            item.item_id,
            {"query": query, "api_base": settings.api_base, "max_results": settings.max_results},
            partial(search.send, query, settings),
            search.parse,
            expires_after=settings.expires_after_days * 86400,
            cost=0 if settings.price is None and settings.provider == "searxng" else settings.price,
            requests_per_minute=settings.requests_per_minute,
            follow_ups=[_request(item, [_TYPICAL_PAGE] * settings.max_results, self.judge)] if self.judge else (),
        )


def _verbatim(item: Item, needle: Needle | None, pages: Sequence[Page]) -> Grade | None:
    """A distinctive stem word for word, or one half as distinctive with its key. The rest is for the judge."""
    if needle is None:
        return None
    texts = [f"{page.title} {page.snippet}" for page in pages]
    copies = [
        (page, text) for page, text, bare in zip(pages, texts, skeletons(texts), strict=True) if needle.stem in bare
    ]
    key, stem = _spaced(item.answer_text or ""), _spaced(item.question)
    for page, text in copies:
        has_key = key.strip() and key in _spaced(text).replace(stem, " ")
        if has_key and needle.stem_weights.sum() >= DISTINCTIVE / 2:
            return Grade("exact_match", "The page has the stem and the key word for word.", page)
    if copies and needle.stands_alone:
        return Grade("question_match", "The page has the stem word for word.", copies[0][0])
    return None


def _spaced(text: str) -> str:
    return f" {'  '.join(words(text))} "


def _request(item: Item, pages: Sequence[Page], judge: ModelConfig) -> Request[Grade]:
    results = [
        {"number": number, "url": page.url, "title": page.title, "snippet": page.snippet[:_SHOWN]}
        for number, page in enumerate(pages, 1)
    ]
    user = as_data(question=item.full_question, choices=item.choices, answer=item.answer_text, results=results)
    return Request(judge, PROMPT, item.item_id, prompt(PROMPT), user, partial(_parse, pages), 200, _SCHEMA)


def _parse(pages: Sequence[Page], reply: Any) -> Grade:
    name, reason = field(reply, "grade", str), field(reply, "reason", str)
    if name not in SCORES:
        raise ValueError(f"expected a grade among {', '.join(SCORES)}")
    if name == "no_match":
        return Grade(name, reason)
    if not 1 <= (number := field(reply, "result", int)) <= len(pages):
        raise ValueError(f"expected the number of a result, from 1 to {len(pages)}")
    return Grade(name, reason, pages[number - 1])


def _finding(item: Item, query: str, found: Answer[Results], grade: Grade) -> Finding:
    results, page = found.value, grade.page
    evidence = f"{grade.name.replace('_', ' ').capitalize()}, searched on {results.searched_on}. {grade.reason}"
    details = {
        "grade": grade.name,
        "query": query,
        "searched_on": results.searched_on,
        "n_results": len(results.pages),
    }
    if page:
        dated = f" ({page.date})" if page.date else ""
        evidence += f' {page.url}{dated}: "{" ".join(page.snippet.split())[:_QUOTED]}"'
        details |= page._asdict()
    return Finding(
        item.item_id,
        NAME,
        "flagged" if grade.name in CONTAMINATED else "clear",
        evidence,
        SCORES[grade.name],
        details=details,
        request_hashes=(found.request_hash,),
    )


def _warnings(findings: Sequence[Finding]) -> list[str]:
    if ungraded := sum(finding.evidence == NO_JUDGE for finding in findings):
        return [
            f"With no judge, the web check left {ungraded:,} items unchecked. Its rate rests on verbatim copies "
            "and empty searches alone, and is no estimate for the benchmark."
        ]
    if ungraded := sum(finding.source != CODE and finding.details is None for finding in findings):
        return [
            f"The judge did not grade the search results of {ungraded:,} items. Verbatim copies need no judge, so "
            "they weigh too much in the web check's rate, which is no estimate for the benchmark. Run again."
        ]
    counts = [finding.details["n_results"] for finding in findings if finding.details]
    if len(counts) >= _SUSPICIOUSLY_EMPTY and not any(counts):
        return [
            f"All {len(counts):,} web searches came back empty, as they do when a search service is blocked by its "
            "sources. Try a query by hand; to search again, set contamination.search.expires_after_days to 0."
        ]
    return []


CHECK = Check(NAME, "contamination", run)
