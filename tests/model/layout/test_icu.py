"""ICU messages: which sentences the model reads, and the message that is written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.errors import SizeError
from model.layout.icu import expanded_length, read_icu
from model.layout.icu_syntax import MAX_DEPTH, Count, Selector, find_selectors
from model.options import Options

FILES = "{n, plural, one {# file} other {# files}}"


def shout(text):
    """Return the message that is written if every `e` is translated as `E`."""
    message = read_icu(text)
    return message.restore(message.plain.replace("e", "E")).text()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (FILES, "¶{num_0} file¶{num_0} files¶"),
        (f"Done. I have {FILES}. Go?", "Done. ¶I have {num_0} file.¶I have {num_0} files.¶ Go?"),
        (
            f"> - See Dr. Lee's {FILES}\nNext",
            "> - ¶See Dr. Lee's {num_0} file¶See Dr. Lee's {num_0} files¶\nNext",
        ),
        (
            f"{FILES} {{n, plural, one {{is}} other {{are}}}} here",
            "¶{num_0} file is here¶{num_0} files are here¶",
        ),
        (
            "{g, select, f {She} other {He}} is {p, selectordinal, one {#st} other {last}}",
            "¶She is {num_0}st¶She is last¶He is {num_0}st¶He is last¶",
        ),
        (
            "{n, plural, =0 {None.} other {{n} {a, number, #.#}.}} Go on.",
            "¶None.¶{num_0} {a, number, #.#}.¶ Go on.",
        ),
        (f"{{num_0}}: {FILES}", "¶{num_0}: {num_1} file¶{num_0}: {num_1} files¶"),
        (
            f"<p>Hi there. <b>{FILES}</b> left</p>",
            "<p>Hi there. ¶<b>{num_0} file</b> left¶<b>{num_0} files</b> left¶</p>",
        ),
        (f"<a>Hi there. See {FILES}</a>", "<a>Hi there. ¶See {num_0} file¶See {num_0} files¶</a>"),
        (f"Don''t open {FILES}", "¶Don't open {num_0} file¶Don't open {num_0} files¶"),
        (f"| See {FILES} | red |", "| ¶See {num_0} file¶See {num_0} files¶ | red |"),
        (f"<a>Hi</a><b>{FILES}</b>", "<a>Hi</a><b>¶{num_0} file¶{num_0} files¶</b>"),
    ],
)
def test_each_branch_gets_its_whole_sentence(text, expected):
    message = read_icu(text)
    assert message.plain.replace("\u2029", "¶") == expected
    assert message.restore(message.plain).text() == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{k, plural, other {{k} of # here}}", "{k, plural, other {{k} of # hErE}}"),
        (f"See {FILES}.", "{n, plural, one {SEE # filE.} other {SEE # filEs.}}"),
        ("{n,plural,\n  =1{one}\n  other{more}\n}", "{n,plural,\n  =1{onE}\n  other{morE}\n}"),
        ("Item #5: {n, plural, other {# '#' '{'}}", "{n, plural, other {ItEm '#'5: # '#' '{'}}"),
        ("{n, plural, other {#}} of the users'", "{n, plural, other {# of thE usErs''}}"),
        (
            "{n, plural, other {#}} {g, select, other {here}}",
            "{n, plural, other {{g, select, other {{n, number} hErE}}}}",
        ),
        (
            "{n, plural, offset:1 other {#}} {m, plural, other {# here}}",
            "{n, plural, offset:1 other {{m, plural, other "
            "{{n, plural, offset:1 other {#}} # hErE}}}}",
        ),
    ],
)
def test_the_message_that_is_written(text, expected):
    assert shout(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "{name}",
        "{n, number}",
        "{n, plural, one {x}",
        "{n, plural, }",
        f"`{FILES}`",
        f"```\nsay {FILES}\n```",
        f'<a b="{FILES}">',
    ],
)
def test_other_braces_are_left_to_be_protected(text):
    assert read_icu(text) is None
    assert expanded_length(text) == len(text)


def test_a_message_that_would_multiply_too_far_is_refused():
    many = " ".join(f"{{v{n}, select, a {{x}} other {{y}}}}" for n in range(20))
    with pytest.raises(SizeError, match="ICU branches written out"):
        read_icu(many)
    with pytest.raises(SizeError, match=f"{MAX_DEPTH} ICU"):
        read_icu("{n, select, other {" * 1000)


def formatted(text, values):
    """Return what an application would show: a second, direct reading of a message."""

    def show(node):
        if isinstance(node, Count):
            return str(values[node.selector.name])
        if not isinstance(node, Selector):
            return text[slice(*node)]
        branches = {branch.key: branch.content for branch in node.branches}
        return "".join(map(show, branches.get(f"={values[node.name]}", branches["other"])))

    nodes, read = [], 0
    for selector in find_selectors(text):
        nodes += (read, selector.start), selector
        read = selector.end
    shown = "".join(map(show, [*nodes, (read, len(text))]))
    for name, value in values.items():
        shown = shown.replace(f"{{{name}, number}}", str(value))
    return shown


def selectors(contents):
    return st.builds(
        "{{{}, plural, =1 {{{}}} other {{# {}}}}}".format, st.sampled_from("nm"), contents, contents
    )


MESSAGES = st.recursive(
    st.sampled_from(["the tree", "The end. ", "{who}", "\n", "<b>here</b>", "- "]),
    lambda inner: selectors(inner) | st.lists(inner, min_size=2, max_size=3).map(" ".join),
    max_leaves=6,
)


@given(MESSAGES.filter(read_icu), st.integers(1, 2), st.integers(1, 2))
@settings(max_examples=100)
def test_the_written_message_shows_the_translation_of_what_the_source_shows(text, n, m):
    values = {"n": n, "m": m}
    assert formatted(shout(text), values) == formatted(text, values).replace("e", "E")


@pytest.mark.parametrize("format", ["text", "html", "xml", "markdown"])
def test_a_branch_is_translated_as_its_sentence_is(en_de, format):
    sentences = ["You have one book in your bag.", "You have {count} books in your bag."]
    options = Options(formality="formal")  # Or else each of the texts would choose for itself.
    one, other = (result.text for result in en_de.translate(sentences, options))
    text = "You have {n, plural, =1 {one book} other {# books}} in your bag."
    [result] = en_de.translate([text], Options(alignment=True, format=format, formality="formal"))
    assert result.text == f"{{n, plural, =1 {{{one}}} other {{{other.replace('{count}', '#')}}}}}"
    assert " ".join(word.text for word in result.alignment.source_words) == (
        "You have one book in your bag . You have # books in your bag ."
    )
    assert result.text[slice(*result.sentences[0].target_span)] == one
    assert "#" in [word.text for word in result.alignment.target_words]
