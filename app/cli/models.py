"""Open the models that `--model`, `--source` and `--target` ask for."""

from argparse import Namespace

from model.bundle import open_all, shipped
from model.routing.models import ModelSet
from model.routing.router import LanguageRequest


def open_models(arguments: Namespace) -> tuple[ModelSet, LanguageRequest]:
    """Return the models that fit the flags, and the languages to route by.

    Only these models need loading. If `--model` is one bundle, it is named in the request, so that
    its source language is taken for granted and not detected.
    """
    bundles = open_all([arguments.model] if arguments.model else shipped())
    name = bundles[0].manifest.name if len(bundles) == 1 else None
    models = ModelSet(bundles).narrowed(arguments.source, arguments.target)
    return models, LanguageRequest(arguments.source, arguments.target, name)
