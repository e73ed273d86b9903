"""Markup and spans, put onto a translation that the caller gives."""

from random import Random

import pytest

from model.markup import placement, read_markup
from model.markup.spans import project_spans
from model.options import Options
from model.results import Alignment, Link, SentencePair
from tests.markup import Documents, html_tree, markdown_tree, shape, words_of, xml_tree

READ = "Sie hat das alte Buch gelesen.", "0-0 1-1 2-5 3-2 4-3 5-4 6-6"


def aligned(source, target, pharaoh, sentences=None):
    links = [Link(*map(int, link.split("-")), 1.0) for link in pharaoh.split()]
    sides = words_of(source), words_of(target)
    if sentences is None:
        sentences = [[(side[0].start, side[-1].end) for side in sides]] if all(sides) else []
    return Alignment(*sides, links, pharaoh, [SentencePair(*pair) for pair in sentences])


def onto(document, target, pharaoh, format="html", sentences=None):
    markup = read_markup(document, format, given=True)
    return markup.restore(target, aligned(markup.plain, target, pharaoh, sentences)).text


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (
            "She has <b>read</b> the <i>old</i> book.",
            "Sie hat das <i>alte</i> Buch <b>gelesen</b>.",
        ),
        ("She has read the <code>old</code> book.", "Sie hat das <code>alte</code> Buch gelesen."),
        ("She has<img alt=a> read the old book.", "Sie hat<img alt=a> das alte Buch gelesen."),
        (
            "<pre>x</pre><p>She has read the old book.",
            "<pre>x</pre><p>Sie hat das alte Buch gelesen.",
        ),
    ],
)
def test_elements_go_onto_the_given_words(document, expected):
    assert onto(document, *READ) == expected


def test_code_that_the_translation_repeats_is_spelled_as_it_was():
    assert onto("Run `a *b*` now", "Nun a *b* tun", "", "markdown") == "Nun `a *b*` tun"
    assert onto("Hi <?= $a->b ?>!", "<?= $a->b ?> & du", "") == "<?= $a->b ?> &amp; du"


def test_the_source_s_language_tags_change_and_other_languages_get_their_words():
    markup = read_markup("<p lang=en>A <i lang=fr>pain</i>", "html", given=True).between("en", "de")
    restored = markup.restore("Ein pain", aligned(markup.plain, "Ein pain", "0-0 1-1"))
    assert restored.text == "<p lang=de>Ein <i lang=fr>pain</i>"


def test_blocks_end_where_the_translation_s_lines_do():
    result = onto("# One two\n\n- Three", "Eins\nZwei und drei\n", "0-0 1-1 2-3", "markdown")
    assert result == "# Eins\n\n- Zwei und drei"


def test_sentences_without_a_counterpart_lose_no_word_and_no_tag():
    sentences = [((0, 4), (5, 10)), ((10, 14), (16, 22))]
    document = "<p>One. <i>Two.</i> <b>Six.</b></p>"
    result = onto(document, "Neu. Eins. Neu. Sechs. Neu.", "0-2 4-6", sentences=sentences)
    assert result == "<p>Neu. Eins. Neu. <i></i><b>Sechs.</b> Neu.</p>"


@pytest.mark.parametrize(
    ("format", "parse"), [("html", html_tree), ("xml", xml_tree), ("markdown", markdown_tree)]
)
def test_the_given_words_and_the_structure_never_change(monkeypatch, format, parse):
    monkeypatch.setattr(placement, "MAX_TAGS", 10_000)  # The whole document is one sentence here.
    signs = ["Hund", "größer", "<", "&", "&amp;", "]]>", "*", "_", "`", "[a]", "#", "|", "\ufffc"]
    for seed in range(60):
        random = Random(seed)
        documents = Documents(random)
        # Code is left out, since it is kept only if the translation repeats it.
        document = getattr(documents, format)().replace("`a *b*`", "a").replace("<http", "http")
        source = read_markup(document, format, given=True).plain
        words = random.choices(signs, k=3 * len(words_of(source)))
        target = "".join(word + random.choice("   \n") for word in words)
        pairs = ((i, j) for i in range(len(words_of(source))) for j in range(3 * i, 3 * i + 3))
        result = onto(document, target, " ".join(f"{i}-{j}" for i, j in pairs), format)
        assert shape(parse(result)) == shape(parse(document)), seed
        read_again = read_markup(result, format, given=True).plain
        assert "".join(read_again.split()).replace("&#65532;", "\ufffc") == "".join(words), seed


def test_a_span_gets_the_words_that_an_element_would():
    source = "She has read the old book."
    spans = [(8, 12), (13, 25), (8, 20), (18, 19), (0, 26), (3, 4), (5, 5)]
    found = project_spans(spans, aligned(source, *READ))
    assert [span and READ[0][slice(*span)] for span in found] == [
        *("gelesen", "das alte Buch", "das alte", "alte", READ[0], None, None)
    ]


def test_a_span_may_cross_sentences_and_have_no_counterpart():
    sentences = [((0, 4), (0, 4)), ((5, 11), (5, 9))]
    alignment = aligned("a b. c d e.", "B A. C D.", "0-1 1-0 2-2 3-3 4-4 6-5", sentences)
    assert project_spans([(3, 6), (9, 10)], alignment) == [(3, 6), None]


def test_a_real_model_puts_markup_onto_a_given_translation(en_de):
    pair = "Open the <b>door</b> and press <kbd>F1</kbd>.", "Öffne die Tür & drücke F1."
    [result] = en_de.align([pair], Options(format="html", alignment=True))
    assert result.text == "Öffne die <b>Tür</b> &amp; drücke <kbd>F1</kbd>."
