"""Invented items under the column names of public benchmarks."""

import pytest

from itemlint.errors import InputError

Q, P, C = "Which way?", "The road forks.", ["up", "down", "left", "right"]
LABELLED = {"text": C, "label": list("ABCD")}
ABCD = dict(zip("ABCD", C, strict=True))


def named(pattern, ends):
    return {pattern.format(end): text for end, text in zip(ends, C, strict=True)}


SHAPES = {
    "openbookqa": {"id": "7-1", "question_stem": Q, "choices": LABELLED, "answerKey": "D"},
    "openbookqa tsv": {"Question Stem": Q, "Choices": "(A) up (B) down (C) left (D) right", "Answer Key": "D"},
    "qasc": {"question": Q, "choices": LABELLED, "answerKey": "D", "fact1": "x", "formatted_question": "y"},
    "race": {"example_id": "high1.txt", "article": P, "answer": "D", "question": Q, "options": C},
    "medmcqa": {"question": Q, **named("op{}", "abcd"), "cop": 4, "choice_type": "single", "exp": None},
    "ceval": {"id": 0, "question": Q, **ABCD, "answer": "D", "explanation": ""},
    "cmmlu": {"": 0, "Question": Q, **ABCD, "Answer": "D"},
    "mmmlu": {"Unnamed: 0": 0, "Question": Q, **ABCD, "Answer": "D", "Subject": "roads"},
    "belebele": {"flores_passage": P, "question": Q, **named("mc_answer{}", "1234"), "correct_answer_num": "4"},
    "logiqa": {"context": P, "query": Q, "options": C, "correct_option": 3},
    "logiqa 2": {"id": 1, "answer": 3, "text": P, "question": Q, "options": C, "type": {"Categorical": True}},
    "a prompt in text": {"answer": "D", "text": f"Q: {Q}\nA:", "question": Q, "options": C},
    "quail": {"context": P, "question": Q, "answers": C, "correct_answer_id": 3},
    "reclor": {"context": P, "question": Q, "answers": C, "label": 3, "id_string": "val_0"},
    "scienceqa": {"question": Q, "choices": C, "answer": 3, "hint": P, "image": None},
    "instruction": {"instruction": P, "input": Q, "options": C, "answer": "D"},
    "musr": {"narrative": P, "question": Q, "choices": str(C), "answer_index": 3, "answer_choice": "right"},
    "supergpqa": {"uuid": "f0", "question": Q, "options": C, "answer": "right", "answer_letter": "D"},
    "mmlu-pro": {"question_id": 70, "question": Q, "options": C, "answer": "D", "answer_index": 3, "src": "x"},
    "bbh": {"input": f"{Q}\nOptions:\n(A) up\n(B) down\n(C) left\n(D) right", "target": "(D)"},
    "bbh with dashes": {"input": f"{Q}\nOptions:\n- up\n- down \n- left\n- right", "target": "right"},
}


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
@pytest.mark.parametrize("shape", SHAPES)
def test_shapes(shape, suffix, write, read):
    row = SHAPES[shape]
    path = write(f"a.{suffix}", [row] if suffix == "jsonl" else [list(row), list(row.values())])
    doubtful = suffix == "csv" and "answer_index" not in row and 3 in row.values()
    [item] = read(path, key_format="index0" if doubtful else None).items
    assert (item.question, list(item.choices), item.answer, item.key_conflict) == (Q, C, "D", None)
    assert item.passage == (P if P in row.values() else None)


def test_copa_and_a_dialogue(write, read):
    rows = [
        {"premise": P, "question": "cause", "choice1": "up", "choice2": "down", "label": 0},
        {"dialogue": ["M: Here?", "W: No."], "question": Q, "choices": C, "label": 3},
    ]
    texts = [item.full_question for item in read(write("a.jsonl", rows)).items]
    assert texts == [f"{P}\n\nWhat was the cause?", f"M: Here?\nW: No.\n\n{Q}"]


def test_gpqa(write, read):
    header = ["Pre-Revision Question", "Question", "Correct Answer", "Incorrect Answer 1", "Incorrect Answer 2"]
    [item] = read(write("a.csv", [[*header, "Subdomain", "Record ID"], ["Old?", Q, *C[:3], "Optics", "r1"]])).items
    assert (item.item_id, item.question, item.answer_text, item.category) == ("r1", Q, "up", "Optics")


def test_a_hidden_split_with_choices_called_answers_is_not_open_ended(write, read):
    path = write("a.jsonl", [{"question": f"{Q} {n}", "answers": C} for n in range(3)])
    with pytest.raises(InputError, match="no choices found"):
        read(path)
    assert list(read(path, columns={"choices": "answers"}).items[0].choices) == C
    aliases = write("b.jsonl", [{"question": f"{Q} {n}", "answers": C[:n]} for n in (1, 2, 3)])
    assert [item.reference for item in read(aliases).items] == ["up"] * 3


def test_a_hypothesis_is_the_stem_and_a_class_number_is_no_reference(write, read):
    row = {"premise": P, "hypothesis": "There is a road."}
    [item] = read(write("a.jsonl", [row | {"label": "entailment"}])).items
    assert (item.passage, item.question) == tuple(row.values())
    with pytest.raises(InputError, match="no choices found"):
        read(write("a.jsonl", [row | {"label": 0}]))


def test_a_few_items_with_choices_in_the_stem_among_open_ended_ones(write, read):
    rows = [
        {"question": f"{Q}\n\nAnswer Choices:\nA. up\nB. down", "answer": "B"},
        {"question": "Do both.\n(a) Add.\n(b) Halve.", "answer": "12"},
        *({"question": f"Twice {n}?", "answer": str(2 * n)} for n in range(5, 8)),
    ]
    items = read(write("a.jsonl", rows)).items
    assert [(item.choices, item.answer) for item in items[:2]] == [(("up", "down"), "B"), ((), "12")]


def test_an_instruction_after_the_choices_is_no_part_of_the_last(write, read):
    rows = [{"prompt": f"{Q}\nA. up\nB. {last}\n\nGive the letter.\nYour pick:", "answer": "B"} for last in C[1:]]
    assert [item.choices[-1] for item in read(write("a.jsonl", rows)).items] == C[1:]


def test_pictures_are_not_left_out_in_silence(write, read):
    rows = [SHAPES["ceval"] | {"id": n, "image_1": image} for n, image in enumerate((None, "fork.png"))]
    assert "1 of 2 items have a picture" in read(write("a.jsonl", rows)).warnings[0]
