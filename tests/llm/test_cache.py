import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import pytest

from itemlint.config.root import Config
from itemlint.errors import StoreError
from itemlint.tasks.llm.cache import FORMAT
from itemlint.tasks.llm.faults import Fault, Kind
from itemlint.tasks.llm.request import Lookup
from tests.llm.asking import PRICE, ask
from tests.support.build import benchmark, item, workspace
from tests.support.llm_server import Status


def test_a_second_run_sends_nothing_and_later_runs_give_the_same_rows(llm_server, tmp_path):
    config = llm_server.config(judges=[llm_server.judge(price=PRICE)])
    first, second, third = (ask(config, tmp_path, 20) for _ in range(3))
    assert first.values == second.values == ["pass"] * 20
    assert len(llm_server.requests) == 20
    assert first.engine.spent.dollars == pytest.approx(first.calls["cost"].sum())
    assert first.engine.spent.dollars > 0
    assert (second.engine.spent.calls, second.engine.spent.cache_hits, second.engine.spent.dollars) == (0, 20, 0)
    assert not first.calls["cached"].any() and second.calls["cached"].all()
    assert first.calls.drop("cached").equals(second.calls.drop("cached"))
    for name, table in second.caller.tables().items():
        assert table.equals(third.caller.tables()[name])


def test_the_prompt_and_reply_behind_a_call_can_be_queried(llm_server, tmp_path):
    space = workspace(benchmark([item()]))
    space.add(ask(llm_server.config(), tmp_path, 3).caller.tables())
    rows = space.query(
        "select system, prompt, reply, cost from calls join replies using (request_hash) "
        "join prompts using (prompt_hash) where item_id = '1'"
    )
    assert rows.rows() == [("Judge the item.", "Which colour is sample 1?", '{"verdict": "pass"}', None)]
    assert len(space.table("prompts")) == 1


def test_identical_requests_in_flight_are_sent_once(llm_server, tmp_path):
    llm_server.latency = 0.05
    run = ask(llm_server.config(), tmp_path, [item(n, "The same?") for n in range(10)])
    assert run.values == ["pass"] * 10
    assert len(llm_server.requests) == 1
    assert run.calls["cached"].sum() == 9


def test_identical_requests_share_a_failure_too(llm_server, tmp_path):
    llm_server.script = lambda asked: "garbage"
    assert ask(llm_server.config(), tmp_path, [item(n, "The same?") for n in range(5)]).values == ["error"] * 5
    assert len(llm_server.requests) == 3


@pytest.mark.parametrize(
    ("judge", "change", "sent"),
    [
        ({"name": "other", "model": "openai/judge", "price": PRICE, "requests_per_minute": 6000}, {}, 1),
        ({"model": "openai/other"}, {}, 2),
        ({"params": {"temperature": 1}}, {}, 2),
        ({}, {"system": "Judge it harshly."}, 2),
        ({}, {"max_tokens": 51}, 2),
        ({}, {"schema": {"type": "object", "properties": {"verdict": {"enum": ["fail"]}}}}, 2),
    ],
)
def test_the_key_is_what_decides_the_reply(llm_server, tmp_path, judge, change, sent):
    ask(llm_server.config(), tmp_path, [item("a", "Why?")])
    ask(llm_server.config(judges=[llm_server.judge(**judge)]), tmp_path, [item("b", "Why?")], **change)
    assert len(llm_server.requests) == sent


def test_a_cached_reply_that_no_longer_parses_is_asked_again(llm_server, tmp_path):
    llm_server.script = lambda asked: {"verdict": "maybe"}
    ask(llm_server.config(), tmp_path, parse=dict)
    llm_server.script = None
    assert ask(llm_server.config(), tmp_path).values == ["pass"]


def test_a_cached_run_does_not_import_litellm(llm_server, tmp_path):
    config = llm_server.config(max_cost=1, judges=[llm_server.judge(price=PRICE)])
    ask(config, tmp_path)
    code = (
        "import sys, pathlib; from tests.llm.asking import ask; from itemlint.config.root import Config;"
        "run = ask(Config.model_validate_json(sys.argv[1]), pathlib.Path(sys.argv[2]));"
        "assert run.values == ['pass'] and 'litellm' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, config.model_dump_json(), tmp_path], check=True)


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_reply_in_the_cache_of_any_release_is_found(tmp_path, version):
    """It fails too where a request's hash changes, which would have every reply paid for again."""
    with closing(sqlite3.connect(tmp_path / "replies.sqlite")) as db:
        db.executescript((Path(__file__).parent / "formats" / f"{version}.sql").read_text("utf-8"))
    config = Config(judges=[{"model": "openai/judge", "api_base": "http://127.0.0.1:18799/v1"}])
    assert ask(config, tmp_path, [item("a", "Why?")], dry=True).values == ["pass"]


def test_a_newer_cache_is_refused_untouched(llm_server, tmp_path):
    file = tmp_path / "replies.sqlite"
    db = sqlite3.connect(file)
    db.execute("pragma user_version = 99")
    db.close()
    before = file.read_bytes()
    with pytest.raises(StoreError, match="Upgrade itemlint"):
        ask(llm_server.config(), tmp_path)
    assert file.read_bytes() == before


def test_a_damaged_cache_is_named(llm_server, tmp_path):
    (tmp_path / "replies.sqlite").write_text("not a database" * 100)
    with pytest.raises(StoreError, match="move it away"):
        ask(llm_server.config(), tmp_path)


def test_a_full_disk_stops_the_calls_and_loses_no_earlier_reply(llm_server, tmp_path):
    config = llm_server.config(concurrency=2)
    ask(config, tmp_path, 10)
    connect = sqlite3.connect

    def with_no_room(target, **options):
        db = connect(target, **options)
        if target:
            db.execute("pragma max_page_count = 1")  # which SQLite raises to the file's size
        return db

    with patch.object(sqlite3, "connect", with_no_room):
        full = ask(config, tmp_path, 200)
    kept = full.values.count("pass")
    assert full.values[:10] == ["pass"] * 10 and len(llm_server.requests) <= kept + 2 < 200
    (message,) = full.engine.stopped
    assert "Free some space" in message and "move it away" not in message
    assert ask(config, tmp_path, 200).engine.spent.calls == 200 - kept


def test_a_search_key_is_kept_nowhere(llm_server, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_SEARCH", key := "made-up-0123456789")

    async def send():
        raise Fault(Kind.BAD_KEY, f"{key} has expired")

    config = llm_server.config(contamination={"search": {"provider": "brave", "api_key_env": "MY_SEARCH"}})
    run = ask(config, tmp_path, make=lambda _, it: Lookup("brave", "web", it.item_id, {}, send, dict))
    assert run.calls["error"].item().endswith("[redacted] has expired")


@pytest.mark.parametrize("echo", [lambda key: Status(401, f"Wrong key: {key}"), lambda key: f"I got {key}"])
def test_an_echoed_key_is_kept_nowhere(llm_server, tmp_path, monkeypatch, capfd, caplog, echo):
    key = "made-up-0123456789"
    monkeypatch.setenv("MY_JUDGE", key)
    llm_server.script = lambda asked: echo(asked.headers["Authorization"].split()[1])
    config = llm_server.config(judges=[llm_server.judge(api_key_env="MY_JUDGE")])
    run = ask(config, tmp_path, 10, schema=None, parse=str)
    tables = [table.rows() for table in run.caller.tables().values()]
    seen = f"{run.answers}{run.engine.stopped}{run.caller.warnings()}{tables}{capfd.readouterr()}{caplog.text}"
    assert "[redacted]" in seen and key not in seen
    assert not any(key.encode() in file.read_bytes() for file in tmp_path.iterdir())
