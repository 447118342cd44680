import pytest

from itemlint.config import overrides
from itemlint.config.file import load_config
from itemlint.config.root import Config
from itemlint.errors import ConfigError

TWO = (
    "benchmarks: [data/a.jsonl, {path: b.csv, name: second, labels: l.csv}]\njudges: [one, {model: x, name: two}]\n"
)


@pytest.fixture
def load(tmp_path):
    def write_and_load(text, encoding="utf-8"):
        (tmp_path / "audit.yaml").write_text(text, encoding)
        return load_config(tmp_path / "audit.yaml")

    return write_and_load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_paths_are_relative_to_the_file(load, tmp_path, encoding):
    first, second = load(TWO, encoding).benchmarks
    assert (first.name, first.path) == ("a", str(tmp_path / "data/a.jsonl"))
    assert (second.name, second.path) == ("second", str(tmp_path / "b.csv"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nbenchmark: []", "line 2: unknown key 'benchmark'; did you mean 'benchmarks'"),
        ("benchmarks:\n- path: a.csv\n  prediction: p.csv", "line 3: .*did you mean 'predictions'"),
        ("seed: 1\nseed: 2", "line 2: .*'seed' is repeated"),
        ("benchmarks:\n\t- a.csv", "line 2: not valid YAML"),
        ("sample: 0", "line 1: sample: .*greater than or equal to 1"),
        ("benchmarks: [x/a.csv, y/a.csv]", "2 benchmarks are named 'a'"),
        ("schedule: {timezone: Mars}", "no time zone"),
        ("max_cost:", "has no value"),
        ("seed:\xa01\nsample: 2", "no-break spaces"),
        ("seed: 0x_", "not valid YAML"),
        ("", "expected keys"),
    ],
)
def test_mistakes_are_named(load, text, message):
    with pytest.raises(ConfigError, match=message):
        load(text)


@pytest.mark.parametrize("content", [b'{"question": "a"}\n{"question": "b"}', b"question,answer", b"PAR1\xff\x00"])
def test_a_benchmark_in_the_place_of_the_config_gets_a_hint(tmp_path, content):
    (tmp_path / "items").write_bytes(content)
    with pytest.raises(ConfigError, match="with --benchmark"):
        load_config(tmp_path / "items")


@pytest.mark.parametrize(
    "setting",
    [
        "api_key: sk-secret",
        "api_key_env: sk-secret",
        "params: {extra_body: {apiKey: sk-secret}}",
        "api_base: 'http://me:sk-secret@127.0.0.1/v1'",
    ],
)
def test_a_key_in_the_config_is_refused_and_not_repeated(load, setting):
    with pytest.raises(ConfigError) as refusal:
        load(f"judges: [{{model: m, {setting}}}]")
    assert "sk-secret" not in str(refusal.value)


def test_benchmark_flag_picks_from_the_config_or_names_a_file(load, tmp_path, monkeypatch):
    config = load(TWO)
    monkeypatch.chdir(tmp_path.parent)
    picked, added = overrides.with_inputs(config, ["second", "new.jsonl"], None, [], []).benchmarks
    assert picked == config.benchmarks[1]
    assert (added.name, added.path) == ("new", str(tmp_path.parent / "new.jsonl"))


def test_predictions_flag_needs_one_benchmark(load):
    with pytest.raises(ConfigError, match="choose it with --benchmark"):
        overrides.with_inputs(load(TWO), [], None, ["p.csv"], [])
    assert overrides.with_inputs(Config(), [], None, ["log.eval"], []).benchmarks[0].path is None


def test_judge_flag_finds_a_named_judge_by_its_model(load):
    assert [judge.name for judge in overrides.with_judge(load(TWO), "x").judges] == ["two", "one"]


def test_a_built_in_rule_takes_what_the_config_says_it_needs():
    config = Config(writing={"rules": {"avoid_repetition": {"needs": "stem"}, "single_best_answer": {}}})
    book = Config.model_validate_json(config.model_dump_json()).writing.rulebook()
    assert (book["avoid_repetition"].needs, book["single_best_answer"].needs) == ("stem", "key")


def test_judge_flag_puts_its_judge_first(load):
    judges = overrides.with_judge(load(TWO), "two", "http://127.0.0.1:1/v1").judges
    assert [(judge.model, judge.api_base) for judge in judges] == [("x", "http://127.0.0.1:1/v1"), ("one", None)]
    with pytest.raises(ConfigError, match="needs --judge"):
        overrides.with_judge(Config(), None, "http://127.0.0.1:1/v1")
