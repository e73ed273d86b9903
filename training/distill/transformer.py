"""The teacher that is a T5 or Marian model in Hugging Face's format, run by CTranslate2."""

import hashlib
import logging
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ctranslate2
import transformers
from ctranslate2.converters import TransformersConverter
from safetensors import SafetensorError

from model.errors import RequestError
from training.distill.prefixes import marian_prefix, t5_prefix
from training.distill.target_text import WORD, TargetText
from training.distill.teacher import UNKNOWN, Dropped

MAX_PIECES = 256
"""The longest source, with its prefix."""
BATCH_SIZE = 64

_PLAIN_PUNCTUATION = {
    "‘": "'",
    "’": "'",
    "‚": "'",
    "“": '"',
    "”": '"',
    "„": '"',
    "–": "-",
    "—": "-",
}
_WORDS_AT_ONCE = 10_000

log = logging.getLogger(__name__)


class TransformerTeacher:
    def __init__(
        self,
        name: str,
        source: str,
        target: str,
        beam_size: int,
        threads: int,
        prefix: str | None = None,
        target_text: TargetText | None = None,
    ) -> None:
        """Load a folder or download a model, check its languages, and convert it to int8."""
        config, self._tokenizer = _load_description(name)
        vocabulary = self._tokenizer.get_vocab()
        language_tokens = getattr(self._tokenizer, "supported_language_codes", [])
        if prefix is None and config.model_type == "t5":
            prefix = t5_prefix(getattr(config, "task_specific_params", None) or {}, source, target)
        elif prefix is None:
            declared = self._tokenizer.source_lang, self._tokenizer.target_lang
            prefix = marian_prefix(declared, language_tokens, source, target)
        [self._prefix] = self._tokenize([prefix.strip()])
        if self._tokenizer.unk_token in self._prefix:
            raise RequestError("teacher", f"its tokeniser cannot spell the prefix {prefix!r}")

        self._special = {*self._tokenizer.all_special_tokens, *language_tokens}
        alphabet = set("".join(vocabulary))
        self._substitutes = str.maketrans(
            {mark: plain for mark, plain in _PLAIN_PUNCTUATION.items() if mark not in alphabet}
        )
        self._spellings = target_text.spellings(alphabet) if target_text else {}
        self._positions: int = getattr(config, "max_position_embeddings", 512)
        self._beam_size, self._has_shortlist = beam_size, target_text is not None

        log.info("converting %s for CTranslate2", name)
        with tempfile.TemporaryDirectory() as temporary, _loading(name):
            folder = Path(temporary) / "model"
            TransformersConverter(name).convert(str(folder), quantization="int8")
            self.checksum = _checksum(folder, self._prefix)
            if target_text:
                shortlist = target_text.shortlist(self._tokenize_target)
                _write_vocabulary_map(folder, shortlist, sorted(vocabulary.keys() - self._special))
            self._translator = ctranslate2.Translator(
                str(folder), compute_type="int8", inter_threads=threads, intra_threads=1
            )

    def translate(self, sentences: Sequence[str]) -> list[str | Dropped]:
        results: dict[int, str | Dropped] = {}
        sources: dict[int, list[str]] = {}
        plain = [sentence.translate(self._substitutes) for sentence in sentences]
        for index, pieces in enumerate(self._tokenize(plain)):
            source = [*self._prefix, *pieces, self._tokenizer.eos_token]
            if not self._special.isdisjoint(pieces):
                results[index] = Dropped("unreadable")
            elif len(source) > min(MAX_PIECES, self._positions):
                results[index] = Dropped("overlong")
            else:
                sources[index] = source
        # Sorting by length saves padding, and lets each batch have a limit that suits it.
        order = sorted(sources, key=lambda index: len(sources[index]))
        pending = []
        for start in range(0, len(order), BATCH_SIZE):
            pending += self._submit([sources[i] for i in order[start : start + BATCH_SIZE]])
        for index, job in zip(order, pending, strict=True):
            results[index] = self._detokenize(job.result().hypotheses[0])
        return [results[index] for index in range(len(sentences))]

    def _submit(self, batch: list[list[str]]) -> list[Any]:
        """Start translating a batch, and return a future for each sentence."""
        longest = max(map(len, batch)) - len(self._prefix)
        return list(
            self._translator.translate_batch(
                batch,
                beam_size=self._beam_size,
                max_decoding_length=min(3 * longest + 10, self._positions),
                return_end_token=True,
                use_vmap=self._has_shortlist,
                asynchronous=True,
            )
        )

    def _tokenize(self, texts: list[str], side: str = "text") -> list[list[str]]:
        encoded = self._tokenizer(**{side: texts}, add_special_tokens=False, verbose=False)
        return [self._tokenizer.convert_ids_to_tokens(ids) for ids in encoded["input_ids"]]

    def _tokenize_target(self, words: list[str]) -> Iterator[list[str]]:
        for start in range(0, len(words), _WORDS_AT_ONCE):
            yield from self._tokenize(words[start : start + _WORDS_AT_ONCE], "text_target")

    def _detokenize(self, pieces: list[str]) -> str | Dropped:
        if pieces[-1:] != [self._tokenizer.eos_token]:
            return Dropped("unfinished")
        marked = [UNKNOWN if piece in self._special else piece for piece in pieces[:-1]]
        text: str = self._tokenizer.convert_tokens_to_string(marked)
        if UNKNOWN in text:
            return WORD.sub(lambda word: self._spellings.get(word[0], word[0]), text)
        return text


def _load_description(name: str) -> tuple[Any, Any]:
    """Return the configuration and the tokeniser, so that a refusal need not wait for weights."""
    with _loading(name):
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.model_type not in ("marian", "t5"):
            raise RequestError(
                "teacher", f"{name} is a {config.model_type} model, and must be Marian or T5"
            )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if getattr(tokenizer, "separate_vocabs", False):
        raise RequestError(
            "teacher", f"{name} has a vocabulary for each side, which CTranslate2 cannot convert"
        )
    return config, tokenizer


@contextmanager
def _loading(name: str) -> Iterator[None]:
    """Turn the many errors of a missing or damaged model into one that names the teacher."""
    try:
        with warnings.catch_warnings():
            # Marian's tokeniser asks for this package, but does not use it to tokenise.
            warnings.filterwarnings("ignore", "Recommended: pip install sacremoses")
            yield
    except (OSError, ValueError, TypeError, KeyError, RuntimeError, SafetensorError) as error:
        what = name if Path(name).is_dir() else f"{name}, which is no folder, from Hugging Face"
        raise RequestError("teacher", f"cannot load {what}: {error}") from error


def _checksum(folder: Path, prefix: list[str]) -> str:
    checksum = hashlib.sha256(" ".join(prefix).encode())
    for path in sorted(folder.iterdir()):
        with path.open("rb") as file:
            checksum.update(hashlib.file_digest(file, "sha256").digest())
    return checksum.hexdigest()


def _write_vocabulary_map(folder: Path, shortlist: list[str], pieces: list[str]) -> None:
    """Limit the output layer to the shortlist and the source's own pieces, which spell names.

    A line has a source piece, a tab, and the target pieces that it allows. Those on the line with
    no source piece are always allowed.
    """
    lines = [f"\t{' '.join(shortlist)}", *(f"{piece}\t{piece}" for piece in pieces)]
    (folder / "vmap.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
