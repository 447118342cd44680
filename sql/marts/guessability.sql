-- How often the key is found from the choices alone, by one method, beside what chance would give.
create table guessability (
    benchmark varchar, -- The benchmark's name.
    method varchar, -- classifier (cross-validated, no LLM), judge:NAME or panel:NAMES.
    n_items integer, -- The items guessed. The classifier counts a group of duplicates once.
    accuracy double, -- The share guessed right; for a panel, by more than half of its judges.
    ci_low double, -- The lower end of the 95% Wilson interval of accuracy.
    ci_high double, -- The upper end.
    chance double, -- The accuracy that the same guesses would have against random keys.
    p_value double, -- One-sided test of accuracy against chance.
    guessable boolean, -- p_value is below 0.001.
    shortcut_rate double, -- The share of these items that the method flags.
    shortcut_rate_by_chance double -- For judges, the shortcut_rate that lucky guesses alone would give if no guessed question matched. NULL for the classifier, which flags only what luck cannot explain.
);

insert into guessability by name
select
    benchmark,
    method,
    n_items,
    n_right / n_items as accuracy,
    wilson_low(n_right, n_items) as ci_low,
    wilson_high(n_right, n_items) as ci_high,
    chance,
    p_value,
    guessable,
    shortcut_rate,
    shortcut_rate_by_chance
from guess_tallies;
