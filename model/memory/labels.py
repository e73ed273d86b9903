"""Match a label that has a mnemonic, such as `Save &as`, with an entry that has another or none."""

from model.output.mnemonics import restore_mnemonics
from model.output.words import OutputWord
from model.text.document import Sentence
from model.text.tokens import tokenize

_WORD_JOINER = "\u2060"
"""It is invisible to matching, and keeps the offsets of what follows."""


def hide_mnemonics(text: str, label: Sentence) -> str:
    """Return the text of a label without the signs of its mnemonics."""
    offsets = {mnemonic.offset - label.start for mnemonic in label.mnemonics}
    return "".join(_WORD_JOINER if at in offsets else sign for at, sign in enumerate(text))


def put_mnemonics(translation: str, label: Sentence) -> str:
    """Give a translation the label's mnemonics, as one of the model's would get them."""
    tokens = tokenize(translation)
    words = [OutputWord(t.start, t.end, t.text, t.form, t.kind, t.spaced) for t in tokens]
    restore_mnemonics(words, label)
    for word in reversed(words):
        translation = translation[: word.start] + word.text + translation[word.end :]
    return translation
