"""The graders that compare text. Each takes an answer and the reference, and gives a score from 0 to 1."""

import re
import string
import unicodedata
from collections import Counter
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sacrebleu.metrics.bleu import BLEU

# A number that stands alone: not part of a word (H2O), a version (1.2.0) or a date (1/2/2020).
_NUMBER = re.compile(
    r"""
    (?<![\w.,/]) (?:-|^\+)?
    (?: [0-9]{1,50} / 0{0,50}[1-9][0-9]{0,50}
      | (?: (?:[1-9][0-9]{0,2}(?:,[0-9]{3}){1,30} | [0-9]{1,100}) (?:\.[0-9]{1,100})? | \.[0-9]{1,100} )
        (?:e[-+]?[0-9]{1,3})?
    )
    (?![\w/]|[.,][0-9])
    """,
    re.VERBOSE,
)
_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")


def exact(answer: str, reference: str) -> float:
    return float(answer.strip() == reference.strip())


def normalized(answer: str, reference: str) -> float:
    """Blind to case and to runs of spaces, and compares numbers by value."""
    return float(_by_value(answer) == _by_value(reference))


def quasi_exact(answer: str, reference: str) -> float:
    """HELM's quasi-exact match (Liang et al. 2022): blind to case, punctuation, articles and spaces."""
    if wanted := _tokens(reference):
        return float(_tokens(answer) == wanted)
    # Nothing is left of a reference such as "+" or "A", which would then equal "-" and "the".
    return normalized(answer.strip().removesuffix("."), reference.strip().removesuffix("."))


def token_f1(answer: str, reference: str) -> float:
    """SQuAD's F1 over bags of tokens (Rajpurkar et al. 2016)."""
    said, wanted = Counter(_tokens(answer)), Counter(_tokens(reference))
    if not (said and wanted):
        return normalized(answer, reference)
    return 2 * (said & wanted).total() / (said.total() + wanted.total())


def bleu(answer: str, reference: str) -> float:
    """Sentence-level BLEU-4 by sacreBLEU (Post 2018). An answer of under four tokens uses the orders it has."""
    return round(_bleu().sentence_score(answer, [reference]).score / 100, 12)


@cache
def _bleu() -> "BLEU":
    from sacrebleu.metrics.bleu import BLEU

    return BLEU(effective_order=True)


def _by_value(text: str) -> str:
    # Not NFKC, as in tasks/text: that would turn 10² into 102.
    plain = " ".join(unicodedata.normalize("NFC", text).casefold().replace("−", "-").split())
    return _NUMBER.sub(lambda number: str(Fraction(number[0].replace(",", ""))), plain)


def _tokens(text: str) -> list[str]:
    return _ARTICLE.sub(" ", text.lower().translate(_PUNCTUATION)).split()
