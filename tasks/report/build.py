"""Writes the report: one HTML file that needs no network."""

from contextlib import closing
from pathlib import Path

import duckdb

from itemlint.errors import StoreError
from itemlint.home import Home
from itemlint.tasks.files import writing
from itemlint.tasks.report.page import render
from itemlint.tasks.warehouse.connection import open_published, require_published
from itemlint.tasks.warehouse.lock import claim


def build_report(home: Home) -> Path:
    """Readers see the old report or the new one, never a part. Writers take turns, so the newest tables win."""
    require_published(home)
    with claim(home.work / "report.lock", wait_seconds=-1), closing(open_published(home)) as db:
        try:
            with writing(home.report, StoreError) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
                file.writelines(render(db))
        except (duckdb.CatalogException, duckdb.BinderException) as error:
            raise StoreError(
                f"{home.database} was not written by this version of itemlint ({str(error).splitlines()[0]}). "
                "Run `itemlint run` to bring it up to date, or check --home."
            ) from None
    return home.report
