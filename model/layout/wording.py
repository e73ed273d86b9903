"""What the words of a line show about where its sentences begin and end, in any language."""

from collections.abc import Iterator, Sequence

import regex

from model.layout.lines import HAN_AND_KANA, Line
from model.text.conventions import SHARED_PATTERNS, SHARED_WORDS, abbreviations_of

_MAX_GREETING_WORDS = 5
"""As many as `Sehr geehrte Damen und Herren,` has."""

_ALPHANUMERIC = regex.compile(r"[\p{L}\p{N}]")
_CODE = regex.compile(
    r"""
    ^ (?: \$[ ] | \} | ``` | ~~~ )                  # a prompt, a block's end, a fence
  | [{\\] $
  | [ ] [-+*/:!<>=]? = [ ]
  | ^ (?= [^(=]*+ (?: \b\( | = ) ) .* ; $           # a statement
  | ^ [\w.]++ \( .* \) $                            # a call
    """,
    regex.VERBOSE,
)
_FIELD = regex.compile(r"\p{Lu}[\w-]*+(?: [\w-]++)?:\s")
_FIRST_WORD = regex.compile(rf"[{HAN_AND_KANA}]|\S*+")
_OPENING_WORD = regex.compile(
    r"""[\p{Ps}\p{Pi}\p{Pf}"'*_.]*+ ( \p{L} [\p{L}\p{M}'’-]*+ ) (?! [.:@/]\w | :// | \d )""",
    regex.VERBOSE,
)
_INNER_STOP = regex.compile(r"""\p{L}{3}[.!?]["”“)]? ++["“„(]?\p{Lu}""")
# These match backwards, from the end of a line.
_HYPHENATED = regex.compile(r"(?r)\p{L}[-‐\u00ad]")
_BEFORE_ORDINAL = regex.compile(rf"(?r)\b(?i:{SHARED_PATTERNS.before_ordinal})")
_INITIAL_OR_ORDINAL = regex.compile(r"(?r)\b(?:\p{L}|\d{1,2})\.")


def prose_lines(lines: Sequence[Line]) -> Iterator[bool]:
    """Yield whether each line has words, and is no code by its looks or by its place."""
    fenced = False
    for line in lines:
        fenced ^= line.text.startswith("```") and line.text.count("```") == 1
        has_words = bool(_ALPHANUMERIC.search(line.text))
        yield has_words and not (fenced or line.in_template or _CODE.search(line.text))


def first_word(line: Line) -> str:
    """Return what a wrap would have had to keep together at the start of a line."""
    match = _FIRST_WORD.match(line.text)
    return match[0] if match else ""


def opening_word(line: Line) -> str:
    """Return the word that a line begins with, or "" if it begins with a number or an address."""
    match = _OPENING_WORD.match(line.text)
    return match[1] if match else ""


def begins_in_lower_case(line: Line) -> bool:
    return opening_word(line).islower()


def has_inner_stop(line: Line) -> bool:
    """Return whether one sentence ends and another begins within a line."""
    return bool(_INNER_STOP.search(line.text))


def has_capital_sentence(line: Line) -> bool:
    """Return whether a line shows that its writer begins sentences with a capital."""
    return not begins_in_lower_case(line) or has_inner_stop(line)


def dangles(line: Line) -> bool:
    """Return whether a line ends in half a word, or in a word that ends no sentence."""
    last = _last_word(line)
    if last.endswith(".") and not line.ends_sentence:  # `Dr.`
        return True
    return last in SHARED_WORDS.never_last or bool(_HYPHENATED.match(last))


def may_end_in_abbreviation(line: Line) -> bool:
    """Return whether a line's final stop may be one that ends no sentence, as in `the U.S.`"""
    word = _last_word(line).lower()
    known = word.endswith(".") and word[:-1] in abbreviations_of("en")  # Most languages use them.
    return known or bool(_INITIAL_OR_ORDINAL.match(word))


def precedes_ordinal(line: Line) -> bool:
    return bool(_BEFORE_ORDINAL.match(line.text))


def is_greeting(line: Line) -> bool:
    """Return whether a line is short and ends in a comma, as a greeting or an address does."""
    return line.text.endswith(",") and line.text.count(" ") < _MAX_GREETING_WORDS


def is_title(line: Line) -> bool:
    """Return whether a line is capitalised as a name or a heading is, and not all in capitals."""
    major = [word for word in line.text.split() if word not in SHARED_WORDS.minor_words]
    return not any(map(str.islower, major)) and any(map(str.istitle, major))


def is_field(line: Line) -> bool:
    """Return whether a line begins with a label, as the headers of a mail do."""
    return bool(_FIELD.match(line.text))


def are_parallel(line: Line, following: Line) -> bool:
    """Return whether two lines begin with the same capitalised word or number, as entries do."""
    return first_word(line) == first_word(following) and not begins_in_lower_case(following)


def _last_word(line: Line) -> str:
    return line.text.rpartition(" ")[2]
