"""Writes docs/tables.md and docs/config.md from the code: `uv run python docs/generate.py`."""

import inspect
import json
from collections.abc import Iterator
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from itemlint.config.root import Config
from itemlint.tasks.warehouse import schema
from itemlint.tasks.warehouse.connection import connect

NOTICE = "<!-- Written by docs/generate.py. Edit {source}, then run it again. -->"

TABLES_INTRO = """\
Schema `main` holds each benchmark's latest finished audit, so a query needs no run id. Schema `history` has the
same tables for every run that is kept, with a `run_id`. Tables that have a `run_id` in `main` are logs, which runs
append to. Schema `archive` is internal. Rates and accuracies are fractions from 0 to 1.

[sql/queries/](../sql/queries) holds common questions: `itemlint sql - < sql/queries/worst_items.sql`."""

CONFIG_INTRO = """\
One YAML file describes an audit. Paths are relative to it, and an unknown key is an error. A list of one may be
written as its only member, a benchmark as its path, and a model as its name. API keys are never in the file: they
come from the environment. [The bundled example](../configs/example/audit.yaml) is a starting point."""

_TYPE_NAMES = {str: "text", int: "integer", float: "number", bool: "true or false"}


def tables_page() -> str:
    """From a real database, so that the page says what a client would find."""
    with connect() as db:
        schema.upgrade(db, Path("memory"))
        tables = db.sql(
            """
            with relations as (
                select schema_name, table_name, comment from duckdb_tables()
                union all
                select schema_name, view_name, comment from duckdb_views() where not internal
            )
            select
                table_name,
                relations.comment,
                list([column_name, data_type, columns.comment] order by column_index)
            from relations
            join duckdb_columns() as columns using (schema_name, table_name)
            where schema_name = 'main'
            group by table_name, relations.comment
            order by table_name
            """
        ).fetchall()
    parts = ["# Tables", NOTICE.format(source="the files under sql/"), TABLES_INTRO]
    parts.append(" · ".join(f"[{name}](#{name})" for name, _, _ in tables))
    for name, comment, columns in tables:
        rows = [(f"`{column}`", kind.lower(), meaning) for column, kind, meaning in columns]
        parts += [f"## {name}", comment, _table(("column", "type", "meaning"), rows)]
    return "\n\n".join(parts) + "\n"


def config_page() -> str:
    parts = ["# Config", NOTICE.format(source="the models in core/config/"), CONFIG_INTRO]
    parts += _sections(Config, "", set())
    return "\n\n".join(parts) + "\n"


def _sections(model: type[BaseModel], path: str, seen: set[type]) -> Iterator[str]:
    seen.add(model)
    yield f"## {path or 'Top level'}"
    if path and model.__doc__:
        yield inspect.cleandoc(model.__doc__)
    rows = [
        (f"`{key}`", _type(field.annotation), _default(field), _meaning(f"{path}.{key}".lstrip("."), field))
        for key, field in model.model_fields.items()
    ]
    yield _table(("key", "type", "default", "meaning"), rows)
    for key, field in model.model_fields.items():
        for inner in _models(field.annotation):
            if inner not in seen or not path:
                yield from _sections(inner, f"{path}.{key}".lstrip("."), seen)


def _models(annotation: Any) -> list[type[BaseModel]]:
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        return [annotation]
    return [model for argument in get_args(annotation) for model in _models(argument)]


def _type(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _type(arguments[0])
    if origin is Literal:
        return ", ".join(f"`{value}`" for value in arguments)
    if origin in (Union, UnionType):
        return " or ".join(_type(argument) for argument in arguments if argument is not NoneType)
    if origin in (list, tuple):
        return f"list of {_type(arguments[0])}"
    return _TYPE_NAMES.get(annotation, "mapping")


def _default(field: FieldInfo) -> str:
    default = field.get_default(call_default_factory=True)
    if field.is_required() or isinstance(default, BaseModel) or default in (None, [], {}):
        return ""
    return f"`{json.dumps(default)}`"


def _meaning(path: str, field: FieldInfo) -> str:
    if not field.description and not _models(field.annotation):
        raise ValueError(f"the config key {path} has no docstring")
    return field.description or f"See [{path}](#{path.replace('.', '')})."


def _table(header: tuple[str, ...], rows: list[Any]) -> str:
    lines = [header, ("---",) * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(" ".join(c.split()).replace("|", "\\|") for c in line) + " |" for line in lines
    )


PAGES = {"tables.md": tables_page, "config.md": config_page}

if __name__ == "__main__":
    for file_name, page in PAGES.items():
        Path(__file__).with_name(file_name).write_text(page(), "utf-8")
