import asyncio

import psutil
import pytest

from itemlint.tasks.llm import transport
from itemlint.tasks.llm.faults import Fault, Kind
from tests.llm.asking import ask
from tests.support.llm_server import HANG, Status


def relays():
    return [child for child in psutil.Process().children() if "itemlint.tasks.llm.relay" in child.cmdline()]


def test_the_second_process_relays_replies_and_faults_and_its_death_is_a_passing_fault(llm_server):
    replies = {"good": "été", "busy": Status(429, headers={"Retry-After": "7"}), "hang": HANG}
    llm_server.script = lambda asked: replies[asked.user]

    async def run():
        relay = transport.Relay()

        def send(text):
            messages = [{"role": "user", "content": text}]
            given = {"model": "openai/m", "api_base": llm_server.url, "api_key": "none", "timeout": 60}
            return relay.complete({**given, "messages": messages})

        while not relay.ready:
            await asyncio.sleep(0.05)
        hung = asyncio.ensure_future(send("hang"))
        assert (await send("good"))["choices"][0]["message"]["content"] == "été"
        with pytest.raises(Fault) as busy:
            await send("busy")
        assert (busy.value.kind, busy.value.retry_after) == (Kind.BUSY, 7)
        relays()[0].kill()
        with pytest.raises(Fault) as died:
            await hung
        assert died.value.kind is Kind.DOWN and not relay.ready
        await relay.close()

    asyncio.run(asyncio.wait_for(run(), 180))


@pytest.mark.parametrize(("share", "started"), [(0, 1), (99, 0)])
def test_it_starts_only_under_load_and_ends_with_the_run(llm_server, tmp_path, monkeypatch, share, started):
    monkeypatch.setattr(transport, "CALLS_PER_READING", 10)
    monkeypatch.setattr(transport, "BUSY_SHARE", share)
    monkeypatch.setattr(transport, "_cores", lambda: 2)
    seen = set()
    llm_server.script = lambda asked: seen.update(child.pid for child in relays())
    assert set(ask(llm_server.config(concurrency=8), tmp_path, 40).values) == {"pass"}
    assert len(seen) == started and not relays()
