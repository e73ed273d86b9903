"""Learn the truecasers and the BPE vocabulary from a sample of the training text."""

import io
from collections import Counter
from collections.abc import Mapping, Sequence

from sentencepiece import SentencePieceTrainer

from model.errors import DataError
from model.text.case import TrueCaser
from model.text.tokens import tokenize
from model.text.vocabulary import BEGIN, END, PAD, SLOTS, Vocabulary, spellings


def learn_vocabulary(texts: Mapping[str, Sequence[str]], size: int) -> Vocabulary:
    """Learn a joint vocabulary of at most `size` pieces from the sentences of each language.

    The result does not depend on which language is the source, so the two directions share it.
    """
    cases = {}
    counts: Counter[str] = Counter()
    for language, lines in texts.items():
        sentences = [tokenize(line) for line in lines]
        cases[language] = TrueCaser.learn(sentences)
        for tokens in sentences:
            cases[language].apply(tokens)
            slots = {index: PAD for index, token in enumerate(tokens) if token.protected}
            counts.update(spellings(tokens, slots))
    del counts[""]
    pieces = io.BytesIO()
    try:
        SentencePieceTrainer.train(
            sentence_iterator=(f"{form}\t{count}" for form, count in sorted(counts.items())),
            input_format="tsv",
            model_writer=pieces,
            model_type="bpe",
            vocab_size=size,
            hard_vocab_limit=False,
            byte_fallback=True,
            character_coverage=0.9999,
            normalization_rule_name="identity",
            add_dummy_prefix=False,
            remove_extra_whitespaces=False,
            split_by_unicode_script=False,
            unk_id=PAD,  # Byte fallback leaves nothing unknown, so this piece is free to pad with.
            bos_id=BEGIN,
            eos_id=END,
            control_symbols=[
                f"<{kind.value}{n}>" for kind, slots in SLOTS.items() for n in range(len(slots))
            ],
            num_threads=1,
            minloglevel=2,
        )
    except RuntimeError as error:
        raise DataError(f"cannot learn a vocabulary of {size:,} pieces: {error}") from error
    return Vocabulary(pieces.getvalue(), cases)
