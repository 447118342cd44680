"""Mathematical equivalence by math-verify, in a process of its own.

The library's time limit uses signals, which work only on the main thread and cannot interrupt a long
multiplication. A process can be ended from any thread.
"""

import json
import subprocess
import sys
import threading
from contextlib import suppress
from importlib.util import find_spec

from itemlint.errors import ConfigError
from itemlint.tasks.grading.text import normalized

TIME_LIMIT = 5.0
"""Seconds for one comparison; math-verify's own default."""

_START_LIMIT = 100.0


class MathGrader:
    """Starts its process when it is first needed, and again after a comparison that ran out of time."""

    def __init__(self, time_limit: float = TIME_LIMIT) -> None:
        if find_spec("math_verify") is None:
            raise ConfigError("`grader: math` needs math-verify. Install itemlint with its `math` extra.")
        self.n_timed_out = 0
        self._time_limit = time_limit
        self._worker: subprocess.Popen[str] | None = None

    def __call__(self, answer: str, reference: str) -> float:
        if normalized(answer, reference):
            return 1.0
        # The first comparison loads the parser, which is not the answer's fault.
        if self._worker is None and not self._compare(r"\frac{2x+2}{2}", "x+1", _START_LIMIT):
            raise ConfigError(f"math-verify does not work here. Try `{sys.executable} -c 'import math_verify'`.")
        equal = self._compare(answer, reference, self._time_limit)
        self.n_timed_out += equal is None
        return float(bool(equal))

    def close(self) -> None:
        if self._worker is not None:
            with suppress(BrokenPipeError), self._worker as worker:
                worker.kill()
            self._worker = None

    def _compare(self, answer: str, reference: str, time_limit: float) -> bool | None:
        """None where the process was ended, or died."""
        worker = self._worker = self._worker or subprocess.Popen(
            [sys.executable, "-P", "-m", "itemlint.tasks.grading.math_worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        assert worker.stdin and worker.stdout
        timer = threading.Timer(time_limit, worker.kill)
        timer.start()
        try:
            print(json.dumps([answer, reference]), file=worker.stdin, flush=True)
            reply = worker.stdout.readline()
        except BrokenPipeError:
            reply = ""
        finally:
            timer.cancel()
        if not reply:
            self.close()
            return None
        return bool(json.loads(reply))
