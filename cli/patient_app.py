"""Prefect's API answers 503 when two writes meet in SQLite. Its Python client tries again, but its UI does not."""

import asyncio
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Message, Receive, Send], Awaitable[None]]

BUSY = 503
WAITS = (0.05, 0.2, 0.5, 1.0)


def patient(app: App) -> App:
    """The same ASGI application, which tries a request again while it is busy."""

    async def serve(scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await app(scope, receive, send)
        body = [await receive()]
        while body[-1].get("more_body"):
            body.append(await receive())
        for wait in WAITS:
            if await _answered(app, dict(scope), _replaying(body, receive), send):
                return None
            await asyncio.sleep(wait)
        return await app(scope, _replaying(body, receive), send)

    return serve


def _replaying(body: list[Message], receive: Receive) -> Receive:
    left = iter(body)

    async def replay() -> Message:
        return next(left, None) or await receive()

    return replay


async def _answered(app: App, scope: Message, receive: Receive, send: Send) -> bool:
    busy = False

    async def unless_busy(message: Message) -> None:
        nonlocal busy
        busy = busy or message.get("status") == BUSY
        if not busy:
            await send(message)

    try:
        await app(scope, receive, unless_busy)
    except Exception:
        if not busy:  # Starlette raises what it has answered, for the log
            raise
    return not busy
