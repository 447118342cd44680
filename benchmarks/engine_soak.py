"""Do memory and sockets stay flat over many calls? One attempt in a hundred fails, so that retries are soaked too.

python benchmarks/engine_soak.py --calls 100000
"""

import argparse
import asyncio
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from common import ROOT
from engine_common import CONNECTIONS, LATENCY, MODEL, print_setting

from itemlint.benchmark import Benchmark
from itemlint.config.benchmark import BenchmarkConfig
from itemlint.config.root import Config
from itemlint.home import Home
from itemlint.item import Item
from itemlint.tasks.llm.engine import Engine
from itemlint.tasks.llm.request import Answer, Request

READINGS = 10
SCHEMA = {"type": "object", "properties": {"verdict": {"type": "string", "enum": ["pass", "fail"]}}}


def reading(server_id):
    """Megabytes, sockets and the number of processes: this one, and the engine's second one if it runs."""
    ours = [psutil.Process(), *(child for child in psutil.Process().children() if child.pid != server_id)]
    return sum(p.memory_info().rss for p in ours) / 1e6, sum(len(p.net_connections()) for p in ours), len(ours)


async def soak(calls, url, home, server_id):
    judge = {"model": MODEL, "api_base": url}
    config = Config(judges=[judge], concurrency=CONNECTIONS, engine={"timeout": 10})
    items = [Item(str(number), f"Question {number}? " + "Some words. " * 30) for number in range(calls)]
    readings, done, failed, started = [], 0, 0, time.monotonic()

    async def judge_item(item):
        nonlocal done, failed
        answer = await llm.ask(
            Request(config.judge(), "soak", item.item_id, "Judge.", item.question, dict, 50, SCHEMA)
        )
        done += 1
        failed += not isinstance(answer, Answer)
        if done % (calls // READINGS) == 0:
            readings.append(reading(server_id))
            megabytes, sockets, processes = readings[-1]
            print(
                f"{done:>8,} {megabytes:>6.0f} {sockets:>8} {processes:>10} {time.monotonic() - started:>8.0f}",
                flush=True,
            )

    print("   calls     MB  sockets  processes  seconds")
    async with Engine(config, home) as engine:
        llm = engine.caller(Benchmark(BenchmarkConfig(name="soak", path="soak.jsonl"), items))
        await llm.each(items, judge_item, "calls")
    # From the first reading with as many processes as at the end, and not before the second.
    settled = [each for each in readings[1:] if each[2] == readings[-1][2]]
    print(f"\nMemory at the end is {settled[-1][0] / settled[0][0]:.3f} times that after warming up.")
    print(
        f"At most {max(each[1] for each in readings)} sockets, {reading(server_id)[1]} left. {failed} calls failed."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=30_000)
    calls = parser.parse_args().calls
    print_setting()
    command = [sys.executable, "-m", "tests.support.llm_server", "--latency", str(LATENCY), "--faults", "0.01"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            with tempfile.TemporaryDirectory() as folder:
                asyncio.run(soak(calls, server.stdout.readline().strip(), Home(Path(folder)), server.pid))
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
