"""What hints add to a source and to BLEU, and how well a model obeys `formality`.

python -m benchmarks.hints everyday.tsv.xz newstest2013.tsv.xz    # English<TAB>German
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from sacrebleu.metrics.bleu import BLEU

from benchmarks.data import read_rows
from model.bundle import Bundle
from model.corpus.entries import CorpusOptions, Pair
from model.options import Options
from model.text.annotations.formality import Formality, forms_of_address
from model.text.annotations.markers import without_annotations
from model.translator import Translator
from training.data.encoding import encode_pairs
from training.data.formality import Labeller


def read_pairs(path: Path) -> list[Pair]:
    return [(english, german) for english, german in read_rows(path)]


def translate(translator: Translator, pairs: Sequence[Pair], options: Options) -> list[str]:
    return [each.text for each in translator.translate([text for text, _ in pairs], options)]


def report_hints(bundle: Bundle, name: str, pairs: Sequence[Pair]) -> None:
    """Print how much annotations lengthen the sources, and BLEU with hints and without."""
    hinted, bare = Translator.load(bundle), Translator.load(bundle)
    bare.vocabulary.hinter = None
    languages = CorpusOptions(bundle.manifest.source, bundle.manifest.target)
    sources = encode_pairs(((p, 1.0) for p in pairs), languages, hinted.vocabulary, {}, "").source
    growth = len(sources.pieces) / sum(len(without_annotations(each)) for each in sources) - 1
    references = [[reference for _, reference in pairs]]
    scores = (
        BLEU().corpus_score(translate(t, pairs, Options()), references) for t in (bare, hinted)
    )
    print(
        f"| {bundle.manifest.name} | {name} | {growth:.1%} |", *(f"{s.score:.1f} |" for s in scores)
    )


def report_formality(bundle: Bundle, pairs: Sequence[Pair]) -> None:
    """Print, for the pairs whose reference addresses the reader, what each marker gives."""
    translator = Translator.load(bundle)
    labeller = Labeller(pairs, "en", translator.vocabulary.cases["de"])
    addressed = [pair for pair in pairs if len(labeller.possible(pair)) == 1]
    for formality in get_args(Formality):
        outputs = translate(translator, addressed, Options(formality=formality))
        found = [
            labeller.possible((p[0], text)) for p, text in zip(addressed, outputs, strict=True)
        ]
        shown, neutral = found.count([formality]), sum(len(each) == 2 for each in found)
        both = sum(len(forms_of_address(text)) == 2 for text in outputs)
        wrong = len(addressed) - shown - neutral
        print(f"| {formality} | {len(addressed)} | {shown} | {neutral} | {wrong} | {both} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="formality is measured on the first")
    parser.add_argument("--models", nargs=2, default=["en-de", "de-en"])
    arguments = parser.parse_args()
    into_german, into_english = map(Bundle.open, arguments.models)
    print("| Asked for | Sentences | That form | No address | The other form | Both |")
    report_formality(into_german, read_pairs(arguments.files[0]))
    print("\n| Model | Text | Sources grow by | BLEU without hints | With |")
    for path in arguments.files:
        name, pairs = path.name.partition(".")[0], read_pairs(path)
        report_hints(into_german, name, pairs)
        report_hints(into_english, name, [(german, english) for english, german in pairs])


if __name__ == "__main__":
    main()
