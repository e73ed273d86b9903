"""Translate files in this process: with a model, or with a function that stands in for one."""

from dataclasses import replace
from functools import cache

from model.bundle import open_all, shipped
from model.files.base import InputFile
from model.files.driver import FileTranslation, extract
from model.files.registry import format_of
from model.options import Options
from model.results import Result
from model.routing.models import ModelSet
from model.routing.router import LanguageRequest, Router


@cache
def router(*models):
    """Return a router of these bundles, by default the shipped ones."""
    return Router(ModelSet(open_all(models or shipped())))


def extracted(name, data, format=None, **reading):
    return extract(InputFile(name, data, **reading), format_of(name, data, format))


def rewritten(name, data, rewrite, target="de", **reading):
    """Return a file whose segments, with their markup, went through `rewrite`. No model is used."""
    extraction = extracted(name, data, **reading)
    texts = (rewrite(segment.text) for segment in extraction.segments)
    return extraction.merge([Result(text, "en", target, "", "", 0) for text in texts], target)


def unchanged(name, data, language="en", **reading):
    """Return a file that went through the whole pipeline, with a translator that changes nothing.

    Each segment is copied, so its result has real sentences and links.
    """
    extraction = extracted(name, data, **reading)
    extraction = replace(extraction, source=None, target=None, likely_target=None)
    languages = LanguageRequest(language, language, same_is_copy=True)
    return run(FileTranslation(extraction, router("en-de"), languages, Options())).merge()


def translated(name, data, model="en-de", options=None, **reading):
    """Return a file that a real model translated, such as `toy.BUNDLE`."""
    [bundle] = router(model).models.bundles
    languages = LanguageRequest(model=bundle.manifest.name)
    extraction = extracted(name, data, **reading)
    return run(FileTranslation(extraction, router(model), languages, options or Options())).merge()


def run(translation):
    for portion in translation.portions():
        translation.accept(portion, portion.plan().run())
    return translation
