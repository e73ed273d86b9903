"""Measure how well links put inline elements back, against a baseline that places by position.

python -m benchmarks.markup DATA [--model en-de]    # NAME.tsv.xz: source<TAB>reference, as XML
python -m benchmarks.markup DATA --given            # onto the references' own words, as /align does
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from html import escape, unescape
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

from sacrebleu.metrics.chrf import CHRF

from benchmarks.data import read_rows
from model.bundle import Bundle
from model.options import Options
from model.translator import Translator

CHRF_METRIC = CHRF()
TAG = re.compile(r"(<[^>]*>)")
WORD = re.compile(r"\w+|\S")
SENTENCE_END = re.compile(r"(?:\A|[.!?:])\W*\Z")

Key = tuple[str, str, int]
"""An element's name and id, and how many with the same came before it."""


@dataclass
class Pool:
    """The content of elements in the references, and in each system's translations."""

    references: list[str] = field(default_factory=list)
    by_links: list[str] = field(default_factory=list)
    by_position: list[str] = field(default_factory=list)
    lines: int = 0
    intact: int = 0

    def __add__(self, other: "Pool") -> "Pool":
        return Pool(*(ours + vars(other)[name] for name, ours in vars(self).items()))


def parse(line: str) -> ElementTree.Element:
    return ElementTree.fromstring(f"<line>{line}</line>")


def structure(element: ElementTree.Element) -> object:
    """Return the tree of tags and attributes, without the text and the order of siblings."""
    return element.tag, sorted(element.attrib.items()), sorted(map(str, map(structure, element)))


def contents(line: str) -> dict[Key, str]:
    """Return the text inside each element."""
    seen: Counter[tuple[str, str]] = Counter()
    found = {}
    for element in list(parse(line).iter())[1:]:
        kind = element.tag, element.get("id", "")
        found[*kind, seen[kind]] = "".join(element.itertext()).strip()
        seen[kind] += 1
    return found


def inline_elements(line: str) -> Iterator[Key]:
    """Yield the elements that have words, but do not both begin and end with a sentence."""
    parts = TAG.split(line)
    keys, opened = iter(contents(line)), []
    for index in range(1, len(parts), 2):
        if not parts[index].startswith("</"):
            opened.append((next(keys), index))
        if parts[index].startswith("</") or parts[index].endswith("/>"):
            key, start = opened.pop()
            before, inside, after = (
                unescape("".join(texts))
                for texts in (
                    parts[:start:2],
                    parts[start + 1 : index : 2],
                    parts[index + 1 :: 2],
                )
            )
            ends = not re.search(r"\w", after) or SENTENCE_END.search(inside)
            if re.search(r"\w", inside) and not (SENTENCE_END.search(before) and ends):
                yield key


def by_position(source: str, translation: str) -> str:
    """Put the source's tags into the text of `translation`, each after the same share of words."""
    parts = TAG.split(source)
    text = unescape(TAG.sub("", translation))
    words = [match.span() for match in WORD.finditer(text)] or [(0, 0)]
    counts = [len(WORD.findall(unescape(piece))) for piece in parts[::2]]
    result, written = "", 0
    for index, tag in enumerate(parts[1::2], 1):
        before = round(sum(counts[:index]) * len(words) / max(sum(counts), 1))
        at = max(written, words[before - 1][1] if before else 0)
        result, written = result + escape(text[written:at], quote=False) + tag, at
    return result + escape(text[written:], quote=False)


def score(pairs: Sequence[Sequence[str]], translations: Sequence[str]) -> Pool:
    pool = Pool(lines=len(pairs))
    for (source, reference), translation in zip(pairs, translations, strict=True):
        same_tags = Counter(TAG.findall(translation)) == Counter(TAG.findall(source))
        pool.intact += same_tags and structure(parse(translation)) == structure(parse(source))
        expected = contents(reference)
        linked, positioned = contents(translation), contents(by_position(source, translation))
        for key in inline_elements(source):
            if key in expected:
                pool.references.append(expected[key])
                pool.by_links.append(linked.get(key, ""))
                pool.by_position.append(positioned[key])
    return pool


def read_pairs(path: Path) -> list[list[str]]:
    return [pair for pair in read_rows(path) if TAG.search(pair[0])]


def without_tags(line: str) -> str:
    return "".join(parse(line).itertext())


def translations_of(translator: Translator, pairs: Sequence[Sequence[str]]) -> list[str]:
    results = translator.translate((source for source, _ in pairs), Options(format="xml"))
    return [result.text for result in results]


def references_with_markup(translator: Translator, pairs: Sequence[Sequence[str]]) -> list[str]:
    """Take the tags off each reference, and have the source's put onto it."""
    given = [(source, without_tags(reference)) for source, reference in pairs]
    texts = [result.text for result in translator.align(given, Options(format="xml"))]
    for (_, reference), text in zip(given, texts, strict=True):
        if without_tags(text) != reference:
            raise SystemExit(f"the given translation was changed: {reference!r} to {text!r}")
    return texts


def exact(texts: Sequence[str], references: Sequence[str]) -> float:
    """Return the percentage of elements that have exactly the reference's words."""
    return 100 * fmean(a == b for a, b in zip(texts, references, strict=True))


def chrf(texts: Sequence[str], references: Sequence[str]) -> float:
    return float(CHRF_METRIC.corpus_score(texts, [references]).score)


def report(name: str, pool: Pool, metric: Callable[[list[str], list[str]], float]) -> None:
    links, position = (metric(each, pool.references) for each in (pool.by_links, pool.by_position))
    print(
        f"{name:16} {pool.lines:6,} {pool.intact:6,} {len(pool.references):8,} "
        f"{position:8.1f} {links:6.1f} {links - position:+6.1f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="en-de")
    parser.add_argument("--given", action="store_true", help="score exact matches, not chrF")
    parser.add_argument("--sets", default="*", help="such as glossary (default: all)")
    arguments = parser.parse_args()
    translator = Translator.load(Bundle.open(arguments.model))
    system, metric = (references_with_markup, exact) if arguments.given else (translations_of, chrf)
    print(f"{'':16}  lines intact elements position  links   gain")
    for part in ("dev", "test"):
        pools = []
        for path in sorted(arguments.data.glob(f"{arguments.sets}-{part}.tsv.xz")):
            pairs = read_pairs(path)
            pools.append(score(pairs, system(translator, pairs)))
            report(path.name.removesuffix(".tsv.xz"), pools[-1], metric)
        if len(pools) > 1:
            report(f"all {part}", sum(pools, Pool()), metric)
    measure = "% exact" if arguments.given else f"chrF {CHRF_METRIC.get_signature()}"
    print(f"model {translator.version}, {measure}")


if __name__ == "__main__":
    main()
