"""Fit a classifier to examples, by L-BFGS on the regularised cross-entropy."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from model.checks.classifiers import Classifier
from training.checks.examples import Example

_ITERATIONS = 200
_WEIGHT_PENALTY = 2.0
"""The L2 penalty on the weights of standardised features, against the summed loss."""


def fit_classifier(examples: Sequence[Example], hidden_size: int = 0) -> Classifier:
    """Fit logistic regression, with a hidden layer if it is given a size."""
    features = torch.tensor(np.array([example.features for example in examples], np.float32))
    answers = torch.tensor([float(example.answer) for example in examples])
    mean, deviation = features.mean(0), features.std(0).clamp(min=1e-3)
    inputs = (features - mean) / deviation

    torch.manual_seed(1)
    layers = [nn.Linear(len(mean), hidden_size or 1)]
    network = nn.Sequential(layers[0])
    if hidden_size:
        layers.append(nn.Linear(hidden_size, 1))
        network.extend(nn.Sequential(nn.Tanh(), layers[1]))
    optimizer = torch.optim.LBFGS(
        network.parameters(), max_iter=_ITERATIONS, line_search_fn="strong_wolfe"
    )

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        value = nn.functional.binary_cross_entropy_with_logits(network(inputs)[:, 0], answers)
        for layer in layers:
            value = value + _WEIGHT_PENALTY / len(answers) * layer.weight.square().sum()
        value.backward()
        return value

    optimizer.step(loss)
    with torch.no_grad():  # Fold the standardisation into the first layer.
        layers[0].weight.div_(deviation)
        layers[0].bias.sub_(layers[0].weight @ mean)
        return Classifier([torch.vstack([each.weight.T, each.bias]).numpy() for each in layers])
