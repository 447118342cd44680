"""What the benchmarks share: the data folder, the machine's description, and measuring a process."""

import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

import itemlint  # noqa: F401  (switches the libraries' telemetry off, for child processes too)

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT.parent / "shared" / "data"
ITEMLINT = [sys.executable, "-m", "itemlint.cli.main"]


class Measured(NamedTuple):
    seconds: float
    peak_gb: float
    """Resident memory of the process and its children together, sampled."""


def print_hardware():
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    print(
        f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, Python {platform.python_version()}, "
        f"load average {psutil.getloadavg()[0]:.1f}"
    )


def measure(command, env=None, interval=0.1):
    """Run a command to its end. It must succeed."""
    with tempfile.TemporaryFile("w+") as log:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), env=os.environ | (env or {}), stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(interval)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{command} exited with {process.returncode}:\n{log.read()[-3000:]}")
        return Measured(time.perf_counter() - started, peak / 1e9)
