-- A verdict that `itemlint review import` read from a sheet. The latest on an item and check stands, until the item is edited.
create table reviews (
    run_id varchar, -- The import, as in runs.
    benchmark varchar, -- The benchmark's name.
    item_id varchar, -- The item, as in items at that time.
    content_hash varchar, -- The item as the person saw it.
    family varchar, -- contamination, shortcut, writing, label_error or duplicate.
    check_id varchar, -- The check or writing rule. A verdict on a whole flaw has the family's name.
    flagged boolean, -- Whether the item has the flaw. NULL withdraws an earlier verdict.
    corrected_answer varchar, -- The right key, in the form of items.answer.
    note varchar, -- What the person wrote.
    file varchar, -- The sheet.
    line integer -- Its row.
);
