"""BLEU and chrF by sacreBLEU, on the text as a user would receive it; and AER, given gold links."""

from collections.abc import Iterator, Sequence

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from model.bundle import Bundle, RuntimeName, Score
from model.cores import usable_cores
from model.errors import DataError, SizeError
from model.options import Options
from model.text.pairs import GIVEN_WORD
from model.translator import Translator
from training.aer import accuracy, find_links
from training.corpus import Corpus, Pair, check_directions

_UNSPACED = ("ja", "zh", "th")


def evaluate_corpora(
    bundle: Bundle, runtime: RuntimeName, corpora: Sequence[Corpus], options: Options
) -> Iterator[Score]:
    translator = Translator.load(bundle, runtime)
    sets = [(corpus, [pair for pair in corpus.pairs if any(pair)]) for corpus in corpora]
    for corpus, pairs in sets:
        if not pairs:
            raise DataError(f"{corpus} has no pairs to score")
        _check_links(corpus)
    check_directions(corpora, translator.vocabulary)
    for corpus, pairs in sets:
        engine = f"{runtime} {bundle.manifest.graphs[runtime]}"
        yield from evaluate(translator, pairs, corpus.name, engine, options, usable_cores())
        if corpus.linked:
            yield _score_links(translator, corpus, engine)


def _check_links(corpus: Corpus) -> None:
    for number, pair, gold in corpus.linked:
        sources, targets = (len(GIVEN_WORD.findall(side)) for side in pair)
        if gold and any(i >= sources or j >= targets for i, j in gold.possible):
            raise DataError(
                f"{corpus}, line {number}: a link is beyond the last word. Links count the words "
                "between spaces from 0, with the first column's index first"
            )


def _score_links(translator: Translator, corpus: Corpus, engine: str) -> Score:
    try:
        found = find_links(translator, corpus.pairs, usable_cores())
    except SizeError as error:
        raise DataError(f"{corpus} has a side that {error}") from error
    aer, precision, recall = accuracy(found, [row.gold for row in corpus.linked if row.gold])
    return Score(
        data=corpus.name,
        metric="AER",
        value=round(aer, 2),
        signature=f"pairs:{len(found)}|precision:{precision:.1f}|recall:{recall:.1f}",
        decoding=f"{engine}, forced",
    )


def evaluate(
    translator: Translator,
    pairs: Sequence[Pair],
    data: str,
    engine: str,
    options: Options,
    threads: int = 1,
) -> list[Score]:
    """BLEU, then chrF. `data` and `engine` name what was translated and what ran the model."""
    sources, references = zip(*pairs, strict=True)
    outputs = [result.text for result in translator.translate(sources, options, threads)]
    bleu = BLEU(tokenize="char" if translator.manifest.target in _UNSPACED else "13a")
    return [
        Score(
            data=data,
            metric=name,
            value=round(metric.corpus_score(outputs, [references]).score, 2),
            signature=str(metric.get_signature()),
            decoding=f"{engine}, beam {options.beam_size}",
        )
        for name, metric in (("BLEU", bleu), ("chrF", CHRF()))
    ]
