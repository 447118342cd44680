"""The files that audits read, which nothing that is written may change."""

from fnmatch import fnmatch
from pathlib import Path

from itemlint.errors import InputError
from itemlint.tasks.warehouse.readback import Query


def protect_originals(query: Query, path: Path) -> None:
    """Also a new file in a benchmark's folder would change it."""
    target = path.resolve()
    for name, source in query("select benchmark, source from benchmarks where source is not null").iter_rows():
        if target.is_relative_to(Path(source).resolve()) or fnmatch(str(target), str(Path(source).resolve())):
            raise InputError(
                f"{path} is where {name} is read from, and originals are never touched. Choose another."
            )
