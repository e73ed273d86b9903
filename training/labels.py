"""Make a corpus of buttons, labels and short messages, as most programs translate them.

    python -m training.labels PROGRAMS OUT

PROGRAMS has a folder for each program, with its gettext catalogues of one language somewhere in it.
Corpora of sentences have no `Cancel`, and a dictionary has it in every sense but the button's.
Training reads each pair once, so what many programs say gets a file, and a weight, of its own.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import polib

from model.corpus.entries import Pair
from model.corpus.po import plain_pair

MAX_WORDS = 10
"""A longer message is a sentence, which other corpora provide."""
MIN_PROGRAMS = 2
"""How many programs must agree on a pair for it to go into `common.tsv`."""


def read_labels(program: Path) -> Iterator[Pair]:
    """Yield the short messages of one line from a program's compiled catalogues."""
    for path in sorted(program.rglob("*.mo")):
        for message in polib.mofile(str(path)):
            source, target = plain_pair(message.msgid, message.msgstr)
            if target and len(source.split()) <= MAX_WORDS and (source + target).isprintable():
                yield source, target


def elect(programs: Iterable[Iterable[Pair]]) -> dict[Pair, int]:
    """Return each source's commonest translation with its votes. A program votes once a pair."""
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for pairs in programs:
        for source, target in dict.fromkeys(pairs):
            votes[source][target] += 1
    winners = ((source, *targets.most_common(1)[0]) for source, targets in votes.items())
    return {(source, target): count for source, target, count in winners}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("programs", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    elected = elect(map(read_labels, sorted(arguments.programs.iterdir())))
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name, common in ("common", True), ("rare", False):
        lines = [
            "\t".join(pair) + "\n" for pair, n in elected.items() if (n >= MIN_PROGRAMS) == common
        ]
        (arguments.out / f"{name}.tsv").write_text("".join(lines), encoding="utf-8")
        print(f"{name}.tsv: {len(lines):,} pairs")


if __name__ == "__main__":
    main()
