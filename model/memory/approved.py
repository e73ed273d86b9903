"""Read the files of approved translations, for each direction that has a model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from model.formats.glossary_file import read_glossary
from model.text.glossary import Glossary


@dataclass(frozen=True)
class Approved:
    glossaries: dict[tuple[str, str], list[Glossary]]

    @classmethod
    def read(
        cls,
        memories: Sequence[Path],
        glossaries: Sequence[Path],
        directions: Iterable[tuple[str, str]],
        encoding: str | None = None,
    ) -> "Approved":
        """Read the files. Each direction is a source language and a target language."""
        return cls(
            {
                direction: [read_glossary(g, *direction, encoding or "utf-8") for g in glossaries]
                for direction in directions
            }
        )

    def knows(self, text: str, source: str, target: str) -> bool:
        return False
