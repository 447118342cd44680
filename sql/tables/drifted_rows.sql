-- A model's answer to another version of an item than the benchmark's.
create table drifted_rows (
    benchmark varchar, -- The benchmark's name.
    model varchar, -- The model's name.
    item_id varchar, -- The item, as in items.
    file varchar, -- The file that holds the row.
    line integer, -- Its line, from 1; in a file that has no lines, the record's number.
    difference varchar, -- What differs: question, choices or key.
    in_log varchar, -- That part as the model's run had it.
    in_benchmark varchar, -- That part as the benchmark has it.
    joined boolean -- True where only the key differs and the answer is known, which is then scored against the benchmark's key.
);
