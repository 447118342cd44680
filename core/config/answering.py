"""The `models:`, `variants:` and `pairwise:` sections: running models, and judging their free text."""

from typing import Literal, Self, get_args

from pydantic import Field, model_validator

from itemlint.config.base import OneOrMany, Section
from itemlint.config.models import ModelConfig

# Their text is in configs/prompts/answering.yaml.
BuiltInPrompt = Literal["exam", "bare", "choices_first"]


class AnsweringModel(ModelConfig):
    """A model to rank."""

    chain_of_thought: bool = False
    """Ask it to reason in writing before it answers."""
    max_tokens: int | None = Field(default=None, ge=1)
    """Room for a reply. By default 256 for a letter, 1,024 for free text and 2,048 with chain of thought."""


class VariantsConfig(Section):
    """More ways to put each item to the `models`. Each costs one more call per item and model."""

    orders: int = Field(default=0, ge=0, le=100)
    """How many more orders of the choices to try. One less than there are choices puts each in every place."""
    prompts: OneOrMany[BuiltInPrompt] = Field(default=[])
    """Built-in prompt templates to try beside the default one."""
    templates: dict[str, str] = Field(default={})
    """Prompt templates of your own, by name. Each must hold `{question}` and `{choices}`."""

    @model_validator(mode="after")
    def _templates_are_usable(self) -> Self:
        for name, template in self.templates.items():
            if name in ("default", *get_args(BuiltInPrompt)):
                raise ValueError(f"'{name}' is a built-in template; give yours another name")
            if "{question}" not in template or "{choices}" not in template:
                raise ValueError(f"the template '{name}' must hold {{question}} and {{choices}}")
        return self


class PairwiseConfig(Section):
    """Rating models by a judge's comparisons of their answers to open-ended items."""

    enabled: bool = False
    """Run the comparisons. Each pair of answers costs two calls."""
    judge: str | None = None
    """The judge's name. By default, the first judge."""
    max_pairs: int = Field(default=10, ge=1)
    """The most pairs of models to compare on one item. Where there are more, each item draws its own."""

    def judge_names(self) -> list[str]:
        return [self.judge] if self.judge else []
