"""From a path, folder or glob to the bytes of each file, with archives opened."""

import glob
import gzip
import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import IO, NamedTuple

import zstandard

from itemlint.errors import InputError
from itemlint.tasks.ingest.limits import (
    ALWAYS_UNPACKED_BYTES,
    MAX_ARCHIVE_DEPTH,
    MAX_PACKING_RATIO,
    MAX_UNPACKED_BYTES,
)

_DATA_SUFFIXES = {
    *(".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".arrow", ".feather"),
    *(".xlsx", ".xls", ".ods", ".eval", ".gz", ".zst", ".zip"),
}
_METADATA = {"dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json"}
_ZIP_ZSTANDARD = 93
_DAMAGE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, zstandard.ZstdError, struct.error, RuntimeError)


class Blob(NamedTuple):
    name: str
    """The path. A member of an archive is named as if the archive were a folder."""
    data: bytes
    archive: zipfile.ZipFile | None = None
    """The archive that it came from."""

    def sibling(self, name: str) -> "Blob | None":
        """The file of that name in the same folder."""
        path = PurePath(self.name).with_name(name)
        if self.archive is None:
            return read_file(Path(path)) if Path(path).is_file() else None
        members = [
            member for member in self.archive.infolist() if f"/{path.as_posix()}".endswith(f"/{member.filename}")
        ]
        if not members:
            return None
        return Blob(str(path), read_member(self.archive, max(members, key=lambda m: len(m.filename)), str(path)))


def find_files(source: str) -> list[Path]:
    path = Path(source)
    if path.is_dir():
        found = _data_files(path)
        if not found:
            raise InputError(f"{source}: the folder holds no CSV, TSV, JSON, Parquet, Arrow or xlsx file")
        return found
    if path.exists():
        return [path]
    if not glob.has_magic(source):
        raise InputError(f"{source}: no such file or folder")
    matches = sorted(map(Path, glob.glob(source, recursive=True)))  # noqa: PTH207  (the pattern is absolute)
    found = [file for match in matches for file in (_data_files(match) if match.is_dir() else [match])]
    if not found:
        raise InputError(f"{source}: no file matches this pattern")
    return list(dict.fromkeys(found))


def is_data_file(relative: PurePath) -> bool:
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in relative.parts)
    cached = relative.name.startswith("cache-") and relative.suffix == ".arrow"
    return relative.suffix.lower() in _DATA_SUFFIXES and not (hidden or cached or relative.name in _METADATA)


def _data_files(folder: Path) -> list[Path]:
    return sorted(
        file for file in folder.rglob("*") if is_data_file(file.relative_to(folder)) and not file.is_dir()
    )


def read_file(path: Path) -> Blob:
    try:
        if not path.is_file() and path.exists():
            raise InputError(f"{path}: not a regular file; save its content to one")
        if path.stat().st_size > MAX_UNPACKED_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_UNPACKED_BYTES:,} bytes; split it")
        return Blob(str(path), path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None


def read_blobs(source: str) -> Iterator[Blob]:
    for path in find_files(source):
        yield from unpacked(read_file(path))


def unpacked(blob: Blob, depth: int = 0) -> Iterator[Blob]:
    """The files in an archive, or the blob itself. Workbooks and Inspect logs are zip files that stay whole."""
    packed = blob.data.startswith((b"\x1f\x8b", b"\x28\xb5\x2f\xfd"))
    archive = open_zip(blob)
    if not packed and (archive is None or is_workbook(archive) or is_inspect_log(archive)):
        yield blob
        return
    if depth == MAX_ARCHIVE_DEPTH:
        raise InputError(f"{blob.name}: archives are nested deeper than the limit of {MAX_ARCHIVE_DEPTH}")
    if archive is None:
        yield from unpacked(blob._replace(data=_decompress(blob)), depth + 1)
        return
    files = sorted((member for member in archive.infolist() if not member.is_dir()), key=lambda m: m.filename)
    members = files if len(files) == 1 else [file for file in files if is_data_file(PurePath(file.filename))]
    if not members:
        raise InputError(f"{blob.name}: the archive holds no CSV, TSV, JSON, Parquet, Arrow or xlsx file")
    for member in members:
        name = f"{blob.name}/{member.filename}"
        yield from unpacked(Blob(name, read_member(archive, member, name), archive), depth + 1)


def open_zip(blob: Blob) -> zipfile.ZipFile | None:
    if not blob.data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return None
    try:
        archive = zipfile.ZipFile(io.BytesIO(blob.data))
    except (*_DAMAGE, ValueError) as error:
        raise _damaged(blob.name, error) from None
    _require_room(blob, len(blob.data), sum(member.file_size for member in archive.infolist()))
    return archive


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return not {"xl/workbook.xml", "content.xml"}.isdisjoint(archive.namelist())


def is_inspect_log(archive: zipfile.ZipFile) -> bool:
    return not {"header.json", "_journal/start.json"}.isdisjoint(archive.namelist())


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> bytes:
    """Reads no more than the size that the member declares, which `open_zip` has checked."""
    if member.flag_bits & 1:
        raise InputError(f"{name}: the archive is encrypted; unpack it first")
    try:
        if member.compress_type != _ZIP_ZSTANDARD or archive.fp is None:
            with archive.open(member) as stream:
                return stream.read(member.file_size)
        # zipfile reads Zstandard only from Python 3.14 on.
        archive.fp.seek(member.header_offset + 26)
        archive.fp.seek(sum(struct.unpack("<HH", archive.fp.read(4))), io.SEEK_CUR)
        data = _zstandard(io.BytesIO(archive.fp.read(member.compress_size))).read(member.file_size)
        if zlib.crc32(data) != member.CRC:
            raise zipfile.BadZipFile("wrong checksum")
        return data
    except _DAMAGE as error:
        raise _damaged(name, error) from None


def _zstandard(data: IO[bytes]) -> IO[bytes]:
    return zstandard.ZstdDecompressor().stream_reader(data, read_size=8192, read_across_frames=True)


def _decompress(blob: Blob) -> bytes:
    packed, data = io.BytesIO(blob.data), io.BytesIO()
    stream = gzip.GzipFile(fileobj=packed) if blob.data[0] == 0x1F else _zstandard(packed)
    try:
        while chunk := stream.read(1 << 22):
            data.write(chunk)
            _require_room(blob, packed.tell(), data.tell())
        if blob.data[0] != 0x1F:
            _require_whole_frames(blob.data)
    except _DAMAGE as error:
        raise _damaged(blob.name, error) from None
    return data.getvalue()


def _require_whole_frames(data: bytes) -> None:
    """Zstandard's stream reader takes a file that was cut off for one that ended."""
    while data:
        frame = zstandard.ZstdDecompressor().decompressobj()
        frame.decompress(data)
        if not frame.eof:
            raise EOFError("it ends too early")
        data = frame.unused_data


def _require_room(blob: Blob, n_packed: int, n_unpacked: int) -> None:
    room = min(MAX_UNPACKED_BYTES, max(ALWAYS_UNPACKED_BYTES, MAX_PACKING_RATIO * n_packed))
    if n_unpacked > room:
        raise InputError(
            f"{blob.name}: unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes, or {MAX_PACKING_RATIO} "
            "times its size; if it is genuine, unpack it first"
        )


def _damaged(name: str, error: Exception) -> InputError:
    return InputError(f"{name}: the archive is damaged ({error}); copy or download it again")
