"""`itemlint serve` as an operator meets it. The tests share one process, since it takes a while to start."""

import re
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from playwright.sync_api import expect

from itemlint.cli.commands.serve import serve
from itemlint.errors import ConfigError
from tests.support.flows import wait_for
from tests.support.site import HOSTILE, NEW_YEAR, Site
from tests.support.stores import rows


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site"))
    site.start()
    yield site
    site.stop()


@contextmanager
def patience():
    expect.set_options(timeout=180_000)
    yield
    expect.set_options(timeout=None)


def test_an_audit_is_started_watched_and_read_in_the_ui(site, page):
    page.set_default_timeout(120_000)
    page.goto(f"{site.url}/v2/deployments/deployment/{site.deployment('on-demand')['id']}/run")
    page.get_by_role("button", name="Select checks").click()
    page.get_by_role("option", name="duplicate").click()
    page.keyboard.press("Escape")
    with page.expect_response(re.compile("create_flow_run")) as created:
        page.get_by_role("button", name="Submit").click()

    page.goto(f"{site.url}/v2/runs/flow-run/{created.value.json()['id']}")
    with patience():
        expect(page.get_by_text("Auditing morning: 2 items")).to_be_visible()
        (run,) = site.ended("on-demand")
        assert (run["state_name"], run["parameters"]["checks"]) == ("Completed", ["duplicate"])
        page.reload()
        expect(page.get_by_text(re.compile(r"audit \d{4}-\d\d-\d\d \d\d:\d\d UTC")).first).to_be_visible()
        page.get_by_role("tab", name="Task Runs").click()
        expect(page.get_by_text("morning: rates, rankings and tests").first).to_be_visible()
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_role("heading", name="flaw-rates").click()
        expect(page.get_by_role("row", name="duplicate 1 2 50.0%")).to_be_visible()
        expect(page.get_by_role("row", name="writing 0 0 unchecked")).to_be_visible()
        page.go_back()
        page.get_by_role("heading", name="leaderboard").click()
        expect(page.get_by_role("cell", name=HOSTILE, exact=True)).to_be_visible()


def test_every_flow_has_a_deployment_and_no_form_takes_an_endpoint(site):
    flows = {flow["id"]: flow["name"] for flow in site.api("flows/filter", {})}
    offered = site.api("deployments/filter", {})
    assert sorted(flows[deployment["flow_id"]] for deployment in offered) == [
        "audit",
        "audit",
        "calibrate",
        "repair",
    ]
    fields = {field for deployment in offered for field in deployment["parameter_openapi_schema"]["properties"]}
    assert "judge" in fields
    assert not fields & {"api_base", "config", "home"}


def test_it_listens_on_loopback_and_other_origins_are_refused(site):
    assert {c.laddr.ip for c in site.server().net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}
    asking = {"Origin": "http://127.0.0.1:1", "Access-Control-Request-Method": "POST"}
    assert (
        "access-control-allow-origin" not in httpx.options(f"{site.url}/api/flows/filter", headers=asking).headers
    )


def test_the_schedule_fires_an_edited_config_after_the_server_was_killed(site):
    site.server().kill()
    site.edit("evening", "* * * * *")
    wait_for(lambda: "now runs at" in site.log.read_text())
    assert site.ended("nightly")[0]["state_name"] == "Completed"
    assert rows(site.home, "select n_items from benchmarks where benchmark = 'evening'") == [(2,)]


@pytest.mark.slow
def test_the_schedule_outlives_a_restart(site):
    site.edit("evening", NEW_YEAR)
    site.stop()
    site.start()
    nightly = site.deployment("nightly")
    assert not nightly["paused"]
    assert [(entry["schedule"]["cron"], entry["active"]) for entry in nightly["schedules"]] == [(NEW_YEAR, True)]
    later = {"expected_start_time": {"after_": (datetime.now(UTC) + timedelta(hours=1)).isoformat()}}
    assert wait_for(lambda: site.api("flow_runs/filter", {"flow_runs": later}))


@pytest.mark.parametrize(("auth", "served"), [("", []), ("user:password", ["0.0.0.0"])])
def test_another_address_needs_auth(monkeypatch, auth, served):
    hosts = []  # nothing is bound, even should the guard fail
    monkeypatch.setattr(
        "itemlint.cli.serving.serve_forever", lambda _config, _home, host, _port: hosts.append(host)
    )
    monkeypatch.setenv("PREFECT_SERVER_API_AUTH_STRING", auth)
    with nullcontext() if auth else pytest.raises(ConfigError, match="PREFECT_SERVER_API_AUTH_STRING"):
        serve(host="0.0.0.0")
    assert hosts == served
