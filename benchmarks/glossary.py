"""Measure BLEU with and without a glossary, on sentences whose terms are marked on both sides.

python -m benchmarks.glossary FOLDER    # has glossary-test.tsv.xz: English<TAB>German, terms in <g>
"""

import argparse
import html
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from benchmarks.data import read_rows
from model.bundle import Bundle
from model.options import Options
from model.text.glossary import Glossary
from model.translator import Translator

TERM = re.compile(r'<g id="(\d+)">([^<]*)</g>')


def plain(text: str) -> str:
    return html.unescape(re.sub(r"<[^<>]*>", "", text))


def marked_terms(source: str, target: str) -> list[tuple[str, str]]:
    translations = dict(TERM.findall(target))
    return [
        (plain(term), plain(translations[number]))
        for number, term in TERM.findall(source)
        if number in translations
    ]


def glossary_of(terms: Iterable[tuple[str, str]]) -> Glossary:
    """Return a glossary of `terms`. One that has several translations gets its commonest."""
    return Glossary(dict(entry for entry, _ in reversed(Counter(terms).most_common())))


def report(name: str, outputs: Sequence[str], rows: Sequence[tuple[str, str]]) -> None:
    references = [[plain(target) for _, target in rows]]
    used = [
        term in output
        for output, row in zip(outputs, rows, strict=True)
        for _, term in marked_terms(*row)
    ]
    bleu, chrf = (metric.corpus_score(outputs, references).score for metric in (BLEU(), CHRF()))
    print(f"| {name} | {bleu:.2f} | {chrf:.2f} | {sum(used) / len(used):.1%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--set", choices=["dev", "test"], default="test")
    parser.add_argument("--model", default="en-de")
    arguments = parser.parse_args()
    translator = Translator.load(Bundle.open(arguments.model))
    order = -1 if translator.manifest.source == "de" else 1
    path = arguments.folder / f"glossary-{arguments.set}.tsv.xz"
    rows = [(source, target) for source, target in (row[::order] for row in read_rows(path))]

    def translate(some: Iterable[tuple[str, str]], glossary: Glossary | None) -> list[str]:
        texts = [plain(source) for source, _ in some]
        return [result.text for result in translator.translate(texts, Options(glossary=glossary))]

    print("| Glossary | BLEU | chrF | Marked terms used |\n|---|--:|--:|--:|")
    report("none", translate(rows, None), rows)
    whole = glossary_of(term for row in rows for term in marked_terms(*row))
    report(f"all {len(whole)} terms of the file", translate(rows, whole), rows)
    own = [translate([row], glossary_of(marked_terms(*row)))[0] for row in rows]
    report("each sentence's own terms", own, rows)


if __name__ == "__main__":
    main()
