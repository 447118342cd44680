"""The `contamination:` section."""

import re
from typing import Any

from pydantic import Field, field_validator

from itemlint.config.base import EnvName, LocalPath, OneOrMany, Section, Url


class SearchConfig(Section):
    provider: str
    """One of LiteLLM's search providers, such as `searxng`, `brave` or `tavily`."""
    api_base: Url | None = None
    """The endpoint, where it is not the provider's own. SearXNG needs it."""
    api_key_env: EnvName | None = None
    """The environment variable that holds the key, where it is not the provider's usual one."""
    judge: str | None = None
    """The judge that reads the results which are no verbatim copy. By default, the first."""
    max_results: int = Field(default=8, ge=1, le=20)
    """How many results of a search are read."""
    max_query_length: int = Field(default=380, ge=40)
    """The most characters in a query. Of a longer stem, the end is sent."""
    expires_after_days: float = Field(default=30, ge=0)
    """How long a search's results are reused."""
    price: float | None = Field(default=None, ge=0)
    """US dollars a search. `max_cost` needs it, except for SearXNG, which is free."""
    requests_per_minute: int | None = Field(default=None, ge=1)
    """The most searches a minute."""


class InfiniGramConfig(Section):
    indexes: OneOrMany[str] = Field(min_length=1)
    """The corpora to look in, such as `v4_dolma-v1_7_llama`."""
    api_base: Url = "https://api.infini-gram.io/"
    """The endpoint."""
    requests_per_minute: int | None = Field(default=None, ge=1)
    """The most queries a minute."""


class ContaminationConfig(Section):
    corpus: OneOrMany[LocalPath] = Field(default=[])
    """Files, folders or globs of training text to scan."""
    dask: int | str | None = None
    """Scan the corpus on Dask: a scheduler's address, or a number of workers to start on this machine."""
    search: SearchConfig | None = None
    """The search engine for the benchmarks that set `web_search`."""
    infini_gram: InfiniGramConfig | None = None
    """Remote corpora for the benchmarks that set `web_search`."""
    probe: OneOrMany[str] = Field(default=[])
    """Names of `models` or `judges` whose memory of the items is probed, at up to three calls an item."""

    @field_validator("dask", mode="before")
    @classmethod
    def _workers_or_address(cls, given: Any) -> Any:
        is_address = isinstance(given, str) and re.fullmatch(r"(\w+://)?[^\s/@]+:\d+", given)
        if given is None or is_address or (type(given) is int and given > 0):
            return given
        raise ValueError("expected a number of workers, or a scheduler's address like tcp://10.0.0.5:8786")

    def judge_names(self) -> list[str]:
        return [self.search.judge] if self.search and self.search.judge else []
