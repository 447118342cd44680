"""A provider's batch API, through LiteLLM. The cache remembers each batch, so a later run can collect it."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt

from itemlint.tasks.llm import batch_file
from itemlint.tasks.llm.chat import ChatCall, credentials
from itemlint.tasks.llm.endpoint import Endpoint
from itemlint.tasks.llm.engine import Engine
from itemlint.tasks.llm.faults import FATAL, TRANSIENT, Fault, Kind
from itemlint.tasks.llm.library import litellm, without_call_log
from itemlint.tasks.llm.pricing import route

log = logging.getLogger(__name__)

# Those whose batches LiteLLM can create and whose files are in OpenAI's format.
PROVIDERS = ("openai", "azure", "hosted_vllm", "litellm_proxy")
# Half of OpenAI's limits on one file, or less.
_MOST_LINES = 20_000
_MOST_BYTES = 100_000_000
_LONGEST_POLL = 60
_ENDED = ("completed", "failed", "expired", "cancelled")
# Until the provider has given a batch's id, the cache and messages name it by this and its file's id.
_UNCONFIRMED = "for the file "

Calls = Sequence[ChatCall[Any]]


class Batches:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._settings = engine.config.engine
        self._deadline = time.monotonic() + self._settings.batch_wait
        self._open: dict[str, Calls] = {}
        self._submitted: set[str] = set()
        self._charged: set[str] = set()

    async def advance(self) -> bool:
        """Submit the engine's pending calls and wait for them. Says whether any batch came back."""
        calls, known = batch_file.pending_chats(self._engine), self._engine.cache.batched()
        earlier = defaultdict(list)
        for key, call in calls.items():
            if key in known:
                earlier[known[key]].append(call)
        self._open = {}
        for name, its_calls in earlier.items():
            try:
                if batch_id := await self._confirm(name, its_calls):
                    self._open[batch_id] = [*self._open.get(batch_id, ()), *its_calls]
                else:
                    for call in its_calls:
                        del known[call.request_hash]
            except Fault as fault:
                self._engine.endpoint(its_calls[0]).stop_for(fault)
        self._charge_earlier()
        new = [call for key, call in calls.items() if key not in known and key not in self._submitted]
        await self._submit([call for call in new if self._possible(call)])
        return await self._wait()

    async def _confirm(self, name: str, calls: Calls) -> str | None:
        """The id of the batch that the cache knows by `name`; None if it seems never to have been made."""
        if not name.startswith(_UNCONFIRMED):
            return name
        file_id, keys = name.removeprefix(_UNCONFIRMED), [call.request_hash for call in calls]
        self._engine.endpoint(calls[0]).check(calls[0].request.purpose)
        try:
            batch_id = await self._made_of(file_id, calls[0])
        except Fault as fault:
            if fault.kind in TRANSIENT:
                raise
            log.warning(
                "%s never confirmed a batch for the file %s, and does not list its batches, so the calls are "
                "submitted again. If it has one, cancel the batch, or they are paid for twice. (%s)",
                *(calls[0].name, file_id, fault),
            )
            return None
        if batch_id:
            self._engine.cache.remember_batch(batch_id, keys)
        else:
            self._engine.cache.forget_batched(keys)
        return batch_id

    async def _made_of(self, file_id: str, call: ChatCall[Any]) -> str | None:
        after = None
        while True:
            page = await self._ask(call, "alist_batches", after=after, limit=100)
            for batch in page.data or ():
                if batch.input_file_id == file_id:
                    return str(batch.id)
            if not (page.data and page.has_more) or page.data[-1].id == after:
                return None
            after = page.data[-1].id

    def _possible(self, call: ChatCall[Any]) -> bool:
        endpoint = self._engine.endpoint(call)
        if route(call.request.model.model)[0] not in PROVIDERS:
            endpoint.stop(f"batch mode works with {', '.join(PROVIDERS)} only. Remove `batch` from its entry.")
        return not endpoint.stopped

    def _charge_earlier(self) -> None:
        """What an earlier run submitted is in flight too, and is billed to the run that collects it."""
        for call in (call for calls in self._open.values() for call in calls):
            if call.request_hash not in self._charged and call.most_cost() is not None:
                self._charged.add(call.request_hash)
                self._engine.sender.budget.charge(batch_file.most_cost(self._engine, call))

    def _settle(self, calls: Calls) -> None:
        for call in calls:
            if call.request_hash in self._charged:
                self._charged.remove(call.request_hash)
                self._engine.sender.budget.charge(-batch_file.most_cost(self._engine, call))

    async def _submit(self, wanted: Calls) -> None:
        budget = self._engine.sender.budget
        calls = batch_file.affordable(self._engine, wanted)
        if not calls and not self._open and any(call.most_cost() for call in wanted):
            budget.reached = True
        by_endpoint: defaultdict[Endpoint, list[ChatCall[Any]]] = defaultdict(list)
        for call in calls:
            by_endpoint[self._engine.endpoint(call)].append(call)
            self._charged.add(call.request_hash)
            self._submitted.add(call.request_hash)
        for endpoint, its_calls in by_endpoint.items():
            for part, content in _files(its_calls):
                try:
                    endpoint.check(part[0].request.purpose)
                    await self._create(part, content)
                except Fault as fault:
                    endpoint.stop_for(fault)
                    self._settle(part)

    async def _create(self, calls: Calls, content: bytes) -> None:
        upload = ("itemlint.jsonl", content, "application/jsonl")
        file = await self._ask(calls[0], "acreate_file", file=upload, purpose="batch")
        keys = [call.request_hash for call in calls]
        self._engine.cache.remember_batch(_UNCONFIRMED + file.id, keys)
        # Tried once: after a lost reply, a second try could start a second batch.
        batch = await self._ask(
            calls[0],
            "acreate_batch",
            attempts=1,
            input_file_id=file.id,
            endpoint=batch_file.ENDPOINT,
            completion_window="24h",
        )
        self._engine.cache.remember_batch(batch.id, keys)
        self._open[batch.id] = calls
        log.info("Submitted %s calls to %s as batch %s", f"{len(calls):,}", calls[0].name, batch.id)

    async def _wait(self) -> bool:
        came_back, pause = False, self._settings.backoff
        while True:
            for batch_id in list(self._open):
                came_back |= await self._poll(batch_id)
            left = self._deadline - time.monotonic()
            if not self._open or left <= 0:
                return came_back
            if pause == _LONGEST_POLL:
                log.info("Waiting up to %.0f more minutes for %s", left / 60, ", ".join(self._open))
            pause = min(max(pause * 2, 0.1), _LONGEST_POLL)
            await asyncio.sleep(min(pause, left))

    async def _poll(self, batch_id: str) -> bool:
        calls = self._open[batch_id]
        endpoint = self._engine.endpoint(calls[0])
        try:
            batch = await self._ask(calls[0], "aretrieve_batch", batch_id=batch_id)
            if batch.status not in _ENDED:
                return False
            names = filter(None, (batch.output_file_id, batch.error_file_id))
            files = [await self._ask(calls[0], "afile_content", file_id=name) for name in names]
        except Fault as fault:
            # A 404 for an old batch: the provider has dropped it, or its files.
            if fault.kind is Kind.NO_MODEL and calls[0].request_hash not in self._submitted:
                self._close(batch_id, [])
                return True
            if fault.kind not in (*TRANSIENT, Kind.NO_MODEL):
                endpoint.stop_for(fault)
                del self._open[batch_id]
            return False
        if batch.status == "failed":
            cause = self._engine.sender.secrets.clean_error(str(batch.errors))
            endpoint.stop(f"its batch {batch_id} failed. Mend the cause and run again. ({cause})")
        self._close(batch_id, [line for file in files for line in file.content.splitlines()])
        return True

    def _close(self, batch_id: str, lines: list[bytes]) -> None:
        engine, calls = self._engine, self._open.pop(batch_id)
        self._settle(calls)
        waiting, refusals = {call.request_hash: call for call in calls}, []
        for line in batch_file.reply_lines(lines):
            if not (call := waiting.pop(line.request_hash or "", None)):
                continue
            fault = batch_file.keep(engine, call, line)
            engine.sender.budget.charge(call.receipt.cost or 0)
            if fault is None:
                engine.spent.calls += 1
                engine.unrecorded.add(call.request_hash)
            elif "batch_expired" not in str(fault):
                engine.unbatched[call.request_hash] = call.receipt
                refusals += [fault] if fault.kind in (*FATAL, Kind.REJECTED) else []
        engine.cache.forget_batched(call.request_hash for call in calls)
        # Sending them all directly would double the bill that the user meant to halve.
        if len(refusals) > max(len(calls) / 2, 3):
            engine.endpoint(calls[0]).stop_for(refusals[0])

    async def _ask(
        self, call: ChatCall[Any], function: str, attempts: int | None = None, **arguments: object
    ) -> Any:
        model = call.request.model

        async def attempt() -> Any:
            try:
                with without_call_log():
                    return await getattr(litellm(), function)(
                        **arguments,
                        **credentials(model),
                        custom_llm_provider=route(model.model)[0],
                        timeout=self._settings.timeout,
                        max_retries=0,
                    )
            except Exception as error:
                raise self._engine.sender.cleaned(error) from None

        retrying = AsyncRetrying(
            retry=retry_if_exception(lambda error: isinstance(error, Fault) and error.kind in TRANSIENT),
            stop=stop_after_attempt(attempts or self._settings.attempts),
            wait=self._engine.sender.wait,
            reraise=True,
        )
        return await retrying(attempt)


def _files(calls: Calls) -> Iterator[tuple[Calls, bytes]]:
    start, content = 0, bytearray()
    for end, call in enumerate(calls, 1):
        content += batch_file.request_line(call).encode()
        if end == len(calls) or end - start == _MOST_LINES or len(content) > _MOST_BYTES:
            yield calls[start:end], bytes(content)
            start, content = end, bytearray()
