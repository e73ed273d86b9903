"""The finished translations of a gettext catalogue."""

from collections.abc import Iterator
from pathlib import Path

from model.formats.po.file import CREDITS, MAX_BYTES, PoFile
from model.formats.po.mnemonics import without_mnemonic
from training.corpus.entries import (
    FUZZY,
    UNTRANSLATED,
    CorpusOptions,
    Entry,
    LanguageError,
    Pair,
    opened,
)


def read_catalogue(path: Path, layout: CorpusOptions) -> Iterator[Entry]:
    with opened(path) as file:
        catalogue = PoFile.read(file.read(MAX_BYTES + 1), str(path), layout.encoding)
    languages = catalogue.source, catalogue.target or catalogue.language_in(path)
    if not layout.oriented(languages, ("", "")):
        raise LanguageError(path, [*filter(None, languages)], layout)
    for message in catalogue.messages:
        if message.obsolete or message.msgid in CREDITS:
            yield Entry(flaw="obsolete" if message.obsolete else "of credits")
        elif not (message.msgstr or any(message.msgstr_plural.values())):
            yield UNTRANSLATED
        elif message.fuzzy:
            yield FUZZY
        else:
            for source, target in catalogue.pairs(message):
                pair = plain_pair(source, target)
                yield Entry(layout.oriented(languages, pair) or pair, line=message.linenum or 0)


def plain_pair(source: str, target: str) -> Pair:
    """Without their mnemonics."""
    return _plain(source, target), _plain(target, source)


def _plain(text: str, other: str) -> str:
    """An identifier such as `max_size` is on both sides, and a mnemonic is not."""
    return without_mnemonic(text, lambda marked, _: marked not in other)[0]
