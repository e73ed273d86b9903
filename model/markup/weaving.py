"""Weave the chunks of a document's markup into the translation of its plain text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise, starmap

from model.layout.breaking import choose_breaks
from model.markup.chunks import LINE_ENDS, TEXTUAL, Chunk, Chunked, ChunkType
from model.markup.placement import Placed, Tag, place_tags
from model.markup.units import Side, UnitLinks, weights_of
from model.results import Alignment, SentencePair
from model.text.spans import EMBEDDED, Span

_LINE_BREAKS_AS_SPACES = str.maketrans("\r\n", "  ")

_Spellings = dict[int, Chunk]
"""Chunks of the source that are written for parts of the translation, by their offsets in it."""


def weave(source: Chunked, translated: str, alignment: Alignment, given: bool) -> list[Chunk]:
    """Return the chunks of a translated document, whose texts make `translated`.

    Sentences that the model left unchanged keep their chunks, and so does the text between
    sentences. A `given` translation is written anew throughout, on its own lines.
    """
    weaver, pairs = _Weaver(source, translated, alignment, given), alignment.sentences
    changed = pairs if given else _changed_sentences(pairs, weaver.plain, translated)
    rewritten = {pair.source_span for pair in changed}
    for pair in pairs:
        weaver.add_sentence(pair, rewrite=pair.source_span in rewritten)
    weaver.add_gap(len(weaver.chunks), len(weaver.plain), len(translated))
    return weaver.woven


def _reads_as(old: str, new: str) -> bool:
    """Return whether a text was copied, though a wrap is read as a space and a bar as a tab."""
    if old == new or len(old) != len(new):
        return old == new
    return all(a == b or b == "\t" or a + b == "\n " for a, b in zip(old, new, strict=True))


def _changed_sentences(
    pairs: Sequence[SentencePair], source: str, target: str
) -> Iterator[SentencePair]:
    """Yield the sentences that the translation changed, and any that touch those.

    Otherwise a bare `<` that ends an unchanged sentence could meet a new letter, and form a tag.
    """
    gaps = (n for n, (a, b) in enumerate(pairwise(pairs), 1) if a.source_span[1] < b.source_span[0])
    for first, last in pairwise([0, *gaps, len(pairs)]):
        touching = pairs[first:last]
        texts = ((source[slice(*p.source_span)], target[slice(*p.target_span)]) for p in touching)
        if not all(starmap(_reads_as, texts)):
            yield from touching


def _cut(chunks: Iterable[Chunk], offsets: Sequence[int]) -> list[Chunk]:
    """Return the chunks, with each text cut at those of the sorted offsets that lie inside it."""
    result: list[Chunk] = []
    start = 0
    for chunk in chunks:
        end = start + len(chunk.text)
        if inside := offsets[bisect_right(offsets, start) : bisect_left(offsets, end)]:
            type = chunk.type if chunk.type is ChunkType.TEXT else ChunkType.NEW
            texts = (chunk.text[a - start : b - start] for a, b in pairwise([start, *inside, end]))
            result += (Chunk(type, text, chunk.scope) for text in texts if text)
        else:
            result.append(chunk)
        start = end
    return result


class _Weaver:
    """Goes through the source's chunks and the translation together, from left to right."""

    def __init__(self, source: Chunked, translated: str, alignment: Alignment, given: bool) -> None:
        edges = [edge for pair in alignment.sentences for edge in pair.source_span]
        self.source, self.chunks = source, _cut(source.chunks, edges)
        self.plain = "".join(chunk.text for chunk in self.chunks)
        self.starts = [*accumulate((len(chunk.text) for chunk in self.chunks), initial=0)]
        """The offset of each chunk in `plain`."""
        self.translated, self.alignment, self.given = translated, alignment, given
        self.weights_of = weights_of(alignment)
        self.woven = self.chunks[:1]
        self.read = 1
        """How many chunks have been dealt with."""
        self.written = 0
        """How many characters of the translation have."""

    def add_sentence(self, pair: SentencePair, rewrite: bool) -> None:
        """Add a sentence, and the gap before it."""
        first, last = self._chunks_of(pair.source_span)
        self.add_gap(first, pair.source_span[0], pair.target_span[0])
        if rewrite:
            self._rewrite(pair, [Tag(self.chunks[n], self.starts[n]) for n in range(first, last)])
        else:
            self.woven += self.chunks[first:last]
        self.read, self.written = last, pair.target_span[1]

    def add_gap(self, last: int, source_end: int, target_end: int) -> None:
        """Add what stands between two sentences: chunks up to `last`, and text up to the ends."""
        chunks = self.chunks[self.read : last]
        old = self.plain[self.starts[self.read] : source_end]
        new = self.translated[self.written : target_end]
        if old == new or (not self.given and _reads_as(old, new)):
            self.woven += chunks
        else:  # The new text goes outside the elements that end and begin here.
            tags = [_unseen(chunk) for chunk in chunks if chunk.type not in TEXTUAL]
            ending = next((n for n, t in enumerate(tags) if t.type is not ChunkType.CLOSE), None)
            placed = [(self.written, tag) for tag in tags[:ending]]
            self._write(placed + [(target_end, tag) for tag in tags[len(placed) :]], target_end, {})
        self.read, self.written = last, target_end

    def _chunks_of(self, span: Span) -> tuple[int, int]:
        """Return the index range of a sentence's chunks, with tags at its edges that pair up."""
        chunks = self.chunks
        first, last = bisect_right(self.starts, span[0]) - 1, bisect_left(self.starts, span[1])
        # In the end, `-lowest` start tags and `depth - lowest` end tags are missing.
        depth = lowest = 0
        for chunk in chunks[first:last]:
            depth += (chunk.type is ChunkType.OPEN) - (chunk.type is ChunkType.CLOSE)
            lowest = min(lowest, depth)

        def reach(indices: range, wanted: ChunkType, missing: int) -> int:
            """Return how many of these chunks it takes to include the missing partners."""
            found = balance = count = 0
            for taken, index in enumerate(indices, 1):
                type = chunks[index].type
                if found == missing or chunks[index].text or type in (ChunkType.FIXED, *LINE_ENDS):
                    break
                if type in (ChunkType.OPEN, ChunkType.CLOSE):
                    balance += 1 if type is wanted else -1
                if balance > found:
                    found, count = balance, taken
            return count

        return (
            first - reach(range(first - 1, self.read - 1, -1), ChunkType.OPEN, -lowest),
            last + reach(range(last, len(chunks)), ChunkType.CLOSE, depth - lowest),
        )

    def _rewrite(self, pair: SentencePair, parts: list[Tag]) -> None:
        """Write a sentence's translation, with its tags where the links put them."""
        tags = [part for part in parts if part.type not in TEXTUAL]
        references: list[Tag] = []
        code: list[Tag] = []
        for part in parts:
            if (
                part.type is ChunkType.REFERENCE
                and part.chunk.text
                and self.source.can_move(part.chunk)
            ):
                (code if self._is_code(part.chunk) else references).append(part)
        embeds = sum(tag.type is ChunkType.EMBEDDED for tag in tags)
        if embeds != self.translated.count(EMBEDDED, *pair.target_span):
            tags = [Tag(_unseen(tag.chunk), tag.at) for tag in tags]
        placed: list[Placed] = []
        spellings = self._repeated_code(code, pair.target_span)
        if tags or references:
            words = self._links_of(pair)
            placed = place_tags(tags, words)
            spellings = _carried_references(references, words) | spellings
            spellings = self._carried_spaces(references, pair.target_span) | spellings
        has_lines = self.translated.find("\n", *pair.target_span) >= 0  # As a memory's entry may.
        if not (self.given or has_lines or any(tag.type in LINE_ENDS for tag in tags)):
            spellings = self._wraps(parts, pair) | spellings
        self._write(placed, pair.target_span[1], spellings)

    def _links_of(self, pair: SentencePair) -> UnitLinks:
        rows, columns, weights = self.weights_of(pair)
        source = [(word.start, word.end) for word in self.alignment.source_words[rows]]
        target = [(word.start, word.end) for word in self.alignment.target_words[columns]]
        return UnitLinks(Side(self.plain, source), Side(self.translated, target), weights)

    def _wraps(self, parts: Sequence[Tag], pair: SentencePair) -> _Spellings:
        """Choose a space of the translation for each line break in a wrapped sentence."""
        wraps = [
            part
            for part in parts
            if part.type is ChunkType.SPACE
            and part.chunk.text
            and self.source.has_line_break(part.chunk)
        ]
        if not wraps:
            return {}
        sentence = pair.source_span, pair.target_span
        offsets = [wrap.at for wrap in wraps]
        places = choose_breaks(self.plain, offsets, self.translated, pair.target_span, [sentence])
        return {
            start: wrap.chunk
            for (start, end), wrap in zip(places, wraps, strict=False)
            if start < end
        }

    def _carried_spaces(self, references: Sequence[Tag], span: Span) -> _Spellings:
        """Spell each no-break space of a translated sentence as the source did: `&nbsp;`."""
        spaces = {c.text: c for c, _ in references if c.text.isspace() and not c.text.isascii()}
        found = (at for at in range(*span) if self.translated[at] in spaces) if spaces else ()
        return {at: spaces[self.translated[at]] for at in found}

    def _is_code(self, reference: Chunk) -> bool:
        """Return whether a reference spells code, and is no entity or escape for a character."""
        is_entity = self.source.document.startswith(b"&", reference.start)
        return not is_entity and reference.end - reference.start > len(r"\*")

    def _repeated_code(self, code: Sequence[Tag], span: Span) -> _Spellings:
        """Find where a given translation repeats the text of each piece of code."""
        spellings: _Spellings = {}
        for chunk, _ in code:
            whole = re.compile(rf"(?<!\w){re.escape(chunk.text)}(?!\w)")
            found = (match.start() for match in whole.finditer(self.translated, *span))
            if (free := next((at for at in found if at not in spellings), None)) is not None:
                spellings[free] = chunk
        return spellings

    def _write(self, placed: Sequence[Placed], end: int, spellings: _Spellings) -> None:
        """Write the translation up to `end`, with the tags at their offsets."""
        offsets = sorted(spellings)
        for wanted, tag in [*placed, (end, None)]:
            at = max(wanted, self.written)
            scope = self.woven[-1].scope
            for offset in offsets[bisect_left(offsets, self.written) : bisect_left(offsets, at)]:
                chunk = spellings[offset]
                fits = self.written <= offset and offset + len(chunk.text) <= at
                if fits and chunk.scope.spells_like(scope):
                    self._write_text(offset, None)
                    self.woven.append(Chunk(chunk.type, chunk.text, scope, chunk.start, chunk.end))
                    self.written += len(chunk.text)
            self._write_text(at, tag)
            if tag:
                self.woven.append(tag.with_text("") if tag.type in LINE_ENDS else tag)
                self.written += len(self.woven[-1].text)

    def _write_text(self, end: int, following: Chunk | None) -> None:
        """Write the translation up to `end`, less the white space that a line's end stands for."""
        previous, text = self.woven[-1], self.translated[self.written : end]
        self.written = end
        if self.source.is_markdown:  # A new line could begin a new block.
            text = text.translate(_LINE_BREAKS_AS_SPACES)
        rest = text.lstrip() if self._stands_for_space(previous) else text
        words = rest.rstrip() if following and self._stands_for_space(following) else rest
        leading, trailing = text[: len(text) - len(rest)], rest[len(words) :]
        if leading:
            self.woven.append(Chunk(ChunkType.SPACE, leading, previous.scope))
        if words or previous.type not in LINE_ENDS:
            self.woven.append(Chunk(ChunkType.NEW, words, previous.scope))
        if trailing:
            self.woven.append(Chunk(ChunkType.SPACE, trailing, previous.scope))

    def _stands_for_space(self, chunk: Chunk) -> bool:
        if chunk.type not in LINE_ENDS:
            return False
        wraps_sentence = not self.given and self.source.is_br(chunk)
        return wraps_sentence or self.source.is_markdown or self.source.has_line_break(chunk)


def _carried_references(references: Sequence[Tag], words: UnitLinks) -> _Spellings:
    """Spell each word that comes through unchanged as it was, such as `caf&eacute;`."""
    by_word: dict[int, _Spellings] = {}
    for chunk, at in references:
        word = words.source.before(at + 1) - 1
        start, end = words.source.units[word]
        if at + len(chunk.text) <= end:
            by_word.setdefault(word, {})[at - start] = chunk
    by_text = {words.source[word]: found for word, found in reversed(by_word.items())}
    return {
        start + at: chunk
        for index, (start, _) in enumerate(words.target.units)
        for at, chunk in by_text.get(words.target[index], {}).items()
    }


def _unseen(chunk: Chunk) -> Chunk:
    """Return an embedded element as a point, for a translation that has no character for it."""
    if chunk.type is not ChunkType.EMBEDDED:
        return chunk
    return Chunk(ChunkType.MARKER, "", chunk.scope, chunk.start, chunk.end)
