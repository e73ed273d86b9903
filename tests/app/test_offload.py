import asyncio
import threading

from app.offload import LENGTHY, offload


def test_a_cancelled_caller_waits_for_work_that_has_begun_and_drops_the_rest():
    begun, release = [], threading.Event()

    def work():
        begun.append(True)
        release.wait(60)

    async def main():
        callers = [asyncio.create_task(offload(LENGTHY, work)) for _ in range(3)]
        while len(begun) < 2:
            await asyncio.sleep(0.001)
        assert await offload(1000, lambda: "brief work goes on") == "brief work goes on"
        for caller in callers:
            caller.cancel()
        await asyncio.wait(callers[2:])
        assert [caller.done() for caller in callers] == [False, False, True]
        release.set()
        await asyncio.wait(callers)
        assert all(caller.cancelled() for caller in callers)

    asyncio.run(main())
    assert len(begun) == 2
