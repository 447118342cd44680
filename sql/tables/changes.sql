-- A difference between a benchmark's audit in a run and its previous audit. A run that changed nothing adds no row.
create table changes (
    run_id varchar, -- The run, as in runs.
    benchmark varchar, -- The benchmark's name.
    previous_run_id varchar, -- The run of the audit that it is compared with. NULL for a first audit.
    kind varchar, -- first_audit; item_added, item_edited, item_removed, items_renamed; flaw_new, flaw_gone, flaw_unknown (no longer checked); rank_moved; or judge_changed, checks_changed, labels_changed, predictions_changed, settings_changed, version_changed.
    cause varchar, -- benchmark, judge (its model or prompt), checks (what was checked), labels, predictions, settings, sources (a corpus or the web), version or unknown. Where several changed at once they are joined by +.
    item_id varchar, -- The item, as in items; for a removed one, as in history.items.
    subject varchar, -- The flaw, family, model or config key that the row is about.
    subset varchar, -- For a rank, the leaderboard's subset. A move that only repeats the one on all items has no row.
    before varchar, -- The value in the previous audit.
    after varchar, -- The value now.
    message varchar -- The change in a sentence.
);
