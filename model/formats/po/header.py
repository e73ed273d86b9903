"""Change fields in the header of a PO file, and leave the rest of it as it was written."""

import re
from collections.abc import Mapping

from model.formats.po.catalogue import Catalogue
from model.formats.po.strings import format_field
from model.text.spans import Span

_VALUE = r'(?:[^"\\\n]|"\s*"|\\[^n])*+'
"""Matches the rest of a field, which may go on in further strings."""


def header_edit(catalogue: Catalogue, fields: Mapping[str, str]) -> tuple[Span, str]:
    """Return the edit that gives the header these fields. A file that has no header gets one."""
    newline = catalogue.newline
    if not catalogue.header:
        text = "".join(f"{name}: {value}\n" for name, value in fields.items())
        return (0, 0), newline.join(['msgid ""', *format_field("msgstr", text), "", ""])
    span = catalogue.header.translation_span
    written = catalogue.text[slice(*span)]
    for name, value in fields.items():
        pattern = rf'(?i)(?:(?<=")|(?<=\\n)){name}:{_VALUE}'
        written, replaced = re.subn(pattern, f"{name}: {value}", written, count=1)
        if not replaced:
            ends_line = written.endswith(('\\n"', ' ""'))
            written = written if ends_line else written[:-1] + '\\n"'
            written += f'{newline}"{name}: {value}\\n"'
    return span, written
