"""The item browser's data, as JSON that is safe inside a script element.

Most findings say the same of thousands of items, so each kind of finding is listed once and items refer to it.
"""

import json
from collections.abc import Iterator, Mapping
from importlib.resources import files

from markupsafe import Markup

from itemlint.tasks.report.changes import LATEST_CHANGES
from itemlint.tasks.report.rows import rows
from itemlint.tasks.report.words import FLAWS
from itemlint.tasks.warehouse.connection import Connection

# Neither side then holds all the text in one string, which a browser caps at 512 MB.
ITEMS_PER_BLOCK = 2000

_LOOKUPS = f"""
    create or replace temporary view latest_changes as from {LATEST_CHANGES};

    create or replace temporary view words as
    select *, if(status in ('unchecked', 'error'), evidence, null) as reason
    from (
        select *, true as decides from findings
        union all by name
        select *, false as decides from outranked_findings where status = 'flagged'
    );

    create or replace temporary table kinds as
    select *, row_number() over (order by family, check_id, model, status, source, decides, reason) - 1 as id
    from (select distinct family, check_id, model, status, source, is_flaw, decides, reason from words);

    create or replace temporary table models as
    select model, row_number() over (order by model) - 1 as id from (select distinct model from predictions);
"""


def item_blocks(db: Connection, rule_texts: Mapping[str, str]) -> Iterator[Markup]:
    """First what the items refer to, then the items, a block at a time."""
    db.execute(_LOOKUPS)
    legend = {
        "flaws": [{"id": flaw, "title": words.title} for flaw, words in FLAWS.items()],
        "rules": rule_texts,
        "kinds": [vars(kind) for kind in rows(db, "select * exclude (id) from kinds order by id")],
        "models": [row.model for row in rows(db, "from models order by id")],
    }
    yield _inert(json.dumps(legend, ensure_ascii=False))
    result = db.execute((files("itemlint.tasks.report") / "items.sql").read_text("utf-8"))
    while block := result.fetchmany(ITEMS_PER_BLOCK):
        yield _inert("[" + ",\n".join(item for (item,) in block) + "]")


def _inert(data: str) -> Markup:
    """Only a `<` can end a script element or open a comment in it, and in JSON it occurs only within strings."""
    return Markup(data.replace("<", "\\u003c"))
