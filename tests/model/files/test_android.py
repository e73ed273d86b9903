"""Android's strings.xml: what an app would show is translated, and is escaped again."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.errors import DataError
from tests.files import extracted, rewritten, translated, unchanged


def resources(body):
    return f'<?xml version="1.0"?>\n<resources xmlns:xliff="x">{body}</resources>'.encode()


def string(value):
    return resources(f'<string name="a">{value}</string>')


def texts(data):
    return [each.without_tags(each.text) for each in extracted("strings.xml", data).segments]


@pytest.mark.parametrize(
    ("value", "shown", "written"),
    [
        (r"Don\'t say \"no\"\n\\", 'Don\'t say "no"\n\\', r"DÖn\'t say \"nÖ\"\n\\"),
        ("\n  Go\n  home ", "Go home", "\n  GÖ hÖme "),
        ('" Don\'t  go"', " Don't  go", r'" DÖn\'t  gÖ"'),
        (r"Go\u0020", "Go ", r"GÖ\u0020"),
        (r"\@home \uD83D\uDE00&#8230;", "@home 😀…", r"\@hÖme 😀…"),
        ("You &amp; I &lt; two", "You & I < two", "YÖu &amp; I &lt; twÖ"),
        ('Go <a href="to">home</a><!-- no -->', "Go home", 'GÖ <a href="to">hÖme</a><!-- no -->'),
        (
            r"Go &lt;font color=\"#000\">home&lt;/font>",
            "Go home",
            r"GÖ &lt;font color=\"#000\">hÖme&lt;/font>",
        ),
        (
            r"<![CDATA[Go <b>to</b> &amp; fro\'s]]>",
            "Go to &amp; fro's",
            r"<![CDATA[GÖ <b>tÖ</b> &amp; frÖ\'s]]>",
        ),
        ("Go <![CDATA[<b>to</b>]]>", "Go to", "GÖ &lt;b&gt;tÖ&lt;/b&gt;"),
    ],
)
def test_a_value_is_unescaped_and_escaped_again(value, shown, written):
    data = string(value)
    assert texts(data) == [shown]
    assert rewritten("strings.xml", data, lambda text: text.replace("o", "Ö")) == string(written)
    assert unchanged("strings.xml", data) == data


def test_only_text_for_the_user_is_translated():
    data = resources("""
        <string name="a">One</string> <string name="b" translatable="false">No</string>
        <string name="c">@string/a</string> <string name="d"/> <color name="e">red</color>
        <string-array name="f"><item>Two</item><item>?attr/g</item></string-array>
        <string-array name="h" translatable="false"><item>No</item></string-array>
        <plurals name="i"><item quantity="one">Three</item></plurals>
        <style name="j"><item name="k">bold</item></style> <item type="string" name="l">Four</item>
    """)
    assert texts(data) == ["One", "Two", "Three", "Four"]


def test_the_declared_locale_changes():
    data = '<resources tools:locale="{}"><string name="a">{}</string></resources>'
    written = rewritten("strings.xml", data.format("en", "Go").encode(), str.upper)
    assert written.decode() == data.format("de", "GO")


def test_marked_parts_are_kept_and_styling_follows_its_words():
    kept = '<xliff:g id="name" example="Tom">Big Dog</xliff:g>'
    written = translated("strings.xml", string(f"The <b>house</b> of {kept} is red.")).decode()
    assert kept in written
    assert "<b>Haus</b>" in written


def test_a_damaged_file_is_refused_with_its_cause():
    with pytest.raises(DataError, match=r"strings.xml is not well-formed XML.*line 2"):
        extracted("strings.xml", string("Salt & sugar"))


@given(
    st.text("ab @?'\"\\\n\t&<]>\xa0\a😀", min_size=1),
    st.sampled_from(["{}", '"{}"', "<![CDATA[{}]]>"]),
)
@settings(max_examples=150)
def test_an_app_shows_exactly_the_translation(translation, form):
    text = f"{translation.replace('<', '< ')}z"  # What looks like a tag would be read as one.
    written = rewritten("strings.xml", string(form.format("Go")), lambda _: text)
    assert [segment.text for segment in extracted("strings.xml", written).segments] == [text]
