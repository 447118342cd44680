-- A benchmark, as its latest audit read it.
create table benchmarks (
    benchmark varchar, -- The benchmark's name.
    source varchar, -- The path or dataset that the items came from. NULL where they came from evaluation logs.
    revision varchar, -- The commit that a Hub dataset was pinned to.
    origin varchar, -- Who wrote the items: exam, crowdsourced, generated or expert.
    n_items integer, -- Items read.
    n_rejected integer, -- Input rows set aside; see rejected_rows.
    n_items_rejected integer -- Those of them that were meant as items, and not as predictions or labels.
);
