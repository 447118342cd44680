"""The marts and the statistics as a Prefect task."""

from itemlint.benchmark import Benchmark
from itemlint.config.root import Config
from itemlint.tasks.calibration.self_judging import self_judging
from itemlint.tasks.door import door
from itemlint.tasks.stats.compute import add_statistics
from itemlint.tasks.warehouse.workspace import Workspace


@door("{benchmark.name}: rates, rankings and tests")
def materialize(benchmark: Benchmark, config: Config, workspace: Workspace) -> None:
    workspace.build_marts()
    workspace.warn(*self_judging(workspace, config))
    add_statistics(workspace, benchmark, config)
