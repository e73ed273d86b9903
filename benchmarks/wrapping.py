"""Measure how many wraps are joined, and how many breaks between separate lines are joined wrongly.

python benchmarks/wrapping.py newstest2013.tsv.xz --lines newstest2013.tsv.xz labels.tsv.xz

The files have English<TAB>German. The first is made into paragraphs and wrapped at several widths.
"""

import argparse
import random
import textwrap
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from model.bundle import Bundle
from model.corpus.entries import CorpusOptions
from model.corpus.find import Corpus
from model.layout.lines import read_lines
from model.layout.wrapping import find_wraps
from model.text.case import TrueCaser

LANGUAGES = "en", "de"
WIDTHS = 30, 40, 60, 72, 100
MAX_SENTENCES = 4
"""In a paragraph. Short ones are the hardest, since they show little of their margin."""
RAGGED = 0.2
"""How far short of the margin a line may end in the ragged paragraphs, as if wrapped by hand."""
EXCERPT_LINES = 3
MAX_LINES = 3_000

STYLES: dict[str, Callable[[str], str]] = {
    "as it is": str,
    "lower case": str.lower,
    "no stops": lambda line: line.rstrip('.!?"“” '),
    "neither": lambda line: line.lower().rstrip('.!?"“” '),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prose", type=Path, metavar="FILE")
    parser.add_argument("--lines", nargs="*", type=Path, default=[], metavar="FILE")
    arguments = parser.parse_args()
    cases = Bundle.open("en-de").vocabulary().cases

    print("Breaks inside a sentence that are joined, %\n")
    print(f"| Language | {' | '.join(map(str, WIDTHS))} | 72, ragged | 72, lower case |")
    for language, sentences in sides(arguments.prose):
        texts = [*paragraphs(sentences)]
        shares = [joined(texts, width, cases[language]) for width in WIDTHS]
        shares.append(joined(texts, 72, cases[language], RAGGED))
        shares.append(joined([[*map(str.lower, text)] for text in texts], 72, cases[language]))
        print(f"| {language} | {' | '.join(f'{share:.1f}' for share in shares)} |")

    print(f"\nBreaks wrongly joined, %: in the whole file (in texts of {EXCERPT_LINES} lines)\n")
    print(f"| File | Language | {' | '.join(STYLES)} |")
    for path in arguments.lines:
        for language, lines in sides(path):
            cells = []
            for style in STYLES.values():
                styled = [*map(style, lines)]
                whole = wrongly_joined(styled, len(styled), cases[language])
                excerpts = wrongly_joined(styled, EXCERPT_LINES, cases[language])
                cells.append(f"{whole:.2f} ({excerpts:.2f})")
            print(f"| {path.name} | {language} | {' | '.join(cells)} |")


def sides(path: Path) -> Iterator[tuple[str, list[str]]]:
    """Yield each language with a run of lines from the middle of a file."""
    pairs = [*Corpus((path,), CorpusOptions(*LANGUAGES)).pairs]
    first = max(len(pairs) - MAX_LINES, 0) // 2
    for side, language in enumerate(LANGUAGES):
        yield language, [pair[side] for pair in pairs[first : first + MAX_LINES]]


def paragraphs(sentences: Sequence[str]) -> Iterator[list[str]]:
    """Yield runs of sentences. Those without a final stop are headlines, and are left out."""
    rng = random.Random(0)
    left = [sentence for sentence in reversed(sentences) if sentence.rstrip('"“”)')[-1] in ".!?"]
    while left:
        yield [left.pop() for _ in range(min(rng.randint(1, MAX_SENTENCES), len(left)))]


def wrap(text: str, width: int, ragged: float, rng: random.Random) -> Iterator[str]:
    while text:
        margin = round(width * (1 - ragged * rng.random()))
        line = textwrap.wrap(text[: 3 * width], margin, break_long_words=False)[0]
        yield line
        text = text[len(line) :].lstrip(" ")


def joined(texts: Sequence[list[str]], width: int, cases: TrueCaser, ragged: float = 0) -> float:
    """Return the percentage of the breaks inside a sentence that are joined."""
    rng, found = random.Random(0), []
    for sentences in texts:
        lines = [*wrap(" ".join(sentences), width, ragged, rng)]
        for line, is_wrap in zip(lines[:-1], wraps_of(lines, cases), strict=True):
            if not any(line.endswith(sentence[-len(line) :]) for sentence in sentences):
                found.append(is_wrap)
    return 100 * sum(found) / len(found)


def wrongly_joined(lines: Sequence[str], size: int, cases: TrueCaser) -> float:
    """Return the percentage of the breaks that are joined, in texts of `size` lines."""
    texts = (lines[start : start + size] for start in range(0, len(lines), size))
    found = [is_wrap for text in texts for is_wrap in wraps_of(text, cases)]
    return 100 * sum(found) / len(found)


def wraps_of(lines: Sequence[str], cases: TrueCaser) -> list[bool]:
    return find_wraps([*read_lines("\n".join(lines))], lambda: cases)[:-1]


if __name__ == "__main__":
    main()
