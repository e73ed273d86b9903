"""How characters are written in each kind of place that text can stand in."""

import html
from collections.abc import Mapping
from dataclasses import dataclass, replace
from html.entities import html5

import regex

from model.text.spans import EMBEDDED

_NUMBERED = r"#[0-9]{1,32}+|#[xX][0-9A-Fa-f]{1,32}+"
_HTML_REFERENCE = rf"&(?:{_NUMBERED}|[A-Za-z][A-Za-z0-9]{{0,31}}+);?"
_XML_REFERENCE = rf"&(?:{_NUMBERED}|[\w:.\x80-\xff-]{{1,200}}+);"
_NOTHING = "(?!)"

PUNCTUATION = r"[!-/:-@\[-`{-~]"
"""The characters that a backslash escapes in Markdown."""

_TAG_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;"}


@dataclass(frozen=True, slots=True, eq=False)
class Syntax:
    reference: str
    """The pattern of a character reference or an escape, which is matched against bytes."""
    special: regex.Pattern[str]
    """The pattern of what has to be escaped in new text."""
    escapes: Mapping[str, str] | None = None
    """The spelling of each thing that `special` matches. By default, it gets a backslash."""
    needs_quotes: bool = False
    """Whether it is a bare value, whose translation is put into double quotes."""

    def escape(self, special: str) -> str:
        return self.escapes[special] if self.escapes else "\\" + special


HTML = Syntax(_HTML_REFERENCE, regex.compile("[&<>]"), _TAG_ESCAPES)
DOUBLE_QUOTED = replace(HTML, special=regex.compile('[&<>"]'))
SINGLE_QUOTED = replace(HTML, special=regex.compile("[&<>']"))
UNQUOTED = replace(DOUBLE_QUOTED, needs_quotes=True)
XML = replace(HTML, reference=_XML_REFERENCE)
# The only way to write `]]>` in CDATA is to end the section inside it. Brackets may precede a text.
CDATA = Syntax(_NOTHING, regex.compile(r"(?<=\]\]|\A\]?)(?=>)"), {"": "]]><![CDATA["})

# Markdown's text is escaped a paragraph at a time, by `markdown.spelling`.
PARAGRAPH = Syntax(rf"\\{PUNCTUATION}|&(?:{_NUMBERED}|\w{{1,32}}+);", regex.compile(_NOTHING))
HEADING, CELL, IMAGE_DESCRIPTION = replace(PARAGRAPH), replace(PARAGRAPH), replace(PARAGRAPH)
MARKDOWN = frozenset({PARAGRAPH, HEADING, CELL, IMAGE_DESCRIPTION})
# A wrapped title must not have a line that looks like the start of a block.
LINK_TITLE = replace(
    PARAGRAPH, special=regex.compile(rf"""[\\"'()|&]|\A{PUNCTUATION}|(?<=\A\d{{1,9}})\.""")
)

# The values of front matter, which is YAML or TOML.
STRING = Syntax(r"\\(?:x\w\w|u\w{4}|U\w{8}|\r\n|[\0-\x7f])", regex.compile(r'[\\"]'))
BARE_STRING = replace(STRING, reference=_NOTHING, needs_quotes=True)
SINGLE_QUOTED_STRING = Syntax("''", regex.compile("'"), {"'": "''"})
BLOCK_STRING = Syntax(_NOTHING, regex.compile(_NOTHING))


def decode_reference(reference: str, syntax: Syntax) -> tuple[str, int]:
    """Return the text that a reference stands for, and how many characters the reference has.

    The text is `EMBEDDED` if it is not known, as for an entity from a DTD. In HTML a reference may
    end early (`&copy2031` is `©2031`), and what is no reference has the length 0.
    """
    if not reference.startswith("&"):
        is_plain = len(reference) == 2 and not reference[1].isalnum() and reference.isprintable()
        return reference[1] if is_plain else EMBEDDED, len(reference)
    if syntax.reference != _HTML_REFERENCE and not reference.startswith("&#"):
        return html5.get(reference[1:], EMBEDDED), len(reference)
    decoded = html.unescape(reference)
    if decoded == reference:
        return "", 0
    if len(decoded) > 1 and decoded[1:].isascii() and reference.endswith(decoded[1:]):
        return decoded[0], len(reference) - len(decoded) + 1
    return decoded or EMBEDDED, len(reference)
