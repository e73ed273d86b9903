"""How many threads are worth starting."""

import os

import proclimits


def usable_cores() -> int:
    """What the affinity mask and a container's quota allow. The host may have far more."""
    allowed = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    return max(1, int(min(allowed, proclimits.get_cpu_limit() or allowed)))
