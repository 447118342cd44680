"""The child process that runs Prefect's API: `python -m itemlint.cli.api_process HOST PORT`.

It ends when its standard input closes, so that it cannot outlive a parent that was killed.
"""

import os
import signal
import sys
import threading
import time

from itemlint.cli.patient_app import patient

GRACE_SECONDS = 5


def _end_with_parent() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    signal.raise_signal(signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()

    import uvicorn
    from prefect.server.api.server import create_app

    host, port = sys.argv[1:]
    uvicorn.run(lambda: patient(create_app()), factory=True, host=host, port=int(port), log_level="error")
