"""Compute the alignment error rate (AER) of Och and Ney (2003) over a whole corpus."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from model.corpus.entries import Pair
from model.formats.pharaoh import Gold, Links, read_links
from model.options import Options
from model.translator import Translator


class Accuracy(NamedTuple):
    """All three figures are in percent."""

    aer: float
    precision: float
    """The share of the links found that are sure or possible."""
    recall: float
    """The share of the sure links that were found."""


def accuracy(found: Iterable[Links], gold: Iterable[Gold]) -> Accuracy:
    links = sure = links_sure = links_possible = 0
    for ours, theirs in zip(found, gold, strict=True):
        links, sure = links + len(ours), sure + len(theirs.sure)
        links_sure += len(ours & theirs.sure)
        links_possible += len(ours & theirs.possible)
    return Accuracy(
        100 - 100 * (links_sure + links_possible) / max(links + sure, 1),
        100 * links_possible / max(links, 1),
        100 * links_sure / max(sure, 1),
    )


def find_links(translator: Translator, pairs: Sequence[Pair], threads: int = 1) -> list[Links]:
    """Return the links of each pair between its space-separated words, as gold links count them."""
    results = translator.align(pairs, Options(alignment=True), threads, pretokenized=True)
    return [read_links(result.alignment.pharaoh).sure for result in results if result.alignment]
