import asyncio
import errno
import json

import pytest
from typer.testing import CliRunner

from itemlint.cli.main import app
from itemlint.errors import InputError
from itemlint.flows import batch, plan
from itemlint.home import Home
from itemlint.tasks.llm import batch_file
from itemlint.tasks.llm.cache import ReplyCache
from itemlint.tasks.llm.engine import Engine
from itemlint.tasks.llm.estimate import summed
from itemlint.tasks.llm.request import Answer, Request
from tests.llm.asking import PRICE, Run, ask, request
from tests.support.build import benchmark, item
from tests.support.llm_server import DROP, Status, varied

ITEMS = [item(number) for number in range(20)]


async def two_steps(bench, config, llm):
    """A verdict on each item, and a second call where it is `fail`."""

    async def work(it):
        second = Request(config.judge(), "why", it.item_id, "Explain.", it.question, str, 20)
        answer = await llm.ask(request(config, it, follow_ups=[second]))
        return await llm.ask(second) if isinstance(answer, Answer) and answer.value == "fail" else answer

    return await llm.each(bench.items, work, "test")


@pytest.fixture(autouse=True)
def _two_step_audit(monkeypatch, llm_server):
    llm_server.script = varied
    monkeypatch.setattr(plan, "make_calls", two_steps)
    for flow in (plan, batch):
        monkeypatch.setattr(flow, "load_all", lambda *_: [benchmark(ITEMS)])


def audit(config, folder):
    async def run():
        async with Engine(config, Home(folder)) as engine:
            await batch.fill_cache_by_batch([benchmark(ITEMS)], engine)
            caller = engine.caller(benchmark(ITEMS))
            return Run(await two_steps(benchmark(ITEMS), config, caller), caller, engine)

    return asyncio.run(run())


def batched(server, judge=(), **rest):
    return server.config(judges=[server.judge(batch=True, price=PRICE, **dict(judge))], **rest)


def direct_calls(server):
    return sum(bool(asked.headers) for asked in server.requests)


def test_batch_mode_gives_the_same_answers_for_half_the_price(llm_server, tmp_path):
    run = audit(batched(llm_server), tmp_path / "a")
    assert len(llm_server.batches) == 2 and not direct_calls(llm_server) and not run.engine.stopped
    direct = audit(llm_server.config(judges=[llm_server.judge(price=PRICE)]), tmp_path / "b")
    assert run.answers == direct.answers and run.engine.spent.calls == direct.engine.spent.calls > 20
    assert run.engine.spent.dollars == pytest.approx(direct.engine.spent.dollars / 2)
    assert run.calls["cost"].sum() == pytest.approx(run.engine.spent.dollars) and not run.calls["cached"].any()


def test_a_later_run_collects_an_open_batch(llm_server, tmp_path):
    config = batched(llm_server, engine={"batch_wait": 0})
    llm_server.batch_status = "in_progress"
    for _ in range(2):
        run = audit(config, tmp_path)
        assert set(run.values) == {"deferred"} and "20 calls wait for a batch" in run.engine.stopped[0]
        assert len(llm_server.batches) == 1
    llm_server.batch_status = "completed"
    run = audit(config, tmp_path)
    assert "deferred" not in run.values and not run.engine.stopped
    assert len(llm_server.requests) == len(run.calls)


def test_a_bad_line_is_asked_directly_and_a_missing_one_is_submitted_again(llm_server, tmp_path):
    faults = {ITEMS[0].question: "garbage", ITEMS[1].question: Status(500), ITEMS[2].question: DROP}
    llm_server.script = lambda asked: faults.pop(asked.user, None)
    run = audit(batched(llm_server), tmp_path)
    assert run.values[:4] == ["pass", "pass", "deferred", "pass"] and direct_calls(llm_server) == 2
    assert run.calls["cost"].sum() == pytest.approx(run.engine.spent.dollars)
    assert set(audit(batched(llm_server), tmp_path).values) == {"pass"}


@pytest.mark.parametrize("status", ["failed", "completed"])
def test_a_batch_that_fails_whole_is_not_sent_at_full_price(llm_server, tmp_path, status):
    llm_server.batch_status, llm_server.script = status, lambda asked: Status(400, "no")
    run = audit(batched(llm_server), tmp_path)
    assert set(run.values) == {"error"} and not direct_calls(llm_server) and "was stopped" in run.engine.stopped[0]


def test_a_batch_that_the_provider_has_dropped_is_submitted_again(llm_server, tmp_path):
    config = batched(llm_server, engine={"batch_wait": 0})
    llm_server.batch_status = "in_progress"
    audit(config, tmp_path)
    llm_server.batches.clear()
    llm_server.batch_status = "completed"
    assert not audit(config, tmp_path).engine.stopped


class Killed(BaseException):
    pass


def test_a_kill_before_a_batch_is_recorded_does_not_submit_it_twice(llm_server, tmp_path, monkeypatch):
    remember = ReplyCache.remember_batch

    def die_once_submitted(*arguments):
        if llm_server.batches:
            raise Killed
        remember(*arguments)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(ReplyCache, "remember_batch", die_once_submitted)
        audit(batched(llm_server), tmp_path)
    llm_server.batches["someone's"] = {**llm_server.batches["batch-0"], "id": "someone's", "input_file_id": "x"}
    run = audit(batched(llm_server), tmp_path)
    assert not run.engine.stopped and len(llm_server.requests) == len(run.calls)


def test_a_batch_whose_confirmation_was_lost_waits_until_it_can_be_looked_up(llm_server, tmp_path):
    for llm_server.batch_faults in ({"create": DROP}, {"list": Status(503)}):
        assert "is down" in audit(batched(llm_server), tmp_path).engine.stopped[0]
        assert len(llm_server.requests) == 20
    llm_server.batch_faults = {}
    run = audit(batched(llm_server), tmp_path)
    assert not run.engine.stopped and len(llm_server.requests) == len(run.calls)


@pytest.mark.parametrize("listing", [None, Status(404)])
def test_a_batch_that_cannot_be_found_is_submitted_again(llm_server, tmp_path, caplog, listing):
    llm_server.batch_faults = {"create": Status(500), "list": listing}
    audit(batched(llm_server), tmp_path)
    del llm_server.batch_faults["create"]
    run = audit(batched(llm_server), tmp_path)
    assert not run.engine.stopped and len(llm_server.requests) == len(run.calls)
    assert ("cancel the batch" in caplog.text) == bool(listing)


def test_calls_that_are_in_a_batch_are_not_sent_directly_in_silence(llm_server, tmp_path, caplog):
    llm_server.batch_status = "in_progress"
    audit(batched(llm_server, engine={"batch_wait": 0}), tmp_path)
    assert "deferred" not in audit(llm_server.config(), tmp_path).values
    assert caplog.text.count("batch-0 holds") == 1


def test_batches_keep_the_ceiling(llm_server, tmp_path):
    run = audit(batched(llm_server, max_cost=0.0004), tmp_path)
    assert 0 < run.engine.spent.dollars <= 0.0004 and "deferred" in run.values
    assert "--max-cost" in run.engine.stopped[0]


def test_a_provider_without_batches_is_named(llm_server, tmp_path):
    run = audit(batched(llm_server, {"model": "anthropic/claude-haiku-4-5"}), tmp_path)
    assert set(run.values) == {"error"} and "Remove `batch`" in run.engine.stopped[0]


class Files:
    def __init__(self, server, folder, **settings):
        self.server, self.config, self.home = server, server.config(**settings), Home(folder / "home")
        self.requests, self.replies = folder / "requests.jsonl", folder / "replies.jsonl"

    def export(self):
        exported = asyncio.run(batch.export_batch(self.requests, None, self.config, self.home))
        self.replies.write_text(self.server.answer_batch(self.requests.read_text()))
        return exported

    def import_(self, file=None):
        return asyncio.run(batch.import_batch(file or self.replies, self.config, self.home))


def test_files_fill_the_cache_in_rounds(llm_server, tmp_path):
    files = Files(llm_server, tmp_path)
    first = files.export()
    assert (first.requests, first.more_rounds) == (20, True)
    both = files.replies.read_text()
    left = files.import_().still_pending
    assert 0 < left == files.export().requests
    assert files.import_() == batch.Imported(kept=left)
    assert files.import_() == batch.Imported(known=left)
    run = audit(files.config, files.home.root)
    assert "deferred" not in run.values and not direct_calls(llm_server)

    files.replies.write_text(files.replies.read_text() + both)
    files.home = Home(tmp_path / "other")
    assert files.import_() == batch.Imported(kept=20 + left)


def test_an_export_leaves_out_what_an_open_batch_holds(llm_server, tmp_path):
    files, llm_server.batch_status = Files(llm_server, tmp_path), "in_progress"
    files.config = batched(llm_server, engine={"batch_wait": 0})
    audit(files.config, files.home.root)
    exported = asyncio.run(batch.export_batch(files.requests, None, files.config, files.home))
    assert exported.requests == 0
    assert "20 requests were left out" in exported.notes[0]


def test_import_names_each_bad_line_and_keeps_the_rest(llm_server, tmp_path):
    faults = {ITEMS[0].question: {"verdict": "maybe"}, ITEMS[1].question: Status(500, "oops")}
    llm_server.script = lambda asked: faults.get(asked.user)
    files = Files(llm_server, tmp_path)
    files.export()
    pending = next(line for line in files.replies.read_text().splitlines() if "oops" in line)
    odd = json.dumps({"custom_id": json.loads(pending)["custom_id"], "response": {"body": {"choices": [1]}}})
    files.replies.write_bytes(b'{"cut\xff\n{"custom_id": "other"}\n' + files.replies.read_bytes() + odd.encode())
    imported = files.import_()
    assert (imported.kept, imported.still_pending, len(imported.refused)) == (18, 2, 5)
    for cause in (":1: expected a JSON", ":2: it answers no pending", "no verdict", "oops", ":23: its `response"):
        assert any(cause in refusal for refusal in imported.refused)


def test_replies_of_another_model_are_refused(llm_server, tmp_path):
    files = Files(llm_server, tmp_path)
    files.export()
    lines = [json.loads(line) for line in files.replies.read_text().splitlines()]
    lines[0]["response"]["body"]["model"] += "-mini"
    lines[1]["response"]["body"]["model"] += "-2026-01-31"
    files.replies.write_text("\n".join(map(json.dumps, lines)))
    (refusal,) = files.import_().refused
    assert ":1: it is from" in refusal


def test_the_wrong_file_is_refused_and_never_overwritten(llm_server, tmp_path):
    files = Files(llm_server, tmp_path)
    files.export()
    with pytest.raises(InputError, match="file of requests"):
        files.import_(files.requests)
    with pytest.raises(InputError, match="cannot be read"):
        files.import_(tmp_path / "absent")
    with pytest.raises(InputError, match="left alone"):
        asyncio.run(batch.export_batch(files.replies, None, files.config, files.home))


def test_an_export_is_in_the_models_dialect_and_keeps_the_ceiling(llm_server, tmp_path):
    files = Files(llm_server, tmp_path, judges=[llm_server.judge("gpt-5-mini")], max_cost=0.02)
    exported = files.export()
    assert 0 < exported.requests < 20 and "--max-cost" in exported.notes[0]
    body = json.loads(files.requests.read_text().splitlines()[0])["body"]
    assert body.keys() == {"model", "messages", "max_completion_tokens", "response_format"}
    assert body["model"] == "gpt-5-mini"


def test_params_for_litellm_itself_are_not_exported(llm_server, tmp_path):
    params = {"drop_params": True, "custom_llm_provider": "openai", "top_k": 3, "seed": 1}
    files = Files(llm_server, tmp_path, judges=[llm_server.judge(params=params)])
    files.export()
    body = json.loads(files.requests.read_text().splitlines()[0])["body"]
    assert body.keys() & params.keys() == {"top_k", "seed"}


def test_an_export_that_fails_leaves_the_last_one_whole(llm_server, tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    files = Files(llm_server, tmp_path)
    files.export()
    before = files.requests.read_text()
    monkeypatch.setattr(batch_file, "request_line", full_disk)
    with pytest.raises(InputError, match="No space left"):
        files.export()
    assert files.requests.read_text() == before


def test_a_plan_holds_what_is_then_spent_and_leaves_no_trace(llm_server, tmp_path):
    config, home = llm_server.config(judges=[llm_server.judge(price=PRICE)]), Home(tmp_path / "home")
    planned = summed(asyncio.run(plan.plan(config, home))).row(0, named=True)
    assert not llm_server.requests and not home.root.exists()
    run = audit(config, home.root)
    assert (planned["calls_low"], planned["calls_high"]) == (20, 40) and 20 < len(run.calls) < 40
    assert planned["tokens_low"] <= run.calls["prompt_tokens"].sum() <= planned["tokens_high"]
    assert planned["dollars_low"] <= run.engine.spent.dollars <= planned["dollars_high"]
    after = summed(asyncio.run(plan.plan(config, home))).row(0, named=True)
    assert (after["cached"], after["calls_high"], after["dollars_high"]) == (len(run.calls), 0, 0)


def test_the_plan_command_shows_what_is_cached_and_an_unknown_price(llm_server, tmp_path):
    ask(llm_server.config(), tmp_path, 5)
    flags = ["--benchmark", "bench.jsonl", "--judge", "openai/judge", "--api-base", llm_server.url]
    output = CliRunner().invoke(app, ["plan", *flags, "--home", str(tmp_path)], catch_exceptions=False).output
    row = next(line.split() for line in output.splitlines() if " test " in line)
    assert row[:5] == ["bench", "test", "openai/judge", "5", "15"] and row[-1] == "unknown"
    assert "No price is known for openai/judge" in output
