"""JSON and ARB: the values change, and nothing else does."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.errors import DataError, SizeError
from model.files.json_strings import MAX_DEPTH, MAX_TOKENS
from model.files.tagged import MAX_TAGS
from model.options import Options
from tests import toy
from tests.files import extracted, rewritten, translated, unchanged


def shout(text, name="a.json"):
    return rewritten(name, text.encode(), lambda value: value.replace("o", "Ö")).decode()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            '\ufeff{\r\n\t"door" :"door",  "no": [1.50, null, "go"]}',
            '\ufeff{\r\n\t"door" :"dÖÖr",  "no": [1.50, null, "gÖ"]}',
        ),
        ('{"a": "go", "a": {"b": "no"}}', '{"a": "gÖ", "a": {"b": "nÖ"}}'),
        (r'["\"go\"\n\\", "a\u0020\/"]', r'["\"gÖ\"\n\\", "a\u0020\/"]'),
        (r'["go\u00e9 a\/b"]', r'["g\u00d6\u00e9 a\/b"]'),
        (
            '{"$schema": "to", "@a": {"b": ["no"]}, "a": "go"}',
            '{"$schema": "to", "@a": {"b": ["no"]}, "a": "gÖ"}',
        ),
        (
            '{"a": {"message": "go", "description": "no"}}',
            '{"a": {"message": "gÖ", "description": "no"}}',
        ),
        ('{"title": "to", "description": "no"}', '{"title": "tÖ", "description": "nÖ"}'),
        (
            "\"Go <0>home</0> & <for a='o'>to</for> <who>\"",
            "\"GÖ <0>hÖme</0> & <for a='o'>tÖ</for> <whÖ>\"",
        ),
        (r'"<b>go\u0007</b>"', r'"<b>gÖ\u0007</b>"'),
    ],
)
def test_only_values_change(text, expected):
    assert shout(text) == expected
    assert unchanged("a.json", text.encode()) == text.encode()


def test_an_arb_file_gets_its_new_locale():
    text = '{"@@locale": "en", "a": "go", "@a": {"description": "no"}}'
    assert shout(text, "a.arb") == '{"@@locale": "de", "a": "gÖ", "@a": {"description": "no"}}'


def test_a_value_is_translated_as_a_text_is(en_de):
    values = ["The door is open.", "I have {n, plural, one {# book} other {# books}}.", "", "%s"]
    expected = [result.text for result in en_de.translate(values, Options())]
    assert json.loads(translated("a.json", json.dumps(values).encode())) == expected


def test_tags_go_around_their_words():
    data = b'["The <link>house</link> is red.<br>The dog is <0>{{name}}</0>."]'
    [value] = json.loads(translated("a.json", data))
    assert "<link>Haus</link>" in value
    assert ".<br>D" in value
    assert "<0>{{name}}</0>" in value


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ('{"a": "b",\n}', DataError, "a.json is not valid JSON: .*comma.* line [12]"),
        ('{\n // Note\n "a": "b"}', DataError, "no comments at line 2, column 2"),
        ('{"a": "b', DataError, "Unterminated string"),
        ("", DataError, "not valid JSON"),
        ('["\\ud83d"]', DataError, "line 1: .* half a character"),
        ("[" * (MAX_DEPTH + 1), SizeError, "levels"),
        ("[" + "," * MAX_TOKENS, SizeError, "commas"),
        ("{}".ljust(5_000_001), SizeError, "5,000,000 bytes"),
        (f'"{"<b>" * (MAX_TAGS + 1)}"', SizeError, "200,000 tags"),
    ],
    ids=["comma", "comment", "cut", "empty", "surrogate", "deep", "long", "large", "tags"],
)
def test_a_bad_file_is_refused_with_its_cause(text, error, message):
    with pytest.raises(error, match=message):
        extracted("a.json", text.encode())


def shape(value):
    if isinstance(value, dict):
        return [(key, shape(inner)) for key, inner in value.items()]
    if isinstance(value, list):
        return [*map(shape, value)]
    return sorted(c for c in value if c in '<>\n\\"\a') if isinstance(value, str) else value


PARTS = ["the dog ", "We see", '"', "\\", "\n", "\a", "<b>red</b>", "<br/>", " & ", "é😀", "{a}"]
STRINGS = st.lists(st.sampled_from(PARTS), max_size=5).map("".join)
DOCUMENTS = st.recursive(
    STRINGS | st.none(),
    lambda inner: st.lists(inner) | st.dictionaries(STRINGS, inner),
    max_leaves=4,
)


@given(DOCUMENTS, st.booleans())
@settings(max_examples=40)
def test_any_translation_is_json_of_the_same_shape(document, only_ascii):
    data = json.dumps(document, ensure_ascii=only_ascii, indent=1).encode()
    assert unchanged("a.json", data) == data
    assert shape(json.loads(translated("a.json", data, toy.BUNDLE))) == shape(document)


def test_an_identifier_is_kept_and_a_label_under_the_same_key_is_not():
    data = b'[{"lang": "en-US", "icon": "home", "a": "home"}, {"language": "Language"}]'
    assert [segment.text for segment in extracted("a.json", data).segments] == ["home", "Language"]
