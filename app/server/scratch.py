"""The service's temporary folder, for its workers' metrics and its spool."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_SHARED_MEMORY = Path("/dev/shm")
"""A container can write here even if its file system is read-only, but it counts as memory."""
_PREFIX = "luong-scratch-"
_IN_USE = "in-use"
"""A file that is made once its folder is locked. A folder that has it and no lock is abandoned."""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a private folder in `TMPDIR` or else in shared memory, and remove it afterwards.

    Those that killed services left are removed first. They hold users' files, and in a container
    that has been restarted they would count against its memory.
    """
    writable = (
        each for each in (os.getenv("TMPDIR"), _SHARED_MEMORY) if each and os.access(each, os.W_OK)
    )
    parent = Path(next(writable, None) or tempfile.gettempdir())
    for marker in parent.glob(f"{_PREFIX}*/{_IN_USE}"):
        with suppress(OSError), _locked(marker.parent):
            shutil.rmtree(marker.parent)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent)))
        with suppress(OSError):  # Without locks, it is merely never taken for abandoned.
            stack.enter_context(_locked(folder))
            (folder / _IN_USE).touch()
        yield folder


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Lock a folder for the block, or raise `OSError`. The lock ends with the process."""
    if sys.platform == "win32":
        raise OSError("a folder cannot be locked on Windows")
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
