"""The deployments that `itemlint serve` offers. deployments/prefect.yaml has the same for a work pool."""

from prefect.deployments.runner import RunnerDeployment
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from itemlint.config.schedule import ScheduleConfig
from itemlint.errors import ConfigError
from itemlint.flows.calibrate import deployed_calibration
from itemlint.flows.deployed import deployed_audit
from itemlint.flows.repair import deployed_repair


def deployments(schedule: ScheduleConfig) -> list[RunnerDeployment]:
    try:
        nightly = Cron(schedule.cron, timezone=schedule.timezone, slug="nightly")
    except ValueError:
        raise ConfigError(
            f"schedule.cron: '{schedule.cron}' is no cron expression; '0 2 * * *' is 02:00 daily."
        ) from None
    return [
        RunnerDeployment.from_flow(flow, name, schedule=when, entrypoint_type=EntrypointType.MODULE_PATH)
        for flow, name, when in (
            (deployed_audit, "nightly", nightly),
            (deployed_audit, "on-demand", None),
            (deployed_calibration, "on-demand", None),
            (deployed_repair, "on-demand", None),
        )
    ]
