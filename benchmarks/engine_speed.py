"""The judge engine against a bare LiteLLM loop and Inspect AI, and its calls and tokens against its own plan.

    python benchmarks/engine_speed.py

Each side is a process of its own, timed at the server. Inspect AI is installed into a temporary environment with
uv, unless --inspect-python names a Python that has inspect-ai and openai.
"""

import argparse
import asyncio
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import DATA
from engine_common import CONNECTIONS, ENVIRONMENT, LATENCY, MODEL, finish_run, print_setting, write_audit

from itemlint.config.file import load_config
from itemlint.config.writing import builtin_rules
from itemlint.flows.plan import plan
from itemlint.home import Home
from itemlint.tasks.llm.estimate import summed
from itemlint.tasks.llm.pricing import count_tokens
from tests.support.llm_server import LLMServer, varied

INSPECT = ("inspect-ai==0.3.298", "openai")
STEADY = (0.5, 0.95)  # The part of a side's calls that is timed.
ONE_PROCESS = """
from itemlint.cli.main import main
from itemlint.tasks.llm import transport
transport.BUSY_SHARE = 99
main()
"""
BARE_LOOP = """
import asyncio, json, sys, litellm
job = json.load(open(sys.argv[1]))
bodies = iter(job["bodies"])
async def work():
    for body in bodies:
        await litellm.acompletion(**{**body, "model": job["model"]}, api_base=job["url"], max_retries=0)
async def main():
    await asyncio.gather(*(work() for _ in range(job["connections"])))
asyncio.run(main())
"""


def measure(name, server, items, run):
    """Prints a row, and returns the side's steady calls/s, items/s, and items/s over the whole process."""
    server.requests.clear()
    cpu, started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.monotonic()
    run()
    cpu, seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu, time.monotonic() - started
    times = [asked.at for asked in server.requests]
    first, last = (int(len(times) * share) for share in STEADY)
    rate = (last - first) / (times[last] - times[first])
    steady = rate * items / len(times)
    print(f"{name:<22}{items:>6}{len(times):>7}{rate:>9.1f}{steady:>9.2f}{seconds:>11.1f}{cpu:>8.1f}", flush=True)
    return rate, steady, items / seconds


def python(program, *arguments):
    subprocess.run([program, *arguments], env=ENVIRONMENT, check=True, stdout=subprocess.DEVNULL)


def install_inspect(folder):
    subprocess.run(["uv", "venv", "-q", "--python", sys.executable, folder], check=True)
    subprocess.run(["uv", "pip", "install", "-q", "--compile-bytecode", "--python", folder, *INSPECT], check=True)
    return folder / "bin" / "python"


def print_spending(requests, billed, planned, items):
    texts = [(a.system, a.user, json.dumps(a.schema, separators=(",", ":")) if a.schema else "") for a in requests]
    tokens = sum(count_tokens(text) for call in texts for text in call)
    print(f"\nPer item: {len(requests) / items:.2f} calls and {tokens / items:,.0f} prompt tokens, schemas too.")
    print(f"Calls: {len(requests):,} sent, {planned['calls_low']:,} to {planned['calls_high']:,} planned.")
    print(f"Prompt tokens: {billed:,} billed, {planned['tokens_low']:,} to {planned['tokens_high']:,} planned.")


def compare(given, server, folder):
    inspect_python = given.inspect_python or install_inspect(folder / "inspect")
    config = write_audit(given.data, given.items, server.url, folder)
    planned = summed(asyncio.run(plan(load_config(config), Home(folder / "home")))).row(0, named=True)

    print(f"{'':<22} items  calls  calls/s  items/s  process s   CPU s")
    ours = measure("itemlint", server, given.items, lambda: finish_run(config, folder / "home"))
    requests, billed = list(server.requests), server.totals["prompt_tokens"]
    alone = measure(
        "itemlint, one process",
        server,
        given.items,
        lambda: python(sys.executable, "-c", ONE_PROCESS, "run", config, "--home", folder / "alone"),
    )
    job = {
        "model": MODEL,
        "url": server.url,
        "connections": CONNECTIONS,
        "bodies": [asked.body for asked in requests],
        "items": (folder / "mmlu.jsonl").read_text("utf-8").split("\n")[: given.inspect_items],
        "rules": [f"Judge the item. It fails if {rule.fails_when}" for rule in builtin_rules().values()],
    }
    (file := folder / "job.json").write_text(json.dumps(job))
    bare = measure("bare LiteLLM loop", server, given.items, lambda: python(sys.executable, "-c", BARE_LOOP, file))
    script = Path(__file__).with_name("engine_inspect.py")
    other = measure("Inspect AI", server, len(job["items"]), lambda: python(inspect_python, script, file))

    print(
        f"\nitems/s: {ours[1] / other[1]:.1f} times Inspect AI's ({ours[2] / other[2]:.1f} for the whole process)."
    )
    print(f"calls/s: {ours[0] / bare[0]:.0%} of the bare loop's, and {alone[0] / bare[0]:.0%} with one process.")
    print_spending(requests, billed, planned, given.items)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--items", type=int, default=1000)
    parser.add_argument("--inspect-items", type=int, default=80)
    parser.add_argument("--inspect-python")
    given = parser.parse_args()
    print_setting()
    with LLMServer(varied, LATENCY) as server, tempfile.TemporaryDirectory() as folder:
        compare(given, server, Path(folder))


if __name__ == "__main__":
    main()
