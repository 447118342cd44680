"""The `speed` part of detectors.py. Each size gets a new process, so that imports and memory are its own."""

import asyncio
import multiprocessing
import random
import resource
import string
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import polars as pl
from detectors_common import load

from itemlint.config.root import Config
from itemlint.tasks.checks.base import Context
from itemlint.tasks.checks.runner import all_checks, makes_calls, run_check


def speed(data):
    for copies in (1, 10):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            n_items, seconds, before, peak = pool.submit(_measure, data, copies).result()
        total = sum(seconds.values())
        print(
            f"{n_items} items, 29 models: {total:.1f} s of CPU, {1000 * total / n_items:.2f} ms an item; "
            f"peak memory {peak:.2f} GB, {before:.2f} GB before the checks"
        )
        print("  " + ", ".join(f"{name} {took:.1f}" for name, took in seconds.items() if took >= 0.05))


def _measure(data, copies):
    context = Context(_grown(load(data, "mmlu_pro"), copies), Config(), None)
    before, seconds = _peak_gigabytes(), {}
    for check in all_checks():
        if check.family in ("shortcut", "label_error", "duplicate") and not makes_calls(check):
            started = time.process_time()
            result = asyncio.run(run_check(check, context))
            seconds[check.name] = time.process_time() - started
            if "error" in result.findings["status"]:
                raise RuntimeError(f"{check.name} failed")
    return len(context.benchmark.items), seconds, before, _peak_gigabytes()


def _grown(bench, copies):
    """Each further copy is enciphered, so that it brings new items and new words."""
    items, predictions = list(bench.items), [bench.predictions]
    for copy in range(1, copies):
        letters = string.ascii_lowercase
        cipher = str.maketrans(letters, "".join(random.Random(copy).sample(letters, len(letters))))
        items += [
            replace(
                item,
                item_id=f"{item.item_id}-{copy}",
                question=item.question.translate(cipher),
                choices=tuple(choice.translate(cipher) for choice in item.choices),
            )
            for item in bench.items
        ]
        predictions.append(bench.predictions.with_columns(pl.col("item_id") + f"-{copy}"))
    return replace(bench, items=items, predictions=pl.concat(predictions))


def _peak_gigabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
