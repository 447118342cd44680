"""`serve` with a password and a judge, through what an operator does in a day. The tests run in this order."""

import os
import subprocess
import time

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.flows import ITEMLINT, command, wait_for
from tests.support.llm_server import HANG, LLMServer
from tests.support.site import Site
from tests.support.stores import rows

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def judge():
    with LLMServer() as server:
        yield server


@pytest.fixture(scope="module")
def site(tmp_path_factory, judge):
    site = Site(tmp_path_factory.mktemp("site"), auth=("operator", "secret"))
    site.edit("morning", judges=[judge.judge()], engine={"backoff": 0.001})
    site.start()
    yield site
    site.stop()


@pytest.fixture
def show(site, page):
    """Opens a flow run's page, after giving the password."""
    page.goto(f"{site.url}/v2/")
    page.locator("input[type=password]").fill(":".join(site.auth))
    page.keyboard.press("Enter")
    expect(page.locator("input[type=password]")).to_be_hidden()
    return lambda run: page.goto(f"{site.url}/v2/runs/flow-run/{run}")


def hanging(judge):
    """Returns a function that waits for the next call, which is never answered."""
    judge.script, before = lambda _: HANG, len(judge.requests)
    return lambda: wait_for(lambda: len(judge.requests) > before)


def test_the_api_and_a_command_need_the_password(site):
    assert httpx.post(f"{site.url}/api/flows/filter", json={}).status_code == 401
    refused = command("run", site.config, "--home", site.home.root)
    assert (refused.returncode, "PREFECT_API_AUTH_STRING" in refused.stderr) == (2, True)


def test_cancelling_in_the_ui_stops_the_calls_and_publishes_nothing(site, judge, page, show):
    called = hanging(judge)
    run = site.submit("audit")
    called()
    show(run)
    page.get_by_role("button", name="Open menu").first.click()
    page.get_by_role("menuitem", name="Cancel").click()
    page.get_by_role("button", name="Cancel Flow Run").click()
    wait_for(lambda: site.final_state(run)["name"] == "Cancelled", 60)
    wait_for(lambda: not list((site.home.work / "running").iterdir()))
    made = len(judge.requests)
    time.sleep(2)
    assert (len(judge.requests), site.home.database.exists()) == (made, False)


def test_a_deployed_run_waits_for_a_command_and_the_killed_command_turns_crashed(site, judge, page, show):
    called = hanging(judge)
    with subprocess.Popen(
        [*ITEMLINT, "run", site.config, "--home", site.home.root], env=os.environ | site.env
    ) as process:
        try:
            called()
            (beside,) = site.api("flow_runs/filter", {"flow_runs": {"state": {"type": {"any_": ["RUNNING"]}}}})
            show(run := site.submit("audit"))
            expect(page.get_by_text("waits for its turn")).to_be_visible(timeout=120_000)
            judge.script = lambda _: "I would rather write a poem."
        finally:
            process.kill()
    assert site.final_state(beside["id"])["name"] == "Crashed"
    assert site.final_state(run)["name"] == "Incomplete"
    show(run)
    expect(page.get_by_text("Incomplete", exact=True).first).to_be_visible()
    assert rows(site.home, "select status from runs order by run_number") == [
        ("failed",),
        ("crashed",),
        ("incomplete",),
    ]


def test_calibrate_and_repair_run_as_deployments(site, judge):
    more = {"distractors": ["maybe", "never"]}
    judge.script = lambda asked: more if "distractors" in asked.schema["properties"] else None
    assert site.final_state(site.submit("audit"))["name"] == "Completed"
    (site.config.parent / "labels.csv").write_text("id,flaw,label\n1,duplicate,0\n2,duplicate,1\n")
    assert (
        site.final_state(site.submit("calibrate", labels="labels.csv", benchmark="morning"))["name"] == "Completed"
    )
    assert rows(site.home, "select count(*) > 0 from judge_agreement") == [(True,)]
    assert site.final_state(site.submit("repair", mode="distractors"))["name"] == "Completed"
    assert rows(site.home, "select count(*) > 0 from repairs") == [(True,)]
