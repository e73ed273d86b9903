"""Read a document as plain text, and write it again with that text translated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Literal

from model.markup.chunks import Chunk, Chunked, ChunkType, body_length, decode, encode, text_length
from model.markup.flatten import flatten
from model.markup.tree import NO_LIMITS, SizeLimits, TagRules, Tree
from model.markup.weaving import weave
from model.markup.writing import Offsets, Writer
from model.results import Alignment
from model.text.spans import Span

MarkupFormat = Literal["html", "xml", "markdown"]

_NO_RULES = TagRules()


@dataclass(frozen=True, slots=True)
class Restored:
    """A translated document."""

    text: str
    _offsets: Offsets

    def span(self, start: int, end: int) -> Span:
        """Return the span in `text` for a span of the plain translation."""
        return self._offsets.span(start, end)


@dataclass(frozen=True)
class Markup:
    """A document, and the plain text that was read from it."""

    text: str
    _chunked: Chunked
    _format: MarkupFormat
    _rules: TagRules
    _given: bool
    _languages: tuple[str, str] | None = None

    @cached_property
    def plain(self) -> str:
        """The text to translate: a line for each block, and then for each visible attribute.

        It has `EMBEDDED` for what is kept, unless the translation is given.
        """
        return "".join(chunk.text for chunk in self._chunked.chunks)

    @property
    def kept_line_breaks(self) -> set[int]:
        """The offsets of the line ends in `plain` that may only wrap a sentence."""
        chunks = self._chunked.chunks
        offsets = accumulate((len(chunk.text) for chunk in chunks), initial=0)
        placed = zip(offsets, chunks, strict=False)
        return {at for at, chunk in placed if chunk.text == "\n" and self._may_wrap(chunk)}

    def _may_wrap(self, line_end: Chunk) -> bool:
        """Return whether a line ends in one kept line break, or in HTML's `br` and nothing else."""
        if line_end.type is ChunkType.SPACE:
            return True
        breaks_lines = self._format == "html" and "br" not in map(str.lower, self._rules.splitting)
        return breaks_lines and self._chunked.is_br(line_end)

    @property
    def marks_languages(self) -> bool:
        """Whether it has `lang` attributes, so that `between` makes a difference."""
        return bool(self._chunked.language_marks)

    def between(self, source: str, target: str) -> "Markup":
        """Return the document as it is read for translation in one direction.

        What is marked as a third language is kept, and the source's marks will name the target.
        """
        chunked = self._chunked
        if not self._given and any(
            m.language not in (None, source) for m in chunked.language_marks
        ):
            chunked = read_chunks(chunked.document, self._format, self._rules, language=source)
        return replace(self, _chunked=chunked, _languages=(source, target))

    def span(self, start: int, end: int) -> Span:
        """Return the span in `text` for a span of `plain`."""
        return self._offsets.span(start, end)

    def restore(self, translated: str, alignment: Alignment) -> Restored:
        """Put the markup around `translated`, the translation of `plain`."""
        chunks = weave(self._chunked, translated, alignment, self._given)
        return self._write(chunks, self._languages)

    @cached_property
    def _offsets(self) -> Offsets:
        return self._write(self._chunked.chunks, None)._offsets

    def _write(self, chunks: Sequence[Chunk], languages: tuple[str, str] | None) -> Restored:
        writer = Writer(self._chunked, languages)
        body = chunks[: body_length(chunks)]
        document = writer.write(body, chunks[len(body) :], text_length(body))
        return Restored(decode(document), writer.offsets())


def read_markup(
    text: str, format: MarkupFormat, rules: TagRules = _NO_RULES, given: bool = False
) -> Markup:
    """Parse a document or a fragment. Raise a `RequestError` for XML that is not well-formed.

    With `given`, the markup is for someone else's translation of all the text that a reader sees.
    """
    return Markup(text, read_chunks(encode(text), format, rules, given=given), format, rules, given)


def read_chunks(
    document: bytes,
    format: MarkupFormat,
    rules: TagRules = _NO_RULES,
    *,
    language: str | None = None,
    given: bool = False,
    limits: SizeLimits = NO_LIMITS,
) -> Chunked:
    """Parse a document in UTF-8, and flatten it."""
    # Imported late, so that training needs no HTML parser.
    from model.markup.html import read_html
    from model.markup.markdown.reader import read_markdown
    from model.markup.xml import read_xml

    tree, labels = Tree(document, rules, language, given, limits), None
    if format == "markdown":
        labels = read_markdown(tree)
    elif format == "html":
        read_html(tree)
    else:
        read_xml(tree)
    return Chunked(document, flatten(tree), tree.language_marks, labels)
