"""A string or a subtitle with inline tags, which go through the pipeline as XML.

Such tags only look like markup: `<0>`, `<c.loud>` and `&lt;b&gt;` are all in use. So each is sent
as an element of ours, which the links place, and comes back in its own spelling.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple
from xml.sax.saxutils import escape, unescape

from model.errors import SizeError
from model.files.base import MAX_CHARACTERS, Segment
from model.files.splicing import NOT_XML
from model.markup import TagRules

MAX_NESTING = 40
"""Deeper tags are not paired. It keeps the XML well within its limit of depth."""
MAX_TAGS, MAX_WRITTEN_CHARACTERS = 200_000, 3 * MAX_CHARACTERS
"""Of the texts of one file. Set by judgement, to bound the memory that reading them takes."""

_BLOCKS = re.compile("[bh]r|div|h[1-6]|li|[ou]l|p|table|t[dhr]")
"""The elements that end a sentence."""
_KEPT = re.compile("code|kbd|pre|rt|samp|tt|var|xliff:g")
"""The elements whose content is not translated."""
_RULES = TagRules(ignore=frozenset(["kept"]), splitting=frozenset(["block"]))

_NAME = re.compile(r"(?:<|&lt;)(/?)([\w:-]*)")
_OUR_TAG = re.compile(r'<(?:(/)\w+|char n="(\d+)"/|\w+ n="(\d+)"[^>]*)>')


@dataclass(slots=True)
class SizeCheck:
    """Counts a file's texts before their tags are read, and refuses a file with too much."""

    characters: int = 0
    tags: int = 0

    def add(self, written: str) -> None:
        self.characters += len(written)
        self.tags += sum(map(written.count, ("<", "&lt;", "{\\")))
        if self.characters > MAX_WRITTEN_CHARACTERS:
            raise SizeError("file", MAX_WRITTEN_CHARACTERS, "characters with their tags")
        if self.tags > MAX_TAGS:
            raise SizeError("file", MAX_TAGS, "tags")


class Tag(NamedTuple):
    at: int
    """Its offset in the text, where it takes no room."""
    spelling: str
    name: str
    role: Literal["start", "end", "alone"]

    @classmethod
    def read(cls, at: int, spelling: str) -> "Tag":
        """Return a tag that has yet to be paired."""
        match = _NAME.match(spelling)
        if not (match and match[2]) or spelling.endswith(("/>", "/&gt;")):
            return cls(at, spelling, match[2].lower() if match else "", "alone")
        return cls(at, spelling, match[2].lower(), "end" if match[1] else "start")

    @property
    def is_block(self) -> bool:
        return bool(_BLOCKS.fullmatch(self.name))


def paired(tags: Sequence[Tag]) -> list[Tag]:
    """Return the tags, with each that has no properly nested partner standing alone."""
    result = [tag._replace(role="alone") for tag in tags]
    unclosed: list[int] = []
    for index, tag in enumerate(tags):
        if tag.role == "start" and len(unclosed) < MAX_NESTING:
            unclosed.append(index)
        elif tag.role == "end" and any(tags[start].name == tag.name for start in unclosed):
            while tags[start := unclosed.pop()].name != tag.name:
                pass
            result[start], result[index] = tags[start], tag
    return result


@dataclass(frozen=True, slots=True)
class TaggedText:
    text: str
    tags: Sequence[Tag] = ()
    """In order, and `paired`."""

    def segment(self, location: str) -> Segment:
        """Return the segment to translate. Without tags it is plain text, which needs no links."""
        if not self.tags:
            return Segment(self.text, location)
        space = ' xml:space="preserve"' if re.search(r"[\t\n\r]|  ", self.text) else ""
        ours = (_our_tag(tag, f'n="{index}"{space}') for index, tag in enumerate(self.tags))
        return Segment(self._interleave(_as_xml, ours), location, "xml", _RULES)

    def with_translation(self, translation: str) -> "TaggedText":
        """Return the text and the tags of the translation of `segment`."""
        if not self.tags:
            return TaggedText(translation)
        ends, parts, tags = self._end_tags(), [], []
        unclosed: list[int] = []
        read = length = 0
        for match in _OUR_TAG.finditer(translation):
            is_end, character, number = match.groups()
            parts.append(unescape(translation[read : match.start()]))
            if character:
                parts[-1] += chr(int(character))
            read, length = match.end(), length + len(parts[-1])
            if is_end:
                tags.append(ends[unclosed.pop()]._replace(at=length))
            elif number:
                tags.append(self.tags[int(number)]._replace(at=length))
                if tags[-1].role == "start":
                    unclosed.append(int(number))
        return TaggedText("".join(parts) + unescape(translation[read:]), tags)

    def write(self, spell: Callable[[str], str] = str) -> str:
        """Return the text with its tags. `spell` escapes each stretch between them."""
        return self._interleave(spell, (tag.spelling for tag in self.tags))

    def _interleave(self, spell: Callable[[str], str], tags: Iterator[str]) -> str:
        cuts = pairwise([0, *(tag.at for tag in self.tags), len(self.text)])
        return "".join(spell(self.text[start:end]) + next(tags, "") for start, end in cuts)

    def _end_tags(self) -> dict[int, Tag]:
        """Return the end tag for the index of each start tag."""
        ends, unclosed = {}, []
        for index, tag in enumerate(self.tags):
            if tag.role == "start":
                unclosed.append(index)
            elif tag.role == "end":
                ends[unclosed.pop()] = tag
        return ends


def _our_tag(tag: Tag, attributes: str) -> str:
    name = "block" if tag.is_block else "kept" if _KEPT.fullmatch(tag.name) else "inline"
    if tag.role == "end":
        return f"</{name}>"
    return f"<{name} {attributes}{'/' if tag.role == 'alone' else ''}>"


def _as_xml(text: str) -> str:
    return NOT_XML.sub(lambda match: f'<char n="{ord(match[0])}"/>', escape(text))
