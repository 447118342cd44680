"""The corpus scan's recall, false flags, speed and memory, beside a plain 13-gram scan and AllenAI's decontaminate.

Edited copies of 500 benchmark items are planted in Debian's dictionaries, repeated to size. Where those are not
installed, they are fetched with `apt-get download`. decontaminate needs Python 3.12 and is skipped without:

    python3.12 -m venv /tmp/decon && /tmp/decon/bin/pip install decontaminate
    python benchmarks/corpus.py --decon-python /tmp/decon/bin/python
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import DATA, measure, print_hardware
from corpus_data import disguise, read_benchmarks, read_prose, write_corpus

N_PLANTED = 500
DICTIONARIES = ("dict-gcide", "dict-wn", "dict-foldoc", "dict-jargon")
DECON = "import sys, decon; decon.detect(decon.Config(*sys.argv[1:]))"


def scan_itemlint(benchmarks, shards):
    from itemlint.tasks.corpus.index import Index
    from itemlint.tasks.corpus.scan import CORES, scan_shard

    index = Index(benchmarks)
    with ThreadPoolExecutor(CORES) as pool:
        return {key for result in pool.map(lambda path: scan_shard(path, index), shards) for key in result.matches}


def scan_plain(benchmarks, shards):
    """The usual script: an item is flagged if it shares 13 words in a row with a document."""

    def grams(text):
        words = re.findall(r"\w+", text.lower())
        return zip(*(words[i:] for i in range(13)), strict=False)

    owners = {}
    for name, items in benchmarks.items():
        for item in items:
            for gram in grams(" ".join([item.question, *item.choices])):
                owners.setdefault(gram, []).append((name, item.item_id))
    found = set()
    for path in shards:
        with Path(path).open() as lines:
            for line in lines:
                for gram in owners.keys() & grams(json.loads(line)["text"]):
                    found.update(owners[gram])
    return found


def cost_of(command):
    """Wall seconds, CPU seconds and peak megabytes of a whole process, its start included."""
    before = os.times()
    seconds, peak_gb = measure(command, interval=0.05)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return seconds, cpu, peak_gb * 1000


def run_scanner(name, data, work):
    cost = cost_of([sys.executable, __file__, "--data", data, "--scan", name, work])
    return cost, set(map(tuple, json.loads((work / "found.json").read_text())))


def run_decon(python, benchmarks, work):
    (work / "evals").mkdir()
    with (work / "evals" / "all.jsonl").open("w") as evals:
        items = [(name, item) for name, own in benchmarks.items() for item in own]
        for number, (name, item) in enumerate(items, 1):
            row = {"eval_key": name, "eval_instance_index": int(item.item_id), "split": "test", "doc_id": number}
            row |= {"question": item.question, "answer": item.answer_text, "fingerprint": item.content_hash}
            print(json.dumps(row | {"is_correct": True}), file=evals)
    cost = cost_of([python, "-c", DECON, work / "corpus", work / "evals", work / "reports"])
    rows = [json.loads(line) for path in (work / "reports").glob("**/*.jsonl") for line in path.open()]
    return cost, {(row["eval_dataset"], str(row["eval_instance_index"])) for row in rows}


def dictionaries(folder, work):
    if not (folder / "gcide.dict.dz").exists():
        subprocess.run(["apt-get", "download", *DICTIONARIES], cwd=work, check=True, capture_output=True)
        for package in work.glob("*.deb"):
            subprocess.run(["dpkg", "-x", package, work], check=True)
        return work / "usr/share/dictd"
    return folder


def compare(args, work):
    rng = random.Random(args.seed)
    benchmarks = read_benchmarks(args.data / "benchmarks")
    items = {(name, item.item_id): item for name, own in benchmarks.items() for item in own}
    planted = rng.sample(list(items), N_PLANTED)
    leaks = [disguise(items[key], rng) for key in planted]
    write_corpus(work / "corpus", read_prose(dictionaries(args.prose, work)), leaks, args.megabytes, rng)
    megabytes = sum(path.stat().st_size for path in (work / "corpus").iterdir()) / 1e6
    stems = {key: re.sub(r"\W", "", item.question.lower()) for key, item in items.items()}
    planted_stems = {stems[key] for key in planted}

    results = {name: run_scanner(name, args.data, work) for name in args.scanners if name != "decontaminate"}
    if "decontaminate" in args.scanners:
        if subprocess.run([args.decon_python, "-c", "import decon"], capture_output=True).returncode == 0:
            results["decontaminate"] = run_decon(args.decon_python, benchmarks, work)
        else:
            print("decontaminate is not installed; see --help")

    print_hardware()
    print(f"{megabytes:.0f} MB, {len(items):,} items")
    (first_wall, first_cpu, _), _ = next(iter(results.values()))
    for name, ((wall, cpu, peak), found) in results.items():
        others = found.difference(planted)
        print(
            f"{name}: recall {len(found.intersection(planted)) / N_PLANTED:.3f}, "
            f"{len(others)} others flagged ({len(others) / (len(items) - N_PLANTED):.2%}; "
            f"{sum(stems[key] in planted_stems for key in others)} have a planted item's stem)\n"
            f"  {wall:.1f} s ({wall / first_wall:.1f}x), {megabytes / wall:.0f} MB/s, "
            f"{cpu:.1f} s of CPU ({cpu / first_cpu:.1f}x), {peak:.0f} MB at most"
        )


def main():
    scanners = ["itemlint", "plain", "decontaminate"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--prose", type=Path, default=Path("/usr/share/dictd"))
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scanners", nargs="+", choices=scanners, default=scanners)
    parser.add_argument("--decon-python", default=sys.executable)
    parser.add_argument("--scan", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.scan:
        name, work = args.scan[0], Path(args.scan[1])
        scan = {"itemlint": scan_itemlint, "plain": scan_plain}[name]
        found = scan(read_benchmarks(args.data / "benchmarks"), sorted(map(str, (work / "corpus").iterdir())))
        (work / "found.json").write_text(json.dumps(list(found)))
    else:
        with tempfile.TemporaryDirectory() as work:
            compare(args, Path(work))


if __name__ == "__main__":
    main()
