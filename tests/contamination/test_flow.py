import json
import os
import signal
import socket
from importlib.resources import files

import psutil
import pytest
from prefect import flow

from itemlint.config.root import Config
from itemlint.errors import ConfigError, InputError
from itemlint.flows.corpus import scan_corpus
from itemlint.home import Home
from itemlint.tasks.corpus import task
from tests.support import build
from tests.support.flows import wait_for

ITEMS = [
    build.item(n, f"Why did keeper {name} of the {name[::-1]} light {name * 2} row ashore with {name.title()}son?")
    for n, name in enumerate(["abel", "bruno", "clara", "dmitri", "edith", "farid", "greta", "hugo"])
]
BENCHMARKS = [build.benchmark(ITEMS[:5], "first"), build.benchmark(ITEMS[5:], "second")]


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "corpus").mkdir()
    for item in ITEMS[:6]:
        (tmp_path / "corpus" / f"{item.item_id}.txt").write_text(f"{item.question} {' '.join(item.choices)}")
    return tmp_path / "corpus"


@pytest.fixture
def scan(run_flow, home, corpus):
    def scan(benchmarks=BENCHMARKS, home=home, **settings):
        @flow(persist_result=False)
        async def scanning():
            config = Config.model_validate({"contamination": {"corpus": corpus, **settings}})
            return await scan_corpus(benchmarks, config, home)

        return run_flow(scanning)

    return scan


@pytest.fixture
def scanned(monkeypatch):
    """The names of the shards that were read."""
    names, scan_shard = [], task.scan_shard

    def spy(path, index):
        names.append(path.rpartition("/")[2])
        if path.endswith("crash.txt"):
            raise MemoryError
        return scan_shard(path, index)

    monkeypatch.setattr(task, "scan_shard", spy)
    return names


def statuses(findings):
    return [finding.status for own in findings.values() for finding in own]


def test_a_new_shard_costs_only_itself(scan, scanned, corpus):
    first = scan()
    assert statuses(first) == ["flagged"] * 6 + ["clear"] * 2
    assert scan() == first and len(scanned) == 6
    (corpus / "new.txt").write_text(f"{ITEMS[7].question} red, green, blue or black")
    (corpus / "0.txt").unlink()
    assert statuses(scan()) == ["clear", *["flagged"] * 5, "clear", "flagged"]
    assert scanned[6:] == ["new.txt"]


def test_a_crashed_shard_is_an_error_and_only_it_is_tried_again(scan, scanned, corpus):
    (corpus / "crash.txt").write_text("text")
    assert statuses(scan()) == ["flagged"] * 6 + ["error"] * 2
    scan()
    assert scanned[7:] == ["crash.txt"]


def test_a_shard_is_kept_while_others_are_still_being_read(scan, home, monkeypatch):
    scan_shard = task.scan_shard

    def last_one_waits(path, index):
        if path.endswith("5.txt"):
            wait_for(lambda: len(list(home.cache.glob("corpus/*.json"))) == 5, seconds=60)
        return scan_shard(path, index)

    monkeypatch.setattr(task, "scan_shard", last_one_waits)
    assert "error" not in statuses(scan())


def test_a_cluster_that_is_not_there_is_a_config_error(scan):
    dask = pytest.importorskip("dask")
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "200ms"}):
        deaf.bind(("127.0.0.1", 0))
        assert isinstance(scan(dask=f"tcp://127.0.0.1:{deaf.getsockname()[1]}"), ConfigError)


def test_a_missing_corpus_is_bad_input(scan, corpus):
    assert isinstance(scan(corpus=corpus / "nowhere"), InputError)


def test_the_example_corpus_leaks_twelve_items(scan):
    example = files("itemlint.configs") / "example"
    rows = map(json.loads, (example / "science.jsonl").read_text().splitlines())
    science = build.benchmark([build.item(row["id"], row["question"], row["choices"]) for row in rows], "science")
    findings = scan([science], corpus=str(example / "corpus"))["science"]
    leaked = [int(finding.item_id[4:]) for finding in findings if finding.status == "flagged"]
    assert leaked == [1, 6, 8, 14, 23, 25, 29, 37, 40, 43, 49, 54]


@pytest.mark.slow
def test_dask_gives_the_same_findings_when_a_worker_is_killed(scan, tmp_path):
    distributed = pytest.importorskip("distributed")
    marker = tmp_path / "killed"

    class DieOnce(distributed.WorkerPlugin):
        def transition(self, key, start, finish, **_):
            if finish == "executing" and key.startswith("scan") and not marker.exists():
                marker.touch(exist_ok=False)
                os.kill(os.getpid(), signal.SIGKILL)

    with distributed.LocalCluster(**task.local_cluster(2)) as cluster, cluster.get_client() as client:
        client.register_plugin(DieOnce())
        on_dask = scan(home=Home(tmp_path / "other"), dask=cluster.scheduler_address)
        processes = [psutil.Process(), *(psutil.Process(worker.pid) for worker in cluster.workers.values())]
        listening = {c.laddr.ip for p in processes for c in p.net_connections() if c.status == "LISTEN"}
    assert statuses(on_dask) == ["flagged"] * 6 + ["clear"] * 2, on_dask["first"][0].evidence
    assert marker.exists()
    assert on_dask == scan()
    assert listening == {"127.0.0.1"}


@pytest.mark.parametrize("dask", [0, True, "local", "tcp://user:password@host:8786"])
def test_dask_is_a_number_or_an_address(dask):
    with pytest.raises(ValueError, match="number of workers"):
        Config.model_validate({"contamination": {"dask": dask}})
