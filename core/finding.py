"""The one shape in which code, judges and people speak about an item."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

Family = Literal["contamination", "shortcut", "writing", "label_error", "duplicate"]
FAMILIES: tuple[Family, ...] = get_args(Family)
FLAWS = (*FAMILIES, "any")

Status = Literal["flagged", "clear", "unchecked", "error"]

CODE = "code"
HUMAN = "human"


class Finding(NamedTuple):
    """A check's word on an item."""

    item_id: str
    check_id: str
    status: Status
    evidence: str | None = None
    """One or two sentences for a person: what was seen, or why nothing is known."""
    score: float | None = None
    """Higher where the item is more suspect."""
    source: str = CODE
    """`code`, `human`, `judge:<name>` or `panel:<names>`."""
    details: Mapping[str, object] | None = None
    """The evidence for a program (a URL, a span, the twin's id); stored as JSON."""
    suggested_answer: str | None = None
    model: str | None = None
    """Set where the finding is about one model, such as its memory. It is then no flaw of the item."""
    fingerprint: str | None = None
    """A hash of the judge's model, prompt and parameters."""
    request_hashes: tuple[str, ...] = ()
    """The calls behind the finding."""
    advisory: bool = False
    """Kept for look-up while another finding decides, like one vote of a panel."""
    deferred: bool = False
    """Unchecked for now: outside the sample, past the budget, or waiting for a batch."""
    from_predictions: bool = False
    """Derived from the ranked models' answers, which makes a ranking test on it circular."""


class Label(NamedTuple):
    """A person's word on an item. Where `check_id` is the family's name, it settles the whole flaw."""

    item_id: str
    family: Family
    check_id: str
    flagged: bool
    note: str | None = None
    corrected_answer: str | None = None
    """In the form of `Item.answer`."""
