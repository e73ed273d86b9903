"""Manage a run's folder, which holds a checkpoint during training and a bundle at the end."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock

from model.bundle import MANIFEST_FILE
from model.errors import DataError
from model.system.files import atomically, occupied
from model.text.vocabulary import Vocabulary
from training.recipe import Recipe
from training.trainer.migration import recipe_of_format_1, settings_of_format_1

RUN_FORMAT = 2
"""Format 1 had no annotations."""


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.work = path / "run"
        self.checkpoint = self.work / "checkpoint.safetensors"
        self._vocabulary = self.work / "vocabulary"
        self.curve = self.work / "curve.tsv"
        self._settings = self.work / "settings.json"

    @property
    def finished(self) -> bool:
        return (self.path / MANIFEST_FILE).exists()

    @property
    def predates_annotations(self) -> bool:
        """Return whether it holds a run of format 1, which resumes without annotations."""
        return self._begun and self._stored().get("format") == 1

    @property
    def _begun(self) -> bool:
        return self.checkpoint.exists() or self.finished

    def recipe_to_resume(self, chosen: Recipe) -> Recipe:
        """Return the recipe that was chosen for a run of format 1, or for any other `chosen`."""
        if not self.predates_annotations:
            return chosen
        stored = recipe_of_format_1(self._stored()["recipe"], chosen.model_dump(mode="json"))
        return Recipe.model_validate(stored)

    def check_usable(self) -> None:
        """Refuse a folder that holds anything other than a run."""
        if not self.work.exists() and occupied(self.path):
            raise DataError(f"{self.path} is in use and holds no run; choose a new or empty --out")

    @contextmanager
    def claim(self, settings: dict[str, Any]) -> Iterator[None]:
        """Lock the folder for the run that `settings` describe, or refuse if it holds another."""
        self.work.mkdir(parents=True, exist_ok=True)
        try:
            with filelock.FileLock(self.work / "lock", blocking=False):
                self._record_or_compare({"format": RUN_FORMAT, **settings})
                yield
        except filelock.Timeout as error:
            raise DataError(f"another process is training in {self.path}") from error

    def load_vocabulary(self) -> Vocabulary | None:
        """Return the vocabulary that goes with the checkpoint, if there is one."""
        if self.checkpoint.exists() and self._vocabulary.exists():
            return Vocabulary.load(self._vocabulary)
        return None

    def save_vocabulary(self, vocabulary: Vocabulary) -> None:
        """Save the vocabulary for resuming. Call it only before the first checkpoint."""
        self._vocabulary.mkdir(exist_ok=True)
        vocabulary.save(self._vocabulary)

    def remove_checkpoint(self) -> None:
        """Remove the checkpoint and its vocabulary, which a finished run does not need."""
        self.checkpoint.unlink(missing_ok=True)
        shutil.rmtree(self._vocabulary, ignore_errors=True)

    def _record_or_compare(self, settings: dict[str, Any]) -> None:
        # Until there is a checkpoint nothing can be lost, and a corrected command may start afresh.
        if not self._begun:
            with atomically(self._settings) as draft:
                draft.write_text(json.dumps(settings, indent=2) + "\n", encoding="utf-8")
            return
        stored = self._stored()
        if stored.get("format") == 1:
            stored = settings_of_format_1(stored, settings)
        if differences := list(find_differences(stored, settings)):
            raise DataError(
                f"{self.path} holds a run with other settings: {'; '.join(differences)}. "
                "Choose a new --out; to train a finished model further, add --init"
            )

    def _stored(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._settings.read_bytes()))
        except (OSError, TypeError, ValueError) as error:
            raise DataError(f"{self._settings} is damaged: {error}") from error


def find_differences(stored: Any, given: Any, name: str = "") -> Iterator[str]:
    """Describe each setting that differs. A key that `stored` lacks counts only if it is on."""
    if isinstance(stored, dict) and isinstance(given, dict):
        for key in stored | given:
            if key in stored or given[key]:
                yield from find_differences(stored.get(key), given.get(key), f"{name} {key}")
    elif stored != given:
        yield f"{name.strip()} was {json.dumps(stored)} and is now {json.dumps(given)}"
