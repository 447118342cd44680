"""Writes the report: one HTML file that needs no network."""

import os
import secrets
from contextlib import closing, suppress
from pathlib import Path

import duckdb

from itemlint.errors import StoreError
from itemlint.home import Home
from itemlint.tasks.report.page import render
from itemlint.tasks.warehouse.connection import open_published


def build_report(home: Home) -> Path:
    """Readers see the old report or the new one, never a part."""
    draft = home.report.with_name(f".{secrets.token_hex(4)}.draft")
    with closing(open_published(home)) as db:
        try:
            draft.parent.mkdir(exist_ok=True)
            with draft.open("w", encoding="utf-8", newline="\n") as file:
                file.writelines(render(db))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(home.report)
        except OSError as error:
            raise StoreError(f"Cannot write {home.report}: {error.strerror}.") from None
        except (duckdb.CatalogException, duckdb.BinderException) as error:
            raise StoreError(
                f"{home.database} was not written by this version of itemlint ({str(error).splitlines()[0]}). "
                "Run `itemlint run` to bring it up to date, or check --home."
            ) from None
        finally:
            with suppress(OSError):
                draft.unlink()
    return home.report
