import pytest

from model.text.document import read_sentences
from tests.reading import read


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "at 7 pm", "at ⟨7 Uhr abends⟩"),
        ("en", "at 7am", "at ⟨7 Uhr morgens⟩"),
        ("en", "at 3:30 P.M. on", "at ⟨3:30 Uhr nachmittags⟩ on"),
        ("en", "at 6.30 p.m.", "at ⟨6.30 Uhr abends⟩."),
        ("en", "at 12 am or 12 pm", "at ⟨12 Uhr nachts⟩ or ⟨12 Uhr mittags⟩"),
        ("en", "open 9am-5pm", "open ⟨9 Uhr morgens – 5 Uhr nachmittags⟩"),
        ("en", "open 7-9 pm", "open ⟨7-9 Uhr abends⟩"),
        ("en", "at 17:30 pm", "at ⟨17:30 Uhr⟩"),
        ("en", "with 5 amps", "with ⟨5⟩ amps"),
        ("de", "um 7 Uhr", "um ⟨7 o'clock⟩"),
        ("de", "um 19 Uhr", "um ⟨19:00⟩"),
        ("de", "um 17.30 Uhr", "um ⟨17.30⟩"),
        ("de", "von 9–17 Uhr", "von ⟨9:00–17:00⟩"),
        ("de", "um 7 Uhr abends", "um ⟨7 pm⟩"),
        ("de", "um 3 Uhr NACHMİTTAGS", "um ⟨3 pm⟩"),
        ("de", "abends um 7 Uhr", "abends um ⟨7 pm⟩"),
        ("de", "um 11 Uhr nachts und 2 Uhr nachts", "um ⟨11 pm⟩ und ⟨2 am⟩"),
        ("de", "um 7 Uhr früh", "um ⟨7 am⟩"),
        ("de", "um 18 Uhr 30 oder um 6 Uhr 15 abends.", "um ⟨18:30⟩ oder um ⟨6:15 pm⟩."),
        ("de", "um 18 Uhr 30 Leute", "um ⟨18:00⟩ ⟨30⟩ leute"),
        ("de", "vom 1.6. bis 15.6.", "vom ⟨1.6.⟩ bis ⟨15.6⟩."),
        ("de", "um 7 am Bahnhof", "um ⟨7⟩ am bahnhof"),
    ],
)
def test_a_time_is_written_by_rule(models, language, text, expected):
    assert read(text, models[language]) == expected


@pytest.mark.parametrize("half", ["am", "pm"])
def test_every_hour_keeps_its_half_there_and_back(models, half):
    for hour in range(1, 13):
        german = read(f"{hour} {half}", models["en"]).strip("⟨⟩")
        assert read(german, models["de"]) == f"⟨{hour} {half}⟩"


def test_without_localising_no_digit_is_added_and_no_word_is_split(models):
    assert read("at 7pm or 8 pm", models["en"], localize=False) == "at ⟨7pm⟩ or ⟨8 Uhr abends⟩"
    assert read("um 19 Uhr", models["de"], localize=False) == "um ⟨19 o'clock⟩"


def test_a_language_whose_clock_is_unknown_gets_the_time_as_it_is(en_de):
    [sentence] = read_sentences("at 7 pm", "en", en_de.vocabulary, target="xx")
    assert [token.output for token in sentence.tokens if token.protected] == ["7 pm"]
