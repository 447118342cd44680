import pytest

from itemlint.config.root import Config
from tests.llm.asking import ask

pytestmark = pytest.mark.real_model


def test_a_real_model_follows_a_schema(ollama, tmp_path):
    run = ask(Config(judges=[ollama]), tmp_path, 3)
    assert set(run.values) <= {"pass", "fail"}, run.answers
    assert run.calls["prompt_tokens"].min() > 10


def test_a_model_that_ollama_lacks_is_named(ollama, tmp_path):
    run = ask(Config(judges=[{**ollama, "model": "ollama_chat/absent"}]), tmp_path, 30)
    assert "not found" in run.engine.stopped[0]
