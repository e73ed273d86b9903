"""Send one worker the worst inputs that are known, and check that it keeps its promises.

    python -m benchmarks.strain [--slow] [--only REGEX] [--image luong [--engine "docker run"]]

No request, and no crowd of them, may take the worker past 384 MiB or hold `/health` for over half
a second. Each single request is also sent at a tenth of its size, to show how its cost grows. With
`--image`, the worker runs in a read-only container with that much memory and one core.

It needs Linux, and with `--image` the right to read the container's processes. The times mean
something only on an idle machine with a core to spare for this program.
"""

import argparse
import re
import shlex
import sys
from collections import Counter
from collections.abc import Iterable, Sequence

from benchmarks.strain.crowds import CROWDS
from benchmarks.strain.inputs import INPUTS, SLOW_INPUTS
from benchmarks.strain.worker import Watch, Worker, running

MAX_MIB, MAX_HEALTH_SECONDS = 384, 0.5
MAX_GROWTH = 13
"""For ten times the input: "about ten times", with room for the noise of one measurement."""
_MIN_CPU_SECONDS = 0.1
"""The growth of anything briefer would be mostly noise."""
_CONFINED = (
    f"--rm --read-only --cap-drop ALL --network host --cpus 1 "
    f"--memory {MAX_MIB}m --memory-swap {MAX_MIB}m"
)


def report(name: str, statuses: Iterable[int], watch: Watch, tenth: Watch | None = None) -> bool:
    """Print a row of the table, and return whether all promises were kept."""
    counts = Counter(statuses)
    growth = watch.cpu_seconds / max(tenth.cpu_seconds, _MIN_CPU_SECONDS) if tenth else 0
    faults = {
        "memory": watch.peak_mib > MAX_MIB,
        "/health": watch.health_seconds > MAX_HEALTH_SECONDS,
        "growth": growth > MAX_GROWTH,
        "error": max(counts) >= 500,
    }
    broken = ", ".join(promise for promise, is_broken in faults.items() if is_broken)
    cells = (
        name,
        ", ".join(f"{n} × {status}".removeprefix("1 × ") for status, n in sorted(counts.items())),
        f"{watch.peak_mib:.0f}",
        f"{watch.grown_mib:.0f} of {watch.reserved_mib:.0f}",
        f"{1000 * watch.health_seconds:.0f} ({1000 * watch.health_cpu_seconds:.0f})",
        f"{watch.cpu_seconds:.1f}",
        f"{growth:.1f}" if tenth and tenth.cpu_seconds >= _MIN_CPU_SECONDS else "",
        broken and f"**{broken}**",
    )
    print(f"| {' | '.join(cells)} |", flush=True)
    return not broken


def measure(worker: Worker, name: str, sizes: Sequence[float]) -> bool:
    if name in CROWDS:
        with worker.watched() as watch:
            statuses = [*CROWDS[name](worker)]
        return report(name, statuses, watch)
    watches, statuses = [], []
    for request in map((INPUTS | SLOW_INPUTS)[name], sizes):
        with worker.watched() as watch:
            statuses.append(worker.ask(request))
        watches.append(watch)
    is_comparable = len(statuses) == 2 and statuses[0] == statuses[1]
    return report(name, statuses[-1:], watches[-1], watches[0] if is_comparable else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--only", default="", metavar="REGEX", help="the names of some inputs")
    parser.add_argument("--slow", action="store_true", help="send the files that take minutes")
    parser.add_argument("--no-tenth", action="store_true", help="do not measure growth")
    parser.add_argument("--image", help="run the worker in a container of this image")
    parser.add_argument("--engine", default="docker run", help="the command that runs it")
    arguments = parser.parse_args()

    luong = [sys.executable, "-m", "app.cli"]
    if arguments.image:
        luong = [*shlex.split(f"{arguments.engine} {_CONFINED}"), arguments.image]
    print(
        "| Input | Status | Peak, MiB | Grown, of reserved | `/health`, ms (CPU) | CPU, s "
        "| Against a tenth | Broken |\n|---|---|--:|--:|--:|--:|--:|---|"
    )
    offered = SLOW_INPUTS if arguments.slow else (*CROWDS, *INPUTS)
    names = [name for name in offered if re.search(arguments.only, name)]
    with running(luong) as worker:
        kept = [measure(worker, name, (1,) if arguments.no_tenth else (0.1, 1)) for name in names]
    sys.exit(not all(kept))


if __name__ == "__main__":
    main()
