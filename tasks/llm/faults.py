"""What went wrong with an attempt, sorted by what should happen next."""

import math
import re
import time
from email.utils import parsedate_to_datetime
from enum import Enum, auto


class Kind(Enum):
    DOWN = auto()
    TIMEOUT = auto()
    BUSY = auto()
    UNREADABLE = auto()
    ADAPTED = auto()
    """The model refused a parameter, and the next attempt goes without it."""
    TOO_LONG = auto()
    REJECTED = auto()
    BAD_KEY = auto()
    NO_MODEL = auto()
    NO_QUOTA = auto()
    STOPPED = auto()
    """Not sent, because the endpoint was stopped."""
    DEFERRED = auto()
    """Not sent, and left for a later run."""


TRANSIENT = (Kind.DOWN, Kind.TIMEOUT, Kind.BUSY)
FATAL = (Kind.BAD_KEY, Kind.NO_MODEL, Kind.NO_QUOTA)


class Fault(Exception):
    def __init__(self, kind: Kind, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after


# The status alone misleads: an empty account is a 429 at OpenAI and a 400 at Anthropic, a bad key is a 400 at
# Google, and LiteLLM reports a key that is not set, and Ollama's unknown model, as a 500.
_BY_TEXT = {
    Kind.NO_QUOTA: r"insufficient[_ ](quota|balance|credit)|credit balance is too low|billing[_ ]hard[_ ]limit",
    Kind.BAD_KEY: r"api[_ ]key (not valid|client option must be set)|missing .{0,20}(api[_ ]key|credentials)",
    Kind.NO_MODEL: r"provider not provided|model_not_found|invalid model|model \S+ (not found|does not exist)",
}
_TOO_LONG = r"context[_ ]?(window|length|size)|(prompt|input) is too long"
_FILTERED = r"content[_ ]?(policy|filter|management)"
_BY_STATUS = {
    401: Kind.BAD_KEY,
    402: Kind.NO_QUOTA,
    403: Kind.BAD_KEY,
    404: Kind.NO_MODEL,
    408: Kind.TIMEOUT,
    409: Kind.DOWN,
    413: Kind.TOO_LONG,
    429: Kind.BUSY,
    529: Kind.BUSY,
}


def classify(error: Exception) -> Fault:
    """By status and text: LiteLLM's exceptions share no base class, and look-ups raise their own."""
    if isinstance(error, Fault):
        return error
    if isinstance(error, TimeoutError):
        return Fault(Kind.TIMEOUT, "no reply within engine.timeout")
    status = getattr(error, "status_code", None) or getattr(getattr(error, "response", None), "status_code", None)
    return from_status(status, str(error) or type(error).__name__, _retry_after(error))


def from_status(status: object, text: str, retry_after: float | None = None) -> Fault:
    kind = _kind(status if isinstance(status, int) else 500, text.lower())
    if "provider not provided" in text.lower():
        return Fault(
            kind, "LiteLLM knows no provider for this name. For an OpenAI-compatible server, write openai/NAME"
        )
    message = re.sub(r"^(litellm\.\w+: |\w+Error: |\w+Exception - )+", "", text.partition("\nTraceback")[0])
    return Fault(kind, f"HTTP {status}: {message}" if status else message, retry_after)


def _kind(status: int, text: str) -> Kind:
    for kind, pattern in _BY_TEXT.items():
        if re.search(pattern, text):
            return kind
    # Google words its per-minute limit like OpenAI's empty account, but says when to retry.
    if "exceeded your current quota" in text and not re.search(r"retry|per ?minute", text):
        return Kind.NO_QUOTA
    if status != 429 and re.search(_TOO_LONG, text):
        return Kind.TOO_LONG
    if status < 500 and re.search(_FILTERED, text):
        return Kind.UNREADABLE
    return _BY_STATUS.get(status, Kind.REJECTED if 300 <= status < 500 else Kind.DOWN)


def _retry_after(error: Exception) -> float | None:
    headers = getattr(error, "litellm_response_headers", None) or getattr(
        getattr(error, "response", None), "headers", None
    )
    value = {name.lower(): value for name, value in (headers or {}).items()}.get("retry-after")
    if value is None:
        return None
    try:
        seconds = float(value)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
        except ValueError:
            return None
    return max(seconds, 0) if math.isfinite(seconds) else None
