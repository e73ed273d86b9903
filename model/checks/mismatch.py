"""Find the numbers, placeholders, tags and addresses that differ between the sides of a pair."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set

from model.checks.findings import span_of
from model.output.alignment import LinkedSentence
from model.results import ResultWarning
from model.text.protected import compile_pattern
from model.text.tokens import Kind, Token

_EXACT = compile_pattern(
    """
    (?&url) | (?&email) | (?&brace_variable) | (?&percent_variable) | (?&shell_variable)
  | (?&tag) | (?&template)
    """
)
"""What a translator must copy. Other protected spans have translations, as `€` and `FAQ` do."""
_POSITIONAL = compile_pattern("(?&positional_placeholder)")
_POSITION = re.compile(r"(?<=%)\d+\$")
_TAG_NAME = re.compile(r"</?[\w:.-]+")
_THOUSANDS = re.compile(r"(?<=\d)[.,'’\s](?=\d{3}(?!\d))")
_NUMBER = re.compile(r"(\d+)(?:[.,:](\d+)(?![.,:]?\d))?")
_PM = re.compile(r"\d ?p ?\.? ?m\b", re.IGNORECASE)
_MAX_SPELLED_OUT = 12
"""A greater number is spelled out only if it is round, as in `a hundred`."""


def mismatch_warnings(linked: LinkedSentence, offset: int) -> Iterator[ResultWarning]:
    """Warn of what one side has and the other lacks. `offset` is where the target starts."""
    source, target = linked.sentence.tokens, linked.rendering.tokens
    numbers = _unmatched_numbers(source, target), _unmatched_numbers(target, source)
    if not all(numbers):  # With no other number in its place, one may have been spelled out.
        words = [(i, j) for i, j in linked.weights if Kind.WORD in (source[i].kind, target[j].kind)]
        numbers = (
            _not_spelled_out(source, numbers[0], {i for i, _ in words}),
            _not_spelled_out(target, numbers[1], {j for _, j in words}),
        )
    codes = _unmatched_codes(source, target), _unmatched_codes(target, source)
    for lost, gained in numbers, codes if any(codes) else _swapped_placeholders(source, target):
        for position in range(max(len(lost), len(gained))):
            yield ResultWarning(
                "mismatch",
                span_of(source[lost[position]]) if position < len(lost) else None,
                span_of(target[gained[position]], offset) if position < len(gained) else None,
            )


def _values(token: Token) -> list[str]:
    """Return the numbers in a token, written so that those of two languages can be compared.

    So `1,500.50` equals `1.500,5`, and `7:00` equals `07`, but `1.5` does not equal `15`.
    """
    if not token.protected or (token.kind is Kind.VERBATIM and _EXACT.search(token.text)):
        return []
    return [
        f"{whole.lstrip('0')}.{fraction.rstrip('0')}"
        for whole, fraction in _NUMBER.findall(_THOUSANDS.sub("", token.text))
    ]


def _unmatched_numbers(tokens: Sequence[Token], others: Sequence[Token]) -> list[int]:
    """Return the indices of the tokens that have a number which `others` lack."""
    available = {value for other in others for value in _values(other)}
    parts = {part.lstrip("0") for other in others for part in re.findall(r"\d+", other.text)}

    has_pm = _PM.search(" ".join(token.text for token in (*tokens, *others)))

    def is_matched(token: Token) -> bool:
        own = re.findall(r"\d+", token.text)
        if len(own) > 2 and {part.lstrip("0") for part in own} <= parts:
            return True  # A date, whose order and separators may change.
        return all(
            value in available or (has_pm and _on_the_other_clock(value) in available)
            for value in _values(token)
        )

    return [index for index, token in enumerate(tokens) if not is_matched(token)]


def _on_the_other_clock(value: str) -> str:
    """Return a time of the afternoon by the other clock: `19.3` for `7.3`, and the reverse."""
    hour, _, minutes = value.partition(".")
    return f"{(int(hour or 0) + 12) % 24 or ''}.{minutes}" if len(hour) <= 2 else value


def _not_spelled_out(tokens: Sequence[Token], indices: list[int], linked: Set[int]) -> list[int]:
    def may_be_a_word(text: str) -> bool:
        digits = _THOUSANDS.sub("", text).rstrip(".")
        is_round = len(digits.rstrip("0")) == 1
        return digits.isdecimal() and (
            is_round or (len(digits) < 3 and int(digits) <= _MAX_SPELLED_OUT)
        )

    return [i for i in indices if not (i in linked and may_be_a_word(tokens[i].text))]


def _codes(tokens: Sequence[Token]) -> Iterator[tuple[int, str]]:
    """Yield each code with its token's index, less what a translator may rightly change in it.

    That is a tag's attributes, and the position that a placeholder is given so that it can move.
    """
    for index, token in enumerate(tokens):
        if token.protected:
            for code in _EXACT.finditer(token.text):
                tag = _TAG_NAME.match(code[0])
                yield index, tag[0] if tag else _POSITION.sub("", code[0])


def _unmatched_codes(tokens: Sequence[Token], others: Sequence[Token]) -> list[int]:
    available = Counter(code for _, code in _codes(others))
    unmatched = []
    for index, code in _codes(tokens):
        available[code] -= 1
        if available[code] < 0:
            unmatched.append(index)
    return [*dict.fromkeys(unmatched)]


def _swapped_placeholders(
    source: Sequence[Token], target: Sequence[Token]
) -> tuple[list[int], list[int]]:
    """Return the placeholders that are filled in by position, and have changed places."""
    read, written = (
        [(i, token.text) for i, token in enumerate(side) if _POSITIONAL.fullmatch(token.text)]
        for side in (source, target)
    )
    swapped = [(i, j) for (i, a), (j, b) in zip(read, written, strict=False) if a != b]
    return [i for i, _ in swapped], [j for _, j in swapped]
