"""From a hypothesis's pieces back to text, and where in a text each piece stands."""

import codecs
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import regex

from model.decoding.jobs import Hypothesis
from model.output.copies import arrange, keep_ending, place_overlooked
from model.output.glossary_terms import place_terms
from model.output.repetition import cut_excess, cut_loops, stutters
from model.output.words import OutputWord
from model.text.case import Case, capitalise, titled
from model.text.document import Sentence
from model.text.marks import keep_marks
from model.text.protected import EMBEDDED
from model.text.tokens import Kind, Token, normalise, tokenize
from model.text.vocabulary import JOINER, UNWRITABLE, Vocabulary

Span = tuple[int, int]

_CLEAR = regex.compile(r"[.,]?(?: |$)")
"""After a copy, what cannot be read as more of it."""
_Utf8 = codecs.getincrementaldecoder("utf-8")


@dataclass(frozen=True, slots=True)
class Rendering:
    text: str
    tokens: list[Token]
    spans: list[Span]
    """Of each piece. One that writes nothing, such as the end piece, has an empty span."""


def render(hypothesis: Hypothesis, sentence: Sentence, vocabulary: Vocabulary) -> Rendering | None:
    """The translation of `sentence`, or None if the model has put no word for its words."""
    source = sentence.tokens
    spelled, spans = _spell(hypothesis.pieces, sentence, vocabulary)
    words = _words(spelled, spans, hypothesis, sentence)
    if hypothesis.forced_slots:
        overlooked = [word for word in words if word.copied][-hypothesis.forced_slots :]
        words = cut_loops([word for word in words if word not in overlooked], source)
        place_overlooked(words, overlooked)
    words = cut_loops(words, source)
    if all(word.copied or word.kind is not Kind.WORD for word in words) and _has_words(source):
        return None
    count = len(words)
    words = cut_excess(place_terms(words, source, inflect=bool(vocabulary.hinter)), source)
    if len(words) != count or any(token.replacement for token in source):
        words = cut_loops(words, source)
    words = keep_ending(words, source)
    if sentence.slots:
        arrange(words, source)
    words = keep_marks(words, source)
    _restore_names(words, source, vocabulary)
    _restore_case(words, sentence)
    text, tokens = _lay_out(words)
    if _separate(words, text, tokens):
        text, tokens = _lay_out(words)
    unmoved = not sentence.slots and text[1:] == spelled[1:]
    return Rendering(text, tokens, spans if unmoved else _moved(spans, words, tokens))


def copy(text: str, sentence: Sentence) -> Rendering:
    """The sentence as it stands in `text`, but for its tokens' replacements."""
    words = [OutputWord.copy_of(sentence.tokens, index) for index in range(len(sentence.tokens))]
    if any(token.replacement for token in sentence.tokens):
        _restore_terms(words, sentence)
    written, tokens, read = "", [], sentence.start
    for token, word in zip(sentence.tokens, words, strict=True):
        written += text[read : token.start] + word.text
        start, read = len(written) - len(word.text), token.end
        tokens.append(Token(start, len(written), word.text, word.form, word.kind, word.spaced))
    return Rendering(written, tokens, [])


def source_spans(sentence: Sentence, vocabulary: Vocabulary) -> list[Span]:
    """Where each piece of `sentence.source` stands in the text as sent."""
    spans = []
    for token, pieces in zip(sentence.tokens, sentence.pieces, strict=True):
        start, spelled = token.start, 0
        for part in _surfaces(pieces, vocabulary):
            spelled += len(part.strip(" " + JOINER))
            spelled += token.form.startswith(" ", spelled)  # Within a glossary's match.
            whole = token.protected or spelled >= len(token.form)
            end = token.end if whole else token.start + _offset_in(token, spelled)
            spans.append((start, end))
            start = end
    return [*spans, (sentence.end, sentence.end)]


def _offset_in(token: Token, length: int) -> int:
    """How much of a token's text makes the first `length` characters of its form."""
    text = token.text
    if len(text) == len(token.form):
        return length
    return bisect_right(range(1, len(text) + 1), length, key=lambda n: len(normalise(text[:n])))


def _surfaces(pieces: Iterable[int], vocabulary: Vocabulary) -> Iterator[str]:
    """What each piece writes. A character spelled in bytes comes with its last byte."""
    decoder = _Utf8(errors="ignore")
    return (decoder.decode(vocabulary.surfaces[piece]) for piece in pieces)


def _spell(
    pieces: Sequence[int], sentence: Sentence, vocabulary: Vocabulary
) -> tuple[str, list[Span]]:
    """Join pieces by their spaces and joiners, with one character for each slot."""
    parts = list(_surfaces(pieces, vocabulary))
    # Search bans the pieces of digits and signs, but a rare one could still be spelled in bytes.
    if UNWRITABLE.search("".join(parts)):
        parts = [UNWRITABLE.sub("", part) for part in parts]
    dropped = stutters(parts)
    text, spans = "", []
    space = joined = False
    for index, (piece, part) in enumerate(zip(pieces, parts, strict=True)):
        slot = piece in sentence.slots
        space |= slot or part.startswith(" ")
        body = EMBEDDED if slot else "" if index in dropped else part.replace(JOINER, "").strip()
        if body:
            text += " " if text and space and not joined else ""
            space = joined = False
        spans.append((len(text), len(text) + len(body)))
        text += body
        joined |= part.endswith(JOINER)
    return text, spans


def _words(
    spelled: str, spans: Sequence[Span], hypothesis: Hypothesis, sentence: Sentence
) -> list[OutputWord]:
    """The tokens of what was spelled, with the source's own in place of the slots."""
    owners = [index for index, pieces in enumerate(sentence.pieces) for _ in pieces]
    ends = [end for _, end in spans]
    words = []
    for token in tokenize(spelled):
        first = bisect_right(ends, token.start)
        if token.text == EMBEDDED:
            word = OutputWord.copy_of(
                sentence.tokens, sentence.slots[hypothesis.pieces[first]], token
            )
            word.spaced = token.spaced
        else:
            kind = Kind.WORD if token.protected else token.kind
            if token.protected and not any(map(str.isalpha, token.text)):
                kind = Kind.PUNCTUATION
            word = OutputWord(token.start, token.end, token.text, token.form, kind, token.spaced)
            if hypothesis.attended and hypothesis.attended[first] < len(owners):
                word.origin = owners[hypothesis.attended[first]]
        words.append(word)
    return words


def _has_words(source: Sequence[Token]) -> bool:
    """The `rd` of `3rd` is none: its translation may be a full stop."""
    return any(
        token.kind is Kind.WORD and (token.spaced or source[index - 1].kind is not Kind.NUMBER)
        for index, token in enumerate(source)
    )


def _restore_names(
    words: Sequence[OutputWord], source: Sequence[Token], vocabulary: Vocabulary
) -> None:
    """An unknown word that comes through as it was keeps its capital, since it may be a name."""
    names = {token.form.lower(): token.form for token in source if token.form.istitle()}
    for word in words:
        if word.text in names and not word.copied:
            known = any(cases.knows(word.text) for cases in vocabulary.cases.values())
            word.text = word.text if known else names[word.text]


def _restore_case(words: Sequence[OutputWord], sentence: Sentence) -> None:
    source = sentence.tokens
    if sentence.case is Case.UPPER:
        for word in words:
            word.text = word.text if word.copied else word.text.upper()
    elif sentence.case is Case.TITLE:
        for word in words:
            word.text = word.text if word.copied or not word.spaced else titled(word.text)
    else:  # A word in capitals gives them to the longest that was written for it.
        for index, token in enumerate(source):
            if token.text != token.form and len(token.text) > 1 and token.text.isupper():
                found = [word for word in words if word.origin == index and not word.copied]
                for word in sorted(found, key=lambda word: len(word.text))[-1:]:
                    word.text = word.text.upper()
    first = next((word for word in words if word.kind is not Kind.PUNCTUATION), None)
    if sentence.capitalised and first and not first.copied:
        first.text = capitalise(first.text)
    _restore_terms(words, sentence)


def _restore_terms(words: Sequence[OutputWord], sentence: Sentence) -> None:
    """A glossary's term takes capitals as a word does, unless it is there to be left alone."""
    opening = sentence.capitalised
    for word in words:
        if word.copied and word.kind in (Kind.WORD, Kind.VERBATIM):
            token = sentence.tokens[word.origin or 0]
            if token.replacement and token.replacement != token.text:
                if sentence.case is Case.UPPER:
                    word.text = word.text.upper()
                elif opening:
                    word.text = capitalise(word.text)
        opening &= word.kind is Kind.PUNCTUATION


def _lay_out(words: Sequence[OutputWord]) -> tuple[str, list[Token]]:
    text, tokens = "", []
    for word in words:
        spaced = word.spaced or not text
        text += " " + word.text if word.spaced and text else word.text
        start = len(text) - len(word.text)
        tokens.append(Token(start, len(text), word.text, word.form, word.kind, spaced))
    return text, tokens


def _separate(words: list[OutputWord], text: str, tokens: Sequence[Token]) -> bool:
    """Put spaces around each copy that would read as one number or name with what touches it."""
    touching = [
        index
        for index, word in enumerate(words)
        if word.copied
        and word.protected
        and not (tokens[index].spaced and _CLEAR.match(text, tokens[index].end))
    ]
    if not touching:
        return False
    read = tokenize(text)
    starts, ends = [token.start for token in read], [token.end for token in read]
    fused = []
    for index in touching:
        token = tokens[index]
        found = read[bisect_right(ends, token.start) : bisect_left(starts, token.end)]
        if [each.text for each in found] != [each.text for each in tokenize(token.text)]:
            fused.append(words[index])
    for word in fused:
        index = words.index(word)
        word.spaced = True
        after = words[index + 1 : index + 3]
        if len(after) == 2 and after[0].text == "-" and after[1].kind is Kind.WORD:
            del words[index + 1], after[0]
        if after and not (after[0].text in ",.;:!?)" and (len(after) == 1 or after[1].spaced)):
            after[0].spaced = True
    return bool(fused)


def _moved(
    spans: Sequence[Span], words: Sequence[OutputWord], tokens: Sequence[Token]
) -> list[Span]:
    """Where each piece's characters have gone. One whose words were all dropped writes nothing."""
    kept = sorted(
        ((word, token) for word, token in zip(words, tokens, strict=True) if word.start < word.end),
        key=lambda pair: pair[0].start,
    )
    starts, ends = [word.start for word, _ in kept], [word.end for word, _ in kept]

    def moved(offset: int, word: OutputWord, token: Token) -> int:
        if offset <= word.start or offset >= word.end:
            return token.start if offset <= word.start else token.end
        return min(token.start + offset - word.start, token.end)

    result, at = [], 0
    for start, end in spans[:-1]:
        first, last = bisect_right(ends, start), bisect_left(starts, end) - 1
        if start < end and first <= last:
            left = moved(start, *kept[first])
            at = max(left, moved(end, *kept[last]))
            result.append((left, at))
        else:
            result.append((at, at))
    length = tokens[-1].end if tokens else 0
    return [*result, (length, length)]
