"""Read and write the quoted strings of a PO file, which have C's escapes."""

import re
from collections.abc import Mapping

_NAMED = dict(zip('abfnrtv\\"', '\a\b\f\n\r\t\v\\"', strict=True))
_NAMES = {character: f"\\{name}" for name, character in _NAMED.items()}
_NUMERIC = r"\\(?:[0-7]{1,3}|x[0-9A-Fa-f]++)"
_ESCAPE = re.compile(rf"(?P<numeric>(?:{_NUMERIC})++)|\\(?P<named>\r?\n|.)")
_NEEDS_ESCAPE = re.compile(r'[\0-\x1f\x7f\\"](?=(?P<digit>[0-9A-Fa-f])?)')


def unescape(string: str, encoding: str) -> str:
    """Return the text that a string stands for. `string` is what stands between its quotes."""

    def resolve(escape: re.Match[str]) -> str:
        if escape["named"]:  # A backslash that ends a line continues it.
            return "" if escape[0][-1] == "\n" else _NAMED.get(escape["named"], escape[0])
        data = bytes(map(_byte, re.findall(_NUMERIC, escape[0])))
        return data.decode(encoding, errors="replace")

    return _ESCAPE.sub(resolve, string) if "\\" in string else string


def numeric_escapes(strings: str) -> dict[str, str]:
    """Return how some strings write each character that they give by number, such as `\\x1b`."""
    runs = (escape["numeric"] or "" for escape in _ESCAPE.finditer(strings))
    return {chr(_byte(escape)): escape for run in runs for escape in re.findall(_NUMERIC, run)}


def format_field(keyword: str, text: str, spellings: Mapping[str, str] = {}) -> list[str]:
    """Return the lines that give a keyword its text, with a new line after each line feed.

    `spellings` are the escapes to prefer for control characters.
    """

    def escape(found: re.Match[str]) -> str:
        octal = f"\\{ord(found[0]):03o}"
        spelling = spellings.get(found[0]) or _NAMES.get(found[0], octal)
        # Only a name or three octal digits cannot take in the digit that follows.
        return octal if found["digit"] and re.fullmatch(_NUMERIC, spelling) else spelling

    lines = [f'"{_NEEDS_ESCAPE.sub(escape, part)}"' for part in re.findall(r".*\n|.+", text)]
    return [f"{keyword} {lines[0]}"] if len(lines) == 1 else [f'{keyword} ""', *lines]


def _byte(escape: str) -> int:
    return (int(escape[2:], 16) if escape[1] == "x" else int(escape[1:], 8)) % 256
