"""Filling in XLIFF 1.2 and 2."""

import re
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from model.corpus import CorpusOptions, read_pairs
from model.errors import DataError, SizeError
from model.files import xliff
from model.results import Result
from tests.files import extracted, rewritten, translated, unchanged

FOR_REVIEW = 'state="needs-review-translation" state-qualifier="leveraged-mt"'


def version_1(units, languages='source-language="en" target-language="de"'):
    root = '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
    return f"{root}<file {languages}><body>{units}</body></file></xliff>"


def version_2(units, languages='srcLang="en" trgLang="de"'):
    root = f'<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" {languages}>'
    return f'{root}<file id="f">{units}</file></xliff>'


def unit(content, attributes=""):
    return f'<trans-unit id="1"{attributes}>{content}</trans-unit>'


def to_hund(document):
    return rewritten("a.xlf", document.encode(), lambda text: text.replace("dog", "Hund")).decode()


def targets(data):
    """Return the content of each target, as it is written."""
    etree.fromstring(data)
    return re.findall(r"(?s)<target[^>]*>(.*?)</target>", data.decode())


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "\r\n\t<source>dog &amp; <![CDATA[<b>]]></source>\r\n\t<note>dog</note>",
            "\r\n\t<source>dog &amp; <![CDATA[<b>]]></source>"
            "\r\n\t<target {}>Hund &amp; &lt;b&gt;</target>\r\n\t<note>dog</note>",
        ),
        ("<source>dog</source> <target />", "<source>dog</source> <target {}>Hund</target>"),
        (
            "<source>dog</source><target state='new'>dog</target>",
            "<source>dog</source><target {}>Hund</target>",
        ),
        (
            "<source xml:lang='en'>dog</source><alt-trans><target>Tier</target></alt-trans>",
            "<source xml:lang='en'>dog</source><target xml:lang=\"de\" {}>Hund</target>"
            "<alt-trans><target>Tier</target></alt-trans>",
        ),
    ],
    ids=["missing", "empty", "a copy", "with a language"],
)
def test_a_missing_target_is_filled_in_and_nothing_else_changes(before, after):
    filled = to_hund(version_1(unit(before)))
    assert filled == version_1(unit(after.format(FOR_REVIEW)))
    assert to_hund(filled) == filled


@pytest.mark.parametrize(
    "document",
    [
        version_1(unit("<source>dog</source><target>Tier</target>")),
        version_1(unit("<source>dog</source><target>dog</target>")),
        version_1(unit('<source>dog</source><target state="needs-translation">Tier</target>')),
        version_1(unit("<source>dog</source><target/>", ' approved="yes"')),
        version_1(unit('<source>dog</source><target state="final"/>')),
        version_1(unit("<source>dog</source>", ' translate="no"'), 'source-language="en"'),
        version_1(f'<group translate="no">{unit("<source>dog</source>")}</group>'),
        version_1(unit("<source> </source>")),
        version_2('<unit translate="no"><segment><source>dog</source></segment></unit>'),
        version_2('<unit><segment state="final"><source>dog</source><target/></segment></unit>'),
        version_2("<unit><ignorable><source>dog</source></ignorable></unit>"),
    ],
    ids=range(11),
)
def test_what_is_translated_approved_or_locked_is_left(document):
    assert to_hund(document) == document


def test_xliff_2_has_the_state_on_the_segment_and_the_language_on_the_root():
    units = '<group translate="no"><unit translate="yes"><segment id="s"{}><source>dog</source>{}'
    units += "</segment></unit></group>"
    state = ' state="initial" subState="luong:leveraged-mt"'
    expected = version_2(units.format(state, "<target>Hund</target>"))
    assert to_hund(version_2(units.format("", ""), 'srcLang="en"')) == expected


def test_a_prefix_is_kept_and_a_missing_language_is_added():
    def prefixed(document):
        return re.sub(r"<(/?)", r"<\1x:", document).replace("xmlns", "xmlns:x")

    before = version_1(unit("<source>dog</source>"), 'source-language="en"')
    after = version_1(unit(f"<source>dog</source><target {FOR_REVIEW}>Hund</target>"))
    assert to_hund(prefixed(before)) == prefixed(after)


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("", "Hund 1"),
        ('<target><mrk mtype="seg" mid="1"/> <mrk mtype="seg" mid="2"/></target>', "Hund 1"),
        ('<target><mrk mtype="seg" mid="1">Tier</mrk> <mrk mtype="seg" mid="2"/></target>', "Tier"),
    ],
    ids=["missing", "empty", "half done"],
)
def test_marked_segments_are_filled_one_by_one(target, expected):
    marked = '<mrk mtype="seg" mid="1">{}</mrk> <mrk mtype="seg" mid="2">{}</mrk>'.format
    sources = f"<source>dog 1 dog 2</source><seg-source>{marked('dog 1', 'dog 2')}</seg-source>"
    filled = f"{sources}<target {FOR_REVIEW}>{marked(expected, 'Hund 2')}</target>"
    assert to_hund(version_1(unit(sources + target))) == version_1(unit(filled))


@pytest.mark.parametrize(
    "document",
    [
        version_1(unit("<source>dog</source>")),
        version_2("<unit><segment><source>dog</source></segment></unit>"),
    ],
    ids=["1.2", "2"],
)
def test_a_target_says_where_it_came_from_and_is_not_taken_as_approved(document, tmp_path):
    result = Result("Hund", "en", "de", "", "", 0)
    merge = extracted("a.xlf", document.encode()).merge
    assert b"leveraged-mt" in merge([result], "de")
    filled = merge([replace(result, origin="memory")], "de")
    assert b"leveraged-tm" in filled
    (path := tmp_path / "a.xlf").write_bytes(filled)
    [pair] = read_pairs([path], CorpusOptions("en", "de"), unapproved=True)
    assert (pair.target, pair.flaw) == ("Hund", "fuzzy")


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ('<g id="1">', "</g>"),
        ('<bpt id="1">&lt;b></bpt>', '<ept id="1">&lt;/b></ept>'),
        ('<bx id="1" rid="r"/>', '<ex id="2" rid="r"/>'),
        ('<sc id="1"/>', '<ec startRef="1"/>'),
        ('<x id="A" equiv-text="&lt;b&gt;"/>', '<x id="B" equiv-text="&lt;/b&gt;"/>'),
    ],
    ids=["g", "bpt", "bx", "sc", "Angular"],
)
def test_a_pair_of_codes_goes_around_its_linked_words(opening, closing):
    source = f"<source>She has {opening}read{closing} the book.</source>"
    [target] = targets(translated("a.xlf", version_1(unit(source)).encode()))
    assert f"Buch {opening}gelesen{closing}" in target


@pytest.mark.parametrize(
    "kept",
    [
        '<ph id="1">the <sub>red</sub> house</ph>',
        '<mrk mtype="protected">the red house</mrk>',
        '<sm id="m" translate="no"/>the red house<em startRef="m"/>',
    ],
    ids=["ph", "mrk", "sm"],
)
def test_a_code_or_a_protected_span_comes_back_as_it_was(kept):
    source = f"<source>The dog sleeps in {kept} today.</source>"
    [target] = targets(translated("a.xlf", version_1(unit(source)).encode()))
    assert (target.count(kept), "Hund" in target) == (1, True)


@pytest.mark.parametrize(
    ("first", "second", "may_swap"),
    [
        ("<ph>%1$s</ph>", "<ph>%2$d</ph>", True),
        ("<ph>%s</ph>", "<ph>%d</ph>", False),
        ('<ph id="1" canReorder="firstNo"/>', '<ph id="2" canReorder="no"/>', False),
        ('<ex id="1"/>', '<bx id="2"/>', False),
    ],
    ids=range(4),
)
def test_codes_whose_order_matters_keep_it(first, second, may_swap):
    data = version_1(unit(f"<source>{first} or {second}</source>")).encode()
    swapped = rewritten("a.xlf", data, lambda text: " or ".join(reversed(text.split(" or "))))
    assert targets(swapped) == [f"{second} or {first}" if may_swap else f"{first} or {second}"]


CODES = ['<x id="1"/>', '<x ctype="lb"/>', "<ph>%s</ph>", '<bx id="a"/>', '<ex id="a"/>']
CODES += ['<bpt id="b">[</bpt>', '<ept id="b">]</ept>', '<it pos="open">{</it>']
WORDS = ["The dog", "sleeps", "a house", " ", " ", ". ", "&amp;", "&lt;"]
SOURCES = st.recursive(
    st.sampled_from(CODES + WORDS + WORDS),
    lambda inner: st.lists(inner, min_size=2).map("".join) | inner.map('<g id="g">{}</g>'.format),
    max_leaves=12,
).map("It {}".format)


@settings(max_examples=25)
@given(st.lists(SOURCES, min_size=4, max_size=4))
def test_every_code_comes_back_once_in_well_formed_xml(sources):
    def tags(text):
        return Counter(re.findall(r"<[^>]*>", text))

    data = version_1("".join(unit(f"<source>{source}</source>") for source in sources)).encode()
    assert targets(unchanged("a.xlf", data)) == sources
    assert [*map(tags, targets(translated("a.xlf", data)))] == [*map(tags, sources)]


@pytest.mark.parametrize(
    ("encoding", "expected"), [("UTF-16", "Hünd€"), ("ISO-8859-1", "Hünd&#8364;")]
)
def test_the_declared_encoding_is_kept(encoding, expected):
    def document(content):
        declaration = f'<?xml version="1.0" encoding="{encoding}"?>'
        return (declaration + version_1(unit(f"<source>dög</source>{content}"))).encode(encoding)

    filled = rewritten("a.xlf", document(""), lambda _: "Hünd€")
    assert filled == document(f"<target {FOR_REVIEW}>{expected}</target>")


def test_the_number_of_codes_is_bounded(monkeypatch):
    monkeypatch.setattr(xliff, "MAX_CODES", 3)
    with pytest.raises(SizeError, match="3 inline codes"):
        to_hund(version_1(unit("<source>dog<x/><x/></source>") * 2))


def test_the_languages_and_the_places_come_from_the_file():
    units = "\n" + unit("<source>A\n   dog</source>")
    languages = 'source-language="en-GB" target-language="de_AT"'
    extraction = extracted("a.xlf", version_1(units, languages).encode())
    [segment] = extraction.segments
    assert (extraction.source, extraction.target) == ("en", "de")
    assert (segment.text, segment.location) == ("A dog", "line 2 (unit 1)")


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ("<tmx/>", "is not XLIFF 1.2 or 2: its root is <tmx>"),
        (version_1("<trans-unit>"), "not well-formed XML"),
        (
            version_1(
                unit("<source>a</source>")
                + '</body></file><file target-language="fr"><body>'
                + unit("<source>a</source>")
            ),
            r"several target languages \(de, fr\)",
        ),
    ],
    ids=range(3),
)
def test_what_cannot_be_filled_is_refused_with_its_cause(document, message):
    with pytest.raises(DataError, match=message):
        to_hund(document)
