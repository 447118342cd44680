"""Any published table as a file, with every value as it is."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import duckdb

from itemlint.config.base import require_known
from itemlint.errors import InputError
from itemlint.home import Home
from itemlint.tasks.export.originals import protect_originals
from itemlint.tasks.files import format_of, require_free, writing
from itemlint.tasks.warehouse.connection import open_published
from itemlint.tasks.warehouse.readback import audited, published

_FORMATS = {"parquet": "format parquet", "csv": "format csv, header", "jsonl": "format json"}
_COLUMNS = """
select if(schema_name = 'main', '', 'history.') || table_name, list((column_name, data_type) order by column_index)
from duckdb_columns() where schema_name in ('main', 'history') and not internal group by all
"""


def export_table(home: Home, name: str, path: Path, benchmarks: Sequence[str], force: bool) -> int:
    """Returns the number of rows. In CSV a list is JSON, NULL is nothing, and empty text is two quotes."""
    format = format_of(path, _FORMATS)
    with published(home) as query:
        protect_originals(query, path)
        if benchmarks:
            audited(query, benchmarks)
    require_free(path, force)
    name = name.removeprefix("main.")
    with closing(open_published(home)) as db:
        tables = dict(db.sql(_COLUMNS).fetchall())
        require_known(name, tables, "--table")
        types = dict(tables[name])
        if benchmarks and "benchmark" not in types:
            raise InputError(f"The table {name} is not kept by benchmark; leave --benchmark out.")
        columns = [
            f'to_json("{column}") as "{column}"' if format == "csv" and type.endswith("]") else f'"{column}"'
            for column, type in types.items()
        ]
        select = f"select {', '.join(columns)} from {name} {'where benchmark in $names' if benchmarks else ''}"
        with writing(path) as draft:
            parameters = {"path": str(draft.absolute())} | ({"names": list(benchmarks)} if benchmarks else {})
            try:
                return int(
                    db.execute(f"copy ({select}) to $path ({_FORMATS[format]})", parameters).fetchall()[0][0]
                )
            except duckdb.IOException as error:
                raise OSError(str(error)) from None
