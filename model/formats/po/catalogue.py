"""Parse a gettext catalogue, and record where each message stands, so that it can be edited."""

import gettext
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

import langcodes

from model.errors import DataError
from model.formats.encoding import is_text_encoding
from model.formats.po.strings import unescape
from model.languages import language_of
from model.text.spans import Span

MAX_MESSAGE = 1_000_000
"""In characters, with its comments. Set by judgement, to bound the memory that parsing takes."""
_MAX_FORMS = 9
"""No language has more than six plural forms."""
_CREDITS = frozenset(["translator-credits", "translator_credits", "Your names", "Your emails"])
"""Messages that ask for the translators' own names."""

_CHARSET = re.compile(rb'Content-Type:[^"\n]*charset=([\w.:-]+)')
_PLURAL_FORMS = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+)")
_STRING = r'"(?:[^"\\\n]++|\\\r?.)*+"'
_TOKEN = re.compile(
    rf"""
    \s*+
    (?: (?P<comment> \# [^\r\n]*+ )
      | (?P<keyword> domain | msgctxt | msgid_plural | msgid | msgstr (?: \s*+ \[ [\s\d]++ \] )? )
        (?P<strings> (?: (?: \s*+ \# [^\n]*+ )*+ \s*+ {_STRING} )++ )
      | (?P<stray> \S )
      | \Z
    )
    """,
    re.VERBOSE | re.DOTALL,
)
_STRING_OR_COMMENT = re.compile(rf"\#[^\n]*+|({_STRING})", re.DOTALL)
_MAY_FOLLOW = {
    "msgctxt": ("msgstr",),
    "domain": ("msgstr",),
    "": ("msgstr",),  # The end of the file.
    "msgid": ("msgstr", "msgctxt"),
    "msgid_plural": ("msgid",),
    "msgstr": ("msgid", "msgid_plural", "msgstr"),
}
"""The keywords that each keyword may follow. The start of the file counts as `msgstr`."""
_MAX_QUOTED = 30
"""How many characters of a bad line an error message shows."""
_OBSOLETE = re.compile(r"(?m)^[ \t]*#~[ \t]*msgid\b")


@dataclass(slots=True)
class Message:
    """One message. Its texts have their escapes resolved, and its offsets index the file's text."""

    line: int = 0
    context: str | None = None
    source: str = ""
    plural: str | None = None
    translations: list[str] = field(default_factory=list)
    """One for each plural form."""
    written_flags: str = ""
    flags_at: int | None = None
    """Where its last `#,` ends, if it has flags."""
    start: int | None = None
    """Where it begins, after all its comments but those that give its previous source (`#|`)."""
    translation_span: Span = (0, 0)
    """From the first `msgstr` to the end of the last one's text."""

    @property
    def flags(self) -> list[str]:
        return self.written_flags.replace(",", " ").split()

    @property
    def is_header(self) -> bool:
        return not self.source and self.context is None

    @property
    def is_fuzzy(self) -> bool:
        return "fuzzy" in self.flags

    @property
    def asks_for_credits(self) -> bool:
        return self.source in _CREDITS


class PluralRule(NamedTuple):
    forms: int
    form_of: Callable[[int], int]
    """Returns the index of the form for a number."""


ENGLISH_PLURALS = PluralRule(2, lambda number: int(number != 1))
"""The rule that gettext follows where a catalogue has none."""


@dataclass(frozen=True)
class Catalogue:
    name: str
    text: str
    encoding: str
    header: Message | None

    @classmethod
    def parse(cls, text: str, name: str, encoding: str) -> "Catalogue":
        """Read as far as the header. `encoding` is that of the bytes that escapes give."""
        text = text if "\n" in text else text.replace("\r", "\n")  # As on old Macs.
        header = next((each for each in _parse(text, name, encoding) if each.is_header), None)
        return cls(name, text, encoding, header)

    def messages(self) -> Iterator[Message]:
        """Yield all messages but the header and the obsolete ones."""
        return (each for each in _parse(self.text, self.name, self.encoding) if not each.is_header)

    @cached_property
    def newline(self) -> str:
        return "\r\n" if self.text[: self.text.find("\n") + 1].endswith("\r\n") else "\n"

    @cached_property
    def fields(self) -> dict[str, str]:
        """The fields of the header, by their names in lower case."""
        lines = self.header.translations[0].split("\n") if self.header else []
        parts = (line.partition(":") for line in lines)
        return {name.strip().lower(): value.strip() for name, colon, value in parts if colon}

    @property
    def source(self) -> str | None:
        """The tag of the source language, if the header names it."""
        return _language_tag(self.fields.get("x-source-language", ""))

    @property
    def target(self) -> str | None:
        """The tag of the target language, if the header names it."""
        return _language_tag(self.fields.get("language", ""))

    @property
    def named_for(self) -> str | None:
        """The tag that the file is named for, as `de.po` and `pt_BR.po` are."""
        named = re.fullmatch(r"([a-z]{2}(_[A-Z]{2})?)\.po", PurePath(self.name).name)
        return _language_tag(named[1]) if named and langcodes.tag_is_valid(named[1]) else None

    @cached_property
    def plural_rule(self) -> PluralRule | None:
        """The header's rule, if it has one."""
        try:
            return parse_plural_rule(self.fields.get("plural-forms", ""))
        except (ValueError, ArithmeticError) as error:
            raise DataError(f"{self.name}: its Plural-Forms cannot be read: {error}") from error

    def count_obsolete(self) -> int:
        return len(_OBSOLETE.findall(self.text))


def parse_plural_rule(rule: str) -> PluralRule | None:
    """Parse the value of `Plural-Forms`. Return None for one that a template leaves blank."""
    if not (found := _PLURAL_FORMS.search(rule)):
        return None
    form_of = gettext.c2py(found[2])
    for number in (1, 5, 21):  # The numbers that it will be asked about.
        form_of(number)
    return PluralRule(int(found[1]), form_of)


def declared_encoding(data: bytes) -> str | None:
    """Return the header's charset, unless it is no encoding, as a template's `CHARSET` is not."""
    found = _CHARSET.search(data)
    return charset if found and is_text_encoding(charset := found[1].decode()) else None


def _language_tag(locale: str) -> str | None:
    """Return a locale's tag: `de-DE` for `de_DE.UTF-8`, and `sr-Latn` for `sr@latin`."""
    tag = re.split(r"[@.]", locale)[0].replace("_", "-")
    if not (language := language_of(tag)):
        return None
    return f"{language}-Latn" if locale.endswith("@latin") else tag


def _parse(text: str, name: str, encoding: str) -> Iterator[Message]:
    """Yield the messages. As for gettext, line breaks between keywords and strings mean nothing."""
    message = upcoming = Message()  # Comments belong to the upcoming one.
    previous, line, counted = "msgstr", 1, 0
    last_end = 0  # Where the last translation ended, that of an obsolete message too.
    for token in _TOKEN.finditer(text):
        start = token.end() - len(token[0].lstrip())
        line, counted = line + text.count("\n", counted, start), start
        if token.end() - last_end > MAX_MESSAGE:
            raise DataError(f"{name}, line {line}: over the limit of {MAX_MESSAGE:,} characters")
        if token[0].lstrip().startswith(("msgstr", "#~")):
            last_end = token.end()
        if token["comment"]:
            upcoming = _with_comment(upcoming, token["comment"], start)
            continue
        keyword = (token["keyword"] or "").partition("[")[0].rstrip()
        if token["stray"]:
            found = text[start : start + _MAX_QUOTED].partition("\n")[0]
            raise _syntax_error(name, line, f"{found!r} is no keyword with a string in quotes")
        if previous not in _MAY_FOLLOW[keyword]:
            raise _syntax_error(name, line, f"{keyword or 'the end'} cannot follow {previous}")
        if keyword in ("", "domain"):
            continue
        if previous == "msgstr" and keyword != "msgstr":
            if message.translations:
                yield message
            message, upcoming = upcoming, Message()
            message.line, message.start = line, start if message.start is None else message.start
        strings = _STRING_OR_COMMENT.findall(token["strings"])
        value = "".join(unescape(string[1:-1], encoding) for string in strings)
        _store(message, keyword, value, (start, token.end()))
        if len(message.translations) > _MAX_FORMS:
            raise _syntax_error(name, line, f"a message has over {_MAX_FORMS} plural forms")
        previous = keyword
    if message.translations:
        yield message


def _syntax_error(name: str, line: int, cause: str) -> DataError:
    return DataError(f"{name} is no PO catalogue: at line {line}, {cause}")


def _with_comment(message: Message, comment: str, start: int) -> Message:
    """Return the upcoming message, once a comment that precedes it has been read."""
    if comment.startswith("#~"):
        return Message()  # The comments so far were those of an obsolete message.
    if comment.startswith("#,"):
        message.written_flags += comment[1:]
        message.flags_at = start + 2
    if comment.startswith("#|") and message.start is None:
        message.start = start
    return message


def _store(message: Message, keyword: str, value: str, span: Span) -> None:
    match keyword:
        case "msgctxt":
            message.context = value
        case "msgid":
            message.source = value
        case "msgid_plural":
            message.plural = value
        case _:
            start = message.translation_span[0] if message.translations else span[0]
            message.translation_span = start, span[1]
            message.translations.append(value)
