"""Reading and rendering, with the source's own pieces standing in for a translation."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.decoding.jobs import Hypothesis
from model.output.render import render
from model.text.document import MAX_PIECES, read_sentences
from model.text.marks import is_mark
from model.text.rendering import source_spans
from model.text.tokens import Kind
from model.text.vocabulary import ALL_SLOTS, END, SLOTS, SLOTS_PER_KIND, Vocabulary

FRAGMENTS = [
    "the",
    "dog",
    "naïve",
    "港",
    "3",
    "1,500.25",
    "A4",
    "www.example.org/a",
    "👍",
]
FRAGMENTS += [*".,-()\"'/", " ", " ", " "]


@pytest.fixture(scope="module")
def vocabulary(en_de):
    return en_de.vocabulary


def read(text, vocabulary):
    return list(read_sentences(text, "en", vocabulary))


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join))
def test_rendering_undoes_reading(vocabulary, fragments):
    text = " ".join(fragments.split())
    for sentence in read(text, vocabulary):
        if not sentence.has_words:
            continue
        rendering = render(Hypothesis(sentence.source, 0), sentence, vocabulary)
        assert rendering.text == text[sentence.start : sentence.end]
        shifted = [(sentence.start + a, sentence.start + b) for a, b in rendering.spans]
        spans = source_spans(sentence, vocabulary)
        assert [text[a:b] for a, b in shifted] == [text[a:b] for a, b in spans]


@given(st.text())
def test_pieces_tile_their_words(vocabulary, text):
    for sentence in read(text, vocabulary):
        spans = source_spans(sentence, vocabulary)
        assert len(spans) == len(sentence.source) <= MAX_PIECES
        shown = (t.text for t in sentence.tokens if not is_mark(t) or vocabulary.has_met(t.form))
        assert "".join(text[a:b] for a, b in spans) == "".join(shown)


def test_a_word_has_the_same_pieces_wherever_it_stands(vocabulary):
    spellings = set()
    for text, index in [
        ("Government", 0),
        ("a government", 1),
        ("(government)", 1),
        ("non-government", 2),
    ]:
        spellings.add(tuple(read(text, vocabulary)[0].pieces[index]))
    assert len(spellings) == 1


@pytest.mark.parametrize(
    ("placeholders", "kind"),
    [
        ("%d %lu %1$d %.2f %(free)d {:d} {0:N2} {size:,.1f}", Kind.NUMBER),
        ("{count} {{count}} %{count} ${n} $count :days %(total)s {n,number}", Kind.NUMBER),
        ("{fileCount} {file_count} {num_files} {numFiles} {page}", Kind.NUMBER),
        ("%s %1$s %(name)s %@ {} {0} {name} {account} {country} {numeral} $HOME", Kind.VERBATIM),
    ],
)
def test_a_placeholder_for_a_number_has_a_numbers_slot(vocabulary, placeholders, kind):
    for placeholder in placeholders.split():
        [sentence] = read(f"we have {placeholder} dogs", vocabulary)
        assert sentence.slots == {SLOTS[kind][0]: 2}, placeholder


def test_numbers_and_their_placeholders_share_one_supply_of_slots(vocabulary):
    parts = read("7 of %d, " * SLOTS_PER_KIND, vocabulary)
    assert [len(part.slots) for part in parts] == [SLOTS_PER_KIND] * 2


def test_a_vocabulary_is_saved_with_its_second_forms(vocabulary, tmp_path):
    vocabulary.save(tmp_path)
    saved, kept = Vocabulary.load(tmp_path).cases["en"], vocabulary.cases["en"]
    assert "apple" in saved.second_forms
    assert (saved.forms, saved.second_forms) == (kept.forms, kept.second_forms)


def test_a_long_sentence_is_split_at_clauses_and_loses_nothing(vocabulary):
    text = ", ".join(f"box {n} is red" for n in range(1, 101)) + "."
    parts = read(text, vocabulary)
    assert " ".join(text[part.start : part.end] for part in parts) == text
    assert {part.tokens[-1].text for part in parts[:-1]} == {","}
    assert max(len(part.slots) for part in parts) == SLOTS_PER_KIND


@pytest.mark.parametrize(
    "text", ["word " * 900, "a-" * 900, "x" * 5000, "港" * 900, "1+" * 900 + "go", "👍" * 99]
)
def test_every_part_fits_whatever_the_text(vocabulary, text):
    parts = read(text, vocabulary)
    assert max(len(part.source) for part in parts) <= MAX_PIECES
    assert "".join(token.text for part in parts for token in part.tokens) == text.replace(" ", "")


def test_no_digit_can_be_written_but_through_a_slot(vocabulary):
    writable = set(range(len(vocabulary))) - set(vocabulary.unwritable)
    assert writable > {END, *ALL_SLOTS}
    assert not set(b"".join(vocabulary.surfaces[piece] for piece in writable)) & set(
        b"0123456789\n\t"
    )
    [sentence] = read("go", vocabulary)
    pieces = [*vocabulary._processor.encode(" go٣€\ufffc"), END]
    assert render(Hypothesis(pieces, 0), sentence, vocabulary).text == "go"


@pytest.mark.parametrize(
    "marked",
    [
        "😀 |The dog sleeps |👋👋",
        "## |Getting started",
        "- |milk",
        "(a) |the end",
        "12:00:01 [INFO] |Starting the server",
        "Nice day! |#sun",
        "%s is here",
        "3 dogs",
        "It costs 5 or 6 €",
    ],
)
def test_what_is_no_part_of_a_sentence_is_set_apart(vocabulary, marked):
    text = marked.replace("|", "")
    assert [text[s.start : s.end] for s in read(text, vocabulary)] == marked.split(" |")


def test_without_splitting_only_a_line_break_ends_a_sentence(vocabulary):
    text = "Go. Run!\nStop."
    found = read_sentences(text, "en", vocabulary, split=False)
    assert [text[s.start : s.end] for s in found] == ["Go. Run!", "Stop."]


def test_marks_that_the_model_is_not_shown_count_towards_the_limit(vocabulary):
    parts = read("go" + "§a\u200b " * 3 + "(§a\u200b§b\u200b" * 300 + "on", vocabulary)
    assert max(len(part.tokens) for part in parts) <= MAX_PIECES
