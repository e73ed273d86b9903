"""Read the finished translations of a gettext catalogue."""

from collections.abc import Iterator
from pathlib import Path

from model.corpus.entries import (
    FUZZY,
    UNTRANSLATED,
    CorpusOptions,
    Entry,
    LanguageError,
    Pair,
    opened,
)
from model.formats.po.file import CREDITS, MAX_BYTES, PoFile
from model.formats.po.mnemonics import without_mnemonic


def read_po(path: Path, options: CorpusOptions) -> Iterator[Entry]:
    with opened(path) as file:
        po_file = PoFile.read(file.read(MAX_BYTES + 1), str(path), options.encoding)
    languages = po_file.source, po_file.target or po_file.language_in(path)
    if not options.oriented(languages, ("", "")):
        raise LanguageError(path, [*filter(None, languages)], options)
    for message in po_file.messages:
        if message.obsolete or message.msgid in CREDITS:
            yield Entry(flaw="obsolete" if message.obsolete else "of credits")
        elif not (message.msgstr or any(message.msgstr_plural.values())):
            yield UNTRANSLATED
        elif message.fuzzy:
            yield FUZZY
        else:
            for source, target in po_file.pairs(message):
                pair = plain_pair(source, target)
                yield Entry(options.oriented(languages, pair) or pair, line=message.linenum or 0)


def plain_pair(source: str, target: str) -> Pair:
    """Return the pair without its mnemonics, such as the `_` of `_Open`."""
    return _plain(source, target), _plain(target, source)


def _plain(text: str, other: str) -> str:
    """Remove the mnemonic from `text`. What `other` has too is an identifier, like `max_size`."""
    return without_mnemonic(text, lambda marked, _: marked not in other)[0]
