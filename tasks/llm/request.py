"""What a caller hands to the engine, and what it gets back."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, Protocol, TypeVar

from itemlint.config.models import ModelConfig
from itemlint.finding import Finding
from itemlint.hashing import digest
from itemlint.item import Item

T = TypeVar("T")


def fingerprint(model: ModelConfig, *prompt: object) -> str:
    """For `Finding.fingerprint`. `prompt` is what the check sends for every item: texts and schemas.

    The judge's name, address, limits and price are left out, since they do not change a verdict.
    """
    return digest(model.model, model.params, prompt)


@dataclass(frozen=True)
class Request(Generic[T]):
    """One chat call."""

    model: ModelConfig
    purpose: str
    """What the call is billed to in `plan` and `calls`: the check's name, as a rule."""
    item_id: str
    system: str
    """The part that is the same for every item, which providers can cache."""
    user: str
    parse: Callable[[Any], T]
    """Gets the decoded JSON where there is a `schema`, else the text. Raises ValueError on a bad reply."""
    max_tokens: int
    """Room for the answer; the engine adds room for reasoning."""
    schema: Mapping[str, Any] | None = None
    follow_ups: Sequence["Request[Any]"] = ()
    """Stand-ins for the calls that the reply may lead to. `plan` counts them in its upper bound."""
    accept_truncated: bool = False
    """For free text whose start is all that matters: a reply is good although it is cut short or empty."""


@dataclass(frozen=True)
class Lookup(Generic[T]):
    """One call to a service that is no chat model, such as a web search."""

    service: str
    purpose: str
    item_id: str
    query: Mapping[str, Any]
    """Everything that decides the reply, as JSON and with no secret: it is the cache key."""
    send: Callable[[], Awaitable[Any]]
    """Makes one attempt and returns JSON. The engine classifies what it raises by HTTP status."""
    parse: Callable[[Any], T]
    expires_after: float | None = None
    """Seconds for which a cached reply is good."""
    cost: float | None = None
    """US dollars a call; None where unknown."""
    requests_per_minute: int | None = None
    follow_ups: Sequence[Request[Any]] = ()


@dataclass(frozen=True)
class Answer(Generic[T]):
    value: T
    request_hash: str


@dataclass(frozen=True)
class NoAnswer:
    """The call failed for good, or was put off: outside the sample, past the budget, or only planned."""

    kind: Literal["error", "deferred"]
    reason: str
    request_hash: str

    def finding(self, item_id: str, check_id: str, source: str) -> Finding:
        deferred = self.kind == "deferred"
        return Finding(
            item_id,
            check_id,
            "unchecked" if deferred else "error",
            self.reason,
            source=source,
            request_hashes=() if deferred else (self.request_hash,),
            deferred=deferred,
        )


class Caller(Protocol):
    """The engine, as the checks of one benchmark see it. A failed call is returned, never raised."""

    async def ask(self, request: Request[T] | Lookup[T]) -> Answer[T] | NoAnswer: ...

    async def each(self, items: Sequence[Item], work: Callable[[Item], Awaitable[T]], title: str) -> list[T]:
        """Run `work` on the items in the seeded order, behind a progress bar. Results are in `items`' order."""
        ...
