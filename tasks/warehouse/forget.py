"""Taking a benchmark out of the published tables, which otherwise keep its last audit for ever."""

from collections.abc import Sequence

from itemlint.config.root import Config
from itemlint.home import Home
from itemlint.tasks.warehouse.readback import published, require_audited
from itemlint.tasks.warehouse.store import open_store

_KNOWN = "select benchmark from benchmarks union select benchmark from benchmark_runs order by all"


def forget_benchmarks(home: Home, names: Sequence[str]) -> None:
    with published(home) as query:
        require_audited(names, query(_KNOWN)["benchmark"].to_list())
    with open_store(home, Config(), "forget") as store:
        for name in names:
            store.forget(name)
        store.publish(message=f"Deleted the audits of {', '.join(names)}.")
