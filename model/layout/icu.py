"""Read an ICU message as a whole sentence for each branch, and write its translation as a message.

    You have {n, plural, one {# file} other {# files}}.
    {n, plural, one {Sie haben # Datei.} other {Sie haben # Dateien.}}

The words around a selector move into its branches, and stay there in the translation, since they
may have to agree with the branch or change places with it.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import regex

from model.errors import RequestError, SizeError
from model.layout.icu_sentences import sentences_around
from model.layout.icu_syntax import LITERAL, Count, Node, Selector, check_depth, find_selectors
from model.layout.rewriting import Rewriting
from model.text.spans import Span

MAX_GROWTH, MIN_ROOM = 4, 10_000
"""A text may grow to this many times its length, or by this many characters if that is more.

Set by judgement. Selectors in one sentence multiply, and this bounds the work of a small request.
"""

_SEPARATOR = "\u2029"
"""Stands before and after each variant. It ends a sentence, and no markup takes it for a space."""
_PLACEHOLDER = regex.compile(r"\{num_\d+\}")
_READ_OTHERWISE = regex.compile(
    rf"""
    (?P<doubled> (?<= \p{{L}} ) '' (?= \p{{L}} ) )      # ICU's spelling of one apostrophe
  | {LITERAL}
  | \{{ (?P<name> \w++ ) \}}
    """,
    regex.VERBOSE,
)
_NEEDS_SPELLING = regex.compile(
    rf"""
    (?P<apostrophe> (?<= \p{{L}} ) ' (?= \{{ ) | (?<! [}}'] ) ' \Z ) | {LITERAL}
  | (?P<argument> \{{ [^{{}}]*+ \}} ) | (?P<hash> [#] )
    """,
    regex.VERBOSE,
)


class _Variant(NamedTuple):
    """One way to read a sentence: a branch of each of its selectors, with the words around."""

    syntax: str
    """What comes between the variant before and this one, in the message that is written."""
    innermost: Selector
    parts: list[Span]
    """The spans in the plain text of what it is made of, in order."""


class _Sentence(NamedTuple):
    sent: Span
    plain: Span
    """The span of all its variants, with their separators."""
    variants: list[_Variant]
    closing: str
    """The syntax after the last variant."""


@dataclass(frozen=True, slots=True)
class IcuMessage:
    """A text with ICU selectors, and the plain text that has each variant as a line of its own."""

    plain: str
    _reading: Rewriting
    _sentences: list[_Sentence]
    _counted: dict[str, Selector | str]
    """What each placeholder of ours stands for: a selector's `#`, or its argument as written."""

    def span(self, start: int, end: int) -> Span:
        """Return the span in the text for a span of `plain`."""
        return self._reading.to_old(start, end)

    def restore(self, translated: str) -> Rewriting:
        """Write the translation of `plain` as a message. A sentence that is unchanged is copied."""
        before, after = _separators(self.plain), _separators(translated)
        if len(before) != len(after):
            raise RequestError("text", "has ICU branches, so no term may hold a U+2029")
        moved = dict(zip(before, after, strict=True))
        writing, read = Rewriting(translated), 0
        for sentence in self._sentences:
            start, end = moved[sentence.plain[0]], moved[sentence.plain[1] - 1] + 1
            writing.copy(read, start)
            if translated[start:end] == self.plain[slice(*sentence.plain)]:
                self._copy_sentence(sentence, start, writing)
            else:
                for variant in sentence.variants:
                    span = moved[variant.parts[0][0] - 1] + 1, moved[variant.parts[-1][1]]
                    writing.insert(variant.syntax)
                    self._write_variant(span, variant.innermost, writing)
                writing.insert(sentence.closing)
            read = end
        writing.copy(read, len(translated))
        return writing

    def _copy_sentence(self, sentence: _Sentence, start: int, writing: Rewriting) -> None:
        old_shift, new_shift = start - sentence.plain[0], writing.length - sentence.sent[0]
        for first, last in (part for variant in sentence.variants for part in variant.parts):
            if first < last:
                sent = self.span(first, last)
                new = sent[0] + new_shift, sent[1] + new_shift
                writing.pair((first + old_shift, last + old_shift), new)
        writing.insert(self._reading.old[slice(*sentence.sent)])

    def _write_variant(self, span: Span, innermost: Selector, writing: Rewriting) -> None:
        """Write a branch's content, with its `#`, and quote what would be taken for syntax."""
        read, end = span
        for match in _NEEDS_SPELLING.finditer(writing.old, read, end):
            if match["apostrophe"]:
                spelling = "''"
            elif match["hash"] and innermost.counts:
                spelling = "'#'"
            elif match[0] in self._counted:
                spelling = _spell_count(self._counted[match[0]], innermost)
            else:
                continue
            writing.copy(read, match.start())
            writing.replace(*match.span(), spelling)
            read = match.end()
        writing.copy(read, end)


def read_icu(text: str) -> IcuMessage | None:
    """Expand a text's selectors. Return None if it has none."""
    selectors = find_selectors(text)
    if not selectors:
        return None
    reader, read, sentences = _Reader(text), 0, []
    starts = [selector.start for selector in selectors]
    for start, end in sentences_around(text, selectors):
        reader.plain.copy(read, start)
        inside = selectors[bisect_left(starts, start) : bisect_left(starts, end)]
        sentences.append(reader.read_sentence((start, end), inside))
        read = end
    reader.plain.copy(read, len(text))
    counted = {placeholder: number for number, placeholder in reader.placeholders.items()}
    return IcuMessage(reader.plain.text(), reader.plain, sentences, counted)


def expanded_length(text: str) -> int:
    """Return how many characters there are to translate, once each branch has its sentence."""
    message = read_icu(text)
    return len(message.plain if message else text)


class _Reader:
    """Writes the variants of one sentence after another into the plain text."""

    def __init__(self, text: str) -> None:
        self.plain = Rewriting(text)
        self.placeholders: dict[Selector | str, str] = {}
        """What the model reads for a plural's number: a placeholder that it takes for one."""
        taken = set(_PLACEHOLDER.findall(text))
        self._unused = (name for n in count() if (name := f"{{num_{n}}}") not in taken)
        self._limit = max(MAX_GROWTH * len(text), len(text) + MIN_ROOM)
        self._syntax_length = 0

    def read_sentence(self, span: Span, selectors: Sequence[Selector]) -> _Sentence:
        nodes: list[Node] = []
        read, start = span[0], self.plain.length
        for selector in selectors:
            nodes += (read, selector.start), selector
            read = selector.end
        variants, syntax = [], ""
        for found in _expand([*nodes, (read, span[1])], ()):
            if isinstance(found, _Choice):
                self.plain.insert(_SEPARATOR)
                parts = [part for node in found.nodes for part in self._write(node, found.numbers)]
                variants.append(_Variant(syntax, found.innermost, parts))
                syntax = ""
            else:
                syntax += self.plain.old[slice(*found)]
                self._syntax_length += found[1] - found[0]
            if self.plain.length + self._syntax_length > self._limit:
                raise SizeError("text", self._limit, "characters with its ICU branches written out")
        self.plain.insert(_SEPARATOR)
        return _Sentence(span, (start, self.plain.length), variants, syntax)

    def _write(self, node: Span | Count, numbers: Set[str]) -> Iterator[Span]:
        """Write what the model reads for a node, and yield the span of each part."""
        if isinstance(node, Count):
            yield self._replace(node.at, node.at + 1, self._placeholder(node.selector))
            return
        text, (read, end) = self.plain.old, node
        for match in _READ_OTHERWISE.finditer(text, read, end):
            if match["doubled"] or match["name"] in numbers:
                yield self._replace(read, match.start(), text[read : match.start()])
                stand_in = "'" if match["doubled"] else self._placeholder(match[0])
                yield self._replace(*match.span(), stand_in)
                read = match.end()
        yield self._replace(read, end, text[read:end])

    def _placeholder(self, number: Selector | str) -> str:
        if number not in self.placeholders:
            self.placeholders[number] = next(self._unused)
        return self.placeholders[number]

    def _replace(self, start: int, end: int, new: str) -> Span:
        if new:
            self.plain.replace(start, end, new)
        return self.plain.length - len(new), self.plain.length


@dataclass(frozen=True, slots=True)
class _Choice:
    """The nodes of a sentence in which every selector has been replaced by a branch."""

    nodes: list[Span | Count]
    innermost: Selector
    numbers: Set[str]
    """The names of the arguments that are known to be numbers."""


def _expand(
    nodes: Sequence[Node], path: Sequence[tuple[Selector, int]], depth: int = 0
) -> Iterator[Span | _Choice]:
    """Yield the nested selectors' syntax and their contents, in the order of writing.

    `path` has the branches that were taken so far. A selector that asks the same question again
    gets the same answer, so that no impossible sentence is made.
    """
    check_depth(depth)
    index = next((i for i, node in enumerate(nodes) if isinstance(node, Selector)), None)
    if index is None:
        leaves = [node for node in nodes if not isinstance(node, Selector)]
        yield _Choice(leaves, path[-1][0], {each.name for each, _ in path if each.counts})
        return
    before, selector, after = nodes[:index], nodes[index], nodes[index + 1 :]
    assert isinstance(selector, Selector)
    for earlier, number in path:
        if earlier.question is selector.question:
            content = selector.branches[number].content
            yield from _expand([*before, *content, *after], path, depth + 1)
            return
    for number, branch in enumerate(selector.branches):
        yield branch.opening
        taken = (*path, (selector, number))
        yield from _expand([*before, *branch.content, *after], taken, depth + 1)
    yield selector.closing, selector.end


def _spell_count(selector: Selector | str, innermost: Selector) -> str:
    """Return the spelling of a selector's number. `#` means that of the innermost selector only."""
    if isinstance(selector, str):
        return selector
    if innermost.counts and (selector.name, selector.offset) == (innermost.name, innermost.offset):
        return "#"
    if selector.offset:
        return f"{{{selector.name}, plural, {selector.offset} other {{#}}}}"
    return f"{{{selector.name}, number}}"


def _separators(text: str) -> list[int]:
    return [match.start() for match in regex.finditer(_SEPARATOR, text)]
