"""Score a model by sacreBLEU's BLEU and chrF on its final text, and by AER on gold links."""

from collections.abc import Iterator, Sequence

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from model.bundle import Score
from model.corpus.entries import Pair
from model.corpus.find import Corpus
from model.errors import DataError, SizeError
from model.options import Options
from model.system.cores import usable_cores
from model.text.pairs import GIVEN_WORD
from model.translator import Translator
from training.corpus.direction import check_direction
from training.evaluation.aer import accuracy, find_links

_UNSPACED = ("ja", "zh", "th")
"""The languages whose BLEU is counted over characters."""


def evaluate_corpora(
    translator: Translator, engine: str, corpora: Sequence[Corpus], options: Options
) -> Iterator[Score]:
    """Check all the corpora, and then yield the scores of each. `engine` names the runtime."""
    sets = [(corpus, [pair for pair in corpus.pairs if any(pair)]) for corpus in corpora]
    for corpus, pairs in sets:
        if not pairs:
            raise DataError(f"{corpus} has no pairs to score")
        _check_links(corpus)
        check_direction(corpus, pairs, translator.vocabulary)
    for corpus, pairs in sets:
        texts = translate_all(translator, pairs, options, usable_cores())
        decoding = f"{engine}, beam {options.beam_size}"
        yield from score_texts(texts, pairs, translator.manifest.target, corpus.name, decoding)
        if any(entry.gold for entry in corpus.entries):
            yield _score_links(translator, corpus, engine)


def _check_links(corpus: Corpus) -> None:
    for pair, _, number, _, gold in corpus.entries:
        sources, targets = (len(GIVEN_WORD.findall(side)) for side in pair)
        if gold and any(i >= sources or j >= targets for i, j in gold.possible):
            raise DataError(
                f"{corpus}, line {number}: a link is beyond the last word. Links count the words "
                "between spaces from 0, with the first column's index first"
            )


def _score_links(translator: Translator, corpus: Corpus, engine: str) -> Score:
    linked = [(entry.pair, entry.gold) for entry in corpus.entries if entry.gold]
    try:
        found = find_links(translator, [pair for pair, _ in linked], usable_cores())
    except SizeError as error:
        raise DataError(f"{corpus} has a side that {error}") from error
    aer, precision, recall = accuracy(found, [gold for _, gold in linked])
    return Score(
        data=corpus.name,
        metric="AER",
        value=round(aer, 2),
        signature=f"pairs:{len(found)}|precision:{precision:.1f}|recall:{recall:.1f}",
        decoding=f"{engine}, forced",
    )


def translate_all(
    translator: Translator, pairs: Sequence[Pair], options: Options, threads: int = 1
) -> list[str]:
    return [each.text for each in translator.translate((s for s, _ in pairs), options, threads)]


def score_texts(
    outputs: Sequence[str], pairs: Sequence[Pair], language: str, data: str, decoding: str
) -> list[Score]:
    """Return BLEU and then chrF. `data` and `decoding` name what was translated, and how."""
    references = [reference for _, reference in pairs]
    bleu = BLEU(tokenize="char" if language in _UNSPACED else "13a", force=True)
    return [
        Score(
            data=data,
            metric=name,
            value=round(metric.corpus_score(outputs, [references]).score, 2),
            signature=str(metric.get_signature()),
            decoding=decoding,
        )
        for name, metric in (("BLEU", bleu), ("chrF", CHRF()))
    ]
