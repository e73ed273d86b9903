"""Tell from the marks of XLIFF, and of the tools that write it, whether a target is approved."""

import re
from xml.etree.ElementTree import Element

from model.corpus.entries import FUZZY, UNAPPROVED, UNTRANSLATED
from model.corpus.inline_codes import is_deletion

REJECTED, NOT_EQUIVALENT, TRACKED = "rejected", "not equivalent", "with tracked changes"

UNTRANSLATED_STATES = frozenset(["new", "needs-translation", "initial", "x-untranslated"])
_CONFIRMED_STATES = frozenset(["translated", "final", "signed-off", "reviewed"])
_GUESSES = frozenset(["fuzzy-match", "mt-suggestion", "tm-suggestion", "leveraged-mt"])
"""The values of `state-qualifier` that say that a program chose the target."""
_UNFINISHED = re.compile(r"(?i)needs|draft|fuzzy|unconfirmed|unapproved|pre-?translated|machine")
"""Matches XLIFF's `needs-review` states, and tools' own, such as `x-draft`."""
_MEMOQ_CONFIRMED = re.compile(r"Confirmed|Proofread")


def xliff_flaw(unit: Element, target: Element) -> str | None:
    """Return why a `trans-unit`, or a `segment` of XLIFF 2, is not approved, if it is not."""
    state = target.get("state") or unit.get("state") or ""
    qualifier = target.get("state-qualifier") or unit.get("subState") or ""
    memoq_status = unit.get("mq:status", "Confirmed")
    if "reject" in f"{state} {qualifier} {memoq_status}".lower():
        return REJECTED
    if target.get("equiv-trans") == "no":
        return NOT_EQUIVALENT
    if state in UNTRANSLATED_STATES:
        return FUZZY if unit.get("subState") else UNTRANSLATED
    is_confirmed = state in _CONFIRMED_STATES or unit.get("approved") == "yes"
    if _UNFINISHED.search(state) or (qualifier in _GUESSES and not is_confirmed):
        return FUZZY
    if unit.get("approved") == "no" or not _MEMOQ_CONFIRMED.search(memoq_status):
        return UNAPPROVED
    return UNAPPROVED if unit.get("m:confirmed") == "0" else None  # Phrase's mark.


def trados_flaw(confirmation: str | None) -> str | None:
    """Return why a confirmation level of Trados, such as `Draft`, is no approval, if it is not."""
    if confirmation in ("Translated", "ApprovedTranslation", "ApprovedSignOff"):
        return None
    return REJECTED if (confirmation or "").startswith("Rejected") else UNAPPROVED


def tracking_flaw(*segments: Element) -> str | None:
    """Return a flaw if the segments have a tracked deletion that nobody has accepted."""
    markers = (marker for segment in segments for marker in segment.iter("mrk"))
    return TRACKED if any(map(is_deletion, markers)) else None
