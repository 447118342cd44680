"""What the readers of evaluation tools' logs share."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from itemlint.benchmark import DEFAULT_VARIANT
from itemlint.errors import InputError
from itemlint.item import Item, RejectedRow, letter
from itemlint.tasks.ingest.cells import JSON, RowError, as_text
from itemlint.tasks.ingest.choices import strip_letters
from itemlint.tasks.ingest.containers.encoding import decode
from itemlint.tasks.ingest.containers.files import Blob
from itemlint.tasks.ingest.containers.table import Record, rejection
from itemlint.tasks.ingest.matching import order_of
from itemlint.tasks.ingest.predictions.run import Row, Run, Setup, to_frame

MALFORMED = (KeyError, IndexError, TypeError, ValueError, AttributeError)
"""What reaching into a log raises where it is not as its tool writes it."""


class Sample(NamedTuple):
    """One answer in a log."""

    identity: Hashable
    """The same for every epoch of an item."""
    item: Item
    said: str | None = None
    position: int | None = None
    given: float | None = None
    epoch: int = 1
    variant: str = DEFAULT_VARIANT


def build_run(
    file: str,
    model: str,
    records: Iterable[Record],
    read: Callable[[Record], Sample | None],
    setup: Setup,
    rejected: Sequence[RejectedRow] = (),
) -> Run:
    """`read` gives None for a call that failed: the model is then missing, not wrong."""
    run = Run(file, [], to_frame([]), setup, [*rejected])
    places: dict[tuple[Hashable, tuple[str, ...]], int] = {}
    rows, n_failed = [], 0
    for record in records:
        try:
            sample = read(record)
            if sample is None or all(part is None for part in (sample.said, sample.position, sample.given)):
                n_failed += 1
                continue
            place = places.setdefault((sample.identity, sample.item.choices), len(run.seen))
            rows.append(Row(record.line, place, model, *sample[2:]))
            if place == len(run.seen):
                run.seen.append(sample.item)
        except RowError as error:
            run.rejected.append(rejection(file, record.line, str(error), record.fields))
        except MALFORMED as error:
            reason = f"not a whole record of this log ({type(error).__name__}: {error})"
            run.rejected.append(rejection(file, record.line, reason, record.fields))
    run.rows = to_frame(rows)
    if n_failed:
        run.warnings.append(
            f"{file}: {n_failed:,} calls failed or have no result. They count as missing, not wrong."
        )
    return run


def read_document(blob: Blob | None) -> Any:
    """A JSON file beside or inside a log; None if there is none."""
    try:
        return blob and JSON.decode(decode(blob).text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{blob and blob.name}: not valid JSON ({error}); copy or download it again") from None


def dig(value: Any, *path: str) -> Any:
    """A nested field, or None."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def as_fraction(value: object) -> float | None:
    try:
        number = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return None
    return number if 0 <= number <= 1 else None


def as_count(value: object) -> int | None:
    return value if type(value) is int and value >= 0 else None


def pick(file: str, setting: str, wanted: str | None, present: Sequence[str], *preferred: str) -> str | None:
    """The metric, scorer or filter to follow."""
    if wanted and wanted not in present:
        raise InputError(f"{file}: `{setting}` is '{wanted}', but the log has: {', '.join(present) or 'none'}")
    return wanted or next((name for name in (*preferred, *present) if name in present), None)


def as_choices(values: Iterable[object]) -> tuple[str, ...]:
    return strip_letters(tuple(as_text(value, "a choice") for value in values), usual=False)


def are_letters(texts: Sequence[str]) -> bool:
    return len(texts) > 1 and all(text.strip(" \n().:") == letter(n) for n, text in enumerate(texts))


def reordered(item: Item, shown: Sequence[str]) -> Item | None:
    """The item with its choices in the order shown, if those are its choices."""
    order = order_of(Item("", "", tuple(shown)), item)
    if order is None:
        return None
    keys = tuple(sorted(order.index(key) for key in item.keys))
    return replace(item, choices=tuple(item.choices[position] for position in order), keys=keys)


def likeliest(logprobs: Sequence[float], lengths: Sequence[int] | None = None) -> int:
    """The first of the best, as NumPy's argmax gives it to the tools. `lengths` normalise."""
    if lengths:
        logprobs = [p / n if n else float("-inf") for p, n in zip(logprobs, lengths, strict=True)]
    return max(range(len(logprobs)), key=logprobs.__getitem__)
