"""Text reduced to its letters and digits, about a byte each: the form in which items and pages are compared.

Case, accents, spacing, punctuation, HTML and JSON's escapes leave no trace in a skeleton. Word boundaries are gone
too, so that scripts without spaces need no tokeniser.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Ints = NDArray[np.intp]

NEWLINE = ord("\n")
_LONGEST_NAME = 11  # of a tag or an entity
_LONGEST_TAG = 400
_PADDING = bytes(_LONGEST_NAME + 5)  # lets every step look ahead without a bounds check


def fold(raw: bytes, *, json: bool = False, lines: bool = False) -> Bytes:
    """The skeleton's bytes at their places in UTF-8 text, with zeros between. `lines` keeps the line ends."""
    text = np.frombuffer(raw + _PADDING, np.uint8)
    folded: Bytes = text | np.uint8(32)
    folded *= (folded - ord("a") < 26) | (text - ord("0") < 10)
    if b"&" in raw:
        _blank(folded, *_entities(text, folded))
    if not raw.isascii():
        _put_characters(folded, *_wide_characters(text))
    if json and b"\\" in raw:
        _unescape(text, folded)
    if b"<" in raw and b">" in raw:
        _blank(folded, *_tags(text, folded))
    if lines:
        folded[text == NEWLINE] = NEWLINE
    return folded[: len(raw)]


def squeeze(folded: Bytes) -> bytes:
    """The skeleton itself. polars' filter takes a quarter of the time of NumPy's."""
    return pl.Series(folded).filter(pl.Series(folded != 0)).to_numpy().tobytes()


def skeletons(texts: Sequence[str]) -> list[bytes]:
    # The spaces stop a tag that opens in one text from closing in the next.
    raw = "".join(text.replace("\n", " ") + " < \n" for text in texts).encode(errors="replace")
    return squeeze(fold(raw, lines=True)).split(b"\n")[:-1]


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`arange(start, start + length)` for each pair, end to end."""
    shifts: Ints = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return shifts + np.arange(len(shifts))


def _blank(folded: Bytes, starts: Ints, ends: Ints) -> None:
    folded[ranges(starts, ends - starts)] = 0


def _name_ends(folded: Bytes, starts: Ints) -> Ints:
    """Where the run of letters and digits from each start ends; the start itself if the run is too long."""
    ends: Ints = starts + (sliding_window_view(folded, _LONGEST_NAME + 1)[starts] == 0).argmax(axis=1)
    return ends


def _entities(text: Bytes, folded: Bytes) -> tuple[Ints, Ints]:
    starts = np.flatnonzero(text == ord("&")) + 1
    starts += text[starts] == ord("#")
    ends = _name_ends(folded, starts)
    closed = text[ends] == ord(";")
    return starts[closed], ends[closed]


def _tags(text: Bytes, folded: Bytes) -> tuple[Ints, Ints]:
    """`<b>`, `</b>`, `<br />` and `<a href="x">`, but not the middle of `x<y and z>w`."""
    marks = np.flatnonzero(text | 2 == ord(">"))
    paired = (text[marks[:-1]] == ord("<")) & (text[marks[1:]] == ord(">"))
    starts, ends = marks[:-1][paired] + 1, marks[1:][paired]
    starts += text[starts] == ord("/")
    name_ends = _name_ends(folded, starts)
    with_attributes = np.isin(text[ends - 1], list(b"\"'/")) & (ends - starts < _LONGEST_TAG)
    is_tag = ((text[starts] | 32) - ord("a") < 26) & ((name_ends == ends) | with_attributes)
    return starts[is_tag], ends[is_tag]


def _wide_characters(text: Bytes) -> tuple[Ints, Ints]:
    """The places and code points of the characters of two or three bytes. Emoji and broken bytes are left out."""
    places = np.flatnonzero(text - 0xC2 < 0xF0 - 0xC2)
    places = places[text[places + 1] >> 6 == 2]
    lead, second, third = (text[places + i].astype(np.intp) for i in range(3))
    head = (lead & 31) << 6 | second & 63
    return places, np.where(lead < 0xE0, head, head << 6 | third & 63)


def _unescape(text: Bytes, folded: Bytes) -> None:
    slashes = np.flatnonzero(text == ord("\\"))
    run_starts = np.maximum.accumulate(np.where(text[slashes - 1] == ord("\\"), 0, slashes))
    escapes = slashes[(slashes - run_starts) % 2 == 0]
    folded[escapes + 1] = 0
    coded = escapes[text[escapes + 1] == ord("u")]
    digit_places = coded[:, None] + np.arange(2, 6)
    digits = text[digit_places]
    folded[digit_places] = 0
    _put_characters(folded, coded, (((digits & 15) + 9 * (digits >> 6)) & 15) @ (16 ** np.arange(3, -1, -1)))


def _put_characters(folded: Bytes, places: Ints, code_points: Ints) -> None:
    for offset, table in enumerate(_character_table()):
        folded[places + offset] |= table[code_points]


@cache
def _character_table() -> Bytes:
    """Row i holds the i-th skeleton byte of every character of the basic plane, or zero."""
    table = b"".join(_fold_character(chr(code)).ljust(3, b"\0") for code in range(0x10000))
    return np.frombuffer(table, np.uint8).reshape(-1, 3).T.copy()


def _fold_character(character: str) -> bytes:
    """Letters beyond ASCII share the upper 127 bytes. An ideograph says more than a letter, and takes two."""
    if not character.isalnum():
        return b""
    folded = []
    for code in map(ord, filter(str.isalnum, unicodedata.normalize("NFKD", character).casefold())):
        folded.append(code if code < 128 else 128 + code % 127)
        if code >= 0x3040:
            folded.append(128 + code // 127 % 127)
    return bytes(folded[: len(character.encode())])
