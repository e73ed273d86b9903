"""Cut a line's tokens into sentences. What lies between them is never touched."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import regex
import sentencex

from model.text.case import TrueCaser
from model.text.tokens import Kind, Token, tokenize

# A line break or a tab lays text out, so it always ends a sentence and comes back as it was.
_LINE = regex.compile(r"[^\t\n\v\f\r\x85\u2028\u2029]+")
_ESCAPED_BREAK = frozenset([r"\n", r"\r", r"\t"])
_STOP = regex.compile(r"[\p{Sentence_Terminal}…]+")
_CLOSER = regex.compile(r"""[\p{Pe}\p{Pf}\p{Pi}"'*\p{Sentence_Terminal}]+""")
_ORDINAL = regex.compile(r"\d{1,3}(?:[.–-]+\d{1,3})*|[IVX]{1,6}")
_DOTTED_ORDINALS = frozenset("cs da de et fi hr hu is lv nb nn no pl sk sl sr tr".split())  # noqa: SIM905
_BEFORE_ORDINAL = regex.compile(
    r"(?i)[ai]m|ins|vom|zu[mr]|beim|d(?:e[mnrs]|ie|as)|(?:[mds]?ein|ihr|unser|jed)(?:e[mnrs]?)?"
)
_LOOKAROUND = 4


def _words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


# These add to the abbreviations that sentencex knows.
_ABBREVIATIONS = {
    "en": _words(
        "approx appt apt avg ch cf dept dist eq esp est excl ext govt incl max min misc pp qty ref "
        "resp tel viz vol vols"
    ),
    "de": _words(
        "abb abk abt abzgl allg anm bd bes betr bsp bspw bzgl chr dipl dt ehem eigtl einschl engl "
        "entspr exkl geb gegr gem gest ggü hl hrsg ing inkl insb insg jh jhd kap lt max med min "
        "mind mio mrd mwst pkt rd sek sog std stk tab tel tsd urspr ust verh ziff zit zzgl zzt"
    ),
}
_BEFORE_NUMBERS = _words("art fig no nos sec")
"""Words as well as abbreviations."""
_NEVER_LAST = _words("bzw ca cf dr dh eg ie mr mrs ms prof sog st ua vgl vs zb")


def split_lines(text: str) -> Iterator[list[Token]]:
    """The tokens of each line that has any."""
    return filter(None, (tokenize(text, *line.span()) for line in _LINE.finditer(text)))


def split_sentences(tokens: list[Token], language: str, cases: TrueCaser) -> Iterator[list[Token]]:
    """Quotation marks and brackets hold no sentences together: a model would drop some of them."""
    start = index = 0
    while index < len(tokens) - 1:
        token, end = tokens[index], index + 1
        if token.kind is Kind.WORD:
            pass
        elif token.text in _ESCAPED_BREAK:
            yield from filter(None, (tokens[start:index], [token]))
            start = end
        elif _STOP.fullmatch(token.text):
            while end < len(tokens) and not tokens[end].spaced and _closes(tokens[end], token):
                end += 1
            before = tokens[max(start, index - _LOOKAROUND) : index]
            after = tokens[end : end + _LOOKAROUND]
            if after and _ends(before, tokens[index:end], after, tokens[start], language, cases):
                yield tokens[start:end]
                start = end
        index = end
    if start < len(tokens):
        yield tokens[start:]


def _closes(token: Token, stop: Token) -> bool:
    """Where no space follows a stop, as in Chinese, `“` begins the next sentence."""
    return bool(_CLOSER.fullmatch(token.text)) and (stop.text.isascii() or token.text not in "“‘")


def _ends(
    before: Sequence[Token],
    stops: Sequence[Token],
    after: Sequence[Token],
    first: Token,
    language: str,
    cases: TrueCaser,
) -> bool:
    """Whether a sentence that began with `first` ends at these stops and closing marks."""
    stop = stops[0]
    if not before or after[0].text in ",;:)]»":
        return False
    following = next((token for token in after if token.kind is not Kind.PUNCTUATION), after[0])
    word = following.form if following.kind is Kind.WORD else ""
    if not after[0].spaced and stop.text[0] <= "…":
        run_on = stop.text in "!?" or (stop.text == "." and cases.is_common(word, 300))
        if not (run_on and word.istitle() and len(word) > 1 and len(stops) == 1):
            return False
    if stop.text.startswith(("..", "…")):
        return word[:1].isupper()
    if stop.text != ".":
        return not (word.islower() and len(stops) > 1)  # "Why?" he asked.
    if word.islower() and not first.text.islower():
        return False
    last = before[-1]
    if stop.spaced or (len(stops) > 1 and not word.islower()):
        return True
    # After an ordinal or an abbreviation, only a capital that nothing else explains shows an end.
    opens = word[:1].isupper() and (cases.usual(word).islower() or word == "I")
    if language in _DOTTED_ORDINALS and _ORDINAL.fullmatch(last.text):
        return opens and not (len(before) > 1 and _BEFORE_ORDINAL.fullmatch(before[-2].text))
    if last.kind is not Kind.WORD:
        return True
    short = last.form.lower()
    if short in _BEFORE_NUMBERS:
        return following.kind is not Kind.NUMBER
    if not _is_abbreviation(last.form, language):
        return True
    if len(short) == 1 and len(before) > 2 and before[-2].text == ".":
        short = before[-3].form.lower() + short
    initial = len(word) == 1 and len(after) > 1 and after[1].text == "."
    return short not in _NEVER_LAST and opens and not initial and cases.is_common(word, 300)


@lru_cache(maxsize=2**12)
def _is_abbreviation(word: str, language: str) -> bool:
    lower = word.lower()
    if len(word) == 1 or lower in _ABBREVIATIONS.get(language, ()) or lower.endswith("str"):
        return True
    return len(word) < 12 and any(
        len(sentencex.get_sentence_boundaries(language, f"Xx {form}. Xx")) == 1
        for form in ({lower, word.capitalize()} if word.isupper() else {word})
    )
