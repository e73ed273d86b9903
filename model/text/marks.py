"""Find the quotation marks and brackets of a source line, and prepare them for the model.

`model.output.quotes` puts them back into the translation.
"""

from collections.abc import Sequence

import regex

from model.text.conventions import conventions_of
from model.text.protected import compile_pattern
from model.text.tokens import Kind, Token, retokenize

QUOTE = '"'
"""What the model is shown for a tag, for Markdown's emphasis and for a rare quotation mark."""
HIDDEN = ""
"""The form of a mark that the model is not shown: a code for a colour that has no partner."""
SINGLE_QUOTES = frozenset("'‘’‚‹›『』")
BRACKETS = frozenset("()[]（）【】")
_DOUBLE_QUOTES = frozenset('"“”„«»「」')
_UNDERSCORES = frozenset(["_", "__", "___"])
_EMPHASIS = _UNDERSCORES | {"*", "**", "***", "~~", "''", "'''"}
_PAIRED = _DOUBLE_QUOTES | SINGLE_QUOTES | _EMPHASIS
_MARKS = _DOUBLE_QUOTES | SINGLE_QUOTES | BRACKETS | {HIDDEN}

_LINK_TARGET = compile_pattern("(?&link_target)")
_TAG = compile_pattern("(?&tag)")
_STYLE_CODE = compile_pattern("(?&style_token)")
_TEXT_COMMAND = regex.compile(r"\\\w+\*?\{")
_POSITIONAL_PLACEHOLDER = compile_pattern("(?&positional_placeholder)")
_TAG_NAME = regex.compile(r".(/?)([\w:.-]+)")


def is_mark(token: Token) -> bool:
    """Return whether the model sees a token as a quotation mark or a bracket."""
    return token.form in _MARKS and token.kind is Kind.PUNCTUATION


def free_tags(text: str, line: list[Token]) -> list[Token]:
    """Return a line's tokens with each tag apart from the spans that it touches, if all pair up."""
    tags = [token for token in line if _has_tag(token)]
    if all(_TAG.fullmatch(tag.text) for tag in tags):
        return line
    freed = []
    for token in line:
        freed += retokenize(text, token) if _has_tag(token) else [token]
    return freed if _all_paired([token for token in freed if _has_tag(token)]) else line


def pair_marks(tokens: Sequence[Token], target: str | None) -> None:
    """Pair a line's quotes, and give typographic pairs the style of the language `target`.

    Straight quotes stay straight. Tags, codes for styles and Markdown's emphasis and links enclose
    words too, so the model is shown them as marks. Between two slots it would take a word for part
    of a name, and leave it untranslated.
    """
    _pair_styles(tokens)
    tags = [token for token in tokens if _has_tag(token)]
    if _all_paired(tags):  # All or none, since a mark and a slot may change their order.
        _show_as_quotes(*tags)
    has_words = any(token.kind is Kind.WORD for token in tokens)
    quotes = conventions_of(target).quotes if target and has_words else ""
    unclosed: dict[str, Token] = {}
    for index, token in enumerate(tokens):
        if token.kind is Kind.VERBATIM and _LINK_TARGET.fullmatch(token.text):
            token.kind, token.form = Kind.PUNCTUATION, "]"
        if token.text not in _PAIRED:
            continue
        if token.text in _UNDERSCORES and token.kind is not Kind.PUNCTUATION:
            continue  # The tokeniser has found it no partner.
        if token.text in _UNDERSCORES:
            token.form = QUOTE
        family = _family(token.text)
        if family in unclosed and (not token.spaced or token.text in "»›"):
            _restyle(unclosed.pop(family), token, quotes)
        elif _may_open(tokens, index):
            unclosed[family] = token


def _has_tag(token: Token) -> bool:
    return token.kind is Kind.VERBATIM and bool(_TAG.search(token.text))


def _pair_styles(tokens: Sequence[Token]) -> None:
    """Make marks of the codes that style words: quotes if two enclose them, or else hidden ones."""
    code: Token | None = None
    command: Token | None = None
    for index, token in enumerate(tokens):
        if token.kind is not Kind.VERBATIM:
            continue
        if _TEXT_COMMAND.fullmatch(token.text):
            command = token
        elif command and token.text == "}":
            _show_as_quotes(command, token)
            command = None
        elif _STYLE_CODE.fullmatch(token.text):
            token.kind, token.form = Kind.PUNCTUATION, HIDDEN
            if code and not token.spaced:
                _show_as_quotes(code, token)
                code = None
            else:
                code = token if _may_open(tokens, index) else None


def _show_as_quotes(*marks: Token) -> None:
    for mark in marks:
        mark.kind, mark.form = Kind.PUNCTUATION, QUOTE


def _family(mark: str) -> str:
    """Return a key that is the same for any two marks that can form a pair."""
    if mark in SINGLE_QUOTES:
        return "'"
    return '"' if mark in _DOUBLE_QUOTES else mark


def _restyle(opening: Token, closing: Token, quotes: str) -> None:
    """Set what the model sees of a pair of marks, and what the translation has for them."""
    _show_as_quotes(*(m for m in (opening, closing) if m.text in _EMPHASIS or m.text in "«»‹›‚"))
    if quotes and not (opening.text.isascii() or closing.text.isascii()):
        first = 2 if opening.text in SINGLE_QUOTES else 0
        opening.replacement, closing.replacement = quotes[first], quotes[first + 1]


def _all_paired(tags: Sequence[Token]) -> bool:
    """Return whether the tags nest, and none touches another span or has a `%s` in it."""
    opened: list[str] = []
    for tag in tags:
        match = _TAG.fullmatch(tag.text) and _TAG_NAME.match(tag.text)
        if not match or _POSITIONAL_PLACEHOLDER.search(tag.text):
            return False
        closes, name = match.groups()
        if not closes:
            opened.append(name)
        elif not opened or opened.pop() != name:
            return False
    return not opened


def _may_open(tokens: Sequence[Token], index: int) -> bool:
    """Return whether a mark is an opening one by its shape, or by touching only what follows."""
    token = tokens[index]
    if token.text in "«‹「『“„":
        return True
    follows_no_word = token.spaced or tokens[index - 1].kind is Kind.PUNCTUATION
    return follows_no_word and index + 1 < len(tokens) and not tokens[index + 1].spaced
