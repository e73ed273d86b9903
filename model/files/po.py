"""Fill in the untranslated messages of a gettext catalogue, and flag them as fuzzy."""

import codecs
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from model.errors import DataError
from model.files.base import Extraction, InputFile, Segment
from model.files.content import Decoded, decode
from model.files.splicing import splice
from model.formats.encoding import Encoding
from model.formats.po.catalogue import (
    Catalogue,
    Message,
    PluralRule,
    declared_encoding,
    parse_plural_rule,
)
from model.formats.po.directives import FormatString
from model.formats.po.header import header_edit
from model.formats.po.strings import format_field, numeric_escapes
from model.languages import language_of
from model.results import Result
from model.text.conventions import conventions_of
from model.text.spans import Span

_UTF_8 = {"Content-Type": "text/plain; charset=UTF-8"}

_Edit = tuple[Span, str]

log = logging.getLogger(__name__)


def extract(file: InputFile) -> Extraction:
    file.limits.check_whole(len(file.data), "a PO file")
    decoded = decode(file, declared_encoding(file.data))
    catalogue = Catalogue.parse(decoded.text, file.name, decoded.encoding.codec)
    untranslated: list[Message] = []
    segments: list[Segment] = []
    for message in catalogue.messages():
        if not all(message.translations) and not message.asks_for_credits:
            untranslated.append(message)
            segments += (Segment(each.masked, f"line {message.line}") for each in _sources(message))
            file.limits.check_entries(len(segments))
    source, target, named_for = (
        language_of(tag) if tag else None
        for tag in (catalogue.source, catalogue.target, catalogue.named_for)
    )
    filling = _Filling(catalogue, decoded, untranslated)
    return Extraction(segments, filling.merge, source, target, likely_target=named_for)


def _sources(message: Message) -> list[FormatString]:
    """Return a message's singular, and its plural if it has one."""
    texts = [message.source] if message.plural is None else [message.source, message.plural]
    return [FormatString.flagged(text, message.flags) for text in texts]


@dataclass(frozen=True)
class _Filling:
    catalogue: Catalogue
    decoded: Decoded
    untranslated: Sequence[Message]

    def merge(self, results: Sequence[Result], language: str) -> bytes:
        catalogue, texts = self.catalogue, (result.text for result in results)
        fields = self._missing_fields(language)
        rule = catalogue.plural_rule or parse_plural_rule(fields.get("Plural-Forms", ""))
        edits: list[_Edit] = []
        for message in self.untranslated:
            translations = [source.unmask(next(texts)) for source in _sources(message)]
            if None in translations:
                cause = "its translation changed a format directive"
                log.warning(
                    "%s, line %d: left empty, since %s", catalogue.name, message.line, cause
                )
            else:
                edits += self._fill(message, [text or "" for text in translations], rule)
        return self._encode(edits, fields)

    def _missing_fields(self, language: str) -> dict[str, str]:
        """Return what the header needs to pass `msgfmt --check`, and a template's language."""
        catalogue, missing = self.catalogue, {}
        has, has_plurals = catalogue.fields, any(m.plural is not None for m in self.untranslated)
        if not catalogue.plural_rule and (has_plurals or "plural-forms" in has):
            if not (rule := conventions_of(language).plural_forms):
                raise DataError(
                    f"{catalogue.name} has no plural rule; run msginit -l {language} on it"
                )
            missing["Plural-Forms"] = rule
        content_type = has.get("content-type", "")
        if "charset=CHARSET" in content_type or (self.untranslated and not content_type):
            missing |= _UTF_8
        if not catalogue.target and (missing or (self.untranslated and "language" in has)):
            is_named_for_it = language_of(catalogue.named_for or "") == language
            locale = (catalogue.named_for or "") if is_named_for_it else language
            missing = {"Language": locale.replace("-", "_")} | missing
        return missing

    def _fill(
        self, message: Message, translations: Sequence[str], rule: PluralRule | None
    ) -> Iterator[_Edit]:
        """Yield the edits that give a message its translations and the fuzzy flag."""
        text, newline = self.catalogue.text, self.catalogue.newline
        assert message.start is not None, "the parser sets it"
        if message.flags_at is None:
            yield (message.start, message.start), f"#, fuzzy{newline}"
        elif not message.is_fuzzy:
            yield (message.flags_at, message.flags_at), " fuzzy,"
        escapes = numeric_escapes(text[message.start : message.translation_span[0]])
        forms = _forms(message, translations, rule)
        lines = (line for form in forms for line in format_field(*form, escapes))
        yield message.translation_span, newline.join(lines)

    def _encode(self, edits: Sequence[_Edit], fields: Mapping[str, str]) -> bytes:
        """Return the edited file in its own charset, or in UTF-8 if that will not do."""
        decoded, (codec, mark) = self.decoded, self.decoded.encoding
        try:
            "".join(text for _, text in edits).encode(codec)
        except UnicodeError:
            log.warning("%s cannot spell the translations, so they are UTF-8", codec)
            fields = {**fields, **_UTF_8}
        if "Content-Type" in fields and mark != codecs.BOM_UTF8:
            decoded = replace(decoded, encoding=Encoding())
        header = [header_edit(self.catalogue, fields)] if fields else []
        return decoded.encode(splice(self.catalogue.text, [*header, *edits]))


def _forms(
    message: Message, translations: Sequence[str], rule: PluralRule | None
) -> Iterator[tuple[str, str]]:
    """Yield each `msgstr` keyword of a message with its text. A form that has one keeps it.

    The singular is used only for a plural form that is for 1, and not for 21 as well.
    """
    if message.plural is None:
        yield "msgstr", translations[0]
        return
    assert rule, "a file with plurals to fill has been given one"
    (singular, plural), given = translations, dict(enumerate(message.translations))
    for index in range(rule.forms):
        is_singular = rule.form_of(1) == index != rule.form_of(21)
        yield f"msgstr[{index}]", given.get(index) or (singular if is_singular else plural)
