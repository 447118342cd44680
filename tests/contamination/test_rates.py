from itemlint.tasks.corpus.match import Match
from itemlint.tasks.corpus.results import Tally
from itemlint.tasks.corpus.scan import ShardResult
from itemlint.tasks.corpus.shards import Shard
from tests.support import build


def test_a_corpus_that_was_read_in_part_gives_no_rate():
    """Only the items that were found have a verdict then, so the rate would be 100%."""
    bench, tally = build.benchmark([build.item(n) for n in range(10)]), Tally()
    found = {(bench.name, "0"): Match(1.0, 1.0, 4, 1, "text", None, "a copy")}
    tally.add(Shard("cut.gz", "cut.gz", 1, ()), ShardResult(found, error="truncated"))
    space = build.workspace(bench, {"contamination": list(tally.findings(bench.name, bench.items))})
    assert space.query("select distinct n_checked, rate from flaw_rates").rows() == [(0, None)]
    assert space.table("item_flaws")["contamination"].to_list() == [True] + [None] * 9
