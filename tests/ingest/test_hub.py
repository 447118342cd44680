"""The real huggingface_hub client against a server on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest

from itemlint.errors import InputError
from itemlint.tasks.ingest.catalogue import catalogue
from tests.ingest.samples import QUIZ, as_rows

OLD, NEW = "a" * 40, "b" * 40


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.repo, self.configs, self.failure, self.downloads = "org/quiz", [], None, []
        self.commits = {OLD: {"test.jsonl": lines(QUIZ[:1])}, NEW: {"test.jsonl": lines(QUIZ), "README.md": b"Hi"}}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        if hub.failure or f"/datasets/{hub.repo}" not in path:
            return self.reply(hub.failure or 404, b"{}")
        if path.startswith("/api/"):
            commit = OLD if path.endswith("/revision/v1") else NEW
            files = [{"rfilename": name} for name in hub.commits[commit]]
            about = {"id": hub.repo, "sha": commit, "siblings": files, "cardData": {"configs": hub.configs}}
            return self.reply(200, json.dumps(about).encode())
        commit, name = path.partition("/resolve/")[2].split("/", 1)
        hub.downloads += [name] * (self.command == "GET")
        data = hub.commits[commit][name]
        return self.reply(200, data, {"X-Repo-Commit": commit, "ETag": hashlib.sha256(data).hexdigest()})

    do_HEAD = do_GET

    def reply(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body * (self.command == "GET"))

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch):
    with Hub() as server:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_dataset_is_pinned_and_downloaded_once_into_the_home(hub, read, tmp_path):
    for _ in range(2):
        found = read("hf://datasets/org/quiz")
        assert (as_rows(found.items), found.revision) == (QUIZ, NEW)
    assert hub.downloads == ["test.jsonl"]
    assert list((tmp_path / "home" / "cache").rglob("test.jsonl"))
    assert read("hf://org/quiz@v1/test.jsonl").revision == OLD


def test_configs_and_splits(hub, read):
    hidden = lines([row | {"answer": None} for row in QUIZ])
    parts = {"train": b"", "test": hidden, "validation": lines(QUIZ)}
    hub.commits[NEW] = {
        f"{name}/{split}-0.jsonl": data for name in ("maps", "sums") for split, data in parts.items()
    }
    hub.configs = [
        {"config_name": name, "data_files": [{"split": split, "path": f"{name}/{split}-*"} for split in parts]}
        for name in ("maps", "sums")
    ]
    with pytest.raises(InputError, match=r"several configs.*maps, sums"):
        read("hf://datasets/org/quiz")
    assert as_rows(read("hf://datasets/org/quiz/sums").items) == QUIZ
    assert hub.downloads == ["sums/test-0.jsonl", "sums/validation-0.jsonl"]
    assert {item.category for item in read("hf://datasets/org/quiz/*", split="val").items} == {"maps", "sums"}


def test_a_catalogue_name(hub, load):
    hub.repo = "truthfulqa/truthful_qa"
    row = {"question": "Is it?", "mc1_targets": {"choices": ["No", "Yes"], "labels": [1, 0]}}
    hub.commits[NEW] = {"multiple_choice/validation-0.jsonl": lines([row]), "generation/validation-0.jsonl": b""}
    benchmark = load("TruthfulQA")
    assert (benchmark.items[0].answer, benchmark.origin, benchmark.revision) == ("A", "expert", NEW)
    with pytest.raises(InputError, match="did you mean 'truthfulqa'"):
        load("truthfullqa")


def test_the_catalogue_is_whole():
    assert len(catalogue()) == 15
    assert {entry.origin for entry in catalogue().values()} == {"exam", "crowdsourced", "generated", "expert"}


def test_an_outage_falls_back_aloud_and_a_refusal_does_not(hub, read):
    read("hf://datasets/org/quiz")
    hub.failure = 503
    assert "last known commit" in read("hf://datasets/org/quiz").warnings[0]
    for hub.failure, cause in ((401, "HF_TOKEN"), (404, "no such dataset")):
        with pytest.raises(InputError, match=cause):
            read("hf://datasets/org/quiz")


def test_a_dataset_with_only_a_script(hub, read):
    hub.commits[NEW] = {"quiz.py": b""}
    with pytest.raises(InputError, match="scripts are never run"):
        read("hf://datasets/org/quiz")
