"""What all sections of the config share: no unknown keys, and paths relative to the file."""

import difflib
import os
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo, model_validator

from itemlint.errors import ConfigError

T = TypeVar("T")


def suggest(word: str, known: list[str]) -> str:
    """The end of a message about an unknown name."""
    close = difflib.get_close_matches(word.lower(), known, n=1)
    return f"did you mean '{close[0]}'?" if close else f"the choices are: {', '.join(known) or 'none'}"


def require_known(name: str, known: Collection[str], where: str) -> None:
    """`where` is the flag or key that gave the name."""
    if name not in known:
        raise ConfigError(f"{where}: '{name}' is unknown; {suggest(name, sorted(known))}")


class Section(BaseModel):
    """A field's docstring is its entry in the config reference."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        hide_input_in_errors=True,
        allow_inf_nan=False,
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            for key in given:
                if key not in cls.model_fields:
                    raise ValueError(f"unknown key '{key}'; {suggest(str(key), list(cls.model_fields))}")
        return given

    def judge_names(self) -> list[str]:
        """The judges that this section refers to, so that a wrong name is caught before the run."""
        return []


def _absolute(path: str, info: ValidationInfo) -> str:
    base = (info.context or {}).get("base", Path.cwd())
    return os.path.normpath(Path(base, os.path.expanduser(path)))  # noqa: PTH111  (pathlib raises on a stray ~name)


def _locate(source: str, info: ValidationInfo) -> str:
    if "://" in source:
        return source
    path = _absolute(source, info)
    bare_name = not set(source) & set("./\\*?")
    return source if bare_name and not Path(path).exists() else path


def _plain_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("expected an address that starts with http:// or https://")
    if parts.username or parts.password or parts.query:
        raise ValueError("an address is stored with the run, so it may hold no credentials and no query")
    return url


def _env_name(name: str) -> str:
    if not name.isidentifier() or name != name.upper():
        raise ValueError("expected the name of an environment variable, like MY_API_KEY, and never its value")
    return name


def _as_list(given: Any) -> Any:
    if given is None:
        return []
    return given if isinstance(given, list | tuple) else [given]


LocalPath = Annotated[
    str, BeforeValidator(lambda p: str(p) if isinstance(p, Path) else p), AfterValidator(_absolute)
]
"""A file, folder or glob, made absolute."""

Source = Annotated[str, AfterValidator(_locate)]
"""A `LocalPath`, a URL, or a bare name that is no file and may be in the catalogue."""

Url = Annotated[str, AfterValidator(_plain_url)]
EnvName = Annotated[str, AfterValidator(_env_name)]

OneOrMany = Annotated[list[T], BeforeValidator(_as_list)]
"""A list that may be written as its only member."""
