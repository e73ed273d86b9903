"""Read the translations of a gettext catalogue."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from pathlib import Path

from model.corpus.entries import FUZZY, UNTRANSLATED, CorpusOptions, Entry, Pair
from model.errors import DataError
from model.formats.compression import opened, uncompressed
from model.formats.encoding import Encoding
from model.formats.po.catalogue import ENGLISH_PLURALS, Catalogue, Message, declared_encoding
from model.formats.varieties import LanguageError
from model.text.mnemonics import without_mnemonic

MAX_BYTES = 64 * 2**20
"""Set by judgement. It bounds memory, since a PO file is read whole."""


def read_entries(path: Path, options: CorpusOptions) -> Iterator[Entry]:
    """Yield an entry for each message, and two for one that has a plural."""
    catalogue = _read(path, options.encoding)
    tags = catalogue.source, catalogue.target or catalogue.named_for
    if not options.oriented(tags, ("", "")):
        raise LanguageError(path, filter(None, tags), options.wanted)
    for message in catalogue.messages():
        if message.asks_for_credits:
            yield Entry(flaw="of credits")
        elif not any(message.translations):
            yield Entry(flaw=UNTRANSLATED)
        else:
            flaw, context = FUZZY if message.is_fuzzy else None, message.context or ""
            for source, target in _pairs(message, catalogue):
                pair = (source, target) if options.keep_mnemonics else plain_pair(source, target)
                yield Entry(options.oriented(tags, pair) or pair, flaw, message.line, context)
    yield from repeat(Entry(flaw="obsolete"), catalogue.count_obsolete())


def read_tags(path: Path, known: Sequence[str], encoding: str | None) -> list[str]:
    """Return a catalogue's two language tags. As for gettext, the source is English by default."""
    catalogue = _read(path, encoding)
    target = catalogue.target or catalogue.named_for
    source = catalogue.source or (None if not target or target.startswith("en") else "en")
    return [tag for tag in (source, target) if tag]


def plain_pair(source: str, target: str) -> Pair:
    """Return the pair without its mnemonics, such as the `_` of `_Open`."""
    return _plain(source, target), _plain(target, source)


def _read(path: Path, encoding: str | None) -> Catalogue:
    with opened(path) as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise DataError(f"{path} is over the limit of {MAX_BYTES:,} bytes")
    found = Encoding.of(data, str(path), encoding, declared_encoding(data))
    text = "".join(found.decode([data[len(found.mark) :]], str(path)))
    return Catalogue.parse(text, str(uncompressed(path)), found.codec)


def _pairs(message: Message, catalogue: Catalogue) -> Iterator[Pair]:
    """Yield a message's source and translation, for the numbers 1 and 5 if it has a plural."""
    if message.plural is None:
        yield message.source, message.translations[0]
        return
    forms, rule = dict(enumerate(message.translations)), catalogue.plural_rule or ENGLISH_PLURALS
    yield message.source, forms.get(rule.form_of(1), "")
    yield message.plural, forms.get(rule.form_of(5), "")


def _plain(text: str, other: str) -> str:
    """Remove the mnemonic from `text`. What `other` has too is an identifier, like `max_size`."""
    return without_mnemonic(text, lambda marked, _: marked not in other)
