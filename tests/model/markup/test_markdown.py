"""Markdown, case by case, with stand-ins for the translator."""

import re
import tomllib

import pytest
import yaml

from model.options import Options
from tests.markup import markdown_tree, plain, scripted, shout, through, through_file

PICTURE = "data:image/png;base64," + "a" * 100


@pytest.fixture(params=["text", "file"])
def translated(request):
    """Translate as a request does, or as a file does."""
    if request.param == "text":
        return lambda document, stand_in: through(document, stand_in, "markdown")
    return lambda document, stand_in: through_file("a.md", document.encode(), stand_in).decode()


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("# One #\n\nTwo\n===\n\n***\n- Three\n  1. Four", "One\nTwo\nThree\nFour"),
        ("> The *old\n> dog*\nsleeps  \n> here", "The old dog sleeps\nhere"),
        ("Run `a b`, $x y$ or <https://example.org> now", "Run _, _ or _ now"),
        ("It costs $5 or US$9 now", "It costs $5 or US$9 now"),
        ("```\ncode\n```\n\n    code\n\n<!-- a -->\n[a]: /b", ""),
        ("| One | a \\| b |\n|-|-|\n| Two |", "One\na | b\nTwo"),
        ("- [x] One[^a] two\n\n[^a]: Three\n    four", "One two\nThree four"),
        ("> [!NOTE]\n> One\n\n## Two {#two}", "One\nTwo"),
        (
            'Press ![the *red* one](a "Red") or [this](b (Blue))',
            "Press _ or this\nthe red one\nRed\nBlue",
        ),
        ("\\*a\\* &copy; &#35; \\a", "*a* © # \\a"),
        ("<div translate=no>\n\nx\n\n</div>\n\nOne <kbd>x</kbd> <code>x\n\nTwo", "One _\nTwo"),
        ("> <p>One\n> two</p>", "One two"),
        (':::tip Title\nOne\n:::\n\n!!! note "x"\n    Two\n\n[TOC]', "One\nTwo"),
        ("{% if a %}\nHello {{ b }}\n{% endif %}", "Hello _"),
        ("\ufeff# One", "One"),
        ("```\rx\r```\r[One]\rtwo\r\r[one]: /a", "One two"),
        ("---\ntitle: x\n\n  x\nsummary: One\n---\n", "One"),
        ("---\nOne\n---\nTwo", "One\nTwo"),
        ("---\nlayout: post\ntags: [a dog]\n---\nOne", "One"),
    ],
)
def test_what_the_model_sees(document, expected):
    assert plain(document, "markdown") == expected


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("A *b* __c__ [d](e 'f') `g`", "A *B* __C__ [D](e 'F') `g`"),
        (
            "[a], [b][] and ![a]\n\n[a]: /u\n[b]: /v",
            "[A][a], [B][b] AND ![A][a]\n\n[a]: /u\n[b]: /v",
        ),
        ("[x][a]\n\n[a]: /u 'a title'", "[X][a]\n\n[a]: /u 'A TITLE'"),
        ("> - a b\r\n>   c d\r\n", "> - A B\r\n>   C D\r\n"),
        ("One.\nTwo.  Six\\\nten", "ONE.\nTWO.  SIX\\\nTEN"),
        ("a_b 2 * 3 < 4 [sic] x~y \\$ &copy;", "A_B 2 * 3 < 4 [SIC] X~Y \\$ &copy;"),
        (f"![a]({PICTURE} 'b') *c* `{PICTURE}` d", f"![A]({PICTURE} 'B') *C* `{PICTURE}` D"),
        ("- [ ] a[^n]\n\n[^n]: b", "- [ ] A[^n]\n\n[^n]: B"),
    ],
)
def test_only_the_words_change(translated, document, expected):
    assert translated(document, shout) == expected


@pytest.mark.parametrize(
    "frame", ["{}", "# {}", "{}\n===", "- {}", "> {}", "| {} |\n|-|", "[{}](u)", "a\\\n{}"]
)
@pytest.mark.parametrize(
    "translation",
    [
        *("3. Mai", "- a", "# a #", "> a", "--", "===", "a | b", "*a* _b_ ~~c~~ `d`", "a!", "```"),
        *("[a](b) [c] ![c]", "<b> <https://a.b>", "&amp; &#35;", "a\\", "\\*", "[ ] a", "[c]: d"),
    ],
)
def test_a_translation_makes_no_markup(translated, frame, translation):
    def stand_in(sentence):
        return (translation if sentence == "x" else sentence), []

    frame += "\n\n[c]: /c"
    result = markdown_tree(translated(frame.format("x"), stand_in))
    expected = markdown_tree(frame.format(re.sub(r"([^a-zA-Z\d ])", r"\\\1", translation)))
    assert [(e.tag, e.text) for e in result.iter()] == [(e.tag, e.text) for e in expected.iter()]


def test_only_what_would_be_misread_is_escaped(translated):
    assert translated("x", scripted("3. Mai: a_b * c", "")) == "3\\. Mai: a_b * c"
    assert translated("# x", scripted("3. Mai", "")) == "# 3. Mai"
    result = translated("x", scripted("*a* b_c https://a.b/~c", ""))
    assert result == "\\*a\\* b_c https://a.b/~c"


def test_emphasis_that_cannot_stand_where_its_words_went_is_written_as_html(translated):
    translation = scripted("Ein Apfelbaum", "0-0 1-1 2-1")
    assert translated("An *apple* **tree**", translation) == "Ein *Apfel***baum**"
    assert translated("An _apple_ _tree_", translation) == "Ein <em>Apfel</em><em>baum</em>"


@pytest.mark.parametrize(
    "value", ["x y", "x y # note", '"x \\"y\\""', "'x''s'", "x\n  y", ">-\n  x\n  y", "|-\n  x y"]
)
def test_front_matter_keeps_its_keys_and_stays_yaml(translated, value):
    hostile = """- a: "b" #c 'd' \\"""
    document = f"---\nlayout: x\ntitle: {value}\nslug: x\n---\n"
    result = translated(document, scripted(hostile, ""))
    assert yaml.safe_load(result.split("---\n")[1]) == {
        "layout": "x",
        "title": hostile,
        "slug": "x",
    }


def test_front_matter_may_be_toml(translated):
    result = translated('+++\ntitle = "x"\nslug = "x"\n+++\n', scripted('a "b"', ""))
    assert tomllib.loads(result.split("+++")[1]) == {"title": 'a "b"', "slug": "x"}


def test_a_wrapped_sentence_is_translated_whole(en_de):
    document = "> She has read\n> the old **book**."
    [result] = en_de.translate([document], Options(format="markdown"))
    [expected] = en_de.translate(["She has read the old book."], Options())
    assert result.text.count("\n> ") == 1
    assert "**Buch**" in result.text
    assert re.sub("[>*]", "", result.text).split() == expected.text.split()


def test_struck_text_before_a_stop_keeps_its_tildes():
    assert (
        through("It is (~~slow~~) or ~~old~~.", shout, "markdown") == "IT IS (~~SLOW~~) OR ~~OLD~~."
    )
