"""Read a PO file with polib, and keep its lines too, so that it can be edited without loss."""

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
"""Set by judgement. It bounds memory, since a PO file is read whole."""
CREDITS = frozenset(["translator-credits", "translator_credits", "Your names", "Your emails"])
"""Messages that ask for the translators' own names."""

_PLURAL_FORMS = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+)")


def english_plural(number: int) -> int:
    """Return the plural form for a number by English's rule, which is gettext's default."""
    return 0 if number == 1 else 1


class _LineFeedText(str):
    """A string whose lines end only at line feeds. polib would end one at U+2028 too."""

    def splitlines(self, keepends: bool = False) -> list[str]:
        return self.split("\n")


def parse(text: str) -> polib.POFile:
    """Parse the text of a PO file.

    polib opens a string that names a file. The added line feed makes sure that this one does not.
    """
    return polib.pofile(_LineFeedText(text + "\n"), encoding="utf-8")


@dataclass(frozen=True)
class PoFile:
    name: str
    encoding: str
    lines: list[str]
    messages: polib.POFile

    @classmethod
    def read(cls, data: bytes, name: str, encoding: str | None) -> "PoFile":
        """Decode and parse a PO file. `encoding` overrides the charset of its header."""
        if len(data) > MAX_BYTES:
            raise DataError(f"{name} is over the limit of {MAX_BYTES:,} bytes")
        encoding = encoding or polib.detect_encoding(_LineFeedText(data.decode("latin-1") + "\n"))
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
        """The language that the header names: `sr` for `sr@latin`, `de` for `de_DE.UTF-8`."""
        return language_of(re.split(r"[@.]", self.messages.metadata.get("Language", ""))[0])

    @staticmethod
    def language_in(path: Path) -> str | None:
        """Return the language that a file is named for, as `de.po` is, if any."""
        named = re.fullmatch(r"([a-z]{2})(_[A-Z]{2})?\.po", path.name)
        return named[1] if named and langcodes.tag_is_valid(named[1]) else None

    @cached_property
    def plurals(self) -> tuple[int, Callable[[int], int]] | None:
        """The number of plural forms and the function that picks one, if the header says."""
        if not (rule := _PLURAL_FORMS.search(self.messages.metadata.get("Plural-Forms", ""))):
            return None
        try:
            form = gettext.c2py(rule[2])
            for number in (1, 5, 21):  # The numbers that it will be asked about.
                form(number)
        except (ValueError, ArithmeticError) as error:
            raise DataError(f"{self.name}: its Plural-Forms cannot be read: {error}") from error
        return int(rule[1]), form

    def pairs(self, message: polib.POEntry) -> Iterator[tuple[str, str]]:
        """Yield a message's source and translation, for the numbers 1 and 5 if it has a plural."""
        if not message.msgid_plural:
            yield message.msgid, message.msgstr
            return
        _, form = self.plurals or (2, english_plural)
        yield message.msgid, message.msgstr_plural.get(form(1), "")
        yield message.msgid_plural, message.msgstr_plural.get(form(5), "")
