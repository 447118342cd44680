"""Models that itemlint calls, and how the engine calls them."""

from typing import Any

from pydantic import model_validator

from itemlint.config.base import EnvName, Section, Url


class ModelConfig(Section):
    model: str
    """A LiteLLM model name, such as `openai/gpt-4.1-mini`."""
    name: str
    """The name in tables and in the rest of the config. By default, `model`."""
    api_base: Url | None = None
    """The endpoint, where it is not the provider's own."""
    api_key_env: EnvName | None = None
    """The environment variable that holds the key, where it is not the provider's usual one."""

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
