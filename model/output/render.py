"""Turn a hypothesis into text, and repair what a small model gets wrong.

The repairs check the hypothesis against its source, so what they guarantee holds for any model.
"""

from collections.abc import Sequence
from typing import NamedTuple

from model.decoding.jobs import Hypothesis
from model.output.capitals import capitalise_terms, restore_case, restore_names
from model.output.copies import (
    agree_ordinals,
    insert_copies,
    restore_final_stop,
    restore_no_break_spaces,
    restore_placeholder_order,
    restore_sign_spacing,
)
from model.output.detokenize import join_words, move_spans
from model.output.glossary_terms import place_terms
from model.output.mnemonics import restore_mnemonics
from model.output.quotes import restore_marks
from model.output.repetition import cut_excess, cut_loops
from model.output.spelling import read_words, spell
from model.output.times import cut_time_words
from model.output.words import OutputWord
from model.text.document import Sentence
from model.text.rendering import Rendering
from model.text.tokens import Kind, Token
from model.text.vocabulary import Vocabulary


class _Repaired(NamedTuple):
    words: list[OutputWord]
    placed: list[int]
    cut: bool


def render(hypothesis: Hypothesis, sentence: Sentence, vocabulary: Vocabulary) -> Rendering | None:
    """Return the repaired translation of a sentence, or None if the model wrote no word for it."""
    spelled, spans = spell(hypothesis.pieces, sentence, vocabulary)
    words = read_words(spelled, spans, hypothesis, sentence)
    repaired = _repair(words, hypothesis.forced_slots, sentence, vocabulary)
    if repaired is None:
        return None
    text, tokens = join_words(repaired.words)
    # Often the first letter's case is all that has changed, and then the spans still hold.
    unmoved = not sentence.slots and text[1:] == spelled[1:]
    spans = spans if unmoved else move_spans(spans, repaired.words, tokens)
    return Rendering(text, tokens, spans, repaired.placed, repaired.cut)


def copy(text: str, sentence: Sentence) -> Rendering:
    """Return a sentence untranslated, as it stands in `text`, but with its tokens' replacements."""
    words = [OutputWord.copy_of(sentence.tokens, index) for index in range(len(sentence.tokens))]
    if any(token.replacement for token in sentence.tokens):
        capitalise_terms(words, sentence)
    written, tokens, read = "", [], sentence.start
    for token, word in zip(sentence.tokens, words, strict=True):
        written += text[read : token.start] + word.text
        start, read = len(written) - len(word.text), token.end
        tokens.append(Token(start, len(written), word.text, word.form, word.kind, word.spaced))
    return Rendering(written, tokens, [])


def _repair(
    words: list[OutputWord], forced_slots: int, sentence: Sentence, vocabulary: Vocabulary
) -> _Repaired | None:
    """Run the repairs in order. Return None if the model's words are no translation at all.

    Steps 1 to 6 settle which words there are, 7 to 9 the punctuation and the spacing, and the last
    three the letters. So no step undoes what an earlier one has guaranteed.
    """
    source, written = sentence.tokens, len(words)

    # 1. Move the slots that search forced in at the end to where they belong. Loops are cut while
    #    they are out, since a copy that landed inside a loop would hide it.
    overlooked = [word for word in words if word.copied][-forced_slots:] if forced_slots else []
    if overlooked:
        words = cut_loops([word for word in words if word not in overlooked], source)
        insert_copies(words, overlooked)

    # 2. Cut loops, before a term can be placed in one and before they use up the length limit.
    words = cut_loops(words, source)
    cut = len(words) < written

    # 3. Give up if no word is the model's own. Step 4 would replace some of those by copies.
    if all(word.copied or word.kind is not Kind.WORD for word in words) and _has_words(source):
        return None

    # 4. Cut the words that a time brings itself, and place the glossary's terms. Those count as
    #    copies from here on, which are never cut.
    count = len(words)
    words = cut_time_words(words, sentence)
    words = place_terms(words, source, inflect=bool(vocabulary.hinter))

    # 5. Cut echoes of copies, and words beyond the length limit. Both depend on all the copies.
    before_cutting = len(words)
    words = cut_excess(words, source)

    # 6. Cut loops again if steps 4 and 5 may have brought equal words together.
    if len(words) != count or any(token.replacement for token in source):
        words = cut_loops(words, source)
    cut |= len(words) < before_cutting

    # 7. End in the source's stop, now that nothing more can be cut from the end.
    words = restore_final_stop(words, sentence)

    # 8. Put positional placeholders back in order. Spaces and suffixes then follow the span that
    #    has ended up in each position.
    if sentence.slots:
        restore_placeholder_order(words)
        restore_sign_spacing(words, source)
        agree_ordinals(words)

    # 9. Restore quotes and brackets. They go inside or outside the stop of step 7, and around the
    #    spans where step 8 has left them. Every word then has its final neighbours.
    words = restore_marks(words, source)
    if sentence.no_break_spaces:
        restore_no_break_spaces(words, sentence)

    # 10. Give names their capitals back. They are found in lower case, which step 11 may change.
    restore_names(words, source, vocabulary)

    # 11. Restore the sentence's case, now that it is known which word comes first.
    restore_case(words, sentence)

    # 12. Put the mnemonics back, last, since a word with a sign in it is no longer recognised.
    if sentence.mnemonics:
        restore_mnemonics(words, sentence)
    return _Repaired(words, [word.origin or 0 for word in overlooked], cut)


def _has_words(source: Sequence[Token]) -> bool:
    """Return whether the source has a word that needs a word in the translation.

    The `rd` of `3rd` does not, since its translation may be a full stop.
    """
    return any(
        token.kind is Kind.WORD and (token.spaced or source[index - 1].kind is not Kind.NUMBER)
        for index, token in enumerate(source)
    )
