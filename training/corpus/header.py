"""Which columns of a table hold which language, by what a row of headings calls them."""

import re
from collections.abc import Sequence
from functools import cache

import langcodes

from model.languages import language_of
from training.corpus.entries import CorpusOptions

_ROLES = (
    {"source", "source text", "source segment", "src", "original", "quelle", "ausgangstext"},
    {"target", "target text", "target segment", "tgt", "trg", "translation", "ziel", "übersetzung"},
)
_MAX_WORDS = 4
_WORD = re.compile(r"[^\W\d_]+")
_FILLERS = frozenset(
    "text texts sentence sentences segment string term source target translation original".split()  # noqa: SIM905
)
_REMARK = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]")


def candidates(cells: Sequence[str], layout: CorpusOptions) -> list[list[int]] | None:
    """The columns that may be the source's, and those that may be the target's, if both exist."""
    claims = [_claim(cell, layout) for cell in cells]
    found = []
    for side in (0, 1):
        best = max((strength for claimed, strength in claims if claimed == side), default=0)
        found.append([n for n, claim in enumerate(claims) if best and claim == (side, best)])
    return found if all(found) else None


def lone_language(cells: Sequence[str], layout: CorpusOptions) -> str | None:
    """The heading that plainly names one of our languages, if just one does."""
    ours = [cell for cell in cells if _claim(cell, layout)[1] == 3]
    return ours[0] if len(ours) == 1 else None


def other_languages(cells: Sequence[str], layout: CorpusOptions) -> list[str]:
    """The headings of a row that pairs one of our languages with others, such as `en`, `fr`."""
    headings, ours = [cell for cell in cells if cell], lone_language(cells, layout)
    theirs = [cell for cell in headings if cell != ours]
    return headings if ours and theirs and all(map(_is_language, theirs)) else []


def _is_language(heading: str) -> bool:
    if re.fullmatch(r"[A-Za-z]{2}([-_][A-Za-z]{2})?", heading):
        return bool(langcodes.tag_is_valid(heading))
    try:
        return bool(langcodes.find(heading, "en").display_name() == heading.capitalize())
    except LookupError:
        return False


def _claim(cell: str, layout: CorpusOptions) -> tuple[int | None, int]:
    """The side that a heading names, and how plainly: `German`, `Target (de-AT)`, `Target`."""
    heading = cell.strip(" *:#\ufeff").casefold()
    bare = _REMARK.sub("", heading)
    words = _WORD.findall(bare)
    if len(words) > _MAX_WORDS:
        return None, 0
    pair = layout.source, layout.target
    meant = " ".join(word for word in words if word not in _FILLERS)
    for strength, names in (3, [bare]), (2, [meant, *_REMARK.findall(heading)]):
        for side, language in enumerate(pair):
            if any(_means(name, language, pair) for name in names):
                return side, strength
    return next(((side, 1) for side in (0, 1) if " ".join(words) in _ROLES[side]), (None, 0))


def _means(name: str, language: str, pair: tuple[str, str]) -> bool:
    return name in _names(language, pair) or language_of(name.replace(" ", "-")) == language


@cache
def _names(language: str, pair: tuple[str, str]) -> set[str]:
    """In English, and in both languages of the table."""
    return {langcodes.get(language).display_name(each).casefold() for each in ("en", *pair)}
