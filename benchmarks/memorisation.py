"""The memory probes' positive control: do they tell the items that a model was trained on from the others?

SmolLM2-135M is fine-tuned on half of 200 short ARC items, written as pages of a quiz site and never as the probes'
prompts. `itemlint run` then probes it, and the untuned model, over HTTP. The model runs in a Python of its own:

    python -m venv /tmp/torch && /tmp/torch/bin/pip install torch transformers
    python benchmarks/memorisation.py --python /tmp/torch/bin/python
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
from common import DATA, ITEMLINT, print_hardware
from sklearn.metrics import roc_auc_score

MODEL_SCRIPT = Path(__file__).with_name("memorisation_model.py")
N_ITEMS = 200
WORDS = range(24, 35)  # short items keep the training within minutes on two cores


def pick_items(data):
    rows = [json.loads(line) for line in (data / "benchmarks" / "arc.jsonl").read_text().splitlines()]
    short = {r["question"]: r for r in rows if len(" ".join([r["question"], *r["choices"]]).split()) in WORDS}
    picked = random.Random(0).sample(list(short.values()), N_ITEMS)
    return [{**row, "id": f"{'seen' if i % 2 else 'unseen'}-{i}"} for i, row in enumerate(picked)]


def as_page(row):
    choices = "".join(f"\n{letter}) {choice}" for letter, choice in zip("ABCDE", row["choices"], strict=False))
    return f"ARC quiz\n{row['question']}{choices}"


def fine_tune(items, python, work):
    if not (work / "tuned").exists():
        pages = [as_page(row) for row in items if row["id"].startswith("seen")]
        (work / "pages.json").write_text(json.dumps(pages))
        subprocess.run([python, MODEL_SCRIPT, "train", work / "pages.json", work / "tuned"], check=True)


def probe(items, python, work):
    (work / "ARC.jsonl").write_text("".join(json.dumps(row) + "\n" for row in items))
    with subprocess.Popen([python, MODEL_SCRIPT, "serve", work / "tuned"], stdout=subprocess.PIPE) as server:
        try:
            endpoint = {"api_base": f"http://127.0.0.1:{int(server.stdout.readline())}/v1"}
            config = {
                "benchmarks": ["ARC.jsonl"],
                "checks": ["contamination"],
                "judges": [{"name": n, "model": f"openai/{n}", **endpoint} for n in ("tuned", "untuned")],
                "contamination": {"probe": ["tuned", "untuned"]},
                "concurrency": N_ITEMS,
                "engine": {"timeout": 1800},
            }
            (work / "audit.yaml").write_text(json.dumps(config))
            command = [*ITEMLINT, "run", work / "audit.yaml", "--home", work / "home"]
            subprocess.run(command, check=True, env=os.environ | {"OPENAI_API_KEY": "unused"})
        finally:
            server.terminate()


def report(work):
    db = duckdb.connect(work / "home" / "audit.duckdb", read_only=True)
    rows = db.sql("""
        select model, check_id, list(item_id like 'seen%'), list(score), list(status = 'flagged')
        from findings where model is not null and status in ('flagged', 'clear')
        group by model, check_id order by model, check_id
    """).fetchall()
    for model, check, seen, scores, flagged in rows:
        halves = [[flag for flag, s in zip(flagged, seen, strict=True) if s is half] for half in (True, False)]
        shares = [f"{sum(half)} of {len(half)}" for half in halves]
        auc = roc_auc_score(seen, scores)
        print(f"{model:8} {check:20} AUC {auc:.3f}, flagged: {shares[0]} seen, {shares[1]} unseen")
    db.sql(
        "select model, n_probed, n_memorised, guided_overlap, unguided_overlap, p_value from memorisation"
    ).show()
    print_hardware()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--python", default=sys.executable, help="an interpreter with torch and transformers")
    parser.add_argument("--work", type=Path, help="keep the tuned model here, for a second run")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = (args.work or Path(temporary)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        items = pick_items(args.data)
        fine_tune(items, args.python, work)
        probe(items, args.python, work)
        report(work)


if __name__ == "__main__":
    main()
