"""Measure sentence pairing on a parallel text that has been damaged, beside Gale and Church's.

python benchmarks/pairing.py newstest2013.tsv.xz     # English<TAB>German, in the documents' order

On each side, a twentieth of the sentences are removed, and a twentieth joined to the one before.
F1 is over the pairs that have both sides, and a pair is right only if it has exactly its sentences.
"""

import argparse
import math
import random
import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from model.bundle import Bundle
from model.corpus import CorpusOptions, read_pairs
from model.corpus.entries import Pair
from model.loaded import LoadedModel
from model.pairing.beads import Bead, find_beads
from model.pairing.documents import Block, pair_documents
from model.pairing.evidence import Evidence, Side
from model.text.tokens import tokenize

DAMAGE = 0.05
Aligner = Callable[[Sequence[str], Sequence[str]], Iterable[Bead]]

# From Gale and Church (1993): the priors of the shapes, and the variance for each character.
PRIORS = {(1, 1): 0.89, (1, 0): 0.0099, (0, 1): 0.0099, (2, 1): 0.089, (1, 2): 0.089, (2, 2): 0.011}
VARIANCE = 6.8
BAND = 60
"""How far from the diagonal the baseline looks. The damage moves the truth less far."""


def damaged(count: int, rng: random.Random) -> list[list[int]]:
    """Return one side, as the indices of the original sentences that each of its sentences has."""
    groups: list[list[int]] = []
    for index in range(count):
        chance = rng.random()
        if DAMAGE <= chance < 2 * DAMAGE and groups[-1:] == [[index - 1]]:
            groups[-1].append(index)
        elif chance >= DAMAGE:
            groups.append([index])
    return groups


def true_beads(sources: Sequence[list[int]], targets: Sequence[list[int]]) -> set[Bead]:
    """Return the runs of sentences that are connected by their originals."""
    beads, i, j = set(), 0, 0
    while i < len(sources) and j < len(targets):
        if sources[i][-1] < targets[j][0]:
            i += 1
        elif targets[j][-1] < sources[i][0]:
            j += 1
        else:
            rows, columns = i + 1, j + 1
            while True:
                if rows < len(sources) and sources[rows][0] <= targets[columns - 1][-1]:
                    rows += 1
                elif columns < len(targets) and targets[columns][0] <= sources[rows - 1][-1]:
                    columns += 1
                else:
                    break
            beads.add(Bead(range(i, rows), range(j, columns)))
            i, j = rows, columns
    return beads


def ours(model: LoadedModel, sources: Sequence[str], targets: Sequence[str]) -> list[Bead]:
    vocabulary, sides = model.vocabulary, []
    for language, texts in (model.manifest.source, sources), (model.manifest.target, targets):
        sentences = [tokenize(text) for text in texts]
        for tokens in sentences:
            vocabulary.cases[language].apply(tokens)
        sides.append(Side.of(sentences, vocabulary))
    source, target = sides
    return find_beads(source, target, Evidence(source, target, vocabulary, model.shortlist))


def gale_church(sources: Sequence[str], targets: Sequence[str]) -> Iterable[Bead]:
    """Pair by lengths in characters alone, with the two texts' own ratio of lengths."""
    lengths = [[len(text) for text in side] for side in (sources, targets)]
    ratio = sum(lengths[1]) / sum(lengths[0])

    def cost(source: int, target: int) -> float:
        deviation = abs(source * ratio - target) / math.sqrt(
            VARIANCE * (source + target / ratio) / 2
        )
        return -math.log(max(math.erfc(deviation / math.sqrt(2)), 1e-300))

    best: dict[tuple[int, int], tuple[float, int, int]] = {(0, 0): (0, 0, 0)}
    for i in range(len(sources) + 1):
        middle = i * len(targets) // len(sources)
        for j in range(max(middle - BAND, 0), min(middle + BAND, len(targets)) + 1):
            if ways := [
                (
                    best[i - a, j - b][0]
                    + cost(sum(lengths[0][i - a : i]), sum(lengths[1][j - b : j]))
                    - math.log(prior),
                    a,
                    b,
                )
                for (a, b), prior in PRIORS.items()
                if (i - a, j - b) in best
            ]:
                best[i, j] = min(ways)
    i, j = len(sources), len(targets)
    while i or j:
        _, a, b = best[i, j]
        yield Bead(range(i - a, i), range(j - b, j))
        i, j = i - a, j - b


def report_quality(pairs: Sequence[Pair], aligners: dict[str, Aligner], seed: int) -> None:
    rng = random.Random(seed)
    sides = damaged(len(pairs), rng), damaged(len(pairs), rng)
    truth = true_beads(*sides)
    texts = [[" ".join(pairs[i][n] for i in group) for group in sides[n]] for n in (0, 1)]
    print("| method | precision | recall | F1 |\n|---|--:|--:|--:|")
    for name, align in aligners.items():
        found = {bead for bead in align(*texts) if bead.source and bead.target}
        right = 100 * len(found & truth)
        figures = right / len(found), right / len(truth), 2 * right / (len(found) + len(truth))
        print(f"| {name} | {' | '.join(f'{figure:.1f}' for figure in figures)} |")


def report_cost(pairs: Sequence[Pair], model: LoadedModel, copies: int) -> None:
    """Pair whole documents that are so many copies of the text, splitting their sentences too."""

    def run() -> int:
        source, target = ([Block(pair[side]) for pair in pairs] * copies for side in (0, 1))
        return sum(1 for _ in pair_documents(source, target, model))

    began = time.process_time()
    count = run()
    seconds = time.process_time() - began
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(f"{count:,} pairs: {seconds:.1f} s, and {peak:.0f} MB at most")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", default="en-de")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--copies", type=int, nargs="+", help="measure time and memory instead")
    arguments = parser.parse_args()
    model = LoadedModel.load(Bundle.open(arguments.model))
    options = CorpusOptions(model.manifest.source, model.manifest.target, columns=("en", "de"))
    pairs = [(pair.source, pair.target) for pair in read_pairs([arguments.file], options)]
    for copies in arguments.copies or ():
        report_cost(pairs, model, copies)
    if not arguments.copies:
        aligners: dict[str, Aligner] = {
            "luong": partial(ours, model),
            "luong, with no lexicon": partial(ours, replace(model, shortlist=None)),
            "Gale and Church": gale_church,
        }
        report_quality(pairs, aligners, arguments.seed)


if __name__ == "__main__":
    main()
