"""LiteLLM, loaded on the first cache miss and tuned for many calls. docs/figures.md has what the tuning gains."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from types import ModuleType
from typing import Any


@cache
def litellm() -> ModuleType:
    """The import takes seconds, which a night with every reply in the cache does not pay."""
    import litellm

    gc.freeze()  # What the import leaves never dies, so the collector need not look at it again.
    litellm.suppress_debug_info = True
    return litellm


def has_callbacks() -> bool:
    """Whether a program that embeds itemlint has asked LiteLLM to report its calls."""
    return bool(litellm().callbacks or litellm().success_callback or litellm().failure_callback)


async def complete(arguments: dict[str, Any]) -> dict[str, Any]:
    """One attempt at a chat completion, with the reply in OpenAI's format."""
    with without_call_log():
        response = await litellm().acompletion(**arguments, max_retries=0)
    return dict(response.model_dump(warnings=False))


@contextmanager
def without_call_log() -> Iterator[None]:
    """LiteLLM builds a log record of each call even where no callback is set to read it. For a finished
    batch, it downloads the output to do so.

    The switch is private to LiteLLM. If a release drops it, calls get slower and nothing else changes.
    """
    switch = getattr(sys.modules.get("litellm._internal_context"), "is_internal_call", None)
    if not isinstance(switch, ContextVar) or has_callbacks():
        yield
        return
    token = switch.set(True)
    try:
        yield
    finally:
        switch.reset(token)


async def close_clients() -> None:
    """LiteLLM keeps its connections for the life of the process, bound to an event loop that is about to end."""
    if library := sys.modules.get("litellm"):
        await library.close_litellm_async_clients()
        library.in_memory_llm_clients_cache.flush_cache()
