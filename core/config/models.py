"""Models that itemlint calls, and how the engine calls them."""

import re
from typing import Any

from pydantic import Field, JsonValue, field_validator, model_validator

from itemlint.config.base import EnvName, Section, Url

_SECRET = re.compile(
    r"(^|[_-]|api|access|auth)(key|key_id|token|secret|password|credentials|headers|authorization)$", re.I
)
_SET_ELSEWHERE = {
    "api_base": "set `api_base` beside `model`",
    "base_url": "set `api_base` beside `model`",
    "max_tokens": "each check sets it, and `reasoning_tokens` adds to it",
    "max_completion_tokens": "each check sets it, and `reasoning_tokens` adds to it",
    "max_retries": "set `engine.attempts`",
    "num_retries": "set `engine.attempts`",
    "timeout": "set `engine.timeout`",
    **dict.fromkeys(("model", "messages", "response_format", "stream", "n"), "itemlint sets it"),
}


def _names_in(value: JsonValue) -> list[str]:
    if isinstance(value, dict):
        return [*value, *_names_in(list(value.values()))]
    return [name for member in value for name in _names_in(member)] if isinstance(value, list) else []


class Price(Section):
    input: float = Field(ge=0)
    """US dollars for a million prompt tokens."""
    output: float = Field(ge=0)
    """US dollars for a million completion tokens, reasoning included."""
    cached_input: float | None = Field(default=None, ge=0)
    """US dollars for a million prompt tokens read from the provider's prompt cache. By default, `input`."""


class ModelConfig(Section):
    model: str
    """A LiteLLM model name, such as `openai/gpt-4.1-mini`."""
    name: str
    """The name in tables and in the rest of the config. By default, `model`."""
    api_base: Url | None = None
    """The endpoint, where it is not the provider's own."""
    api_key_env: EnvName | None = None
    """The environment variable that holds the key, where it is not the provider's usual one."""
    params: dict[str, JsonValue] = Field(default={})
    """More arguments for LiteLLM, such as `reasoning_effort`. `temperature` is 0 unless set; null leaves it out."""
    reasoning_tokens: int | None = Field(default=None, ge=0)
    """Room for reasoning, on top of that for the answer. By default 4,096 for a model that reasons, else 0."""
    price: Price | None = None
    """The list price, where LiteLLM does not know it or yours differs. Batch mode pays half of it."""
    requests_per_minute: int | None = Field(default=None, ge=1)
    """The most calls a minute. They are spread evenly."""
    tokens_per_minute: int | None = Field(default=None, ge=1)
    """The most tokens a minute, counting each call's prompt and all the room for its reply."""
    batch: bool = False
    """Send the calls through the provider's batch API, which costs half and may take a day."""

    @field_validator("params")
    @classmethod
    def _only_model_parameters(cls, params: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for name in _names_in(params):
            if _SECRET.search(name):
                raise ValueError(f"'{name}' would be stored with the run; name its variable in `api_key_env`")
        for name in params:
            if name in _SET_ELSEWHERE:
                raise ValueError(f"'{name}' cannot be set here: {_SET_ELSEWHERE[name]}")
        return params

    @model_validator(mode="before")
    @classmethod
    def _name_after_model(cls, given: Any) -> Any:
        if isinstance(given, str):
            given = {"model": given}
        if isinstance(given, dict) and "model" in given:
            return {"name": given["model"], **given}
        return given


class EngineConfig(Section):
    """Retries, time-outs and batch mode."""

    attempts: int = Field(default=6, ge=1)
    """How often a call is tried while the provider fails or is busy."""
    timeout: float = Field(default=120, gt=0)
    """Seconds after which an attempt is given up."""
    backoff: float = Field(default=0.5, ge=0)
    """The first wait between attempts is up to this many seconds, and each later one up to twice the last."""
    max_wait: float = Field(default=90, ge=0)
    """The most seconds to wait for a provider that is down or sends Retry-After, before it is stopped."""
    batch_wait: float = Field(default=3600, ge=0)
    """The most seconds that a run waits for its batches. The next run collects those that take longer."""
