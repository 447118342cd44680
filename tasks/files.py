"""Writing files: whole or not at all, and never over another without leave."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from itemlint.errors import InputError, ItemlintError


def format_of(path: Path, formats: Collection[str]) -> str:
    if (format := path.suffix.lower().lstrip(".")) not in formats:
        raise InputError(f"{path}: the name must end in one of {', '.join(f'.{name}' for name in formats)}.")
    return format


def require_free(path: Path, force: bool) -> None:
    if path.exists() and not force:
        raise InputError(f"{path} exists. Choose another name, or pass --force to replace it.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft, which takes the file's place once it is written. One writer a file at a time.

    The draft's name is fixed, so that one left by a killed process is gone after the next write.
    """
    draft = path.with_name(f".{path.name}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(b"")
        yield draft
        flush_to_disk(draft)
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def writing(path: Path, failure: type[ItemlintError] = InputError) -> Iterator[Path]:
    """`replacing`, with an error that a user can read."""
    try:
        with replacing(path) as draft:
            yield draft
    except OSError as error:
        raise failure(f"{path} cannot be written: {error.strerror or error}.") from None


def flush_to_disk(path: Path) -> None:
    """Before a rename: after a power cut the new name could otherwise stand for an empty file."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())
