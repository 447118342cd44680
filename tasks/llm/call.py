"""A request on its way: the one shape in which the engine handles chat calls and look-ups."""

import json
from abc import ABC, abstractmethod
from typing import Any, Generic, NamedTuple

from itemlint.hashing import digest
from itemlint.tasks.llm.cache import Receipt
from itemlint.tasks.llm.faults import Fault, Kind
from itemlint.tasks.llm.request import Lookup, Request, T

HASH_LENGTH = 32


class Reply(NamedTuple):
    """What one attempt brought back."""

    text: str
    cost: float | None
    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    completion_tokens: int | None = None
    flaw: str | None = None
    """Why it is no answer whatever its text, such as a refusal."""


class Call(ABC, Generic[T]):
    request: Request[T] | Lookup[T]
    name: str
    """The model's or the service's name in tables."""
    request_hash: str
    prompt_hash: str | None = None
    text: str
    """The part of the request that differs between items."""
    max_age: float | None = None
    receipt = Receipt()

    @abstractmethod
    async def send(self, timeout: float) -> Reply: ...

    @abstractmethod
    def most_cost(self) -> float | None:
        """The most that the next attempt can cost; None where the price is unknown."""

    @abstractmethod
    def _decode(self, text: str) -> Any: ...

    def prepare(self) -> None:
        """Do what is slow the first time, so that it counts against no time-out."""

    def most_tokens(self) -> int:
        return 0

    def adapt(self, fault: Fault) -> bool:
        """Change the next attempt so that it avoids this fault, if there is a way."""
        return False

    def read(self, text: str) -> T:
        try:
            return self.request.parse(self._decode(text))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
            raise Fault(Kind.UNREADABLE, f"the reply could not be read: {cause}") from None

    def accept(self, reply: Reply) -> T:
        """Add the reply to the receipt, good or not, and read it."""
        bill = {
            field: (getattr(self.receipt, field) or 0) + amount
            for field in ("cost", "prompt_tokens", "cached_tokens", "completion_tokens")
            if (amount := getattr(reply, field)) is not None
        }
        self.receipt = self.receipt._replace(reply=reply.text, **bill)
        if reply.flaw:
            raise Fault(Kind.UNREADABLE, reply.flaw)
        return self.read(reply.text)


class LookupCall(Call[T]):
    request: Lookup[T]

    def __init__(self, request: Lookup[T]) -> None:
        self.request = request
        self.name = request.service
        self.text = json.dumps(dict(request.query), ensure_ascii=False, sort_keys=True)
        self.request_hash = digest(request.service, self.text, length=HASH_LENGTH)
        self.max_age = request.expires_after

    async def send(self, timeout: float) -> Reply:
        return Reply(json.dumps(await self.request.send(), ensure_ascii=False), self.request.cost)

    def most_cost(self) -> float | None:
        return self.request.cost

    def _decode(self, text: str) -> Any:
        return json.loads(text)
