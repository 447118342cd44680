"""OpenAI's batch format: a JSON line per request, and one per reply, paired by `custom_id`."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from itemlint.errors import InputError
from itemlint.tasks.files import writing
from itemlint.tasks.llm.chat import ChatCall
from itemlint.tasks.llm.engine import Engine
from itemlint.tasks.llm.faults import Fault, Kind, from_status
from itemlint.tasks.llm.library import litellm
from itemlint.tasks.llm.pricing import BATCH_DISCOUNT, route

ENDPOINT = "/v1/chat/completions"


class Line(NamedTuple):
    number: int
    request_hash: str | None
    """None where the line is no reply to any request."""
    content: dict[str, Any]


def pending_chats(engine: Engine) -> dict[str, ChatCall[Any]]:
    """In the seeded order, so that any first part of them is an unbiased sample."""
    calls = sorted((each.call for each in engine.pending.values()), key=lambda c: engine.place(c.request.item_id))
    return {call.request_hash: call for call in calls if isinstance(call, ChatCall)}


def most_cost(engine: Engine, call: ChatCall[Any]) -> float:
    return engine.sender.most_cost(call) * BATCH_DISCOUNT


def affordable(engine: Engine, calls: Iterable[ChatCall[Any]]) -> list[ChatCall[Any]]:
    """The first calls, as many as fit under the ceiling at their worst. The budget is charged for them."""
    budget, taken, full = engine.sender.budget, [], False
    for call in calls:
        try:
            most = most_cost(engine, call)
        except Fault:
            continue
        full = full or not budget.fits(most)
        if not (full and most):
            budget.charge(most)
            taken.append(call)
    return taken


def request_line(call: ChatCall[Any]) -> str:
    """LiteLLM renames or drops what the model would refuse, since a batch gives no second try."""
    provider, name = route(call.request.model.model)
    given = call.body(mark_prefix=False)
    messages = given.pop("messages")
    given |= {"custom_llm_provider": provider if provider == "azure" else "openai", "drop_params": True}
    params = litellm().utils.get_optional_params(model=name, **given)
    params |= params.pop("extra_body", None) or {}
    params.pop("stream", None)
    body = {"model": name, "messages": messages, **params}
    return json.dumps({"custom_id": call.request_hash, "method": "POST", "url": ENDPOINT, "body": body}) + "\n"


def write(file: Path, calls: Iterable[ChatCall[Any]]) -> None:
    with writing(file.resolve()) as draft, draft.open("w", encoding="utf-8") as out:
        if file.exists() and not (file.is_file() and _holds_requests(file)):
            raise InputError(f"{file} exists and is no earlier export, so it was left alone. Name another file.")
        out.writelines(map(request_line, calls))


def read(file: Path) -> list[Line]:
    try:
        with file.open("rb") as lines:
            return list(reply_lines(lines))
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from None


def _holds_requests(file: Path) -> bool:
    with file.open("rb") as lines:
        first = next(reply_lines(lines), None)
    return first is None or "method" in first.content


def reply_lines(lines: Iterable[bytes]) -> Iterator[Line]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            content = json.loads(line)
        except ValueError:
            content = None
        if isinstance(content, dict) and isinstance(content.get("custom_id"), str):
            yield Line(number, content["custom_id"], content)
        else:
            yield Line(number, None, {})


def keep(engine: Engine, call: ChatCall[Any], line: Line) -> Fault | None:
    """Check the reply as if it had come directly, and cache it if it is good."""
    call.receipt = call.receipt._replace(attempts=call.receipt.attempts + 1)
    try:
        engine.sender.keep(call, call.reply_from(_completion(line.content), BATCH_DISCOUNT))
    except Fault as fault:
        return engine.sender.cleaned(fault)
    except (AttributeError, TypeError, LookupError):
        return Fault(Kind.UNREADABLE, "its `response.body` is no chat completion")
    return None


def keep_all(engine: Engine, lines: Iterable[Line], tried: dict[int, Fault | None]) -> bool:
    """Try the lines that answer a pending request, noting each in `tried`. Says whether any was good."""
    calls = pending_chats(engine)
    before = len(calls)
    for line in lines:
        if line.number not in tried and (call := calls.get(line.request_hash or "")):
            tried[line.number] = _from_another_model(call, line) or keep(engine, call, line)
            if tried[line.number] is None:
                del calls[call.request_hash]
    return len(calls) < before


def _from_another_model(call: ChatCall[Any], line: Line) -> Fault | None:
    """Providers add a date to the name that was asked for, and drop its path."""
    try:
        replier = line.content["response"]["body"]["model"]
        said, asked = (name.lower().rpartition("/")[2] for name in (replier, call.request.model.model))
    except (AttributeError, TypeError, LookupError):
        return None
    if re.fullmatch(rf"{re.escape(asked.removesuffix('-latest'))}([-:@](latest|[\d-]{{3,}}))?", said):
        return None
    return Fault(Kind.UNREADABLE, f"it is from {replier}, and the request is for {call.request.model.model}")


def _completion(content: dict[str, Any]) -> dict[str, Any]:
    response = content.get("response") or {}
    body: dict[str, Any] = response.get("body") or {}
    if error := content.get("error") or body.get("error"):
        raise from_status(response.get("status_code"), json.dumps(error, ensure_ascii=False))
    if not body.get("choices"):
        raise Fault(Kind.UNREADABLE, "it has no `response.body.choices`; is this the file of requests?")
    return body
