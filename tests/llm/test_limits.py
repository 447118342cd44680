import asyncio
import signal
import time
from collections import Counter

import pytest

from itemlint.tasks.llm.limits import Window
from itemlint.tasks.llm.request import Lookup
from itemlint.tasks.llm.termination import cancelled_by_sigterm
from tests.llm.asking import PRICE, ask, request
from tests.support.build import benchmark, item
from tests.support.llm_server import Completion, Status, with_engine


def answered(run):
    return {number for number, value in enumerate(run.values) if value == "pass"}


def test_concurrency_is_used_and_not_passed(llm_server, tmp_path):
    llm_server.latency = 0.3
    ask(llm_server.config(concurrency=6), tmp_path, 20)
    assert 4 < llm_server.totals["most_in_flight"] <= 6


def test_concurrency_settles_near_what_the_provider_takes(llm_server, tmp_path):
    llm_server.latency = 0.05
    llm_server.script = lambda asked: Status(429) if llm_server.in_flight > 4 else None
    run = ask(llm_server.config(concurrency=32, engine={"attempts": 20, "max_wait": 60}), tmp_path, 100)
    assert set(run.values) == {"pass"} and len(llm_server.requests) < 200


def test_the_window_halves_once_a_round_trip_and_recovers():
    async def sizes():
        window, sent_at = Window(16), time.monotonic()
        window.resize(16)
        for _ in range(16):
            await window.__aenter__()
        window.halve(sent_at)
        window.halve(sent_at)
        cut = window.size
        for _ in range(50):
            window.grow()
        return cut, window.size

    assert asyncio.run(sizes()) == (8, 16)


@pytest.mark.parametrize("limit", [{"requests_per_minute": 600}, {"tokens_per_minute": 600 * 70}])
def test_calls_are_paced(llm_server, tmp_path, limit):
    ask(llm_server.config(), tmp_path / "warm")
    started = time.monotonic()
    ask(llm_server.config(judges=[llm_server.judge(**limit)]), tmp_path, 6)
    assert llm_server.requests[-1].at - started >= 0.5


def test_the_ceiling_holds_with_calls_in_flight_and_the_next_run_goes_on(llm_server, tmp_path):
    llm_server.latency = 0.02
    config = llm_server.config(judges=[llm_server.judge(price=PRICE)], max_cost=0.002, concurrency=64)
    first = ask(config, tmp_path, 60)
    assert 0.0015 < first.engine.spent.dollars <= 0.002
    assert set(first.values) == {"pass", "deferred"} and "--max-cost" in first.engine.stopped[0]
    second = ask(config, tmp_path, 60)
    assert set(second.values) == {"pass"} and not second.engine.stopped
    assert len(llm_server.requests) == 60


def test_what_the_budget_buys_is_the_start_of_the_seeded_order(llm_server, tmp_path):
    judges = [llm_server.judge(price=PRICE)]
    bought = answered(ask(llm_server.config(judges=judges, max_cost=0.002), tmp_path / "a", 200))
    assert bought == answered(ask(llm_server.config(sample=len(bought)), tmp_path / "b", 200))
    assert max(bought) > 100


def test_unreadable_replies_count_against_the_ceiling(llm_server, tmp_path):
    llm_server.script = lambda asked: "garbage"
    run = ask(llm_server.config(judges=[llm_server.judge(price=PRICE)], max_cost=0.001), tmp_path, 50)
    assert 0 < run.engine.spent.dollars <= 0.001
    assert run.calls["cost"].sum() == pytest.approx(run.engine.spent.dollars)


def test_a_ceiling_without_a_price_sends_nothing(llm_server, tmp_path):
    run = ask(llm_server.config(max_cost=5), tmp_path, 5)
    assert set(run.values) == {"deferred"} and not llm_server.requests
    assert "price is unknown" in run.engine.stopped[0]


def test_a_free_model_runs_under_a_ceiling_of_nothing(llm_server, tmp_path):
    config = llm_server.config(max_cost=0, judges=[llm_server.judge(price={"input": 0, "output": 0})])
    assert set(ask(config, tmp_path, 5).values) == {"pass"}


def test_cost_follows_the_usage_and_is_unknown_without_a_price(llm_server, tmp_path):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 600}}
    llm_server.script = lambda asked: Completion({"verdict": "pass"}, usage=usage)

    def dollars(**judge):
        return ask(llm_server.config(judges=[llm_server.judge(**judge)]), tmp_path).engine.spent.dollars

    assert dollars(name="a", price={**PRICE, "cached_input": 0.1}) == pytest.approx((400 + 60 + 200) / 1e6)
    assert dollars(name="gpt-4.1-mini") > 0
    assert dollars(name="b") is None


def test_a_sample_is_seeded_nested_and_complete(llm_server, tmp_path):
    small, large = (ask(llm_server.config(sample=size), tmp_path, 100) for size in (5, 10))
    assert Counter(large.values) == {"pass": 10, "deferred": 90} and not large.engine.stopped
    assert answered(small) < answered(large) and len(llm_server.requests) == 10
    assert len(answered(ask(llm_server.config(sample=10), tmp_path, 101)) - answered(large)) <= 1
    assert answered(ask(llm_server.config(sample=10, seed=1), tmp_path, 100)) != answered(large)


def test_cancelling_loses_only_the_calls_in_flight(llm_server, tmp_path):
    config, items = llm_server.config(concurrency=4), [item(n) for n in range(60)]

    async def interrupted(llm):
        task = asyncio.create_task(llm.each(items, lambda it: llm.ask(request(config, it)), "test"))
        while len(llm_server.requests) < 30:
            await asyncio.sleep(0.005)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    llm_server.latency = 0.02
    with_engine(interrupted, benchmark(items), config, tmp_path)
    assert set(ask(config, tmp_path, items).values) == {"pass"}
    assert len(llm_server.requests) <= 60 + 4


def test_a_sigterm_that_lands_in_a_callback_is_not_swallowed():
    class Terminated(BaseException):
        pass

    def as_prefect_does(*_):
        raise Terminated

    async def run():
        with cancelled_by_sigterm():
            asyncio.get_running_loop().call_soon(signal.raise_signal, signal.SIGTERM)
            await asyncio.sleep(5)

    previous = signal.signal(signal.SIGTERM, as_prefect_does)
    try:
        with pytest.raises(Terminated):
            asyncio.run(run())
        assert signal.getsignal(signal.SIGTERM) is as_prefect_does
    finally:
        signal.signal(signal.SIGTERM, previous)


def test_an_error_in_a_check_reaches_it_unwrapped(llm_server, tmp_path):
    async def broken(it):
        raise KeyError(it.item_id)

    with pytest.raises(KeyError):
        with_engine(
            lambda llm: llm.each([item()], broken, "test"), benchmark([item()]), llm_server.config(), tmp_path
        )


def test_a_lookup_is_retried_billed_and_cached_until_it_expires(llm_server, tmp_path):
    sent = []

    async def send():
        sent.append(None)
        if len(sent) == 1:
            raise ConnectionError
        return {"count": len(sent)}

    def run(**rest):
        lookup = Lookup("search", "web", "0", {"q": "why"}, send, lambda reply: reply["count"], cost=0.01, **rest)
        return ask(llm_server.config(), tmp_path, make=lambda *_: lookup)

    first = run()
    assert first.values == [2] and first.calls.select("model", "cost", "attempts").rows() == [("search", 0.01, 2)]
    assert run(expires_after=3600).values == [2]
    assert run(expires_after=0).values == [3]
