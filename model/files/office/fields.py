"""Keep the fields of a Word document whole.

A field is a series of runs: a mark `begin`, its instruction, a mark `separate`, the result that
Word last computed, and a mark `end`. Fields nest, and a result may have many paragraphs.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from model.errors import SizeError
from model.files.office.items import Item, Kind
from model.files.splicing import Element
from model.markup.tree import MAX_DEPTH

PROSE_FIELD = re.compile(r"\s*(?:HYPERLINK|TOC)\b", re.IGNORECASE)
"""The fields whose results are translated: the text of a link, and a table of contents."""
_INSTRUCTION_CHARACTERS = 100
"""How much of an instruction is kept, since only its first word matters."""


@dataclass(slots=True)
class _Field:
    start: int
    instruction: str = ""


class Fields:
    """Follows the fields through the paragraphs of a part."""

    def __init__(self) -> None:
        self._unfinished: list[_Field] = []
        """The open fields that are kept whole, the outermost first."""
        self._prose: list[_Field] = []
        """The fields whose results are being read as text."""

    def fold(self, content: Iterable[tuple[Item, Element]]) -> list[Item]:
        """Return a paragraph's items, with each field as an object or as a pair around its text."""
        items: list[Item] = []
        held: list[Item] = []
        began_earlier = bool(self._unfinished)

        def release(kind: Kind, field: _Field | None = None) -> None:
            nonlocal began_earlier
            if began_earlier or not _is_balanced(held):
                kind = Kind.BREAK
            items.extend(_grouped(held, kind, field.start if field else None))
            held.clear()
            began_earlier = False

        for item, element in content:
            mark = element.attributes.get("w:fldCharType")
            if mark == "begin":
                self._unfinished.append(_Field(element.start))
                if len(self._unfinished) + len(self._prose) > MAX_DEPTH:
                    raise SizeError("file", MAX_DEPTH, "fields within each other")
            if not self._unfinished:
                if mark == "end" and self._prose:
                    item.kind, item.pair = Kind.CLOSE, self._prose.pop().start
                items.append(item)
                continue
            held.append(item)
            field, is_outermost = self._unfinished[-1], len(self._unfinished) == 1
            if element.name == "w:instrText":
                field.instruction = (field.instruction + element.text)[:_INSTRUCTION_CHARACTERS]
            elif mark == "separate" and is_outermost and PROSE_FIELD.match(field.instruction):
                self._prose.append(self._unfinished.pop())
                release(Kind.OPEN, field)
            elif mark == "end":
                self._unfinished.pop()
                if is_outermost:  # One without a result, such as an index entry, is invisible.
                    release(Kind.OBJECT if any(member.text for member in held) else Kind.POINT)
        if held:
            release(Kind.BREAK)
        return items


def _grouped(items: Sequence[Item], kind: Kind, pair: int | None) -> list[Item]:
    """Make one item of a field's. A range that has only one end in it is widened to hold it all."""
    counts = Counter(item.pair for item in items)
    before, members, after = [], [], []
    for item in items:
        is_half = kind is not Kind.BREAK and counts[item.pair] == 1
        if is_half and item.kind is Kind.RANGE_START:
            before.append(item)
        elif is_half and item.kind is Kind.RANGE_END:
            after.append(item)
        else:
            members.append(item)
    return [*before, Item.group(kind, members, pair), *after]


def _is_balanced(items: Sequence[Item]) -> bool:
    """Return whether every element that begins or ends among the items does both."""
    depths = [*accumulate((item.kind is Kind.OPEN) - (item.kind is Kind.CLOSE) for item in items)]
    return min(depths) >= 0 and depths[-1] == 0
