"""A PO file, read by polib and kept as its own lines, so that it can be changed in place."""

import gettext
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import langcodes
import polib

from model.errors import DataError
from model.formats.lines import read_lines, split_at_returns
from model.languages import language_of

MAX_BYTES = 64 * 2**20
CREDITS = frozenset(["translator-credits", "translator_credits", "Your names", "Your emails"])
"""Messages that ask for the translators' own names."""

_PLURAL_FORMS = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+)")


class _Text(str):
    """polib would end a line at U+2028 too."""

    def splitlines(self, keepends: bool = False) -> list[str]:
        return self.split("\n")


def parse(text: str) -> polib.POFile:
    """polib opens a string that names a file. One that ends in a line feed does not."""
    return polib.pofile(_Text(text + "\n"), encoding="utf-8")


@dataclass(frozen=True)
class PoFile:
    name: str
    encoding: str
    lines: list[str]
    messages: polib.POFile

    @classmethod
    def read(cls, data: bytes, name: str, encoding: str | None) -> "PoFile":
        """`encoding` overrides the charset of the header."""
        if len(data) > MAX_BYTES:
            raise DataError(f"{name} is over the limit of {MAX_BYTES:,} bytes")
        encoding = encoding or polib.detect_encoding(_Text(data.decode("latin-1") + "\n"))
        lines = list(split_at_returns(read_lines(io.BytesIO(data), name, encoding)))
        try:
            return cls(name, encoding, lines, parse("".join(lines)))
        except (OSError, ValueError) as error:
            raise DataError(f"{name} is no PO catalogue: {error}") from error

    @property
    def source(self) -> str | None:
        return language_of(self.messages.metadata.get("X-Source-Language", ""))

    @property
    def target(self) -> str | None:
        """`sr@latin` and `de_DE.UTF-8` are locales of `sr` and `de`."""
        return language_of(re.split(r"[@.]", self.messages.metadata.get("Language", ""))[0])

    @staticmethod
    def language_in(path: Path) -> str | None:
        """By the custom of naming a catalogue `de.po`."""
        named = re.fullmatch(r"([a-z]{2})(_[A-Z]{2})?\.po", path.name)
        return named[1] if named and langcodes.tag_is_valid(named[1]) else None

    @cached_property
    def plurals(self) -> tuple[int, Callable[[int], int]] | None:
        """How many plural forms there are, and which one a number takes, if the header says."""
        if not (rule := _PLURAL_FORMS.search(self.messages.metadata.get("Plural-Forms", ""))):
            return None
        try:
            form = gettext.c2py(rule[2])
            for number in (1, 5, 21):
                form(number)
        except (ValueError, ArithmeticError) as error:
            raise DataError(f"{self.name}: its Plural-Forms cannot be read: {error}") from error
        return int(rule[1]), form

    def pairs(self, message: polib.POEntry) -> Iterator[tuple[str, str]]:
        """The singular with the form for one, and the plural with the form for five."""
        if not message.msgid_plural:
            yield message.msgid, message.msgstr
            return
        _, form = self.plurals or (2, lambda number: int(number != 1))
        yield message.msgid, message.msgstr_plural.get(form(1), "")
        yield message.msgid_plural, message.msgstr_plural.get(form(5), "")
