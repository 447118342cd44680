import json

import pytest

from itemlint.tasks.checks.prompts import shuffled
from itemlint.tasks.checks.shortcut.choices_only_model import CHECK
from tests.support.build import benchmark, item
from tests.support.llm_server import run_with_engine


def script(picks, match=False):
    """`picks` gives the text that each model picks. One that is no choice makes its reply garbage."""

    def reply(asked):
        data = json.loads(asked.user)
        if "choices" not in data:
            return {"reason": "r", "match": match}
        letters = {text: at for at, text in data["choices"].items()}
        return {"reason": "r", "answer": letters.get(picks[asked.model], "?"), "question": "What is it?"}

    return reply


@pytest.mark.parametrize(
    ("pick", "match", "status", "calls"),
    [("red", False, "flagged", 2), ("red", True, "clear", 2), ("blue", False, "clear", 1)],
)
def test_right_with_no_match_is_a_shortcut(llm_server, tmp_path, pick, match, status, calls):
    llm_server.script = script({"judge": pick}, match)
    result = run_with_engine(CHECK, benchmark([item()]), llm_server.config(), tmp_path)
    (finding,) = result.findings.to_dicts()
    assert (finding["status"], len(finding["request_hashes"]), len(llm_server.requests)) == (status, calls, calls)
    assert "sample" not in llm_server.requests[0].user
    assert result.tables["guess_tallies"]["shortcut_rate_by_chance"].to_list() == [0.25]
    assert "lucky guesses alone could flag 25%" in result.warnings[0]


@pytest.mark.parametrize(("pick", "match"), [("purple", False), ("red", "perhaps")])
def test_a_bad_reply_is_an_error(llm_server, tmp_path, pick, match):
    llm_server.script = script({"judge": pick}, match)
    result = run_with_engine(CHECK, benchmark([item()]), llm_server.config(), tmp_path)
    assert result.findings["status"].to_list() == ["error"]
    assert result.tables["guess_tallies"].is_empty()


@pytest.mark.parametrize(
    ("picks", "status", "chance"),
    [("red red blue", "flagged", 0.25), ("red blue blue", "clear", 0.25), ("red blue green", "clear", 0)],
)
def test_the_majority_decides(llm_server, tmp_path, picks, status, chance):
    llm_server.script = script(dict(zip("abc", picks.split(), strict=True)))
    config = llm_server.config(
        judges=[llm_server.judge(name) for name in "abc"], shortcut={"guessers": list("abc")}
    )
    result = run_with_engine(CHECK, benchmark([item()]), config, tmp_path)
    assert result.findings.filter(advisory=False).select("source", "status").rows() == [("panel:a,b,c", status)]
    assert result.tables["guess_tallies"].select("method", "chance").rows() == [
        ("panel:a,b,c", chance),
        *((f"judge:{name}", 0.25) for name in "abc"),
    ]


def test_it_can_be_turned_off(llm_server, tmp_path):
    result = run_with_engine(CHECK, benchmark([item()]), llm_server.config(shortcut={"guessers": []}), tmp_path)
    assert result.findings["status"].to_list() == ["unchecked"]
    assert not llm_server.requests


def test_the_order_shown_hides_the_order_stored():
    items = [item(n, choices=[f"{name} {n}" for name in ("key", "x", "y", "z")]) for n in range(400)]
    assert 70 < sum(shuffled(it)[0] == 0 for it in items) < 130
    one, other = item(choices=("p", "q", "r")), item(choices=("r", "q", "p"))
    assert [one.choices[at] for at in shuffled(one)] == [other.choices[at] for at in shuffled(other)]


def test_choices_that_speak_of_others_keep_their_sense():
    assert all(shuffled(item(choices=(str(n), "q", "All of the above")))[2] == 2 for n in range(20))
    assert all(shuffled(item(choices=(str(n), "q", "r", "Both A and C"))) == [0, 1, 2, 3] for n in range(20))


def test_missing_verdicts_on_right_picks_do_not_lean_the_rate(llm_server, tmp_path):
    """A quarter of the picks are right and all of those are shortcuts, but half of the second calls fail."""
    items = [item(n, choices=("red", f"green {n}", "blue", "black"), key=int(n % 4 > 0)) for n in range(16)]
    working = script({"judge": "red"})
    llm_server.script = lambda asked: (
        "?" if "sample 0?" in asked.user or "sample 4?" in asked.user else working(asked)
    )
    findings = run_with_engine(CHECK, benchmark(items), llm_server.config(), tmp_path).findings
    assert dict(findings["status"].value_counts().rows()) == {"flagged": 2, "clear": 6, "error": 2, "unchecked": 6}
