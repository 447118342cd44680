"""The names by which users point at a flaw or a check."""

from collections.abc import Collection

from itemlint.config.base import suggest
from itemlint.config.root import Config
from itemlint.errors import ConfigError
from itemlint.tasks.checks.runner import all_checks


def require_known(name: str, known: Collection[str], where: str) -> None:
    if name not in known:
        raise ConfigError(f"{where}: '{name}' is unknown; {suggest(name, sorted(known))}")


def validate_gates(config: Config) -> None:
    """Call it before the run spends anything. The config alone cannot know the checks."""
    known = {check_id for check in all_checks() for check_id in check.check_ids(config)}
    for position, gate in enumerate(config.gates):
        if gate.check:
            require_known(gate.check, known, f"gates[{position}].check")
