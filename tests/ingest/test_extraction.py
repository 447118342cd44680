import pytest

from itemlint.item import letter
from itemlint.tasks.ingest.extraction import extract_answer

CHOICES = ["10", "11", "12", "A red fox", "I agree", *(f"word {n}" for n in range(9))]
READ = {
    "A": ["A", " a ", "Answer: A because it fits", "The answer is A.", "A. 10"],
    "B": [
        *("ANSWER: **B**", "ANSWER: $B$", "**Answer:** B", "**Answer**: (b)", "(B)", "B.", "answer: b", "答案：B"),
        *(
            r"\boxed{B}",
            r"The final answer is $\boxed{\text{B}}$.",
            '{"answer": "B"}',
            "<answer>B</answer>",
            "b) 11",
        ),
        *("Option B is correct.", "I would choose B, since A is odd.", "Let me see.\n\n**B**", "The answer is 11"),
        *(
            "Answer: B<|eot_id|>",
            "Answer: <B>",
            "{'answer': 'B'}",
            "答案：【Ｂ】",
            "故选B。",
            "Réponse : B",
            "정답: B",
        ),
        *("The correct answer choice is B.", "Answer — B", "The answer is likely B.", "So B is the best."),
        "<think>The answer is A.</think>B",
        "The answer is (B).\n\nQuestion: And now?\nAnswer: C",
        "The answer is B. The incorrect answer is A.",
        "The correct answer is:\n\nB) 11",
        "Answer: B\nThe answer is based on the sum.",
        "The answer is B.\nFinal answer: 11 apples",
    ],
    "C": [
        *("C. 12", "Answer:\n\nAnswer: C", "The answer is C because I checked it", "12", r"\boxed{12}"),
        "The answer is A. No, wait: the answer is C.",
        "The answer is C, and I am sure.",
        "Answer: C\nI hope that this answer is helpful.",
    ],
    "D": ["A red fox", "The answer is a red fox."],
    "E": ["Answer: I agree"],
    "I": ["I", "The answer is (I).", "Answer: I"],
    "L": ["Answer: L", "The answer is (L)"],
    None: [
        *(
            "",
            "Answer: Let me think",
            "Answer: I think so",
            "The answer is a prime",
            "A good question",
            "I'm unsure",
        ),
        *("Answer: Z", "The answer is A or B", "The answer is (A) and (C).", "The answer is not B", "A, B", "This"),
        *("A. 10\nB. 11\nC. 12", "(a) First, find the mass.", "<think>The answer is B", "Answer: B-cells"),
        *("The answer is A. No, wait: the answer is none of these.", "The answer is B.\n**Final answer:** 13"),
        *("The answer is C = 12 + x", "Answer: N/A", "A is wrong"),
        *("Neither A nor B is correct.", "Both (A) and (B) is right", "Statement I is correct, so I go on"),
        *("Answer: B C", "Answer: B; C", "答案：B、C", "答案是B和C", "I don't think the answer is B."),
    ],
}


@pytest.mark.parametrize(("expected", "text"), [(key, text) for key, texts in READ.items() for text in texts])
def test_extraction(expected, text):
    position = extract_answer(text, CHOICES)
    assert (None if position is None else letter(position)) == expected


def test_letters_go_past_z():
    assert extract_answer("The answer is AB.", [f"word {n}" for n in range(30)]) == 27


def test_a_choice_that_opens_like_a_letter_is_read_by_its_text():
    assert extract_answer("B. subtilis", ["B. subtilis", "E. coli"]) == 0


GERMS = ["E. coli", "Paris", "B cells", "e", "Vitamin D"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The answer is B cells, which make antibodies.", 2),
        ("E. coli is the usual cause.", 0),
        ("The answer is Paris because it is the capital.", 1),
        ("The answer is Paris. It is the capital.", 1),
        ("B Paris", 1),
        (r"\boxed{e}", 3),
        ("E", 4),
        ("Vitamin D is the best of the three, I hear.", None),
    ],
)
def test_words_of_a_choice_are_no_letters(text, expected):
    assert extract_answer(text, GERMS) == expected
