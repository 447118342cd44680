import itertools
import socket
import time
from collections import Counter
from email.utils import formatdate

import httpx
import pytest

from itemlint.tasks.llm.faults import Kind, classify
from tests.llm.asking import ask
from tests.support.build import item
from tests.support.llm_server import DROP, HANG, Completion, Status, flaky, varied

HANDFUL = 8


def in_turn(*replies):
    """These replies, and then good ones."""
    queue = iter(replies)
    return lambda asked: next(queue, None)


@pytest.mark.parametrize("fault", [Status(429), Status(500), Status(503), DROP, HANG, "garbage"])
def test_a_passing_fault_is_retried(llm_server, tmp_path, fault):
    if fault is HANG:  # A process's first call is slow, and must not run into the short time-out.
        ask(llm_server.config(), tmp_path / "warm")
        llm_server.requests.clear()
    llm_server.script = in_turn(fault)
    run = ask(llm_server.config(engine={"timeout": 1 if fault is HANG else 30}), tmp_path)
    assert run.values == ["pass"]
    assert run.calls["attempts"].to_list() == [2]
    assert len(llm_server.requests) == 2


@pytest.mark.parametrize("fault", [Status(500), Status(429), DROP])
def test_there_is_one_retry_layer_and_it_is_bounded(llm_server, tmp_path, fault):
    llm_server.script = lambda asked: fault
    assert ask(llm_server.config(engine={"attempts": 3}), tmp_path).values == ["error"]
    assert len(llm_server.requests) == 3


def test_retry_after_is_honoured(llm_server, tmp_path):
    llm_server.script = in_turn(Status(429, headers={"Retry-After": "0.4"}))
    assert ask(llm_server.config(), tmp_path).values == ["pass"]
    first, second = llm_server.requests
    assert second.at - first.at >= 0.4


def test_a_retry_after_past_the_longest_wait_stops_the_judge(llm_server, tmp_path):
    llm_server.script = lambda asked: Status(429, headers={"Retry-After": "86400"})
    run = ask(llm_server.config(), tmp_path, 50)
    assert set(run.values) == {"error"} and len(llm_server.requests) <= HANDFUL
    assert "86400 s" in run.engine.stopped[0]


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (Status(401, "Incorrect API key"), "key is missing or was refused"),
        (Status(400, "API key not valid. Please pass a valid API key."), "key is missing or was refused"),
        (Status(404, "The model `judge` does not exist"), "Check its name"),
        (Status(429, "You exceeded your current quota, please check your plan"), "Add credit"),
        (Status(400, "Your credit balance is too low"), "Add credit"),
        (Status(400, "Unknown parameter: 'sparkle'"), "rejects every request"),
        (Status(502), "is down"),
    ],
)
def test_a_hopeless_judge_is_stopped_early_with_advice(llm_server, tmp_path, fault, advice):
    llm_server.script = lambda asked: fault
    run = ask(llm_server.config(concurrency=64), tmp_path, 300)
    assert set(run.values) == {"error"}
    assert len(llm_server.requests) <= HANDFUL + 4
    (message,) = run.engine.stopped
    assert advice in message and fault.message in message
    assert run.calls["error"].null_count() == 0 and len(run.calls) == 300


def test_a_closed_port_trips_the_breaker(llm_server, tmp_path):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        judge = llm_server.judge(api_base=f"http://127.0.0.1:{ours.getsockname()[1]}/v1")
        run = ask(llm_server.config(judges=[judge]), tmp_path, 100)
    assert set(run.values) == {"error"} and run.calls["attempts"].sum() <= HANDFUL + 4
    assert "cannot be reached" in run.engine.stopped[0]


@pytest.mark.parametrize(
    ("judge", "advice"),
    [({"api_key_env": "NOT_SET_KEY"}, "Set NOT_SET_KEY"), ({"model": "no-such"}, "provider/model")],
)
def test_mistakes_that_never_reach_the_server(llm_server, tmp_path, judge, advice):
    run = ask(llm_server.config(judges=[llm_server.judge(**judge)]), tmp_path, 20)
    assert set(run.values) == {"error"} and not llm_server.requests
    assert advice in run.engine.stopped[0]


def test_a_short_outage_is_waited_out(llm_server, tmp_path):
    llm_server.script = in_turn(*[None] * 10, *[Status(503)] * 14)
    run = ask(llm_server.config(concurrency=4, engine={"max_wait": 60, "attempts": 15}), tmp_path, 40)
    assert set(run.values) == {"pass"} and not run.engine.stopped


def test_a_provider_that_dies_is_given_up_and_the_next_run_goes_on(llm_server, tmp_path):
    count = itertools.count()
    llm_server.script = lambda asked: None if next(count) < 10 else Status(503)
    config = llm_server.config(concurrency=4, engine={"max_wait": 0.3})
    run = ask(config, tmp_path, 100)
    assert Counter(run.values) == {"pass": 10, "error": 90} and len(llm_server.requests) < 60
    llm_server.script = None
    assert ask(config, tmp_path, 100).engine.spent.calls == 90


@pytest.mark.parametrize(
    "bad",
    [
        "garbage",
        {"verdict": "maybe"},
        {"other": 1},
        [1],
        Completion(None, "content_filter"),
        Completion(None, refusal="I cannot"),
        Completion({"verdict": "pass"}, "length"),
        Status(400, "blocked by the content policy"),
    ],
)
def test_a_bad_reply_is_asked_for_three_times_and_never_cached(llm_server, tmp_path, bad):
    llm_server.script = lambda asked: bad
    run = ask(llm_server.config(), tmp_path)
    assert run.values == ["error"] and len(llm_server.requests) == 3
    assert "1 of the calls to judge" in run.caller.warnings()[0]
    llm_server.script = None
    assert ask(llm_server.config(), tmp_path).values == ["pass"] and len(llm_server.requests) == 4


def test_a_judge_that_is_never_readable_is_not_paid_for_every_item(llm_server, tmp_path):
    llm_server.script = lambda asked: "garbage"
    run = ask(llm_server.config(concurrency=2), tmp_path, 200)
    assert set(run.values) == {"error"} and len(llm_server.requests) < 80
    assert "none of its replies could be read" in run.engine.stopped[0]


@pytest.mark.parametrize("fault", [Status(400, "This model's maximum context length is 8192 tokens"), Status(413)])
def test_long_items_fail_alone(llm_server, tmp_path, fault):
    llm_server.script = lambda asked: None if "7?" in asked.user else fault
    run = ask(llm_server.config(), tmp_path, 40)
    assert Counter(run.values) == {"pass": 4, "error": 36} and len(llm_server.requests) == 40
    assert "too long" in run.answers[0].reason and not run.engine.stopped


def test_faults_change_no_answer(llm_server, tmp_path):
    llm_server.script = varied
    clean = ask(llm_server.config(), tmp_path / "clean", 40)
    script, replies = flaky(varied, 0.3), []
    llm_server.script = lambda asked: replies.append(script(asked)) or replies[-1]
    config = llm_server.config(engine={"timeout": 0.7})
    runs = (ask(config, tmp_path / "flaky", 40) for _ in range(10))
    last = next(run for run in runs if "error" not in run.values)
    assert all(fault in replies for fault in (Status(429, "slow down"), Status(500), DROP, HANG, "}{ garbage"))
    assert last.values == clean.values and set(clean.values) == {"pass", "fail"}
    assert last.caller.tables()["replies"].equals(clean.caller.tables()["replies"])


def failure(status, text="", **headers):
    response = httpx.Response(status, headers=headers, request=httpx.Request("GET", "http://127.0.0.1"))
    return httpx.HTTPStatusError(text, request=response.request, response=response)


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (failure(429, "You exceeded your current quota. Please retry in 20s."), Kind.BUSY),
        (failure(429, "Request too large for the context window limit per minute"), Kind.BUSY),
        (failure(500, "model 'x' not found"), Kind.NO_MODEL),
        (failure(500, "The api_key client option must be set"), Kind.BAD_KEY),
        (failure(529), Kind.BUSY),
        (failure(422), Kind.REJECTED),
        (ConnectionError(), Kind.DOWN),
    ],
)
def test_classify(error, kind):
    assert classify(error).kind is kind


def test_retry_after_may_be_a_date_or_nonsense():
    def wait(value):
        return classify(failure(429, **{"Retry-After": value})).retry_after

    assert 3000 < wait(formatdate(time.time() + 3600, usegmt=True)) <= 3600
    assert [wait("soon"), wait("nan"), wait("-5")] == [None, None, 0]


@pytest.mark.parametrize("fault", [Status(500), Status(403, "flagged by moderation")])
def test_items_that_always_fail_do_not_stop_the_judge_on_later_nights(llm_server, tmp_path, fault):
    config, old = llm_server.config(concurrency=1), [item(n) for n in range(3)]
    llm_server.script = lambda asked: fault if any(it.question == asked.user for it in old) else None
    for it in old:
        ask(config, tmp_path, [it, item(f"beside {it.item_id}")])
    run = ask(config, tmp_path, old)
    assert (run.values, run.engine.stopped) == (["error"] * 3, [])


def test_a_refusal_that_echoes_one_item_changes_no_other_request(llm_server, tmp_path):
    odd = item("odd", "At what temperature does water boil?")
    llm_server.script = lambda asked: Status(400, f"invalid input: {asked.user}") if "boil" in asked.user else None
    ask(llm_server.config(concurrency=1), tmp_path, [odd, *(item(n) for n in range(12))])
    assert "boil" not in llm_server.requests[-1].user
    assert {asked.body.get("temperature") for asked in llm_server.requests if "boil" not in asked.user} == {0}
