"""Make a worker's memory go back to the system after large requests, so that peaks never add up.

CPython keeps small objects in *arenas* of 1 MiB, and returns an arena only when it is empty. A
large request fills a hundred of them, and a few objects that outlive it, such as a cache's entries,
are enough to keep them all. Files and search cannot use that memory, since they allocate from
malloc, which in turn can return any free page.

So while the load is heavy, small objects come from malloc too, as large ones always do.
`PYTHONMALLOC=malloc` would do that at any load, and costs every request about 5%.
"""

import ctypes
import gc
import mmap
import os
import platform
import sysconfig
from pathlib import Path

from app.budget import MIB
from model.system.malloc import release_free_pages

# These are set by judgement, so that ordinary requests never meet them.
_HEAVY_BYTES = 16 * MIB
"""From this much reserved memory, the load is heavy."""
_LARGE_BYTES, _TIDY_AFTER_BYTES, _MAX_GROWTH_BYTES = MIB, 8 * MIB, 16 * MIB

_RAW_DOMAIN, _ARENA_DOMAINS = 0, (1, 2)
"""`PYMEM_DOMAIN_RAW`, which is malloc, and `PYMEM_DOMAIN_MEM` and `_OBJ`, which use the arenas."""


class _Allocator(ctypes.Structure):
    """`PyMemAllocatorEx` of CPython's C API."""

    _fields_ = tuple(
        (name, ctypes.c_void_p) for name in ("ctx", "malloc", "calloc", "realloc", "free")
    )


class Heap:
    """Follows how much memory is reserved, and chooses the allocator by it."""

    def __init__(self) -> None:
        self._reserved = self._peak = self._trimmed_to = 0
        self._large_request_ended = False
        self._allocators = _allocators()

    def follow(self, reserved: int) -> None:
        if (is_heavy := reserved >= _HEAVY_BYTES) != (self._reserved >= _HEAVY_BYTES):
            for domain, (usual, heavy) in self._allocators.items():
                chosen = heavy if is_heavy else usual
                ctypes.pythonapi.PyMem_SetAllocator(domain, ctypes.byref(chosen))
            if is_heavy:
                self._trim_if_grown()  # What search has left would come on top of a file's pages.
        self._large_request_ended |= self._reserved - reserved >= _LARGE_BYTES
        self._reserved, self._peak = reserved, max(reserved, self._peak)

    def tidy(self) -> None:
        """Return free pages, if there may be many. Call it ten times a second.

        There are after a large request. Under heavy load there are during search too: small objects
        settle in the holes that one step's arrays leave, and the next step's no longer fit there.
        """
        if self._peak - self._reserved >= _TIDY_AFTER_BYTES:
            self._peak = self._reserved
            if self._large_request_ended:  # With a queue full of small ones it would be slow.
                gc.collect()
                self._large_request_ended = False
            self._trim()
        elif self._reserved >= _HEAVY_BYTES:
            self._trim_if_grown()

    def _trim_if_grown(self) -> None:
        if _resident() > self._trimmed_to + _MAX_GROWTH_BYTES:
            self._trim()

    def _trim(self) -> None:
        release_free_pages()
        self._trimmed_to = _resident()


def _resident() -> int:
    """Return the bytes that this process has in memory, or 0 if the system does not say."""
    try:
        return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE
    except OSError:
        return 0


def _allocators() -> dict[int, tuple[_Allocator, _Allocator]]:
    """Return each domain's usual allocator, and one that takes new blocks from malloc.

    Both keep the usual `realloc` and `free`, which pass any block outside the arenas on to malloc.
    That holds for CPython's default allocator alone, so with any other nothing is returned.
    """
    raw = _allocator_of(_RAW_DOMAIN)
    is_replaced = "PYTHONMALLOC" in os.environ or sysconfig.get_config_var("Py_GIL_DISABLED")
    is_hooked = raw.ctx  # By tracemalloc, or by the checks of `-X dev`.
    if is_replaced or is_hooked or platform.libc_ver()[0] != "glibc":
        return {}
    return {
        domain: (usual, _Allocator(usual.ctx, raw.malloc, raw.calloc, usual.realloc, usual.free))
        for domain, usual in zip(_ARENA_DOMAINS, map(_allocator_of, _ARENA_DOMAINS), strict=True)
    }


def _allocator_of(domain: int) -> _Allocator:
    allocator = _Allocator()
    ctypes.pythonapi.PyMem_GetAllocator(domain, ctypes.byref(allocator))
    return allocator
