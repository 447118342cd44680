"""The files of a corpus, and their text in blocks of bounded size.

JSON is scanned as it stands and never parsed, so every field counts, whatever the schema. Parquet rows are written
out as JSON lines first.
"""

import glob
import io
import json
import lzma
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from itemlint.errors import InputError
from itemlint.tasks.corpus.skeleton import NEWLINE

Layout = Literal["text", "json", "lines", "rows"]

BLOCK = 1 << 20
OVERLAP = 1 << 14  # far more than an item with its markup, so that each lies whole in some block
_MOST_ROWS = 1024  # of Parquet at a time

READ_ERRORS = (OSError, EOFError, ValueError, lzma.LZMAError, pa.ArrowException, pl.exceptions.PolarsError)

_CODECS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd", b"\x50\x2a\x4d\x18": "zstd", b"BZh91AY": "bz2"}
_SUFFIXES = {".gz": "gzip", ".zst": "zstd", ".zstd": "zstd", ".bz2": "bz2"}
_CONTROL_BYTES = bytes([*range(8), *range(14, 27)])
_JSON_LINES = re.compile(rb"\s*\{.*(\}\s*?\n|\Z)")
_JSON = re.compile(rb'\s*[\[{][\s{]*"')
_INDENTED_JSON = re.compile(rb"\s*[\[{]\s*?\n")


@dataclass(frozen=True)
class Shard:
    path: str
    name: str
    """The path from the corpus's own folder on, for evidence."""
    size: int
    stamp: tuple[int, ...]
    """Changes when the file does."""


@dataclass(frozen=True)
class Block:
    raw: bytes
    layout: Layout
    first_line: int

    @property
    def is_json(self) -> bool:
        return self.layout != "text"

    @property
    def line_is_document(self) -> bool:
        return self.layout in ("lines", "rows")


def list_shards(sources: Sequence[str]) -> list[Shard]:
    """Every file that the paths, folders and globs name, once. Hidden files in a folder are passed over."""
    shards: dict[str, Shard] = {}
    for source in sources:
        is_path = Path(source).exists()
        roots = [source] if is_path else sorted(glob.glob(source, recursive=True))  # noqa: PTH207
        if not roots:
            raise InputError(f"{source}: the corpus does not exist. Give a file, a folder or a glob.")
        base = Path(source if is_path else re.split(r"[*?\[]", source)[0] + "x").parent
        try:
            found = [_shard(path, base) for root in roots for path in _files(Path(root), set())]
        except OSError as error:
            raise InputError(
                f"{error.filename}: this part of the corpus cannot be read: {error.strerror}."
            ) from None
        if not any(shard.size for shard in found):
            raise InputError(f"{source}: the corpus is empty. Give text, JSONL or Parquet files.")
        for shard in found:
            shards.setdefault(os.path.realpath(shard.path), shard)
    return list(shards.values())


def bundles(shards: Sequence[Shard]) -> Iterator[Sequence[Shard]]:
    """The work of one task each, the largest first. Where small files are many, they share tasks."""
    yield from ([shard] for shard in sorted(shards, key=lambda shard: -shard.size) if shard.size >= BLOCK)
    small = [shard for shard in shards if shard.size < BLOCK]
    size = min(100, len(small) // 32 + 1)
    yield from (small[at : at + size] for at in range(0, len(small), size))


def read_blocks(path: str) -> Iterator[Block]:
    """Raises one of `READ_ERRORS` where the file is damaged or holds no text."""
    with Path(path).open("rb") as file:
        magic = file.read(8)
    if magic.startswith(b"PAR1") or path.endswith(".parquet"):
        yield from _cut(_parquet_as_json(path), "rows")
        return
    codec = next((c for m, c in _CODECS.items() if magic.startswith(m)), _SUFFIXES.get(Path(path).suffix))
    if codec and not magic:
        raise ValueError("it has no bytes, like a download that failed")
    with lzma.open(path) if magic.startswith(b"\xfd7zXZ") else pa.input_stream(path, compression=codec) as stream:
        head = stream.read(BLOCK)
        yield from _cut(chain([head], iter(partial(stream.read, BLOCK), b"")), _layout(path, head))


def _files(path: Path, seen: set[Path]) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif path.resolve() not in seen:
        seen.add(path.resolve())
        for child in sorted(path.iterdir()):
            if not child.name.startswith("."):
                yield from _files(child, seen)


def _shard(path: Path, base: Path) -> Shard:
    stat = path.stat()
    if not path.is_file():
        raise InputError(f"{path}: a corpus is made of regular files, and this is a pipe or a device.")
    stamp = (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    return Shard(str(path), path.relative_to(base).as_posix(), stat.st_size, stamp)


def _layout(path: str, head: bytes) -> Layout:
    sample = head[:OVERLAP].removeprefix(b"\xef\xbb\xbf")
    if len(sample.translate(None, _CONTROL_BYTES)) < 0.99 * len(sample) or sample.startswith(b"%PDF-"):
        raise ValueError("it is neither UTF-8 text, JSON nor Parquet")
    if sample.startswith(b"version https://git-lfs"):
        raise ValueError("it is a Git LFS pointer and not the data; run `git lfs pull`")
    if {".jsonl", ".ndjson"} & set(Path(path).suffixes):
        return "json" if _INDENTED_JSON.match(sample) else "lines"
    if ".txt" in Path(path).suffixes or not _JSON.match(sample):
        return "text"
    return "lines" if _JSON_LINES.match(sample) else "json"


def _cut(chunks: Iterable[bytes], layout: Layout) -> Iterator[Block]:
    """Blocks end with a document where one ends near by, and overlap where none does."""
    line, rest = 1, b""
    for chunk in chunks:
        rest += chunk
        start = 0
        while len(rest) - start >= BLOCK:
            limit = start + BLOCK
            end = rest.rfind(b"\n", limit - BLOCK // 2, limit) + 1 if layout in ("lines", "rows") else 0
            yield Block(rest[start : end or limit], layout, line)
            step = (end or limit - OVERLAP) - start
            line += int(np.count_nonzero(np.frombuffer(rest, np.uint8, step, start) == NEWLINE))
            start += step
        rest = rest[start:]
    if rest:
        yield Block(rest, layout, line)


def _parquet_as_json(path: str) -> Iterator[bytes]:
    with pq.ParquetFile(path, buffer_size=BLOCK, pre_buffer=False) as file:
        types = {field.name: str(field.type) for field in file.schema_arrow}
        columns = [name for name, kind in types.items() if "string" in kind or "binary" in kind]
        if not columns:
            raise ValueError("it has no column of text")
        write = _with_bytes_as_json if any("binary" in kind for kind in types.values()) else _as_json
        size = sum(file.metadata.row_group(n).total_byte_size for n in range(file.num_row_groups))
        rows = min(_MOST_ROWS, 1 + BLOCK * file.metadata.num_rows // (size + 1))
        yield from map(write, file.iter_batches(rows, columns=columns, use_threads=False))


def _as_json(batch: pa.RecordBatch) -> bytes:
    lines = io.BytesIO()
    pl.DataFrame(batch).write_ndjson(lines)
    return lines.getvalue()


def _with_bytes_as_json(batch: pa.RecordBatch) -> bytes:
    """Some writers store text as bytes, which polars cannot write out."""

    def as_text(value: object) -> str:
        return value.decode(errors="ignore") if isinstance(value, bytes) else str(value)

    return "".join(
        json.dumps(row, default=as_text, ensure_ascii=False) + "\n" for row in batch.to_pylist()
    ).encode()
