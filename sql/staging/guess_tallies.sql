-- How a way of guessing from the choices did. The columns are described in guessability.
create table guess_tallies (
    benchmark varchar, -- The benchmark's name.
    method varchar, -- The guesser.
    n_items integer, -- The items guessed.
    n_right double, -- The right guesses. A tie shares the credit.
    chance double, -- The accuracy of a blind guess.
    p_value double, -- Against chance.
    guessable boolean, -- Significantly above chance.
    shortcut_rate double, -- The share of items flagged.
    shortcut_rate_by_chance double -- The most that luck would flag.
);
