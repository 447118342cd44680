import pytest

from itemlint.config.root import Config
from tests.llm.asking import ask
from tests.support.stores import rows

pytestmark = pytest.mark.real_model


def test_a_real_model_judges_real_items(ollama, shared_data, audit, home, tmp_path):
    lines = (shared_data / "benchmarks" / "mmlu.jsonl").read_text("utf-8").split("\n")[:20]
    (tmp_path / "mmlu.jsonl").write_text("\n".join(lines), "utf-8")
    config = Config(
        benchmarks=[{"path": str(tmp_path / "mmlu.jsonl")}],
        judges=[{**ollama, "params": {"num_thread": 1}}],
        checks=["writing"],
        concurrency=1,
        engine={"timeout": 900},
    )
    assert audit(config).exit_code == 0
    judged = "select count(distinct item_id) from findings where source = 'judge:smol' and status <> 'unchecked'"
    assert rows(home, judged) == [(20,)]
    assert rows(home, "select count(*) from calls where not cached and completion_tokens > 50") == [(20,)]


def test_a_model_that_ollama_lacks_is_named(ollama, tmp_path):
    run = ask(Config(judges=[{**ollama, "model": "ollama_chat/absent"}]), tmp_path, 30)
    assert "not found" in run.engine.stopped[0]
