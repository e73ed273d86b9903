"""Choose among several models by language pair and name."""

import json
import logging
from collections.abc import Iterable

from model.bundle import Bundle
from model.errors import RequestError
from model.languages import language_of

AUTO = "auto"
"""The source language that asks for detection."""

log = logging.getLogger(__name__)


class ModelSet:
    """The bundles on offer, in order. The first for each language pair is its default."""

    def __init__(self, bundles: Iterable[Bundle]) -> None:
        distinct: dict[tuple[str, str], Bundle] = {}
        for bundle in bundles:
            first = distinct.setdefault((_pair_name(bundle), bundle.manifest.name), bundle)
            if first is not bundle:
                log.warning(
                    "%s is left out: %s has the same name and languages",
                    bundle.folder,
                    first.folder,
                )
        self.bundles = list(distinct.values())

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys((b.manifest.source, b.manifest.target) for b in self.bundles))

    @property
    def languages(self) -> list[str]:
        return sorted({language for pair in self.pairs for language in pair})

    def narrowed(self, source: str | None, target: str | None) -> "ModelSet":
        """Return the set of the default models that fit these languages."""
        return ModelSet(self.fitting(source, target))

    def is_default(self, bundle: Bundle) -> bool:
        return self.choose(bundle.manifest.source, bundle.manifest.target) is bundle

    def choose(self, source: str | None, target: str | None, name: str | None = None) -> Bundle:
        """Return the first model that fits. Refuse if models of several pairs do."""
        fitting = self.fitting(source, target, name)
        if len(fitting) > 1:
            sources = {bundle.manifest.source for bundle in fitting}
            field = "target" if len(sources) == 1 else "source"
            raise RequestError(field, f"is needed to choose among the pairs {_pair_names(fitting)}")
        return fitting[0]

    def fitting(
        self, source: str | None, target: str | None, name: str | None = None
    ) -> list[Bundle]:
        """Return the first model of each pair that fits what is not None. Refuse if none does."""
        fitting = self.bundles
        if name is not None:
            fitting = [bundle for bundle in fitting if bundle.manifest.name == name]
            if not fitting:
                names = ", ".join(dict.fromkeys(bundle.manifest.name for bundle in self.bundles))
                raise RequestError(
                    "model", f"no model is named {json.dumps(name)}; there are {names}"
                )
        offer = f"{'there are' if name is None else f'{name} translates'} {_pair_names(fitting)}"
        asked = []
        for field, word, tag in (("source", "from", source), ("target", "to", target)):
            if tag is not None and (field, tag) != ("source", AUTO):
                asked.append(f"{word} {json.dumps(tag)}")
                fitting = [b for b in fitting if getattr(b.manifest, field) == language_of(tag)]
                if not fitting:
                    raise RequestError(field, f"no model translates {' '.join(asked)}; {offer}")
        firsts: dict[str, Bundle] = {}
        for bundle in fitting:
            firsts.setdefault(_pair_name(bundle), bundle)
        return list(firsts.values())


def _pair_name(bundle: Bundle) -> str:
    return f"{bundle.manifest.source}-{bundle.manifest.target}"


def _pair_names(bundles: Iterable[Bundle]) -> str:
    return ", ".join(dict.fromkeys(map(_pair_name, bundles)))
