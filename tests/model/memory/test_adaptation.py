"""An entry takes a text's own values, or else does not match. It never gives a wrong one."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.memory.recall import Recall
from model.memory.template import Template, letters_of
from tests.memories import memory_of


def adapted(entry, text, language="de"):
    match = Recall(memory_of([entry.split(" | ")]), language).match(text)
    return match and match.translation


@pytest.mark.parametrize(
    ("entry", "text", "translation"),
    [
        ("Move 3 files to 2 folders | In 2 Ordner 3 Dateien", "Move 8 files to 5 folders",
         "In 5 Ordner 8 Dateien"),
        ("It costs $5. | Es kostet 5 $.", "It costs $70.", "Es kostet 70 $."),
        ("1,500 seats, row 4 | 1500 Plätze, Reihe 4", "1,500 seats, row 9", "1500 Plätze, Reihe 9"),
        ("2 of 2 | 2 von 2 ", "7 of 7", "7 von 7"),
        ("It is 5 °C. | Es sind 5 °C.", "It is -12 °C.", "Es sind -12 °C."),
        ("Eat 1 every 8 h | Alle 8 Stunden eine", "Eat 1 every 6 h", "Alle 6 Stunden eine"),
        ("the 3rd door | die 3. Tür", "the 21st door", "die 21. Tür"),
        ("am 3. Mai | on May 3rd", "am 12. Mai", "on May 12th"),
        ("Step 2 is done | Schritt 2 ist fertig", "Step 1 is done", "Schritt 1 ist fertig"),
        ("Page 2 of 9 | Seite 2 von 9", "Page 1 of 4", "Seite 1 von 4"),
        ("Walk 5 km more | Noch 5 km gehen", "Walk 1 km more", "Noch 1 km gehen"),
        ("Delete %d files | %d Dateien löschen", "Delete 40 files", "40 Dateien löschen"),
        ("Delete 4 files | 4 Dateien löschen", "Delete {count} files", "{count} Dateien löschen"),
        ("{a} likes {b} | {b} gefällt {a}", "%(x)s likes %(y)s", "%(y)s gefällt %(x)s"),
        ("%s sent %s | %s hat %s gesandt", "{who} sent {it}", "{who} hat {it} gesandt"),
        ("Hi {a}! | Hallo {a}, liebe {a}!", "Hi $name!", "Hallo $name, liebe $name!"),
        ("Click <b>here</b> | <b>Hier</b> klicken", 'Click <a href="/2">here</a>',
         '<a href="/2">Hier</a> klicken'),
        ("Click <b>here</b> | <b>Hier</b> klicken", "Click here", "Hier klicken"),
        ("Click here | Hier klicken", "<p><i>Click here</i></p>", "<p><i>Hier klicken</i></p>"),
        ("Ask a@b.org | a@b.org fragen", "Ask help@c.de", "help@c.de fragen"),
        ("Don't  go | Geh nicht", "Don’t\u00a0g\u00ado", "Geh nicht"),
        ("Café | Kaffeehaus", "Cafe\u0301", "Kaffeehaus"),
        ("Do not\ngo | Geh\nnicht", "Do not go", "Geh nicht"),
    ],
)  # fmt: skip
def test_new_values_go_where_the_old_ones_were(entry, text, translation):
    assert adapted(entry, text) == translation


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        ("Wait 2 hours | Zwei Stunden warten", "Wait 3 hours"),
        ("5 miles on | 8 km weiter", "6 miles on"),
        ("It is 1.5 cm | Es sind 15 mm", "It is 2.5 cm"),
        ("Add 10 lb | 10 lb (4,5 kg) zugeben", "Add 20 lb"),
        ("2 cups for 2 people | 500 ml für 2", "3 cups for 3 people"),
        ("Move 2 files to 2 folders | In 2 Ordner 2 Dateien", "Move 8 files to 5 folders"),
        ("within 2 days | in zwei (2) Tagen", "within 3 days"),
        ("at 7 pm | um 19 Uhr", "at 8 pm"),
        ("um 7 Uhr | at 7 am", "um 15 Uhr"),
        ("von 7 bis 9 Uhr | from 7 to 9 am", "von 22 bis 9 Uhr"),
        ("on 05/03/2024 | am 03.05.2024", "on 06/03/2024"),
        ("1 Fenster | 1 window", "3 Fenster"),
        ("3 Fenster | 3 windows", "1 Fenster"),
        ("%d Fenster | %d windows", "1 Fenster"),
        ("1 Fenster | 1 window", "{count} Fenster"),
        ("{a} likes {b} | {b} gefällt {a}", "%s likes %s"),
        ("%s likes %s | %2$s gefällt %1$s", "{a} likes {b}"),
        ("Meet at 5 | Treffen um 5 Uhr", "Meet at {place}"),
        ("the 3rd door | die 3. Tür", "the 4 door"),
        ("See a.org/en or www.a.org/en | Siehe www.a.org/de", "See a.org/en or www.b.org"),
        ("Open | Öffnen", "Open?"),
        ("Open | Öffnen", "open"),
        ("Yes No | Ja Nein", "Yes\nNo"),
        ("5 | 5.", "6"),
    ],
)
def test_an_entry_that_might_give_a_wrong_value_does_not_match(entry, text):
    assert adapted(entry, text) is None
    assert adapted(entry, entry.split(" | ")[0]) == entry.split(" | ")[1]


def test_plural_forms_are_those_of_the_target_language():
    assert adapted("5 files | 5 файлов", "27 files", "ru") == "27 файлов"
    assert adapted("5 files | 5 файлов", "22 files", "ru") is None
    assert adapted("5 sheep | 5 moutons", "0 sheep", "fr") is None


def test_the_exact_entry_wins_and_else_the_last_that_fits():
    entries = [
        ("2 Fenster", "2 panes"),
        ("2 Fenster", "two windows"),
        ("1 Fenster", "1 window"),
        ("3 Fenster", "3 casements"),
        *((f"{n} Fenster", f"{n} windows") for n in range(4, 40)),
    ]
    recall = Recall(memory_of(entries), "en")
    found = [recall.match(f"{n} Fenster").translation for n in (1, 2, 3, 99)]
    assert found == ["1 window", "two windows", "3 casements", "99 windows"]
    assert not Recall(memory_of(entries[:2]), "en").match("5 Fenster")  # The first is superseded.


PARTS = [
    "a",
    "Ü",
    "語",
    " ",
    "\n",
    ".",
    "1",
    "2,5",
    "3rd",
    "%s",
    "{x}",
    "<b>",
    "</b>",
    "&amp;",
    "-",
]
TEXTS = st.lists(st.sampled_from(PARTS) | st.characters(), min_size=1, max_size=8).map("".join)


@settings(max_examples=150)
@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=6), st.sampled_from([0, 1]))
def test_every_pair_is_stored_and_the_later_wins(pairs, side):
    memory = memory_of(pairs, side)
    for source, target in {p[side].strip(): p[1 - side].strip() for p in pairs}.items():
        assert memory.exact(source) == (source, target)


VALUES = st.sampled_from(
    ["7", "1,500", "1e5", "2nd", "%1$s", "{name}", "$x", "<i>", "a@b.de", "`c`"]
)


@settings(max_examples=100)
@given(VALUES, VALUES)
def test_texts_with_the_same_wording_have_the_same_letters(one, other):
    texts = f"Für {one} here", f"Für {other} here"
    assert Template.of(texts[0]).wording == Template.of(texts[1]).wording
    assert letters_of(texts[0]) == letters_of(texts[1]) == "Fürhere".encode()
