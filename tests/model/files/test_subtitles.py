"""SRT and WebVTT: which sentences are read, and how a translation is shared out among cues."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.errors import DataError, SizeError
from model.files.subtitles.cues import MAX_CUE_CHARACTERS, MAX_CUE_LINES, MAX_LINES
from model.options import Options
from tests import toy
from tests.files import extracted, rewritten, translated, unchanged


def srt(*cues):
    """Return a file whose cues follow each other at two seconds."""
    return "".join(
        f"{n + 1}\n00:00:{2 * n:02},000 --> 00:00:{2 * n + 1:02},900\n{cue}\n\n"
        for n, cue in enumerate(cues)
    ).encode()


def texts(data, name="a.srt"):
    return [segment.without_tags(segment.text) for segment in extracted(name, data).segments]


def cues_of(data):
    return [block.split("\n", 2)[2] for block in data.decode().split("\n\n")[:-1]]


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        (["I do not\nwant", "to go home.", "Stay."], ["I do not want to go home.", "Stay."]),
        (
            ["Wir haben gestern die", "Bestellung erhalten."],
            ["Wir haben gestern die Bestellung erhalten."],
        ),
        (["I want to...", "...go home.", "So...", "Why?"], ["I want to go home.", "So", "Why?"]),
        (["- Are you\n- No, not yet."], ["Are you", "No, not yet."]),
        (["MAN: Come in\nWOMAN:\nthank you."], ["Come in", "thank you."]),
        (["Anna: Hello.", "Warning: hot.", "Anna: Bye."], ["Hello.", "Warning: hot.", "Bye."]),
        (["(door\nopens)", "and then it rained."], ["(door opens)", "and then it rained."]),
        (["<v Tom>A bit later", "<v Ann>or now?"], ["A bit later", "or now?"]),
        (["{\\an8}<i>♪ Salt &amp; sugar ♪</i>", "♪", "12"], ["Salt & sugar", "12"]),
        (
            ["See you at the door", "The door is shut."],
            ["See you at the door", "The door is shut."],
        ),
        (["yeah", "yeah\nso what now"], ["yeah", "yeah", "so what now"]),
        (["It was in", "1999\n\nthat we met."], ["It was in 1999 that we met."]),
    ],
)
def test_a_sentence_is_read_whole(cues, expected):
    assert texts(srt(*cues)) == expected


def test_no_sentence_runs_across_a_long_silence():
    data = b"00:01.000 --> 00:02.000\nI do not\n\n00:30.000 --> 00:31.000\nwant to go.\n"
    assert texts(data) == ["I do not", "want to go."]


@pytest.mark.parametrize(
    ("cues", "translation", "expected"),
    [
        (
            ["We are all", "at home now."],
            "Wir sind alle jetzt daheim.",
            ["Wir sind alle", "jetzt daheim."],
        ),
        (
            ["If you go,", "we go too."],
            "Gehst du, so gehen wir auch.",
            ["Gehst du,", "so gehen wir auch."],
        ),
        (
            ["<i>I want to...</i>", "<i>...go.</i>"],
            "Ich will nun weg.",
            ["<i>Ich will nun...</i>", "<i>...weg.</i>"],
        ),
        (["<i>We are</i>\n<i>at home.</i>"], "Wir sind daheim.", ["<i>Wir sind\ndaheim.</i>"]),
        (["The speed", "limit."], "Tempolimit.", ["Tempolimit.", "Tempolimit."]),
        (
            ["- We are here."],
            "Wir sind nun alle wieder hier im Haus.",
            ["- Wir sind nun alle\nwieder hier im Haus."],
        ),
        (
            ["We <00:01.000>are <00:01.500>in."],
            "Wir sind da.",
            ["Wir <00:01.000>sind <00:01.500>da."],
        ),
        (
            ["We <b>are</b> all", "at home now."],
            'Wir <inline n="0">sind alle jetzt</inline> daheim.',
            ["Wir <b>sind alle</b>", "<b>jetzt</b> daheim."],
        ),
    ],
)
def test_a_translation_is_shared_out_and_wrapped(cues, translation, expected):
    assert rewritten("a.srt", srt(*cues), lambda _: translation) == srt(*expected)


WEBVTT = """\ufeffWEBVTT - A film
Language: {language}

NOTE This is a note
of two lines

STYLE
::cue {{ color: red }}

the first cue
00:01.000 --> 00:02.000 align:start position:10%
<v.loud Anna Smith>{first}

00:03.000 --> 00:04.000

00:05.000 --> 00:06.000
<c.red>{second}</c>"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_only_the_words_and_the_language_change(newline, encoding):
    def file(**words):
        return WEBVTT.format(**words).replace("\n", newline).encode(encoding)

    data = file(language="en", first="Salt &amp;\nsugar.", second="Go &lt;home&gt;.")
    expected = file(language="de", first="SALT &amp;\nSUGAR.", second="GO &lt;HOME&gt;.")
    assert rewritten("a.vtt", data, str.upper) == expected
    assert unchanged("a.vtt", data) == data


def test_the_cues_have_the_words_of_the_whole_sentence(en_de):
    cues = ["I am sorry for the delay,\nbut I do not", "want to cancel the order."]
    [whole] = en_de.translate([" ".join(cues).replace("\n", " ")], Options())
    shown = cues_of(translated("a.srt", srt(*cues)))
    assert len(shown) == 2
    assert " ".join(shown).split() == whole.text.split()


@pytest.mark.parametrize(
    ("data", "error", "message"),
    [
        (b"Only prose.\n", DataError, "a.srt has no cue"),
        (srt("Hello.") + b"2\n0a:00 --> 00:01\nBye.\n", DataError, "line 6: a cue's times"),
        (srt("word " * MAX_CUE_CHARACTERS), SizeError, r"in a cue \(line 3\)"),
        (b"\n" * MAX_LINES + srt("Hello."), SizeError, "lines"),
        (srt("a\n" * 1000) * (MAX_CUE_LINES // 1000 + 1), SizeError, "lines of text"),
    ],
    ids=["no cue", "bad times", "long cue", "many lines", "much text"],
)
def test_a_bad_file_is_refused_with_its_cause(data, error, message):
    with pytest.raises(error, match=message):
        extracted("a.srt", data)


WORDS = ["the dog", "We", "see", "end.", "so,", "...", "<b>red</b>", "<i>a <u>cat</u></i>", "a & b"]
LINES = st.lists(st.sampled_from(WORDS), min_size=1, max_size=4).map(" ".join)
CUES = st.lists(LINES | LINES.map("- {}".format), min_size=1, max_size=2).map("\n".join)


@given(st.lists(CUES, min_size=1, max_size=4))
@settings(max_examples=40)
def test_any_translation_keeps_the_cues_and_closes_their_tags(cues):
    data = srt(*cues)
    assert unchanged("a.srt", data) == data
    written = translated("a.srt", data, toy.BUNDLE)
    assert re.findall(rb".*-->.*", written) == re.findall(rb".*-->.*", data)
    for before, after in zip(cues, cues_of(written), strict=True):
        assert all(line.strip() for line in after.split("\n"))
        assert after.startswith("- ") == before.startswith("- ")
        assert all(after.count(f"<{tag}>") == after.count(f"</{tag}>") for tag in "biu")


def test_each_line_stands_alone_if_lines_are_not_to_be_joined():
    data = srt("I do not\nwant", "to go home.")
    result = rewritten("a.srt", data, lambda text: f"({text})", join_lines=False)
    assert cues_of(result) == ["(I do not)\n(want)", "(to go home.)"]
