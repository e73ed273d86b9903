"""Looking hints up, and putting them among a sentence's pieces."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.text.annotations import hint_table
from model.text.annotations.hint_table import Entry, HintTable
from model.text.annotations.hints import SELDOM, Hint, Hinter
from model.text.annotations.markers import (
    FORMAL,
    GUESS,
    HINT,
    MARKERS,
    TERM,
    fold_attention,
    plain_positions,
    without_annotations,
)
from model.text.annotations.source import annotate
from model.text.tokens import tokenize
from model.text.vocabulary import END

HINTER = Hinter(
    HintTable.of(
        {
            "kettle": Entry(20, ("Wasserkocher", "Kessel")),
            "baker": Entry(30, ("Bäcker",)),
            "house": Entry(SELDOM + 1, ("Haus",)),
            "light": Entry(SELDOM + 1, ("Licht",)),
            "light bulb": Entry(9, ("Glühbirne",)),
            "bulb": Entry(12, ("Zwiebel",)),
            "Kettler": Entry(3, ()),
            "Arbeit": Entry(900, ("work",)),
            "Schuh": Entry(200, ("shoe",)),
            "Gabel": Entry(30, ("fork",)),
            "verbiegen": Entry(2, ("bend",)),
            "猫": Entry(5, ("cat",)),
        }
    )
)
WORDS = st.text("abä ", min_size=1, max_size=5)


def hints(text):
    tokens = tokenize(text)
    return {tokens[i].text: (hint.marker, *hint.translations) for i, hint in HINTER.find(tokens)}


@given(st.dictionaries(WORDS, st.tuples(st.integers(0, 999), st.lists(WORDS, max_size=2))), WORDS)
def test_a_table_answers_as_a_dict_would(entries, other):
    entries = {word: Entry(count, tuple(found)) for word, (count, found) in entries.items()}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hint_table, "_INDEX_STRIDE", 24)
        table = HintTable.of(entries)
    for word in [*entries, other, ""]:
        assert table.get(word) == entries.get(word)
        assert dict(table.starting_with(word)) == {
            key: entry for key, entry in entries.items() if key.startswith(word)
        }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the kettle in the house", {"kettle": (HINT, "Wasserkocher", "Kessel")}),
        ("two kettles", {"kettles": (GUESS, "Wasserkocher")}),
        ("two houses", {"houses": (GUESS, "Haus")}),
        ("er verbiegt es", {"verbiegt": (GUESS, "bend")}),
        ("Baker wanted", {"Baker": (HINT, "Bäcker")}),
        ("Call the Baker", {"Baker": (HINT, "Bäcker")}),
        ("we called Baker", {}),
        ("we called Kettler", {}),
        ("die gabel", {"gabel": (HINT, "fork")}),
        ("neue Arbeitsschuhe", {"Arbeitsschuhe": (GUESS, "work shoe")}),
        ("a light bulb", {"bulb": (HINT, "Glühbirne")}),
        ("a light-bulb", {"bulb": (HINT, "Glühbirne")}),
        ("light, bulb", {"bulb": (HINT, "Zwiebel")}),
        ("私の猫です", {"私の猫です": (HINT, "cat")}),
        ("kettle.txt or xyzzy", {}),
    ],
)
def test_which_words_get_which_hints(text, expected):
    assert hints(text) == expected


def test_markers_are_pieces_that_no_text_has_and_search_may_not_write(en_de, toy_translator):
    for vocabulary in en_de.vocabulary, toy_translator.vocabulary:
        assert [vocabulary.surfaces[piece] for piece in MARKERS] == [
            bytes([byte]) for byte in range(0xF8, 0xFF)
        ]
        assert vocabulary.unwritable >= {*MARKERS}


@given(
    st.lists(st.lists(st.integers(300, 400), min_size=1, max_size=3), min_size=1, max_size=20),
    st.lists(
        st.tuples(st.integers(0, 19), st.sampled_from([HINT, GUESS, TERM]), st.integers(0, 99))
    ),
    st.sampled_from([None, "formal", "informal"]),
)
def test_annotations_come_off_again_and_keep_attention_whole(en_de, pieces, wanted, formality):
    offered = [(i % len(pieces), Hint(kind, ("Kessel", "E-Mail"), n)) for i, kind, n in wanted]
    source = annotate(pieces, offered, formality, en_de.vocabulary)
    plain = [piece for token in pieces for piece in token] + [END]
    assert without_annotations(source) == plain
    assert len(source) <= len(plain) + 101
    weights = np.random.default_rng(0).dirichlet(np.ones(len(source)), 3).astype(np.float32)
    folded = fold_attention(weights, plain_positions(source))
    assert folded.shape == (3, len(plain))
    np.testing.assert_allclose(folded.sum(1), 1, atol=1e-5)


def test_attention_to_a_hint_counts_for_its_word(en_de):
    source = annotate(
        [[300], [301], [302]], [(1, Hint(HINT, ("Haus",)))], "formal", en_de.vocabulary
    )
    assert (source[2], source[-2:]) == (HINT, [END, FORMAL])
    folded = fold_attention(np.eye(len(source), dtype=np.float32), plain_positions(source))
    assert folded.argmax(1).tolist() == [0, 1, 1, 1, 1, 2, 3, 3]


def test_without_room_for_all_the_rarest_words_get_theirs(en_de):
    offered = [(index, Hint(HINT, ("Haus",), meetings=10 - index)) for index in range(10)]
    source = annotate([[300 + index] for index in range(10)], offered, None, en_de.vocabulary)
    hinted = [source[at - 1] - 300 for at, piece in enumerate(source) if piece == HINT]
    assert hinted == [4, 5, 6, 7, 8, 9]
