"""Turn the inline codes of TMX and XLIFF segments into plain text with placeholders.

A code stands for something of the original document: a variable, an image, the start of bold type.
One that takes the place of a word becomes a placeholder, such as `%s` or `{1}`. The others are
formatting, which the model never sees, so they are dropped unless they are asked for as tags.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple
from xml.etree.ElementTree import Element

from model.corpus.entries import Pair
from model.text.tokens import tokenize

_STANDALONE_CODES = frozenset(["ph", "x", "ut"])
OPENING_CODES, CLOSING_CODES = frozenset(["bpt", "bx", "sc"]), frozenset(["ept", "ex", "ec"])
CODES = _STANDALONE_CODES | OPENING_CODES | CLOSING_CODES | {"it"}
"""The elements that hold the original document's markup, if anything, and no text."""
_FORMATTING = frozenset(["g", "pc", "hi"])
"""The elements that enclose formatted text."""

_BREAK = re.compile(r"(?i)^(?:x-|xlf:)?(?:lb|br|tab)$|^<(?:br|tab)\b[^>]*>$|^\\[nt]$|^\s+$")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_OPENING_MARKS, _CLOSING_MARKS = "([{\"'„“‚‘«»¿¡", ")]}\"'“”‘’«».,;:!?…"
"""What may touch a word on its left, and on its right."""
_MAX_PLACEHOLDER_LENGTH = 100
"""Set by judgement. Longer original text would outweigh the sentence, so it gets a number."""


class _Code(NamedTuple):
    key: str
    """What pairs it with a code in the other language."""
    original: str
    """What it stands for in the original document, if the file says."""
    tag_form: str = ""
    """For one end of a formatted span, how to write it with a number. Empty if it stands alone."""


_Part = str | _Code


def plain_texts(
    source: Element, target: Element, keep_tags: bool, original_data: Mapping[str, str] = {}
) -> Pair:
    """Return the texts of a segment and its translation, whose placeholders are alike.

    `original_data` has what the codes of XLIFF 2 stand for, by their `dataRef`.
    """
    if not (len(source) or len(target)):
        return (source.text or "").strip(), (target.text or "").strip()
    sides = [
        [part for part in _parts(side, original_data, Counter()) if part]
        for side in (source, target)
    ]
    codes = [part for parts in sides for part in parts if isinstance(part, _Code)]
    if not keep_tags:
        placeholders = _placeholders(sides)
        codes = [code for code in codes if code.key in placeholders and not code.tag_form]
    spellings = _spell(codes, "".join([*source.itertext(), *target.itertext()]))
    first, second = (
        "".join(part if isinstance(part, str) else spellings.get(part, "") for part in parts)
        for parts in sides
    )
    return first.strip(), second.strip()


def is_line_break(attributes: Mapping[str, str], original: str) -> bool:
    """Return whether a code stands for a line break or a tab."""
    return any(_BREAK.search(hint) for hint in (original, *attributes.values()))


def is_deletion(element: Element) -> bool:
    """Return whether an element holds text that was deleted with changes tracked."""
    is_trados = element.get("mtype", "").endswith("-deleted")
    return is_trados or element.get("mq:tctype") == "del"


def _parts(parent: Element, data: Mapping[str, str], seen: Counter[str]) -> Iterator[_Part]:
    """Yield a segment's texts and codes. `seen` counts the codes that have no id, by kind."""
    yield parent.text or ""
    for child in parent:
        if child.tag in CODES:
            yield _code(child, data, seen)
        elif child.tag == "cp":
            yield " "  # A control character, which XML cannot hold.
        elif child.tag in _FORMATTING:
            key = _key(child, "", seen)
            yield _Code(key, "", "<g{}>")
            yield from _parts(child, data, seen)
            yield _Code(key, "", "</g{}>")
        elif not is_deletion(child):
            yield from _parts(child, data, seen)
        yield child.tail or ""


def _code(element: Element, data: Mapping[str, str], seen: Counter[str]) -> _Part:
    get = element.attrib.get
    original = "".join(element.itertext()) or data.get(get("dataRef", ""), "")
    original = original or get("equiv-text") or get("equiv") or ""
    if is_line_break(element.attrib, original):
        return " "
    if element.tag in _STANDALONE_CODES:
        return _Code(_key(element, original, seen), original)
    closes = element.tag in CLOSING_CODES or get("pos") in ("end", "close")
    key = get("startRef") or get("rid") or get("i") or _key(element, "", seen)
    return _Code(key, original, "</g{}>" if closes else "<g{}>")


def _key(element: Element, original: str, seen: Counter[str]) -> str:
    """Return a code's id. Without one, the nth of a kind pairs with the nth on the other side."""
    if key := element.get("x") or element.get("id"):
        return key
    seen[kind := element.tag + original] += 1
    return f"{kind} {seen[kind]}"


def _placeholders(sides: Sequence[Sequence[_Part]]) -> set[str]:
    """Return the keys of the standalone codes that are no formatting.

    Such a code stands as a word in either language, or both have it and it reads like a variable.
    """
    as_words, variables = set(), []
    for parts in sides:
        kept = [part for part in parts if isinstance(part, str) or not part.tag_form]
        codes = [(at, part) for at, part in enumerate(kept) if isinstance(part, _Code)]
        as_words |= {code.key for at, code in codes if _stands_as_word(kept, at)}
        variables.append({code.key for _, code in codes if _is_variable(code.original)})
    return as_words | (variables[0] & variables[1])


def _stands_as_word(parts: Sequence[_Part], at: int) -> bool:
    before = parts[at - 1] if at else " "
    after = parts[at + 1] if at + 1 < len(parts) else " "
    if not (isinstance(before, str) and isinstance(after, str)):
        return False
    is_free_before = before[-1].isspace() or before[-1] in _OPENING_MARKS
    return is_free_before and (after[0].isspace() or after[0] in _CLOSING_MARKS)


@lru_cache(maxsize=1024)
def _is_variable(original: str) -> bool:
    """Return whether a code's original text is one protected span, and neither a tag nor RTF."""
    if len(original) > _MAX_PLACEHOLDER_LENGTH or original.startswith("<") or "\\" in original:
        return False
    return [token.protected for token in tokenize(original)] == [True]


def _spell(codes: Sequence[_Code], text: str) -> dict[_Code, str]:
    """Return how each code is written: as in the original, or with a number that `text` lacks."""
    taken = set(re.findall(r"\{(\d+)\}", text))
    free_numbers = (number for number in map(str, count(1)) if number not in taken)
    numbers: dict[str, str] = {}
    spellings = {}
    for code in codes:
        if _TAG.fullmatch(code.original) if code.tag_form else _is_variable(code.original):
            spellings[code] = code.original
            continue
        if code.key not in numbers:
            numbers[code.key] = next(free_numbers)
        spellings[code] = (code.tag_form or "{{{}}}").format(numbers[code.key])
    return spellings
