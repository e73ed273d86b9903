"""HTML and XHTML files, in the encoding that they declare."""

import re

from model.files.base import Extraction, InputFile
from model.files.content import transcode
from model.files.markup_segments import extract_paragraphs
from model.formats.encoding import declared_xml_encoding

_META = re.compile(
    rb"""<!--.*?(?:-->|\Z) | <meta\s (?: (?!charset\s*=) [^<>] )*+ charset\s*=\s*["']?([\w.:-]+)""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_HEAD_BYTES = 2**16
"""How far a declaration is looked for. The standard says 1,024, but browsers obey a later one."""


def extract(file: InputFile) -> Extraction:
    return extract_paragraphs(file, transcode(file, declared_encoding(file.data)), "html")


def declared_encoding(data: bytes) -> str | None:
    return declared_xml_encoding(data) or _meta_charset(data)


def _meta_charset(data: bytes) -> str | None:
    """Return the encoding that a `meta` element declares. It cannot rightly name UTF-16."""
    names = (found[1].decode() for found in _META.finditer(data, 0, _HEAD_BYTES) if found[1])
    name = next(names, None)
    return None if name and name.lower().startswith(("utf-16", "unicode")) else name
