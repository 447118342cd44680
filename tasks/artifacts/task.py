"""The headline tables of a run as Prefect artifacts: one for each query in sql/artifacts/."""

from contextlib import closing
from importlib.resources import files

from prefect.artifacts import acreate_markdown_artifact

from itemlint.home import Home
from itemlint.outcome import RunOutcome
from itemlint.tasks.artifacts.markdown import sections
from itemlint.tasks.door import door
from itemlint.tasks.warehouse.connection import open_published, select


@door("leave artifacts")
async def leave_artifacts(home: Home, outcome: RunOutcome) -> None:
    """A file's name is the artifact's key, and its first line the description."""
    with closing(open_published(home)) as db:
        for file in sorted((files("itemlint.sql") / "artifacts").iterdir(), key=lambda file: file.name):
            description, query = file.read_text("utf-8").split("\n", 1)
            await acreate_markdown_artifact(
                sections(select(db, query, {"run_id": outcome.run_id})),
                key=file.name.removesuffix(".sql"),
                description=description.removeprefix("-- "),
            )
