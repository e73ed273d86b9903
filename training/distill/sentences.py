"""Read text files as a list of distinct sentences."""

import hashlib
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

import regex

from model.corpus.entries import CorpusOptions, lines_of
from model.errors import DataError
from model.text.case import TrueCaser
from model.text.sentences import split_lines, split_sentences

MAX_SENTENCES = 10_000_000
"""Finding duplicates takes about 100 bytes of memory for each sentence."""
MAX_WORDS, MAX_CHARACTERS = 100, 1_500
"""The limits of one sentence. They are those above which `luong train` skips a pair by default."""

_BLANKS = regex.compile(r"[\s\p{Cc}\ufeff]+")
_INNER_STOP = regex.compile(r"[\p{Sentence_Terminal}…].")
_LETTER = regex.compile(r"\p{L}")
_NO_CASES = TrueCaser(())


@dataclass(frozen=True)
class Sentences:
    """The sentences to translate, kept in a temporary file with one on each line."""

    file: IO[bytes]
    count: int
    checksum: str
    dropped: Counter[str]
    """How many more were read and left out, by reason."""

    def chunks(self, size: int, start: int) -> Iterator[list[str]]:
        """Yield lists of `size` sentences, after skipping the first `start` sentences."""
        self.file.seek(0)
        lines = islice(self.file, start, None)
        while chunk := [line[:-1].decode() for line in islice(lines, size)]:
            yield chunk


@contextmanager
def read_sentences(paths: Sequence[Path], corpus_options: CorpusOptions) -> Iterator[Sentences]:
    """Read all the files once, so that a pipe works and a bad file is refused before any work."""
    seen: set[bytes] = set()
    dropped: Counter[str] = Counter()
    checksum = hashlib.sha256()
    with tempfile.TemporaryFile() as file:
        for sentence in (each for path in paths for each in _sentences_of(path, corpus_options)):
            line = f"{sentence}\n".encode()
            key = hashlib.blake2b(line, digest_size=12).digest()
            if reason := "duplicate" if key in seen else _reason_to_skip(sentence):
                dropped[reason] += 1
                continue
            seen.add(key)
            if len(seen) > MAX_SENTENCES:
                raise DataError(
                    f"the input is over the limit of {MAX_SENTENCES:,} sentences; "
                    "divide it among several commands"
                )
            file.write(line)
            checksum.update(line)
        count = len(seen)
        seen.clear()
        if not count:
            reasons = f" (dropped {describe_counts(dropped)})" if dropped else ""
            raise DataError(f"no sentence to translate in {', '.join(map(str, paths))}{reasons}")
        yield Sentences(file, count, checksum.hexdigest(), dropped)


def read_plain_lines(path: Path, corpus_options: CorpusOptions) -> Iterator[str]:
    """Yield the lines that have any text, normalised, and refuse a file that is a table."""
    lines = tabbed = 0
    for line in lines_of(path, corpus_options):
        if text := normalize(line):
            lines += 1
            tabbed += "\t" in line.strip()
            yield text
    if 2 * tabbed > lines:
        raise DataError(
            f"{path} looks like a table: {tabbed:,} of its {lines:,} lines have a tab inside. "
            "Give plain text in one language, such as the column that `cut -f1` takes out"
        )


def normalize(text: str) -> str:
    """Return the text in NFC, with one space for each run of whitespace or control characters."""
    return unicodedata.normalize("NFC", _BLANKS.sub(" ", text).strip())


def describe_counts(counts: Counter[str]) -> str:
    """Format counts by reason, largest first: `12 loop, 3 copied`."""
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.most_common())


def _sentences_of(path: Path, corpus_options: CorpusOptions) -> Iterator[str]:
    for line in read_plain_lines(path, corpus_options):
        if not _INNER_STOP.search(line):  # Most lines are one sentence, and tokenising is slow.
            yield line
            continue
        for tokens in split_lines(line):
            for sentence in split_sentences(tokens, corpus_options.source, _NO_CASES):
                yield line[sentence[0].start : sentence[-1].end]


def _reason_to_skip(sentence: str) -> str | None:
    if len(sentence) > MAX_CHARACTERS or sentence.count(" ") >= MAX_WORDS:
        return "overlong"
    return None if _LETTER.search(sentence) else "without words"
