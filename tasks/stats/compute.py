"""The statistics of one benchmark, once its marts are built."""

from itemlint.benchmark import Benchmark
from itemlint.config.root import Config
from itemlint.tasks.stats.matrix import read_matrix
from itemlint.tasks.stats.shifts import ranking_shifts
from itemlint.tasks.warehouse.workspace import Workspace


def add_statistics(workspace: Workspace, benchmark: Benchmark, config: Config) -> None:
    matrix = read_matrix(workspace)
    workspace.add({"ranking_shifts": ranking_shifts(matrix, config.statistics.resamples, config.seed)})
