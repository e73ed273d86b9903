"""Make a translation memory of a document and its translation."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

import regex

from model.corpus.entries import Pair
from model.loaded import LoadedModel
from model.pairing.beads import find_beads
from model.pairing.evidence import Evidence, Side
from model.text.sentences import split_lines, split_sentences
from model.text.spans import EMBEDDED
from model.text.tokens import Token
from model.text.vocabulary import Vocabulary

_LIST_MARKER = regex.compile(r"(?:[-–—*•·>]+|\(?\d+[.)]|\d+(?:\.\d+)+\.?)\s+(?=\p{Lu})")
_LETTER = regex.compile(r"\p{L}")


class Block(NamedTuple):
    """Plain text of a document, in which a line break ends a sentence."""

    text: str
    embedded: Mapping[int, str] = {}
    """What each `EMBEDDED` stands for, by its offset."""


class _Sentence(NamedTuple):
    text: str
    spaced: bool
    """Whether a space parts it from the one before, as it does but in Chinese and the like."""
    embedded: Sequence[str]


def pair_documents(
    source: Iterable[Block], target: Iterable[Block], model: LoadedModel
) -> Iterator[Pair]:
    """Yield the sentences that translate each other, in order. An unmatched one is beside ""."""
    vocabulary = model.vocabulary
    sources, source_side = _read(source, model.manifest.source, vocabulary)
    targets, target_side = _read(target, model.manifest.target, vocabulary)
    evidence = Evidence(source_side, target_side, vocabulary, model.shortlist)
    for rows, columns in find_beads(source_side, target_side, evidence):
        yield _pair([sources[i] for i in rows], [targets[j] for j in columns])


def _read(
    blocks: Iterable[Block], language: str, vocabulary: Vocabulary
) -> tuple[list[_Sentence], Side]:
    """Split a document into sentences. What has no letter, such as a page's number, is left out."""
    sentences, cases = [], vocabulary.cases[language]

    def tokenized() -> Iterator[list[Token]]:
        for text, embedded in blocks:
            for line in split_lines(text):
                for tokens in split_sentences(line, language, cases):
                    start, end = tokens[0].start, tokens[-1].end
                    if _LETTER.search(text, start, end):
                        held = [embedded.get(t.start, "") for t in tokens if t.text == EMBEDDED]
                        sentences.append(_Sentence(text[start:end], tokens[0].spaced, held))
                        cases.apply(tokens)
                        yield tokens

    return sentences, Side.of(tokenized(), vocabulary)


def _pair(sources: Sequence[_Sentence], targets: Sequence[_Sentence]) -> Pair:
    """Join each side, without a list marker that both have, and with `{1}` for `EMBEDDED`."""
    source, target = (
        "".join(" " * each.spaced + each.text for each in side).lstrip()
        for side in (sources, targets)
    )
    if (marker := _LIST_MARKER.match(source)) and target.startswith(marker[0]):
        source, target = source[marker.end() :], target[marker.end() :]
    if EMBEDDED not in source + target:
        return source, target
    source_held, target_held = (
        [x for s in side for x in s.embedded] for side in (sources, targets)
    )
    names = (name for number in count(1) if (name := f"{{{number}}}") not in source + target)
    source_names = [next(names) for _ in source_held]
    target_names = _matching_names(dict(zip(source_names, source_held, strict=True)), target_held)
    return _filled(source, source_names), _filled(target, [n or next(names) for n in target_names])


def _matching_names(source: Mapping[str, str], target: Sequence[str]) -> list[str | None]:
    """Name what the target embeds: as the source's equal one, or else as its next unused one."""
    unused: dict[str, list[str]] = {}
    for name, held in reversed([*source.items()]):
        unused.setdefault(held, []).append(name)
    equal = [unused[held].pop() if unused.get(held) else None for held in target]
    taken = set(equal)
    others = (name for name in source if name not in taken)
    return [name or next(others, None) for name in equal]


def _filled(text: str, names: Sequence[str]) -> str:
    parts = text.split(EMBEDDED)
    return "".join(part + name for part, name in zip(parts, [*names, ""], strict=False))
