"""The audit as deployments run it: the parameters are the form in the Prefect UI.

The config file and the home folder come from the environment, and the form can only choose among what the config
names. So nobody who fills it in can send a stored API key to an endpoint of their own.
"""

import os
from pathlib import Path
from typing import Any

from prefect import flow
from prefect.client.schemas.objects import State
from pydantic import NonNegativeFloat, PositiveInt

from itemlint.config import overrides
from itemlint.config.file import load_config
from itemlint.config.root import Config
from itemlint.errors import ConfigError
from itemlint.finding import Family
from itemlint.flows.audit import audit
from itemlint.flows.states import run_name
from itemlint.home import Home

CONFIG_VARIABLE = "ITEMLINT_CONFIG"
LOCK_WAIT_SECONDS = 6 * 3600


def deployed_config(judge: str | None = None) -> Config:
    """Read afresh for every run, so that an edit during the day counts that night."""
    if not (path := os.environ.get(CONFIG_VARIABLE)):
        raise ConfigError(f"Set {CONFIG_VARIABLE} to the config file's path where the flow runs.")
    config = load_config(Path(path))
    named = config.judge(judge or None)
    return overrides.with_judge(config, named.name) if named else config


@flow(name="audit", flow_run_name=run_name)
async def deployed_audit(
    benchmarks: list[str] = [],  # noqa: B006
    checks: list[Family] = [],  # noqa: B006
    judge: str = "",
    sample: PositiveInt | None = None,
    max_cost: NonNegativeFloat | None = None,
) -> State[Any]:
    """Audit the benchmarks of the config file and publish the tables. Empty fields follow the config.

    Args:
        benchmarks: Audit only the benchmarks of these names.
        checks: Run only these families of checks. The others become unchecked.
        judge: The name of one of the config's judges, to use as the default.
        sample: Spend calls on only this many items of each benchmark.
        max_cost: Spend at most this many US dollars. It can lower the config's ceiling, and not raise it.
    """
    config = overrides.only_benchmarks(deployed_config(judge), benchmarks)
    config = overrides.with_lower_ceiling(config, max_cost)
    config = overrides.with_settings(config, checks=checks or None, sample=sample)
    return await audit.fn(config, str(Home.at().root), LOCK_WAIT_SECONDS)
