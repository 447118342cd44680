"""One real Prefect server for all tests, and two ways to reach the product through it."""

import asyncio
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from itemlint.cli.prefect_server import LOOPBACK, PrefectServer, free_port
from itemlint.home import Home

ITEMLINT = [sys.executable, "-m", "itemlint.cli.main"]


def command(*arguments, env=None, **options):
    """Run `itemlint` as a process."""
    env = os.environ | (env or {})
    return subprocess.run([*ITEMLINT, *map(str, arguments)], env=env, capture_output=True, text=True, **options)


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.2)
    return result


@pytest.fixture(scope="session")
def prefect_api():
    """The server's address."""
    home = Home(Path(os.environ["PREFECT_HOME"]))
    settings = {"PREFECT_HOME": str(home.prefect), "PREFECT_SERVER_UI_ENABLED": "false"}
    server = PrefectServer(home, LOOPBACK, free_port(), settings)
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    server.wait_until_ready()
    yield f"{server.url}/api"
    EventsWorker.drain_all(timeout=10)
    APILogWorker.drain_all(timeout=10)
    server.stop()


@pytest.fixture
def run_flow(prefect_api):
    """Runs an async flow in this process, and returns its result, or the exception that it raised."""
    from prefect.settings import PREFECT_API_URL, temporary_settings

    async def result(flow, parameters):
        return await (await flow(**parameters, return_state=True)).aresult(raise_on_failure=False)

    with temporary_settings({PREFECT_API_URL: prefect_api}):
        yield lambda flow, **parameters: asyncio.run(result(flow, parameters))


@pytest.fixture
def audit(run_flow, home):
    from itemlint.flows.audit import audit

    return lambda config: run_flow(audit, config=config, home=str(home.root))
