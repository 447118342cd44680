"""Stems that point to a figure, table, passage or other item which the item does not hold. English only."""

import re

from itemlint.finding import Finding
from itemlint.item import Item
from itemlint.tasks.checks.base import Check, Context, Outcome
from itemlint.tasks.text.language import is_english, mostly_english
from itemlint.tasks.text.normalize import words

CHECK_ID = "missing_context"

# The shortest MMLU items that quote their source are about 250 characters long.
MIN_WITH_PASSAGE = 200
# A table that was flattened into the stem leaves its numbers there, or its lines.
MIN_TABLE_NUMBERS = 4
MIN_DRAWN_LINES = 3
LANGUAGE_SAMPLE = 200


def _pointer(nouns: str) -> str:
    return (
        rf"\b(?:(?:above|accompanying|adjoining|attached|preceding|following) (?:{nouns})\b(?! of\b)"
        rf"|(?:the|this) (?:{nouns}) (?:(?:shown|given) )?(?:above|below)\b(?! (?:the|a|an|his|her|its|their)\b)"
        rf"|(?:(?:according|refer(?:s|ring)?) to|(?:shown|given|described|illustrated) in|based on) "
        rf"the (?:{nouns})\b(?! (?:of|on|in|that)\b)"
    )


_PICTURES = "figure|diagram|graph|picture|image|illustration|photograph|photo|cartoon|map|drawing|scatterplot"
_MENTION = re.compile(rf"{_PICTURES}|fig\.|table|chart|exhibit|passage|excerpt|paragraph|question|problem")
_FIGURE = re.compile(
    _pointer(_PICTURES) + r"|(?:fig\.|figure) ?\d+(?:[.-]\d+)?|see (?:the )?figure"
    r"|in the (?:figure|diagram)(?=[,.?:)])|the (?:figure|diagram|graph|picture) show[ns]\b(?! that))"
)
_TABLE = re.compile(_pointer("table|chart|exhibit") + r"|(?:in|from|to|see|using) (?:table|exhibit) \d)")
_PASSAGE = re.compile(
    _pointer("passage|excerpt|paragraph") + r"|(?:in|of|from) (?:the|this) (?:passage|excerpt)\b(?! (?:of|to)\b))"
)
_OTHER_ITEM = re.compile(
    r"\b(?:in|of|from|to) (?:(?:question|problem) \d+(?:[.-]\d+)?"
    r"|the (?:previous|preceding) (?:question|problem))\b"
)
_EMBEDDED = re.compile(r"\[asy\]|<img|<image|<svg|!\[|\\begin\{|\\includegraphics")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_QUOTED = re.compile(r"[\"“].{20,}[\"”]|[:\n]\s*\S.{20,}", re.DOTALL)


def run(context: Context) -> Outcome:
    items = context.benchmark.items
    samples = (item.question[-LANGUAGE_SAMPLE:] for item in items)
    signs = [is_english(sample, words(sample)) for sample in samples]
    usual = mostly_english(signs)
    return Outcome(
        [_finding(item, usual if sign is None else sign) for item, sign in zip(items, signs, strict=True)]
    )


def _finding(item: Item, english: bool) -> Finding:
    if pointer := _dangling(item):
        evidence = f'The stem says "{pointer}", and the item holds nothing of the kind.'
        return Finding(item.item_id, CHECK_ID, "flagged", evidence, details={"span": pointer})
    if not english:
        return Finding(item.item_id, CHECK_ID, "unchecked", "The check reads English only.")
    return Finding(item.item_id, CHECK_ID, "clear")


def _dangling(item: Item) -> str | None:
    stem = item.question.lower()
    if item.passage or not _MENTION.search(stem) or _EMBEDDED.search(stem):
        return None
    if (match := _OTHER_ITEM.search(stem)) and stem.count(match[0].partition(" ")[2]) == 1:
        return match[0]
    drawn = stem.count("\n") >= MIN_DRAWN_LINES
    if not drawn and (match := _FIGURE.search(stem)):
        return match[0]
    short = len(stem) < MIN_WITH_PASSAGE and not _QUOTED.search(stem)
    if not drawn and len(_NUMBER.findall(stem)) < MIN_TABLE_NUMBERS and short and (match := _TABLE.search(stem)):
        return match[0]
    return match[0] if short and (match := _PASSAGE.search(stem)) else None


CHECK = Check(CHECK_ID, "label_error", run)
