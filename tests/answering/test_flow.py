import asyncio
import json

from itemlint.flows.plan import plan
from itemlint.tasks.warehouse.connection import open_published


def test_models_with_no_prediction_files_are_planned_ranked_and_rated(llm_server, audit, home, tmp_path):
    def script(asked):
        if asked.schema:
            return {"reason": "Right.", "better": "first" if json.loads(asked.user)["first"] == "2.0" else "second"}
        return {"good": "2.0", "bad": "3"}[asked.model]

    llm_server.script = script
    path = tmp_path / "sums.jsonl"
    path.write_text(
        "".join(json.dumps({"question": f"What is {n + 2} less {n}?", "answer": "2"}) + "\n" for n in range(4))
    )
    config = llm_server.config(
        benchmarks=[{"path": str(path), "grader": "normalized"}],
        models=[llm_server.judge("good"), llm_server.judge("bad")],
        pairwise={"enabled": True},
        checks=["duplicate"],
    )
    assert set(asyncio.run(plan(config, home))["purpose"]) == {"answering", "pairwise"}
    assert not llm_server.requests

    audit(config)
    with open_published(home) as db:
        ranked = db.sql("select model, accuracy from leaderboard where subset = 'all' order by rank").fetchall()
        assert ranked == [("good", 1), ("bad", 0)]
        assert db.sql("select model, n_wins from pairwise_ratings where rank = 1").fetchall() == [("good", 4)]
        assert db.sql("select rate from pairwise_bias where measure = 'first_wins'").fetchall() == [(0.5,)]
    assert len(llm_server.requests) == 4 * (2 + 2)
