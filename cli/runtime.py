"""Running a flow from a command: its Prefect server, its logging and its errors."""

import asyncio
import importlib
import logging
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from itemlint.cli.prefect_server import LOOPBACK, TEMPORARY, PrefectServer, ServerError, free_port
from itemlint.errors import StoreError
from itemlint.home import Home
from itemlint.printable import printable
from itemlint.tasks.warehouse.lock import claim


def run_flow(entrypoint: str, at: Home, /, *libraries: str, **parameters: object) -> Any:
    """Run `module:flow` and return what it returns, also where it ends in a failed state that carries a result.

    The flow is named and not passed, because it must be imported after the environment is set. `libraries`
    are slow ones that it will need, to be imported while the server starts.
    """
    module, name = entrypoint.split(":")
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    with _prefect_api(at) as server:
        flow = getattr(importlib.import_module(module), name)
        for library in libraries:
            importlib.import_module(library)
        logging.getLogger("itemlint").addHandler(_ProgressHandler())
        if server:
            server.wait_until_ready()
        else:
            require_server()
        with _server_failures(server):
            result = asyncio.run(_result(flow, parameters))
    if isinstance(result, BaseException):
        raise result
    return result


@contextmanager
def _server_failures(server: PrefectServer | None) -> Iterator[None]:
    """What a flow raises comes back in its state, so an HTTP error here is Prefect's own."""
    import httpx

    try:
        yield
    except (httpx.HTTPError, RuntimeError) as error:
        if not isinstance(error, httpx.HTTPError) and not isinstance(error.__cause__, httpx.HTTPError):
            raise
        cause = server.diagnosis() if server else f"Its address is {os.environ['PREFECT_API_URL']}."
        raise ServerError(
            f"The Prefect server failed during the run. {cause} The table `runs` says whether the run published."
        ) from None


def require_server() -> None:
    """For a server that this process did not start."""
    import httpx
    from prefect import get_client

    try:
        with get_client(sync_client=True) as client:
            client.read_flows(limit=1)
    except (httpx.HTTPError, RuntimeError) as error:
        refused = isinstance(error, httpx.HTTPStatusError) and error.response.status_code in (401, 403)
        cause = "refuses this run. Set PREFECT_API_AUTH_STRING" if refused else "does not answer. Check its address"
        raise ServerError(f"The Prefect server at {os.environ['PREFECT_API_URL']} {cause}.") from None


def use_home(home: Home) -> None:
    """Point Prefect at the home folder, unless the user has a server of their own."""
    if not os.environ.get("PREFECT_API_URL"):
        os.environ["PREFECT_HOME"] = str(home.prefect)
        os.environ.setdefault("PREFECT_PROFILES_PATH", str(home.prefect / "profiles.toml"))
        if auth := os.environ.get("PREFECT_SERVER_API_AUTH_STRING"):
            os.environ["PREFECT_API_AUTH_STRING"] = auth
    os.environ["ITEMLINT_HOME"] = str(home.root)
    os.environ.setdefault("PREFECT_LOGGING_EXTRA_LOGGERS", "itemlint")
    os.environ.setdefault("PREFECT_LOGGING_LOGGERS_PREFECT_TASK_RUNS_LEVEL", "WARNING")  # no line per finished task


@contextmanager
def server_claim(home: Home) -> Iterator[bool]:
    """Whether this process gets to run the home's Prefect server: its database bears only one."""
    with claim(home.prefect / "server.lock") as claimed:
        if claimed:
            served_url_file(home).unlink(missing_ok=True)
        yield claimed


def served_url_file(home: Home) -> Path:
    """Where `serve` leaves its address for other commands."""
    return home.prefect / "served_url"


@contextmanager
def _prefect_api(home: Home) -> Iterator[PrefectServer | None]:
    """The user's own server, else that of a running `serve`, else a temporary one, which is yielded."""
    use_home(home)
    if os.environ.get("PREFECT_API_URL"):
        yield None
        return
    with server_claim(home) as claimed:
        if claimed:
            with _temporary_server(home) as server:
                yield server
        elif served_url_file(home).exists():
            os.environ["PREFECT_API_URL"] = served_url_file(home).read_text()
            yield None
        else:
            raise StoreError(f"Another run is using {home.root}. Wait until it ends, or choose another --home.")


@contextmanager
def _temporary_server(home: Home) -> Iterator[PrefectServer]:
    password = f"itemlint:{secrets.token_hex(16)}"
    server = PrefectServer(home, LOOPBACK, free_port(), TEMPORARY | {"PREFECT_SERVER_API_AUTH_STRING": password})
    os.environ |= {"PREFECT_API_URL": f"{server.url}/api", "PREFECT_API_AUTH_STRING": password}
    try:
        yield server
    finally:
        flush_prefect()
        server.stop()


def flush_prefect() -> None:
    """Task states and logs travel in the background; let them arrive before the server goes."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    EventsWorker.drain_all(timeout=10)
    APILogWorker.drain_all(timeout=10)


async def _result(flow: Any, parameters: dict[str, object]) -> Any:
    started = flow(**parameters, return_state=True)
    state = await started if flow.isasync else started
    return await state.aresult(raise_on_failure=False)


class _ProgressHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(printable(self.format(record)), file=sys.stderr)
