"""Prints a script that builds a small store: `python -m tests.warehouse.dump_format HOME > formats/N.sql`.

Run it once for each new format, on a home with two or more audits. The script of a released format never changes.
"""

import sys
from pathlib import Path

from itemlint.home import Home
from itemlint.tasks.warehouse.connection import open_published

ROWS = 2


def main():
    print("-- A store as its format's release wrote it, cut to a few rows a table. Written by dump_format.py.")
    print("create schema archive;\ncreate schema history;")
    with open_published(Home.at(sys.argv[1])) as db:
        tables = "select schema_name || '.' || table_name, sql from duckdb_tables() order by all"
        for name, definition in db.sql(tables).fetchall():
            print(definition)
            for row in db.sql(f"select columns(*)::varchar from {name} order by all limit {ROWS}").fetchall():
                cells = ("null" if cell is None else "'" + cell.replace("'", "''") + "'" for cell in row)
                print(f"insert into {name} values ({', '.join(cells)});".replace(str(Path.cwd()), "/project"))


if __name__ == "__main__":
    main()
