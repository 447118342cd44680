-- A benchmark with ranked models: whether its winner survives the audit. It sums up fix_ladder.
create table ladder_verdicts (
    benchmark varchar, -- The benchmark's name.
    margin double, -- The lead that makes a winner, as a fraction.
    winner varchar, -- The winner with no fixes, or tie.
    audited_winner varchar, -- The winner with every fix, or tie.
    audited_fixes varchar, -- Those fixes, as in fix_ladder. none where the audit found nothing to fix.
    n_audited integer, -- Items left with every fix.
    verdict varchar, -- robust where the two outcomes agree, else artifact.
    smallest_fixes varchar[], -- The smallest sets of fixes that change the outcome, as in fix_ladder. Empty where none does.
    unchecked_flaws varchar[], -- Flaws that are known for no ranked item, or whose checks were cut short on most. The verdict says nothing about them.
    reason varchar -- Why there is no verdict.
);
