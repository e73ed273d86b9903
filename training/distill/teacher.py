"""The interface of a teacher, and the teacher that is one of luong's own models."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from model.bundle import Bundle
from model.errors import RequestError
from model.options import Options
from model.translator import Translator

UNKNOWN = "\ufffd"
"""Stands in a translation for characters that the teacher's vocabulary lacks."""


@dataclass(frozen=True)
class Dropped:
    """Takes the place of a translation that is missing or unsound."""

    reason: str


class Teacher(Protocol):
    checksum: str
    """Identifies the model and its prefix, so that a run is not resumed with another."""

    def translate(self, sentences: Sequence[str]) -> Sequence[str | Dropped]:
        """Return one result for each sentence, in order."""


class BundleTeacher:
    """Translates with a luong bundle, as the service would."""

    def __init__(self, name: str, source: str, target: str, beam_size: int, threads: int) -> None:
        bundle = Bundle.open(name)
        manifest = bundle.manifest
        if (manifest.source, manifest.target) != (source, target):
            raise RequestError(
                "teacher",
                f"{name} translates {manifest.source} to {manifest.target}, "
                f"not {source} to {target}",
            )
        self.checksum = bundle.version
        self._translator = Translator.load(bundle)
        self._options = Options(beam_size=beam_size, split_sentences=False)
        self._threads = threads

    def translate(self, sentences: Sequence[str]) -> list[str]:
        results = self._translator.translate(sentences, self._options, self._threads)
        return [result.text for result in results]
