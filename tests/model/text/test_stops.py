import pytest

from model.text.stops import convert_stops


@pytest.mark.parametrize(
    ("source", "stops", "target", "expected"),
    [
        ("ar", "؟", "en", "?"),
        ("de", "؟", "en", "?"),
        ("hi", "।", "en", "."),
        ("en", "?!", "ar", "؟!"),
        ("en", ".", "ja", "。"),
        ("en", "...", "ja", "..."),
        ("el", ";", "de", "?"),
        ("en", ";", "de", ";"),
        ("en", "?", "el", ";"),
    ],
)
def test_stops_take_the_targets_script(source, stops, target, expected):
    assert convert_stops(stops, source, target) == expected
