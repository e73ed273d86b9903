"""Measure what asking for links adds to the time of a translation, on one core.

    python benchmarks/links_cost.py FILE [--model en-de] [--sentences 300]

FILE is a table with English first. Each way is timed in turn, from text to JSON, and the fastest
of three rounds counts.
"""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter

from model.bundle import Bundle
from model.corpus.entries import CorpusOptions
from model.corpus.find import Corpus
from model.options import Options
from model.results import Result
from model.translator import Translator

_REPLY = TypeAdapter(list[Result])


def seconds(translator: Translator, requests: Sequence[Sequence[str]], options: Options) -> float:
    start = time.perf_counter()
    for texts in requests:
        _REPLY.dump_json(translator.translate(texts, options), exclude_none=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", default="en-de")
    parser.add_argument("--sentences", type=int, default=300)
    arguments = parser.parse_args()
    translator = Translator.load(Bundle.open(arguments.model))
    source, target = translator.manifest.source, translator.manifest.target
    corpus_options = CorpusOptions(
        source, target, sorted((source, target), key=lambda each: each != "en")
    )
    texts = [
        text for text, _ in Corpus((arguments.file,), corpus_options).pairs[: arguments.sentences]
    ]
    for name, requests in (("as one list", [texts]), ("one at a time", [[t] for t in texts])):
        rounds = [
            [seconds(translator, requests, Options(alignment=links)) for links in (False, True)]
            for _ in range(3)
        ]
        plain, linked = (1000 * min(times) / len(texts) for times in zip(*rounds, strict=True))
        print(
            f"{name}: {plain:.2f} ms a sentence, {linked:.2f} with links: {linked / plain - 1:+.0%}"
        )


if __name__ == "__main__":
    main()
