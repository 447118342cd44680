import json
import re

import pytest
from pydantic import ValidationError

from itemlint.config.answering import VariantsConfig
from itemlint.errors import ConfigError
from itemlint.item import Item
from itemlint.tasks.answering.answer import answer_benchmark
from itemlint.tasks.answering.questions import Question, templates
from tests.support import build
from tests.support.llm_server import Completion, Status, with_engine
from tests.support.statistics import audited, keyed


def sums(count=12, key=lambda n: n % 4):
    return [
        build.item(n, f"Which is {n} doubled?", ["right" if at == key(n) else f"no{at}" for at in range(4)], key(n))
        for n in range(count)
    ]


def script(asked):
    knows = re.search(r"([A-D])[.):] right", asked.user)[1]
    return {"knows": knows, "thinks": f"Not A, surely.\nAnswer: {knows}", "first": "A", "mute": "Hmm."}[asked.model]


def answered(server, folder, bench, models, **config):
    server.script = server.script or script
    entries = [server.judge(name, chain_of_thought=name == "thinks") for name in models]
    config = server.config(models=entries, **config)
    return with_engine(lambda llm: answer_benchmark(bench, config, llm), bench, config, folder)[0]


def test_always_a_is_order_sensitive_and_knowing_is_not(llm_server, tmp_path):
    variants = {"orders": 3, "prompts": ["exam", "bare", "choices_first"]}
    arguments = llm_server, tmp_path, build.benchmark(sums()), ["first", "knows"]
    bench = answered(*arguments, variants=variants)
    space = audited(bench)
    by_order = keyed(space, "variant_sensitivity", "model", "kind = 'order'")
    summary = {model: (row["consistency"], row["sensitive"], row["n_variants"]) for model, row in by_order.items()}
    assert summary == {"first": (0, True, 4), "knows": (1, False, 4)}
    assert (by_order["knows"]["accuracy_min"], by_order["knows"]["ranking_survives"]) == (1, True)
    assert space.query("select sensitive from variant_sensitivity where kind = 'prompt'").rows() == [(False,)] * 2
    assert space.query("select model, accuracy from leaderboard").rows() == [("knows", 1), ("first", 0.25)]

    assert len(llm_server.requests) == 12 * 7 * 2
    assert answered(*arguments, variants=variants).predictions.equals(bench.predictions)
    assert len(llm_server.requests) == 12 * 7 * 2


def test_keys_stored_first_are_hidden_from_the_models(llm_server, tmp_path):
    items = [build.item(n, choices=["right", f"x{n}", f"y{n}", f"z{n}"]) for n in range(20)]
    bench = answered(llm_server, tmp_path, build.benchmark(items), ["first", "knows"])
    accuracy = dict(bench.predictions.select("model", "score").group_by("model").mean().rows())
    assert accuracy["knows"] == 1 and accuracy["first"] < 0.6
    assert "shuffled" in bench.warnings[0]


def test_chain_of_thought_is_asked_for_and_recorded(llm_server, tmp_path):
    bench = answered(llm_server, tmp_path, build.benchmark(sums(2)), ["knows", "thinks"])
    assert bench.predictions["score"].to_list() == [1] * 4
    assert {asked.model for asked in llm_server.requests if "step by step" in asked.system} == {"thinks"}
    assert json.loads(bench.predictions["setup"][1])["chain_of_thought"] is True
    assert audited(bench).table("model_comparisons")["setup_differences"].item() == "chain_of_thought"


@pytest.mark.parametrize("reply", ["Hmm.", "", Completion("Let me see whether", "length")])
def test_an_unreadable_reply_is_wrong_and_gets_no_second_try(llm_server, tmp_path, reply):
    llm_server.script = lambda _: reply
    bench = answered(llm_server, tmp_path, build.benchmark(sums(2)), ["mute"])
    assert bench.predictions.select("prediction", "score", "unparsed").rows() == [(None, 0, True)] * 2
    assert len(llm_server.requests) == 2
    assert "100% of the replies of mute" in bench.warnings[0]


def test_a_failed_or_deferred_call_is_missing(llm_server, tmp_path):
    llm_server.script = lambda asked: Status(400) if "is 1 " in asked.user else "A"
    bench = answered(llm_server, tmp_path, build.benchmark(sums(4)), ["first"])
    assert bench.predictions["item_id"].to_list() == ["0", "2", "3"]
    assert "1 answers of first are missing" in bench.warnings[0]

    llm_server.script = script
    sampled = answered(llm_server, tmp_path, build.benchmark(sums(4)), ["knows"], sample=1)
    assert len(sampled.predictions) == 1
    assert "--sample" in sampled.warnings[0]


def test_open_ended_and_many_keyed_items_are_scored(llm_server, tmp_path):
    llm_server.script = lambda asked: "C and A" if "Which two" in asked.user else "Oslo"
    items = [Item("two", "Which two?", ("x", "y", "z"), (0, 2)), Item("open", "Where? {choices}", reference="Oslo")]
    bench = answered(llm_server, tmp_path, build.benchmark(items), ["model"])
    assert audited(bench).query("select prediction, score from predictions").rows() == [("A,C", 1), ("Oslo", 1)]
    assert "Question: Where? {choices}\n\nAnswer:" in [asked.user for asked in llm_server.requests]


@pytest.mark.parametrize(
    ("task", "reply", "chain_of_thought", "expected"),
    [
        ("open", " Oslo\n", False, "Oslo"),
        ("open", "<think>Answer: Bergen</think>Oslo", False, "Oslo"),
        ("open", "<thinking>Bergen?</thinking>Oslo", False, "Oslo"),
        ("open", "<think>Perhaps", False, None),
        ("open", "Answer: Bergen. No.\n**Final answer:** Oslo", True, "Oslo"),
        ("open", "It is in Norway. Answer: **Oslo**", True, "Oslo"),
        ("open", "It is in Norway, so", True, None),
        ("several", "Both fit.\nAnswer: (A), (B)", True, "A,C"),
        ("several", "A", False, "C"),
        ("several", "A, Z", False, None),
        ("several", "A\nC", False, "B,C"),
        ("several", "Answer:\n- A) ash\n- C) elm\n\nB) oak", True, "B,C"),
        ("several", "A. ash, C. elm", False, "B,C"),
        ("several", "A (ash) and C (elm).", False, "B,C"),
        ("several", "The correct answers are **A** and **C**.", False, "B,C"),
        ("several", "C\nB. oak is wrong.", False, "B"),
        ("several", "<think>Hm. Answer: A, C", False, None),
        ("open", "<think>Hm. Answer: Bergen", False, None),
        ("one", "The answer is (B).", False, "A"),
        ("one", "elm", False, "B"),
    ],
)
def test_replies_are_read_back_into_the_items_order(task, reply, chain_of_thought, expected):
    item = build.item(choices=["oak", "elm", "ash"])
    question = Question(item, "order_1", task, templates(VariantsConfig())[0], (2, 0, 1))
    assert question.read(reply, chain_of_thought) == expected


def test_a_template_of_ones_own(llm_server, tmp_path):
    variants = {"templates": {"mine": '{"q": {question}}\n{choices}'}}
    bench = answered(llm_server, tmp_path, build.benchmark(sums(1)), ["knows"], variants=variants)
    assert bench.predictions["variant"].to_list() == ["default", "prompt_mine"]
    assert any(asked.user.startswith('{"q": Which is 0 doubled?}\nA. right') for asked in llm_server.requests)
    with pytest.raises(ValidationError, match="must hold"):
        VariantsConfig(templates={"mine": "{question}"})


def test_a_name_in_the_predictions_cannot_be_reused(llm_server, tmp_path):
    with pytest.raises(ConfigError, match="another `name`"):
        answered(llm_server, tmp_path, build.benchmark(sums(1), answers={"knows": "A"}), ["knows"])
