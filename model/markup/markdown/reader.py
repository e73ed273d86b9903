"""Read Markdown into a tree, together with the HTML in it."""

import re
from collections.abc import Iterator

from model.errors import SizeError
from model.markup import syntax
from model.markup.chunks import LinkLabels
from model.markup.html import HtmlReader
from model.markup.markdown.front_matter import read_front_matter
from model.markup.markdown.parser import (
    LATER_PREFIX,
    Block,
    Mark,
    MarkType,
    read_blocks,
    read_definitions,
)
from model.markup.templates import add_code, add_value
from model.markup.tree import Role, Tree

_SIGNS = (b"\n", b"- ", b"+ ", b". ", b") ", *(bytes([sign]) for sign in b"*_~`$[]<>|&\\"))
_TITLE = re.compile(
    rb"""\s (?: "((?:[^"\\]|\\.)*+)" | '((?:[^'\\]|\\.)*+)' | \(((?:[^()\\]|\\.)*+)\) )
         \s*+ \)? \Z""",
    re.VERBOSE | re.DOTALL,
)
_NO_TAG = re.compile(rb"<!|<\?(?!php|=)")
"""Comments and their like, which may end later in Markdown than they would in HTML."""
_HEADING_ATTRIBUTES = re.compile(rb"[ \t]\{[ \t]*+[#.:][^{}]*+\}\Z")
_DIRECTIVE = re.compile(
    rb"""(?: :::++ | !!! | \?\?\?\+? ) (?: [ ]?+ [\w{] [^\r\n]*+ | (?=[ ]*+(?:[\r\n]|\Z)) )
       | ===[ ]" [^\r\n]*+ | \[!\w++\][+-]? | \[TOC\] | \[\[_?TOC_?\]\]
       | \{: [^{}\r\n]*+ \} | (?:import|export)[ ][^\r\n]*[ ]from[ ]["'] [^\r\n]*+""",
    re.VERBOSE,
)
"""How a line begins that MkDocs, Docusaurus, Obsidian, kramdown or MDX take as an instruction."""


def read_markdown(tree: Tree) -> LinkLabels:
    return _Reader(tree).read()


class _Reader:
    def __init__(self, tree: Tree) -> None:
        self.tree, self.original = tree, bytes(tree.document)
        self.html = HtmlReader(tree)
        self.implicit_labels: dict[int, bytes] = {}
        self.position = 0
        """How far the current block has been read."""
        self.line_start = 0

    def read(self) -> LinkLabels:
        tree, document = self.tree, self.original
        if sum(map(document.count, _SIGNS)) > tree.limits.signs:
            raise SizeError("text", tree.limits.signs, "line breaks and signs of markup")
        body = read_front_matter(tree)
        definitions = [*read_definitions(document, body)] if b"]:" in document else []
        read = 0
        for block in read_blocks(document, body):
            tree.add(Role.BLOCK, read, block.start)
            read = self._read_block(block)
        tree.add(Role.BLOCK, read, len(document))
        for _, span, has_title in definitions:
            if has_title:
                self._read_title(*span)
        self.html.finish(len(document))
        return LinkLabels(frozenset(label for label, *_ in definitions), self.implicit_labels)

    def _read_block(self, block: Block) -> int:
        """Add a block to the tree, and return where its text ends."""
        for mark in block.marks:
            if mark.type in (MarkType.BREAK, MarkType.WRAP):
                self._blank(mark.start, mark.end)
            elif mark.type in (MarkType.HTML, MarkType.WORD):
                self._blank_prefixes(mark.start, mark.end - 1)
        start, end = block.start, block.end
        if block.syntax is syntax.HTML:
            self.html.read(start, end, begins_block=True)
            return end
        last_text = block.marks[-1].end if block.marks else start
        if block.syntax is syntax.HEADING:
            attributes = _HEADING_ATTRIBUTES.search(self.original, last_text, end)
            end = attributes.start() if attributes else end
        element = self.tree.open("#block", Role.BLOCK, (start, start))
        element.scope = element.scope._replace(syntax=block.syntax, keeps_lines=False)
        self.position = self.line_start = start
        self._read_inline(iter(block.marks), end)
        self.html.close_inside(element, end)
        self.tree.close(end, end)
        return end

    def _read_inline(self, marks: Iterator[Mark], end: int, in_image: bool = False) -> Mark | None:
        """Read up to `end`, or up to the mark that closes the current element and return that."""
        tree = self.tree
        for mark in marks:
            self._read_text(mark.start)
            self.position = mark.end
            match mark.type:
                case MarkType.CLOSE:
                    return mark
                case MarkType.IMAGE if not in_image:
                    self._read_image(mark, marks, end)
                case MarkType.OPEN | MarkType.IMAGE:
                    element = tree.open("#inline", Role.INLINE, (mark.start, mark.end))
                    closing = self._read_element(mark, marks, end, in_image)
                    self.html.close_inside(element, closing.start)
                    tree.close(closing.start, closing.end)
                    if closing.has_title and not in_image:
                        self._read_title(closing.start, closing.end)
                case MarkType.WORD:
                    word = self.original[mark.start : mark.end]
                    backticks = len(word) - len(word.lstrip(b"`"))
                    tree.add_word(mark.start, mark.end, backticks or word.startswith(b"<"))
                case MarkType.HTML if _NO_TAG.match(self.original, mark.start):
                    tree.add(Role.HIDDEN, mark.start, mark.end)
                case MarkType.HTML if not in_image:
                    self.html.read(mark.start, mark.end)
                case MarkType.FOOTNOTE | MarkType.HTML:
                    tree.add(Role.OBJECT, mark.start, mark.end)
                case MarkType.BREAK:
                    tree.add(Role.BLOCK, mark.start, mark.end)
            if mark.type in (MarkType.BREAK, MarkType.WRAP):
                self.line_start = mark.end
        self._read_text(end)
        return None

    def _read_element(self, opening: Mark, marks: Iterator[Mark], end: int, in_image: bool) -> Mark:
        """Read the content of emphasis, a link or an image, and return the mark that closes it."""
        closing = self._read_inline(marks, end, in_image)
        assert closing, "the parser closes whatever it opens"
        if closing.is_label:
            label = self.tree.document[opening.end : closing.start]
            self.implicit_labels[closing.start] = b" ".join(label.split())
        return closing

    def _read_image(self, opening: Mark, marks: Iterator[Mark], end: int) -> None:
        image = self.tree.add(Role.OBJECT, opening.start, opening.end)
        self.tree.open_aside(opening.end, syntax.IMAGE_DESCRIPTION)
        closing = self._read_element(opening, marks, end, in_image=True)
        if closing.is_label:  # The label is added to the bracket if the description changes.
            self.tree.add(Role.STRAY, closing.start, closing.end)
        self.tree.close_aside(closing.end if closing.is_label else closing.start)
        image.content_start = image.content_end = image.end = closing.end
        if closing.has_title:
            self._read_title(closing.start, closing.end)

    def _read_title(self, start: int, end: int) -> None:
        """Have the title translated that ends a link or a definition."""
        self._blank_prefixes(start, end - 1)
        if title := _TITLE.search(self.tree.document, start, end):
            add_value(self.tree, title.span(title.lastindex or 0), syntax.LINK_TITLE)

    def _read_text(self, end: int) -> None:
        """Add what is not prose in the text up to `end`."""
        start = self.position
        if start == self.line_start and (line := _DIRECTIVE.match(self.original, start, end)):
            self.tree.add(Role.BLOCK, *line.span())
            start = line.end()
        add_code(self.tree, start, end)

    def _blank_prefixes(self, start: int, end: int) -> None:
        for prefix in LATER_PREFIX.finditer(self.original, start, end):
            self._blank(*prefix.span())

    def _blank(self, start: int, end: int) -> None:
        """Make spaces of the quotes' marks in a line's prefix, so that they are read as none."""
        if b">" in (prefix := self.original[start:end]):
            if not isinstance(self.tree.document, bytearray):
                self.tree.document = bytearray(self.original)
            self.tree.document[start:end] = prefix.replace(b">", b" ")
