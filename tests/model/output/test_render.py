"""What becomes of a model's mistakes, with the model's part written out by hand."""

import copy

import pytest

from model.decoding.jobs import Hypothesis
from model.output.render import render
from model.text.document import read_sentences
from model.text.glossary import Glossary
from model.text.vocabulary import END


def rendered(vocabulary, source, writes, forced_slots=0, language="en", target="de", glossary=None):
    """`<0>` is the first slot and `+` the joiner. `Hund@1` attends to token 1 of the source."""
    [sentence] = read_sentences(source, language, vocabulary, target=target, glossary=glossary)
    pieces, attended = [], []
    for part in writes.split():
        word, _, origin = part.partition("@")
        if word.startswith("<"):
            spelled = [[*sentence.slots][int(word[1])]]
            spelled += vocabulary._processor.encode(word[3:].replace("+", "￭"))
        else:
            spelling = word.removeprefix("+").replace("+", "￭")
            spelled = vocabulary._processor.encode(" " * (word[0] not in "+.,") + spelling)
        pieces += spelled
        attended += [sum(map(len, sentence.pieces[: int(origin or 999)]))] * len(spelled)
    hypothesis = Hypothesis([*pieces, END], 0, attended=[*attended, 0], forced_slots=forced_slots)
    return render(hypothesis, sentence, vocabulary)


@pytest.mark.parametrize(
    ("source", "writes", "expected"),
    [
        # Loops and excess.
        ("the dog", "der Hund Hund Hund Hund", "der Hund Hund"),
        ("in town", "in der Stadt , in der Stadt , in der Stadt", "in der Stadt"),
        ("very very very good", "sehr sehr sehr sehr gut", "sehr sehr sehr gut"),
        ("go", "geh +en +en +en +en +en", "gehenen"),
        ("go", "a b c d e f g h i", "a b c d e f"),
        ("my iPhone", "mein iPhone <0>", "mein iPhone"),
        # The ending.
        ("Save", "speichern .", "Speichern"),
        ("Name:", "Name", "Name:"),
        ("Really?!", "wirklich .", "Wirklich?!"),
        ('It is "red."', 'es ist "+ rot +" .', 'Es ist "rot".'),
        ("3rd", "<0> .", "3."),
        ("in the U.S.?", "in den USA ?", "in den USA?"),
        ("in town?", "in den U .+ S . +?", "in den U.S.?"),
        ("and so on?", "Obst usw . +?", "Obst usw.?"),
        ("where is it؟", "wo ist es .", "wo ist es?"),
        ("it is good।", "es ist gut", "es ist gut."),
        # Times.
        ("at 7 pm", "um <0> Uhr morgens", "um 7 Uhr abends"),
        ("at 7 am on Monday", "um <0> pm am Montag", "um 7 Uhr morgens am Montag"),
        ("AT 7 PM", "um <0>", "UM 7 UHR ABENDS"),
        ("store at 8 °C", "bei <0> Uhr lagern", "bei 8 °C lagern"),
        ("the 7 pm train", "der <0> +-+ Zug", "der 7 Uhr abends Zug"),
        # No-break spaces.
        ("wait 5\xa0days now", "warte@0 <0> Tage@2 jetzt@3", "warte 5\xa0Tage jetzt"),
        ("ask Mr.\xa0Koch", "frag@0 Herrn@1 Koch@3", "frag Herrn\xa0Koch"),
        ("wait 5\xa0days now", "warte@0 Tage@2 <0>", "warte Tage 5"),
        # Mnemonics.
        ("<u>S</u>ave file", "Datei@1 speichern@0", "Datei <u>s</u>peichern"),
        ("two <b>do</b>ors", "zwei@0 Türen@1", "zwei <b>Türen</b>"),
        ("Pr&int the page", "die Seite drucken", "D&ie Seite drucken"),
        ("Save &as...", "speichern unter ...", "&Speichern unter..."),
        ("_Open", "öffnen", "Ö_ffnen"),
        ("_Copy %s", "<0> kopieren", "%s _kopieren"),
        ("_Open…", "開く …", "開く(_O)…"),
        ("&Yes or &No", "ja@0 oder@1 nein@2", "&Ja oder &nein"),
        # Codes for styles.
        ("a §cred§r car", 'ein "+ rotes +" Auto', "ein §crotes§r Auto"),
        ("a §cred car", "ein@0 rotes@2 Auto@3", "ein §crotes Auto"),
        ("<b>Hello %s</b>", '"+ hallo <0> +"', "<b>Hallo %s</b>"),
        # Quotes and brackets.
        ("a “red” car", 'ein "+ rotes +" Auto', "ein „rotes“ Auto"),
        ('a "red" car', "ein „+ rotes +“ Auto", 'ein "rotes" Auto'),
        ('a "red" car', 'ein@0 "+ rotes@2 Auto@4', 'ein "rotes" Auto'),
        ("a (red) car", "ein@0 rotes@2 Auto@4", "ein (rotes) Auto"),
        ("a red car", 'ein (+ rotes "+ Auto', "ein rotes Auto"),
        ("the dogs' food", "das Futter der Hunde", "das Futter der Hunde"),
        ("a **red** car", 'ein "+ rotes +" Auto', "ein **rotes** Auto"),
        ("a <b>red</b> car", 'ein "+ rotes +" Auto', "ein <b>rotes</b> Auto"),
        ("a [b]red[/b] car", "ein@0 rotes@2 Auto@4", "ein [b]rotes[/b] Auto"),
        ("a [red](http://a.b) car", "ein [+ rotes +] Auto", "ein [rotes](http://a.b) Auto"),
        ("Delete “%s” now?", 'jetzt "+ bitte <0> +" löschen ?', "Jetzt bitte „%s“ löschen?"),
        ('open "a.txt" now', 'öffne "+ <0> jetzt +"', 'öffne "a.txt" jetzt'),
        ("a film (1999) ends", "ein (+ Film +) <0> endet", "ein Film (1999) endet"),
        ('"{a}" has "{b}"', '"+ <1> +" gehört "+ <0> +"', '"{b}" gehört "{a}"'),
        # Names.
        ("ask Restall now", "frag restall jetzt", "frag Restall jetzt"),
        ("the Modern house", "das Haus ist modern", "das Haus ist modern"),
        # Copies.
        ("go 3 or 4", "geh <0> .+ <1>", "geh 3 . 4"),
        ("go 3 or 4", "No+ <0> <1>", "No 3 4"),
        ("go 3 or 12", "<0>+ th <1>+ nd", "3rd 12th"),
        ("see www.a.de now", "sieh <0> +-+ Seite", "sieh www.a.de Seite"),
        ("%s has %d", "<1> hat <0>", "%s hat %d"),
        ("{a} has {b}", "<1> hat <0>", "{b} hat {a}"),
        ("a <b>red</i> car", "ein <0> rotes <1> Auto", "ein <b>rotes</i> Auto"),
        ("it comes every \ufffc.", "es wird jede <0> erwartet .", "es wird jede \ufffc erwartet."),
        # Capitals.
        ("A BIG DOG AT www.a.de", "ein großer Hund bei <0>", "EIN GROSSER HUND BEI www.a.de"),
        ("Do NOT go", "geh@2 da@1 nicht@1", "Geh da NICHT"),
    ],
)
def test_repairs(en_de, source, writes, expected):
    rendering = rendered(en_de.vocabulary, source, writes)
    assert rendering.text == expected
    assert all(rendering.text[t.start : t.end] == t.text for t in rendering.tokens)
    assert all(0 <= start <= end <= len(expected) for start, end in rendering.spans)


def test_an_overlooked_number_goes_beside_its_neighbours_and_its_span_follows(en_de):
    rendering = rendered(en_de.vocabulary, "We have 12 dogs.", "wir@0 haben@1 Hunde@3 . <0>", 1)
    assert rendering.text == "Wir haben 12 Hunde."
    assert rendering.spans[-3:] == [(18, 19), (10, 12), (19, 19)]


@pytest.mark.parametrize(
    ("writes", "expected"),
    [
        ("der@0 Plan@0 gilt@2", "der Plan gilt"),
        ("der@0 Entwurf@1 gilt@2", "der Plan gilt"),
        ("der@0 gilt@2", "der Plan gilt"),
        ("des@0 Planes@2 gilt@2", "des Planes gilt"),
        ("der@0 Planung@2 gilt@2", "der Plan gilt"),
        ("der@0 Plan@1 gilt@2 Plan@1", "der Plan gilt"),
    ],
)
def test_a_term_for_a_known_word_takes_the_place_of_its_translation(en_de, writes, expected):
    glossary = Glossary({"plan": "Plan"})
    assert rendered(en_de.vocabulary, "the plan holds", writes, glossary=glossary).text == expected


def test_a_model_that_is_not_shown_a_term_does_not_inflect_it(en_de):
    vocabulary, glossary = copy.copy(en_de.vocabulary), Glossary({"plan": "Plan"})
    vocabulary.hinter = None
    rendering = rendered(vocabulary, "the plan holds", "des@0 Planes@2 gilt@2", glossary=glossary)
    assert rendering.text == "des Plan gilt"


def test_a_title_comes_back_in_english(en_de):
    rendering = rendered(en_de.vocabulary, "Open The Door", "open the door", target="en")
    assert rendering.text == "Open the Door"


def test_a_hypothesis_without_a_word_is_no_translation(en_de):
    assert rendered(en_de.vocabulary, "Take 3.", "<0> .") is None


@pytest.mark.parametrize(
    ("source", "writes", "expected"),
    [
        ("um 7:30", "at <0> p .+ m .", "at 7:30"),
        ("um 7 Uhr heute", "at <0> pm today", "at 7 o'clock today"),
        ("am 3.?", "on the <0>+ th ?", "on the 3rd?"),
        ("abends um 7", "at <0> pm", "at 7 pm"),
    ],
)
def test_repairs_of_german_times_and_dates(en_de, source, writes, expected):
    assert rendered(en_de.vocabulary, source, writes, language="de", target="en").text == expected


@pytest.mark.parametrize(
    ("source", "writes", "expected"),
    [
        ("am 24.12.", "on <0>+ th .", "on 24.12."),
        ("am 24.12. geschlossen.", "closed on <0>+ th .", "closed on 24.12."),
        ("um 19 Uhr", "at <0> clock", "at 19 o'clock"),
    ],
)
def test_a_german_date_or_time_gains_nothing(en_de, source, writes, expected):
    assert rendered(en_de.vocabulary, source, writes, language="de", target="en").text == expected
