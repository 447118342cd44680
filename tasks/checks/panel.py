"""Several judges' votes on one item and check, made into one finding."""

from collections import Counter
from collections.abc import Sequence

from itemlint.finding import Finding
from itemlint.hashing import digest


def with_majority(votes: Sequence[Finding]) -> list[Finding]:
    """A lone vote as it is; else the majority's finding, then the votes as advisory ones."""
    if len(votes) == 1:
        return list(votes)
    return [majority(votes), *(vote._replace(advisory=True) for vote in votes)]


def majority(votes: Sequence[Finding]) -> Finding:
    """A tie is clear. Missing votes matter only where they could change the result."""
    votes = sorted(votes, key=lambda vote: vote.source)
    tally = Counter(vote.status for vote in votes)
    if 2 * tally["flagged"] > len(votes):
        status = "flagged"
    elif 2 * tally["clear"] >= len(votes):
        status = "clear"
    else:
        status = "error" if tally["error"] else "unchecked"

    finding = next(vote for vote in votes if vote.status == status)._replace(
        source="panel:" + ",".join(vote.source.removeprefix("judge:") for vote in votes),
        fingerprint=panel_fingerprint([vote.fingerprint for vote in votes]),
        request_hashes=tuple(request for vote in votes for request in vote.request_hashes),
    )
    if status not in ("flagged", "clear"):
        return finding
    return finding._replace(
        evidence=f"{tally[finding.status]} of {len(votes)} votes: {finding.evidence}",
        score=tally["flagged"] / (tally["flagged"] + tally["clear"]),
    )


def panel_fingerprint(members: Sequence[str | None]) -> str:
    return digest(sorted(map(str, members)))
