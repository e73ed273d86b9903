"""From pairs to batches: slots, the vocabulary, weights and sizes."""

import logging
import random

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from model.corpus.entries import CorpusOptions
from model.corpus.find import find_corpora
from model.text.tokens import Kind, tokenize
from model.text.vocabulary import BEGIN, PAD, SLOTS
from tests import toy
from training.data.batching import Examples, Ragged
from training.data.embeddings import counted_embeddings
from training.data.encoding import PairEncoder, encode_pairs
from training.data.slots import choose_slots
from training.data.training_text import read_training_text
from training.data.vocabulary import learn_vocabulary
from training.recipe import load_recipe


def slotted(source, target, dictionary, seed):
    sides = tokenize(source), tokenize(target)
    ours, theirs = choose_slots(*sides, dictionary, random.Random(seed))
    counterpart = {slot: sides[1][index].text for index, slot in theirs.items()}
    return {slot: (sides[0][index].text, counterpart[slot]) for index, slot in ours.items()}


def test_spans_on_both_sides_become_slots_and_every_slot_is_taught():
    pair = (
        "pay 1,500.25 by 5 pm at www.example.org",
        "zahle unter www.example.org bis 17 Uhr 1.500,25",
    )
    choices = [slotted(*pair, {}, seed) for seed in range(200)]
    assert {tuple(choice.values()) for choice in choices} == {
        (("1,500.25", "1.500,25"), ("www.example.org", "www.example.org"))
    }
    assert {slot for choice in choices for slot in choice} == {
        *SLOTS[Kind.NUMBER],
        *SLOTS[Kind.VERBATIM],
    }


def test_a_number_is_a_slot_only_if_its_signs_are_on_both_sides():
    pair = "£9 is 5% of €1,500", "9 Pfund sind 5 % von 1.500 €"
    assert set(slotted(*pair, {}, 0).values()) == {("5%", "5 %"), ("€1,500", "1.500 €")}


def test_with_a_dictionary_a_slot_stands_for_a_name_or_a_noun():
    dictionary = {"bench": {"Bank", "Werkbank"}, "clean": {"sauber"}}
    pair = "the bench in Paris is clean", "die Werkbank in Paris ist sauber"
    choices = [slotted(*pair, dictionary, seed) for seed in range(500)]
    assert {match for choice in choices for match in choice.values()} == {
        ("bench", "Werkbank"),
        ("Paris", "Paris"),
    }
    assert not slotted(*pair, None, 0)


def test_a_small_text_gets_a_small_vocabulary_which_both_directions_share(tmp_path):
    english, german = zip(*toy.pairs(30), strict=True)
    files = []
    for texts in ({"en": english, "de": german}, {"de": german, "en": english}):
        vocabulary = learn_vocabulary(texts, 8000)
        vocabulary.save(tmp_path)
        files.append({path.name: path.read_bytes() for path in tmp_path.iterdir()})
        assert len(vocabulary) < 1000
    assert files[0] == files[1]


def test_counted_embeddings_start_a_word_nearest_to_its_translation(toy_translator):
    vocabulary = toy_translator.vocabulary
    examples = encode_pairs(
        ((pair, 1.0) for pair in toy.pairs(2000)), CorpusOptions("en", "de"), vocabulary, {}, ""
    )
    table = counted_embeddings(examples, len(vocabulary), 64)
    english, german = (
        table[[vocabulary.encode(tokenize(word), {})[0][0] for word in words]]
        for words in zip(*toy.LEXICON.items(), strict=True)
    )
    assert (english @ german.T).argmax(1).tolist() == list(range(len(toy.LEXICON)))


@pytest.fixture
def examples():
    rng = np.random.default_rng(0)
    sides = ([[row + 5] * rng.integers(1, 30) for row in range(3000)] for _ in range(2))
    return Examples(*map(Ragged, sides), weights=np.repeat([1, 2, 0.25], 1000))


def test_an_epoch_holds_each_pair_as_often_as_its_weight_says(examples):
    counts = np.bincount(
        np.concatenate(examples.epoch(np.random.default_rng(0), 500, 64)), minlength=3000
    )
    assert (set(counts[:1000]), set(counts[1000:2000]), set(counts[2000:])) == ({1}, {2}, {0, 1})
    assert counts[2000:].mean() == pytest.approx(0.25, abs=0.05)


def test_batches_keep_their_limits_and_their_pairs(examples):
    padded = real = 0
    for rows in examples.epoch(np.random.default_rng(0), pieces=300, sentences=40):
        batch = examples.batch(rows, torch.device("cpu"))
        assert len(rows) <= 40
        assert batch.source.numel() + batch.target.numel() <= 2 * 300
        assert batch.source[:, 0].tolist() == batch.target[0].tolist() == (rows + 5).tolist()
        assert (batch.source != PAD).sum(1).tolist() == batch.lengths.tolist()
        assert batch.previous.tolist() == [[BEGIN] * len(rows), *batch.target[:-1].tolist()]
        padded += batch.source.numel() + batch.target.numel()
        real += batch.lengths.sum() + (batch.target != PAD).sum()
    assert padded / real < 1.15


def test_the_recipe_weighs_corpora_and_every_skip_is_counted(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    (tmp_path / "other.tsv").write_text("dog\tHund\ncat\t\n" + "very " * 200 + "\tlang\n")
    paths = [toy.write_corpus(tmp_path / "toy.tsv", 99), tmp_path / "other.tsv"]
    with read_training_text(
        find_corpora(paths, CorpusOptions("en", "de")), [], load_recipe(str(toy.RECIPE))
    ) as data:
        pairs, weights = zip(*data, strict=True)
    assert "1 pairs; skipped 1 empty, 1 overlong" in caplog.text
    assert weights == (1.5,) * 93 + (1,)
    assert sorted([*pairs, *data.validation]) == sorted({*toy.pairs(99), ("dog", "Hund")})
    assert [(each.corpus, each.pairs) for each in data.credits] == [
        ("toy.tsv", 98),
        ("other.tsv", 1),
    ]
    assert data.dictionary == {"dog": {"Hund"}}


@given(
    st.lists(
        st.sampled_from(
            [*"\"(-.,'…", "the", "The", "US", "z. B.", "3", "e-mail", "a.de", " ", " ", "café"]
        ),
        min_size=1,
        max_size=8,
    ).map("".join)
)
def test_the_quick_way_through_prose_spells_it_as_the_slow_one_does(en_de, text):
    encoder, pair = (
        PairEncoder(CorpusOptions("en", "de"), en_de.vocabulary),
        (" ".join(text.split()),) * 2,
    )
    rng = random.Random(0)
    assert encoder.encode_prose(pair, rng) in (None, encoder.encode(pair, None, rng))
