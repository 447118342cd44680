"""Publishing and reading a home without Prefect."""

from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from itemlint.config.file import amend
from itemlint.config.root import Config
from itemlint.tasks.changes.record import record_changes
from itemlint.tasks.review.labels import stored_labels
from itemlint.tasks.warehouse import schema
from itemlint.tasks.warehouse.connection import connect, open_published
from itemlint.tasks.warehouse.store import open_store
from tests.support.build import workspace


@cache
def _empty_store():
    with TemporaryDirectory() as folder:
        with connect(path := Path(folder) / "empty.duckdb") as db:
            schema.upgrade(db, path)
        return path.read_bytes()


def quick_store(home, config, kind="audit"):
    """`open_store`, less the half second that creating the tables takes."""
    if not home.database.exists():
        home.root.mkdir(parents=True, exist_ok=True)
        home.database.write_bytes(_empty_store())
    return open_store(home, config, kind)


def publish(home, *benchmarks, config=None):
    with quick_store(home, config or Config()) as store:
        for bench in benchmarks:
            store.save(workspace(bench))
        store.publish()
    return store.run_id


def publish_audit(home, bench, findings=None, config=None, tables=None, then=None):
    """`findings` is {family: [Finding, ...]}. Returns `then(store)`, called before publishing, or the run id."""
    config = amend(config or Config(), {"benchmarks": [bench.config]})
    with quick_store(home, config) as store:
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
