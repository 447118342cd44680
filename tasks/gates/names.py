"""Catches a gate on a check that does not exist."""

from itemlint.config.base import require_known
from itemlint.config.root import Config
from itemlint.tasks.checks.runner import all_checks


def validate_gates(config: Config) -> None:
    """Call it before the run spends anything. The config alone cannot know the checks."""
    known = {check_id for check in all_checks() for check_id in check.check_ids(config)}
    for position, gate in enumerate(config.gates):
        if gate.check:
            require_known(gate.check, known, f"gates[{position}].check")
