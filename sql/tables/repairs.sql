-- A model's attempt at rewriting an item, and whether it passed its audit. The item itself is never changed.
create table repairs (
    run_id varchar, -- The run of `itemlint repair`, as in runs.
    benchmark varchar, -- The benchmark's name.
    item_id varchar, -- The original, as in items.
    content_hash varchar, -- The original as the model saw it. The rewrite lapses when that is edited.
    mode varchar, -- fix, distractors or bloom.
    target varchar[], -- For fix, the flaws or checks to be rid of.
    attempt integer, -- From 1. A later one was told why the one before it was rejected.
    status varchar, -- accepted; rejected; unverified where a call failed or was put off; skipped where no check sees the flaw, or a person has corrected the key.
    reason varchar, -- Why.
    question varchar, -- The rewritten stem. NULL where the model gave no rewrite.
    choices varchar[], -- The rewritten choices.
    answer varchar, -- The rewritten key's letter.
    flags_gone varchar[], -- The checks that flagged the original in its audit, and do not flag the rewrite.
    writer varchar, -- The model that wrote it.
    solver varchar -- The model that answered it without seeing the key.
);
