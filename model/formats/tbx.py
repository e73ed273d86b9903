"""Read the concepts of a TBX termbase, in the dialects of 2008 and of 2019."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from model.formats.varieties import distance, serves

CONCEPTS = frozenset(["termEntry", "conceptEntry"])
"""The element that holds one concept, in 2008 and in 2019."""
_SECTIONS = frozenset(["langSet", "langSec"])
_TERM_GROUPS = frozenset(["tig", "ntig", "termSec"])

_STATUS = re.compile(r"(?i)status|normativeAuthorization|^usage$")
"""Matches the data categories that rate a term, such as `administrativeStatus`."""
_FORBIDDEN = re.compile(
    r"(?i)deprecated|superseded|obsolete|forbidden|prohibited|rejected"
    r"|not[\W_]?recommended|do[\W_]?not[\W_]?use"
)
_PREFERRED = re.compile(r"(?i)preferred|standardi[sz]ed")


class Term(NamedTuple):
    text: str
    is_forbidden: bool
    """Whether it is deprecated, superseded or otherwise not to be written."""
    is_preferred: bool


def tags_of(concept: Element) -> list[str]:
    """Return the language tags of a concept."""
    return [section.get("xml:lang", "") for section in concept if section.tag in _SECTIONS]


def terms_of(concept: Element, wanted: str, offered: frozenset[str]) -> list[Term]:
    """Return a concept's terms in one language, from the best to the forbidden ones."""
    concept_statuses = [*_statuses(concept, skipping=_SECTIONS)]
    ranked = []
    for section in concept:
        tag = section.get("xml:lang", "")
        if section.tag not in _SECTIONS or not serves(tag, wanted, offered):
            continue
        inherited = [*concept_statuses, *_statuses(section, skipping=_TERM_GROUPS)]
        for group in section:
            if group.tag in _TERM_GROUPS and (term := _term(group, inherited)).text:
                rank = term.is_forbidden, distance(tag, wanted), not term.is_preferred
                ranked.append((rank, term))
    return [term for _, term in sorted(ranked, key=lambda each: each[0])]


def _term(group: Element, inherited_statuses: list[str]) -> Term:
    element = next(group.iter("term"), None)
    text = "" if element is None else " ".join("".join(element.itertext()).split())
    status = " ".join([*inherited_statuses, *_statuses(group, skipping=frozenset())])
    return Term(text, bool(_FORBIDDEN.search(status)), bool(_PREFERRED.search(status)))


def _statuses(parent: Element, skipping: frozenset[str]) -> Iterator[str]:
    """Yield the ratings within an element. TBX names a category by `type`, or by the tag."""
    for child in parent:
        if child.tag not in skipping:
            for element in child.iter():
                category = element.get("type", element.tag)
                if category.lower() == "forbidden":  # Phrase's and Weblate's form.
                    yield "" if (element.text or "").strip().lower() == "false" else category
                elif _STATUS.search(category):
                    yield element.text or ""
