"""HTML and XML, case by case. Links are given, so that the right result is known."""

import html
import re
import tracemalloc

import pytest

from model.errors import RequestError, SizeError
from model.markup import read_markup
from model.markup.placement import MAX_TAGS
from model.markup.tree import MAX_DEPTH
from model.options import Options
from tests import files
from tests.markup import plain, scripted, shout, through, translate


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("<h1>One</h1>\n<p>The cat\r\n   sleeps <b> here</b>.", "One\nThe cat sleeps here."),
        ("<ul><li>One<li>Two<ol><li>Three</ol></ul>Four<br>Five", "One\nTwo\nThree\nFour\nFive"),
        ("<table><tr><td>One<td translate=no>x<td>Two</table>", "One\nTwo"),
        ("<p translate=no>x<p>One<dl><dt class='a notranslate'>x<dd>Two", "One\nTwo"),
        ("<title>A &amp; <b></title><textarea>One\n two</textarea>", "A & <b>\nOne\ntwo"),
        ("Show <select><option>One<option>Two</select>", "Show\nOne\nTwo"),
        ("a < b & c &lt; &copy2031 &#x1F600; &unknown;", "a < b & c < ©2031 😀 &unknown;"),
        ("Press <kbd>Ctrl</kbd> or <code>run <b>it</b></code>.", "Press _ or _."),
        ("<pre>one\ntwo</pre><pre translate=yes>One\n  two</pre>", "One\ntwo"),
        ("<div translate=NO>x <p translate=yes>One <i translate=no>x</i></p>x</div>", "One _"),
        ("One <b translate=no>x <i translate>two</i> x</b> three", "One\ntwo\nthree"),
        ("The <script>a<b</script>d<!-- x -->og<style translate=yes>p{}</style>", "The dog"),
        ("<xmp translate=yes>x</xmp><iframe><b>x</b></iframe><plaintext>x", ""),
        ("<img src=a> Press <img src=b> or <i class=icon></i>.", "Press _ or _."),
        ("One<img>two th<wbr>ree f<a id=x></a>our", "One_two three four"),
        ("It ended.<sup><a>[1]</a></sup> The 1<sup>st</sup> came.", "It ended. The 1st came."),
        ("<ruby>港<rt>minato</rt></ruby>です", "港です"),
        ("If <math><mi>x</mi><mo>=</mo><mtext>one</mtext></math> holds", "If _ holds"),
        ("Press <svg><title>Save</title><path d='M0'/></svg> now", "Press _ now\nSave"),
        ("<svg><g/><text>One <tspan>two</tspan></text><text>Three</text></svg>", "One two\nThree"),
        ("<svg><style><![CDATA[a>b{}]]></style><text><![CDATA[a<b]]> One</text></svg>", "a<b One"),
        ("<svg><script href=a.js /><path><p>One", "One"),
        (
            "<nav><a>Home</a> <a>About us</a></nav><p>See <a>A</a> <a>B</a>",
            "Home\nAbout us\nSee A B",
        ),
        ("<span>Price</span><span>Total</span> of <b>Java</b>Script", "Price\nTotal of JavaScript"),
        ("<span>example.org/a</span><span>Bc</span>", "example.org/aBc"),
        ("<b><code>x</b> x</code> One <span translate=no><b>x</span> two", "One\ntwo"),
        ("Check every <x/>. <b/>Go", "Check every _. Go"),
        ("One</> two <a href='three", "One two"),
        ('<button><i class="material-icons">home</i> Go to the house</button>', "Go to the house"),
        (
            "Press <mat-icon>save</mat-icon> or <b class='x material-symbols-sharp'>a</b>",
            "Press _ or _",
        ),
        ("<i class=icon>home</i> Go <span class=my-icon aria-hidden=true>up</span>", "Go _"),
        ("<video controls>No <b>video</b></video> Watch", "Watch\nNo video"),
        ("Acme<sup>TM</sup> sleeps<sup>[a]</sup><sup> says who</sup>", "Acme sleeps says who"),
        ("<?xml version='1.0'?><title/><script src='a'/><p translate='no'/><p>One</p>", "One"),
        ("One \ufffc two &#xFFFC;", "One _ two _"),
    ],
)
def test_what_the_model_sees_of_html(document, expected):
    assert plain(document) == expected


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("<a>\n <b>One</b>\n <b>Two\n  <c>three</c></b>\n</a>", "One\nTwo three"),
        ("<a>One</a><a>two</a>", "One\ntwo"),
        ("One<br/>two", "One\ntwo"),
        ("Say <b><i>good</i> <u>morning</u></b>.", "Say good morning."),
        ("<p>Buy: <ul>\n<li>milk</li>\n<li>tea</li>\n</ul></p>", "Buy:\nmilk\ntea"),
        ("One\ntwo <g>three\nfour</g>", "One\ntwo three\nfour"),
        ("<a xml:space='preserve'><b>One\n two</b></a><a>x&#10;y</a>", "One\ntwo\nx\ny"),
        ("Hello <x/>, see the law<x/>.<x/>Then go<ex/>", "Hello _, see the law.\nThen go"),
        ("<bx/> The <m:x/> sleeps", " The _ sleeps"),
        ("Run <code>it</code> <g translate='no'>x</g> <g its:translate='no'>x</g>", "Run _ _ _"),
        ("<a>Salt <![CDATA[& <pepper>]]></a>", "Salt & <pepper>"),
        ("<a><![CDATA[<p>One &amp; <b>two</b><p>Three]]></a>", "One & two\nThree"),
        ('\ufeff<?xml version="1.0" encoding="latin-1"?>\r\n<a>Café &#233;</a>', "Café é"),
    ],
)
def test_what_the_model_sees_of_xml(document, expected):
    assert plain(document, "xml") == expected


def test_rules_override_what_is_assumed():
    document = "<a><p>It had </p><p>begun <x>Acme <y translate='yes'>x</y></x> <q>Go</q></p></a>"
    assert plain(document, "xml") == "It had\nbegun Acme x Go"
    rules = {"ignore": ["x"], "splitting": ["q"], "non_splitting": ["p"]}
    assert plain(document, "xml", **rules) == "It had begun _\nGo"
    assert (
        plain(document, **{k: map(str.upper, v) for k, v in rules.items()}) == "It had begun _\nGo"
    )


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("The door&nbsp;is open.", "THE DOOR&nbsp;IS OPEN."),
        ("a<br>b", "A<br>B"),
        ("salt & pepper < 5", "SALT &amp; PEPPER &lt; 5"),
        ("<a>One <b>two</a> six</c> <!-- x", "<a>ONE <b>TWO</a> SIX</c> <!-- x"),
        ("<r><a>One&eacute;</a><a>two</a></r>", "<r><a>ONEÉ</a><a>TWO</a></r>"),
    ],
)
def test_lenient_xml_is_read_as_far_as_it_makes_sense(document, expected):
    assert through(document, shout, "xml", lenient=True) == expected
    with pytest.raises(RequestError, match="not well-formed"):
        read_markup(document, "xml")


def test_a_wrapped_fragment_of_xml_can_be_read_as_one_sentence():
    document = "The <b>old\ndog</b> <![CDATA[sleeps\nhere]]>."
    assert plain(document, "xml", keeps_lines=False) == "The old dog sleeps here."
    assert plain(document, "xml") == "The old\ndog sleeps\nhere."


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ('<img src="a red" alt="A red house">', '<img src="a red" alt="A RED HOUSE">'),
        ("<input placeholder='Your name' value=x>", "<input placeholder='YOUR NAME' value=x>"),
        ("<input type=submit value=Send name=go>", '<input type=submit value="SEND" name=go>'),
        ("<button value=go aria-label=Go>", '<button value=go aria-label="GO">'),
        ('See <a title="a &amp; b">it</a>', 'SEE <a title="A &amp; B">IT</a>'),
        ("<meta name=description content='A dog'>", "<meta name=description content='A DOG'>"),
        ("<meta name=viewport content=wide><link title=a>", None),
        ("<p translate=no><img alt=dog></p><code title=dog>a</code>", None),
        ('<img alt="Hi {{ a["b"] }}">', '<img alt="HI {{ a["b"] }}">'),
        ("<object title=a><img alt=b>c</object>", '<object title="A"><img alt="B">C</object>'),
    ],
)
def test_attributes_that_a_reader_sees_are_translated(document, expected):
    assert through(document, shout) == (expected or document)


def test_an_attribute_cannot_be_ended_by_its_translation():
    hostile = scripted("""a" b' <c> &""", "")
    assert through("""<img alt="x" title='x' aria-label=x>""", hostile) == (
        """<img alt="a&quot; b' &lt;c&gt; &amp;" title='a" b&#39; &lt;c&gt; &amp;' """
        """aria-label="a&quot; b' &lt;c&gt; &amp;">"""
    )


@pytest.mark.parametrize(
    "code",
    [
        "{% if n > 1 %}",
        "{%- for a in b if a < 3 -%}",
        "{{ user.name | default('a <b> & c') }}",
        "{{#each items}}",
        "{{{ raw }}}",
        "{# a > b #}",
        "<%= user.name %>",
        "<% if a > b %>",
        "<?php echo $a->name; ?>",
        "<?php if ($a) { echo '</p><p title=x>'; } ?>",
        "<?= $a->name ?>",
    ],
)
def test_template_code_is_verbatim_in_text_and_in_tags(code):
    document = '<p {0}>{1} {0}, <a href="{0}">{1}</a>{0}</p>'
    assert through(document.format(code, "you"), shout) == document.format(code, "YOU")


def test_a_variable_is_a_word_and_each_branch_keeps_its_own():
    document = "Hello {{ name }}, it is {% if a %}open{% else %}shut<?php } ?> now"
    assert plain(document) == "Hello _, it is\nopen\nshut\nnow"


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ('She said <i lang="fr">pain</i> to me', 'SHE SAID <i lang="fr">pain</i> TO ME'),
        ('<html lang="en"><p lang=EN-us>One', '<html lang="de"><p lang=de>ONE'),
        (
            "<html lang=fr xml:lang=fr><body lang=fr>One",
            "<html lang=de xml:lang=de><body lang=de>ONE",
        ),
        ("<p lang=fr title=un>un <b lang=en>two</b>", "<p lang=fr title=un>un <b lang=de>TWO</b>"),
        (
            "<p lang=en translate=no>one<p lang='{{ a }}'>two",
            "<p lang=en translate=no>one<p lang='{{ a }}'>TWO",
        ),
    ],
)
def test_marked_languages_are_kept_and_the_source_s_marks_change(document, expected):
    assert through(document, shout) == expected


def test_only_xml_s_own_attribute_marks_a_language():
    document = '<r xml:lang="en"><a xml:lang="fr">un</a><a lang="fr">one</a></r>'
    expected = '<r xml:lang="de"><a xml:lang="fr">un</a><a lang="fr">ONE</a></r>'
    assert through(document, shout, "xml") == expected


@pytest.mark.parametrize(("format", "name"), [("html", "sup"), ("xml", "g")])
@pytest.mark.parametrize(
    ("translation", "expected"),
    [
        ("die 2. Tür", "die 2<{0}></{0}>. Tür"),
        ("die zweite Tür", "die zweite<{0}></{0}> Tür"),
        ("la 2e porte", "la 2<{0}>e</{0}> porte"),
    ],
)
def test_only_an_ordinal_s_ending_is_raised(format, name, translation, expected):
    document = f"the 2<{name}>nd</{name}> door"
    last = len(re.findall(r"\w+|\.", translation)) - 1
    result = through(document, scripted(translation, f"0-0 1-1 2-{last}"), format)
    assert result == expected.format(name)


READ = scripted("Sie hat das alte Buch gelesen.", "0-0 1-1 2-5 3-2 4-3 5-4 6-6")


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (
            "She has <b>read</b> the <i><u>old</u> book</i>.",
            "Sie hat das <i><u>alte</u> Buch</i> <b>gelesen</b>.",
        ),
        ("She has <b>read the old</b> book.", "Sie hat <b>das alte</b> Buch gelesen."),
        ("<b>She has read the old book</b>.", "<b>Sie hat das alte Buch gelesen</b>."),
        (
            "<b>She</b> has<i> read </i>the old book.",
            "<b>Sie</b> hat das alte Buch <i>gelesen</i>.",
        ),
        (
            "She has read<sup>1</sup> the <!--a-->old book.",
            "Sie hat das <!--a-->alte Buch gelesen<sup>1</sup>.",
        ),
        (
            "She has read<sup>1</sup> the old<sup>a</sup> book<wbr>.",
            "Sie hat das alte<sup>a</sup> Buch<wbr> gelesen<sup>1</sup>.",
        ),
        (
            "She has <!--a-->read the old<!--/a--> book.",
            "Sie hat das alte<!--a--> Buch <!--/a-->gelesen.",
        ),
        (
            "<b>S</b>he has re<i>ad</i> the old book.",
            "<b>S</b>ie hat das alte Buch <i>gelesen</i>.",
        ),
        (
            "She <b>has <i>read</b> the</i> old book.",
            "Sie <b>hat <i>das</b> alte</i> Buch gelesen.",
        ),
        ("She has read the <b>old book.", "Sie hat das <b>alte Buch gelesen."),
    ],
)
def test_elements_follow_their_words(document, expected):
    assert through(document, READ) == expected


def test_an_element_around_whole_sentences_needs_no_links():
    document = "<p> <a>One two. <b>Three four.</b></a> <i>Five six</i>.</p>"
    assert (
        through(document, scripted("Ja und nein.", ""))
        == "<p> <a>Ja und nein. <b>Ja und nein.</b></a> <i>Ja und nein</i>.</p>"
    )


def test_an_element_may_begin_in_one_sentence_and_end_in_another():
    assert through("One <b>two. Three</b> four.", shout) == "ONE <b>TWO. THREE</b> FOUR."


def test_an_element_without_links_goes_between_its_neighbours():
    translation = scripted("So so der große Hund", "0-2 2-4")
    assert through("the <b>big</b> dog", translation) == "So so der <b>große</b> Hund"


def test_elements_that_became_one_word_share_it():
    translation = scripted("Ein Apfelbaum", "0-0 1-1 2-1")
    assert through("An <a>apple</a> <b>tree</b>", translation) == "Ein <a>Apfel</a><b>baum</b>"


def test_no_element_is_left_empty_for_want_of_words():
    result = through("<a>Go</a> to the <b>door</b>!", scripted("Hinaus!", "0-0 3-0 4-1"))
    assert result == "<a>Hin</a><b>aus</b>!"


def test_an_element_does_not_grow_over_a_word_without_links():
    assert (
        through("high <b>wages</b>", scripted("hoch die Löhne", "0-0 1-2"))
        == "hoch die <b>Löhne</b>"
    )


def test_a_copied_word_keeps_its_tags_and_references_to_the_letter():
    link = "<a><span>https://</span><span>example.org/?a&#38;b</span><span>=1</span></a>"
    translation = scripted("H2O: https://example.org/?a&b=1 Café & so", "")
    assert (
        through(f"Caf&eacute; {link} is H<sub>2</sub>O", translation)
        == f"H<sub>2</sub>O: {link} Caf&eacute; &amp; so"
    )


def test_kept_elements_change_places_by_their_links():
    document = 'Give <x id="1"></x> to <g><x id="2"/></g>'
    translation = scripted("Gib \ufffc das \ufffc", "0-0 1-3 3-1")
    assert (
        through(document, translation, "xml", ignore=["x"])
        == 'Gib <g><x id="2"/></g> das <x id="1"></x>'
    )


def test_a_sentence_with_very_many_tags_keeps_them_in_order():
    tags = "".join(f"<i id={n}></i>" for n in range(MAX_TAGS))
    assert through(f"One{tags} <b>two</b> six", shout) == f"ONE{tags} <b>TWO</b> SIX"


def test_unchanged_text_is_copied_with_its_wrapping_and_references():
    document = "<p>1 &#43;\n 2 < 4.&nbsp;\n  One &\n two</p>"
    assert through(document, shout) == "<p>1 &#43;\n 2 < 4.&nbsp;\n  ONE &amp;\n TWO</p>"


def test_cdata_is_not_escaped_and_cannot_be_ended():
    result = through("<a><![CDATA[x]]></a>", scripted("a < b ]]> c", ""), "xml")
    assert result == "<a><![CDATA[a < b ]]]]><![CDATA[> c]]></a>"


def test_spans_index_the_markup():
    document = "<p>😀 Caf&eacute;\r\n <b>sl</b>eeps</p>"
    markup = read_markup(document, "html")
    text, alignment = translate(markup.plain, scripted("😀 R&D schläft", "0-0 1-1 2-4"))
    restored = markup.restore(text, alignment)
    sent = [document[slice(*markup.span(w.start, w.end))] for w in alignment.source_words]
    returned = [
        restored.text[slice(*restored.span(w.start, w.end))] for w in alignment.target_words
    ]
    assert sent == ["😀", "Caf&eacute;", "sl</b>eeps"]
    assert returned == ["😀", "R", "&amp;", "D", "schläft"]
    assert markup.span(6, 6) == (16, 16)


def test_entities_of_a_dtd_are_neither_expanded_nor_fetched(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("secret")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    prolog = (
        f'<?xml version="1.0"?><!-- a --><!DOCTYPE a SYSTEM "{secret.as_uri()}" [<!-- ]> it\'s -->'
        f'<!ENTITY e0 "ha ]>">{laughs}<!ENTITY file SYSTEM "{secret.as_uri()}">]>'
    )
    document = prolog + '<a b="&e12;">One &e12; two &file;</a>'
    assert plain(document, "xml") == "One _ two _"
    assert through(document, shout, "xml") == prolog + '<a b="&e12;">ONE &e12; TWO &file;</a>'


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ("<a>é\r\n😀 <b>x</a>", "mismatched tag at line 2, column 9"),
        ("One\n <b>two", "<b> is never closed at line 2, column 2"),
        ("One</_>", "mismatched tag at line 1, column 4"),
        ("Salt & pepper", "a character that cannot stand there at line 1, column 7"),
        ("a \ud800", "a character that cannot stand there at line 1, column 3"),
        ("One&nbsp;two", "undefined entity at line 1, column 4"),
        ('<?xml version="1.0"?><a b="1" b="2"/>', "duplicate attribute at line 1, column 31"),
        ("<!DOCTYPE a [<!ENTITY e 'x'><a/>", "line 1, column 3"),
    ],
)
def test_malformed_xml_is_refused_with_its_place(document, message):
    with pytest.raises(RequestError, match=f"not well-formed XML: .*{re.escape(message)}"):
        read_markup(document, "xml")


@pytest.mark.parametrize("format", ["html", "xml"])
def test_depth_is_limited(format):
    def nested(depth):
        return "a " + "<b>b " * depth + "</b>" * depth

    assert through(nested(MAX_DEPTH), shout, format).count("B") == MAX_DEPTH
    with pytest.raises(SizeError, match="200 levels"):
        read_markup(nested(MAX_DEPTH + 1), format)


def test_memory_does_not_go_by_the_character():
    document = "<p>" + "a" * 200_000
    read_markup("", "html").span(0, 0)
    tracemalloc.start()
    markup = read_markup(document, "html")
    markup.restore(*translate(markup.plain, scripted("b" * 200_000, "0-0"))).span(5, 9)
    markup.span(5, 9)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15 * len(document)


@pytest.mark.parametrize(
    "item",
    [
        "<p>x",
        "<li><p><b>x",
        "<dt>x<dd>",
        "<tr><td>x",
        "<option>x",
        "<a href=a>x<br>",
        "<h1>x</h2>",
        "<font><p>x</font></p>",
        "<b><i>x</b></i><br>",
    ],
)
def test_omitted_and_misplaced_end_tags_add_no_depth(item):
    assert plain(item * 1000).split() == ["x"] * 1000


def translated(translator, text, format="html", **options):
    return translator.translate([text], Options(format=format, **options))[0]


def without_tags(document):
    return html.unescape(re.sub("<[^>]*>", "", document))


def test_tags_and_attributes_do_not_reach_the_model(en_de):
    tag = '<a href="/red/car" class="big dog">'
    expected = translated(en_de, "Open the door", "text").text
    assert "Tür" in expected
    assert translated(en_de, f"{tag}Open the door</a>").text == f"{tag}{expected}</a>"


@pytest.mark.parametrize("format", ["html", "xml"])
def test_inline_tags_do_not_cut_a_sentence_or_its_alternatives(en_de, format):
    document = "She has <b>read</b> the <i><u>old</u> book</i>."
    result = translated(en_de, document, format, n_best=3)
    expected = translated(en_de, without_tags(document), "text", n_best=3)
    assert result.alternatives
    for ours, theirs in zip(
        [result, *result.alternatives], [expected, *expected.alternatives], strict=True
    ):
        assert without_tags(ours.text) == theirs.text
        assert "".join(re.findall("<[^>]*>", ours.text)) in (
            "<b></b><i><u></u></i>",
            "<i><u></u></i><b></b>",
        )
    assert re.search("<i>.*Buch.*</i>", result.text)


def test_a_page_gets_its_attributes_and_its_language(en_de):
    document = '<html lang="en"><img alt="A red house"><p>She said <i lang="fr">pain</i> to me.'
    result = translated(en_de, document, alignment=True)
    assert re.match('<html lang="de"><img alt="[^"]*Haus">.*<i lang="fr">pain</i>', result.text)
    assert "Haus" in [result.text[word.start : word.end] for word in result.alignment.target_words]


def test_source_wrapping_does_not_cut_a_sentence(en_de):
    wrapped = translated(en_de, "<p>The cat\n   sleeps here.</p>")
    assert wrapped.text.count("\n   ") == 1
    assert " ".join(wrapped.text.split()) == translated(en_de, "<p>The cat sleeps here.</p>").text


def test_a_kept_line_break_in_a_sentence_comes_back_at_a_space(en_de):
    document = "It is in the old house now, and it will be there for a long\ntime."
    expected = translated(en_de, document.replace("\n", " "), "text").text
    for result in (
        translated(en_de, document, "xml").text,
        files.translated("a.xml", f"<![CDATA[{document}]]>".encode()).decode()[9:-3],
    ):
        assert (result.count("\n"), result.replace("\n", " ")) == (1, expected)


def test_text_is_escaped_once_in_markup_and_never_outside(en_de):
    assert not re.search(r"&\S", translated(en_de, "It's salt & pepper.", "text").text)
    expected = translated(en_de, "Type <b> & wait.", "text").text
    result = translated(en_de, "Type &lt;b&gt; &amp; wait.")
    assert result.text == html.escape(expected, quote=False)


def test_a_post_keeps_its_mentions_hashtags_and_emoji_codes(en_de):
    kept = [
        '<span class="h-card" translate="no"><a href="/@a">@<span>garden_bot</span></a></span>',
        '<a href="/tags/springtime" rel="tag">#<span>springtime</span></a>',
        '<span translate="no">:red_apple:</span>',
    ]
    result = translated(en_de, "<p>Thanks {} for {} {}</p>".format(*kept))
    assert "Dank" in result.text
    assert [result.text.count(each) for each in kept] == [1, 1, 1]


def test_words_are_found_in_the_markup_as_sent_and_as_returned(en_de):
    document = "<p>😀 The <b>na&iuml;ve</b>\r\n dog &amp; the cat.</p>"
    result = translated(en_de, document, alignment=True)
    sent = [document[word.start : word.end] for word in result.alignment.source_words]
    returned = [result.text[word.start : word.end] for word in result.alignment.target_words]
    assert sent == ["😀", "The", "na&iuml;ve", "dog", "&amp;", "the", "cat", "."]
    assert html.unescape("".join(returned)) == "".join(without_tags(result.text).split())


def test_a_sentence_that_br_wraps_is_translated_whole(en_de):
    lines = "I am sorry for the delay, but I do not", "want to cancel the order."
    [whole] = en_de.translate([" ".join(lines)], Options())
    [wrapped] = en_de.translate(["<br>".join(lines)], Options(format="html"))
    first, second = wrapped.text.split("<br>")
    assert (f"{first} {second}", any(map(str.isalpha, second))) == (whole.text, True)


@pytest.mark.parametrize(
    ("document", "join_lines"),
    [
        ("Acme Ltd<br>14 Mill Lane", True),
        ("I am sorry for the delay, but I do not<br><br>want to cancel the order.", True),
        ("I am sorry for the delay, but I do not<br>want to cancel the order.", False),
    ],
)
def test_any_other_br_ends_a_sentence(en_de, document, join_lines):
    [result] = en_de.translate([document], Options(format="html", join_lines=join_lines))
    assert len(result.sentences) == 2
