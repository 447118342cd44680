"""The rule `ordered_options`: choices that are quantities or dates should ascend."""

import re
from itertools import pairwise

from itemlint.tasks.checks.writing.wording import Choice, Wording, quote

# Two numbers are always in one order or the other, and readers do not search among them.
MIN_CHOICES_TO_ORDER = 3

_DECIMAL = r"(?:\d{1,3}(?:, ?\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+"
_NUMBER = re.compile(
    rf"(?P<minus>(?<![\w)])- ?\$?)?(?:(?P<whole>\d+) (?=\d+/\d))?(?P<value>{_DECIMAL})"
    r"(?: ?/ ?(?P<over>\d+(?:\.\d+)?))?"
    r"(?:(?: ?(?:x|×|\*|\\times|\\cdot) ?10 ?\^ ?[{(]?|e)(?P<power>[-+]?\d+)[})]?)?"
    r"(?: (?P<scale>thousand|million|billion|trillion)\b)?"
)
_SCALES = {None: 1, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_LATEX_FRACTION = re.compile(r"\\[dt]?frac ?\{(-?[\d.]+)\} ?\{([\d.]+)\}")
_DECORATION = re.compile(r"\\[$%,;!()]|\\(?:text|mathrm)\b|[${}~]|\.$")
_UNIT_POWER = re.compile(r"(?<=[a-z]) ?\^ ?\(?-?\d\)?|(?<=[a-z])[23]\b")
_EXPRESSION = re.compile(r"[\^√]|sqrt|\b(?:log|ln|sin|cos|tan|exp)\b|#[a-z]? ?[-+*] ?[a-z]\b|\b[a-z] ?[-+*] ?#")
_NAMES = [
    "zero one two three four five six seven eight nine ten eleven twelve",
    "january february march april may june july august september october november december",
]
_COUNTS = {name: n for n, name in enumerate(_NAMES[0].split())}
_MONTHS = {name: n for n, month in enumerate(_NAMES[1].split(), 1) for name in (month, month[:3])}
_DATE = re.compile(r"(?:(?P<before>\d\d?) )?(?P<month>[a-z]{3,9})\.?(?: (?P<after>\d\d?))?,? (?P<year>\d{4})\.?")
_NUMERIC_DATE = re.compile(r"(\d\d?)/(\d\d?)/(\d{4})")
_RANGE = re.compile(r"# ?(?:-|to|and) ?#")
_BEFORE_COMMON_ERA = re.compile(r"\bb\.?c\.?e?\b")
_ORDINAL = re.compile(r"(?<=#)(?:st|nd|rd|th)\b")

Reading = tuple[str, tuple[float, ...]]
"""A choice with # for its numbers, and its value."""


def ordered_options(wording: Wording) -> str | None:
    choices = wording.choices
    if len(choices) < MIN_CHOICES_TO_ORDER:
        return None
    readings: list[Reading] = []
    for choice in choices:
        reading = _date(choice) or _quantity(choice)
        if reading is None or (readings and reading[0] != readings[0][0]):
            return None
        readings.append(reading)

    values = [value for _, value in readings]
    varying = sum(len(set(column)) > 1 for column in zip(*values, strict=True))
    if varying > 1 and readings[0][0] != "date" and not (varying == 2 and _RANGE.search(readings[0][0])):
        return None
    for (earlier, high), (later, low) in pairwise(zip(choices, values, strict=True)):
        if high > low:
            return f"The choices do not ascend: {quote(earlier.text, 30)} comes before {quote(later.text, 30)}"
    return None


def _date(choice: Choice) -> Reading | None:
    if (date := _DATE.fullmatch(choice.lower)) and date["month"] in _MONTHS:
        return "date", (int(date["year"]), _MONTHS[date["month"]], int(date["before"] or date["after"] or 0))
    if date := _NUMERIC_DATE.fullmatch(choice.lower):
        return "date", (int(date[3]), int(date[1]), int(date[2]))
    return None


def _quantity(choice: Choice) -> Reading | None:
    text = choice.lower
    if choice.words and choice.words[0] in _COUNTS:
        text = text.replace(choice.words[0], str(_COUNTS[choice.words[0]]), 1)
    text = _DECORATION.sub("", _LATEX_FRACTION.sub(r" \1/\2", text).replace("⁄", "/"))
    text = _UNIT_POWER.sub("", text)
    try:
        values = tuple(_value(number) for number in _NUMBER.finditer(text))
    except (ZeroDivisionError, OverflowError):
        return None
    template = _ORDINAL.sub("", _NUMBER.sub("#", text))
    if not values or _EXPRESSION.search(template):
        return None
    if _BEFORE_COMMON_ERA.search(template):
        values = tuple(-value for value in values)
    return "".join(word.removesuffix("s") for word in template.split()), values


def _value(number: re.Match[str]) -> float:
    value = float(number["value"].replace(",", "").replace(" ", "")) / float(number["over"] or 1)
    value = (value + float(number["whole"] or 0)) * 10.0 ** float(number["power"] or 0) * _SCALES[number["scale"]]
    return float(-value if number["minus"] else value)
