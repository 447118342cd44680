"""Whether text is English, told from its script and its function words."""

import re
from collections.abc import Sequence

# Words that are frequent in English and rare in other languages written in Latin letters.
_ENGLISH = frozenset(
    """the of is and what which who whom whose why how where when with from that this these those are were does did
    can could would should you your they their them it its his she there not than then if for to be been have some
    about into following""".split()  # noqa: SIM905
)
# The same for a dozen other languages, a line or so each, without the words that English text or formulas use.
_OTHER = frozenset(
    """el los las del que qué cuál cuáles cómo es una por para se según siguientes
    le les des du une est sont quel quelle quels quelles dans pour qui avec sur et au aux pas
    der das und ist ein eine einer nicht welche welcher welches wie wird von mit den für sind zu auf
    um uma não qual quais são da dos em com é seguintes
    il che della delle di è quale quali sono gli nel
    het een wat welke zijn niet voor wordt van hoe
    och är att vilken vilket vad som på og hvad hvilken ikke av
    jest się nie który która które jak czy jaký který je
    bir ve için nedir hangisi ile bu
    yang dan adalah apa dari untuk dengan ini manakah
    của là và không những trong nào được
    mikä että ja kwa ya ni wa gani egy az és melyik este și""".split()  # noqa: SIM905
)
_NOT_LATIN = re.compile(r"[^\W\d_A-Za-z\u00aa-\u024f\u1e00-\u1eff\u2070-\u218f\U0001d400-\U0001d7ff]{2,}")

# Formulas hold a few Greek letters, and an English item may quote a foreign word or name.
MIN_FOREIGN_SCRIPT_SHARE = 0.3
MIN_FOREIGN_WORDS = 2


def is_english(text: str, words: Sequence[str]) -> bool | None:
    """`words` are the text's, in lower case. None where it gives no sign, as a bare formula does."""
    distinct = set(words)
    english, other = len(distinct & _ENGLISH), len(distinct & _OTHER)
    if not text.isascii():
        foreign = sum(map(len, _NOT_LATIN.findall(text)))
        if foreign > MIN_FOREIGN_SCRIPT_SHARE * sum(map(len, words)) or (foreign >= 4 and not english):
            return english > MIN_FOREIGN_WORDS
    if other >= MIN_FOREIGN_WORDS and other > english:
        return False
    return True if english > other else None
