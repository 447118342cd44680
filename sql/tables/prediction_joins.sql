-- A model whose answers were read from files: how its rows met the benchmark's items.
create table prediction_joins (
    benchmark varchar, -- The benchmark's name.
    model varchar, -- The model's name.
    n_rows integer, -- Rows read: the sum of matched, drifted and unmatched.
    n_matched integer, -- Rows for an item just as the benchmark has it.
    n_drifted integer, -- Rows for another version of an item; see drifted_rows.
    n_unmatched integer, -- Rows for no item of the benchmark. They are left out.
    n_missing integer, -- Items for which no row was joined.
    n_unparsed integer -- Joined rows from which no answer could be read. They count as wrong.
);
