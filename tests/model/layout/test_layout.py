"""Wrapped lines and columns through the whole pipeline: the words, the lines and the offsets."""

import re
import textwrap
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.layout.breaking import choose_breaks
from model.options import Options
from model.pipeline.plan import Plan
from model.routing.route import Route

MAIL = """I am sorry for the delay, but I do not
want to cancel the order. Please send it
to my new address."""
QUOTED = "> We will not charge your card until the\n> order has left our warehouse."


def translate(translator, *texts, **options):
    return [result.text for result in translator.translate(texts, Options(**options))]


def test_a_wrapped_mail_has_the_words_of_the_unwrapped_one(en_de):
    wrapped, unwrapped = translate(en_de, MAIL, MAIL.replace("\n", " "))
    assert wrapped.replace("\n", " ") == unwrapped
    assert wrapped.count("\n") == 2
    assert "nicht" in wrapped


@pytest.mark.parametrize("ending", ["\n", "\r\n", " \r\n"])
def test_each_quoted_line_keeps_its_prefix_and_its_ending(en_de, ending):
    sentence = QUOTED.replace("\n> ", " ").removeprefix("> ")
    quoted, alone = translate(en_de, QUOTED.replace("\n", ending) + "\n", sentence)
    assert quoted.count(ending + "> ") == 1
    assert quoted.replace(ending + "> ", " ") == f"> {alone}\n"


def test_the_lines_of_a_paragraph_come_out_about_as_even_as_they_were(en_de):
    text = textwrap.fill(" ".join([MAIL.replace("\n", " ")] * 3), 50)
    [translation] = translate(en_de, text)
    growth, longest_word = len(translation) / len(text), max(map(len, translation.split()))
    for line, translated in zip(text.splitlines(), translation.splitlines(), strict=True):
        assert abs(len(translated) - growth * len(line)) < 1.5 * longest_word


def test_lines_stand_alone_on_request(en_de):
    assert translate(en_de, MAIL, join_lines=False) == [
        "\n".join(translate(en_de, *MAIL.splitlines()))
    ]


@pytest.mark.parametrize(
    ("cells", "gap"),
    [(["Name", "Size", "Date"], "    "), (["no files", "one file", "{n} files"], " | ")],
)
def test_each_cell_is_translated_alone(en_de, cells, gap):
    assert translate(en_de, gap.join(cells)) == [gap.join(translate(en_de, *cells))]


def test_a_bar_parts_cells_in_markup_too(en_de):
    house, garden = translate(en_de, "House", "Garden")
    assert translate(en_de, "<p><a>House</a> | <a>Garden</a></p>", format="html") == [
        f"<p><a>{house}</a> | <a>{garden}</a></p>"
    ]


@pytest.mark.parametrize("around", ["{}", '<source xml:space="preserve">{}</source>'])
def test_lines_that_markup_keeps_are_joined_too(en_de, around):
    text = around.format("We will not charge <b>your card</b> until the\n<i>order</i> has left.")
    wrapped, unwrapped = translate(en_de, text, text.replace("\n", " "), format="xml")
    assert wrapped.count("\n") == 1
    assert re.sub("<.*?>", "", wrapped).split() == re.sub("<.*?>", "", unwrapped).split()


def test_the_end_of_a_block_is_no_wrap(en_de):
    first, second = "We will not charge your card until the", "order has left."
    [together] = translate(en_de, f"<p>{first}\n</p><p>{second}</p>", format="html")
    assert together == "<p>{}\n</p><p>{}</p>".format(*translate(en_de, first, second))


def test_alternatives_are_wrapped_too(en_de):
    [result] = en_de.translate([QUOTED], Options(n_best=3))
    assert result.alternatives
    assert all(other.text.count("\n> ") == 1 for other in result.alternatives)


def test_links_are_those_of_the_unwrapped_text(en_de):
    text = "> We will not charge your card for the trans-\n> lation 😀 of this book."
    sentence = "We will not charge your card for the translation 😀 of this book."
    wrapped, alone = en_de.translate([text, sentence], Options(alignment=True, attention=True))
    assert wrapped.alignment.links == alone.alignment.links
    assert [w.text.replace("-\n> ", "") for w in wrapped.alignment.source_words] == [
        w.text for w in alone.alignment.source_words
    ]
    assert [w.text for w in wrapped.alignment.target_words] == [
        w.text for w in alone.alignment.target_words
    ]
    [pair] = wrapped.sentences
    assert (pair.source_span, pair.target_span) == ((2, len(text)), (2, len(wrapped.text)))


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("aa bb⏎cc dd", "eeee ffff gggg hhhh", "eeee ffff⏎gggg hhhh"),
        ("aaaa bbbb,⏎cccc dddd", "ee, ff gg hh ii", "ee,⏎ff gg hh ii"),
        ("aaaa bbbb⏎cccc dddd", "eee 10 000 km ffff", "eee 10 000 km⏎ffff"),
        ("aaaa bbbb⏎cccc dddd", "eeee ffff - gg hhhh", "eeee ffff -⏎gg hhhh"),
        ("aaaaaaaa⏎b⏎c", "d e ffffffff", "d⏎e⏎ffffffff"),
        ("aa⏎bb⏎cc", "dd ee", "dd⏎ee"),
        ("aa⏎bb", "商品倉庫", "商品⏎倉庫"),
    ],
)
def test_where_a_translation_is_broken(source, target, expected):
    breaks = [at for at, character in enumerate(source) if character == "⏎"]
    whole = (0, len(target))
    places = choose_breaks(source, breaks, target, whole, [((0, len(source)), whole)])
    for start, end in reversed(places):
        target = f"{target[:start]}⏎{target[end:]}"
    assert target == expected


WORDS = st.sampled_from(
    ["the", "a", "dog", "We", "Berlin", "well-", "trans-", "end.", "so,", "so:"]
)
SIGNS = st.sampled_from(["5 km", "😀", "-", "|", ">", "*", "#", "港", "", " ", "\t", "`a  b`"])
LAYOUTS = st.builds(
    lambda words, width, prefix, ending: "".join(
        prefix + line + ending
        for line in textwrap.wrap(f"The {' '.join(words)} cat.", width, expand_tabs=False)
    ),
    st.lists(WORDS | WORDS | SIGNS, min_size=2, max_size=25),
    st.integers(8, 45),
    st.sampled_from(["", "> ", ">> ", "  ", "# "]),
    st.sampled_from(["\n", "\r\n", " \n"]),
)
TEXTS = st.lists(LAYOUTS, min_size=1, max_size=2).map("".join)


@given(TEXTS)
@settings(max_examples=100)
def test_a_copied_text_is_as_it_was_sent(en_de, text):
    route = Route(en_de, "en", "en")
    [result] = Plan.for_texts([text], lambda _: route, Options(alignment=True)).run()
    assert result.text == text
    assert result.alignment.source_words == result.alignment.target_words


@given(TEXTS)
@settings(max_examples=60)
def test_any_translation_keeps_the_lines_and_its_offsets(toy_translator, text):
    [result] = toy_translator.translate([text], Options(alignment=True, beam_size=1))
    assert result.text.count("\n") == text.count("\n")
    assert result.text.count("\r\n") == text.count("\r\n")
    assert result.text.count(">") == text.count(">")
    words = result.alignment.target_words
    edges = [0, *(edge for word in words for edge in (word.start, word.end)), len(result.text)]
    assert edges == sorted(edges)
    assert all(word.text == word.text.strip() for word in words)
    between = "".join(result.text[start:end] for start, end in [*pairwise(edges)][::2])
    assert set(between) <= set(" \t\r\n>#|")  # The words cover all but the layout.
