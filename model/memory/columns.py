"""Tell the languages of a table's two columns, where it has no header that names them."""

import logging
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from model.bundle import Bundle
from model.corpus.entries import Pair
from model.text.case import TrueCaser

Direction = tuple[str, str]
"""A source language and a target language."""

SAMPLE_PAIRS = 200
"""How many rows are looked at. Set by judgement."""
_WORD = re.compile(r"\w+")

log = logging.getLogger(__name__)


class ColumnGuesser:
    def __init__(self, bundles: Sequence[Bundle]) -> None:
        self._bundles = bundles

    def guess(self, path: Path, sample: Sequence[Pair]) -> Direction:
        """Return the languages of a model, in the order in which it knows the most of the words.

        If the words do not tell, a model's source comes first, and English if there is a choice.
        """
        served = [(bundle.manifest.source, bundle.manifest.target) for bundle in self._bundles]
        served.sort(key=lambda direction: direction[0] != "en")
        columns = [_WORD.findall(" ".join(column)) for column in zip(*sample, strict=True)]
        known = {
            direction: sum(
                sum(map(self._word_lists[language].knows, words))
                for language, words in zip(direction, columns, strict=False)
            )
            for direction in [*served, *((target, source) for source, target in served)]
        }
        best = max(known, key=known.__getitem__)
        if sample and [*known.values()].count(known[best]) > 1:
            log.warning(
                "%s: its words do not show its languages, so they are taken to be %s and then %s. "
                "To say otherwise, give it a header that names them",
                path,
                *best,
            )
        return best

    @cached_property
    def _word_lists(self) -> dict[str, TrueCaser]:
        lists: dict[str, TrueCaser] = {}
        for bundle in self._bundles:
            if not {bundle.manifest.source, bundle.manifest.target} <= lists.keys():
                lists = {**bundle.vocabulary().cases, **lists}
        return lists
