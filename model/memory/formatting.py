"""Take the formatting tags off an entry, and make a document's own tags follow them.

A document's tags are placed by the links. An approved translation says where they belong, so the
links are made to agree with it.
"""

from dataclasses import dataclass, replace

import numpy as np
import regex

from model.decoding.jobs import Hypothesis, PieceLinks
from model.memory.template import Template, ValueKind, unescaped
from model.text.pairs import GivenPair
from model.text.tokens import tokenize

_TAG_NAME = regex.compile(r".(/?)([\w:.-]+)")
_ADDED_WEIGHT = 0.3
"""The weight of a link that is added for the formatting alone. It is the least that a link has."""


@dataclass(frozen=True, slots=True)
class Unformatted:
    """A text without its paired tags and character references, as a parsed document has it."""

    text: str
    tags: list[str]
    """For each character, the start tag of the innermost element around it, or ""."""

    @classmethod
    def of(cls, text: str) -> "Unformatted":
        found = (value for value in Template.of(text).values if value.kind is ValueKind.TAG)
        tags = [(tag, m[1], m[2]) for tag in found if (m := _TAG_NAME.match(tag.text))]
        paired = {name for _, closes, name in tags if closes}
        parts, opened, read = [], [""], 0
        for tag, closes, name in tags:
            if name in paired or name.lower() == "br":
                parts.append((unescaped(text[read : tag.start]), opened[-1]))
                read = tag.end
                if name not in paired:
                    parts.append((" ", opened[-1]))
                elif not closes:
                    opened.append(tag.text)
                elif len(opened) > 1:
                    opened.pop()
        parts.append((unescaped(text[read:]), opened[-1]))
        return cls("".join(part for part, _ in parts), [tag for part, tag in parts for _ in part])

    def token_tags(self) -> list[str]:
        return [self.tags[token.start] for token in tokenize(self.text)]


Formatting = tuple[Unformatted, Unformatted]
"""The source and the translation of an entry."""


def follow_formatting(forced: Hypothesis, pair: GivenPair, formatting: Formatting) -> Hypothesis:
    """Return the hypothesis with each target word linked to words of its own element, and no other.

    The entry's `formatting` is carried over token by token, since the values may have changed.
    """
    source_tags, target_tags = (side.token_tags() for side in formatting)
    counts = len(pair.source.tokens), len(pair.target.tokens)
    shared = set(source_tags).intersection(target_tags)
    if forced.links is None or not any(shared) or counts != (len(source_tags), len(target_tags)):
        return forced
    assert forced.attention is not None
    columns, rows = (
        np.repeat([tag if tag in shared else "" for tag in tags], [*map(len, sentence.pieces)])
        for tags, sentence in ((source_tags, pair.source), (target_tags, pair.target))
    )
    allowed = np.pad(rows[:, None] == columns, (0, 1))  # The end pieces have no links.
    links = forced.links.matrix() * allowed
    unlinked = np.flatnonzero(allowed.any(axis=1) & ~links.any(axis=1))
    links[unlinked, np.where(allowed, forced.attention, -1)[unlinked].argmax(axis=1)] = (
        _ADDED_WEIGHT
    )
    return replace(forced, links=PieceLinks.of(links))
