"""The rule `ordered_options`: choices that are quantities or dates should ascend."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from itemlint.tasks.checks.writing.wording import Choice, Wording, quote
from itemlint.tasks.text.lexicon import ranks
from itemlint.tasks.text.normalize import tidy

# Where this many choices of one pattern are out of order, the others need not be understood.
MIN_ALIKE = 3
MAX_WORDS_OF_A_QUANTITY = 6

_COUNTS = ranks("counts")
_MONTHS = {name[:length]: rank for name, rank in ranks("months").items() for length in (3, 4, None)}
_SCALES = {None: 1, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}

_DIGIT = re.compile(r"\d")
# The commonest shape, a number and its unit, is read without the general parser.
_PLAIN = re.compile(
    r"\$?(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)((?!.*(?:\bb\.?c|illion|thousand)) ?[%°a-z][a-z/°. ]*)?"
)
_NUMBER = re.compile(
    r"(?=[-.\d])(?P<minus>(?<![\w)])- ?)?(?:(?P<whole>\d+) +(?=\d+/\d))?"
    r"(?P<value>(?:\d{1,3}(?:, ?\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)(?: ?/ ?(?P<over>\d+(?:\.\d+)?))?"
    r"(?:(?: ?(?:x|×|\*|\\times|\\cdot) ?10 ?\^ ?\(?|e)(?P<power>[-+]?\d+)\)?)?"
    r"(?: (?P<scale>thousand|million|billion|trillion)\b)?"
)
_LATEX_FRACTION = re.compile(r"\\[dt]?frac ?\{(-?[\d.]+)\} ?\{([\d.]+)\}")
_NOISE = re.compile(
    r"\\(?:[$,;!()]|(?=%)|text\b|mathrm\b)|[${}~]|\.$"
    r"|(?<=[a-z])(?: ?\^ ?[({]?-?\d[)}]?|[23]\b|(?<=[a-z]{2}) ?- ?[123]$)"  # The power of a unit.
)
_EXPRESSION = re.compile(r"[\^√]|sqrt|\b(?:log|ln|sin|cos|tan|exp)\b|#[a-z]? ?[-+*] ?[a-z]\b|\b[a-z] ?[-+*] ?#")
_DATE = re.compile(r"(?:(?P<before>\d\d?) )?(?P<month>[a-z]{3,9})\.?(?: (?P<after>\d\d?))?,? (?P<year>\d{4})\.?")
_NUMERIC_DATE = re.compile(r"(\d\d?)/(\d\d?)/(\d{4})")
_RANGE = re.compile(r"#%?(?:-|to|:)#|between#%?and#|^date$")
_BEFORE_COMMON_ERA = re.compile(r"\bb\.?c\.?e?\b")
_ENDINGS = re.compile(r"(?<=#)(?:st|nd|rd|th)\b|s\b| ")
# `tidy` would run a raised digit or a fraction into the number before it.
_RAISED = re.compile("[⁰¹²³⁴-⁹⁻]+")
_FRACTION_SIGN = re.compile("(?=[¼-¾⅐-⅞])")


class Reading(NamedTuple):
    pattern: str
    """The choice with # for each number."""
    values: tuple[float, ...]


def ordered_options(wording: Wording) -> str | None:
    needed = max(2, min(MIN_ALIKE, len(wording.choices)))
    alike: dict[str, list[tuple[Choice, Reading]]] = defaultdict(list)
    for choice in _candidates(wording, needed):
        if reading := _read(choice, wording.item.choices[choice.position]):
            group = alike[reading.pattern]
            group.append((choice, reading))
            if len(group) >= needed and len(reading.values) == 1 and (evidence := _descent(group)):
                return evidence
    for group in alike.values():
        if len(group) >= needed and _has_one_order([reading for _, reading in group]):
            return _descent(group)
    return None


def _candidates(wording: Wording, needed: int) -> list[Choice]:
    """The choices worth reading: most must hold a number, and enough must agree in their other words."""
    if "".join(wording.choice_words).isalpha() and wording.choice_words.isdisjoint(_COUNTS):
        return []
    numeric = [choice for choice in wording.choices if _DIGIT.search(choice.lower) or _is_count(choice)]
    if 2 * len(numeric) <= len(wording.choices):
        return []
    if max(len(choice.words) for choice in numeric) <= MAX_WORDS_OF_A_QUANTITY:
        return numeric
    frames = [choice.lower.encode().translate(None, b"0123456789.,-s ") for choice in numeric]
    return [choice for choice, frame in zip(numeric, frames, strict=True) if frames.count(frame) >= needed]


def _descent(group: list[tuple[Choice, Reading]]) -> str | None:
    for (earlier, high), (later, low) in pairwise(group):
        if high.values > low.values:
            return f"The choices do not ascend: {quote(earlier.text, 40)} comes before {quote(later.text, 40)}"
    return None


def _has_one_order(readings: list[Reading]) -> bool:
    """Pairs like "3 N, 5 kg" have none. Ranges, dates and times do."""
    varying = sum(len(set(column)) > 1 for column in zip(*(reading.values for reading in readings), strict=True))
    return varying <= 1 or bool(_RANGE.fullmatch(re.sub(r"(?<=#)[^#]*$", "", readings[0].pattern)))


def _is_count(choice: Choice) -> bool:
    return 0 < len(choice.words) <= 2 and choice.words[0] in _COUNTS


def _read(choice: Choice, as_written: str) -> Reading | None:
    text = choice.lower
    if not as_written.isascii():
        text = tidy(_FRACTION_SIGN.sub(" ", _RAISED.sub(r"^\g<0>", as_written))).lower().replace("⁄", "/")
    if plain := _PLAIN.fullmatch(text):
        return Reading(
            _ENDINGS.sub("", f"#{plain[2] or ''}".removesuffix(".")), (float(plain[1].replace(",", "")),)
        )
    if _is_count(choice):
        text = text.replace(choice.words[0], str(_COUNTS[choice.words[0]]), 1)
    return _date(text) or _quantity(text)


def _date(text: str) -> Reading | None:
    if (date := _DATE.fullmatch(text)) and date["month"] in _MONTHS:
        return Reading(
            "date", (int(date["year"]), _MONTHS[date["month"]], int(date["before"] or date["after"] or 0))
        )
    if date := _NUMERIC_DATE.fullmatch(text):
        month, day = sorted((int(date[1]), int(date[2]))) if int(date[1]) > 12 else (int(date[1]), int(date[2]))
        return Reading("date", (int(date[3]), month, day))
    return None


def _quantity(text: str) -> Reading | None:
    text = _NOISE.sub("", _LATEX_FRACTION.sub(r" \1/\2", text) if "frac" in text else text).replace("- ", "-")
    numbers: list[re.Match[str]] = []

    def take(number: re.Match[str]) -> str:
        numbers.append(number)
        return "#"

    pattern = _NUMBER.sub(take, text)
    if not numbers or _EXPRESSION.search(pattern):
        return None
    sign = -1 if _BEFORE_COMMON_ERA.search(pattern) else 1
    try:
        return Reading(_ENDINGS.sub("", pattern), tuple(sign * _value(number) for number in numbers))
    except (ZeroDivisionError, OverflowError):
        return None


def _value(number: re.Match[str]) -> float:
    value = float(number["value"].replace(",", "").replace(" ", "")) / float(number["over"] or 1)
    value = (value + float(number["whole"] or 0)) * 10.0 ** float(number["power"] or 0) * _SCALES[number["scale"]]
    return float(-value if number["minus"] else value)
