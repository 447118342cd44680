"""The process behind `itemlint serve`: it keeps a server up and the deployments in step with the config."""

import asyncio
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from itemlint.cli.output import say
from itemlint.cli.prefect_server import PrefectServer
from itemlint.cli.runtime import require_server, served_url_file, server_claim, use_home
from itemlint.config.file import load_config
from itemlint.config.root import Config
from itemlint.errors import ConfigError, StoreError
from itemlint.home import Home
from itemlint.tasks.files import writing

WATCH_SECONDS = 3


def serve_forever(config_file: Path, home: Home, host: str, port: int) -> None:
    config = load_config(config_file)
    use_home(home)
    os.environ["ITEMLINT_CONFIG"] = str(config_file)
    os.environ.setdefault("PREFECT_RUNNER_POLL_FREQUENCY", "3")
    with _api(home, host, port) as server, suppress(KeyboardInterrupt):
        asyncio.run(_run_deployments(config_file, home, config, server))


@contextmanager
def _api(home: Home, host: str, port: int) -> Iterator[PrefectServer | None]:
    """The user's own server, else the home's, which is yielded while it starts."""
    if os.environ.get("PREFECT_API_URL"):
        require_server()
        yield None
        return
    with server_claim(home) as claimed:
        if not claimed:
            raise StoreError(
                f"Another `itemlint serve` or run is using {home.root}. Stop it, or choose another --home."
            )
        _require_free(host, port)
        settings = {
            "PREFECT_SERVER_UI_API_URL": "/api",
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home.cache / "prefect-ui"),
            "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        }
        os.environ.setdefault("PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED", "events,flow_runs")
        server = PrefectServer(home, host, port, settings)
        os.environ |= {"PREFECT_API_URL": f"{server.url}/api", "PREFECT_UI_URL": server.url}
        try:
            yield server
        finally:
            served_url_file(home).unlink(missing_ok=True)
            server.stop()


def _require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise ConfigError(
            f"Cannot listen on {host}:{port}: {os.strerror(error.errno or 0)}. Try another --port."
        ) from None


async def _run_deployments(config_file: Path, home: Home, config: Config, server: PrefectServer | None) -> None:
    from prefect.runner import Runner

    from itemlint.flows.deployments import deployments

    schedule = config.schedule
    offered = deployments(schedule)
    if server:
        server.wait_until_ready()
        with writing(served_url_file(home), StoreError) as draft:
            draft.write_text(f"{server.url}/api")
    # One run at a time, so that the next waits; and the schedule outlives this process.
    runner = Runner(name="itemlint", limit=1, pause_on_shutdown=False)
    for deployment in offered:
        await runner.aadd_deployment(deployment)
    say(f"Serving {config_file} at {os.environ.get('PREFECT_UI_URL') or os.environ['PREFECT_API_URL']}")
    say(f"The audit runs at '{schedule.cron}' ({schedule.timezone}). Ctrl-C stops.")
    watcher = asyncio.create_task(_watch(config_file, home, config, server))
    running = asyncio.create_task(runner.start())
    done, _ = await asyncio.wait([watcher, running], return_when=asyncio.FIRST_COMPLETED)
    done.pop().result()


async def _watch(config_file: Path, home: Home, config: Config, server: PrefectServer | None) -> None:
    """A round that fails is said once, and tried again."""
    import httpx
    from prefect.deployments.runner import DeploymentApplyError

    from itemlint.flows.deployments import deployments
    from itemlint.flows.liveness import close_dead_runs

    complaint = None
    while True:
        await asyncio.sleep(WATCH_SECONDS)
        if server and server.failure:
            raise server.failure
        earlier, complaint = complaint, None
        try:
            await asyncio.to_thread(close_dead_runs, home, config)
            if (edited := load_config(config_file)).schedule != config.schedule:
                for deployment in deployments(edited.schedule):
                    await deployment.aapply()
                say(f"The audit now runs at '{edited.schedule.cron}' ({edited.schedule.timezone}).")
            config = edited
        except ConfigError as error:
            complaint = f"Mend the config before the next run: {error}"
        except (httpx.HTTPError, DeploymentApplyError) as error:
            complaint = f"The Prefect server does not answer: {error}"
        except StoreError as error:
            complaint = str(error)
        if complaint and complaint != earlier:
            say(complaint)
