"""Count the CPU cores that this process may use."""

import os

import proclimits


def usable_cores() -> int:
    """Return the number of cores that the affinity mask and a container's CPU quota allow.

    The host may have far more. A fractional quota is rounded down, but not below one.
    """
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    if quota := proclimits.get_cpu_limit():
        cores = min(cores, int(quota))
    return max(1, cores)
