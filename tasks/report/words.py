"""Numbers and the tables' codes, as people say them."""

from collections.abc import Sequence
from typing import NamedTuple


class FlawWords(NamedTuple):
    title: str
    noun: str
    """What is looked for."""
    items: str
    """The items that have it."""
    state: str
    """Follows a count of items."""
    meaning: str


FLAWS = {
    "any": FlawWords("Any flaw", "any flaw", "flawed items", "flawed", "Has at least one of the five flaws"),
    "contamination": FlawWords(
        "Contamination", "contamination", "leaked items", "leaked", "Found on the web or in a training corpus"
    ),
    "shortcut": FlawWords(
        "Shortcut", "shortcuts", "guessable items", "guessable", "The choices alone give it away"
    ),
    "writing": FlawWords("Writing", "writing", "badly written items", "badly written", "Fails two or more rules"),
    "label_error": FlawWords(
        "Label error",
        "label errors",
        "items with a doubtful key",
        "with a doubtful key",
        "The key is wrong or unclear",
    ),
    "duplicate": FlawWords("Duplicate", "duplicates", "repeated items", "repeated", "Repeats another item"),
}
_FIXES = {"normalized": "normalizing answers", "corrected": "correcting keys"}
_CAUSES = {
    "benchmark": "the benchmark",
    "judge": "the judge",
    "checks": "what was checked",
    "labels": "people's labels",
    "predictions": "the models' answers",
    "settings": "the settings",
    "sources": "a corpus or the web",
    "version": "itemlint's version",
}


def percent(share: float) -> str:
    """Never rounds a few to none, or nearly all to all."""
    if 0 < share < 0.0005:
        return f"{share:.2%}" if share >= 0.00005 else f"{share * 100:.5f}".rstrip("0") + "%"
    if 0.9995 <= share < 1:
        return "99.9%"
    return f"{share:.0%}" if share in (0, 1) else f"{share:.1%}"


def points(difference: float) -> str:
    return plural(round(difference * 100, 1), "point")


def plural(count: float, noun: str) -> str:
    return f"{count:,}".removesuffix(".0") + f" {noun}{'' if count == 1 else 's'}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def dollars(amount: float) -> str:
    return (
        f"${amount:,.2f}" if amount == 0 or amount >= 0.1 else f"${amount:.4f}" if amount >= 1e-4 else "< $0.0001"
    )


def listed(parts: Sequence[str], joiner: str = "and") -> str:
    return f" {joiner} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def causes(code: str) -> str:
    """A value of `changes.cause`."""
    return listed([_CAUSES.get(part, part) for part in code.split("+")], "or")


def fixes(code: str) -> str:
    """A value of `fix_ladder.fixes`, as the subject of a sentence."""
    parts = code.split("+")
    removed = [FLAWS[part.removeprefix("without_")].items for part in parts if part.startswith("without_")]
    regraded = [_FIXES.get(part, part) for part in parts if not part.startswith("without_")]
    return listed([*regraded, *([f"removing {listed(removed)}"] if removed else [])])
