-- Two models' answers to an open-ended item, as the pairwise judge saw them in both orders.
create table pairwise_verdicts (
    benchmark varchar, -- The benchmark's name.
    item_id varchar, -- The item, as in items.
    model_a varchar, -- The first of the two models by name.
    model_b varchar, -- The other.
    judge varchar, -- The judge's name.
    status varchar, -- agreed, disagreed, identical (the same text, which is not judged), error or unchecked.
    outcome varchar, -- a, b or tie where both orders agreed. Only these verdicts count.
    with_a_first varchar, -- The verdict when model_a's answer was shown first: a, b or tie.
    with_b_first varchar, -- The verdict when model_b's answer was shown first: a, b or tie.
    length_a integer, -- Characters in model_a's answer.
    length_b integer, -- Characters in model_b's answer.
    evidence varchar, -- The judge's reasons, or why there is no verdict.
    request_hashes varchar[] -- The calls behind the verdict; see calls.
);
