"""Split a text into lines, and a line's tokens into sentences, by rules."""

from collections.abc import Iterator, Sequence

import regex

from model.text.case import TrueCaser
from model.text.conventions import SHARED_PATTERNS, SHARED_WORDS, abbreviations_of, conventions_of
from model.text.protected import compile_pattern
from model.text.tokens import Kind, Token, is_wide, tokenize

# A line break or a tab lays text out, so it always ends a sentence and comes back as it was.
# Inside a template's code it belongs to that code.
_LINE = compile_pattern(
    r"(?: [^<{\t\n\v\f\r\x85\u2028\u2029]++ | (?&template_block) | [<{] )++",
)
_BREAK = compile_pattern(r"\\ [nrtN] \Z | (?&template_logic)")
"""The start of a span that no word may cross: an escaped line break, or a template's `if`."""
_SEPARATORS = frozenset([*">›»→▸•·/", "->"])
"""What stands between the steps of a path through menus, or between the items of a line."""
_SUBJECT_FIELD = regex.compile(SHARED_PATTERNS.subject_field, regex.IGNORECASE)
_STOP = regex.compile(r"[\p{Sentence_Terminal}…]+")
_CLOSER = regex.compile(r"""[\p{Pe}\p{Pf}\p{Pi}"'*\p{Sentence_Terminal}]+""")
_ORDINAL = regex.compile(r"\d{1,3}(?:[.–-]+\d{1,3})*|[IVX]{1,6}")
_BEFORE_ORDINAL = regex.compile(SHARED_PATTERNS.before_ordinal, regex.IGNORECASE)
_ABBREVIATION_ENDINGS = tuple(SHARED_WORDS.abbreviation_endings)

_CONTEXT_TOKENS = 4
"""How many tokens on each side of a stop are looked at. It bounds the work for each stop."""
_OPENER_RANK = 300
"""Where a boundary is in doubt, the next word must be among this many of the commonest.

Set by judgement, to admit the articles, pronouns and conjunctions that open sentences, and few of
the words that can be part of a name, as `Army` is in `the U.S. Army`.
"""


def split_lines(text: str) -> Iterator[list[Token]]:
    """Yield the tokens of each line that has any."""
    return filter(None, (tokenize(text, *line.span()) for line in _LINE.finditer(text)))


def split_sentences(tokens: list[Token], language: str, cases: TrueCaser) -> Iterator[list[Token]]:
    """Yield the sentences of one line.

    Sentences end inside quotations and brackets too, since a model that is given several at once
    drops some of them.
    """
    start = index = 0
    while index < len(tokens):
        token, end = tokens[index], index + 1
        if token.kind is Kind.VERBATIM and _BREAK.match(token.text):
            yield from filter(None, (tokens[start:index], [token]))
            start = end
        elif token.text in _SEPARATORS and _separates_items(tokens, start, index):
            item = _first_item(tokens, start, index)
            yield from filter(None, (tokens[start:item], tokens[item:index], [token]))
            start = end
        elif index == start + 1 and _is_subject_field(tokens, start):
            yield tokens[start:end]
            start = end
        elif token.kind is not Kind.WORD and _STOP.fullmatch(token.text):
            while end < len(tokens) and not tokens[end].spaced and _closes(tokens[end], token):
                end += 1
            before = tokens[max(start, index - _CONTEXT_TOKENS) : index]
            after = tokens[end : end + _CONTEXT_TOKENS]
            if _is_boundary(before, tokens[index:end], after, tokens[start], language, cases):
                yield tokens[start:end]
                start = end
        index = end
    if start < len(tokens):
        yield tokens[start:]


def _separates_items(tokens: Sequence[Token], start: int, index: int) -> bool:
    """Return whether a sign parts two labels, as in `File > Save`. The model would drop one.

    `start` is where the sentence begins.
    """
    if not start < index < len(tokens) - 1:
        return False
    before, sign, after = tokens[index - 1 : index + 2]
    if not (sign.spaced and after.spaced and before.text[-1].isalnum()):
        return False
    is_quote = sign.replacement or sign.form != sign.text
    is_or = sign.text == "/" and _STOP.fullmatch(tokens[-1].text)  # `Bring a Visa / Passport.`
    return after.text[0].isupper() and len(after.text) > 1 and not (is_quote or is_or)


def _first_item(tokens: Sequence[Token], start: int, end: int) -> int:
    """Return where a path begins in a sentence such as `Go to Settings > Privacy.`

    Its first step ends at `end`. With the words before it, a verb could land inside the path.
    """
    if not _STOP.fullmatch(tokens[-1].text):
        return start
    item = end
    while item > start + 1 and tokens[item - 1].text.istitle():
        if tokens[item - 1].text in SHARED_WORDS.polite_pronouns:
            break
        item -= 1
    is_later_step = start and tokens[start - 1].text in _SEPARATORS
    return start if is_later_step or item == end or not tokens[item].spaced else item


def _is_subject_field(tokens: Sequence[Token], start: int) -> bool:
    """Return whether `Subject:` or `Re:` stands at `start`, before a text of its own."""
    if tokens[start + 1].text != ":" or start + 2 == len(tokens):
        return False
    return tokens[start + 2].spaced and bool(_SUBJECT_FIELD.fullmatch(tokens[start].text))


def _closes(token: Token, stop: Token) -> bool:
    """Return whether a token that touches a stop belongs to the sentence before it.

    Where no space follows a stop, as in Chinese, `“` begins the next sentence.
    """
    return bool(_CLOSER.fullmatch(token.text)) and (stop.text.isascii() or token.text not in "“‘")


def _is_boundary(
    before: Sequence[Token],
    ending: Sequence[Token],
    after: Sequence[Token],
    first: Token,
    language: str,
    cases: TrueCaser,
) -> bool:
    """Return whether the sentence that began with `first` ends between `ending` and `after`.

    `ending` is a stop with the closing marks that touch it, and `before` is what precedes that.
    """
    if not before or not after or after[0].text in ",;:)]»":
        return False
    stop, has_closers = ending[0], len(ending) > 1
    word = _next_word(after)
    lacks_space = not after[0].spaced and not is_wide(stop.text[0])
    if lacks_space and (has_closers or not _is_run_on(stop, word, cases)):
        return False
    if stop.text.startswith(("..", "…")):
        return word[:1].isupper()
    if stop.text == "!" and before[-1].text.capitalize() in SHARED_WORDS.exclaimed_names:
        return _opens_sentence(word, cases) and cases.is_common(word, _OPENER_RANK)
    if stop.text != ".":
        return not (has_closers and word.islower())  # "Why?" he asked.
    if word.islower() and not first.text.islower():  # This writer begins with capitals.
        return False
    if stop.spaced or (has_closers and not word.islower()):
        return True
    return _full_stop_ends(before, after, language, cases)


def _is_run_on(stop: Token, word: str, cases: TrueCaser) -> bool:
    """Return whether `word` begins a sentence although no space follows the stop."""
    likely = stop.text in "!?" or (stop.text == "." and cases.knows(word))
    return likely and word.istitle() and len(word) > 1


def _full_stop_ends(
    before: Sequence[Token], after: Sequence[Token], language: str, cases: TrueCaser
) -> bool:
    """Return whether a full stop that touches the token before it ends the sentence.

    After an ordinal or an abbreviation it does so only if the next word is seen to open one.
    """
    last, word = before[-1], _next_word(after)
    opens_sentence = _opens_sentence(word, cases)
    if conventions_of(language).dotted_ordinals and _ORDINAL.fullmatch(last.text):
        surely_ordinal = len(before) > 1 and _BEFORE_ORDINAL.fullmatch(before[-2].text)
        return opens_sentence and not surely_ordinal
    if last.kind is not Kind.WORD:
        return True
    letters = last.form.lower()
    if letters in SHARED_WORDS.abbreviations_before_numbers:
        return _skip_punctuation(after).kind is not Kind.NUMBER
    if not is_abbreviation(last.form, language):
        return True
    if len(letters) == 1 and len(before) > 2 and before[-2].text == ".":
        letters = before[-3].form.lower() + letters  # `e.g.` is looked up as `eg`.
    initial_follows = len(word) == 1 and len(after) > 1 and after[1].text == "."
    return (
        opens_sentence
        and cases.is_common(word, _OPENER_RANK)
        and not initial_follows
        and letters not in SHARED_WORDS.abbreviations_never_last
    )


def _opens_sentence(word: str, cases: TrueCaser) -> bool:
    """Return whether a word has a capital that nothing but a new sentence explains."""
    is_pronoun = word.partition("'")[0] in SHARED_WORDS.capitalised_pronouns
    return word[:1].isupper() and (cases.usual(word).islower() or is_pronoun)


def _skip_punctuation(tokens: Sequence[Token]) -> Token:
    """Return the first token that is not punctuation, or the very first if there is none."""
    return next((token for token in tokens if token.kind is not Kind.PUNCTUATION), tokens[0])


def _next_word(tokens: Sequence[Token]) -> str:
    """Return the word that the tokens begin with, or "" if they begin with a protected span."""
    token = _skip_punctuation(tokens)
    return token.form if token.kind is Kind.WORD else ""


def is_abbreviation(word: str, language: str) -> bool:
    """Return whether a word is an initial or an abbreviation, if a full stop follows it."""
    if len(word) == 1 or word.lower().endswith(_ABBREVIATION_ENDINGS):
        return True
    lower = word.lower()
    if article := conventions_of(language).elided_article:
        lower = lower.rpartition(article)[2]
    return lower in abbreviations_of(language)
