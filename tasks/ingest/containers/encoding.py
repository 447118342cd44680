"""Bytes to text. A guess is always reported."""

import codecs
import re
from typing import NamedTuple

from itemlint.errors import InputError
from itemlint.tasks.ingest.containers.files import Blob

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_COMMON_SIGNS = "‘’“”–—…°±×÷µ²³½¼¾£€§·•«»¿¡≤≥≠π\xa0"
_SAMPLE = 200_000


class Decoded(NamedTuple):
    text: str
    encoding: str
    warning: str | None = None


def decode(blob: Blob, encoding: str | None = None) -> Decoded:
    """Stray bytes in UTF-8 become surrogates, so that only the rows that hold them are rejected."""
    if encoding := encoding or _wide_encoding(blob.data):
        try:
            return Decoded(blob.data.decode(encoding).lstrip("\ufeff"), encoding)
        except UnicodeError as error:
            raise InputError(f"{blob.name}: not {encoding} text ({error}); set `encoding`") from None
    head = blob.data[:4096]
    if len(re.findall(rb"[\x00-\x08\x0e-\x19]", head)) > max(2, len(head) // 50):
        raise InputError(f"{blob.name}: a binary file in no known format; use CSV, JSON, Parquet, Arrow or xlsx")
    try:
        return Decoded(blob.data.decode().lstrip("\ufeff"), "utf-8")
    except UnicodeDecodeError:
        text = blob.data.decode(errors="surrogateescape")
    if len(re.findall("[\udc80-\udcff]", text)) <= len(re.findall("[^\0-\x7f\udc80-\udcff]", text)):
        return Decoded(text.lstrip("\ufeff"), "utf-8")
    encoding = _legacy_encoding(blob)
    text = blob.data.decode(encoding, errors="surrogateescape")
    example = re.search(r"\w{0,12}[^\0-\x7f]\w{0,12}", text)
    return Decoded(
        text,
        encoding,
        f"{blob.name} is not UTF-8 and was read as {encoding}, which gives {example and example[0]!r}. "
        "If that is wrong, set `encoding`.",
    )


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[:200:2], data[1:200:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) > len(high) / 2 and low.count(0) <= len(low) / 20:
            return encoding
    return None


def _legacy_encoding(blob: Blob) -> str:
    """Western text has lone accents and quotes, too few for statistics; other scripts have runs of high bytes."""
    runs = re.findall(rb"[\x80-\xff]+", blob.data)
    if sum(len(run) for run in runs if len(run) > 2) < sum(map(len, runs)) / 3:
        return max(("cp1252", "mac_roman"), key=lambda name: _plausibility(blob.data.decode(name, "replace")))
    from charset_normalizer import from_bytes

    if best := from_bytes(blob.data[:_SAMPLE].rpartition(b"\n")[0] or blob.data).best():
        return best.encoding
    raise InputError(f"{blob.name}: its text encoding cannot be told; set `encoding`, or save it as UTF-8")


def _plausibility(text: str) -> int:
    score = 0
    for match in re.finditer(r"[^\0-\x7f]", text):
        sign, before, after = match[0], text[match.start() - 1], text[match.end() : match.end() + 1]
        if sign in _COMMON_SIGNS:
            score += -1 if sign not in "’–—\xa0" and before.islower() and after.islower() else 1
        elif sign.islower() and "ß" <= sign <= "ÿ":
            score += before.isalpha() or after.isalpha()
        elif not sign.isupper() or before.islower():
            score -= 1
    return score
