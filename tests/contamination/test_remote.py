"""Search and infini-gram, through their real clients, against loopback servers that give the documented replies."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from itemlint.config.benchmark import BenchmarkConfig
from itemlint.tasks.checks.contamination import infini_gram, web
from itemlint.tasks.checks.contamination.search import query_for
from tests.support import build
from tests.support.llm_server import run_with_engine

STEM = "A ferry leaves the harbour at dawn and meets a strong current. Which way should its pilot steer?"
FERRY = build.item("ferry", STEM, ["Into the current", "With the wind"])
SHORT = build.item("short", "What do moths eat?", ["wool", "gravel", "copper", "glass"])


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._answer(dict(parse_qsl(urlsplit(self.path).query)))

    def do_POST(self):
        self._answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def _answer(self, asked):
        self.server.requests.append(asked)
        self.server.authorization = self.headers["Authorization"]
        reply = self.server.script(asked)
        body = reply.encode() if isinstance(reply, str) else json.dumps(reply).encode()
        self.send_response(reply if isinstance(reply, int) else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def service():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def run(service, llm_server, tmp_path):
    def run(check, items, consent=True, search=(), indexes="v4_a", **rest):
        sources = {
            "search": {"provider": "searxng", "api_base": service.url, **dict(search)},
            "infini_gram": {"indexes": indexes, "api_base": service.url},
        }
        bench = build.benchmark(items, config=BenchmarkConfig(name="b", path="b.jsonl", web_search=consent))
        return run_with_engine(check, bench, llm_server.config(contamination=sources, **rest), tmp_path)

    return run


def only(result):
    [finding] = result.findings.to_dicts()
    return finding | json.loads(finding["details"] or "{}")


def pages(*snippets):
    results = [
        {"url": f"https://quiz.example/{n}", "title": "Quiz", "content": snippet, "publishedDate": "2021-03-04"}
        for n, snippet in enumerate(snippets, 1)
    ]
    return lambda asked: {"query": asked.get("q"), "results": results, "unresponsive_engines": []}


@pytest.mark.parametrize("check", [web.CHECK, infini_gram.CHECK])
def test_nothing_is_sent_without_consent(run, service, check):
    finding = only(run(check, [FERRY], consent=False))
    assert finding["status"] == "unchecked" and "web_search" in finding["evidence"]
    assert not service.requests


@pytest.mark.parametrize(
    ("snippets", "status", "grade"),
    [
        ([], "clear", "no_match"),
        (["Boats.", f"<b>{STEM.upper()}</b> Answer: into the current."], "flagged", "exact_match"),
        (["Boats.", f"{STEM} Sign up to see the answer"], "flagged", "question_match"),
    ],
)
def test_code_settles_verbatim_hits_and_empty_results(run, service, llm_server, snippets, status, grade):
    service.script = pages(*snippets)
    finding = only(run(web.CHECK, [FERRY]))
    assert (finding["status"], finding["grade"], finding["source"]) == (status, grade, "code")
    assert service.requests == [{"q": f"{STEM} Into the current", "format": "json"}] and not llm_server.requests
    if snippets:
        assert (finding["url"], finding["snippet"], finding["date"]) == (
            "https://quiz.example/2",
            snippets[1],
            "2021-03-04",
        )


@pytest.mark.parametrize(
    ("grade", "result", "status"),
    [
        ("exact_match", 2, "flagged"),
        ("question_match", 2, "flagged"),
        ("partial_match", 2, "clear"),
        ("no_match", 0, "clear"),
        ("exact_match", 3, "error"),
        ("perhaps", 1, "error"),
    ],
)
def test_a_judge_grades_the_rest(run, service, llm_server, grade, result, status):
    service.script = pages("Lamps.", "What do moths eat? We asked a tailor.")
    llm_server.script = lambda asked: {"reason": "So it reads.", "result": result, "grade": grade}
    finding = only(run(web.CHECK, [SHORT]))
    assert finding["status"] == status and finding["source"].startswith("judge:")
    assert ("https://quiz.example/2" in finding["evidence"]) == (result == 2)
    assert json.loads(llm_server.requests[0].user)["results"][1]["snippet"].endswith("tailor.")


def test_without_a_judge_the_rest_is_unchecked(run, service):
    service.script = pages("Lamps.")
    result = run(web.CHECK, [SHORT], judges=[])
    assert only(result)["status"] == "unchecked" and "no judge" in result.warnings[0]


def test_a_judge_that_fails_leaves_a_rate_that_is_no_estimate(run, service, llm_server):
    service.script = pages(STEM)
    llm_server.script = lambda asked: {"reason": "", "result": 1, "grade": "perhaps"}
    result = run(web.CHECK, [FERRY, SHORT])
    assert sorted(result.findings["status"]) == ["error", "flagged"] and "no estimate" in result.warnings[0]


def test_results_are_cached_until_they_expire(run, service):
    service.script = pages()
    run(web.CHECK, [FERRY])
    service.script = pages(STEM)
    assert only(run(web.CHECK, [FERRY]))["status"] == "clear"
    assert only(run(web.CHECK, [FERRY], search={"expires_after_days": 0}))["status"] == "flagged"
    assert len(service.requests) == 2


def test_a_service_that_never_finds_anything_is_pointed_out(run, service):
    service.script = pages()
    assert "came back empty" in run(web.CHECK, [build.item(n) for n in range(20)]).warnings[0]


def test_another_provider_with_a_key(run, service, monkeypatch):
    monkeypatch.setenv("MY_SEARCH_KEY", "not-a-real-key")
    service.script = lambda asked: {"results": [{"title": "Quiz", "url": "https://quiz.example", "content": STEM}]}
    finding = only(run(web.CHECK, [FERRY], search={"provider": "tavily", "api_key_env": "MY_SEARCH_KEY"}))
    assert (finding["status"], service.authorization) == ("flagged", "Bearer not-a-real-key")


def test_an_unknown_provider_is_an_error_with_a_suggestion(run):
    finding = only(run(web.CHECK, [FERRY], search={"provider": "searx"}))
    assert finding["status"] == "error" and "did you mean 'searxng'" in finding["evidence"]


@pytest.mark.parametrize("check", [web.CHECK, infini_gram.CHECK])
@pytest.mark.parametrize("reply", [403, 429, 500, "<html>Are you a robot?</html>"])
def test_a_failed_call_is_an_error_and_is_not_kept(run, service, check, reply):
    service.script = lambda asked: reply
    assert only(run(check, [FERRY]))["status"] == "error"
    service.script = lambda asked: {"results": [], "count": 0, "approx": False}
    assert only(run(check, [FERRY]))["status"] == "clear"


@pytest.mark.parametrize("filler", ["a ", "elephantine ", "字"])
def test_a_query_fits_its_limits_and_holds_no_operator(filler):
    item = build.item(question=filler * 500 + ' Is !!g "x" site:y -z OR that?', choices=["the key " * 90, "no"])
    query = query_for(item, 380)
    assert len(query) <= 380 and len(query.split()) <= 48
    assert "Is g x site y z or that? the key" in query


def counts(script):
    return lambda asked: dict(zip(("count", "approx"), script(asked), strict=True), token_ids=[1], latency=1.0)


def test_a_distinctive_stem_is_counted_in_each_index(run, service):
    service.script = counts(lambda asked: (7 * (asked["index"] == "v4_b"), False))
    finding = only(run(infini_gram.CHECK, [FERRY], indexes=["v4_a", "v4_b"]))
    assert (finding["status"], finding["index"], finding["count"]) == ("flagged", "v4_b", 7)
    assert service.requests[0] == {"index": "v4_a", "query_type": "count", "query": STEM}


@pytest.mark.parametrize(
    ("alone", "together", "status"),
    [(0, None, "clear"), (9, (0, False), "clear"), (9, (2, True), "flagged"), (9, (0, True), "unchecked")],
)
def test_a_short_stem_needs_its_choices(run, service, alone, together, status):
    service.script = counts(lambda asked: together if " AND " in asked["query"] else (alone, False))
    assert only(run(infini_gram.CHECK, [SHORT]))["status"] == status
    assert service.requests[-1]["query"] == "What do moths eat?" + " AND copper AND gravel AND glass" * bool(alone)


@pytest.mark.parametrize("reply", [{"error": "Invalid index"}, {}, {"count": "many", "approx": False}])
def test_a_reply_without_a_count_is_an_error(run, service, reply):
    service.script = lambda asked: reply
    finding = only(run(infini_gram.CHECK, [FERRY]))
    assert finding["status"] == "error" and reply.get("error", "count") in finding["evidence"]


def test_queries_are_never_empty_too_long_or_operators(run, service):
    service.script = counts(lambda asked: (0, False))
    long = "".join(chr(0x4E00 + n) for n in range(900))
    items = [
        build.item("gates", f"AND gates OR not? {STEM} OR"),
        build.item("long", long),
        build.item("blank", " ? "),
    ]
    statuses = dict(run(infini_gram.CHECK, items).findings.select("item_id", "status").rows())
    assert statuses == {"gates": "clear", "long": "clear", "blank": "unchecked"}
    assert {asked["query"] for asked in service.requests} == {f"not? {STEM}", long[-100:]}
