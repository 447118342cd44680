"""Choices that speak of the other choices, and so depend on their order. English only."""

import re
from typing import Literal

from itemlint.tasks.text.normalize import normalize

MetaKind = Literal["all", "none", "combination"]

_LONGEST = 60
_NOUN = r"(?:answers?|options?|choices?|statements?|alternatives?|responses?)"
_PLACE = r"(?:above|below|listed|given|mentioned|provided|other|preceding|previous|foregoing)"
_OTHERS = (
    rf"(?: of)?(?: the| these| those| them)?(?: {_PLACE})*(?: {_NOUN})?(?: {_PLACE})*"
    r"(?: (?:is|are) (?:correct|true|right|valid)| appl(?:y|ies))?"
)
_LABEL = r"\(?[a-j]\)?"
_META = re.compile(
    rf"(?:(?P<all>(?:all|any|both|each|either)(?= ){_OTHERS})"
    rf"|(?P<none>(?:none|neither)(?= ){_OTHERS})"
    rf"|(?P<combination>(?:(?:both|either|neither|only) )?(?:{_NOUN} )?{_LABEL}(?:, ?{_LABEL})*,? (?:and|or|nor|&) "
    rf"{_LABEL}(?: only)?{_OTHERS}))[.!]?"
)
# A longer choice that opens with the phrase: "All of the methods above would work."
_OPENING = re.compile(rf"(all|none) of (?:the (?:\w+ )?above|(?:the|these) (?:other )?{_NOUN})\b(?! of| that| in)")
_DENIAL = re.compile(r"\b(?:is|are) (?:false|wrong|incorrect)\W*$")


def meta_kind(choice: str) -> MetaKind | None:
    """`all` for "all of the above", `none` for "none of these", `combination` for "both A and C"."""
    text = normalize(choice[: 2 * _LONGEST])
    if opening := _OPENING.match(text):
        return "none" if (opening[1] == "none") != bool(_DENIAL.search(text)) else "all"
    match = _META.fullmatch(text) if len(choice) <= _LONGEST else None
    if match is None:
        return None
    return "all" if match["all"] else "none" if match["none"] else "combination"
