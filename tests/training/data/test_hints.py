"""Learning the table of hints and the formality classifier from pairs."""

import random

import pytest

from model.corpus.entries import CorpusOptions
from model.corpus.find import find_corpora
from model.text.annotations.formality import FormalityClassifier
from model.text.annotations.hint_table import Entry, HintTable
from model.text.case import TrueCaser
from tests import toy
from training.data.formality import MIN_PAIRS, Labeller, learn_formality
from training.data.hints import learn
from training.data.hints.learn import learn_hints
from training.data.training_text import read_training_text
from training.recipe import load_recipe

STOP_WORDS = TrueCaser(["the", "to"]), TrueCaser(["der", "die", "das"])
BOTH = ["formal", "informal"]


def table_of(pairs, min_links=2, base=None):
    return learn_hints([(pair, 1.0) for pair in pairs], len(pairs), STOP_WORDS, min_links, base)


def sentences(english, german, count):
    """The two, each among toy words that translate each other."""
    rng = random.Random(english + german)
    for _ in range(count):
        first, last = rng.sample(list(toy.LEXICON), 2)
        yield (
            f"{first} the {english} {last}.",
            f"{toy.LEXICON[first]} die {german} {toy.LEXICON[last]}.",
        )


def background():
    return [pair for both in toy.LEXICON.items() for pair in sentences(*both, 20)]


def test_usage_decides_among_a_dictionarys_senses():
    dictionary = [("cart", "Karren"), ("cart", "Warenkorb"), ("to tousle", "zerzausen")]
    for usual in "Karren", "Warenkorb":
        table = table_of([*background(), *dictionary, *sentences("cart", usual, 4)])
        assert table.get("cart") == Entry(6, (usual,))
        assert table.get("tousle") == Entry(1, ("zerzausen",))
        assert table.get("dog").translations == ("Hund",)


def test_two_senses_in_use_are_both_kept():
    uses = [*sentences("bank", "Ufer", 4), *sentences("bank", "Sparkasse", 5)]
    assert table_of([*background(), *uses]).get("bank").translations == ("Sparkasse", "Ufer")


def test_a_compound_and_its_words_translate_each_other_in_both_directions():
    pairs = [*background(), *sentences("light bulb", "Glühbirne", 5)]
    table = table_of(pairs)
    assert (table.get("light bulb").translations, table.get("bulb")) == (("Glühbirne",), None)
    turned = learn_hints([(p[::-1], 1.0) for p in pairs], len(pairs), STOP_WORDS[::-1], 2)
    assert turned.get("Glühbirne").translations == ("light bulb",)


def test_a_name_has_no_translation_and_one_link_is_not_believed():
    table = table_of([*background(), *sentences("Zork", "Zork", 3), *sentences("newt", "Molch", 1)])
    assert (table.get("Zork"), table.get("newt")) == (Entry(3, ()), None)


def test_a_users_words_win_and_the_bases_others_stay():
    base = HintTable.of(
        {word: Entry(500, (german,)) for word, german in toy.LEXICON.items()}
        | {"bench": Entry(40, ("Bank",)), "kettle": Entry(20, ("Kessel",))}
    )
    mine = [*sentences("bench", "Werkbank", 3), *sentences("newt", "Molch", 1)]
    table = table_of(mine, min_links=1, base=base)
    assert [table.get(word) for word in ("bench", "newt", "kettle")] == [
        Entry(40, ("Werkbank",)),
        Entry(1, ("Molch",)),
        Entry(20, ("Kessel",)),
    ]


def test_a_corpus_that_sets_hints_replaces_what_was_learned(tmp_path):
    corpus, words, recipe = (tmp_path / name for name in ("toy.tsv", "words.tsv", "recipe.toml"))
    corpus.write_bytes(toy.write_corpus(corpus).read_bytes() + b"kettle\tKessel\nkettle\tPauke\n")
    words.write_text("dog\tKöter\ndog\tRüde\nkettle\tKessel\n", encoding="utf-8")
    recipe.write_text('[corpora]\n"words.tsv" = { sets_hints = true }')
    corpora = find_corpora([corpus, words], CorpusOptions("en", "de"))
    with read_training_text(corpora, [], load_recipe(str(recipe))) as text:
        learned = learn_hints(text, len(text), STOP_WORDS, 2)
        table = learn_hints(text, len(text), STOP_WORDS, 2, given=text.given_hints)
    assert learned.get("dog").translations == ("Hund",)
    assert table.get("dog") == Entry(learned.get("dog").meetings, ("Köter", "Rüde"))
    assert table.get("kettle").translations == ("Kessel",)
    assert table.get("cat") == learned.get("cat")


def test_a_table_keeps_its_limit_with_the_words_most_met(monkeypatch):
    monkeypatch.setattr(learn, "MAX_BYTES", 40)
    pairs = [*sentences("newt", "Molch", 60), *background()]
    kept = dict(table_of(pairs).starting_with(""))
    assert len(kept) < 4
    assert min(entry.meetings for entry in kept.values()) >= 60


def test_text_without_words_gives_an_empty_table():
    assert not dict(table_of([("1 2", "2 1"), ("...", "?")]).starting_with(""))


@pytest.mark.parametrize(
    ("english", "german", "possible"),
    [
        ("Can you come?", "Können Sie kommen?", ["formal"]),
        ("You are late.", "Sie sind spät.", ["formal"]),
        ("She is late.", "Sie ist spät.", BOTH),
        ("Your dog barks.", "Dein Hund bellt.", ["informal"]),
        ("Are you coming?", "Kommt ihr?", ["informal"]),
        ("Open the file.", "Öffne die Datei.", ["informal"]),
        ("Please give up.", "Bitte gib auf.", ["informal"]),
        ("Ask the doctor.", "Frage den Arzt.", ["informal"]),
        ("Question deleted", "Frage gelöscht", BOTH),
        ("Open file", "Datei öffnen", BOTH),
        ("You, and you?", "Du, und kommen Sie?", []),
    ],
)
def test_which_markers_a_pair_obeys(english, german, possible):
    seen = [("", "Öffnen Sie die Tür."), ("", "Fragen Sie ihn.")]
    assert Labeller(seen, "en", TrueCaser(["Frage"])).possible((english, german)) == possible


def test_the_classifier_learns_which_texts_are_formal_and_a_users_text_moves_it():
    labeller = Labeller([], "en", TrueCaser([]))
    formal, informal = ("Sir, can you?", "Können Sie?"), ("Hey, can you?", "Kannst du?")
    too_few = [(formal, 1.0)] * MIN_PAIRS + [(informal, 1.0)] * (MIN_PAIRS - 1)
    assert learn_formality(too_few, labeller, None) is None
    classifier = learn_formality([*too_few, (informal, 1.0)], labeller, None)
    assert [classifier.choose(text) for text in ("Thank you, sir.", "Hey there!")] == BOTH

    base = FormalityClassifier({"": 2.0, "invoice": 1.0})
    tuned = learn_formality([(informal, 1.0)] * 100, labeller, base)
    assert [each.choose("Can you?") for each in (base, tuned)] == BOTH
    assert tuned.weights["invoice"] == 1.0
