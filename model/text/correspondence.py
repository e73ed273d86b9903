"""Find people's names by where a letter has them: in its greeting, headers and signature.

There a capitalised word is a name even if it has a translation, as `Grace Young` does.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile

import regex

from model.text.conventions import SHARED_PATTERNS, SHARED_WORDS
from model.text.lexicon import Lexicon
from model.text.protected import compile_pattern
from model.text.tokens import Kind, Token

ROLE = regex.compile(SHARED_PATTERNS.role)
"""A word that stands where a name could, and is translated: `Dear Customer`, `Mr President`."""

_MAX_WORDS = 4
"""The most words in a person's name. Set by judgement."""
_NO_NAMES = (
    SHARED_WORDS.determiners
    | SHARED_WORDS.personal_titles
    | {word.lower() for word in SHARED_WORDS.polite_pronouns}
)
_AFTER_SIGN_OFF = compile_pattern(
    r"""
    (?<= \b (?i: (?&sign_off) | (?&possible_sign_off) (?: (?=,) | (?P<unsure> (?!,) ) ) )
         [,!.]? [ ]? (?: \r? \n [ ]{0,8} ){1,3}
    )
    """
)
_AFTER_GREETING = compile_pattern(
    r"""
    (?<= \b (?i: (?&greeting) | (?P<salutation> (?&salutation) ) ) ,? [ ]
         (?: \p{Lu} \p{Ll}{1,32} [ ] (?: and | und | & ) [ ] )?         # the first of two people
    )
    """
)
_AND_ANOTHER = regex.compile(r" (?:and|und|&) \p{Lu}\p{Ll}++(?! \w)")
_AFTER_PERSON_FIELD = compile_pattern(r"(?<= (?m:^) [>\ ]{0,8} (?i: (?&person_field) ) : [ \t] )")


def is_sign_off(line: str) -> bool:
    """Return whether a line ends as one before a signature does: `Kind regards,`"""
    return bool(_AFTER_SIGN_OFF.match(f"{line}\n", len(line) + 1))


def is_greeted(text: str, token: Token, after: Token, word: str, lexicon: Lexicon) -> bool:
    """Return whether a greeting is for this one word, and it is no noun like `Customer`.

    `word` is the token's form with a capital, and `after` the next token.
    """
    if not (greeting := _AFTER_GREETING.match(text, token.start)):
        return False
    if not (after.kind is Kind.PUNCTUATION or _AND_ANOTHER.match(text, token.end)):
        return False
    if lexicon.is_in_target(word):
        return True
    if lexicon.source.capitalises_nouns:
        return not (lexicon.is_translated(word) or lexicon.is_ordinary(word))
    return not (greeting["salutation"] and lexicon.is_noun(word) and lexicon.is_ordinary(word))


def words_of_full_names(text: str, tokens: Sequence[Token], lexicon: Lexicon) -> Iterator[Token]:
    """Yield the words of each name in a sentence that is greeted, is in a header, or signs."""
    for index, token in enumerate(tokens):
        if not token.text.istitle():
            continue
        if _AFTER_GREETING.match(text, token.start):
            yield from _name_at(tokens, index, lexicon)
        elif _AFTER_PERSON_FIELD.match(text, token.start):  # It may also name a place or a thing.
            name = _name_at(tokens, index, lexicon)
            if len(name) > 1 and lexicon.is_mostly_a_name(token.text):
                yield from name
    if len(tokens) <= _MAX_WORDS and (sign_off := _AFTER_SIGN_OFF.match(text, tokens[0].start)):
        yield from _name_at(tokens, 0, lexicon, is_signature=sign_off["unsure"] is None)


def _name_at(
    tokens: Sequence[Token], index: int, lexicon: Lexicon, is_signature: bool = False
) -> list[Token]:
    """Return the run of words at `index` if it is like `Grace Young`, and not `Support Team`."""
    reach = tokens[index : index + _MAX_WORDS + 1]
    words = [*takewhile(lambda token: token.kind is Kind.WORD, reach)]
    texts = [word.text for word in words]
    if not 0 < len(words) <= _MAX_WORDS or any(map(ROLE.fullmatch, texts)):
        return []
    if not all(text.istitle() and text.lower() not in _NO_NAMES for text in texts):
        return []
    if lexicon.source.capitalises_nouns:
        is_name = lexicon.is_in_target(texts[0]) or not lexicon.is_translated(texts[0])
    else:
        is_name = is_signature or any(map(lexicon.is_mostly_a_name, texts))
    return words if is_name else []
