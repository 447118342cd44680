"""One real Prefect server for all tests, and two ways to reach the product through it."""

import asyncio
import fcntl
import os
import subprocess
import sys
import time

import psutil
import pytest
from filelock import FileLock

from itemlint.cli.prefect_server import LOOPBACK, PrefectServer, free_port
from itemlint.cli.runtime import flush_prefect
from itemlint.home import Home

ITEMLINT = [sys.executable, "-m", "itemlint.cli.main"]


def command(*arguments, env=None, **options):
    """Run `itemlint` as a process."""
    env = os.environ | (env or {})
    return subprocess.run([*ITEMLINT, *map(str, arguments)], env=env, capture_output=True, text=True, **options)


def server_of(process):
    """The Prefect server that an `itemlint` process has started."""
    children = psutil.Process(process.pid).children()
    (server,) = (child for child in children if "itemlint.cli.api_process" in child.cmdline())
    return server


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.2)
    return result


@pytest.fixture(scope="session")
def prefect_api(tmp_path_factory, worker_id):
    """The server's address. The first worker to need it starts it, and stops it once no other uses it."""
    folder = tmp_path_factory.getbasetemp()
    home = Home((folder if worker_id == "master" else folder.parent) / "server")
    home.root.mkdir(exist_ok=True)
    address, server = home.root / "address", None
    with (home.root / "users").open("w") as users:
        fcntl.flock(users, fcntl.LOCK_SH)
        with FileLock(home.root / "starting"):
            if not address.exists():
                settings = {"PREFECT_HOME": str(home.prefect), "PREFECT_SERVER_UI_ENABLED": "false"}
                server = PrefectServer(home, LOOPBACK, free_port(), settings)
                server.wait_until_ready()
                address.write_text(f"{server.url}/api")
        yield address.read_text()
        flush_prefect()
        if server:
            fcntl.flock(users, fcntl.LOCK_EX)
            address.unlink()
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
