"""`luong translate --format po`."""

import codecs
import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from app.cli.lines import name_of, open_input
from model.bundle import Bundle
from model.errors import RequestError
from model.formats.po.file import MAX_BYTES, PoFile
from model.formats.po.filling import fill
from model.options import Options
from model.routing.models import AUTO, ModelSet
from model.translator import Translator


def fill_catalogue(
    arguments: Namespace, models: ModelSet, options_for: Callable[[Bundle], Options], threads: int
) -> None:
    for flag in ("json", "alignment", "attention", "n_best"):
        if getattr(arguments, flag) > (flag == "n_best"):
            raise RequestError(flag, "does not go with a catalogue, which has no place for it")
    with open_input(arguments.file) as stream:
        data = stream.read(MAX_BYTES + 1)
    catalogue = PoFile.read(data, name_of(arguments.file), arguments.encoding)
    source = catalogue.source if arguments.source in (None, AUTO) else arguments.source
    target = arguments.target or catalogue.target or PoFile.language_in(Path(arguments.file))
    if not (source or target) and len(models.bundles) > 1:
        source = "en"  # As gettext assumes.
    bundle = models.choose(source, target)
    if catalogue.target not in (None, bundle.manifest.target):
        raise RequestError("target", f"is {target}, but the catalogue's is {catalogue.target}")
    translator, options = Translator.load(bundle, arguments.runtime), options_for(bundle)

    def translate(texts: list[str]) -> list[str]:
        """A program addresses its user in one way, so that is chosen for all messages at once."""
        classifier = translator.vocabulary.formality
        formality = options.formality or (
            classifier.choose(" ".join(texts)) if classifier else None
        )
        results = translator.translate(texts, replace(options, formality=formality), threads)
        return [result.text for result in results]

    text, encoding = fill(
        catalogue,
        bundle.manifest.target,
        translate,
        translator.vocabulary.cases[bundle.manifest.source].knows,
    )
    marked = data.startswith(codecs.BOM_UTF8)
    sys.stdout.buffer.write(text.encode("utf-8-sig" if marked else encoding))
    sys.stdout.buffer.flush()
