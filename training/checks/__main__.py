"""Fit the classifiers of the checks to the shipped models, and write them into the package.

python -m training.checks --pairs apps.tsv flores-dev.tsv newstest2013.tsv \\
    --labelled everyday.tsv apps.tsv newstest2013.tsv

The files are English<TAB>German, and the models must not have been trained on them.
"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path

from model.bundle import open_all, shipped
from model.checks.classifiers import Classifier, Question, save_classifiers
from model.translator import Translator
from training.checks.damage import Pair
from training.checks.examples import Example, Examples
from training.checks.fit import fit_classifier
from training.checks.labels import is_right

_MAX_PAIRS, _MAX_CHARACTERS = 900, 160
"""How many pairs of a file are used, and how long a source. They keep news from outweighing all."""
_HIDDEN_SIZE = 12
"""With a hidden layer, some 3% more of deleted words are named than without."""
_DAMAGED_STRIDE = 4
"""One pair in so many gives a wrong example of each kind, since most translations are right."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", nargs="+", type=Path, required=True, help="right translations")
    parser.add_argument(
        "--labelled", nargs="+", type=Path, required=True, help="what labels.tsv has labels for"
    )
    arguments = parser.parse_args()
    makers = [Examples(Translator.load(bundle)) for bundle in open_all(shipped())]

    # The words come first, since the features of a given pair include their probabilities.
    own, omitted, added = list[Example](), list[Example](), list[Example]()
    rights, wrongs = [], []
    for maker in makers:
        pairs = [pair for path in arguments.pairs for pair in _sample(maker.read(path))]
        intact = maker.align(pairs)
        without_target_word = maker.delete_a_word([*intact, *intact], side=1)
        without_source_word = maker.delete_a_word(intact, side=0)
        without_target_phrase = maker.delete_a_phrase(intact, side=1)
        without_source_phrase = maker.delete_a_phrase(intact, side=0)
        omitted += maker.of_words(intact, [*without_target_word, *without_target_phrase], side=0)
        added += maker.of_words(intact, [*without_source_word, *without_source_phrase], side=1)

        sources = [source for path in arguments.labelled for source, _ in maker.read(path)]
        drafts = [*maker.translate(sources)]
        own += maker.of_own(drafts)
        translations = [(draft.source, draft.text) for draft in drafts]
        rights.append([*intact, *maker.align([pair for pair in translations if is_right(*pair)])])
        damaged = [
            *maker.damage(pairs[::_DAMAGED_STRIDE]),
            *(deletion.pair for deletion in without_target_word[:: 2 * _DAMAGED_STRIDE]),
        ]
        wrongs.append(maker.align(damaged))

    classifiers: dict[Question, Classifier] = {
        "own_is_right": fit_classifier(own),
        "is_omitted": fit_classifier(omitted, _HIDDEN_SIZE),
        "is_added": fit_classifier(added, _HIDDEN_SIZE),
    }
    save_classifiers(classifiers)
    given = [
        example
        for maker, right, wrong in zip(makers, rights, wrongs, strict=True)
        for example in (*maker.of_given(right, True), *maker.of_given(wrong, False))
    ]
    save_classifiers(classifiers | {"given_is_right": fit_classifier(given)})
    print(f"{len(own):,} labelled translations, {len(given):,} pairs, {len(omitted):,} words")


def _sample(pairs: Sequence[Pair]) -> list[Pair]:
    short = [pair for pair in pairs if len(pair[0]) <= _MAX_CHARACTERS]
    return random.Random(1).sample(short, min(len(short), _MAX_PAIRS))


if __name__ == "__main__":
    main()
