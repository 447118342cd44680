"""A Prefect server whose state lives in the home folder. Imports no Prefect, so that both can load at once."""

import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from importlib.metadata import version

from itemlint.errors import ItemlintError
from itemlint.home import Home
from itemlint.tasks.files import writing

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
    """Starts in the background as soon as it is made. Once it has been ready, it is started again if it dies."""

    def __init__(self, home: Home, host: str, port: int, settings: Mapping[str, str]) -> None:
        self._address = ({"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host), port)
        shown = f"[{self._address[0]}]" if ":" in self._address[0] else self._address[0]
        self.url = f"http://{shown}:{port}"
        self.failure: ServerError | None = None
        """Set where it died and would not start again."""
        self._log = home.prefect / "server.log"
        self._migrated = home.prefect / "migrated"
        self._command = [sys.executable, "-m", "itemlint.cli.api_process", host, str(port)]
        defaults = {
            "PREFECT__SERVER_FINAL": "1",
            "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": self.url,
            "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
            "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": str(self._prepare_database(home)),
            "PREFECT_SERVER_DATABASE_TIMEOUT": "60",
        }
        self._env = defaults | os.environ | dict(settings) | {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "WARNING"}
        self._turn, self._stopping = threading.Lock(), False
        self._log.unlink(missing_ok=True)
        self._process = self._start()

    def wait_until_ready(self) -> None:
        self._wait_until_listening()
        if self._migrated_by() != version("prefect"):
            with writing(self._migrated, ServerError) as draft:
                draft.write_text(version("prefect"))
        threading.Thread(target=self._keep_up, daemon=True).start()

    def stop(self) -> None:
        with self._turn:
            self._stopping = True
        self._process.communicate()

    def diagnosis(self) -> str:
        if shutil.disk_usage(self._log.parent).free < FULL_BYTES:
            return f"The disk of {self._log.parent} is full."
        last_words = self._log.read_text("utf-8", "replace").strip().splitlines()[-1:]
        return " ".join([f"See {self._log}.", *last_words])

    def _start(self) -> subprocess.Popen[bytes]:
        with self._log.open("ab") as output:
            return subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                env=self._env,
                start_new_session=True,  # so that Ctrl-C reaches the flow, which still needs the server
            )

    def _wait_until_listening(self) -> None:
        """The server listens only once it has started up."""
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                return socket.create_connection(self._address, timeout=1).close()
            except OSError:
                time.sleep(0.05)
        raise ServerError(f"The Prefect server did not start. {self.diagnosis()}")

    def _keep_up(self) -> None:
        """Prefect's client retries for about a minute, so a run in progress lives through this."""
        while not self.failure:
            self._process.wait()
            try:
                with self._turn:
                    if self._stopping:
                        return
                    print("The Prefect server stopped; starting it again.", file=sys.stderr)
                    self._process = self._start()
                self._wait_until_listening()
            except (OSError, ServerError) as error:
                self.failure = ServerError(str(error))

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
