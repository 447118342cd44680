"""The config file as a whole."""

from collections import Counter
from typing import Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from itemlint.config.answering import AnsweringModel, PairwiseConfig, VariantsConfig
from itemlint.config.base import EnvName, OneOrMany, Section, suggest
from itemlint.config.benchmark import BenchmarkConfig
from itemlint.config.contamination import ContaminationConfig
from itemlint.config.detectors import DuplicateConfig, LabelErrorConfig, ShortcutConfig
from itemlint.config.gates import GateConfig
from itemlint.config.models import EngineConfig, ModelConfig
from itemlint.config.repair import RepairConfig
from itemlint.config.schedule import ScheduleConfig
from itemlint.config.statistics import StatisticsConfig
from itemlint.config.writing import WritingConfig
from itemlint.errors import ConfigError
from itemlint.finding import FAMILIES, Family


class Config(Section):
    benchmarks: OneOrMany[BenchmarkConfig] = Field(default=[])
    """What to audit."""
    judges: OneOrMany[ModelConfig] = Field(default=[])
    """Models that judge items. The first is used wherever none is named."""
    models: OneOrMany[AnsweringModel] = Field(default=[])
    """Models that answer the benchmarks, to be ranked."""
    checks: OneOrMany[Family] = Field(default=list(FAMILIES), min_length=1)
    """The families of checks to run. The others are `unchecked`."""
    sample: int | None = Field(default=None, ge=1)
    """Spend calls on only this many items of each benchmark. Checks in code still see every item."""
    max_cost: float | None = Field(default=None, ge=0)
    """The most that one run may spend, in US dollars."""
    concurrency: int = Field(default=16, ge=1)
    """The most calls in flight at once."""
    seed: int = Field(default=0, ge=0)
    """Seeds the order of work, the folds and all resampling."""
    keep_runs: int = Field(default=365, ge=2)
    """How many audits of each benchmark the `history` schema keeps. A table that did not change takes no room."""
    gates: OneOrMany[GateConfig] = Field(default=[])
    """Limits on flaws. A run that breaks one exits with 1."""
    webhook_env: EnvName | None = None
    """The environment variable that holds the URL to tell of a failed gate, or of a failed or incomplete run."""
    schedule: ScheduleConfig = ScheduleConfig()
    writing: WritingConfig = WritingConfig()
    shortcut: ShortcutConfig = ShortcutConfig()
    label_error: LabelErrorConfig = LabelErrorConfig()
    duplicate: DuplicateConfig = DuplicateConfig()
    contamination: ContaminationConfig = ContaminationConfig()
    statistics: StatisticsConfig = StatisticsConfig()
    variants: VariantsConfig = VariantsConfig()
    pairwise: PairwiseConfig = PairwiseConfig()
    repair: RepairConfig = RepairConfig()
    engine: EngineConfig = EngineConfig()

    def judge(self, name: str | None = None) -> ModelConfig | None:
        """The judge of that name; with no name, the first one, if there is any."""
        if name is None:
            return self.judges[0] if self.judges else None
        for judge in self.judges:
            if judge.name == name:
                return judge
        raise ConfigError(f"no judge is named '{name}'; {suggest(name, [j.name for j in self.judges])}")

    @field_validator("sample", "max_cost", mode="before")
    @classmethod
    def _limit_is_filled_in(cls, limit: object, info: ValidationInfo) -> object:
        if limit is None and info.context:
            raise ValueError("has no value; give a number, or remove the line for no limit")
        return limit

    @model_validator(mode="after")
    def _names_are_unique(self) -> Self:
        for key in ("benchmarks", "judges", "models"):
            for name, count in Counter(entry.name for entry in getattr(self, key)).items():
                if count > 1:
                    raise ValueError(f"{count} {key} are named '{name}'; give each its own `name`")
        return self

    @model_validator(mode="after")
    def _named_judges_exist(self) -> Self:
        for _, section in self:
            if isinstance(section, Section):
                for name in section.judge_names():
                    try:
                        self.judge(name)
                    except ConfigError as error:
                        raise ValueError(str(error)) from None
        return self

    @model_validator(mode="after")
    def _probed_models_exist(self) -> Self:
        known = [model.name for model in (*self.models, *self.judges)]
        for name in self.contamination.probe:
            if name not in known:
                raise ValueError(
                    f"contamination.probe: no model or judge is named '{name}'; {suggest(name, known)}"
                )
        return self

    @model_validator(mode="after")
    def _gated_benchmarks_exist(self, info: ValidationInfo) -> Self:
        known = [benchmark.name for benchmark in self.benchmarks]
        if info.context:  # only in the file: flags may then pick some of its benchmarks
            for name in (name for gate in self.gates for name in gate.benchmarks if name not in known):
                raise ValueError(f"gates: no benchmark is named '{name}'; {suggest(name, known)}")
        return self
