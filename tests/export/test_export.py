import json
import os
import shutil
import subprocess
from dataclasses import replace

import polars as pl
import pytest
from typer.testing import CliRunner

from itemlint.cli.main import app
from itemlint.config.benchmark import BenchmarkConfig
from itemlint.errors import InputError, ItemlintError
from itemlint.finding import Finding, Label
from itemlint.home import Home
from itemlint.item import Item
from itemlint.tasks.export.benchmark import export_benchmark, manifest_path
from itemlint.tasks.export.cleaning import Recipe
from itemlint.tasks.export.lm_eval import write_tasks
from itemlint.tasks.export.tables import export_table
from itemlint.tasks.ingest.items import read_items
from itemlint.tasks.ingest.validation import check_bounds
from tests.support.build import benchmark, item
from tests.support.stores import publish_audit

ITEMS = [
    item("007", "=1+1", ("2", "1.50", "NA", " 2020-01-01"), category="sums"),
    item("b", 'Which is "{{ quoted }}",\nand split?', ("B", "A", "[red]"), 1, passage="Einmal; zweimal."),
    item("wrong", "What colour is fresh snow?", ("grey", "white", "pink")),
    item("leaked", "How many legs has a spider?", ("eight", "six")),
    item("unsure", "Where do penguins breed?", ("Antarctica", "Norway")),
    item("twin", "What colour is fresh snow?", ("grey", "white", "pink"), 1),
]
FINDINGS = {
    "contamination": [
        Finding(it.item_id, "corpus", {"leaked": "flagged", "unsure": "error"}.get(it.item_id, "clear"), "Seen.")
        for it in ITEMS
    ],
    "label_error": [Finding(it.item_id, "repeated_key", "clear") for it in ITEMS],
    "duplicate": [Finding(it.item_id, "exact_duplicate", "clear") for it in ITEMS],
}
PARAMETERS = {
    "item_id": ["007", "b", "unsure"],
    "expected_accuracy": [0.9, 0.1, 0.5],
    "discrimination": [2.0, -3.0, 1.0],
    "information": [0.2, 0.9, 0.4],
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audited")
    labels = [Label("wrong", "label_error", "label_error", True, "Snow is white.", "B")]
    bench = benchmark(ITEMS, labels=labels, config=BenchmarkConfig(name="bench", path=str(folder / "source")))
    publish_audit(Home.at(folder), bench, FINDINGS, tables={"item_parameters": pl.DataFrame(PARAMETERS)})
    return Home.at(folder)


def export(home, path, **recipe):
    manifest = export_benchmark(home, path, [], Recipe(**recipe), force=False)
    assert manifest_path(path).read_text("utf-8") == json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"
    return read_items(BenchmarkConfig(name="back", path=str(path)), home, check_bounds).items, manifest


@pytest.mark.parametrize("format", ["jsonl", "csv", "parquet"])
def test_items_come_back_exactly(home, tmp_path, format):
    assert export(home, tmp_path / f"all.{format}", drop=[])[0] == ITEMS


def test_the_manifest_says_why_an_item_went_and_what_is_not_known(home, tmp_path):
    items, manifest = export(home, tmp_path / "a.jsonl", drop=["contamination", "label_error"])
    assert [it.item_id for it in items] == ["007", "b", "unsure", "twin"]
    reasons = {entry["id"]: entry["reasons"][0]["evidence"] for entry in manifest["dropped"]}
    assert reasons == {"wrong": "Snow is white.", "leaked": "Seen."}
    assert manifest["n_kept_unchecked"] == {"contamination": 1}
    items, _ = export(home, tmp_path / "b.jsonl", drop=["corpus"], drop_unchecked=True)
    assert [it.item_id for it in items] == ["007", "b", "wrong", "twin"]


def test_a_corrected_key_keeps_its_item_and_what_is_left_is_checked_again(home, tmp_path):
    items, manifest = export(home, tmp_path / "a.jsonl", drop=["label_error", "duplicate"], fix_keys=True)
    assert replace(ITEMS[2], keys=(1,)) in items
    assert manifest["edited"] == [
        {"id": "wrong", "edit": "key", "before": "A", "after": "B", "note": "Snow is white."}
    ]
    [dropped] = manifest["dropped"]
    assert (dropped["id"], dropped["reasons"][0]["round"]) == ("twin", 1)


@pytest.mark.parametrize(("by", "kept"), [("hardest", "b"), ("discriminating", "007"), ("informative", "unsure")])
def test_keeping_the_best(home, tmp_path, by, kept):
    export_benchmark(home, tmp_path / "a.parquet", [], Recipe(drop=[], keep=1, by=by), force=False)
    assert pl.read_parquet(tmp_path / "a.parquet")["id"].to_list() == [kept]


@pytest.mark.parametrize(
    ("name", "drop", "complaint"),
    [
        ("a.jsonl", "shortcut", "was not checked"),
        ("a.jsonl", "duplicates", "did you mean 'duplicate'"),
        ("a.txt", "any", "must end in"),
        ("source/a.jsonl", "any", "originals are never touched"),
    ],
)
def test_refusals_write_nothing(home, name, drop, complaint):
    with pytest.raises(ItemlintError, match=complaint):
        export_benchmark(home, home.root / name, [], Recipe(drop=[drop]), force=True)
    assert not (home.root / name).exists()


def test_tables_stay_exact(home, tmp_path):
    assert export_table(home, "items", tmp_path / "it's.csv", ["bench"], force=False) == len(ITEMS)
    first = pl.read_csv(tmp_path / "it's.csv", infer_schema=False).row(0, named=True)
    assert (first["item_id"], first["question"], *json.loads(first["choices"])) == (
        "007",
        "=1+1",
        *ITEMS[0].choices,
    )
    export_table(home, "history.item_flaws", tmp_path / "flaws.parquet", [], force=False)
    assert pl.read_parquet(tmp_path / "flaws.parquet")["contamination"].null_count() == 1
    with pytest.raises(InputError, match="exists"):
        export_table(home, "items", tmp_path / "it's.csv", [], force=False)
    with pytest.raises(ItemlintError, match="did you mean 'findings'"):
        export_table(home, "finding", tmp_path / "b.csv", [], force=False)


def test_the_command_says_what_it_did(home, tmp_path):
    flags = ["--drop", "corpus, label_error", "--fix-keys", "--home", str(home.root)]
    result = CliRunner().invoke(app, ["export", str(tmp_path / "a.jsonl"), *flags], catch_exceptions=False)
    assert all(words in result.output for words in ("5 of the 6 items", "Keys corrected: 1", "--tasks itemlint_a"))


def test_the_task_data_holds_whole_prompts(tmp_path):
    items = [ITEMS[1], item("hidden", key=None), Item("open", "Name a prime.", reference="7")]
    assert write_tasks(tmp_path, "my set", items) == {"itemlint_my_set": 1, "itemlint_my_set_open": 1}
    prompt = f"{ITEMS[1].full_question}\nA. B\nB. A\nC. [red]\nAnswer:"
    assert pl.read_parquet(tmp_path / "data.parquet").rows() == [("b", prompt, ["A", "B", "C"], 1)]


@pytest.mark.real_model
def test_lm_eval_runs_the_tasks(home, tmp_path):
    """Needs `lm-eval` on PATH (`pip install "lm_eval[hf]"`, in any environment), and downloads SmolLM2-135M."""
    if not (program := shutil.which("lm-eval")):
        pytest.skip("needs lm-eval on PATH")
    items, _ = export(home, tmp_path / "clean.csv", drop=["contamination"])
    write_tasks(tmp_path / "clean.csv.lm_eval" / "more", "more", [Item("open", "What is 3 + 4?", reference="7")])
    flags = "--model hf --model_args pretrained=HuggingFaceTB/SmolLM2-135M-Instruct,dtype=float32 --device cpu"
    flags += " --include_path clean.csv.lm_eval --tasks itemlint_clean,itemlint_more_open"
    flags += " --gen_kwargs max_gen_toks=8 --log_samples --output_path out"
    environment = os.environ | {"HF_DATASETS_CACHE": str(tmp_path / "cache"), "WANDB_MODE": "disabled"}
    subprocess.run([program, *flags.split()], cwd=tmp_path, env=environment, check=True)
    [log] = tmp_path.glob("out/*/samples_itemlint_clean_*.jsonl")
    samples = [json.loads(line) for line in log.read_text("utf-8").splitlines()]
    assert [(s["doc"]["id"], int(s["target"]), len(s["resps"])) for s in samples] == [
        (it.item_id, it.key, len(it.choices)) for it in items
    ]
    [results] = tmp_path.glob("out/*/results_*.json")
    assert "exact_match,stripped" in json.loads(results.read_text("utf-8"))["results"]["itemlint_more_open"]


def test_a_table_is_not_written_over_a_benchmark(home):
    with pytest.raises(InputError, match="originals are never touched"):
        export_table(home, "items", home.root / "source" / "items.csv", [], force=True)


def test_the_columns_that_are_left_out_are_named(tmp_path):
    home, source = Home.at(tmp_path / "home"), tmp_path / "bench.csv"
    source.write_text("id,question,A,B,answer,explanation,licence\nq,Which is soft?,tin,iron,A,It bends.,CC0\n")
    config = BenchmarkConfig(path=str(source))
    publish_audit(home, benchmark(read_items(config, home).items, config=config))
    [warning] = export(home, tmp_path / "a.jsonl", drop=[])[1]["warnings"]
    assert "not in the export: explanation, licence." in warning
    source.unlink()
    [warning] = export(home, tmp_path / "b.jsonl", drop=[])[1]["warnings"]
    assert "Any other columns" in warning


@pytest.mark.parametrize(
    ("guessable", "drop", "warned"), [(False, "any", True), (True, "any", False), (False, "duplicate", False)]
)
def test_dropping_what_may_be_lucky_guesses_is_said(tmp_path, guessable, drop, warned):
    home = Home(tmp_path / "home")
    tally = {
        "method": "judge:j",
        "n_items": 6,
        "shortcut_rate": 0.3,
        "shortcut_rate_by_chance": 0.3,
    }
    publish_audit(
        home, benchmark(ITEMS), FINDINGS, tables={"guessability": pl.DataFrame([tally | {"guessable": guessable}])}
    )
    manifest = export_benchmark(home, tmp_path / "clean.jsonl", [], Recipe(drop=[drop]), False)
    assert any("lucky guesses" in warning for warning in manifest["warnings"]) == warned
