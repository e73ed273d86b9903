"""What holds for any document and any links, as parsers other than ours see it."""

import html
import re
from collections import Counter
from random import Random

import pytest
import turbohtml

from model.markup import placement, read_markup
from model.options import Options
from model.text.spans import EMBEDDED
from tests.files import rewritten
from tests.markup import (
    Documents,
    erratic,
    html_tree,
    markdown_tree,
    shape,
    shout,
    through,
    through_file,
    translate,
    visible,
    xml_tree,
)

SEEDS = range(250)
PARSERS = [("html", html_tree), ("xml", xml_tree), ("markdown", markdown_tree)]


def run(document, format, random):
    markup = read_markup(document, format)
    text, alignment = translate(markup.plain, erratic(random))
    return markup, text, alignment, markup.restore(text, alignment)


@pytest.fixture(params=["by links", "by position"])
def _either_way(request, monkeypatch):
    if request.param == "by position":
        monkeypatch.setattr(placement, "MAX_TAGS", 0)


@pytest.mark.usefixtures("_either_way")
@pytest.mark.parametrize(("format", "parse"), [("html", html_tree), ("xml", xml_tree)])
def test_the_structure_stays_and_only_the_text_changes(format, parse):
    for seed in SEEDS:
        random = Random(seed)
        document = getattr(Documents(random), format)()
        markup, text, _, restored = run(document, format, random)
        before, after = parse(document), parse(restored.text)
        assert shape(after) == shape(before), seed
        change = visible(after)
        change.subtract(visible(before))
        change.subtract("".join(text.split()))
        change.update("".join(markup.plain.split()))
        assert not any(change.values()), seed


def tags(document):
    tokens = turbohtml.tokenize(document, capture_source=True)
    return Counter((token.type, token.tag, token.attr("id")) for token in tokens if token.source)


@pytest.mark.usefixtures("_either_way")
def test_tag_soup_keeps_every_tag_and_every_element_its_ancestors():
    def ancestry(document):
        """Browsers reopen formatting elements wherever there is text, so those are left out."""

        def firm(elements):
            return [e.get("id") for e in elements if e.tag not in ("a", "b", "i", "code", "font")]

        return {(*firm([e]), *firm(e.iterancestors())) for e in named(document) if firm([e])}

    def named(document):
        return html_tree(document).iterfind(".//*[@id]")

    for seed in SEEDS:
        random = Random(seed)
        document = Documents(random).soup()
        *_, restored = run(document, "html", random)
        assert tags(restored.text) == tags(document), seed
        assert ancestry(restored.text) == ancestry(document), seed


@pytest.mark.parametrize("kind", ["html", "soup", "xml", "markdown"])
def test_an_unchanged_text_gives_the_document_back(kind):
    for seed in SEEDS:
        document = getattr(Documents(Random(seed)), kind)()
        markup = read_markup(document, "html" if kind == "soup" else kind)
        unchanged = translate(markup.plain, lambda sentence: (sentence, []))
        assert markup.restore(*unchanged).text == document, seed


@pytest.mark.parametrize("format", ["html", "xml"])
def test_spans_find_each_character_on_both_sides(format):
    for seed in SEEDS[:100]:
        random = Random(seed)
        document = getattr(Documents(random), format)().replace("&nvlt;", "")
        document = re.sub("title=|alt=", "rel=", document)  # Their text comes after the body's.
        markup, text, _, restored = run(document, format, random)
        for plain, side in ((markup.plain, markup), (text, restored)):
            spans = [side.span(at, at + 1) for at in range(len(plain))]
            edges = [edge for span in spans for edge in span]
            assert edges == sorted(edges), seed
            for character, (start, end) in zip(plain, spans, strict=True):
                if character != EMBEDDED and not character.isspace():
                    assert html.unescape(side.text[start:end]) == character, seed


@pytest.mark.parametrize(("format", "parse"), [("html", html_tree), ("xml", xml_tree)])
def test_word_for_word_links_leave_each_element_its_words(format, parse):
    def contents(document):
        elements = parse(document).iterfind(".//*[@id]")
        return {e.get("id"): "".join("".join(e.itertext()).upper().split()) for e in elements}

    for seed in SEEDS:
        document = getattr(Documents(Random(seed)), format)()
        markup = read_markup(document, format)
        restored = markup.restore(*translate(markup.plain, shout))
        assert contents(restored.text) == contents(document), seed


@pytest.mark.parametrize("as_file", [False, True])
def test_markdown_keeps_its_structure_and_gets_no_other(as_file):
    for seed in SEEDS[:150]:
        random = Random(seed)
        document, stand_in = Documents(random).markdown(), erratic(random)
        if as_file:
            result = through_file("a.md", document.encode(), stand_in).decode()
        else:
            result = through(document, stand_in, "markdown")
        assert shape(markdown_tree(result)) == shape(markdown_tree(document)), seed


@pytest.mark.parametrize(("format", "parse"), PARSERS)
def test_a_file_is_translated_as_its_text_is(format, parse):
    for seed in SEEDS[:80]:
        document = getattr(Documents(Random(seed)), format)()
        name = f"a.{format}"
        as_file = parse(through_file(name, document.encode(), shout).decode())
        as_text = parse(through(document, shout, format))
        assert (shape(as_file), visible(as_file)) == (shape(as_text), visible(as_text)), seed
        assert rewritten(name, document.encode(), str) == document.encode(), seed


@pytest.mark.parametrize(("format", "parse"), PARSERS)
def test_a_real_model_changes_no_structure(en_de, format, parse):
    documents = [getattr(Documents(Random(seed)), format)() for seed in SEEDS[:12]]
    results = en_de.translate(documents, Options(format=format, beam_size=2, n_best=2))
    for document, result in zip(documents, results, strict=True):
        for each in (result, *result.alternatives):
            assert shape(parse(each.text)) == shape(parse(document))
