import bz2
import gzip
import json
import lzma
import random

import polars as pl
import pyarrow as pa
import pytest

from itemlint.errors import InputError
from itemlint.item import Item
from itemlint.tasks.corpus import shards
from itemlint.tasks.corpus.index import Index
from itemlint.tasks.corpus.results import ShardCache, Tally
from itemlint.tasks.corpus.scan import scan_shard
from itemlint.tasks.corpus.shards import Shard, bundles, list_shards
from tests.support.build import item

STEM = "A ferry leaves port at dawn and meets a strong current from the north. Which way should its pilot steer?"
FERRY = item("ferry", STEM, ["Straight at the far pier", "Into the current", "With the wind", "Back to the quay"])
SHORT = item("short", "What do moths eat?", ["wool", "gravel", "copper", "glass"])
STOCK = item("stock", "Which one of the following statements is most likely correct?", ["Tin floats", "Cork sinks"])
PASSAGE = (
    "The old mill stood idle for thirty years, until a family from the coast bought it, mended the wheel, cleared "
    "the race of willows and began to grind rye for the bakers of three valleys. "
)
PROSE = "Nothing of note happened on the river that week, and the lock keeper painted his gate.\n"


def whole(it):
    return "\n".join(
        [it.full_question, *(f"{label}. {choice}" for label, choice in zip("ABCD", it.choices, strict=False))]
    )


def jsonl(*texts):
    return "".join(json.dumps({"id": f"d{n}", "text": text}) + "\n" for n, text in enumerate(texts, 1)).encode()


def audit(folder, items):
    index, tally = Index({"b": items}), Tally()
    for shard in list_shards([str(folder)]):
        tally.add(shard, scan_shard(shard.path, index))
    return {finding.item_id: finding for finding in tally.findings("b", items)}


def flagged(tmp_path, items, *texts):
    (tmp_path / "c.jsonl").write_bytes(jsonl(*(PROSE * 9 + text + "\n" + PROSE * 9 for text in texts)))
    return {name for name, finding in audit(tmp_path, items).items() if finding.status == "flagged"}


@pytest.mark.parametrize(
    "copy",
    [
        whole(FERRY).upper(),
        whole(FERRY).replace(".", "").replace(" ", " \u00a0\n"),
        whole(FERRY).replace(" ", '</span> <span class="word">').replace("its", "&quot;its&quot;"),
        STEM + " ".join(reversed(FERRY.choices)),
        whole(FERRY).replace("dawn", "noon").replace("strong ", "").replace("pilot", "young pilot"),
        STEM,
    ],
)
def test_a_copy_survives_changes(tmp_path, copy):
    assert flagged(tmp_path, [FERRY, SHORT, STOCK], copy) == {"ferry"}


@pytest.mark.parametrize("it", [SHORT, STOCK])
def test_a_short_or_stock_stem_needs_its_choices_nearby(tmp_path, it):
    choices = ", ".join(reversed(it.choices))
    assert flagged(tmp_path, [it], f"{it.question} {choices}") == {it.item_id}
    assert not flagged(tmp_path, [it], f"{it.question} bread, cheese, ink", choices)
    assert not flagged(tmp_path, [it], it.question + PROSE * 8 + choices)


def test_a_short_stem_with_a_long_answer_is_a_copy(tmp_path):
    choices = ["Rub the rail with a candle stub until it slides without a sound", "Soak it", "Paint it", "Kick it"]
    drawer = item("drawer", "To free a stuck drawer", choices)
    assert flagged(tmp_path, [drawer], f"Q: {drawer.question} A: {choices[0]}") == {"drawer"}
    assert not flagged(tmp_path, [drawer], f"Q: {drawer.question} A: {choices[1]}")


def test_choices_in_the_next_document_are_not_nearby(tmp_path):
    (tmp_path / "c.jsonl").write_bytes(jsonl(SHORT.question, " ".join(SHORT.choices)))
    assert audit(tmp_path, [SHORT])["short"].status == "clear"


def test_short_choices_must_be_whole_words(tmp_path):
    assert not flagged(tmp_path, [SHORT], "What do moths eat? Woollen gravelly coppery glasses.")


def test_a_shared_passage_or_template_does_not_flag_the_siblings(tmp_path):
    asks = ["Who paid for the repairs, as far as one can tell?", "Why had the water stopped reaching the wheel?"]
    siblings = [item(n, PASSAGE + ask, ["True", "False"]) for n, ask in enumerate(asks)]
    assert flagged(tmp_path, siblings, whole(siblings[1])) == {"1"}
    assert not flagged(tmp_path, siblings[:1], PASSAGE)


def test_other_forms_of_an_item(tmp_path):
    reading = item("reading", "Why had the water stopped reaching the wheel of the old mill?", passage=PASSAGE)
    latex = item(
        "latex",
        r"A flask holds $2 \mathrm{~mol}$ at $\mathrm{T}=\frac{\text{hot}}{\mathrm{K}}$. Find the pressure.",
    )
    open_ended = Item("open", "Who first climbed Mount Orrin?", reference="Ada Quill")
    russian = item("ru", "Какая река течёт через старый город и впадает в холодное северное море?")
    chinese = item("zh", "哪一条河流穿过这座古老的城市并且最终流入北方寒冷的大海？")
    items = [reading, latex, open_ended, russian, chinese]
    copies = [
        reading.question,
        "A flask holds 2 mol at T = hot/K. Find the pressure. red green blue black",
        "Q: who first climbed mount orrin A: Ada Quill",
        russian.question.upper(),
        chinese.question,
    ]
    assert flagged(tmp_path, items, *copies) == {it.item_id for it in items}
    assert audit(tmp_path, items)["zh"].details["span"].startswith(chinese.question)
    assert not flagged(tmp_path, items, open_ended.question)


@pytest.mark.parametrize("items", [[item("tiny", "2+2?", ["3", "4"])], [item("tiny", "?"), FERRY]])
def test_an_item_too_short_to_find_is_not_clear(tmp_path, items):
    (tmp_path / "c.txt").write_text(PROSE)
    assert audit(tmp_path, items)["tiny"].status == "unchecked"


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("c.jsonl", bytes),
        ("c.json.gz", gzip.compress),
        ("c.jsonl.gz", lambda data: gzip.compress(data[:20]) + gzip.compress(data[20:])),
        ("c.jsonl.zst", lambda data: zstd(data[:20]) + zstd(data[20:])),
        ("c.jsonl.xz", lzma.compress),
        ("c.jsonl.bz2", bz2.compress),
        ("no-suffix", zstd),
    ],
)
def test_evidence_names_file_document_and_span(tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack(jsonl(PROSE, f"Quiz time! {whole(FERRY)}\nThat was all.")))
    finding = audit(tmp_path, [FERRY])["ferry"]
    assert (
        f"{tmp_path.name}/{name}, line 2 (document d2) has 100% of the stem and 4 of its choices"
        in finding.evidence
    )
    assert (finding.details["file"], finding.details["span"]) == (str(tmp_path / name), whole(FERRY))


@pytest.mark.parametrize(
    "columns",
    [
        {"content": [None, whole(SHORT)], "embedding": [[0.5], [1.5]]},
        {"text": [b"\xff\xd8", whole(SHORT).encode()]},
        {"question": ["", SHORT.question], "choices": [[], list(SHORT.choices)]},
        {"messages": [[], [{"role": "user", "content": whole(SHORT), "image": b"\xff\xd8"}]]},
    ],
)
def test_parquet_of_any_schema(tmp_path, columns):
    pl.DataFrame(columns).write_parquet(tmp_path / "c.parquet")
    assert "c.parquet, row 2 " in audit(tmp_path, [SHORT])["short"].evidence


@pytest.mark.parametrize("name", ["c.txt", "c.jsonl"])
def test_a_copy_is_found_wherever_a_block_ends(tmp_path, monkeypatch, name):
    monkeypatch.setattr(shards, "BLOCK", 2048)
    monkeypatch.setattr(shards, "OVERLAP", 512)
    index = Index({"b": [SHORT]})
    for shift in range(0, 2100, 31):
        text = PROSE * 20 + "x" * shift + " " + whole(SHORT) + " " + PROSE * 30
        (tmp_path / name).write_bytes(text.encode() if name == "c.txt" else jsonl(*[PROSE] * 20, text))
        match = scan_shard(str(tmp_path / name), index).matches["b", "short"]
        assert (match.score, match.line) == (1, 21)


NOISE = jsonl(whole(FERRY), *(random.Random(n).randbytes(600).hex() for n in range(50)))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("cut.jsonl.gz", gzip.compress(NOISE)[:-900]),
        ("cut.jsonl.zst", zstd(NOISE)[:-900]),
        ("cut.jsonl.xz", lzma.compress(NOISE)[:-900]),
        ("cut.parquet", b"PAR1" + NOISE),
        ("empty.gz", b""),
        ("not.gz", b"<html>Access denied</html>"),
        ("binary.jsonl", random.Random(0).randbytes(5000)),
        ("wide.txt", PROSE.encode("utf-16")),
        ("pointer.jsonl", b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_shard_leaves_nothing_clear(tmp_path, name, data):
    (tmp_path / "good.txt").write_text(STEM)
    (tmp_path / name).write_bytes(data)
    findings = audit(tmp_path, [FERRY, SHORT])
    assert (findings["ferry"].status, findings["short"].status) == ("flagged", "error")
    assert name in findings["short"].evidence


@pytest.mark.parametrize("name", ["c.json", "c.jsonl"])
def test_indented_json_is_one_document(tmp_path, name):
    (tmp_path / name).write_text(json.dumps([{"q": SHORT.question, "options": SHORT.choices}], indent=2))
    assert audit(tmp_path, [SHORT])["short"].details["line"] == 3


def test_a_line_that_is_no_json_is_scanned_all_the_same(tmp_path):
    (tmp_path / "c.jsonl").write_bytes(b'{"text": "cut off \xff ' + STEM.encode())
    assert audit(tmp_path, [FERRY])["ferry"].status == "flagged"


def test_listing(tmp_path):
    for name in ("a/x.txt", "a/deep/y.txt", "a/.git/z", "b[1].txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(PROSE)
    (tmp_path / "a" / "loop").symlink_to(tmp_path / "a")
    listed = list_shards([f"{tmp_path}/a", f"{tmp_path}/a/*.txt", f"{tmp_path}/b[1].txt"])
    assert [shard.name for shard in listed] == ["a/deep/y.txt", "a/x.txt", "b[1].txt"]
    (tmp_path / "empty").mkdir()
    (tmp_path / "a" / "gone").symlink_to(tmp_path / "nowhere")
    for source, cause in [
        ("missing", "not exist"),
        ("*.gz", "not exist"),
        ("empty", "empty"),
        ("a", "cannot be read"),
    ]:
        with pytest.raises(InputError, match=cause):
            list_shards([f"{tmp_path}/{source}"])


def test_every_item_of_a_real_benchmark_is_found_in_a_dump_of_it(shared_data):
    path = shared_data / "benchmarks" / "socialiqa.jsonl"
    rows = map(json.loads, path.read_text().splitlines())
    items = [item(n, row["question"], row["choices"]) for n, row in enumerate(rows)]
    assert {finding.score for finding in audit(path, items).values()} == {1}


def test_many_small_files_share_tasks():
    listed = [Shard(str(n), str(n), size, ()) for n, size in enumerate([10] * 5000 + [10**7, 10**9])]
    tasks = list(bundles(listed))
    assert tasks[:2] == [[listed[-1]], [listed[-2]]]
    assert len(tasks) == 52 and [shard for task in tasks[2:] for shard in task] == listed[:-2]


def test_the_cache_holds_while_shard_and_items_are_the_same(tmp_path):
    path = tmp_path / "c.txt"
    path.write_text(STEM)
    [shard] = list_shards([str(path)])
    both = {"a": [FERRY, SHORT], "b": [STOCK]}
    result = scan_shard(shard.path, Index(both))
    ShardCache(tmp_path / "cache", both).save(shard, result)

    def load(benchmarks):
        return ShardCache(tmp_path / "cache", benchmarks).load(list_shards([str(path)])[0])

    assert load({"a": [SHORT, FERRY]}).matches == result.matches
    assert load({"b": [STOCK]}).matches == {}
    assert load({"a": [FERRY]}) is None
    assert load({"a": [FERRY, SHORT], "c": [STOCK]}) is None
    path.write_text(PROSE)
    assert load(both) is None
