"""Measure AER, precision and recall against gold links, beside raw attention and other aligners.

    python benchmarks/alignment.py GOLD --columns en,de --model en-de --model de-en \\
        [--tuned 100] [--bert] [--text FILE...] [--eflomal COMMAND]

GOLD is tokenised text with a third column of links. With --text, our statistical teacher and
eflomal (GPL-3; install it apart) learn from those files together with GOLD's own sentences.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import regex
import torch

from model.arrays import Floats
from model.bundle import Bundle
from model.corpus.entries import CorpusOptions, Pair
from model.corpus.find import find_corpora
from model.formats.pharaoh import Gold, Links, read_links
from model.translator import Translator
from training.evaluation.aer import accuracy, find_links
from training.head import hmm
from training.head.fit import THRESHOLD
from training.head.words import WordPair

Found = Iterator[tuple[str, list[Links]]]

_TOKEN = regex.compile(r"(?<=\w)'s\b|\b(?:[cdjlmnst]|qu)'|\w+(?:[-.,]\w+)*|\S")


def ours(model: str, pairs: Sequence[Pair], first: str) -> Found:
    translator = Translator.load(Bundle.open(model))
    is_reversed = translator.manifest.source != first
    for name in ("head", "raw attention"):
        found = find_links(translator, [(b, a) if is_reversed else (a, b) for a, b in pairs])
        yield f"{model}, {name}", [_reversed(links) if is_reversed else links for links in found]
        translator.runtime.run_head = None


def eflomal(command: str, text: Sequence[WordPair], wanted: int) -> Found:
    with tempfile.TemporaryDirectory() as folder:
        files = {flag: Path(folder, flag) for flag in ("-s", "-t", "-f", "-r")}
        for flag, side in zip(("-s", "-t"), zip(*text, strict=True), strict=True):
            files[flag].write_text("".join(" ".join(w).lower() + "\n" for w in side), "utf-8")
        subprocess.run([command, *(part for item in files.items() for part in item)], check=True)
        forward, reverse = (
            [read_links(line).sure for line in files[flag].read_text().splitlines()[:wanted]]
            for flag in ("-f", "-r")
        )
    yield "eflomal, intersection", [a & b for a, b in zip(forward, reverse, strict=True)]
    yield "eflomal, grow-diag", list(map(_grow_diag, forward, reverse))


def _grow_diag(forward: Links, reverse: Links) -> Links:
    """Return the intersection, grown by neighbours in the union that link a word without a link."""
    links, grew = set(forward & reverse), True
    while grew:
        grew = False
        for i, j in sorted((forward | reverse) - links):
            near = any(cell in links for cell in product((i - 1, i, i + 1), (j - 1, j, j + 1)))
            if near and (all(i != a for a, _ in links) or all(j != b for _, b in links)):
                links.add((i, j))
                grew = True
    return frozenset(links)


def _reversed(links: Links) -> Links:
    return frozenset((j, i) for i, j in links)


def _above_threshold(weights: Floats) -> Links:
    return frozenset((i, j) for i, j in np.argwhere(weights >= THRESHOLD).tolist())


def systems(
    arguments: argparse.Namespace, pairs: Sequence[Pair], corpus_options: CorpusOptions
) -> Found:
    words: list[WordPair] = [(source.split(), target.split()) for source, target in pairs]
    for model in arguments.model:
        yield from ours(model, pairs, corpus_options.source)
    if arguments.bert:
        from training.head.bert import Bert

        yield "teacher: BERT", [*map(_above_threshold, Bert(torch.device("cpu")).align(words))]
    if arguments.text:
        words += (
            (_TOKEN.findall(source), _TOKEN.findall(target))
            for corpus in find_corpora(arguments.text, corpus_options)
            for source, target in corpus.pairs
        )
        if arguments.eflomal:
            yield from eflomal(arguments.eflomal, words, len(pairs))
        yield "teacher: HMM", [*map(_above_threshold, hmm.align(words, len(pairs)))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("gold", type=Path)
    parser.add_argument("--columns", required=True, help="the languages of all files, as en,de")
    parser.add_argument("--model", action="append", default=[])
    parser.add_argument("--tuned", type=int, default=0, help="pairs at the start to report apart")
    parser.add_argument("--bert", action="store_true")
    parser.add_argument("--text", type=Path, nargs="+")
    parser.add_argument("--eflomal", metavar="COMMAND", help="the path of eflomal-align")
    arguments = parser.parse_args()
    torch.set_flush_denormal(True)
    corpus_options = CorpusOptions(*arguments.columns.split(","))
    [corpus] = find_corpora([arguments.gold], corpus_options)
    gold: list[Gold] = [row.gold for row in corpus.entries if row.gold]
    cut, size = arguments.tuned, len(gold)
    parts = [slice(0, size), *([slice(0, cut), slice(cut, size)] if cut else [])]
    print(" " * 28, *(f"{f'pairs {part.start + 1}-{part.stop}':>22}" for part in parts))
    print(" " * 28, *(f"{'AER  prec.  recall':>22}" for _ in parts))
    for name, found in systems(arguments, corpus.pairs, corpus_options):
        scores = (accuracy(found[part], gold[part]) for part in parts)
        print(f"{name:28}", *("{:7.1f}{:7.1f}{:8.1f}".format(*s) for s in scores), flush=True)


if __name__ == "__main__":
    main()
