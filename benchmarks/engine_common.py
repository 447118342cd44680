"""What the engine's benchmarks share: the loopback server's setting, and itemlint as a process."""

import json
import os
import subprocess
import sys

from common import ITEMLINT, ROOT, print_hardware

sys.path.insert(0, str(ROOT))  # The scriptable server is the tests'.

LATENCY = 0.2
CONNECTIONS = 64
MODEL = "openai/gpt-4.1-mini"
# No real key is sent, even to loopback.
ENVIRONMENT = {**os.environ, "OPENAI_API_KEY": "not-a-key"}


def print_setting():
    print_hardware()
    print(f"{LATENCY} s of latency, {CONNECTIONS} connections: the limit is {CONNECTIONS / LATENCY:.0f} calls/s\n")


def write_audit(data, count, url, folder, **settings):
    """A config for writing and shortcuts on the first MMLU items, with the server as its judge."""
    lines = (data / "benchmarks" / "mmlu.jsonl").read_text("utf-8").split("\n")[:count]
    (folder / "mmlu.jsonl").write_text("\n".join(lines), "utf-8")
    config = {
        "benchmarks": [{"path": "mmlu.jsonl"}],
        "judges": [{"model": MODEL, "api_base": url}],
        "checks": ["writing", "shortcut"],
        "concurrency": CONNECTIONS,
        **settings,
    }
    (folder / "audit.yaml").write_text(json.dumps(config))
    return folder / "audit.yaml"


def start_run(config, home, **options):
    command = [*ITEMLINT, "run", config, "--home", home]
    with home.with_suffix(".log").open("a") as log:
        return subprocess.Popen(command, env=ENVIRONMENT, stdout=log, stderr=log, **options)


def finish_run(config, home, allowed=(0,)):
    if (code := start_run(config, home).wait()) not in allowed:
        sys.exit(f"itemlint exited with {code}:\n{home.with_suffix('.log').read_text()[-3000:]}")
    return code
