"""Tell code from prose. Office formats have no element for it, only styles and fonts."""

import re
from collections.abc import Sequence

from model.files.office.items import Item, Kind, Typeface

_CODE_STYLE = re.compile(
    r"((html|source|inline)?code|verbatim|sourcetext|teletype|macrotext"
    r"|html(keyboard|sample|typewriter|variable))(block|char|inline|listing|snippet|text)*"
)
"""The styles for code that Word, LibreOffice and pandoc have, and the names that people give."""
_MONOSPACE = re.compile(
    r"courier|consolas|menlo|monaco|lucida console|\b(?:mono|code)\b|preformatted", re.IGNORECASE
)
_SIGN_OF_CODE = re.compile(r"[={}<>\\$#|]|\w_\w|\w[(\[]|\s--?[a-z]|\w/\w+/|;\s*$")
_LONGEST_COMMAND = 6
"""In words. Set by judgement: a longer line without any sign of code is taken for prose."""


def typeface_of(style: str = "", font: str = "") -> Typeface:
    """Return what the name of a style and the name of a font say of their text."""
    if _CODE_STYLE.fullmatch(re.sub(r"[^a-z]", "", style.lower())):
        return Typeface.CODE
    is_monospace = _MONOSPACE.search(font) or "preformatted" in style.lower()
    return Typeface.MONOSPACE if is_monospace else Typeface.PROSE


def least_typeface_of_code(items: Sequence[Item]) -> Typeface:
    """Return the typeface from which a paragraph's runs count as code.

    Monospace within a sentence is code. A whole paragraph of it may also be a typed letter or a
    screenplay, so there the text decides.
    """
    texts = [item for item in items if item.kind is Kind.TEXT]
    if any(t.formatting.typeface is Typeface.PROSE and t.text.strip() for t in texts):
        return Typeface.MONOSPACE
    text = "".join(item.text for item in texts).strip()
    is_command = (
        text[:1].islower() and text[-1] not in ".,!?" and len(text.split()) <= _LONGEST_COMMAND
    )
    return Typeface.MONOSPACE if is_command or _SIGN_OF_CODE.search(text) else Typeface.CODE
