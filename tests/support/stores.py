"""Publishing and reading a home without Prefect."""

from contextlib import closing
from dataclasses import replace

from itemlint.config.file import amend
from itemlint.config.root import Config
from itemlint.tasks.changes.record import record_changes
from itemlint.tasks.review.labels import stored_labels
from itemlint.tasks.warehouse.connection import open_published
from itemlint.tasks.warehouse.store import open_store
from tests.support.build import workspace


def publish(home, *benchmarks, config=None):
    with open_store(home, config or Config(), "audit") as store:
        for bench in benchmarks:
            store.save(workspace(bench))
        store.publish()
    return store.run_id


def publish_audit(home, bench, findings=None, config=None, tables=None, then=None):
    """`findings` is {family: [Finding, ...]}. Returns `then(store)`, called before publishing, or the run id."""
    config = amend(config or Config(), {"benchmarks": [bench.config]})
    with open_store(home, config, "audit") as store:
        bench = replace(bench, labels=[*bench.labels, *stored_labels(store, bench)])
        with closing(workspace(bench, findings, config)) as space:
            space.add(tables or {})
            store.save(space)
        record_changes(store, [bench.name])
        result = then(store) if then else store.run_id
        store.publish()
    return result


def rows(home, sql, *parameters):
    with closing(open_published(home)) as db:
        return db.execute(sql, parameters).fetchall()
