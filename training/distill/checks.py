"""Find the teacher's unsound translations, which a student would otherwise learn to imitate."""

import statistics
import unicodedata
from collections import Counter
from collections.abc import Sequence, Set

from training.distill.sentences import normalize
from training.distill.target_text import WORD
from training.distill.teacher import UNKNOWN, Dropped

LENGTH_TOLERANCE = 1.4
"""The factor by which a pair's length ratio may differ from the median of its chunk."""
_MIN_PAIRS_FOR_MEDIAN = 20
_TOLERANCE_WITHOUT_MEDIAN = 3.0
_LENGTH_SLACK = 10
"""Characters added to both lengths, because the ratio varies more among short sentences."""
_COPIED_SHARE = 0.75


def check_translations(
    sources: Sequence[str],
    translations: Sequence[str | Dropped],
    known_words: Set[str] | None = None,
) -> list[str | Dropped]:
    """Return the translations normalised, with each unsound one replaced by the reason why."""
    texts = [normalize(each) if isinstance(each, str) else each for each in translations]
    pairs = list(zip(sources, texts, strict=True))
    bounds = _length_bounds([_length_ratio(s, t) for s, t in pairs if isinstance(t, str)])
    checked: list[str | Dropped] = []
    for source, target in pairs:
        reason = isinstance(target, str) and _reason_to_drop(source, target, bounds, known_words)
        checked.append(Dropped(reason) if reason else target)
    return checked


def _reason_to_drop(
    source: str, target: str, bounds: tuple[float, float], known_words: Set[str] | None
) -> str | None:
    source_words, target_words = WORD.findall(source.lower()), WORD.findall(target.lower())
    if not target_words:
        return "empty"
    if UNKNOWN in target:
        return "unspellable"
    if _is_copy(source_words, target_words):
        return "copied"
    if _has_loop(source_words, target_words):
        return "looping"
    if _digits(source) != _digits(target):
        return "changed digits"
    if not bounds[0] <= _length_ratio(source, target) <= bounds[1]:
        return "wrong length"
    # Capitalised words are not looked up: no text has every name, or every German compound.
    if known_words is not None and any(
        word.islower() and word not in known_words and word not in source_words
        for word in WORD.findall(target)
    ):
        return "unknown word"
    return None


def _is_copy(source: list[str], target: list[str]) -> bool:
    """Tell whether the target is the source again or, if it has five words or more, mostly so."""
    shared = sum(word in source for word in target)
    return source == target or (len(target) >= 5 and shared > _COPIED_SHARE * len(target))


def _has_loop(source: list[str], target: list[str]) -> bool:
    """Tell whether the target repeats itself more than the source does.

    It may have a three-word phrase once more than the source has any, since languages such as
    French repeat prepositions and articles. It may not say one word three times in a row.
    """
    ours, theirs = _trigrams(target), _trigrams(source)
    if _has_stutter(ours) and not _has_stutter(theirs):
        return True
    return max(ours.values(), default=0) > max(theirs.values(), default=1) + 1


def _trigrams(words: list[str]) -> Counter[tuple[str, str, str]]:
    return Counter(zip(words, words[1:], words[2:], strict=False))


def _has_stutter(trigrams: Counter[tuple[str, str, str]]) -> bool:
    return any(first == second == third for first, second, third in trigrams)


def _digits(text: str) -> list[int]:
    """Return the digits' values, sorted, so that separators, order and script do not matter."""
    return sorted(unicodedata.decimal(character) for character in text if character.isdecimal())


def _length_ratio(source: str, target: str) -> float:
    return (len(target) + _LENGTH_SLACK) / (len(source) + _LENGTH_SLACK)


def _length_bounds(ratios: list[float]) -> tuple[float, float]:
    """Return the least and greatest sound ratio. The median adapts them to the two languages."""
    if len(ratios) < _MIN_PAIRS_FOR_MEDIAN:
        return 1 / _TOLERANCE_WITHOUT_MEDIAN, _TOLERANCE_WITHOUT_MEDIAN
    median = statistics.median(ratios)
    return median / LENGTH_TOLERANCE, median * LENGTH_TOLERANCE
