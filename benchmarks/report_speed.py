"""What the report of MMLU-Pro costs to write, open and filter, and the same with ten times the items."""

import argparse
import shutil
import sys
import tempfile
import time
from contextlib import closing
from itertools import pairwise
from pathlib import Path

from common import DATA, ITEMLINT, ROOT, measure, print_hardware
from playwright.sync_api import sync_playwright

from itemlint.home import Home
from itemlint.tasks.report.build import build_report
from itemlint.tasks.warehouse.connection import connect

sys.path.insert(0, str(ROOT))
from tests.support.browser import QUIET_FLAGS, find_chromium


def multiplied(home, root, times):
    """A copy of the store in which every item is there `times` times."""
    copy = Home(root)
    root.mkdir()
    shutil.copyfile(home.database, copy.database)
    with closing(connect(copy.database)) as db:
        for table in ("items", "item_flaws", "findings", "predictions"):
            copies = f"select t.* replace (item_id || '.' || n as item_id) from {table} t, range(1, {times}) r(n)"
            db.execute(f"insert into {table} {copies}")
    return copy


def in_browser(chromium, path):
    """Seconds of CPU on the page's main thread: to open it, to filter, for the first search and for the next."""
    with closing(chromium.new_page()) as page:
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        steps = (
            lambda: page.goto(path.as_uri(), timeout=300_000),
            lambda: page.select_option("[name=flaw]", "writing"),
            lambda: page.fill("[name=search]", "energy"),
            lambda: page.fill("[name=search]", "energy of"),
        )
        totals = [0.0]
        for step in steps:
            step()
            page.locator(".item").first.wait_for()
            metrics = session.send("Performance.getMetrics")["metrics"]
            totals.append(next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration"))
        return [after - before for before, after in pairwise(totals)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--home", type=Path, help="an audit to use, in place of a new one of MMLU-Pro")
    given = parser.parse_args()
    if not find_chromium():
        sys.exit("This needs Chromium on PATH.")
    print_hardware()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        home = Home.at(given.home or Path(folder) / "audit")
        if not given.home:
            data = given.data / "mmlu_pro"
            files = ["--benchmark", data / "items.jsonl", "--predictions", data / "predictions.parquet"]
            measure([*ITEMLINT, "run", *files, "--home", home.root])
        chromium = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET_FLAGS)
        print("Seconds of CPU\nsize       MB   write    open  filter  search   again")
        for times in (1, 10):
            copy = multiplied(home, Path(folder) / str(times), times)
            started = time.process_time()
            path = build_report(copy)
            figures = [time.process_time() - started, *in_browser(chromium, path)]
            print(f"{times:>3}x {path.stat().st_size / 1e6:8.1f}" + "".join(f"{figure:8.2f}" for figure in figures))
        chromium.close()


if __name__ == "__main__":
    main()
