"""The four small classifiers that turn the checks' features into probabilities.

They are the same for every bundle, since their features are relative to the bundle's own scores and
word lists. `python -m training.checks` fits them.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from model.arrays import Floats

Question = Literal["own_is_right", "given_is_right", "is_omitted", "is_added"]

_FILE = Path(__file__).with_suffix(".json")


@dataclass(frozen=True)
class Classifier:
    """Logistic regression, which may have a hidden layer of tanh units before it."""

    layers: Sequence[Floats]
    """Each is (inputs + 1, outputs). Its last row is the bias."""

    def probability(self, features: ArrayLike) -> Floats:
        """Return the probability (...) for features (..., n)."""
        values = np.asarray(features, np.float32)
        for layer in self.layers[:-1]:
            values = np.tanh(values @ layer[:-1] + layer[-1])
        logits = values @ self.layers[-1][:-1, 0] + self.layers[-1][-1, 0]
        probabilities: Floats = (1 + np.tanh(logits / 2)) / 2  # The sigmoid, without overflow.
        return probabilities


@cache
def classifier_for(question: Question) -> Classifier:
    layers = json.loads(_FILE.read_bytes())[question]
    return Classifier([np.array(layer, np.float32) for layer in layers])


def save_classifiers(classifiers: Mapping[Question, Classifier]) -> None:
    """Write the classifiers into the package, one to a line."""
    lines = (
        f'"{question}": {[layer.astype(float).round(4).tolist() for layer in each.layers]}'
        for question, each in classifiers.items()
    )
    _FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    classifier_for.cache_clear()
