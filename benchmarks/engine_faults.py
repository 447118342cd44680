"""Do faults change the tables, and what does a kill cost?

python benchmarks/engine_faults.py
"""

import argparse
import json
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import duckdb
from common import DATA
from engine_common import CONNECTIONS, LATENCY, finish_run, print_setting, start_run, write_audit

from itemlint.tasks.warehouse import catalog
from tests.support.llm_server import LLMServer, flaky, varied

MOST_RUNS = 6
# These tell how a run went, and not what it found.
ABOUT_THE_RUN = ("calls", "changes")


def tables(home):
    names = [table.name for table in catalog.per_benchmark() if table.name not in ABOUT_THE_RUN]
    with duckdb.connect(home / "audit.duckdb", read_only=True) as db:
        return {name: db.sql(f"from {name} order by all").fetchall() for name in names}


def verdict(clean, home):
    other = tables(home)
    differing = [name for name in clean if repr(clean[name]) != repr(other[name])]
    return f"THESE TABLES DIFFER: {', '.join(differing)}" if differing else f"all {len(clean)} tables are the same"


def with_faults(server, config, home):
    server.script = flaky(varied, 0.3)
    for run in range(1, MOST_RUNS + 1):
        if finish_run(config, home, allowed=(0, 3)) == 0:
            server.script = varied
            return f"{len(server.requests):,} attempts, exit code 0 on run {run}"
    sys.exit(f"No exit code 0 in {MOST_RUNS} runs.")


def interrupted(server, config, home, after, how):
    # A shell's background job inherits an ignored SIGINT.
    process = start_run(config, home, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    while len(server.requests) < after and process.poll() is None:
        time.sleep(0.02)
    process.send_signal(how)
    if process.wait() == 0:
        sys.exit(f"The run went on after {how.name}.")
    finish_run(config, home)
    sent = Counter(json.dumps(asked.body) for asked in server.requests)
    return f"{sent.total() - len(sent)} calls paid twice, with {CONNECTIONS} allowed in flight"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--items", type=int, default=200)
    parser.add_argument("--signals", nargs="+", default=["SIGKILL"], choices=["SIGKILL", "SIGTERM", "SIGINT"])
    given = parser.parse_args()
    print_setting()
    with LLMServer(varied, LATENCY) as server, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        config = write_audit(given.data, given.items, server.url, folder, engine={"timeout": 8})
        finish_run(config, folder / "clean")
        clean, calls = tables(folder / "clean"), len(server.requests)
        print(f"Clean: {calls:,} calls for {given.items} items.", flush=True)

        server.requests.clear()
        result = with_faults(server, config, folder / "faults")
        print(f"30% of attempts failing: {result}; {verdict(clean, folder / 'faults')}.", flush=True)

        for how in given.signals:
            server.requests.clear()
            result = interrupted(server, config, folder / how, calls // 2, signal.Signals[how])
            print(f"{how} half way: {result}; {verdict(clean, folder / how)}.", flush=True)


if __name__ == "__main__":
    main()
