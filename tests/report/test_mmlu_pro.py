"""The report of a real benchmark at its full size."""

import pytest
from playwright.sync_api import expect

from itemlint.config.benchmark import BenchmarkConfig
from itemlint.home import Home
from itemlint.tasks.checks.shortcut import choice_cue
from itemlint.tasks.ingest.load import load_benchmark
from itemlint.tasks.report.build import build_report
from itemlint.tasks.stats.compute import add_statistics
from itemlint.tasks.warehouse.workspace import Workspace
from tests.report.stores import CONFIG, publish, visit
from tests.support import build


@pytest.fixture(scope="module")
def path(shared_data, tmp_path_factory):
    """Of the checks, only the one that finds the leak is run: the others would treble the time."""
    root, data = tmp_path_factory.mktemp("home"), shared_data / "mmlu_pro"
    files = {"path": str(data / "items.jsonl"), "predictions": str(data / "predictions.parquet")}
    bench = load_benchmark(BenchmarkConfig(name="mmlu_pro", **files), Home(root))
    result = build.check_result(choice_cue.CHECK, bench, CONFIG)
    space = Workspace(bench.name, CONFIG)
    space.add_inputs(bench)
    space.add({"raw_findings": result.findings, **result.tables})
    space.build_marts()
    add_statistics(space, bench, CONFIG)
    return build_report(publish(root, space))


def test_the_whitespace_leak_can_be_found_and_seen(path, page):
    with visit(page, path):
        expect(page.locator("#matches")).to_have_text("1–25 of 12,032 items")
        page.get_by_role("link", name="leading_space").click()
        expect(page.locator("#matches")).to_have_text("1–25 of 470 items")
        page.locator(".item > summary").first.click()
        item = page.locator(".item[open]")
        expect(item.locator(".choice .space")).to_have_count(1)
        expect(item.locator(".choice.key .space")).to_be_visible()
        expect(item.locator(".finding.flagged")).to_contain_text("starts with a space")
