"""Publishing and reading a home without Prefect."""

from contextlib import closing

from itemlint.config.root import Config
from itemlint.tasks.warehouse.connection import open_published
from itemlint.tasks.warehouse.store import open_store
from tests.support.build import workspace


def publish(home, *benchmarks, config=None):
    with open_store(home, config or Config(), "audit") as store:
        for bench in benchmarks:
            store.save(workspace(bench))
        store.publish()
    return store.run_id


def rows(home, sql, *parameters):
    with closing(open_published(home)) as db:
        return db.execute(sql, parameters).fetchall()
