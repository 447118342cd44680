"""Single values as files hold them. Nothing here runs a cell as code."""

import ast
import io
import json
import re
import tokenize
import warnings
from typing import Any

from itemlint.tasks.ingest.limits import MAX_LIST_CELL_CHARS, MAX_NESTING


class RowError(Exception):
    """One row cannot be read. The message is its reason in `rejected_rows`."""


class Number(str):
    """A JSON number with a fraction, kept as it was written: the choice 1.50 is not 1.5."""


JSON = json.JSONDecoder(parse_float=Number, strict=False)


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or value == [] or value != value  # NaN is how pandas writes "nothing"


def as_text(value: object, what: str) -> str:
    if isinstance(value, list | dict | bytes):
        raise RowError(f"{what} is a {type(value).__name__}, not text")
    if value is None or value != value:
        return ""
    text = str(value)
    if not text.isascii() and re.search("[\ud800-\udfff]", text):
        raise RowError(f"{what} holds bytes that are not valid text; save the file as UTF-8")
    return text


def as_id(value: object) -> str | None:
    """An id as text. A spreadsheet or pandas may have turned 7 into 7.0."""
    text = as_text(value, "the id").strip()
    return re.sub(r"^(\d+)\.0$", r"\1", text) or None


def as_flag(value: object) -> bool | None:
    word = str(value).strip().casefold()
    if word in ("1", "1.0", "true", "yes", "y"):
        return True
    return False if word in ("0", "0.0", "false", "no", "n") else None


def unpack(value: Any) -> Any:
    """The list or dict that a cell spells in JSON, Python or NumPy notation. Any other value is returned as is."""
    if not isinstance(value, str) or (text := value.strip())[:1] + text[-1:] not in ("[]", "{}", "()"):
        return value
    if len(text) > MAX_LIST_CELL_CHARS:
        raise RowError(f"a list is written in more than the limit of {MAX_LIST_CELL_CHARS:,} characters")
    try:
        return JSON.decode(text)
    except (ValueError, RecursionError):
        pass
    try:
        with warnings.catch_warnings(action="ignore"):  # LaTeX is full of "invalid escape sequences"
            source = _with_commas(text)
            found = _literal(ast.parse(source, mode="eval").body, source)
    except (SyntaxError, ValueError, RecursionError, MemoryError, tokenize.TokenError):
        return value
    return found if isinstance(found, list | dict) else value


def _with_commas(text: str) -> str:
    """NumPy prints `['a' 'b']`, which Python would read as the one string 'ab'."""
    if not re.search(r"""['"]\s+['"]""", text):
        return text
    parts, previous = [], None
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.string.strip():
            parts.append("," + token.string if token.type == previous == tokenize.STRING else token.string)
            previous = token.type
    return " ".join(parts)


def _literal(node: ast.expr | None, source: str) -> Any:
    match node:
        case ast.List(members) | ast.Tuple(members):
            return [_literal(member, source) for member in members]
        case ast.Dict(keys, values):
            return {str(_literal(k, source)): _literal(v, source) for k, v in zip(keys, values, strict=True)}
        case ast.Call(ast.Name("array"), [members]):  # NumPy's notation inside a dict, as pandas saves it
            return _literal(members, source)
        case ast.Constant(float()) | ast.UnaryOp(ast.USub(), ast.Constant(int() | float())):
            return Number(ast.get_source_segment(source, node))
        case ast.Constant(str() | int() | None as constant):
            return constant
    raise ValueError("not a literal")


def check_nesting(value: object) -> None:
    level = [value]
    for _ in range(MAX_NESTING):
        level = [
            member
            for outer in level
            for member in (outer.values() if isinstance(outer, dict) else outer)  # type: ignore[attr-defined]
            if isinstance(member, list | dict)
        ]
        if not level:
            return
    raise RowError(f"nested deeper than the limit of {MAX_NESTING} levels")
