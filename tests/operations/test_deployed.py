import json
import os
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from itemlint.config.overrides import example_path
from itemlint.errors import ConfigError
from itemlint.flows.deployed import deployed_audit
from tests.support.stores import rows

PREFECT_YAML = Path(__file__).parents[2] / "deployments" / "prefect.yaml"


@pytest.fixture
def deployed(run_flow, home, tmp_path, monkeypatch, llm_server):
    (tmp_path / "items.csv").write_text("question,A,B,answer\nIs ice cold?,yes,no,A\n")
    config = {"benchmarks": "items.csv", "judges": [llm_server.judge()], "checks": "duplicate", "max_cost": 5}
    (tmp_path / "audit.yaml").write_text(json.dumps(config))
    monkeypatch.setenv("ITEMLINT_CONFIG", str(tmp_path / "audit.yaml"))
    monkeypatch.setenv("ITEMLINT_HOME", str(home.root))
    return lambda **form: run_flow(deployed_audit, **form)


@pytest.mark.parametrize("form", [{"judge": "openai/another"}, {"benchmarks": ["another.csv"]}])
def test_the_form_reaches_only_what_the_config_names(deployed, llm_server, form):
    assert isinstance(deployed(**form), ConfigError)
    assert not llm_server.requests


def test_the_form_cannot_raise_the_ceiling(deployed, home):
    deployed(max_cost=500)
    assert rows(home, "select config ->> 'max_cost' from runs") == [("5.0",)]


@pytest.mark.slow
def test_a_process_worker_runs_the_deployment(prefect_api, home, tmp_path):
    server = os.environ | {"PREFECT_API_URL": prefect_api}

    def prefect(*arguments, **env):
        done = subprocess.run(
            [sys.executable, "-m", "prefect", "--no-prompt", *arguments], env=server | env, cwd=tmp_path,
            capture_output=True, text=True,
        )  # fmt: skip
        assert done.returncode == 0, done.stdout + done.stderr

    prefect("work-pool", "create", "itemlint", "--type", "process")
    paths = {"ITEMLINT_CONFIG": str(example_path()), "ITEMLINT_HOME": str(home.root)}
    prefect("deploy", "--all", "--prefect-file", str(PREFECT_YAML), **paths)
    assert len(httpx.post(f"{prefect_api}/deployments/filter", json={}).json()) == 4
    prefect("deployment", "run", "audit/on-demand", "--param", 'benchmarks=["science"]')
    prefect("worker", "start", "--pool", "itemlint", "--run-once")
    assert rows(home, "select benchmark, status from benchmark_runs") == [("science", "complete")]
