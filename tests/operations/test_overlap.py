"""Runs that meet another one, living or dead."""

import json
import threading

import pytest
from prefect import flow, get_client
from prefect.states import Running

from itemlint.config.root import Config
from itemlint.flows.audit import audit as audit_flow
from itemlint.flows.liveness import alive, close_dead_runs
from itemlint.tasks.warehouse.lock import claim, writer_lock


@pytest.fixture
def config(tmp_path):
    (tmp_path / "items.csv").write_text("question,A,B,answer\nIs ice cold?,yes,no,A\n")
    return Config(benchmarks=str(tmp_path / "items.csv"), checks="duplicate")


def test_a_run_is_refused_or_says_that_it_waits(run_flow, home, config, caplog):
    held, done = threading.Event(), threading.Event()

    def other_run():
        with writer_lock(home):
            held.set()
            while "waits for its turn" not in caplog.text and not done.wait(0.1):
                pass

    threading.Thread(target=other_run).start()
    held.wait()
    try:
        assert "Another run is writing" in str(run_flow(audit_flow, config=config, home=str(home.root)))
        assert run_flow(audit_flow, config=config, home=str(home.root), wait_seconds=60).status == "complete"
    finally:
        done.set()


def test_a_dead_run_is_closed_and_told_of_and_a_living_one_is_left(run_flow, home, monkeypatch):
    sent = []
    monkeypatch.setenv("HOOK", "http://127.0.0.1:1")
    monkeypatch.setattr("itemlint.tasks.gates.webhook._post", lambda _url, payload: sent.append(payload))
    config = Config(webhook_env="HOOK")
    with get_client(sync_client=True) as client:
        run = client.create_flow_run(audit_flow, state=Running())
        mark = home.work / "running" / f"{run.id}.run"
        with claim(mark.with_suffix(".lock")):
            mark.write_text("last night")
            close_dead_runs(home, config)
            assert client.read_flow_run(run.id).state.is_running()
            assert not sent

        @flow
        async def next_run():
            with alive(home, config):
                close_dead_runs(home, config)
                return len(list(mark.parent.glob("*.run")))

        assert run_flow(next_run) == 1
        assert client.read_flow_run(run.id).state.is_crashed()
    assert [payload["status"] for payload in sent] == ["crashed"]
    assert "last night" in json.dumps(sent)
    assert not list(mark.parent.iterdir())
