from contextlib import closing

import numpy as np
import polars as pl
import pytest

from itemlint.config.root import Config
from itemlint.config.writing import builtin_rules
from itemlint.flows.calibrate import calibrate, deployed_calibration
from itemlint.tasks.calibration.self_judging import same_model, self_judging
from itemlint.tasks.checks.shortcut import choices_only_model
from itemlint.tasks.checks.writing import by_code, by_judge
from itemlint.tasks.warehouse import catalog
from itemlint.tasks.warehouse.workspace import Workspace
from tests.support.build import benchmark, item, workspace
from tests.support.calibration import calibrated, label_file, row
from tests.support.llm_server import run_with_engine, valid
from tests.support.stores import quick_store, rows


def corrected(cases):
    """The table on cases of (n_flagged, n_checked, tp, fp, fn, tn), each with a fingerprint of its own."""
    names = ["n_flagged", "n_checked", "true_positives", "false_positives", "false_negatives", "true_negatives"]
    given = pl.DataFrame(cases, names, orient="row").with_columns(
        check_id=pl.lit("c"), fingerprint=pl.int_range(pl.len()).cast(pl.String).str.zfill(5)
    )
    rates = given.select("check_id", "fingerprint", *names[:2], calibrated_as="check_id", n_exposed="n_checked")
    with closing(Workspace("b", Config())) as space:
        space.add({"judged_rates": rates})
        space._db.register("given", given.drop(names[:2]).to_arrow())
        space._db.execute("insert into judge_agreement by name select 'r' as run_id, * from given")
        space._db.execute("insert into runs (run_id) values ('r')")
        return space.query(catalog.declared()["corrected_rates"].query).sort("fingerprint")


def test_rogan_gladen():
    (found,) = corrected([(310, 1000, 80, 10, 20, 90)]).iter_rows(named=True)
    assert (found["rate"], found["corrected_rate"]) == pytest.approx((0.31, 0.3))
    assert found["ci_low"] < 0.25 and found["ci_high"] > 0.35 and found["reason"] is None


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        ((300, 1000, 55, 45, 45, 55), "too weak"),
        ((300, 1000, 50, 50, 50, 50), "too weak"),
        ((300, 1000, 10, 90, 90, 10), "too weak"),
        ((300, 1000, 3, 0, 0, 90), "fewer than 5"),
        ((0, 1000, 80, 30, 20, 70), "errs differently"),
    ],
)
def test_no_correction_comes_with_a_reason(case, reason):
    (found,) = corrected([case]).iter_rows(named=True)
    assert found["corrected_rate"] is found["ci_low"] is found["ci_high"] is None and reason in found["reason"]


@pytest.mark.parametrize("true", [0.05, 0.4])
def test_the_interval_covers_the_true_rate(true):
    rng, n = np.random.default_rng(0), 2000
    tp, tn = rng.binomial(40, 0.75, n), rng.binomial(90, 0.9, n)
    flagged = rng.binomial(500, true * 0.75 + (1 - true) * 0.1, n)
    found = corrected(np.column_stack([flagged, np.full(n, 500), tp, 90 - tn, 40 - tp, tn]).tolist())
    assert 0.93 <= ((found["ci_low"] <= true) & (true <= found["ci_high"])).sum() / n <= 0.98


def audited(checks, items, config, home):
    bench = benchmark(items)
    with closing(Workspace(bench.name, config)) as space, quick_store(home, config, "audit") as store:
        space.add_inputs(bench)
        for check in checks:
            space.add_result(run_with_engine(check, bench, config, home.root))
        space.build_marts()
        store.save(space)
        store.publish()


def test_a_calibration_corrects_the_audit_of_the_same_judge_only(llm_server, run_flow, home, tmp_path):
    llm_server.script = lambda asked: valid(asked.schema, lambda options: options["murky" in asked.user])
    checks, config = (by_code.CHECK, by_judge.CHECK), llm_server.config()
    items = [item(n, f"Which is {'murky' if n < 4 else 'plain'} in box {n}?") for n in range(10)]
    query = (
        "select rate, corrected_rate, reason from corrected_rates where check_id in ('clear_language', 'writing')"
    )
    audited(checks, items, config, home)
    assert [(rate, None, True) for rate in (0.4, 0.4)] == [(*r[:2], "calibrate" in r[2]) for r in rows(home, query)]

    # The judge finds 16 of 20 flawed items, and flags no other.
    labels = [
        row(f"Which is {'murky' if n < 16 else 'plain'} in lot {n}?", int(n < 20), flaw_type=rule)
        for n in range(40)
        for rule in builtin_rules()
    ]
    outcome = run_flow(calibrate, labels=str(label_file(tmp_path, labels)), config=config, home=str(home.root))
    assert outcome.exit_code == 0
    assert rows(home, query) == [(0.4, pytest.approx(0.5), None)] * 2

    audited(checks, items, llm_server.config(judges=[llm_server.judge("other")]), home)
    assert [found[1] for found in rows(home, query)] == [None, None]


def test_the_form_reads_only_beside_the_config(run_flow, home, tmp_path, monkeypatch):
    (tmp_path / "audit").mkdir()
    (tmp_path / "audit" / "audit.yaml").write_text("seed: 0")
    monkeypatch.setenv("ITEMLINT_CONFIG", str(tmp_path / "audit" / "audit.yaml"))
    monkeypatch.setenv("ITEMLINT_HOME", str(home.root))
    for folder in (tmp_path, tmp_path / "audit"):
        label_file(folder, [row("Which is not soft?", 1, flaw="avoid_negatives")])
    assert "must be within" in str(run_flow(deployed_calibration, labels="../labels.jsonl"))
    assert run_flow(deployed_calibration, labels="labels.jsonl").exit_code == 0
    assert rows(home, "select recall from judge_agreement where check_id = 'pooled'") == [(1,)]


def test_the_shortcut_rate_is_corrected_among_the_right_picks(llm_server, home, tmp_path):
    def script(asked):
        if "match" in asked.schema["properties"]:
            return {"reason": "r", "match": "murky" not in asked.user}
        return {"reason": "r", "answer": "A", "question": "Which?"}

    llm_server.script, config = script, llm_server.config()
    # Of 20 items the pick is right on 10, and 4 of those look like shortcuts.
    items = [item(n, f"{'murky' if n < 4 else 'plain'} {n}?", ["tin", "none of these"], n // 10) for n in range(20)]
    audited([choices_only_model.CHECK], items, config, home)
    labels = [row(f"{'murky' if n < 16 else 'plain'} {n}?", int(n >= 20), inferred_question="x") for n in range(40)]
    with quick_store(home, config, "calibrate") as store:
        store.append({"judge_agreement": calibrated(label_file(tmp_path, labels), tmp_path, config).rows})
        store.publish()
    found = rows(home, "select rate, corrected_rate from corrected_rates where check_id = 'choices_only_model'")
    assert found == [(0.2, pytest.approx(0.25))]


@pytest.mark.parametrize(
    ("judge", "ranked", "same"),
    [
        ("openai/gpt-4o", "openai_gpt-4o-2024-05-13", True),
        ("anthropic/claude-3-5-sonnet-latest", "anthropic_claude-3-5-sonnet-20240620", True),
        ("gemini/gemini-1.5-pro", "gemini-1.5-pro-002", True),
        ("ollama/llama3.1:8b", "Meta-Llama-3.1-8B", True),
        ("openai/gpt-4o", "openai_gpt-4o-mini", False),
        ("openai/gpt-4", "gpt-4o", False),
        ("deepseek/deepseek-v3", "DeepSeek-V2", False),
    ],
)
def test_same_model(judge, ranked, same):
    assert same_model(judge, ranked) == same


def test_a_ranked_judge_is_warned_of_once_it_is_asked():
    config = Config(judges=["openai/gpt-4o"])
    space = workspace(benchmark([item()], answers={"openai_gpt-4o-2024-05-13": "A", "other": "B"}))
    assert self_judging(space, config) == []
    space.add({"calls": pl.DataFrame({"model": ["openai/gpt-4o"]})})
    (warning,) = self_judging(space, config)
    assert "openai_gpt-4o-2024-05-13" in warning
