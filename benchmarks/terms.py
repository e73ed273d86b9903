"""Count how many of the first terms that are drawn from the GIMP's manual are right.

python benchmarks/terms.py gimp-help.tsv.xz     # English<TAB>German

The labels in `terms.tsv` are model-labelled. An entry is right if its translation is whole and in
its base form, and has the sense, the number and the part of speech of the term in the manual.
"""

import argparse
from collections import Counter
from itertools import islice
from pathlib import Path

from model.bundle import Bundle
from model.corpus import CorpusOptions, read_pairs
from model.loaded import LoadedModel
from model.terms import find_terms

LABELS = Path(__file__).with_suffix(".tsv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", default="en-de")
    parser.add_argument("--first", type=int, default=50)
    arguments = parser.parse_args()
    rows = (line.split("\t") for line in LABELS.read_text(encoding="utf-8").splitlines()[1:])
    labels = {(source, target): label for source, target, label, *_ in rows}
    pairs = [(p.source, p.target) for p in read_pairs([arguments.file], CorpusOptions("en", "de"))]
    model = LoadedModel.load(Bundle.open(arguments.model))
    counts: Counter[str] = Counter()
    for term in islice(find_terms(pairs, model), arguments.first):
        counts[label := labels.get((term.source, term.target), "unlabelled")] += 1
        print(term.source, term.target, label, sep="\t")
    print(", ".join(f"{count} {label}" for label, count in counts.most_common()))


if __name__ == "__main__":
    main()
