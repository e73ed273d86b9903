"""Fill in the untranslated messages of a PO file, for `luong translate --format po`."""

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
from model.pipeline.plan import Plan
from model.routing.models import AUTO, ModelSet
from model.routing.router import LanguageRequest, Router


def translate_po(
    arguments: Namespace, models: ModelSet, options_for: Callable[[Bundle], Options], threads: int
) -> None:
    """Write the filled-in file to standard output."""
    _refuse_json_flags(arguments)
    with open_input(arguments.file) as stream:
        data = stream.read(MAX_BYTES + 1)
    po_file = PoFile.read(data, name_of(arguments.file), arguments.encoding)
    bundle = _choose_model(arguments, models, po_file)
    source, target = bundle.manifest.source, bundle.manifest.target
    router, options = Router(ModelSet([bundle]), arguments.runtime), options_for(bundle)
    route = router.for_texts(LanguageRequest(model=bundle.manifest.name))
    vocabulary = router.loaded(bundle).vocabulary

    def translate(texts: list[str]) -> list[str]:
        # A program addresses its user in one way, so that is chosen for all messages at once.
        formality = options.formality
        if not formality and vocabulary.formality:
            formality = vocabulary.formality.choose(" ".join(texts))
        plan = Plan.for_texts(texts, route, replace(options, formality=formality))
        return [result.text for result in plan.run(threads)]

    text, encoding = fill(po_file, target, translate, vocabulary.cases[source].knows)
    has_bom = data.startswith(codecs.BOM_UTF8)
    sys.stdout.buffer.write(text.encode("utf-8-sig" if has_bom else encoding))
    sys.stdout.buffer.flush()


def _refuse_json_flags(arguments: Namespace) -> None:
    given = {
        "json": arguments.json,
        "alignment": arguments.alignment,
        "attention": arguments.attention,
        "n_best": arguments.n_best > 1,
    }
    for flag, is_given in given.items():
        if is_given:
            raise RequestError(flag, "does not go with a catalogue, which has no place for it")


def _choose_model(arguments: Namespace, models: ModelSet, po_file: PoFile) -> Bundle:
    """Choose the one model for the whole file: by the flags, else its header, else its name."""
    source = po_file.source if arguments.source in (None, AUTO) else arguments.source
    target = arguments.target or po_file.target or PoFile.language_in(Path(arguments.file))
    if not (source or target) and len(models.bundles) > 1:
        source = "en"  # As gettext assumes.
    bundle = models.choose(source, target)
    if po_file.target not in (None, bundle.manifest.target):
        raise RequestError("target", f"is {target}, but the catalogue's is {po_file.target}")
    return bundle
