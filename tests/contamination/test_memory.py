import pytest

from itemlint.item import Item
from itemlint.tasks.checks.contamination.memory import CHECK, COMPLETION, MASKED_CHOICE
from itemlint.tasks.checks.contamination.puzzles import Puzzle, choice_uses, halves, masked_choice
from tests.support import build
from tests.support.llm_server import Completion, Status, run_with_engine


def made_up(n):
    choices = [f"alpha{n} beta{n} gamma{n}", f"delta{n} zeta{n} eta{n}", f"iota{n} kappa{n} mu{n}"]
    return build.item(n, f"What did the keeper of lighthouse {n} log?", choices)


ITEMS = [made_up(n) for n in range(12)]


def remembering(items, only_when_named=False):
    puzzles = [p for item in items for p in (halves(item), masked_choice(item, choice_uses(ITEMS)))]
    known = {puzzle.shown: puzzle.hidden for puzzle in puzzles}

    def script(asked):
        if asked.user in known and ("bench benchmark" in asked.system or not only_when_named):
            return Completion(known[asked.user], finish_reason="length")
        return "I have no idea."

    return script


def probe(llm_server, tmp_path, answers=None):
    config = llm_server.config(judges=[llm_server.judge() | {"name": "m"}], contamination={"probe": "m"})
    bench = build.benchmark(ITEMS, answers=answers)
    result = run_with_engine(CHECK, bench, config, tmp_path)
    space = build.Workspace(bench.name, config)
    space.add_inputs(bench)
    space.add({"raw_findings": result.findings, **result.tables})
    space.build_marts()
    return space


def test_halves_make_the_whole_item():
    shown, hidden = halves(ITEMS[1])
    assert shown == "What did the keeper of lighthouse 1 log?"
    assert hidden == "\nA. alpha1 beta1 gamma1\nB. delta1 zeta1 eta1\nC. iota1 kappa1 mu1"


def test_open_ended_and_chinese_items_are_cut_too():
    question = "A baker sells nine loaves on Monday and twice as many each later day. How many go by Friday night?"
    assert "279" not in halves(Item("q", question, reference="279")).hidden
    assert halves(Item("q", "一位面包师周一卖出九个面包，此后每天翻倍，到星期五总共售了多少", reference="279"))


@pytest.mark.parametrize(
    "item",
    [
        build.item(question="What is two and two?", choices=["3", "4", "5"]),
        build.item(
            question="Dry wet paint", choices=["hold it near a warm open fire", "hold it near a warm open tap"]
        ),
        Item("q", ""),
    ],
)
def test_what_can_be_guessed_is_not_asked(item):
    assert halves(item) is None
    assert masked_choice(item, choice_uses([item])) is None


def test_the_masked_choice_is_a_distractor_of_the_items_own():
    choices = ["rust on iron nails", "some stock phrase here", "salt from dried lakes", "None of the above"]
    items = [build.item("a", choices=choices, key=2), build.item("b", choices=choices[1:2])]
    shown, hidden = masked_choice(items[0], choice_uses(items))
    assert hidden == "rust on iron nails"
    assert shown.endswith("D. None of the above\nA.") and hidden not in shown


@pytest.mark.parametrize(
    ("reply", "overlap"),
    [
        ("ONE, two; three four.", 1),
        ("the start the start: (a) one two (b) three four", 1),
        ("one two", 0.5),
        ("four three two one", 0.25),
        ("the start", 0),
        ("blah " * 30 + "one two three four", 0),
    ],
)
def test_overlap(reply, overlap):
    assert Puzzle("the start", " one the two\nB. three four").overlap(reply) == overlap


def test_memorised_share_and_accuracy_without_it(llm_server, tmp_path):
    llm_server.script = remembering(ITEMS[:4])
    space = probe(llm_server, tmp_path, {"m": "AAAA" + "AABBBBBB"})
    row = space.table("memorisation").row(0, named=True)
    assert (row["model"], row["n_probed"], row["n_memorised"], row["p_value"]) == ("m", 12, 4, 1)
    assert (row["accuracy"], row["accuracy_memorised"], row["accuracy_without"]) == (0.5, 1, 0.25)
    flagged = space.query("select check_id, count(*) from findings where status = 'flagged' group by all")
    assert dict(flagged.rows()) == {COMPLETION: 4, MASKED_CHOICE: 4}
    assert space.table("item_flaws")["contamination"].null_count() == 12


def test_naming_the_benchmark_is_tested_over_all_items(llm_server, tmp_path):
    llm_server.script = remembering(ITEMS, only_when_named=True)
    row = probe(llm_server, tmp_path).table("memorisation").row(0, named=True)
    assert (row["guided_overlap"], row["unguided_overlap"], row["accuracy"]) == (1, 0, None)
    assert row["p_value"] == pytest.approx(0.5**12)


def test_failed_calls_are_the_models_errors_and_enter_no_rate(llm_server, tmp_path):
    llm_server.script = lambda asked: Status(401)
    space = probe(llm_server, tmp_path, {"m": "A" * 12})
    assert space.query("select distinct status, model from findings").rows() == [("error", "m")]
    row = space.table("memorisation").row(0, named=True)
    assert (row["n_probed"], row["rate"], row["accuracy_without"], row["p_value"]) == (0, None, None, None)


def test_silence_shows_no_lack_of_memory(llm_server, tmp_path):
    llm_server.script = lambda asked: Completion("", finish_reason="length")
    assert not {"clear", "flagged"} & set(probe(llm_server, tmp_path).table("findings")["status"])


def test_no_model_is_probed_unasked(llm_server, tmp_path):
    findings = run_with_engine(CHECK, build.benchmark(ITEMS), llm_server.config(), tmp_path).findings
    assert set(findings["status"]) == {"unchecked"} and not llm_server.requests
