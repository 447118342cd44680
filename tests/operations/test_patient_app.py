import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route
from starlette.testclient import TestClient

from itemlint.cli import patient_app


@pytest.mark.parametrize(("statuses", "attempts"), [([201], 1), ([503, 503, 201], 3), ([503] * 9, 5), ([500], 1)])
def test_only_a_busy_answer_is_tried_again_and_with_the_same_body(monkeypatch, statuses, attempts):
    monkeypatch.setattr(patient_app, "WAITS", (0,) * 4)
    bodies = []

    async def echo(request):
        bodies.append(await request.body())
        return Response(bodies[-1], statuses[len(bodies) - 1])

    app = patient_app.patient(Starlette(routes=[Route("/", echo, methods=["POST"])]))
    reply = TestClient(app).post("/", content=b"form")
    assert (reply.status_code, reply.content, bodies) == (statuses[attempts - 1], b"form", [b"form"] * attempts)
