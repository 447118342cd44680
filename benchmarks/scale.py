"""The whole command on MMLU-Pro: against an empty Prefect flow, at ten times the size, and over many nights.

uv run python benchmarks/scale.py [--parts start first larger nights]
"""

import argparse
import json
import os
import random
import statistics
import sys
import tempfile
from pathlib import Path

import polars as pl
from common import DATA, ITEMLINT, measure, print_hardware

from itemlint.cli.prefect_server import LOOPBACK, TEMPORARY, PrefectServer, free_port
from itemlint.cli.runtime import use_home
from itemlint.home import Home
from itemlint.tasks.warehouse.readback import published, stored_config

EMPTY_FLOW = "from prefect import flow\nflow(lambda: None, name='empty')()"
NIGHTS = """
import asyncio, sys
from itemlint.config.root import Config
from itemlint.flows.audit import audit
for _ in range(int(sys.argv[3])):
    asyncio.run(audit(Config.model_validate_json(sys.argv[1]), sys.argv[2]))
"""
PARTS = ("first", "start", "larger", "nights")


def audit(data, home):
    files = ["--benchmark", data / "items.jsonl", "--predictions", data / "predictions.parquet"]
    return measure([*ITEMLINT, "run", *files, "--name", "mmlu_pro", "--home", home])


def repeat_audit(home, nights):
    """The home's audit again and again. One process and one server, which saves the start-ups and no bytes."""
    folder = Home(home)
    with published(folder) as query:
        config = stored_config(query, "mmlu_pro")
    use_home(folder)
    server = PrefectServer(folder, LOOPBACK, free_port(), TEMPORARY)
    os.environ["PREFECT_API_URL"] = f"{server.url}/api"
    server.wait_until_ready()
    measure([sys.executable, "-c", NIGHTS, config.model_dump_json(), home, nights], interval=5)
    server.stop()


def empty_flow(home):
    env = {"PREFECT_HOME": str(home), "PREFECT_SERVER_EPHEMERAL_ENABLED": "true"}
    return measure(
        [sys.executable, "-c", EMPTY_FLOW], env | {"PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "120"}
    )


def enlarge(data, folder, times):
    """Copies whose words are shuffled, so that they are new items of the same size and not duplicates."""
    folder.mkdir()
    items = [json.loads(line) for line in (data / "items.jsonl").read_text("utf-8").split("\n") if line]
    chance, step = random.Random(0), max(item["question_id"] for item in items) + 1
    words = [word for item in items for word in item["question"].split()]

    def reworded(text):
        return " ".join(chance.choice(words) if chance.random() < 0.5 else word for word in text.split(" "))

    with (folder / "items.jsonl").open("w") as file:
        for copy in range(times):
            for item in items:
                changed = {"question": reworded(item["question"]), "options": list(map(reworded, item["options"]))}
                row = item | (changed if copy else {}) | {"question_id": item["question_id"] + copy * step}
                print(json.dumps(row), file=file)
    answers = pl.read_parquet(data / "predictions.parquet")
    copies = [answers.with_columns(pl.col("id").cast(pl.Int64) + copy * step) for copy in range(times)]
    pl.concat(copies).write_parquet(folder / "predictions.parquet")
    return folder


def megabytes(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def show(name, measured, against=None):
    ratio = f"{measured.seconds / against.seconds:6.2f}x" if against else " " * 7
    print(f"{name:<44}{measured.seconds:7.1f} s {ratio} {measured.peak_gb:6.2f} GB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--nights", type=int, default=30)
    given = parser.parse_args()
    data = given.data / "mmlu_pro"
    print_hardware()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        home = scratch / "home"
        # Prefect creates its database on a first run, so each side is compared with the same state of the other.
        cold = empty_flow(scratch / "prefect") if "first" in given.parts else None
        first = audit(data, home)
        size = megabytes(home)
        show("first audit, new home", first, cold)
        if cold:
            show("empty flow, new home", cold)
            show("empty flow, again", warm := empty_flow(scratch / "prefect"))
            show("unchanged night", audit(data, home), warm)
        if "start" in given.parts:
            for arguments in (
                ["--help"],
                ["sql", "--home", home, "from flaw_rates"],
                ["preview", given.data / "benchmarks" / "mmlu.jsonl"],
            ):
                seconds = statistics.median(measure([*ITEMLINT, *arguments]).seconds for _ in range(5))
                print(f"{f'itemlint {arguments[0]}, median of 5':<44}{seconds:7.2f} s", flush=True)
        if "larger" in given.parts:
            show(
                "ten times the items, new home", audit(enlarge(data, scratch / "x10", 10), scratch / "large"), first
            )
        if "nights" in given.parts:
            repeat_audit(home, given.nights - ("first" in given.parts))
            after = megabytes(home)
            print(f"{given.nights} unchanged nights: {size:.1f} MB to {after:.1f} MB, {after / size - 1:+.1%}")


if __name__ == "__main__":
    main()
