"""Translate files into the spool, for the protocols that fetch a result with another request."""

import asyncio
import logging
import math
import time
from collections.abc import Callable

from app.engine.files import FileJob
from app.spool import Entry, Spool, Status
from model.errors import LuongError, RequestError

_STATUS_SECONDS = 1.0
"""How often the status of a running job is written. It also shows that the worker is alive."""
_SWEEP_SECONDS = 30.0

log = logging.getLogger(__name__)

Check = Callable[[FileJob], None]
"""Raises if a protocol does not allow what opening a file has shown."""


class Documents:
    """One worker's access to the spool, and the jobs that it runs for it."""

    def __init__(self, spool: Spool) -> None:
        self.spool = spool
        self.detached: set[asyncio.Task[Exception | None]] = set()
        """The jobs that go on after their requests have been answered."""

    async def translate(self, job: FileJob, entry: Entry) -> None:
        """Translate a file into an entry, which is removed if that fails or is cancelled."""
        try:
            await self._claim(job, entry)
            await self._translate(job, entry, lambda _: None)
        except BaseException:
            entry.remove()
            raise

    async def start(self, job: FileJob, entry: Entry, check: Check, wait_seconds: float) -> None:
        """Begin to translate a file into an entry, and let that outlive the request.

        If the job fails within `wait_seconds`, its error is raised here and nothing is kept.
        """
        task = None
        try:
            await self._claim(job, entry)
            job.memory = job.memory.hand_over()
            task = asyncio.create_task(self._run_detached(job, entry, check))
            self.detached.add(task)
            task.add_done_callback(self.detached.discard)
            await asyncio.wait([task], timeout=wait_seconds)
            if task.done() and (error := task.result()):
                raise error
        except BaseException:
            if task:
                task.cancel()
            entry.remove()
            raise

    async def keep_swept(self) -> None:
        """Remove expired entries, until cancelled."""
        while True:
            try:
                await asyncio.to_thread(self.spool.sweep)
            except OSError:
                log.exception("the spool cannot be swept")
            await asyncio.sleep(_SWEEP_SECONDS)

    async def _claim(self, job: FileJob, entry: Entry) -> None:
        await asyncio.to_thread(self.spool.claim, entry, job.size)
        await asyncio.to_thread(entry.write_status, Status())

    async def _run_detached(self, job: FileJob, entry: Entry, check: Check) -> Exception | None:
        """Translate, and leave any failure in the entry's status. Return the error too."""
        with job.memory:
            try:
                await self._translate(job, entry, check)
            except asyncio.CancelledError:
                entry.fail("the service has stopped; upload the file again")
                raise
            except Exception as error:
                if not isinstance(error, LuongError):
                    log.exception("a file failed")
                entry.fail(_explain(error))
                return error.with_traceback(None)  # Its frames hold the file.
        return None

    async def _translate(self, job: FileJob, entry: Entry, check: Check) -> None:
        async def run() -> bytes:
            await job.open()
            check(job)
            return await job.finish()

        began, running = time.monotonic(), asyncio.create_task(run())
        try:
            while not (await asyncio.wait([running], timeout=_STATUS_SECONDS))[0]:
                status = _progress(job, time.monotonic() - began)
                await asyncio.to_thread(entry.write_status, status)
        finally:
            running.cancel()
            await asyncio.wait([running])
        await asyncio.to_thread(self._store, job, entry, running.result())

    def _store(self, job: FileJob, entry: Entry, data: bytes) -> None:
        self.spool.claim(entry, len(data))
        with entry.file.open("r+b") as file:  # Without truncating, which would give up the claim.
            file.write(data)
        media_type, characters = job.format.media_type, job.translation.characters
        entry.write_status(Status(state="done", media_type=media_type, characters=characters))


def _progress(job: FileJob, seconds: float) -> Status:
    if not job.is_open:
        return Status()
    done, total = job.translation.characters_done, job.translation.characters
    remaining = math.ceil(seconds * (total - done) / done) if done else None
    return Status(state="translating", seconds_remaining=remaining)


def _explain(error: Exception) -> str:
    if isinstance(error, RequestError):
        return f"{error.field}: {error}"
    if isinstance(error, LuongError):
        return str(error)
    return "the service failed on this file; its log has the cause"
