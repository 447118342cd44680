"""A Prefect server whose state lives in the home folder. Imports no Prefect, so that both can load at once."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Mapping
from importlib.metadata import version

from itemlint.errors import ItemlintError
from itemlint.home import Home

LOOPBACK = "127.0.0.1"
START_TIMEOUT_SECONDS = 300

TEMPORARY = {
    "PREFECT__SERVER_EPHEMERAL": "1",
    "PREFECT_SERVER_UI_ENABLED": "false",
    # The event feed is three quarters of what a run adds to the database, and only a lasting server prunes it.
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_ENABLED": "false",
}
"""The settings of a server that lives for one command."""
FULL_BYTES = 5_000_000  # a failed write is undone, so a full disk may show a little room


class ServerError(ItemlintError):
    """Prefect's server cannot be used, so a flow cannot start or cannot end."""


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])


class PrefectServer:
    """Starts in the background as soon as it is made."""

    def __init__(self, home: Home, host: str, port: int, settings: Mapping[str, str]) -> None:
        self._address = ({"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host), port)
        shown = f"[{self._address[0]}]" if ":" in self._address[0] else self._address[0]
        self.url = f"http://{shown}:{port}"
        self.was_ready = False
        self._log = home.prefect / "server.log"
        self._migrated = home.prefect / "migrated"
        defaults = {
            "PREFECT__SERVER_FINAL": "1",
            "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": self.url,
            "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
            "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": str(self._prepare_database(home)),
            "PREFECT_SERVER_DATABASE_TIMEOUT": "60",
        }
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "itemlint.cli.api_process", host, str(port)],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=defaults | os.environ | dict(settings) | {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "WARNING"},
                start_new_session=True,  # so that Ctrl-C reaches the flow, which still needs the server
            )

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def wait_until_ready(self) -> None:
        """The server listens only once it has started up."""
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while self.is_running and time.monotonic() < deadline:
            try:
                socket.create_connection(self._address, timeout=1).close()
            except OSError:
                time.sleep(0.05)
            else:
                if self._migrated_by() != version("prefect"):
                    self._migrated.write_text(version("prefect"))
                self.was_ready = True
                return
        raise ServerError(f"The Prefect server did not start. {self.diagnosis()}")

    def diagnosis(self) -> str:
        if shutil.disk_usage(self._log.parent).free < FULL_BYTES:
            return f"The disk of {self._log.parent} is full."
        last_words = self._log.read_text("utf-8", "replace").strip().splitlines()[-1:]
        return " ".join([f"See {self._log}.", *last_words])

    def stop(self) -> None:
        self._process.communicate()

    def _migrated_by(self) -> str | None:
        return self._migrated.read_text() if self._migrated.exists() else None

    def _prepare_database(self, home: Home) -> bool:
        """Whether the database needs migrating. One whose creation was cut short cannot be, and holds nothing."""
        home.prefect.mkdir(parents=True, exist_ok=True)
        if self._migrated_by() is None:
            for half_made in home.prefect.glob("prefect.db*"):
                half_made.unlink()
        elif not (home.prefect / "prefect.db").exists():
            self._migrated.unlink()
        return self._migrated_by() != version("prefect")
