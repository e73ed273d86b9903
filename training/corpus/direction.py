"""Notice a corpus whose source and target are swapped."""

from collections.abc import Sequence

from model.corpus.entries import Pair
from model.corpus.find import Corpus
from model.errors import DataError
from model.text.vocabulary import Vocabulary

DIRECTION_PAIRS = 200
"""Only this many pairs at the start of a corpus are checked."""
_MARGIN_WORDS, _MARGIN_SHARE = 5, 0.1
"""The evidence that a refusal needs, set by judgement so that a few foreign words cause none."""


def check_direction(corpus: Corpus, pairs: Sequence[Pair], vocabulary: Vocabulary) -> None:
    """Refuse a corpus if a model knows clearly more of its words with the languages swapped."""
    source, target = corpus.options.source, corpus.options.target
    words = known = known_if_swapped = 0
    for pair in pairs[:DIRECTION_PAIRS]:
        for text, language, other in zip(pair, (source, target), (target, source), strict=True):
            for word in text.split():
                words += 1
                known += vocabulary.cases[language].knows(word)
                known_if_swapped += vocabulary.cases[other].knows(word)
    if known_if_swapped - known > _MARGIN_WORDS + _MARGIN_SHARE * words:
        raise DataError(
            f"{corpus} seems to have {target} where {source} is expected. For a table whose "
            f"first column is {target}, add --columns {target},{source}"
        )
