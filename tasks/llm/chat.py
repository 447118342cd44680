"""A chat call through LiteLLM, in the dialect that its model turns out to accept."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from itemlint.config.models import ModelConfig
from itemlint.hashing import digest
from itemlint.tasks.llm.call import HASH_LENGTH, Call, Reply
from itemlint.tasks.llm.decoding import decode, without_reasoning
from itemlint.tasks.llm.faults import Fault, Kind
from itemlint.tasks.llm.pricing import count_tokens, facts, rates, route
from itemlint.tasks.llm.request import Request, T
from itemlint.tasks.llm.transport import Transport

REASONING_TOKENS = 4096
# What a chat template puts around a system and a user message.
_TEMPLATE_TOKENS = 11
_SCHEMA_IN_WORDS = "Reply with JSON alone, which follows this JSON Schema:"

# What a request can do without, and how a provider names it when refusing it.
_REFUSABLE = {
    "temperature": r"temperature",
    "max_tokens": r"max_completion_tokens",
    "response_format": r"response_format|json[_ ]?(schema|mode)|structured[_ ]output|guided|grammar|tool[_ ]choice",
    "system": r"system (role|message|prompt)|role.{0,40}system|developer instruction|roles must alternate",
}


@dataclass
class Dialect:
    """What a run has learned about a model. It changes how a request is sent, and never its hash."""

    refused: set[str] = field(default_factory=set)
    reasons: bool = False
    follows_schema: bool | None = None
    """False once it has given good JSON only with the schema in its prompt."""


class ChatCall(Call[T]):
    request: Request[T]

    def __init__(self, request: Request[T], dialect: Dialect, transport: Transport) -> None:
        model = request.model
        self.request = request
        self.name = model.name
        self.text = request.user
        # As text, because the order of a schema's properties is the order in which a model answers.
        self.schema = None if request.schema is None else json.dumps(request.schema, separators=(",", ":"))
        self.prompt_hash = _prompt_hash(model.model, request.system, self.schema)
        settings = (model.api_base, model.params, model.reasoning_tokens, request.max_tokens)
        self.request_hash = digest(
            self.prompt_hash, settings, request.accept_truncated, request.user, length=HASH_LENGTH
        )
        self._dialect = dialect
        self._transport = transport
        self._refused_when_sent: set[str] = set()
        self._suspected: set[str] = set()
        self._truncations = 0
        self._unreadable = 0

    @property
    def max_tokens(self) -> int:
        known, room = facts(self.request.model.model), self.request.model.reasoning_tokens
        if room is None:
            room = REASONING_TOKENS if self._dialect.reasons or known.get("supports_reasoning") else 0
        wanted = (self.request.max_tokens + room) << self._truncations
        return int(min(wanted, known.get("max_output_tokens") or wanted))

    def prepare(self) -> None:
        facts(self.request.model.model)

    def message_tokens(self) -> int:
        return count_tokens(self.request.system) + count_tokens(self.request.user) + _TEMPLATE_TOKENS

    def prompt_tokens(self) -> int:
        """With the schema, which most providers bill as part of the prompt."""
        return self.message_tokens() + count_tokens(self.schema or "")

    def cacheable_tokens(self) -> int:
        """The fixed part, if it is long enough for a provider's prompt cache."""
        fixed = count_tokens(self.request.system) + count_tokens(self.schema or "")
        return fixed if fixed >= facts(self.request.model.model).get("prompt_cache_min_tokens", 1024) else 0

    def most_tokens(self) -> int:
        return self.prompt_tokens() + self.max_tokens

    def most_cost(self) -> float | None:
        if (prices := rates(self.request.model)) is None:
            return None
        # No tokenizer makes more than a token of a byte.
        prompt = f"{self.request.system}{_SCHEMA_IN_WORDS}{self.schema}{self.request.user}"
        return prices.most(len(prompt.encode(errors="replace")) + _TEMPLATE_TOKENS, self.max_tokens)

    def body(self, *, mark_prefix: bool = True) -> dict[str, Any]:
        """The request in OpenAI's format, without the model."""
        refused = self._refused
        body: dict[str, Any] = {
            "messages": self._messages(mark_prefix),
            "max_completion_tokens" if "max_tokens" in refused else "max_tokens": self.max_tokens,
            "temperature": None if "temperature" in refused else 0,
            **self.request.model.params,
        }
        if self.schema and "response_format" not in refused:
            # A copy each time, since LiteLLM rewrites it in place for some providers.
            named = {"name": "reply", "schema": json.loads(self.schema), "strict": _is_strict(self.schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        return {name: value for name, value in body.items() if value is not None}

    async def send(self, timeout: float) -> Reply:
        model = self.request.model
        self._refused_when_sent = self._refused
        arguments = {"model": model.model, **self.body(), **credentials(model), "timeout": timeout}
        completion = await self._transport.complete(arguments)
        self._dialect.refused |= self._suspected
        return self.reply_from(completion)

    def reply_from(self, completion: Mapping[str, Any], discount: float = 1) -> Reply:
        """Reads a chat completion in OpenAI's format. Tokens that it does not report are counted here."""
        choice = (completion.get("choices") or [{}])[0]
        message, usage = choice.get("message") or {}, completion.get("usage") or {}
        text = message.get("content") or ""
        prompt = usage.get("prompt_tokens") or self.prompt_tokens()
        written = usage.get("completion_tokens") or count_tokens(text)
        cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
        cost = None
        if prices := rates(self.request.model):
            cost = discount * prices.cost(prompt, written, cached, usage.get("cache_creation_input_tokens") or 0)
        return Reply(text, cost, prompt, cached, written, self._flaw(choice.get("finish_reason"), message, text))

    def accept(self, reply: Reply) -> T:
        value = super().accept(reply)
        if self.schema and self._dialect.follows_schema is None:
            self._dialect.follows_schema = not self._spells_schema
        return value

    def adapt(self, fault: Fault) -> bool:
        if fault.kind is Kind.UNREADABLE:
            self._unreadable += 1
        if fault.kind is not Kind.REJECTED:
            return False
        avoidable = _REFUSABLE.keys() - self._refused_when_sent - self.request.model.params.keys()
        named = {name for name in avoidable if re.search(_REFUSABLE[name], str(fault), re.I)}
        # An error may quote the item. A word that is also the item's binds other calls once this one gets through.
        self._suspected |= named
        self._dialect.refused |= {name for name in named if not re.search(_REFUSABLE[name], self.text, re.I)}
        return bool(named)

    def _flaw(self, finish_reason: str | None, message: Mapping[str, Any], text: str) -> str | None:
        refusal = message.get("refusal") or (message.get("provider_specific_fields") or {}).get("refusal")
        if refusal or finish_reason == "content_filter":
            return f"the model refused: {refusal or 'content filter'}"
        if finish_reason == "length":
            thinking = not text.strip() or ("<think>" in text and "</think>" not in text)
            if thinking or not self.request.accept_truncated:
                self._dialect.reasons |= thinking or bool(message.get("reasoning_content"))
                self._truncations += 1
                return "the reply was cut short; if the model reasons, raise its reasoning_tokens"
        return None if text.strip() or self.request.accept_truncated else "the reply was empty"

    @property
    def _refused(self) -> set[str]:
        return self._dialect.refused | self._suspected

    @property
    def _spells_schema(self) -> bool:
        """Some servers take a schema and ignore it. That is suspected after two bad replies and no good one."""
        follows = self._dialect.follows_schema
        suspected = follows is None and self._unreadable - self._truncations >= 2
        return "response_format" in self._refused or follows is False or suspected

    def _messages(self, mark_prefix: bool) -> list[dict[str, Any]]:
        system, user = self.request.system, self.request.user
        if self.schema and self._spells_schema:
            system = f"{system}\n\n{_SCHEMA_IN_WORDS}\n{self.schema}"
        if not system or "system" in self._refused:
            return [{"role": "user", "content": f"{system}\n\n{user}" if system else user}]
        # Claude caches a prefix only where it is marked. Other providers do so unasked, and some refuse the mark.
        marked = [{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}]
        claude = mark_prefix and re.search("claude|anthropic", self.request.model.model, re.I)
        return [{"role": "system", "content": marked if claude else system}, {"role": "user", "content": user}]

    def _decode(self, text: str) -> Any:
        text = without_reasoning(text)
        return text if self.request.schema is None else decode(text, self.request.schema)


def credentials(model: ModelConfig) -> dict[str, str]:
    """LiteLLM's arguments for the address and the key, where they are not the provider's usual ones."""
    given = {"api_base": model.api_base} if model.api_base else {}
    if model.api_key_env:
        if not (key := os.environ.get(model.api_key_env, "").strip()):
            raise Fault(Kind.BAD_KEY, f"{model.api_key_env} is not set")
        given["api_key"] = key
    elif model.api_base and route(model.model)[0] == "openai" and not os.environ.get("OPENAI_API_KEY"):
        given["api_key"] = "none"  # The client insists on one, and a local server needs none.
    return given


@lru_cache(maxsize=256)
def _prompt_hash(model: str, system: str, schema: str | None) -> str:
    return digest(model, system, schema, length=HASH_LENGTH)


@lru_cache(maxsize=256)
def _is_strict(schema: str) -> bool:
    """OpenAI enforces a schema only if each object requires all its properties and allows no other."""
    nodes: list[dict[str, Any]] = []

    def collect(node: dict[str, Any]) -> dict[str, Any]:
        nodes.append(node)
        return node

    json.loads(schema, object_hook=collect)
    return all(
        node.get("additionalProperties") is False
        and set(node.get("required", ())) == set(node.get("properties", ()))
        for node in nodes
        if node.get("type") == "object"
    )
