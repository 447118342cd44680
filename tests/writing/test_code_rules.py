import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from itemlint.config.writing import builtin_rules
from itemlint.tasks.checks.writing.by_code import IN_CODE
from itemlint.tasks.checks.writing.wording import Wording
from tests.support.build import item

ASK = "Which metal melts first?"
METALS = "tin | iron | gold | zinc"

# By rule: (fails, stem, choices). The first choice is the key, unless a * marks another.
CASES = {
    "focused_stem": [
        (True, "The longest river in Asia is the", METALS),
        (True, "Bronze is made mostly of:", METALS),
        (True, "The price of the ring is?", METALS),
        (True, "A smith heats four bars. What would be the", METALS),
        (True, "How to polish a pan.", METALS),
        (False, ASK, METALS),
        (False, "A bar weighs 3 kg. Calculate its volume.", METALS),
        (False, "A bar weighs 3 kg. (a) Find its volume.", METALS),
        (False, "Which of these is an alloy:", METALS),
        (False, "Tin melts before iron.", "True | False"),
        (False, "The ____ melts first.", METALS),
    ],
    "problem_in_stem": [
        (True, "Which of the following statements is true?", METALS),
        (True, "Glaciers", METALS),
        (True, "When a smith leaves a bar in the fire overnight, the bar", METALS),
        (False, "The metal that is mixed with copper to make bronze is", METALS),
        (False, "Which of the following is a metal?", METALS),
        (False, "3 + 4 =", "6 | 7"),
    ],
    "clear_language": [
        (True, "Which metal<br> melts first?", METALS),
        (True, "Which is the the softest?", METALS),
        (True, "According to the lecture, which melts first?", METALS),
        (True, "A smith heats a bar. she", METALS),
        (False, "According to the author of Walden, what is wealth?", METALS),
    ],
    "avoid_negatives": [
        (True, "Which of these is not magnetic?", METALS),
        (True, "All of these rust EXCEPT", METALS),
        (True, "Each of these is mined in Peru, except:", METALS),
        (True, "A smith has four bars. Which claim is false?", METALS),
        (True, "Which metal doesn't rust?", METALS),
        (True, "Bronze does not contain", METALS),
        (True, "Which is least likely to rust?", METALS),
        (False, "A lamp does not light. Which metal has melted?", METALS),
        (False, "If the bar is not heated, which metal bends?", METALS),
        (False, "Which metal is non-toxic?", METALS),
        (False, "Which metal has at least two isotopes?", METALS),
        (False, "How many bars are NOT gold?", "1 | 2"),
        (False, "Why does gold not rust?", METALS),
        (False, "True or false: tin is a metal?", "True | False"),
        (False, "What is the false positive rate?", METALS),
    ],
    "no_fill_in_blank": [
        (True, "____ melts first.", METALS),
        (True, "Cans are lined with _ to stop rust.", METALS),
        (True, "Bronze is ___ and ___.", METALS),
        (False, "The first to melt is ____.", METALS),
        (False, "The first to melt is ____ (choose one).", METALS),
        (False, "What does __init__ return for x_1 and $a_{2}$?", METALS),
    ],
    "grammatical_consistency": [
        (True, ASK, "tin | it is too hot | gold"),
        (True, "A furnace is used to", "melt the ore | humidity | dry the air"),
        (True, "Which is a metal?", "tin | pebbles | glass"),
        (True, "What is the yield?", "40% | 10% | 0.25"),
        (False, ASK, "tin | cast iron | gold | none of the above"),
        (False, "A furnace is used to", "melt ore | increase output | dry the air"),
        (False, "Which hold? I. Tin melts. II. Iron rusts.", "I only | II only | I and II"),
    ],
    "no_logical_cues": [
        (True, "Where is the ore melted?", "furnace | expensive | kiln"),
        (True, "Does gold rust?", "No, it is inert | Yes, in rain | Yes, in salt | Yes, when old"),
        (False, "Where is the ore melted?", "furnace | in a kiln | cellar"),
        (False, ASK, METALS),
    ],
    "avoid_repetition": [
        (True, "What drives a tidal turbine?", "tidal currents | sunlight | steam"),
        (True, "What scratches a mineral?", "harder minerals | water | air"),
        (False, "What drives a tidal turbine?", "tidal currents | tidal heat | tidal steam"),
        (False, "What drives a tidal turbine?", "*currents | tidal heat | steam"),
    ],
    "no_convergence_cues": [
        (True, ASK, "copper and tin | copper and lead | zinc and tin | copper and iron"),
        (True, "Which line is it?", "y = 4 + 2x | y = 4 - 2x | y = 3 + 2x | y = 4 + 5x"),
        (False, ASK, "copper and tin | copper and lead | zinc and tin | zinc and lead"),
        (False, ASK, "a bar of tin | a bar of lead | a bar of zinc"),
        (False, ASK, "copper and tin | copper and lead | zinc and tin | *gold and silver"),
    ],
    "equal_length_options": [
        (True, ASK, "tin | iron | an alloy of bismuth, lead and cadmium"),
        (True, ASK, "a bar of cast iron or steel | *tin | a sheet of hammered copper"),
        (True, "How many?", "2 m | 4 m | 600000 m"),
        (False, ASK, "tin | iron | gold | none of the metals above"),
        (False, ASK, "tin | lead | a bar of cast iron | a sheet of red gold"),
        (False, "How many?", "2 | 40 | 600"),
    ],
    "ordered_options": [
        (True, "How many?", "12 | 3 | 30"),
        (True, "How many?", "30 | 20 | 10 | None of these"),
        (True, "How many?", "9 | 4"),
        (True, "How many?", "three | one | two"),
        (True, "How long?", "It lasts 4 days | It lasts 1 day | It lasts 9 days"),
        (True, "How much?", "$\\frac{1}{2}$ | $\\frac{1}{3}$ | $\\frac{3}{4}$"),
        (True, "How much?", "2 million | 900 thousand | 3 billion"),
        (True, "When?", "May 4, 1990 | March 2, 1990 | June 1, 1991"),
        (True, "Which range?", "10-20 | 1-5 | 30-40"),
        (False, "How many?", "-5 | 0 | 900 | 1,200"),
        (False, "How much?", "9 | 9½ | 10"),
        (False, "How much?", "9 × 10² | 2 × 10³ | 1 × 10⁴"),
        (False, "How much?", "9e-3 | 2e-2 | 1"),
        (False, "When?", "500 BC | 300 BC | 100 BC"),
        (False, "When?", "25/01/1990 | 02/03/1990 | 13/04/1990"),
        (False, "Which?", "3x + 9 | 3x + 1 | 3x + 4"),
        (False, "Which point?", "(3, 1) | (1, 2) | (2, 9)"),
        (False, "How much?", "1/0 | 2/0 | 3/0"),
        (False, ASK, METALS),
    ],
    "no_absolute_terms": [
        (True, ASK, "Tin always melts first | Iron rusts"),
        (True, ASK, "Tin melts | All metals rust"),
        (False, "How often?", "every other day | weekly"),
        (False, "Which x?", "all real numbers | even numbers"),
        (False, ASK, "tin | iron | all of the above"),
        (False, ASK, "I only | II only | I and II"),
    ],
    "no_vague_terms": [
        (True, ASK, "Tin usually melts first | Iron rusts"),
        (True, ASK, "Tin melts | Iron may rust"),
        (False, "When?", "in May | in June"),
        (False, "How is it spread?", "normally distributed | skewed"),
    ],
    "avoid_k_type": [
        (True, ASK, "I only | I and III | II and III"),
        (True, ASK, "tin | iron | Both A and B"),
        (True, ASK, "True, False | False, True"),
        (True, ASK, "tin | iron | both tin and iron"),
        (True, "Which rust? 1. iron 2. gold 3. steel", "1 and 3 | 1 and 2"),
        (False, "What are the roots?", "1 and 3 | 1 and 2"),
        (False, ASK, "tin and lead | iron and zinc"),
        (False, ASK, "tin | iron | gold | A, B and C"),
    ],
    "no_all_of_the_above": [
        (True, ASK, "tin | iron | All of the above."),
        (True, ASK, "tin | iron | All of the metals above melt at the same heat"),
        (True, ASK, "tin | iron | gold | A, B and C are correct"),
        (False, "Which x?", "all real numbers | even numbers"),
        (False, ASK, "tin | all of the ore in the mine"),
    ],
    "no_none_of_the_above": [
        (True, ASK, "tin | iron | None of these"),
        (True, ASK, "tin | iron | None"),
        (True, ASK, "tin | iron | It cannot be determined from the text"),
        (True, ASK, "tin | iron | All of the above are false"),
        (False, "How many roots?", "one | two | none"),
        (False, "Solve it.", "x = 1 | no solution"),
    ],
}


@pytest.mark.parametrize(
    ("rule", "fails", "stem", "choices"), [(r, *c) for r, cases in CASES.items() for c in cases]
)
def test_rule(rule, fails, stem, choices):
    texts = choices.split(" | ")
    key = next((at for at, text in enumerate(texts) if text.startswith("*")), 0)
    evidence = IN_CODE[rule](Wording(item("q", stem, [text.lstrip("*") for text in texts], key)))
    assert bool(evidence) == fails, evidence


def test_the_rules_file_the_code_and_the_cases_agree():
    assert len(builtin_rules()) == 19
    assert {rule_id for rule_id, rule in builtin_rules().items() if rule.code} == set(IN_CODE) == set(CASES)


PIECES = "not all none of the above 1 2.5 / 0 e 999 , . ? ___ I and a $ ^ - ² ½ İ ٣ \n \x00 one may %".split(" ")  # noqa: SIM905
TEXT = st.one_of(st.text(max_size=8), st.lists(st.sampled_from([*PIECES, " ", " "]), max_size=6).map("".join))


@settings(max_examples=300, deadline=None, derandomize=True)
@given(TEXT, st.lists(TEXT, min_size=1, max_size=4))
def test_any_text_gets_a_verdict(stem, choices):
    wording = Wording(item("q", stem, choices))
    assert all(isinstance(rule(wording), str | None) for rule in IN_CODE.values())
