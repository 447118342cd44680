-- An input row that was set aside.
create table rejected_rows (
    benchmark varchar, -- The benchmark's name.
    file varchar, -- The file that holds the row.
    line integer, -- Its line, from 1; in a file that has no lines, the record's number.
    reason varchar, -- Why it was set aside.
    raw varchar -- The row as it was read.
);
