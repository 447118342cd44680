"""Reading a config file, with errors that name the line."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import yaml
from charset_normalizer import from_bytes
from pydantic import ValidationError

from itemlint.config.root import Config
from itemlint.errors import ConfigError


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, of which plain YAML keeps the last in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"the key '{key.value}' is repeated", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


# A benchmark may be named 2026-01-31; no setting is a date.
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def load_config(path: Path) -> Config:
    text = _read(path)
    try:
        given = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        spaces = " The file holds no-break spaces: make them plain ones." if "\xa0" in text else ""
        raise ConfigError(f"{path}{line}: not valid YAML: {error.problem}.{_misplaced(path) or spaces}") from None
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise ConfigError(f"{path}: not valid YAML: {error}") from None
    if not isinstance(given, dict):
        raise ConfigError(f"{path}: expected keys such as `benchmarks:`. Name a benchmark file with --benchmark.")
    try:
        return Config.model_validate(given, context={"base": path.absolute().parent})
    except ValidationError as error:
        root = cast(yaml.Node, yaml.compose(text, _Loader))
        problems = [f"{path}, line {_line(root, e['loc'], e['msg'])}: {_explain(e)}" for e in error.errors()]
        raise ConfigError("\n".join(problems)) from None


def amend(config: Config, changes: Mapping[str, Any]) -> Config:
    """The config with top-level keys replaced, checked again. New paths are relative to the working folder."""
    try:
        return Config.model_validate(config.model_dump(exclude_unset=True) | dict(changes))
    except ValidationError as error:
        raise ConfigError("\n".join(map(_explain, error.errors()))) from None


def _read(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise ConfigError(f"{path}: cannot read the config: {error.strerror}.") from None
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        if (guess := from_bytes(data).best()) and guess.bom:
            return str(guess)
        hint = _misplaced(path) or " Save it again as UTF-8."
        raise ConfigError(f"{path}: the config is not UTF-8.{hint}") from None


def _misplaced(path: Path) -> str:
    return "" if path.suffix in (".yaml", ".yml") else " Name a benchmark file with --benchmark."


def _explain(error: Mapping[str, Any]) -> str:
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"]).lstrip(".")
    cause = error["msg"].removeprefix("Value error, ")
    return f"{place}: {cause}" if place else str(cause)


def _line(node: yaml.Node, location: Sequence[int | str], message: str) -> int:
    """The line of the deepest node on the way to `location`, or of the key that the message calls unknown."""
    for part in location:
        if isinstance(node, yaml.MappingNode):
            node = next((value for key, value in node.value if key.value == part), node)
        elif isinstance(node, yaml.SequenceNode) and isinstance(part, int):
            node = node.value[part]
    if isinstance(node, yaml.MappingNode):
        node = next((key for key, _ in node.value if f"unknown key '{key.value}'" in message), node)
    return int(node.start_mark.line) + 1
