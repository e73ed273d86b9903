"""Measure the language detector on English<TAB>German files, and on text in other languages.

python benchmarks/detection.py tatoeba.tsv.xz newstest2014.tsv.xz --other en-fr/newstest2013.tsv.xz
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from model.bundle import open_all, shipped
from model.corpus.entries import CorpusOptions
from model.corpus.find import Corpus
from model.routing.models import ModelSet
from model.routing.route import UNKNOWN
from model.routing.router import LanguageRequest, Router

LANGUAGES = "en", "de"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument(
        "--other", nargs="*", type=Path, default=[], help="files whose second column has no model"
    )
    arguments = parser.parse_args()
    router = Router(ModelSet(open_all(shipped())))

    def share(
        texts: Sequence[str], language: str, source: str | None = None, target: str | None = None
    ) -> str:
        """Return the percentage of the texts whose route has this source language."""
        route = router.for_texts(LanguageRequest(source, target))
        return f"{100 * sum(route(text).source == language for text in texts) / len(texts):.2f}"

    print("| text | side | texts | right | from two words | turned away | left as the target |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for path in arguments.files:
        for language, texts in zip(LANGUAGES, sides(path), strict=True):
            openings = [" ".join(text.split()[:2]) for text in texts]
            shares = (
                share(texts, language),
                share(openings, language),
                share(texts, UNKNOWN),
                share(texts, language, target=language),
            )
            print(f"| {path.name} | {language} | {len(texts):,} | {' | '.join(shares)} |")
    for path in arguments.other:
        texts = sides(path)[1]
        detected, named = share(texts, UNKNOWN, target="en"), share(texts, UNKNOWN, source="en")
        print(f"{path.name}: {detected}% are turned away, and {named}% if said to be English")


def sides(path: Path) -> list[Sequence[str]]:
    return [*zip(*Corpus((path,), CorpusOptions(*LANGUAGES)).pairs, strict=True)]


if __name__ == "__main__":
    main()
