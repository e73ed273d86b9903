"""Translate HTML and XML as a wrapper around plain translation, so that the model sees no tag.

    the document ─html, xml─▶ a tree ─layout─▶ plain text and its tags ─▶ the translator
    the translation and its links ─units, placement─▶ an offset for each tag ─document─▶ a document

Nothing is serialised from the tree. It holds only offsets, and markup is copied from the document.
"""

from model.markup.document import Markup, Restored, read_markup
from model.markup.tree import TagRules

__all__ = ["Markup", "Restored", "TagRules", "read_markup"]
