"""The `benchmarks:` section."""

import codecs
import re
from pathlib import PurePath
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, model_validator

from itemlint.config.base import LocalPath, OneOrMany, Section, Source

Origin = Literal["exam", "crowdsourced", "generated", "expert"]
Grader = Literal["exact", "normalized", "quasi_exact", "token_f1", "bleu", "math"]
KeyFormat = Literal["letter", "index0", "index1", "text"]


def _known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ValueError(f"'{name}' is no text encoding; try utf-8, cp1252 or mac_roman") from None
    return codecs.lookup(name).name


Encoding = Annotated[str, AfterValidator(_known_encoding)]


class Columns(Section):
    """Names for the columns that are not recognised. `a.b` reaches into a nested field."""

    id: str | None = None
    """The item's id."""
    question: str | None = None
    """The stem."""
    passage: str | None = None
    """The text that the stem refers to."""
    choices: OneOrMany[str] | None = None
    """One column that holds all choices, or a column for each. `[]` for open-ended items."""
    answer: str | None = None
    """The key, or an open-ended item's reference answer."""
    category: str | None = None
    """The subject or subtask."""

    def names(self) -> list[str]:
        single = (self.id, self.question, self.passage, self.answer, self.category)
        return [name for name in (*single, *(self.choices or ())) if name]


class _File(Section):
    path: LocalPath
    """A file, folder or glob. An entry may be just this."""
    encoding: Encoding | None = None
    """The text encoding. By default it is detected."""

    @model_validator(mode="before")
    @classmethod
    def _path_alone(cls, given: Any) -> Any:
        return {"path": given} if isinstance(given, str | PurePath) else given


class PredictionsFile(_File):
    model: str | None = None
    """The model's name, in place of the one in the log. By default the log's, else the file's stem."""
    variant: str | None = None
    """A name for this run's prompt or choice order. Rankings use only the runs that have none."""
    answer_format: KeyFormat | Literal["score"] | None = None
    """How a table writes answers: `letter`, `index0`, `index1`, `text` or `score`. By default it is inferred."""
    metric: str | None = None
    """Which of a log's metrics or scorers to follow, such as `acc_norm`. By default `acc`, else the first."""
    filter: str | None = None
    """Which of lm-evaluation-harness's filters to follow. By default the first."""
    shots: int | None = Field(default=None, ge=0)
    """How many examples the prompt held."""
    chain_of_thought: bool | None = None
    """Whether the model reasoned before it answered."""
    prompt: str | None = None
    """A name for the prompt template."""


class LabelsFile(_File):
    complete: bool = False
    """Every item was reviewed, so one that is not listed is clear of the flaws that the file names."""


class BenchmarkConfig(Section):
    name: str = Field(min_length=1)
    """The name in every table. By default, the file's stem."""
    path: Source | None = None
    """A file, folder or glob, an `hf://` dataset or a catalogue name. Without it, items come from the logs."""
    split: str | None = None
    """Which split of a folder or dataset to read. By default the first of test, validation and dev with keys."""
    columns: Columns = Columns()
    """Which column holds what, where the layout is not recognised."""
    key_format: KeyFormat | None = None
    """How keys are written: `letter`, `index0`, `index1` or `text`. By default it is settled over the file."""
    key_file: LocalPath | None = None
    """A side file with a key a line, in the items' order. `NAME-labels.lst` is found without this."""
    encoding: Encoding | None = None
    """The text encoding of the items. By default it is detected."""
    predictions: OneOrMany[PredictionsFile] = Field(default=[])
    """Tables of models' answers, or evaluation logs."""
    labels: OneOrMany[LabelsFile] = Field(default=[])
    """People's labels on items."""
    train: Source | None = None
    """A train split to look for duplicates in."""
    origin: Origin | None = None
    """Who wrote the items."""
    grader: Grader = "exact"
    """How answers to open-ended items are compared with the reference."""
    web_search: bool = False
    """Allow sending this benchmark's text to remote search services, which leaks a private benchmark."""

    @model_validator(mode="before")
    @classmethod
    def _name_after_file(cls, given: Any) -> Any:
        if isinstance(given, str):
            given = {"path": given}
        if isinstance(given, dict) and not given.get("name") and given.get("path"):
            return {**given, "name": _stem(str(given["path"]))}
        return given


def _stem(source: str) -> str:
    """The last part of a path that is no pattern, without its extensions or a dataset's revision."""
    parts = [part for part in PurePath(source).parts if not set(part) & set("*?")] or ["benchmark"]
    last = parts[-1].partition("@")[0] if "://" in source else parts[-1]
    return re.sub(r"(?<=.)(\.[A-Za-z]\w*)?(\.(gz|zst|zip))?$", "", last, count=1)
