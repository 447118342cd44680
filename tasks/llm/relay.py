"""The second process of transport.py: a line of LiteLLM's arguments in, a line with the reply or fault out."""

import asyncio
import json
import os
import sys
from typing import TextIO

from itemlint.tasks.llm import library
from itemlint.tasks.llm.faults import classify


async def _answer(line: bytes, replies: TextIO) -> None:
    number, arguments = json.loads(line)
    try:
        async with asyncio.timeout(arguments["timeout"]):
            outcome = [number, await library.complete(arguments), None]
    except Exception as error:
        fault = classify(error)
        outcome = [number, None, [fault.kind.name, str(fault), fault.retry_after]]
    print(json.dumps(outcome, default=str), file=replies, flush=True)


async def _serve(replies: TextIO) -> None:
    loop = asyncio.get_running_loop()

    def read() -> None:
        for line in sys.stdin.buffer:
            asyncio.run_coroutine_threadsafe(_answer(line, replies), loop)

    library.litellm()
    print("ready", file=replies, flush=True)
    await asyncio.to_thread(read)
    os._exit(0)  # Nobody is left to take the replies in flight.


if __name__ == "__main__":
    with os.fdopen(os.dup(1), "w", encoding="ascii") as pipe:
        os.dup2(2, 1)  # Whatever a library prints stays out of the pipe.
        asyncio.run(_serve(pipe))
