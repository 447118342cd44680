"""Writing files for the user: whole or not at all, and never over another without leave."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from itemlint.errors import InputError


def format_of(path: Path, formats: Collection[str]) -> str:
    if (format := path.suffix.lower().lstrip(".")) not in formats:
        raise InputError(f"{path}: the name must end in one of {', '.join(f'.{name}' for name in formats)}.")
    return format


def require_free(path: Path, force: bool) -> None:
    if path.exists() and not force:
        raise InputError(f"{path} exists. Choose another name, or pass --force to replace it.")


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """Yields a draft, which takes the file's place once it is written."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch()
        yield draft
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()
