"""Read translation memories and bilingual documents: TMX, XLIFF 1.2 and XLIFF 2."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from model.corpus.entries import (
    FOREIGN,
    FUZZY,
    UNTRANSLATED,
    CorpusOptions,
    Entry,
    LanguageError,
)
from model.corpus.xml_stream import read_units
from model.errors import DataError
from model.languages import language_of

_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_CODES = frozenset(["bpt", "ept", "it", "ph", "ut", "x", "bx", "ex", "sc", "ec"])
"""Inline elements that hold the original document's markup, and no text."""
_BREAK = re.compile(r"(?i)^(?:x-|xlf:)?(?:lb|br|tab)$|<br\b|<tab\b|\\[nt]$|^\s+$")
"""Matches an inline code that stands for a line break or a tab, and so becomes a space."""
_UNTRANSLATED = frozenset(["new", "needs-translation", "initial", "x-untranslated"])
_CONFIRMED = frozenset(["translated", "final", "signed-off", "reviewed"])
_GUESSED = frozenset(["fuzzy-match", "mt-suggestion", "tm-suggestion", "leveraged-mt"])

_Languages = set[str]
"""Collects the languages of a file, for the message if the wanted ones are not among them."""


def read_tmx_or_xliff(path: Path, options: CorpusOptions) -> Iterator[Entry]:
    found: _Languages = set()
    for unit, ancestors in read_units(path, options.encoding, {"tu", "trans-unit", "segment"}):
        if ancestors[0].tag not in ("tmx", "xliff"):
            raise DataError(f"{path} is neither TMX nor XLIFF: its root is <{ancestors[0].tag}>")
        if unit.tag == "tu":
            yield _tmx_entry(unit, options, found)
        else:
            yield from _xliff_entries(unit, ancestors, options, found)
    if found and not {options.source, options.target} <= {*map(language_of, found)}:
        raise LanguageError(path, sorted(found), options)


def _tmx_entry(unit: Element, options: CorpusOptions, found: _Languages) -> Entry:
    texts: dict[str | None, str] = {}
    for variant in unit.findall("tuv"):
        found.add(tag := variant.get(_LANG) or variant.get("lang") or "")
        texts[language_of(tag)] = texts.get(language_of(tag)) or _text(variant.find("seg"))
    if options.source in texts and options.target in texts:
        return Entry((texts[options.source], texts[options.target]))
    return UNTRANSLATED if len(texts) == 1 else FOREIGN


def _xliff_entries(
    unit: Element, ancestors: Sequence[Element], options: CorpusOptions, found: _Languages
) -> Iterator[Entry]:
    """Yield an entry for each segment of a translation unit."""

    def inherited(*names: str) -> str | None:
        values = (each.get(name) for each in (unit, *reversed(ancestors)) for name in names)
        return next(filter(None, values), None)

    source, target = unit.find("source"), unit.find("target")
    if source is None or target is None or inherited("translate") == "no":
        yield UNTRANSLATED
        return
    tags = (
        inherited("source-language", "srcLang") or source.get(_LANG),
        inherited("target-language", "trgLang") or target.get(_LANG),
    )
    languages = language_of(tags[0] or ""), language_of(tags[1] or "")
    ours = options.oriented(languages, ("", ""))
    found.update((options.source, options.target) if ours else filter(None, tags))
    state = target.get("state") or unit.get("state") or ""
    guessed = target.get("state-qualifier") in _GUESSED and state not in _CONFIRMED
    if not ours:
        yield FOREIGN
    elif state in _UNTRANSLATED:
        yield UNTRANSLATED
    elif state.startswith("needs-") or (guessed and unit.get("approved") != "yes"):
        yield FUZZY
    else:
        sources, targets = _segments(unit.find("seg-source")), _segments(target)
        pairs = [(text, targets.get(marker, "")) for marker, text in sources.items() if targets]
        for pair in pairs or [(_text(source), _text(target))]:
            yield Entry(options.oriented(languages, pair) or pair)


def _segments(element: Element | None) -> dict[str | None, str]:
    """Return the text of each XLIFF 1.2 segment in `element`, by its id."""
    markers = () if element is None else element.iterfind(".//mrk[@mtype='seg']")
    return {marker.get("mid"): _text(marker) for marker in markers}


def _text(element: Element | None) -> str:
    return "" if element is None else "".join(_parts(element)).strip()


def _parts(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if child.tag not in _CODES:
            yield from _parts(child)
        elif any(_BREAK.search(hint) for hint in (child.text or "", *child.attrib.values())):
            yield " "
        yield child.tail or ""
