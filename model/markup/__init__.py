"""HTML and XML, as a wrapper around plain translation: the model never sees a tag.

    text ─html, xml─▶ tree ─layout─▶ plain text and marks ─▶ the translator
    the translation and its links ─units, placement─▶ the marks' new places ─document─▶ text

Nothing is serialised from the tree. It holds only offsets, and markup is copied from the text.
"""

from model.markup.document import Markup, Restored, read_markup
from model.markup.tree import TagRules

__all__ = ["Markup", "Restored", "TagRules", "read_markup"]
