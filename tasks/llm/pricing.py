"""What LiteLLM knows of a model: its prices and its abilities."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from itemlint.config.models import ModelConfig
from itemlint.tasks.llm.library import litellm

BATCH_DISCOUNT = 0.5


@dataclass(frozen=True)
class Rates:
    """US dollars a token."""

    input: float
    output: float
    cache_read: float
    cache_write: float

    def cost(self, prompt: float, completion: float, cached: int = 0, written: int = 0) -> float:
        fresh = max(prompt - cached - written, 0)
        return (
            fresh * self.input
            + min(cached, prompt) * self.cache_read
            + written * self.cache_write
            + completion * self.output
        )

    def most(self, prompt: float, completion: float) -> float:
        return prompt * max(self.input, self.cache_write) + completion * self.output


@cache
def route(model: str) -> tuple[str, str]:
    """The provider, empty where LiteLLM knows none, and the model's name there."""
    provider, _, name = model.partition("/")
    if name and provider in litellm().provider_list:
        return provider, name
    try:
        name, provider, *_ = litellm().get_llm_provider(model)
    except litellm().BadRequestError:
        return "", model
    return provider, name


@cache
def facts(model: str) -> dict[str, Any]:
    """Read from LiteLLM's table, because `get_model_info` asks some providers over the network."""
    provider, name = route(model)
    table = litellm().model_cost
    bare = table.get(name, {})
    own = bare if provider and bare.get("litellm_provider", "").startswith(provider) else {}
    return dict(table.get(f"{provider}/{name}") or own)


def rates(model: ModelConfig) -> Rates | None:
    if price := model.price:
        cached = price.input if price.cached_input is None else price.cached_input
        return Rates(price.input / 1e6, price.output / 1e6, cached / 1e6, price.input / 1e6)
    known = facts(model.model)
    prompt, completion = known.get("input_cost_per_token"), known.get("output_cost_per_token")
    if prompt is None or completion is None:
        return None
    read, write = known.get("cache_read_input_token_cost"), known.get("cache_creation_input_token_cost")
    return Rates(prompt, completion, read or prompt, write or prompt)


@lru_cache(maxsize=256)
def count_tokens(text: str) -> int:
    """By the tokenizer that LiteLLM bundles, cl100k. The fixed part of a prompt stays in the memo."""
    return len(litellm().encoding.encode(text, disallowed_special=()))
