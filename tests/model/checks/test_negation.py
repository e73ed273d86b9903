"""Negations that a translation loses or gains."""

import pytest

from model.checks.negation import unmatched_negations


def unmatched(source, target, languages=("en", "de")):
    lost, gained = unmatched_negations((source, target), languages)
    return [source[slice(*span)] for span in lost], [target[slice(*span)] for span in gained]


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Do not open it.", "Öffnen Sie es.", (["not"], [])),
        ("We can’t come.", "Wir können kommen.", (["can’t"], [])),
        ("Permission denied", "Erlaubnis", (["denied"], [])),
        ("Coffee without sugar", "Kaffee mit Zucker", (["without"], [])),
        ("Do not ignore it.", "Ignorieren Sie es.", (["not"], [])),
        ("It is not wrong.", "Es ist falsch.", (["not"], [])),
        ("Unplug it.", "Nicht ausstecken.", ([], ["Nicht"])),
        ("Turn it off.", "Nicht ausschalten.", ([], ["Nicht"])),
        ("It is safe.", "Es ist nicht sicher.", ([], ["nicht"])),
        ("Do not eat it, and never drink it.", "Nicht essen, und trinken.", (["not", "never"], [])),
    ],
)
def test_a_lost_or_gained_negation_is_found(source, target, expected):
    assert unmatched(source, target) == expected


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("There is no water.", "Es gibt kein Wasser."),
        ("The code is not valid.", "Der Code ist ungültig."),
        ("The server is unavailable.", "Der Server ist nicht erreichbar."),
        ("Neither tea nor coffee", "Weder Tee noch Kaffee"),
        ("It is cold, isn't it?", "Es ist kalt, oder?"),
        ("Not until Monday.", "Erst am Montag."),
        ("See No. 5.", "Siehe Nr. 5."),
        ("I have no 15 million.", "Ich habe keine 15 Millionen."),
        ("No smoking", "Rauchen verboten"),
        ("It is sugar-free.", "Es ist ohne Zucker."),
    ],
)
def test_another_way_to_say_no_is_no_fault(source, target):
    assert unmatched(source, target) == unmatched(target, source, ("de", "en")) == ([], [])


def test_other_languages_are_checked_only_if_they_have_a_list():
    assert unmatched("I do not know.", "Je sais.", ("en", "fr")) == (["not"], [])
    assert unmatched("I do not know.", "Je ne sais pas.", ("en", "fr")) == ([], [])
    assert unmatched("I do not know.", "知りません。", ("en", "ja")) == ([], [])
