"""Tells a webhook of a run that went wrong. Its URL is a secret, so no message here may hold it."""

import html
import logging
import os

import httpx
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from itemlint.config.root import Config
from itemlint.outcome import RunStatus
from itemlint.tasks.llm.secrets import Secrets

log = logging.getLogger(__name__)

ATTEMPTS = 3
TIMEOUT_SECONDS = 10
MAX_LINES = 20

_HEADLINES = {"gate_failed": "a gate failed", "incomplete": "the audit is incomplete"}


def notify(config: Config, status: RunStatus, message: str | None, run_id: str | None = None) -> None:
    """A complete run sends nothing. A webhook that fails is a warning: it never changes how the run ends."""
    if not config.webhook_env:
        return
    if not (url := os.environ.get(config.webhook_env, "").strip()):
        log.warning("No webhook can be sent: the variable %s is not set.", config.webhook_env)
    elif status != "complete":
        try:
            _post(url, _payload(config, status, message or "", run_id))
        except httpx.HTTPStatusError as error:
            log.warning(
                "The webhook in %s answered with status %s.", config.webhook_env, error.response.status_code
            )
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            log.warning("The webhook in %s was not reached (%s).", config.webhook_env, type(error).__name__)


def _payload(config: Config, status: RunStatus, message: str, run_id: str | None) -> dict[str, object]:
    secrets = Secrets([config.webhook_env, *(model.api_key_env for model in (*config.judges, *config.models))])
    lines = [secrets.clean_error(line) for line in message.splitlines()]
    shown = [f"itemlint: {_HEADLINES.get(status, 'the run failed')}.", *lines[:MAX_LINES]]
    if len(lines) > MAX_LINES:
        shown.append(f"And {len(lines) - MAX_LINES} more.")
    # Chat services show `text`, and read <...> in it as a link or a mention.
    return {
        "text": html.escape("\n".join(shown), quote=False),
        "status": status,
        "run_id": run_id,
        "messages": lines,
    }


def _post(url: str, payload: dict[str, object]) -> None:
    def without_url(record: logging.LogRecord) -> bool:
        return str(httpx.URL(url)) not in record.getMessage()

    retrying = Retrying(
        retry=retry_if_exception(_may_pass),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait_exponential(0.5),
        reraise=True,
    )
    logging.getLogger("httpx").addFilter(without_url)
    try:
        retrying(lambda: httpx.post(url, json=payload, timeout=TIMEOUT_SECONDS).raise_for_status())
    finally:
        logging.getLogger("httpx").removeFilter(without_url)


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.is_server_error or error.response.status_code == httpx.codes.TOO_MANY_REQUESTS
    return isinstance(error, httpx.NetworkError | httpx.TimeoutException | httpx.RemoteProtocolError)
