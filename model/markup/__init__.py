"""Translate HTML, XML and Markdown as a wrapper around plain translation: the model sees no tag.

    document ─html, xml, markdown─▶ tree ─flatten─▶ chunks, whose texts make the plain text
    translation and links ─weaving, placement─▶ chunks in a new order ─writing─▶ document

Nothing is serialised from the tree. It holds only offsets, and markup is copied from the document.
The offsets count UTF-8 bytes, since one emoji would make a large document four times as large as a
string.
"""

from model.markup.document import Markup, Restored, read_markup
from model.markup.tree import TagRules

__all__ = ["Markup", "Restored", "TagRules", "read_markup"]
