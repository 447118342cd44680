"""The `models:` section: models that itemlint has answer the benchmarks."""

from itemlint.config.models import ModelConfig


class AnsweringModel(ModelConfig):
    """A model to rank."""
