"""Show that Markdown keeps its structure, as a parser other than ours renders it.

python benchmarks/markdown.py DATA [--model en-de]

DATA has `.md` files, and CommonMark's examples as its `spec_tests.py --dump-tests` writes them, in
`commonmark-spec.json`. Each document is translated as the text of a request and as a file.
"""

import argparse
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import turbohtml
from markdown_it import MarkdownIt

from model.bundle import Bundle
from model.files.base import InputFile
from model.files.driver import FileTranslation, extract
from model.files.registry import FORMATS
from model.options import Options
from model.pipeline.plan import Plan
from model.routing.models import ModelSet
from model.routing.router import LanguageRequest, Router

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
TRANSLATED_ATTRIBUTES = "alt", "title"


@dataclass(frozen=True)
class Translator:
    router: Router
    languages: LanguageRequest

    def as_text(self, document: str) -> str:
        route = self.router.for_texts(self.languages)
        [result] = Plan.for_texts([document], route, Options(format="markdown")).run()
        return result.text

    def as_file(self, document: str) -> str:
        extraction = extract(InputFile("a.md", document.encode()), FORMATS["markdown"])
        translation = FileTranslation(extraction, self.router, self.languages, Options())
        for portion in translation.portions():
            translation.accept(portion, portion.plan().run())
        return translation.merge().decode()


def structure(document: str) -> object:
    """Return the rendered elements with their attributes and their code, but not their prose.

    The order of blocks counts, but not that of elements in a sentence, which follow their words.
    """

    def describe(element: turbohtml.Element) -> object:
        attributes = [(k, k in TRANSLATED_ATTRIBUTES or str(v)) for k, v in element.attrs.items()]
        code = element.text if element.tag in ("code", "pre", "script", "style") else ""
        children = [describe(e) for e in element.children if isinstance(e, turbohtml.Element)]
        has_text = any(isinstance(e, turbohtml.Text) and e.data.strip() for e in element.children)
        return element.tag, attributes, code, sorted(children, key=str) if has_text else children

    return describe(turbohtml.parse_fragment(RENDERER.render(document)))


def report(name: str, documents: Sequence[str], *systems: Callable[[str], str]) -> None:
    """Print a row. The systems are one that copies and one that translates."""
    copies, translations = ([*map(system, documents)] for system in systems)
    same_bytes = sum(copy == document for copy, document in zip(copies, documents, strict=True))
    pairs = [*zip(documents, translations, strict=True)]
    changed = sum(document != translation for document, translation in pairs)
    damaged = [pair for pair in pairs if structure(pair[0]) != structure(pair[1])]
    intact = len(documents) - len(damaged)
    print(f"{name:22} {len(documents):9} {same_bytes:10} {changed:10} {intact:14}")
    for document, translation in damaged:
        print(f"    {document[:200]!r}\n    {translation[:200]!r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="en-de")
    arguments = parser.parse_args()
    bundle = Bundle.open(arguments.model)
    router, source = Router(ModelSet([bundle])), bundle.manifest.source
    copying = Translator(router, LanguageRequest(source, source, same_is_copy=True))
    translating = Translator(router, LanguageRequest(source, bundle.manifest.target))
    examples = json.loads((arguments.data / "commonmark-spec.json").read_bytes())
    sets = {
        "CommonMark": [example["markdown"] for example in examples],
        "samples": [path.read_bytes().decode() for path in sorted(arguments.data.glob("*.md"))],
    }
    print(f"{'':22} documents same bytes translated same structure")
    for name, documents in sets.items():
        report(f"{name}, as texts", documents, copying.as_text, translating.as_text)
        report(f"{name}, as files", documents, copying.as_file, translating.as_file)
    print(f"model {router.loaded(bundle).version}")


if __name__ == "__main__":
    main()
