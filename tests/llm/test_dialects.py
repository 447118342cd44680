import pytest
from pydantic import ValidationError

from itemlint.config.models import ModelConfig
from itemlint.tasks.llm.chat import ChatCall, Dialect
from itemlint.tasks.llm.decoding import decode
from itemlint.tasks.llm.request import fingerprint
from itemlint.tasks.llm.transport import Transport
from tests.llm.asking import SCHEMA, ask, request
from tests.support.build import item
from tests.support.llm_server import Completion, Status

FAIL = {"verdict": "fail"}


@pytest.mark.parametrize(
    "text",
    [
        '```json\n{"verdict": "fail"}\n```',
        '{"verdict": "FAIL"}',
        '{"Verdict": " Fail "}',
        'Sure [1]! Of {a, b} I pick: {"verdict": "fail"} Hope that helps.',
        '<think>Maybe {"verdict": "pass"}?</think>\n{"verdict": "fail"}',
    ],
)
def test_untidy_json_is_read(llm_server, text):
    assert ChatCall(request(llm_server.config(), item()), Dialect(), Transport()).read(text) == "fail"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "fail",
        '{"other": {"verdict": "pass"}, "verdict": "fa',
        'The item says {"verdict": "pass"}, but {"verdict": "fail"}',
    ],
)
def test_what_is_in_doubt_is_not_guessed(text):
    with pytest.raises(ValueError):
        decode(text, SCHEMA)


def test_nested_values_are_spelled_as_in_the_schema():
    members = {"rules": {"type": "array", "items": {"$ref": "#/$defs/Rule"}}, "sure": {"type": "boolean"}}
    schema = {"type": "object", "properties": members, "$defs": {"Rule": SCHEMA}}
    text = r'{"rules": [{"verdict": "FAIL"}], "sure": "False", "why": "FAIL \ud83d"}'
    assert decode(text, schema) == {"rules": [FAIL], "sure": False, "why": "FAIL ?"}


def test_the_fixed_part_comes_first(llm_server, tmp_path):
    ask(llm_server.config(), tmp_path)
    assert llm_server.requests[0].body["messages"][0] == {"role": "system", "content": "Judge the item."}


def test_claude_gets_the_fixed_part_marked_and_its_cache_is_priced(llm_server, tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    usage = {
        "input_tokens": 10,
        "output_tokens": 5,
        "cache_read_input_tokens": 900,
        "cache_creation_input_tokens": 100,
    }
    llm_server.script = lambda asked: Completion('{"verdict": "fail"}', usage=usage)
    model = "anthropic/claude-sonnet-4-5"
    run = ask(
        llm_server.config(judges=[{"model": model, "api_base": llm_server.url.removesuffix("/v1")}]), tmp_path
    )
    assert run.values == ["fail"]
    assert llm_server.requests[0].body["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert run.calls.select("prompt_tokens", "cached_tokens").rows() == [(1010, 900)]
    assert run.engine.spent.dollars == pytest.approx((10 * 3 + 900 * 0.3 + 100 * 3.75 + 5 * 15) / 1e6)


@pytest.mark.parametrize(
    ("refuses", "message"),
    [
        (lambda asked: "temperature" in asked.body, "Unsupported value: 'temperature' does not support 0"),
        (lambda asked: "max_tokens" in asked.body, "Use 'max_completion_tokens' instead of 'max_tokens'"),
        (lambda asked: asked.schema, "This response_format type is unavailable now"),
        (lambda asked: asked.system, "System role not supported"),
    ],
)
def test_a_refused_parameter_is_dropped_for_the_run(llm_server, tmp_path, refuses, message):
    llm_server.script = lambda asked: Status(400, message) if refuses(asked) else FAIL
    assert set(ask(llm_server.config(), tmp_path, 30).values) == {"fail"}
    assert len(llm_server.requests) <= 34
    last = llm_server.requests[-1]
    assert "Judge the item." in last.system + last.user and (last.schema or '"enum"' in last.system)
    assert ask(llm_server.config(), tmp_path, 30).engine.spent.calls == 0


def test_a_temperature_that_the_user_chose_is_not_dropped(llm_server, tmp_path):
    llm_server.script = lambda asked: Status(400, "bad temperature") if "temperature" in asked.body else None
    config = llm_server.config(judges=[llm_server.judge(params={"temperature": 0.5})])
    assert ask(config, tmp_path).values == ["error"]


@pytest.mark.parametrize("model", ["gpt-5-mini", "o3-mini"])
def test_a_reasoning_model_that_litellm_knows(llm_server, tmp_path, model):
    llm_server.script = lambda asked: Status(400, "no temperature") if "temperature" in asked.body else None
    assert ask(llm_server.config(judges=[llm_server.judge(model)]), tmp_path).values == ["pass"]
    assert llm_server.requests[-1].body["max_completion_tokens"] > 4096


def test_a_model_that_turns_out_to_reason_gets_room(llm_server, tmp_path):
    llm_server.script = lambda asked: Completion("<think>Hm", "length") if asked.body["max_tokens"] < 999 else None
    assert set(ask(llm_server.config(concurrency=1), tmp_path, 10).values) == {"pass"}
    assert len(llm_server.requests) <= 12


def test_a_cut_reply_is_asked_again_with_more_room_unless_its_start_will_do(llm_server, tmp_path):
    llm_server.script = lambda asked: (
        Completion("Once", "length") if asked.body["max_tokens"] < 100 else "Once more"
    )
    assert ask(llm_server.config(), tmp_path, schema=None, parse=str, accept_truncated=True).values == ["Once"]
    assert ask(llm_server.config(), tmp_path, schema=None, parse=str).values == ["Once more"]


def test_silence_is_an_answer_only_where_any_text_will_do(llm_server, tmp_path):
    llm_server.script = lambda asked: ""
    assert ask(llm_server.config(), tmp_path, schema=None, parse=str, accept_truncated=True).values == [""]
    assert ask(llm_server.config(), tmp_path, schema=None, parse=str).values == ["error"]


def test_a_server_that_ignores_the_schema_is_told_it_in_words(llm_server, tmp_path):
    llm_server.script = lambda asked: FAIL if '"enum"' in asked.system else "It fails."
    assert set(ask(llm_server.config(concurrency=2), tmp_path, 30).values) == {"fail"}
    assert len(llm_server.requests) <= 38


@pytest.mark.parametrize("name", ["api_key", "aws_secret_access_key", "extra_headers", "max_tokens", "num_retries"])
def test_params_hold_no_secret_and_nothing_that_the_engine_sets(name):
    with pytest.raises(ValidationError, match=name) as refusal:
        ModelConfig(model="m", params={name: "hunter22"})
    assert "hunter22" not in str(refusal.value)


def test_a_fingerprint_follows_model_params_and_prompt():
    judge = ModelConfig(model="m")
    assert fingerprint(judge, "a") == fingerprint(ModelConfig(model="m", name="other", batch=True), "a")
    others = (ModelConfig(model="n"), ModelConfig(model="m", params={"seed": 1}))
    assert len({fingerprint(judge, "a"), fingerprint(judge, "b"), *(fingerprint(o, "a") for o in others)}) == 4
