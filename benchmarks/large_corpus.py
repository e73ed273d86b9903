"""Measure the time and the peak memory of `luong train` on a very large corpus.

    python benchmarks/large_corpus.py FILE... [--pairs 10000000] [--steps 300]

The files are tables with English first. Each pair of the corpus is two of theirs, drawn at random
and joined, so that hardly any is a duplicate. It needs 6 GB of disk.
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from model.corpus.entries import CorpusOptions
from model.corpus.find import find_corpora


def write_corpus(files: Sequence[Path], count: int, path: Path) -> None:
    pairs = [
        pair for corpus in find_corpora(files, CorpusOptions("en", "de")) for pair in corpus.pairs
    ]
    rng, words = random.Random(0), 0
    with path.open("w", encoding="utf-8") as out:
        for _ in range(count):
            source, target = map(" ".join, zip(*rng.choices(pairs, k=2), strict=True))
            words += source.count(" ") + 1
            out.write(f"{source}\t{target}\n")
    print(f"{count:,} pairs, {words:,} English words, {path.stat().st_size / 1e6:,.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--pairs", type=int, default=10_000_000)
    parser.add_argument("--steps", type=int, default=300)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        corpus, out = Path(scratch, "large.tsv"), Path(scratch, "model")
        write_corpus(arguments.files, arguments.pairs, corpus)
        command = [Path(sys.executable).with_name("luong"), "train", "--source", "en"]
        command += ["--target", "de", "--train", corpus, "--out", out]
        began = time.monotonic()
        subprocess.run([*map(str, command), "--steps", str(arguments.steps)], check=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
    print(f"{(time.monotonic() - began) / 60:.0f} minutes, and {peak / 1e9:.2f} GB at most")


if __name__ == "__main__":
    main()
