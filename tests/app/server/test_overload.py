"""A real server with more short requests than it has room for."""

import asyncio
import json
from contextlib import ExitStack, closing

import pytest

from app.engine.admission import Admission, Fullness
from model.errors import BusyError
from tests.commands import serving, until

BODY = json.dumps({"text": "The government has a problem with the law.", "source": "en"}).encode()
HEAD = (
    "POST /translate HTTP/1.1\r\nHost: here\r\nContent-Type: application/json\r\n"
    f"Content-Length: {len(BODY)}\r\n\r\n"
).encode()


def test_only_the_refusal_of_a_short_request_shows_that_the_service_is_full():
    admission, fullness = Admission(seconds=10, pace=1e-3), Fullness()

    def refuse(work):
        with pytest.raises(BusyError), fullness.watch(), admission.admit(work):
            pass

    with ExitStack() as stack:
        for _ in range(900):
            stack.enter_context(admission.admit(10))
        refuse(2000)
        assert not fullness.refusal()
        assert not fullness.is_overloaded
        for _ in range(100):
            stack.enter_context(admission.admit(10))
        refuse(10)
        assert fullness.is_overloaded
        until(lambda: not fullness.refusal())  # Then the next request finds out anew.
        refuse(10)
    with fullness.watch():
        pass
    assert not fullness.refusal()


def test_a_full_service_refuses_before_the_body_has_come_and_then_serves_again():
    async def status(port, request):
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        with closing(writer):
            writer.write(request)
            return await reader.readuntil(b"\r\n\r\n")

    async def flood(port):
        """Return the head of the first reply to a request whose body is never sent."""
        senders, bodiless = [], []
        while not (refused := [each for each in bodiless if each.done() and not each.exception()]):
            assert len(senders) < 20_000, "nothing was refused early"
            if sum(not each.done() for each in senders) < 900:  # More than the queue holds.
                senders += [asyncio.create_task(status(port, HEAD + BODY)) for _ in range(40)]
                bodiless.append(asyncio.create_task(status(port, HEAD)))
            await asyncio.sleep(0.02)
        assert {head[9:12] for head in await asyncio.gather(*senders)} == {b"200", b"429"}
        return refused[0].result()

    with serving() as client:
        head = asyncio.run(flood(client.base_url.port)).decode()
        assert head.startswith("HTTP/1.1 429")
        for header in ("retry-after: ", "x-request-id: ", "application/problem+json"):
            assert header in head
        assert client.post("/translate", json=json.loads(BODY)).status_code == 200
        refusals = [line for line in client.get("/metrics").text.split("\n") if '"429"' in line]
        assert [line.split("}")[0] for line in refusals] == [
            'luong_requests_total{route="/translate",status="429"'
        ]
