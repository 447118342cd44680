-- An item.
create table items (
    benchmark varchar, -- The benchmark's name.
    item_id varchar, -- The file's own id where it has a unique one, else derived from the content.
    category varchar, -- The subject or subtask.
    passage varchar, -- The text that the stem refers to, where the file keeps it apart.
    question varchar, -- The stem.
    choices varchar[], -- The choices as written. Empty for an open-ended item.
    answer varchar, -- The key's letter (A,D for several; NULL for none), or an open-ended item's reference answer.
    content_hash varchar, -- Changes when the passage, stem, choices or key do.
    position integer -- The item's place in the benchmark, from 1.
);
