"""What holds for any document and any links, as parsers other than ours see it."""

import html
from collections import Counter
from random import Random

import pytest
import turbohtml
from lxml import etree

from model.markup import placement, read_markup
from model.options import Options
from model.text.spans import EMBEDDED
from tests.markup import Documents, erratic, shout, translate

SEEDS = range(250)


def html_tree(document):
    """Parse HTML by the standard's tree construction, into an lxml tree."""

    def convert(node):
        element = etree.Element(node.tag, {k: str(v) for k, v in node.attrs.items()})
        for child in node.children:
            if isinstance(child, turbohtml.Element):
                element.append(convert(child))
            elif isinstance(child, turbohtml.Text):
                etree.SubElement(element, "_text").text = child.data
            else:
                etree.SubElement(element, "_comment")
        return element

    return convert(turbohtml.parse_fragment(document))


def xml_tree(document):
    return etree.fromstring(f"<root>{document}</root>")


def shape(element):
    """Describe an element without its text and the order of its children."""
    children = sorted(shape(child) for child in element if child.tag != "_text")
    return str(element.tag), sorted(element.attrib.items()), children


def visible(element):
    return Counter("".join("".join(element.itertext()).split()))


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
    return Counter(token.source for token in tokens if token.source)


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


@pytest.mark.parametrize("kind", ["html", "soup", "xml"])
def test_an_unchanged_text_gives_the_document_back(kind):
    for seed in SEEDS:
        document = getattr(Documents(Random(seed)), kind)()
        markup = read_markup(document, "xml" if kind == "xml" else "html")
        unchanged = translate(markup.plain, lambda sentence: (sentence, []))
        assert markup.restore(*unchanged).text == document, seed


@pytest.mark.parametrize("format", ["html", "xml"])
def test_spans_find_each_character_on_both_sides(format):
    for seed in SEEDS[:100]:
        random = Random(seed)
        document = getattr(Documents(random), format)().replace("&nvlt;", "")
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


@pytest.mark.parametrize(("format", "parse"), [("html", html_tree), ("xml", xml_tree)])
def test_a_real_model_changes_no_structure(en_de, format, parse):
    documents = [getattr(Documents(Random(seed)), format)() for seed in SEEDS[:30]]
    results = en_de.translate(documents, Options(format=format, beam_size=2, n_best=2))
    for document, result in zip(documents, results, strict=True):
        for each in (result, *result.alternatives):
            assert shape(parse(each.text)) == shape(parse(document))
