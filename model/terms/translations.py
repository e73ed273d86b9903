"""Find the translation of each candidate term, by the links of some of the pairs that have it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from model.corpus.entries import Pair
from model.loaded import LoadedModel
from model.options import Options
from model.pipeline.plan import Plan
from model.results import Alignment
from model.routing.route import Route
from model.terms.candidates import FUNCTION_WORDS, MAX_WORDS, Occurrence, rank_candidates
from model.text.case import TrueCaser
from model.text.conventions import SHARED_WORDS
from model.text.glossary import MAX_TERM_LENGTH
from model.text.inflection import is_form
from model.text.spans import Span

MIN_COUNT = 3
"""How many pairs must have a term, by default. Fewer cannot show a usual translation."""

# These were tuned on the help pages of LibreOffice and GNOME.
SAMPLE_PAIRS = 24
"""How many of a candidate's pairs are aligned."""
_MIN_AGREEMENT = 0.6
"""The share of a candidate's own translations that must be forms of one."""
_MIN_ALONE = 0.3
"""The share of its occurrences that must have a translation of their own, outside any compound."""
_MIN_BASE_SHARE = 0.2
"""How common a plainer form must be beside the others, to be the one that is shown."""

_WORD = regex.compile(r"[\p{L}\p{M}]++(?:['’-][\p{L}\p{M}]++)*+")
_WITH_LINKS = Options(alignment=True)


class Term(NamedTuple):
    source: str
    target: str
    pairs: int
    """How many pairs have the source term."""
    agreement: float
    """The share of its sampled translations that are this one, in any form."""


def find_terms(
    corpus: Iterable[Pair], model: LoadedModel, min_count: int = MIN_COUNT, threads: int = 1
) -> Iterator[Term]:
    """Yield the terms, the most characteristic first. Pairs are aligned only as terms are taken."""
    # A pair that repeats says nothing new, and one left untranslated says something wrong.
    pairs = [pair for pair in dict.fromkeys(corpus) if pair[0] != pair[1]]
    manifest, vocabulary = model.manifest, model.vocabulary
    source_cases, target_cases = (vocabulary.cases[x] for x in (manifest.source, manifest.target))
    route = Route.through(model)
    alignments: dict[int, Alignment | None] = {}
    sources = (source for source, _ in pairs)
    for candidate in rank_candidates(sources, manifest.source, vocabulary, min_count):
        source = _usual_spelling(candidate.occurrences, pairs)
        if not _may_be_noun(source, source_cases):
            continue
        sample = _spread(candidate.occurrences, SAMPLE_PAIRS)
        new = [each.text_index for each in sample if each.text_index not in alignments]
        results = Plan.for_pairs([pairs[i] for i in new], lambda _: route, _WITH_LINKS).run(threads)
        alignments.update(zip(new, (result.alignment for result in results), strict=True))
        linked = [
            _linked_phrase(span, alignment, pairs[index][1], target_cases)
            for index, span, _ in sample
            if (alignment := alignments[index])
        ]
        translations = Counter(filter(None, linked))
        if translations.total() >= max(_MIN_ALONE * len(sample), 2):
            target, count = _base_form(translations)
            agreement = count / translations.total()
            if agreement >= _MIN_AGREEMENT and _is_term(source, target, target_cases):
                yield Term(source, target, len(candidate.occurrences), agreement)


def _usual_spelling(occurrences: Sequence[Occurrence], pairs: Sequence[Pair]) -> str:
    """Return the commonest spelling, or the one in lower case, which a glossary finds more often.

    A capital that was taken off, as in a title, shows nothing either way.
    """
    as_written = [o for o in occurrences if pairs[o.text_index][0][slice(*o.span)] == o.spelling]
    spellings = Counter(occurrence.spelling for occurrence in as_written or occurrences)
    [(commonest, count)] = spellings.most_common(1)
    lower = commonest.lower()
    return lower if spellings[lower] >= _MIN_BASE_SHARE * count else commonest


def _spread(occurrences: Sequence[Occurrence], count: int) -> list[Occurrence]:
    """Return at most `count` of the occurrences, evenly spaced."""
    count = min(count, len(occurrences))
    return [occurrences[index * len(occurrences) // count] for index in range(count)]


def _linked_phrase(span: Span, alignment: Alignment, target: str, cases: TrueCaser) -> str | None:
    """Return the words that a span of the source is linked to, if they translate it alone.

    As in phrase-based translation, none of them may be linked to a word outside the span. So the
    `layer` of `layer mask` gets nothing from `Ebenenmaske`.
    """
    sources, targets = alignment.source_words, alignment.target_words
    inside = {i for i, word in enumerate(sources) if span[0] <= word.start < span[1]}
    links = [(link.source_index, link.target_index) for link in alignment.links]
    # An article may be linked to its noun, where the source has none.
    own = [(i, j) for i, j in links if i in inside and not _is_minor(targets[j].text)]
    if {i for i, _ in own} < {i for i in inside if sources[i].text != "-"} or not own:
        return None
    first, last = min(j for _, j in own), max(j for _, j in own)
    if any(
        first <= j <= last and not (i in inside or _is_minor(sources[i].text)) for i, j in links
    ):
        return None
    start, end = targets[first].start, targets[last].end
    if target.endswith("-", 0, start) or target.startswith("-", end):
        return None
    words = target[start:end].split()
    if not first and cases.has_extra_capital(words[0]):
        words[0] = words[0].lower()
    return " ".join(words)


def _is_minor(word: str) -> bool:
    return word.lower() in SHARED_WORDS.minor_words or word == "-"


def _base_form(translations: Counter[str]) -> tuple[str, int]:
    """Return the translation that most others are forms of, and how many occurrences those have.

    It has to be common itself, so that a plural's stray singular is not taken for its base.
    """
    families = {
        base: sum(count for form, count in translations.items() if _is_form_of(form, base))
        for base in translations
    }
    common = [base for base in families if translations[base] >= _MIN_BASE_SHARE * families[base]]
    base = max(common, key=lambda base: (families[base], translations[base]))
    return base, families[base]


def _is_form_of(phrase: str, base: str) -> bool:
    words, bases = phrase.split(), base.split()
    return len(words) == len(bases) and all(map(is_form, words, bases))


def _is_term(source: str, target: str, cases: TrueCaser) -> bool:
    words = target.split()
    is_short = len(words) <= MAX_WORDS + 1 and max(len(source), len(target)) <= MAX_TERM_LENGTH
    # A pronoun shows a clause, such as `wählen Sie Format`. A term may have `of` or `the`.
    is_clause = any(cases.is_common(w, FUNCTION_WORDS) and not _is_minor(w) for w in words[:-1])
    is_words = all(map(_WORD.fullmatch, words))
    return is_short and is_words and not is_clause and _may_be_noun(target, cases)


def _may_be_noun(phrase: str, cases: TrueCaser) -> bool:
    """Return whether a phrase ends in a noun, as far as capitals show.

    Other words change too much with their sentence for a glossary to fix them.
    """
    return not (cases.capitalises_nouns and phrase.split()[-1].islower())
