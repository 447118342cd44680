"""`itemlint serve` as a process, with a config of two items."""

import json
import os
import subprocess

import httpx

from itemlint.cli.prefect_server import free_port
from itemlint.home import Home
from tests.support.flows import ITEMLINT, server_of, wait_for

HOSTILE = "<img src=x onerror=alert(1)> **bold** [a](b)"
NEW_YEAR = "0 0 1 1 *"


class Site:
    def __init__(self, folder, auth=None):
        self.auth, self.env = auth, {"PREFECT_SERVER_API_AUTH_STRING": ":".join(auth)} if auth else {}
        self.home, self.config, self.port = Home(folder / "home"), folder / "audit.yaml", free_port()
        self.url, self.log = f"http://127.0.0.1:{self.port}", folder / "serve.log"
        (folder / "items.csv").write_text(
            "id,question,A,B,answer\n1,Is ice cold?,yes,no,A\n2,Is ice cold?,yes,no,A\n"
        )
        (folder / "answers.csv").write_text(f"id,{HOSTILE},plain\n1,A,B\n2,A,A\n")
        self.edit("morning")

    def edit(self, name, cron=NEW_YEAR, **rest):
        benchmark = {"name": name, "path": "items.csv", "predictions": "answers.csv"}
        draft = self.config.with_suffix(".new")
        draft.write_text(json.dumps({"benchmarks": [benchmark], "schedule": cron, **rest}))
        draft.replace(self.config)

    def start(self):
        arguments = [*ITEMLINT, "serve", self.config, "--home", self.home.root, "--port", str(self.port)]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(arguments, stdout=log, stderr=log, env=os.environ | self.env)
        wait_for(lambda: "Ctrl-C stops" in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()

    def stop(self):
        self.process.terminate()
        self.process.wait(60)

    def api(self, path, body=None):
        method = "GET" if body is None else "POST"
        reply = httpx.request(method, f"{self.url}/api/{path}", json=body, auth=self.auth, timeout=60)
        return reply.raise_for_status().json()

    def deployment(self, name, flow="audit"):
        return self.api(f"deployments/name/{flow}/{name}")

    def submit(self, flow, **parameters):
        """Returns the flow run's id."""
        deployment = self.deployment("on-demand", flow)["id"]
        return self.api(f"deployments/{deployment}/create_flow_run", {"parameters": parameters})["id"]

    def final_state(self, run):
        final = ("COMPLETED", "FAILED", "CRASHED", "CANCELLED")
        return wait_for(lambda: (state := self.api(f"flow_runs/{run}")["state"])["type"] in final and state)

    def ended(self, name):
        """Waits for a run of the deployment to end, and returns the runs that have."""
        final = {"state": {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}}}
        wanted = {"deployments": {"name": {"any_": [name]}}, "flow_runs": final}
        return wait_for(lambda: self.api("flow_runs/filter", wanted))

    def server(self):
        return server_of(self.process)
