"""Load recipes: TOML files that set the architecture, the optimiser and the corpus weights."""

import math
import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from model.architecture import Architecture
from model.errors import DataError, describe

RECIPES = Path(__file__).parent / "recipes"
_SMALL_BYTES = 12_000_000
"""A smaller corpus, of under some 80,000 sentences, gets the recipe `small`."""
_PIECES_PER_ROOT_BYTE = 2.1
"""A rule of thumb for a small corpus: 4 MB of text get 4,200 pieces, and 12 MB get 7,300."""


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Training(_Table):
    """The `[training]` table. `recipes/default.toml` explains each key."""

    optimizer: Literal["adamw", "soap", "sgd"]
    learning_rate: float = Field(gt=0)
    weight_decay: float = Field(ge=0)
    damping: float = Field(ge=0)
    clip_norm: float = Field(gt=0)
    loss_per: Literal["piece", "sentence"]
    schedule: Literal["budget", "epochs"]
    warmup_steps: int = Field(ge=0)
    epochs: int = Field(ge=1)
    halve_after: int = Field(ge=0)
    batch_pieces: int = Field(ge=1)
    batch_sentences: int = Field(ge=1)
    gpu_batch_scale: int = Field(ge=1)
    max_words: int = Field(ge=1)
    dropout: float = Field(ge=0, lt=1)
    label_smoothing: float = Field(ge=0, lt=1)
    negatives: int = Field(ge=0)
    initialisation: Literal["counts", "uniform"]
    base_share: float = Field(ge=0, lt=1)
    validate_every: int = Field(ge=1)
    patience: int = Field(ge=1)
    bfloat16: bool


class Annotations(_Table):
    """The `[annotations]` table. `recipes/default.toml` explains each key."""

    hints: bool | Literal["auto"]
    formality: bool | Literal["auto"]
    min_links: int = Field(ge=1)

    def settled(self, *, hints: bool, formality: bool) -> "Annotations":
        """Return a copy with these values in place of "auto"."""
        given = {"hints": hints, "formality": formality}
        return self.model_copy(
            update={k: v for k, v in given.items() if getattr(self, k) == "auto"}
        )


class CorpusRule(_Table):
    weight: float = Field(default=1.0, ge=0, le=100)
    credit: str = ""
    sets_hints: bool = False


class Recipe(_Table):
    model: Architecture
    training: Training
    annotations: Annotations
    corpora: dict[str, CorpusRule] = {}

    def rule(self, path: Path) -> tuple[str, CorpusRule]:
        """Return a corpus's public name, and the first rule that matches the end of `path`."""
        path = path.absolute()
        for pattern, rule in self.corpora.items():
            if pattern and path.match(pattern):
                return "/".join(path.parts[-len(Path(pattern).parts) :]), rule
        return path.name, CorpusRule()


def load_recipe(name: str, model: dict[str, Any] | None = None) -> Recipe:
    """Load a built-in recipe or a file over the default one, with `model`'s keys over both."""
    built_in = {path.stem: path for path in sorted(RECIPES.glob("*.toml"))}
    if name not in built_in and not Path(name).is_file():
        raise DataError(f"{name} is neither a file nor a built-in recipe ({', '.join(built_in)})")
    tables = _read(built_in["default"])
    for changes in (_read(built_in.get(name, Path(name))), {"model": model or {}}):
        for key, table in changes.items():
            merges = isinstance(table, dict) and isinstance(tables.get(key), dict)
            tables[key] = tables[key] | table if merges else table
    try:
        return Recipe.model_validate(tables)
    except ValidationError as error:
        raise DataError(f"recipe {name}: {describe(error)}") from error


def recipe_for(size: int, model: dict[str, Any]) -> tuple[str, Recipe]:
    """Return the name and the recipe that suit a new model on `size` bytes of text.

    Each piece has to be seen often enough to be learned, so a small corpus gets few.
    """
    if size >= _SMALL_BYTES:
        return "default", load_recipe("default", model)
    pieces = min(8000, max(1000, int(round(_PIECES_PER_ROOT_BYTE * math.sqrt(size), -2))))
    return "small", load_recipe("small", {"vocabulary_size": pieces} | model)


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise DataError(f"recipe {path} is not readable TOML in UTF-8: {error}") from error
