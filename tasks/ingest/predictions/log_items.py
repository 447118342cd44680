"""The benchmark that a set of logs was run on, for an audit that names no other."""

from collections import Counter, defaultdict

from itemlint.errors import InputError
from itemlint.item import Item
from itemlint.tasks.ingest.containers.table import rejection, require_mostly_read
from itemlint.tasks.ingest.ids import with_ids
from itemlint.tasks.ingest.items import ItemSet
from itemlint.tasks.ingest.matching import Matcher
from itemlint.tasks.ingest.predictions.run import Run
from itemlint.tasks.ingest.validation import Validator


def items_from_runs(runs: list[Run], validate: Validator) -> ItemSet:
    """Each item as the first log that holds it has it. Later logs are then checked against that for drift."""
    found: list[tuple[str, Item]] = []
    matcher = Matcher()
    used: defaultdict[frozenset[str], Counter[int]] = defaultdict(Counter)
    for run in runs:
        counts = used[frozenset(run.rows["model"].unique())]
        new = [seen for seen in run.seen if seen.full_question and _is_new(seen, matcher, counts, run.in_prompt)]
        matcher.add(new)
        counts.update(map(id, new))
        found += [(run.file, item) for item in new]
    if not found:
        raise InputError(f"{runs[0].file} does not hold the items' text; name the benchmark too, with --benchmark")
    failed = validate([item for _, item in found])
    rejected = [
        rejection(found[n][0], None, reason, found[n][1].full_question) for n, reason in sorted(failed.items())
    ]
    items, warnings = with_ids([item for n, (_, item) in enumerate(found) if n not in failed])
    require_mostly_read(runs[0].file, len(items), rejected)
    return ItemSet(items, rejected, warnings)


def _is_new(seen: Item, matcher: Matcher, used: Counter[int], in_prompt: bool) -> bool:
    match = matcher.match(seen, used, in_prompt)
    if match is None:
        return True
    elsewhere = (seen.item_id, seen.category) != (match.item.item_id, match.item.category)
    if match.difference in ("question", "choices"):
        return not seen.item_id or elsewhere  # without an id, a look-alike may well be another item
    return elsewhere and used[id(match.item)] > 1  # the same model met it twice: the benchmark repeats it
