import json
import logging
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from itemlint.config.file import load_config
from itemlint.config.overrides import only_benchmarks, with_inputs
from itemlint.config.root import Config
from itemlint.errors import ConfigError
from itemlint.finding import Finding, Label
from itemlint.tasks.gates.check import check_gates
from itemlint.tasks.gates.names import validate_gates
from itemlint.tasks.gates.webhook import notify
from tests.support.build import benchmark, item
from tests.support.stores import publish_audit, rows

ITEMS = [item(n) for n in range(50)]


def findings(check_id, first, **rest):
    return [Finding("0", check_id, first, **rest), *(Finding(it.item_id, check_id, "clear") for it in ITEMS[1:])]


FINDINGS = {
    "duplicate": findings("exact_duplicate", "flagged"),
    "shortcut": findings("partial", "unchecked"),
    "label_error": findings("broken", "error") + findings("sampled", "unchecked", deferred=True),
}
CASES = [
    ({"flaw": "duplicate", "max_rate": "2%"}, None),
    ({"flaw": "duplicate", "max_rate": 0.019}, "1 of 50 items (2.00%) are flagged, and the limit is 1.9%"),
    ({"check": "exact_duplicate", "max_count": 1}, None),
    ({"check": "exact_duplicate", "max_count": 0}, "the limit is 0"),
    ({"flaw": "contamination", "max_rate": 1}, "not checked"),
    ({"check": "absent", "max_rate": 1}, "no such check"),
    ({"flaw": "shortcut", "max_rate": 1}, "only 49 of 50"),
    ({"flaw": "shortcut", "max_rate": 0, "min_coverage": "90%"}, None),
    ({"flaw": "label_error", "max_rate": 1, "min_coverage": 0.1}, "failed or were put off"),
    ({"check": "broken", "max_rate": 1, "min_coverage": 0.1}, "failed or were put off"),
    ({"check": "sampled", "max_rate": 1, "min_coverage": 0.1}, "failed or were put off"),
]


def gated(home, config, found=FINDINGS, audited=("bench",)):
    return publish_audit(home, benchmark(ITEMS), found, then=lambda store: check_gates(store, config, audited))


def test_gates_pass_only_on_what_is_known_to_be_within_the_limit(home):
    failed = gated(home, Config(benchmarks=["bench.jsonl"], gates=[gate for gate, _ in CASES]))
    results = rows(home, "select passed, message from gate_results")
    for (_, complaint), (passed, message) in zip(CASES, results, strict=True):
        assert passed == (complaint is None)
        assert (complaint or "passed") in message
    assert failed == [message for passed, message in results if not passed]


def test_a_gate_on_a_family_that_is_off_says_so(home):
    config = Config(benchmarks=["bench.jsonl"], checks=["duplicate"], gates=[{"flaw": "shortcut", "max_rate": 1}])
    labelled = replace(benchmark(ITEMS), labels=[Label("0", "shortcut", "shortcut", False)])
    (failed,) = publish_audit(home, labelled, then=lambda store: check_gates(store, config, ["bench"]))
    assert "Add shortcut to --checks" in failed


def test_any_needs_every_family_that_was_asked_for(home):
    settings = {"benchmarks": ["bench.jsonl"], "gates": [{"flaw": "any", "max_rate": 0.5}]}
    found = {"duplicate": FINDINGS["duplicate"]}
    assert gated(home, Config(**settings, checks=["duplicate"]), found) == []
    [message] = gated(home, Config(**settings, checks=["duplicate", "contamination"]), found)
    assert "contamination went unchecked" in message


def test_a_pass_on_any_names_the_families_that_were_checked_in_part(home):
    gate = {"flaw": "any", "max_rate": 0.5}
    config = Config(benchmarks=["bench.jsonl"], gates=[gate], checks=["duplicate", "shortcut"])
    assert gated(home, config, {family: FINDINGS[family] for family in config.checks}) == []
    [(message,)] = rows(home, "select message from gate_results")
    assert message.endswith("Of the 50 items, shortcut was checked on 49.")


def test_an_item_that_cannot_be_read_does_not_slip_through(home):
    config = Config(benchmarks=["bench.jsonl"], gates=[{"flaw": "duplicate", "max_rate": 1}])
    bench = benchmark(ITEMS, n_items_rejected=2)
    [message] = publish_audit(home, bench, FINDINGS, then=lambda store: check_gates(store, config, ["bench"]))
    assert "2 of its rows could not be read" in message


def test_a_file_under_another_name_does_not_slip_through():
    config = Config(benchmarks=["a.csv"], gates=[{"flaw": "any", "max_count": 0, "benchmarks": "a"}])
    with pytest.raises(ConfigError, match="--name"):
        with_inputs(config, ["a_v2.csv"], None, [], [])
    assert with_inputs(config, ["a_v2.csv"], "a", [], []).benchmarks[0].path.endswith("a_v2.csv")


def test_a_failed_benchmark_does_not_pass_on_its_last_audit(home):
    gate = {"flaw": "duplicate", "max_rate": 1, "benchmarks": "bench"}
    config = Config(benchmarks=["bench.jsonl", "other.jsonl"], gates=[gate])
    assert gated(home, config, audited=[]) == ["bench failed the gate on duplicate: its audit failed."]


@pytest.mark.parametrize(
    ("gate", "complaint"),
    [
        ("{flaw: duplicates, max_rate: 0}", "did you mean 'duplicate'"),
        ("{check: avoid_negative, max_rate: 0}", "did you mean 'avoid_negatives'"),
        ("{flaw: duplicate, max_rate: 0, benchmarks: alpah}", "did you mean 'alpha'"),
        ("{flaw: duplicate, max_rate: 2}", "write 2%"),
        ("{flaw: duplicate}", "needs `max_rate` or `max_count`"),
        ("{max_count: 1}", "either `flaw` or `check`"),
    ],
)
def test_a_wrong_gate_is_an_error(tmp_path, gate, complaint):
    (tmp_path / "audit.yaml").write_text(f"benchmarks: [alpha.jsonl]\ngates: [{gate}]")
    with pytest.raises(ConfigError, match=complaint):
        validate_gates(load_config(tmp_path / "audit.yaml"))


def test_a_run_may_leave_out_a_gated_benchmark(tmp_path):
    (tmp_path / "audit.yaml").write_text(
        "benchmarks: [a.csv, b.csv]\ngates: {flaw: any, max_count: 0, benchmarks: a}"
    )
    assert [entry.name for entry in only_benchmarks(load_config(tmp_path / "audit.yaml"), ["b"]).benchmarks] == [
        "b"
    ]


@pytest.fixture
def hook(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.statuses.pop(0))
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.bodies = []
        server.url = f"http://127.0.0.1:{server.server_port}/hooks/hidden-path"
        monkeypatch.setenv("TEST_HOOK", server.url)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_the_webhook_hears_of_failures_only_and_is_tried_again(hook):
    hook.statuses = [503, 200]
    config = Config(webhook_env="TEST_HOOK")
    notify(config, "complete", None, "r1")
    notify(config, "gate_failed", "<!channel> failed", "r2")
    body = {
        "text": "itemlint: a gate failed.\n&lt;!channel&gt; failed",
        "status": "gate_failed",
        "run_id": "r2",
        "messages": ["<!channel> failed"],
    }
    assert hook.bodies == [body, body]


def test_a_broken_webhook_is_a_warning_without_its_url(hook, caplog, monkeypatch):
    hook.statuses = [404]
    config = Config(webhook_env="TEST_HOOK")
    with caplog.at_level(logging.DEBUG):
        notify(config, "failed", f"could not use {hook.url}")
        monkeypatch.setenv("TEST_HOOK", "hidden-path")
        notify(config, "failed", "")
        monkeypatch.delenv("TEST_HOOK")
        notify(config, "complete", None)
    assert all(words in caplog.text for words in ("status 404", "was not reached", "is not set"))
    assert "hidden-path" not in caplog.text + json.dumps(hook.bodies) + config.model_dump_json()
