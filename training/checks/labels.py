"""Say whether the meaning came through in a translation that the shipped models made.

`labels.tsv` is model-labelled. A translation is right if a reader gets the source's meaning from
it, whatever its grammar, and wrong if a word is mistaken, missing or left in the source language.
Each row has a hash of the pair in place of its text, since the sources are not ours to publish.
"""

import hashlib
from functools import cache
from pathlib import Path

_FILE = Path(__file__).with_suffix(".tsv")


def key_of(source: str, translation: str) -> str:
    return hashlib.sha256(f"{source}\t{translation}".encode()).hexdigest()[:12]


def is_right(source: str, translation: str) -> bool | None:
    """Return the label of a translation, or None if it has none."""
    return _labels().get(key_of(source, translation))


@cache
def _labels() -> dict[str, bool]:
    rows = map(str.split, _FILE.read_text(encoding="utf-8").splitlines())
    return {key: label == "right" for key, label in rows}
