"""A web search for an item, through LiteLLM's search API."""

import os
import re
from datetime import UTC, datetime
from typing import Any, NamedTuple

from itemlint.config.base import suggest
from itemlint.config.contamination import SearchConfig
from itemlint.item import Item
from itemlint.tasks.checks.contamination.remote import ending
from itemlint.tasks.llm.faults import Fault, Kind
from itemlint.tasks.llm.library import litellm
from itemlint.tasks.text.normalize import tidy

MOST_WORDS = 48  # Brave refuses a query of over 50
LONGEST_SNIPPET = 4000  # some providers return whole pages

# Search engines read these as operators: phrases, exclusions, site: and SearXNG's !engine and :language.
_OPERATORS = re.compile(r'["!:*|<>~_]|(?<!\S)[-+?]+|\b(?:AND|OR|NOT)\b')


class Page(NamedTuple):
    url: str
    title: str
    snippet: str
    date: str | None


class Results(NamedTuple):
    pages: list[Page]
    searched_on: str


def query_for(item: Item, limit: int) -> str:
    """The stem and the key within `limit` characters. The key gets at most a third of them."""
    key = " ".join(_plain(item.answer_text or "")[: limit // 3].split()[: MOST_WORDS // 3])
    stem = " ".join(_plain(item.full_question).split()[len(key.split()) - MOST_WORDS :])
    return f"{ending(stem, limit - len(key) - 1)} {key}".strip()


async def send(query: str, settings: SearchConfig) -> dict[str, Any]:
    client = litellm()
    providers = [provider.value for provider in client.types.utils.SearchProviders]
    if settings.provider not in providers:
        raise Fault(
            Kind.NO_MODEL,
            f"there is no search provider '{settings.provider}'; {suggest(settings.provider, providers)}",
        )
    if settings.api_key_env and not os.environ.get(settings.api_key_env):
        raise Fault(Kind.BAD_KEY, f"{settings.api_key_env} is not set")
    reply = await client.asearch(
        query=query,
        search_provider=settings.provider,
        max_results=settings.max_results,
        api_base=settings.api_base,
        api_key=os.environ[settings.api_key_env] if settings.api_key_env else None,
    )
    pages = [
        Page(page.url, page.title, page.snippet[:LONGEST_SNIPPET], page.date or page.last_updated)._asdict()
        for page in reply.results[: settings.max_results]
    ]
    return {"pages": pages, "searched_on": datetime.now(UTC).date().isoformat()}


def parse(reply: Any) -> Results:
    return Results([Page(**page) for page in reply["pages"]], reply["searched_on"])


def _plain(text: str) -> str:
    return tidy(_OPERATORS.sub(lambda found: found[0].lower() if found[0].isalpha() else " ", tidy(text)))
