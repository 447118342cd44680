"""A scriptable OpenAI-compatible server on loopback. It proves plumbing, and says nothing of a judge's quality.

    def test_it(llm_server, tmp_path):
        llm_server.script = lambda asked: {"verdict": "fail"} if "Paris" in asked.user else Status(500)
        config = llm_server.config()
        result = run_with_engine(CHECK, bench, config, tmp_path)

A script gets an `Asked` and returns text, JSON, a `Completion`, a `Status`, `DROP`, `HANG`, or None for a reply
that fits the request's schema. As a process: `python -m tests.support.llm_server --latency 0.2`.
"""

import argparse
import asyncio
import json
import random
import socket
import threading
import time
from dataclasses import dataclass, field

import pytest
from aiohttp import web

DROP = object()
HANG = object()


@dataclass
class Status:
    code: int
    message: str = "scripted failure"
    headers: dict = field(default_factory=dict)


@dataclass
class Completion:
    content: object
    finish_reason: str = "stop"
    usage: dict | None = None
    refusal: str | None = None


@dataclass
class Asked:
    body: dict
    headers: dict = field(default_factory=dict)
    at: float = field(default_factory=time.monotonic)

    def _text(self, role):
        contents = [message["content"] for message in self.body["messages"] if message["role"] == role]
        return "\n".join(c if isinstance(c, str) else "".join(part["text"] for part in c) for c in contents)

    @property
    def model(self):
        return self.body["model"]

    @property
    def system(self):
        return self._text("system")

    @property
    def user(self):
        return self._text("user")

    @property
    def schema(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")


def valid(schema, pick=lambda options: options[0], root=None):
    """A value that follows the schema. `pick` chooses among an enum's values, and between False and True."""
    root = root or schema
    if "$ref" in schema:
        return valid(root["$defs"][schema["$ref"].rpartition("/")[2]], pick, root)
    if "const" in schema:
        return schema["const"]
    if "enum" in schema:
        return pick(schema["enum"])
    if "anyOf" in schema:
        return valid(schema["anyOf"][0], pick, root)
    kind = schema.get("type", "string")
    match kind[0] if isinstance(kind, list) else kind:
        case "object":
            return {name: valid(member, pick, root) for name, member in schema.get("properties", {}).items()}
        case "array":
            return [valid(schema.get("items", {}), pick, root) for _ in range(schema.get("minItems", 0))]
        case "boolean":
            return pick([False, True])
        case "integer" | "number":
            return schema.get("minimum", 0)
        case "null":
            return None
    return "scripted"


def varied(asked):
    """A script whose replies differ between items, and are the same each time for one item."""
    chance = random.Random(asked.user)
    return valid(asked.schema, chance.choice) if asked.schema else chance.choice("ABCD")


def flaky(script, share, seed=0):
    """`script`, but `share` of the attempts fail in one of five ways."""
    chance = random.Random(seed)
    faults = [Status(429, "slow down"), Status(500), DROP, HANG, "}{ garbage"]
    return lambda asked: chance.choice(faults) if chance.random() < share else script(asked)


class LLMServer:
    def __init__(self, script=None, latency=0.0, port=0, record=True):
        self.script = script
        self.latency = latency
        self.requests = []
        self.count_tokens = lambda text: len(text) // 4 + 1
        self.totals = dict.fromkeys(("requests", "answered", "prompt_tokens", "most_in_flight"), 0)
        self.batches = {}
        self.batch_status = "completed"
        self.batch_faults = {}
        """By "create" or "list": a `Status` to refuse with, or `DROP` to do the work and lose the reply."""
        self._files = {}
        self.in_flight = 0
        self._record = record
        self._socket = socket.create_server(("127.0.0.1", port), backlog=1024)
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}/v1"

    def judge(self, name="judge", **rest):
        """An entry for `judges:` or `models:`."""
        return {"model": f"openai/{name}", "name": name, "api_base": self.url, **rest}

    def config(self, **rest):
        """A Config with this server as its judge, and waits short enough for a test."""
        from itemlint.config.root import Config

        engine = {"backoff": 0.001, "max_wait": 2, "timeout": 30, **rest.pop("engine", {})}
        return Config.model_validate({"judges": [self.judge()], "engine": engine, **rest})

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._stop = asyncio.Event()
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=[self._serve()], daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()
        self._loop.close()

    async def _serve(self):
        app = web.Application(client_max_size=2**28)
        app.router.add_post("/v1/chat/completions", self._chat)
        app.router.add_post("/v1/messages", self._anthropic)
        app.router.add_post("/v1/files", self._upload)
        app.router.add_get("/v1/files/{id}/content", self._download)
        app.router.add_post("/v1/batches", self._create_batch)
        app.router.add_get("/v1/batches", self._list_batches)
        app.router.add_get("/v1/batches/{id}", self._retrieve_batch)
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
        await runner.setup()
        await web.SockSite(runner, self._socket, backlog=1024).start()
        await self._stop.wait()
        await runner.cleanup()

    async def _chat(self, request):
        asked = Asked(await request.json(), dict(request.headers))
        self.in_flight += 1
        self.totals["most_in_flight"] = max(self.totals["most_in_flight"], self.in_flight)
        try:
            reply = self._decide(asked)
            await (self._stop.wait() if reply is HANG else asyncio.sleep(self.latency))
        finally:
            self.in_flight -= 1
        if reply is DROP or reply is HANG:
            request.transport.abort()
            return web.Response()
        status, body = self._render(asked, reply)
        return web.json_response(body, status=status, headers=getattr(reply, "headers", None))

    async def _anthropic(self, request):
        """Anthropic's dialect. The script must return a `Completion` with its usage."""
        reply = self._decide(Asked(await request.json(), dict(request.headers)))
        message = {
            "id": "msg",
            "type": "message",
            "role": "assistant",
            "model": "claude",
            "stop_reason": "end_turn",
        }
        return web.json_response(
            {**message, "content": [{"type": "text", "text": reply.content}], "usage": reply.usage}
        )

    def _decide(self, asked):
        self.totals["requests"] += 1
        if self._record:
            self.requests.append(asked)
        reply = self.script(asked) if self.script else None
        if reply is None:
            return valid(asked.schema) if asked.schema else "A"
        return reply

    def _render(self, asked, reply):
        if isinstance(reply, Status):
            return reply.code, {"error": {"message": reply.message, "type": "scripted", "code": None}}
        reply = reply if isinstance(reply, Completion) else Completion(reply)
        text = reply.content if isinstance(reply.content, str | None) else json.dumps(reply.content)
        schema = json.dumps(asked.schema, separators=(",", ":")) if asked.schema else ""
        prompt = sum(map(self.count_tokens, (asked.system, asked.user, schema)))
        written = len(text or "") // 4 + 1
        self.totals["answered"] += 1
        self.totals["prompt_tokens"] += prompt
        message = {"role": "assistant", "content": text, "refusal": reply.refusal}
        usage = {"prompt_tokens": prompt, "completion_tokens": written, "total_tokens": prompt + written}
        return 200, {
            "id": "chatcmpl-0",
            "object": "chat.completion",
            "created": 0,
            "model": asked.model,
            "choices": [{"index": 0, "message": message, "finish_reason": reply.finish_reason}],
            "usage": usage if reply.usage is None else reply.usage,
        }

    def answer_batch(self, text):
        """The output file for an input file in OpenAI's batch format."""
        lines = []
        for line in map(json.loads, text.splitlines()):
            asked = Asked(line["body"])
            if (reply := self._decide(asked)) is not DROP:
                status, body = self._render(asked, reply)
                response = {"status_code": status, "body": body}
                lines.append(json.dumps({"custom_id": line["custom_id"], "response": response, "error": None}))
        return "".join(f"{line}\n" for line in reversed(lines))

    def _store(self, text):
        name = f"file-{len(self._files)}"
        self._files[name] = text
        return name

    async def _upload(self, request):
        content = (await request.post())["file"].file.read()
        described = {"object": "file", "created_at": 0, "filename": "in", "purpose": "batch", "status": "processed"}
        return web.json_response({"id": self._store(content.decode()), "bytes": len(content), **described})

    async def _download(self, request):
        return web.Response(text=self._files[request.match_info["id"]])

    def _batch_reply(self, request, action, body):
        fault = self.batch_faults.get(action)
        if fault is DROP:
            request.transport.abort()
        elif fault:
            return web.json_response({"error": {"message": fault.message}}, status=fault.code)
        return web.json_response(body)

    async def _create_batch(self, request):
        if isinstance(self.batch_faults.get("create"), Status):
            return self._batch_reply(request, "create", None)
        given, name = await request.json(), f"batch-{len(self.batches)}"
        output = self._store(self.answer_batch(self._files[given["input_file_id"]]))
        self.batches[name] = {**given, "id": name, "object": "batch", "created_at": 0, "output_file_id": output}
        made = {**self.batches[name], "status": "validating", "output_file_id": None}
        return self._batch_reply(request, "create", made)

    async def _list_batches(self, request):
        """The newest first, and one a page."""
        names = list(reversed(self.batches))
        left = names[names.index(request.query["after"]) + 1 :] if "after" in request.query else names
        page = [{**self.batches[name], "status": self.batch_status} for name in left[:1]]
        return self._batch_reply(request, "list", {"object": "list", "data": page, "has_more": len(left) > 1})

    async def _retrieve_batch(self, request):
        if not (batch := self.batches.get(request.match_info["id"])):
            return web.json_response({"error": {"message": "no such batch"}}, status=404)
        output = {} if self.batch_status == "completed" else {"output_file_id": None}
        return web.json_response({**batch, "status": self.batch_status, **output})


@pytest.fixture
def llm_server():
    with LLMServer() as server:
        yield server


def with_engine(work, bench, config, folder, dry=False):
    """Awaits `work(caller)` with a real Engine whose home is `folder`. Returns (result, caller, engine)."""
    from itemlint.home import Home
    from itemlint.tasks.llm.engine import Engine

    async def run():
        async with Engine(config, Home(folder), dry=dry) as engine:
            caller = engine.caller(bench)
            return await work(caller), caller, engine

    return asyncio.run(run())


def run_with_engine(check, bench, config, folder, **context):
    """The CheckResult of one check."""
    from itemlint.tasks.checks.base import Context
    from itemlint.tasks.checks.runner import run_check

    return with_engine(lambda llm: run_check(check, Context(bench, config, llm, **context)), bench, config, folder)[
        0
    ]


def main():
    parser = argparse.ArgumentParser(description="Prints its address, then serves.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--latency", type=float, default=0.0)
    parser.add_argument("--faults", type=float, default=0.0, help="the share of attempts that fail")
    parser.add_argument("--seconds", type=float, default=3 * 3600, help="stop after this long")
    given = parser.parse_args()
    with LLMServer(flaky(varied, given.faults), given.latency, given.port, record=False) as server:
        print(server.url, flush=True)
        time.sleep(given.seconds)


if __name__ == "__main__":
    main()
