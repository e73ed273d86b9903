"""Define the models of the ladder by their differences from `base.toml`, and train them."""

import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from model.corpus.entries import CorpusOptions
from training.run import Run, train

EN_DE = CorpusOptions("en", "de")


@dataclass(frozen=True)
class Rung:
    name: str
    model: dict[str, Any] = field(default_factory=dict)
    dropout: float = 0.2
    seed: int = 1

    def train(self, data: Path, out: Path, steps: int) -> None:
        """Train on one thread. A finished run is left alone, and an interrupted one resumes."""
        torch.set_num_threads(1)
        recipe, base = out / f"{self.name}.toml", Path(__file__).with_name("base.toml")
        recipe.write_text(f"{base.read_text()}dropout = {self.dropout}\n")
        files = [[*data.glob(f"{part}.*")] for part in ("train", "valid")]
        run = Run(
            EN_DE,
            files[0],
            out / self.name,
            self.name,
            files[1],
            str(recipe),
            self.model,
            steps=steps,
            seed=self.seed,
        )
        began = time.monotonic()
        train(run, began)
        print(f"{self.name} took {(time.monotonic() - began) / 60:.0f} minutes", file=sys.stderr)


def _attending(kind: str, score: str, *, fed: bool = True) -> dict[str, Any]:
    attention = {"attention_type": kind, "attention_score": score}
    return {"encoder": "reversed", "input_feeding": fed, **attention}


RUNGS = [
    Rung("base", dropout=0),
    Rung("reversal", {"encoder": "reversed"}, dropout=0),
    Rung("dropout", {"encoder": "reversed"}),
    Rung("global-location-unfed", _attending("global", "location", fed=False)),
    Rung("global-location", _attending("global", "location")),
    Rung("global-dot", _attending("global", "dot")),
    Rung("global-general", _attending("global", "general")),
    Rung("global-concat", _attending("global", "concat")),
    Rung("local-m-general", _attending("local-m", "general")),
    Rung("local-p-general", _attending("local-p", "general")),
    Rung("global-general-seed-2", _attending("global", "general"), seed=2),
    Rung("local-p-general-seed-2", _attending("local-p", "general"), seed=2),
]
MEMBERS = [rung for rung in RUNGS if rung.model.get("input_feeding")]
"""The eight models of the ensemble."""
