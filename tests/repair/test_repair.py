import json

import pytest

from itemlint.config.root import Config
from itemlint.errors import ConfigError, ExitCode, InputError
from itemlint.finding import Finding
from itemlint.tasks.checks.base import Context
from itemlint.tasks.checks.prompts import prompt
from itemlint.tasks.export.benchmark import export_benchmark
from itemlint.tasks.export.cleaning import Recipe
from itemlint.tasks.repair.cases import Case, Order, check_order, choose_models
from itemlint.tasks.repair.rounds import Workshop
from itemlint.tasks.repair.verdict import audit_in_place
from itemlint.tasks.repair.writer import rewrite_request
from itemlint.tasks.warehouse.readback import published
from tests.support.build import benchmark, item
from tests.support.llm_server import Status, valid, with_engine
from tests.support.stores import publish_audit, rows

FLAWED = item("q", "The largest planet is ____.", ("Venus", "Jupiter", "Saturn", "None of the above"), 1)
OTHER = item("other", "Which planet has the most visible rings?", ("Mars", "Venus", "Saturn", "Earth"), 2)
BENCH = benchmark([FLAWED, OTHER])
RULES = ("no_fill_in_blank", "no_none_of_the_above")
RIGHT = {"Jupiter", "Planet five"}

GOOD = {
    "question": "Which planet is the largest?",
    "choices": ["Venus", "Jupiter", "Saturn", "Uranus"],
    "answer": "B",
}
TWO_RIGHT = GOOD | {"choices": ["Venus", "Jupiter", "Saturn", "Planet five"]}


def script(*rewrites, solver=None, levels=("remember", "apply")):
    """The writer gives these in turn, and the solver knows the planets."""

    def reply(asked):
        if asked.system == prompt("key_review"):
            choices = json.loads(asked.user)["choices"]
            return solver or {"reason": "", "unclear": False, "right": [k for k in choices if choices[k] in RIGHT]}
        if asked.system == prompt("repair_level"):
            return {"reason": "", "level": levels["____" not in asked.user]}
        if asked.model == "writer":
            return rewrites[-1] if "rejected" in json.loads(asked.user) else rewrites[0]
        return valid(asked.schema)

    return reply


def config_for(server, attempts=1):
    judges = [server.judge("solver"), server.judge("writer")]
    repair = {"writer": "writer", "attempts": attempts}
    return server.config(judges=judges, repair=repair, writing={"decided_by": "code"})


def attempt(server, folder, mode="fix", case=None):
    config, case = config_for(server), case or Case(FLAWED, ["writing"] if mode == "fix" else [], [])

    def work(llm):
        return Workshop(Context(BENCH, config, llm), Order("bench", mode)).repair([case])

    return with_engine(work, BENCH, config, folder)[0].row(0, named=True)


@pytest.mark.parametrize(
    ("rewrite", "reason"),
    [
        (GOOD | {"answer": "A"}, "Wrong key"),
        (GOOD | {"question": "The biggest planet is ____.", "choices": FLAWED.choices}, "writing remains"),
        (GOOD | {"question": "Which planet is not smaller than another?"}, "New flaw, avoid_negatives"),
        ({"question": OTHER.question, "choices": OTHER.choices, "answer": "C"}, "New flaw, exact_duplicate"),
        (GOOD | {"choices": ["Venus", "Jupiter"]}, "fewer choices"),
    ],
)
def test_bad_rewrites_are_rejected(llm_server, tmp_path, rewrite, reason):
    llm_server.script = script(rewrite)
    row = attempt(llm_server, tmp_path)
    assert row["status"] == "rejected"
    assert reason in row["reason"]


def test_a_rewrite_that_could_not_be_solved_is_not_accepted(llm_server, tmp_path):
    llm_server.script = script(GOOD, solver=Status(400))
    assert attempt(llm_server, tmp_path)["status"] == "unverified"


def test_a_flaw_that_no_check_sees_is_not_called_gone(llm_server, tmp_path):
    llm_server.script = script(GOOD)
    assert attempt(llm_server, tmp_path, case=Case(OTHER, ["writing"], []))["status"] == "skipped"
    assert "writer" not in [asked.model for asked in llm_server.requests]


def test_a_model_does_not_overrule_a_persons_key(llm_server, tmp_path):
    llm_server.script = script(GOOD)
    flag = {"family": "label_error", "check_id": "label_error", "source": "human", "suggested_answer": "C"}
    assert attempt(llm_server, tmp_path, case=Case(FLAWED, ["label_error"], [flag]))["status"] == "skipped"


@pytest.mark.parametrize(("level", "status"), [("apply", "accepted"), ("remember", "rejected")])
def test_the_level_must_rise(llm_server, tmp_path, level, status):
    llm_server.script = script(GOOD, levels=("remember", level))
    assert attempt(llm_server, tmp_path, "bloom")["status"] == status


def test_distractors_leave_the_item_as_it_was(llm_server, tmp_path):
    llm_server.script = script({"distractors": ["Uranus", "Neptune"]})
    row = attempt(llm_server, tmp_path, "distractors")
    assert (row["status"], row["question"], row["choices"][-1]) == (
        "accepted",
        FLAWED.question,
        "None of the above",
    )
    assert [choice for choice in row["choices"] if choice not in ("Uranus", "Neptune")] == list(FLAWED.choices)


def test_distractors_keep_numbers_in_order_and_move_the_key_about():
    def extended(it, *more):
        request = rewrite_request(Config(judges="m").judge(), Order("b", "distractors"), Case(it, [], []), [])
        return request.parse({"distractors": list(more)})

    numbers = extended(item(choices=("2", "5", "9"), key=1), "7", "1")
    assert (numbers.choices, numbers.answer_text) == (("1", "2", "5", "7", "9"), "5")
    assert {extended(item(n, key=3), "pink", "grey").answer for n in range(40)} == {"D", "E", "F"}


def test_a_cue_is_still_seen_when_nearly_all_its_items_are_rewritten(tmp_path):
    def made(n, pad):
        choices = [f"{word} {n}" for word in ("oak", "elm", "ash", "fir")]
        choices[n % 4] = pad + choices[n % 4]
        return item(n, choices=choices, key=n % 4)

    bench, config = benchmark([made(n, " ") for n in range(20)]), Config()
    rewrites = [item("0", "Which tree?", bench.items[0].choices), *(made(n, "") for n in range(1, 20))]
    reports, *_ = with_engine(
        lambda llm: audit_in_place(Context(bench, config, llm), rewrites), bench, config, tmp_path
    )
    assert [name for name, report in reports.items() if report.has("choice_cue")] == ["0"]


def test_the_solver_is_another_model_where_there_is_one():
    assert [model.name for model in choose_models(Config(judges=["a", "b"]))] == ["a", "b"]
    with pytest.raises(ConfigError, match="--judge"):
        choose_models(Config())


def test_a_second_right_answer_is_rejected_and_the_next_rewrite_is_exported(
    llm_server, run_flow, home, tmp_path, monkeypatch
):
    from itemlint.flows.repair import deployed_repair

    found = {"writing": [Finding("q", rule, "flagged", "Seen.") for rule in RULES]}
    publish_audit(home, BENCH, found | {"contamination": [Finding("q", "corpus", "flagged")]})
    llm_server.script = script(TWO_RIGHT, GOOD)
    (tmp_path / "audit.yaml").write_text(config_for(llm_server, attempts=2).model_dump_json(exclude_unset=True))
    monkeypatch.setenv("ITEMLINT_CONFIG", str(tmp_path / "audit.yaml"))
    monkeypatch.setenv("ITEMLINT_HOME", str(home.root))
    assert run_flow(deployed_repair, flaw="writing").exit_code == ExitCode.DONE
    first, second = rows(home, "select status, reason from repairs order by attempt")
    assert (first[0], second[0]) == ("rejected", "accepted")
    assert "Several right" in first[1]
    assert all("answer" not in asked.user for asked in llm_server.requests if asked.system == prompt("key_review"))
    assert rows(home, "select question from items where item_id = 'q'") == [(FLAWED.question,)]

    export_benchmark(home, tmp_path / "out.jsonl", [], Recipe(drop=["writing"], repairs=True), force=False)
    rewritten, untouched = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert rewritten == GOOD | {"id": "q", "written_by": "model:openai/writer"}
    assert untouched["written_by"] is None
    leaked = export_benchmark(home, tmp_path / "out.jsonl", [], Recipe(["contamination"], repairs=True), force=True)
    assert [entry["id"] for entry in leaked["dropped"]] == ["q"]
    with published(home) as query, pytest.raises(InputError, match="--drop duplicate"):
        check_order(query, Order("bench", flaw="duplicate"))
