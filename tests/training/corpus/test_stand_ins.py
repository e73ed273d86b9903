from model.text.annotations.hint_table import Entry, HintTable
from model.text.tokens import Kind
from training.corpus.stand_ins import lacking_kinds, with_stand_ins

HINTS = HintTable.of({"dog": Entry(9, ("Hund", "犬")), "house": Entry(9, ("Haus",))})


def added(pair, kinds):
    return {each for each, _ in with_stand_ins([(pair, 1.0)] * 200, kinds, HINTS)} - {pair}


def test_a_kind_is_lacking_unless_both_sides_of_some_pairs_have_it():
    assert lacking_kinds([("2 dogs", "Zwei Hunde")]) == [Kind.NUMBER, Kind.VERBATIM]
    assert lacking_kinds([("2 dogs", "2 Hunde"), ("A dog", "Ein Hund")]) == [Kind.VERBATIM]


def test_a_word_and_its_translation_give_way_to_the_same_span():
    pair = "The dog is in the house.", "Im Gartenhaus ist der Hund."
    assert added(pair, [Kind.NUMBER]) == {("The 17 is in the house.", "Im Gartenhaus ist der 17.")}
    assert added(("Dog sleeps.", "犬が寝る。"), [Kind.VERBATIM]) == {("A17 sleeps.", "A17が寝る。")}
    assert added(pair, []) == added(("A dog, a dog", "Ein Hund"), [Kind.NUMBER]) == set()
