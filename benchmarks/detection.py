"""Measure how often the language detector is right, on both sides of English<TAB>German files.

python benchmarks/detection.py tatoeba.tsv.xz newstest2014.tsv.xz
"""

import argparse
from pathlib import Path

from model.bundle import open_all, shipped
from model.corpus.entries import CorpusOptions
from model.corpus.find import Corpus
from model.routing.detection import Detector

LANGUAGES = "en", "de"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    detector = Detector(bundle.vocabulary() for bundle in open_all(shipped()))
    print(
        "| text | side | texts | right, % | from two words, % | plainly right, % | plainly wrong |"
    )
    print("|---|---|--:|--:|--:|--:|--:|")
    for path in arguments.files:
        corpus = Corpus((path,), CorpusOptions(*LANGUAGES))
        sides = zip(*corpus.pairs, strict=True)
        for language, other, texts in zip(LANGUAGES, LANGUAGES[::-1], sides, strict=True):
            guesses = [detector.rank(text)[0] for text in texts]
            openings = [detector.rank(" ".join(text.split()[:2]))[0] for text in texts]
            counts = (
                sum(guess.language == language for guess in guesses),
                sum(guess.language == language for guess in openings),
                sum(guess.is_plainly(language) for guess in guesses),
            )
            shares = " | ".join(f"{100 * count / len(texts):.2f}" for count in counts)
            wrong = sum(guess.is_plainly(other) for guess in guesses)
            print(f"| {corpus.name} | {language} | {len(texts):,} | {shares} | {wrong} |")


if __name__ == "__main__":
    main()
