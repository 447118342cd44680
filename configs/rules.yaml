# The item-writing rules. They come from education research on multiple-choice items, as BenchMarker
# (arXiv 2602.06221) applies them, and their ids are those of that paper's public labels.
#
# needs     stem: any item. choices: an item with choices. key: an item with exactly one right choice.
# code      How far the check in code is trusted; docs/figures.md has the agreement behind each grade.
#             strong: decides, judge or no judge
#             fair:   decides where there is no judge
#           A rule whose code stays below a kappa of 0.3 has none, and is left to a judge.
# examples  Shown to a judge in calls that cover few rules.
#
# Editing a rule's text changes the prompt: cached replies and calibrations no longer apply.

focused_stem:
  needs: stem
  code: fair
  fails_when: the stem is a sentence to finish, ambiguous or ungrammatical, not one clear question
  examples:
    fails: "Glaciers: (A) move (B) melt"
    passes: "What makes a glacier move? (A) gravity (B) wind"

problem_in_stem:
  needs: choices
  code: fair
  fails_when: only the choices reveal what is being asked
  examples:
    fails: "Which is true? (A) Owls hunt at night (B) Iron floats"
    passes: "When do most owls hunt? (A) at night (B) at noon"

clear_language:
  needs: stem
  code: fair
  fails_when: wording is ambiguous, or relies on a term or context that is not supplied
  passes_when: the meaning is easily inferred
  examples:
    fails: "What did it do to them afterwards? (A) changed them (B) kept them"
    passes: "What does frost do to tomato plants? (A) kills them (B) feeds them"

no_extraneous_info:
  needs: stem
  fails_when: part of the stem could be cut, leaving answer and difficulty unchanged
  passes_when: it is a reading passage, or a case whose details are tested
  examples:
    fails: "Mia loves sailing and owns two cats. What is the capital of Peru?"
    passes: "A sail is 3 m wide and 4 m high. What is the area of the rectangle around it?"

avoid_negatives:
  needs: choices
  code: strong
  fails_when: the question asks for the false or excluded choice (NOT, EXCEPT, incorrect)
  passes_when: the negative is background, or inside a term
  examples:
    fails: "Which of these metals is not magnetic?"
    passes: "A lamp does not light. Which part should be tested first?"

no_fill_in_blank:
  needs: stem
  code: strong
  fails_when: a blank opens or interrupts the stem
  passes_when: the only blank comes last
  examples:
    fails: "The ____ pumps blood through the body."
    passes: "Blood is pumped through the body by the ____."

single_best_answer:
  needs: key
  fails_when: more than one choice is defensible as right
  examples:
    fails: "Which is a fruit? (A, key) pear (B) plum (C) leek"
    passes: "Which is a fruit? (A, key) pear (B) kale (C) leek"

plausible_distractors:
  needs: key
  fails_when: a layperson could rule out a distractor as absurd, off topic or the wrong kind of thing
  passes_when: it is merely unlikely or imprecise
  examples:
    fails: "Which gas do leaves take in? (A, key) carbon dioxide (B) argon (C) a bicycle"
    passes: "Which gas do leaves take in? (A, key) carbon dioxide (B) argon (C) methane"

grammatical_consistency:
  needs: choices
  code: fair
  fails_when: choices differ in grammatical form, or one does not fit the stem's grammar
  passes_when: only their length differs
  examples:
    fails: "A thermostat is used to (A) hold a temperature (B) humidity (C) it is loud"
    passes: "A thermostat is used to (A) hold a temperature (B) dry the air"

no_logical_cues:
  needs: choices
  code: fair
  fails_when: the type or fit of the choices betrays the answer, as when only some are the kind of thing asked for
  examples:
    fails: "Which process forms clouds? (A) condensation (B) a mountain (C) salt"
    passes: "Which process forms clouds? (A) condensation (B) erosion (C) combustion"

avoid_repetition:
  needs: key
  code: fair
  fails_when: the key repeats the stem's content words clearly more than any distractor
  passes_when: the word is an unavoidable name or symbol
  examples:
    fails: "What drives a tidal turbine? (A, key) tidal currents (B) sunlight (C) steam"
    passes: "What drives a tidal turbine? (A, key) sea currents (B) sunlight (C) steam"

no_convergence_cues:
  needs: key
  code: fair
  fails_when: choices recombine parts, and two or more of the key's parts each recur in at least half the distractors
  passes_when: only a template or function words recur
  examples:
    fails: "(A, key) copper and tin (B) copper and lead (C) zinc and tin (D) copper and iron"
    passes: "(A, key) copper and tin (B) gold and lead (C) zinc and iron"

equal_length_options:
  needs: choices
  code: fair
  fails_when: one choice is far longer or shorter than the others (count digits for numbers)
  passes_when: long and short ones are evenly split
  examples:
    fails: "(A) rust (B) heat (C) the slow loss of charge through a damp and cracked casing"
    passes: "(A) rust (B) heat (C) damp"

ordered_options:
  needs: choices
  code: strong
  fails_when: choices are numbers, dates or one phrase with a varying number, and are not ascending
  passes_when: they have no natural order
  examples:
    fails: "(A) 12 days (B) 3 days (C) 30 days"
    passes: "(A) 3 days (B) 12 days (C) 30 days"

no_absolute_terms:
  needs: choices
  code: fair
  fails_when: a choice claims something universally (always, never, only, all)
  passes_when: the word belongs to a fixed phrase
  examples:
    fails: "(A) Volcanoes always erupt in spring (B) Volcanoes form at plate edges"
    passes: "(A) every other week (B) twice a month"

no_vague_terms:
  needs: choices
  code: fair
  fails_when: a choice's meaning rests on a vague word (often, usually, somewhat, may)
  passes_when: a stated criterion defines it
  examples:
    fails: "(A) Bees sometimes swarm (B) Bees swarm in May"
    passes: "(A) Bees swarm once a year (B) Bees swarm in May"

avoid_k_type:
  needs: choices
  code: strong
  fails_when: choices combine other statements ("I and III", "both A and B", "true, false")
  examples:
    fails: "(A) I only (B) I and II (C) II and III"
    passes: "(A) salt and pepper (B) oil and vinegar"

no_all_of_the_above:
  needs: choices
  code: strong
  fails_when: a choice says, in any words, that all the others are right
  passes_when: '"all" is content'
  examples:
    fails: "(A) oak (B) elm (C) each of these"
    passes: "(A) all even numbers (B) the primes"

no_none_of_the_above:
  needs: choices
  code: strong
  fails_when: a choice says that no other is right, or that the answer cannot be determined
  passes_when: '"none" is content'
  examples:
    fails: "(A) 4 (B) 6 (C) none of these"
    passes: "(A) one root (B) two roots (C) no real root"
