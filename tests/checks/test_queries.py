"""The example queries that list findings."""

from importlib.resources import files

import pytest

from itemlint.finding import Finding, Label
from tests.support.build import benchmark, item, workspace


@pytest.mark.parametrize("name", ["likely_wrong_keys", "worst_items"])
def test_an_item_that_a_person_cleared_is_not_listed(name):
    bench = benchmark([item("a"), item("b")], labels=[Label("a", "label_error", "label_error", False)])
    space = workspace(bench, {"label_error": [Finding(item_id, "suspect_key", "flagged") for item_id in "ab"]})
    query = (files("itemlint.sql") / "queries" / f"{name}.sql").read_text("utf-8")
    assert space.query(query)["item_id"].to_list() == ["b"]
