import pytest

from itemlint.config.root import Config
from itemlint.config.writing import builtin_rules
from itemlint.errors import ConfigError, InputError
from itemlint.finding import Label
from itemlint.tasks.calibration.labels import from_reviews, on_benchmark, read_labelled_items
from itemlint.tasks.calibration.metrics import CELLS
from tests.support.build import benchmark, item
from tests.support.calibration import calibrated, label_file, row
from tests.support.llm_server import Status, valid


def cells(result, check_id, **where):
    return result.rows.filter(check_id=check_id, **{"decides": True} | where).select(CELLS).row(0)


def fails_murky(asked):
    return valid(asked.schema, lambda options: options["murky" in asked.user])


def murky_rows(rule="single_best_answer"):
    pairs = [("murky", 1), ("murky", 1), ("murky", 0), ("plain", 1), ("plain", 0), ("plain", 0)]
    return [row(f"Which is {word} in lot {n}?", label, flaw_type=rule) for n, (word, label) in enumerate(pairs)]


def test_sets_are_reported_apart_and_unchecked_counts_only_in_the_pool(tmp_path):
    rows = [
        row("Which is not soft?", 1, flaw_type="avoid_negatives", dataset="MMLU"),
        row("Which is soft?", 1, flaw_type="single_best_answer", dataset="ARC"),
        row("Which is not hard?", 0, flaw_type="avoid_negatives", dataset="human_chemistry"),
    ]
    result = calibrated(label_file(tmp_path, rows), tmp_path)
    assert cells(result, "pooled", label_set="nlp") == (1, 0, 1, 0)
    assert cells(result, "pooled", label_set="exam") == (0, 1, 0, 0)
    assert result.rows.filter(check_id="single_best_answer").select("n_unchecked", "kappa").row(0) == (1, None)
    assert "--judge MODEL" in result.notes[0] and not result.problems


def test_a_judge_is_stored_with_its_calls_and_cost_cached_or_not(llm_server, tmp_path):
    llm_server.script = fails_murky
    config = llm_server.config(judges=[llm_server.judge(price={"input": 1, "output": 0})])
    first, again = (calibrated(label_file(tmp_path, murky_rows()), tmp_path, config) for _ in range(2))
    assert cells(first, "single_best_answer") == (2, 1, 1, 2)
    said = first.rows.filter(check_id="pooled").row(0, named=True)
    assert (said["source"], said["n_calls"]) == ("judge:judge", 6)
    assert said["cost"] == pytest.approx(llm_server.totals["prompt_tokens"] / 1e6)
    assert again.rows.equals(first.rows) and len(llm_server.requests) == 6


def test_calls_on_rules_without_a_label_are_not_made(llm_server, tmp_path):
    config = llm_server.config(writing={"decided_by": "judge", "rules_per_call": 1})
    result = calibrated(label_file(tmp_path, murky_rows()), tmp_path, config)
    assert [list(asked.schema["properties"]) for asked in llm_server.requests] == [["single_best_answer"]] * 6
    assert result.rows["n_deferred"].sum() == 0


def test_each_member_of_a_panel_and_code_get_rows_of_their_own(llm_server, tmp_path):
    llm_server.script = lambda asked: None if asked.model == "c" else fails_murky(asked)
    config = llm_server.config(judges=list(map(llm_server.judge, "abc")), writing={"decided_by": list("abc")})
    result = calibrated(label_file(tmp_path, murky_rows("focused_stem")), tmp_path, config)
    assert cells(result, "focused_stem", source="panel:a,b,c") == (2, 1, 1, 2)
    assert cells(result, "focused_stem", source="judge:c", decides=False) == (0, 0, 3, 3)
    assert cells(result, "pooled", source="code", decides=False) == (0, 0, 3, 3)


def test_failed_calls_are_left_out_and_reported(llm_server, tmp_path):
    llm_server.script = lambda asked: Status(400) if "lot 0" in asked.user else fails_murky(asked)
    result = calibrated(label_file(tmp_path, murky_rows()), tmp_path, llm_server.config())
    assert cells(result, "pooled") == (1, 1, 1, 2)
    assert result.rows["n_error"].to_list() == [1, 1] and "failed on 1 labels" in result.problems[0]


def test_a_sample_holds_for_code_and_judge_alike(llm_server, tmp_path):
    rows = murky_rows() + murky_rows("avoid_negatives")
    result = calibrated(label_file(tmp_path, rows), tmp_path, llm_server.config(sample=2))
    assert sum(cells(result, "pooled")) == 4 and not result.problems


def test_an_item_past_the_budget_is_left_out_whole(llm_server, tmp_path):
    config = llm_server.config(judges=[llm_server.judge(price={"input": 1, "output": 1})], max_cost=0)
    rows = murky_rows() + murky_rows("avoid_negatives")
    pooled = calibrated(label_file(tmp_path, rows), tmp_path, config).rows.filter(check_id="pooled", decides=True)
    assert pooled.select("n_deferred", "n_items", "kappa").row(0) == (12, 0, None)


def test_labels_on_most_rules_settle_the_flaw(tmp_path):
    fails = ("avoid_negatives", "focused_stem")
    rows = [row("Bronze does not contain", int(rule in fails), flaw_type=rule) for rule in builtin_rules()]
    rows += [row("Which is soft?", 1, flaw_type=rule) for rule in fails]
    assert cells(calibrated(label_file(tmp_path, rows), tmp_path), "writing") == (1, 0, 0, 0)


def test_in_the_shortcut_labels_one_means_a_match(llm_server, tmp_path):
    llm_server.script = lambda asked: {"reason": "r", "match": "same" in asked.user}
    pairs = [("same", 1), ("same too", 1), ("other", 0), ("another", 1)]
    path = label_file(tmp_path, [row("Which melts?", label, inferred_question=guess) for guess, label in pairs])
    assert cells(calibrated(path, tmp_path, llm_server.config()), "question_match") == (1, 1, 0, 2)
    with pytest.raises(ConfigError, match="--judge MODEL"):
        calibrated(path, tmp_path)


def test_labelled_items_are_not_searched_for_without_consent(llm_server, tmp_path):
    path = label_file(tmp_path, [row("Which melts?", 1)], "contamination.jsonl")
    config = llm_server.config(contamination={"search": {"provider": "searxng", "api_base": llm_server.url}})
    with pytest.raises(ConfigError, match="--web-search"):
        calibrated(path, tmp_path, config)


def test_a_label_on_a_flaw_measures_each_check_of_it_on_the_whole_benchmark(tmp_path):
    items = [item("first", "Which is warm?"), item("twin", "Which is warm?"), item("other")]
    labels = [Label("twin", "duplicate", "duplicate", True), Label("other", "duplicate", "duplicate", False)]
    result = calibrated(on_benchmark("labels.csv", benchmark(items, labels=labels)), tmp_path)
    assert cells(result, "exact_duplicate") == cells(result, "duplicate") == (1, 0, 0, 1)


def test_reviews_of_writing_are_a_set_for_each_benchmark(tmp_path):
    reviewed = [
        ("one", item("q", "Which is not soft?"), Label("q", "writing", "avoid_negatives", True)),
        ("two", item("q", "Which is soft?"), Label("q", "writing", "avoid_negatives", True)),
        ("two", item("q", "Which is soft?"), Label("q", "duplicate", "duplicate", True)),
    ]
    result = calibrated(from_reviews(reviewed, Config()), tmp_path)
    assert [cells(result, "pooled", label_set=name) for name in ("one", "two")] == [(1, 0, 0, 0), (0, 0, 1, 0)]
    assert "1 reviews are not about writing" in result.notes[0]


def test_a_csv_of_ones_own(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text(
        "question,A,B,answer,label\nWhich is not soft?,tin,iron,B,fail\nWhich is soft?,tin,iron,A,pass\n"
    )
    assert cells(calibrated(path, tmp_path, check="avoid_negatives"), "avoid_negatives") == (1, 0, 0, 1)


def test_bad_rows_are_named(tmp_path):
    rows = [*murky_rows(), row("Which?", 1, flaw_type="avoid_negative"), murky_rows()[0] | {"label": 0}]
    found = read_labelled_items(str(label_file(tmp_path, rows)), Config())
    assert "contradict" in found.warnings[0]
    assert "line 7" in found.warnings[1] and "did you mean 'avoid_negatives'" in found.warnings[1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([row("Which?", 1)], "--check"),
        ([row("Which?", 7, flaw="writing")], "neither yes nor no"),
        ([row("Which?", None, flaw="writing")], "empty"),
        ([{"id": "a", "flaw": "writing"}], "--benchmark"),
        ([{"question": "Which?", "flaw": "writing"}], "`label`"),
    ],
)
def test_unusable_files(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read_labelled_items(str(label_file(tmp_path, rows)), Config())


def test_code_reaches_its_targets_on_the_public_labels(shared_data, tmp_path):
    result = calibrated(shared_data / "human_labels" / "writing.jsonl", tmp_path)
    kappa = dict(result.rows.filter(check_id="pooled").select("label_set", "kappa").iter_rows())
    assert kappa["nlp"] >= 0.40 and kappa["exam"] >= 0.48


def test_labels_are_read_in_the_words_that_an_audit_takes(tmp_path):
    def expected(rows):
        return [label[2:] for label in read_labelled_items(str(label_file(tmp_path, rows)), Config()).expected]

    kinds = ("no_error", "wrong_key", "NA")
    rows = [{"question": f"{kind}?", "choices": ["a", "b"], "answer": "A", "error_type": kind} for kind in kinds]
    assert expected(rows) == [("label_error", False), ("label_error", True)]
    assert expected([row("Which is not soft?", "fail", flaw="Avoid negatives")]) == [("avoid_negatives", True)]
