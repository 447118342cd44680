"""The statistics of one benchmark, once its marts are built."""

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from itemlint.benchmark import Benchmark
from itemlint.config.root import Config
from itemlint.tasks.stats.caveats import caveats
from itemlint.tasks.stats.comparisons import compare_models
from itemlint.tasks.stats.effects import flaw_effects
from itemlint.tasks.stats.health import benchmark_health
from itemlint.tasks.stats.ladder import fix_ladder
from itemlint.tasks.stats.matrix import read_matrix
from itemlint.tasks.stats.regrade import corrected_items, regrade
from itemlint.tasks.stats.shifts import ranking_shifts
from itemlint.tasks.stats.variants import variant_sensitivity
from itemlint.tasks.warehouse.workspace import Workspace


def add_statistics(workspace: Workspace, benchmark: Benchmark, config: Config) -> None:
    # The products are too small to share: on a busy machine, BLAS's waiting threads more than doubled the time.
    with threadpool_limits(1, "blas"):
        _add_tables(workspace, benchmark, config)


def _add_tables(workspace: Workspace, benchmark: Benchmark, config: Config) -> None:
    settings = config.statistics
    matrix = read_matrix(workspace)
    workspace.add({"ranking_shifts": ranking_shifts(matrix, settings.resamples, config.seed)})
    if matrix.models:
        workspace.add(compare_models(matrix, workspace.table("setup_pairs").drop("benchmark")))
        workspace.add({"flaw_effects": flaw_effects(matrix)})
        graded = regrade(workspace, matrix, benchmark.config.grader)
        workspace.add(fix_ladder(matrix, graded, corrected_items(workspace), settings.margin_points / 100))
    workspace.add({"variant_sensitivity": variant_sensitivity(workspace)})
    workspace.add({"benchmark_health": benchmark_health(workspace, matrix)})
    workspace.warn(*caveats(workspace, matrix, settings))
