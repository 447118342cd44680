"""The checks as Prefect tasks."""

from itemlint.finding import Family
from itemlint.tasks.checks.base import Context
from itemlint.tasks.checks.runner import all_checks, makes_calls, run_check
from itemlint.tasks.door import door
from itemlint.tasks.warehouse.workspace import Workspace


@door("{context.benchmark.name}: {family} checks in code")
async def check_in_code(family: Family, context: Context, workspace: Workspace) -> None:
    for check in all_checks():
        if check.family == family and not makes_calls(check):
            workspace.add_result(await run_check(check, context))
