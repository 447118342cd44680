"""An audit's calls as one Prefect task. A task for each call would cost more than the call."""

from itemlint.benchmark import Benchmark
from itemlint.config.root import Config
from itemlint.tasks.calls import make_calls
from itemlint.tasks.door import door
from itemlint.tasks.llm.engine import BenchmarkCaller
from itemlint.tasks.llm.termination import cancelled_by_sigterm
from itemlint.tasks.warehouse.workspace import Workspace


@door("{benchmark.name}: ask models and judges")
async def ask_models(benchmark: Benchmark, config: Config, llm: BenchmarkCaller, workspace: Workspace) -> Benchmark:
    with cancelled_by_sigterm():
        results = await make_calls(benchmark, config, llm)
    for result in results.checks:
        workspace.add_result(result)
    workspace.add({**results.tables, **llm.tables()})
    workspace.warn(*llm.warnings())
    return results.benchmark
