"""Send a text with inline tags through the pipeline as XML, and get the tags back as they were.

The tags of software strings, subtitles and XLIFF are spelled in many ways, such as `<0>`,
`<c.loud>`, `&lt;b&gt;` and `<bx id="1"/>`. Each is replaced by a numbered element, its *stand-in*,
which the links place in the translation.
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
_RULES = TagRules(
    ignore=frozenset(["kept"]), splitting=frozenset(["block"]), non_splitting=frozenset(["inline"])
)

_NAME = re.compile(r"(?:<|&lt;)(/?)([\w:-]*)")
_STAND_IN = re.compile(r'<(?:(/)\w+|char n="(\d+)"/|\w+ n="(\d+)"[^>]*)>')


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
    """What pairs a start with its end."""
    role: Literal["start", "end", "alone"]
    is_ordered: bool = False
    """Whether it must keep its order among the others that must, as `%s` does."""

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
        stand_ins = (_stand_in(tag, f'n="{index}"{space}') for index, tag in enumerate(self.tags))
        return Segment(self._interleave(_as_xml, stand_ins), location, "xml", _RULES)

    def with_translation(self, translation: str) -> "TaggedText":
        """Return the text and the tags of the translation of `segment`."""
        if not self.tags:
            return TaggedText(translation)
        ends, parts, offsets, order = self._ends(), [], [], []
        unclosed: list[int] = []
        read = length = 0
        for match in _STAND_IN.finditer(translation):
            is_end, character, number = match.groups()
            parts.append(unescape(translation[read : match.start()]))
            if character:
                parts[-1] += chr(int(character))
            read, length = match.end(), length + len(parts[-1])
            if not character:
                offsets.append(length)
                order.append(index := ends[unclosed.pop()] if is_end else int(number))
                if index in ends:
                    unclosed.append(index)
        ordered = [index for index in order if self.tags[index].is_ordered]
        if ordered != sorted(ordered):
            order.sort()  # The places stay where the links put them, and are filled in order.
        tags = [self.tags[index]._replace(at=at) for index, at in zip(order, offsets, strict=True)]
        return TaggedText("".join(parts) + unescape(translation[read:]), tags)

    def write(self, spell: Callable[[str], str] = str) -> str:
        """Return the text with its tags. `spell` escapes each stretch between them."""
        return self._interleave(spell, (tag.spelling for tag in self.tags))

    def _interleave(self, spell: Callable[[str], str], tags: Iterator[str]) -> str:
        cuts = pairwise([0, *(tag.at for tag in self.tags), len(self.text)])
        return "".join(spell(self.text[start:end]) + next(tags, "") for start, end in cuts)

    def _ends(self) -> dict[int, int]:
        """Map the index of each start tag to that of its end tag."""
        ends, unclosed = {}, []
        for index, tag in enumerate(self.tags):
            if tag.role == "start":
                unclosed.append(index)
            elif tag.role == "end":
                ends[unclosed.pop()] = index
        return ends


def _stand_in(tag: Tag, attributes: str) -> str:
    name = "block" if tag.is_block else "kept" if _KEPT.fullmatch(tag.name) else "inline"
    if tag.role == "end":
        return f"</{name}>"
    return f"<{name} {attributes}{'/' if tag.role == 'alone' else ''}>"


def _as_xml(text: str) -> str:
    return NOT_XML.sub(lambda match: f'<char n="{ord(match[0])}"/>', escape(text))
