"""Measure a translation memory: what it adds to a worker, and how many of its pairs come back.

python benchmarks/memory.py FILE... [--pairs 200000] [--format tmx]    # English<TAB>German
"""

import argparse
import random
import re
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import psutil

from model.bundle import open_all, shipped
from model.corpus import CorpusOptions, read_pairs
from model.corpus.entries import Pair
from model.memory import Approved
from model.options import Options
from model.pairing.writing import tmx_lines, tsv_lines
from model.pipeline.plan import Plan
from model.results import Result
from model.routing.models import ModelSet
from model.routing.router import LanguageRequest, Router

LANGUAGES = "en", "de"
OPENINGS = "We have a dog.", "Wir haben einen Hund."
NUMBER = re.compile(r"(?<![\w.,:])[2-9]\d{0,2}(?![.,:]?\w)")


class Sample(NamedTuple):
    """Texts of one direction, with what they must come back as."""

    approved: list[Pair]
    renumbered: list[Pair]


def write_memory(files: Sequence[Path], count: int, sampled: int, path: Path) -> list[Sample]:
    """Write pairs drawn from the files. Return a sample for each direction."""
    rng = random.Random(0)
    pairs = [(p.source, p.target) for p in read_pairs(files, CorpusOptions(*LANGUAGES))]
    pairs = rng.sample(pairs, min(count, len(pairs)))
    lines = tmx_lines(pairs, LANGUAGES, "") if path.suffix == ".tmx" else tsv_lines(pairs)
    path.write_text("".join(lines), encoding="utf-8")
    size = sum(len("".join(pair).encode()) for pair in pairs)
    print(f"{len(pairs):,} pairs, with {size / 1e6:.0f} MB of text")
    directions = dict(pairs), {target: source for source, target in pairs}
    samples = []
    for latest in directions:
        shuffled = rng.sample([*latest.items()], len(latest))
        changed = (new for pair in shuffled if (new := renumbered(pair)) and new[0] not in latest)
        samples.append(Sample(shuffled[:sampled], [*islice(changed, sampled)]))
    return samples


def renumbered(pair: Pair) -> Pair | None:
    """Return the pair with another number, if it has a small one once on each side."""
    for number in NUMBER.findall(pair[0]):
        if all(NUMBER.findall(side).count(number) == side.count(number) == 1 for side in pair):
            source, target = (side.replace(number, str(int(number) + 1)) for side in pair)
            return source, target
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--pairs", type=int, default=200_000)
    parser.add_argument("--sample", type=int, default=1_000)
    parser.add_argument("--format", choices=["tmx", "tsv"], default="tmx")
    arguments = parser.parse_args()
    bundles, process = open_all(shipped()), psutil.Process()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, f"memory.{arguments.format}")
        with ProcessPoolExecutor(1) as pool:  # So that this process has no freed memory to reuse.
            job = pool.submit(
                write_memory, arguments.files, arguments.pairs, arguments.sample, path
            )
            samples = job.result()
        before, began = process.memory_info().rss, time.process_time()
        approved = Approved.read([path], [], bundles)
        seconds, added = time.process_time() - began, process.memory_info().rss - before
    print(f"Reading takes {seconds:.1f} s, and adds {added / 1e6:.0f} MB")
    router = Router(ModelSet(bundles), approved=approved)

    def translate(texts: Sequence[str], language: str) -> list[Result]:
        return Plan.for_texts(texts, router.for_texts(LanguageRequest(language)), Options()).run()

    print("| from | text | tried | as approved | otherwise from the memory |")
    print("|---|---|--:|--:|--:|")
    for language, opening, sample in zip(LANGUAGES, OPENINGS, samples, strict=True):
        trials = {
            "whole": sample.approved,
            "after another line": [
                (f"{opening}\n\n{source}", target) for source, target in sample.approved
            ],
            "with another number": sample.renumbered,
        }
        for name, pairs in trials.items():
            results = translate([source for source, _ in pairs], language)
            right = wrong = 0
            for (source, target), result in zip(pairs, results, strict=True):
                if result.text.rpartition("\n")[2] == target:
                    right += 1
                else:
                    wrong += result.origin == "memory"
                    print(f"{source!r} gave {result.text!r}, not {target!r}", file=sys.stderr)
            print(f"| {language} | {name} | {len(pairs):,} | {right:,} | {wrong} |")


if __name__ == "__main__":
    main()
