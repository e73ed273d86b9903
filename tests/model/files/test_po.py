"""Filling in a PO file. gettext's own `msgfmt` judges the results."""

import re
import shutil
import subprocess

import polib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.errors import DataError, SizeError
from model.files import po
from model.files.base import InputFile, Limits
from model.formats.po.catalogue import Catalogue
from model.formats.po.strings import format_field
from model.options import Options
from model.text.annotations.formality import forms_of_address
from tests.commands import luong, refusal
from tests.files import extracted, rewritten, translated

needs_msgfmt = pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext")

HEADER = r"""# Ours.
msgid ""
msgstr ""
"Language: de\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"
"""
MESSAGES = r"""
#. On a tab.
#: window.c:12
msgctxt "settings"
msgid "A_ppearance"
msgstr ""

msgid   "Kept as "
  "it is"
msgstr "Bleibt"

#, fuzzy
#| msgid "Old"
msgid "Older"
msgstr "Alt"

#~ msgid "Gone"
#~ msgstr ""

#, c-format
msgid "%s has deleted %d file.\n"
msgid_plural "%s has deleted %d \"files\".\n"
msgstr[0] ""
msgstr[1] ""

msgid "translator-credits"
msgstr ""
"""


def shouted(text, language="de", name="a.po"):
    """Return a catalogue that is filled in with `ä` before each source."""
    data = text if isinstance(text, bytes) else text.encode()
    return rewritten(name, data, lambda source: f"ä {source}", language)


def catalogue_of(*sources, flag=""):
    """Return a German catalogue of untranslated messages, which are given as PO writes them."""
    comment = f"#, {flag}\n" if flag else ""
    return (HEADER + "".join(f'\n{comment}msgid "{s}"\nmsgstr ""\n' for s in sources)).encode()


def translations(data):
    messages = Catalogue.parse(data.decode(), "a.po", "utf-8").messages()
    return [message.translations[0] for message in messages]


def assert_msgfmt_accepts(data):
    command = ["msgfmt", "--check", "--use-fuzzy", "-o", "-", "-"]
    result = subprocess.run(command, input=data, capture_output=True, check=False)
    assert result.returncode == 0, (result.stderr.decode(), data.decode())


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_what_is_untranslated_changes(newline):
    expected = (
        MESSAGES.replace("msgctxt", "#, fuzzy\nmsgctxt")
        .replace('ance"\nmsgstr ""', 'ance"\nmsgstr "ä A_ppearance"')
        .replace("#, c-format", "#, fuzzy, c-format")
        .replace('[0] ""', r'[0] "ä %s has deleted %d file.\n"')
        .replace('[1] ""', r'[1] "ä %s has deleted %d \"files\".\n"')
    )
    filled = shouted((HEADER + MESSAGES).replace("\n", newline))
    assert filled.decode() == (HEADER + expected).replace("\n", newline)
    assert shouted(filled) == filled


def test_lines_may_end_in_carriage_returns_alone():
    assert shouted((HEADER + MESSAGES).replace("\n", "\r")) == shouted(HEADER + MESSAGES)


def test_a_byte_order_mark_is_kept():
    assert shouted("\ufeff" + HEADER + MESSAGES) == b"\xef\xbb\xbf" + shouted(HEADER + MESSAGES)


@pytest.mark.parametrize(("charset", "kept"), [("ISO-8859-1", "ISO-8859-1"), ("ASCII", "UTF-8")])
def test_a_charset_is_kept_while_it_can_spell_the_translations(charset, kept):
    filled = shouted(HEADER.replace("UTF-8", charset) + MESSAGES)
    assert filled.decode(kept) == shouted(HEADER + MESSAGES).decode().replace("UTF-8", kept)


def test_a_form_that_also_serves_twenty_one_is_a_plural():
    rule = "nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 ? 1 : 2);"
    filled = shouted(re.sub("nplurals.*;", rule, HEADER) + MESSAGES)
    assert len(re.findall(rb"msgstr\[\d\].*files", filled)) == 3


@needs_msgfmt
@pytest.mark.parametrize(
    "written",
    [
        '#TRANSLATORS: x\nmsgid "Open door"\nmsgstr ""',
        'msgid "Open " "door"\nmsgstr "" ""',
        'msgid\n"Open door"\nmsgstr\n""',
        '  msgid"Open door" msgstr"" # At the end.',
        'msgid "Open \\\ndoor"\nmsgstr ""',
        '#, fuzzy\n#~ msgid "Gone"\n#~ msgstr "Weg"\nmsgid "\\117pen\\x20\\144oor"\nmsgstr ""',
    ],
    ids=range(6),
)
def test_whatever_gettext_reads_is_read(written):
    assert_msgfmt_accepts(data := f"{HEADER}\n{written}\n".encode())
    assert_msgfmt_accepts(filled := shouted(data))
    [message] = Catalogue.parse(filled.decode(), "a.po", "utf-8").messages()
    assert (message.translations, message.flags) == (["ä Open door"], ["fuzzy"])


@settings(max_examples=200)
@given(st.text('a1f"\\\n\r\t\a\x1b\x7f#ä\u2028 '), st.sampled_from([r"\x1b", r"\33", r"\033"]))
def test_any_text_reads_back_as_it_was_written(text, escape):
    written = "\n".join(['msgid "a"', *format_field("msgstr", text, {"\x1b": escape})])
    assert translations(written.encode()) == [text]


@needs_msgfmt
def test_escapes_come_back_as_they_were_written():
    sources = r"Warning\a:", r"\033[1mThe file is empty", r"\x1b[31mThe door is open\x1b[0m\n"
    assert_msgfmt_accepts(filled := translated("a.po", catalogue_of(*sources)))
    written = re.findall(r'msgstr "(.+)"', filled.decode())
    escapes = re.compile(r"\\(?:033\[1m|x1b\[\d+m|.)").findall
    assert [*map(escapes, written)] == [*map(escapes, sources)]
    assert ("Datei" in written[1], "Tür" in written[2]) == (True, True)


@needs_msgfmt
@pytest.mark.parametrize(
    ("flag", "source", "directives"),
    [
        ("c-format", "The file has % d bytes", ["% d"]),
        ("c-format", "The file %s has %'zu of %<PRIu64> bytes (%d%%)", ["%'zu", "%<PRIu64>", "%%"]),
        ("c-format", "The file %2$s has %1$*3$d lines", ["%2$s", "%1$*3$d"]),
        ("python-format", "The file {} has %(count) d lines", ["{}", "%(count) d"]),
        ("python-brace-format", "The file {{ has {count:>{width}} lines", ["{{", "{count:>{w"]),
        ("lisp-format", "The file ~A has ~D lines~%", ["~A", "~D", "~%"]),
        ("java-format", "The file ''{0}'' is empty", ["{0}"]),
        ("java-format", "The file {0} has no '{' in it", ["{0}", "'{'"]),
        ("qt-format", "The file %1 has %L2 lines", ["%1", "%L2"]),
        ("gcc-internal-format", "The file %<%s%> has no %qs", ["%<", "%>", "%qs"]),
    ],
    ids=range(10),
)
def test_format_directives_come_through(flag, source, directives):
    assert_msgfmt_accepts(filled := translated("a.po", catalogue_of(source, flag=flag)))
    [translation] = translations(filled)
    assert [each for each in [*directives, "Datei"] if each not in translation] == []


@pytest.mark.parametrize(
    ("flag", "source", "translation", "expected"),
    [
        ("c-format", "%d percent done", "%d % fertig", "%d %% fertig"),
        ("java-format", "Not ''{0}''", "It isn't '{0}'", "It isn''t ''{0}''"),
        ("c-format", "%s has %d", "%d hat %s", ""),
        ("c-format", "%1$s has %2$d", "%2$d hat %1$s", "%2$d hat %1$s"),
        ("lisp-format", "~A has ~D", "{} hat", ""),
    ],
    ids=range(5),
)
def test_no_translation_can_spoil_a_format_string(flag, source, translation, expected):
    filled = rewritten("a.po", catalogue_of(source, flag=flag), lambda _: translation)
    assert translations(filled) == [expected]


@needs_msgfmt
def test_a_wrapped_message_is_translated_whole():
    wrapped = r"The file could not be saved, because you do not\nhave the right to change it.\n"
    filled = translated("a.po", catalogue_of(wrapped, wrapped.replace(r"\n", " ").strip()))
    assert_msgfmt_accepts(filled)
    lines, unwrapped = translations(filled)
    assert (lines.count("\n"), lines.split()) == (2, unwrapped.split())


def test_a_mnemonic_goes_on_a_letter_of_the_translation():
    sources = "Open the door", "_Open the door", "Open the d_oor", "Open the &door"
    plain, *labels = translations(translated("a.po", catalogue_of(*sources)))
    assert [re.subn(r"[_&](?=\w)", "", label) for label in labels] == [(plain, 1)] * 3


@needs_msgfmt
@pytest.mark.parametrize(
    "header",
    [
        HEADER.replace("UTF-8", "CHARSET")
        .replace("Language: de", "Language: ")
        .replace("=2; plural=(n != 1)", '=INTEGER; "\n"plural=EXPRESSION'),
        '#, fuzzy\nmsgid ""\nmsgstr ""\n"Content-Type: text/plain; charset=utf-8\\n"\n',
        'msgid ""\nmsgstr "Language-Team: none"\n',
        "",
    ],
    ids=["xgettext", "Babel", "unfinished", "none"],
)
def test_a_template_gets_the_header_that_it_needs(header):
    assert_msgfmt_accepts(filled := shouted(header + MESSAGES, name="de_AT.po"))
    fields = polib.pofile(filled.decode()).metadata
    assert fields["Language"] == "de_AT"
    assert fields["Plural-Forms"] == "nplurals=2; plural=(n != 1);"
    assert fields["Content-Type"].lower() == "text/plain; charset=utf-8"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Good morning.\n", "no PO catalogue: at line 1, 'Good morning.' is no keyword"),
        ('msgid "a"\nmsgstr "b\n', "line 2"),
        ('msgid "a"\n\nmsgid "b"\nmsgstr ""', "line 3, msgid cannot follow msgid"),
        ('msgid "a"\n', "the end cannot follow msgid"),
        (HEADER.replace("n != 1", "n / 0") + MESSAGES, "Plural-Forms cannot be read"),
        (MESSAGES, "no plural rule; run msginit -l tlh"),
        ('msgid "a"\nmsgstr ' + '""' * 600_000, "line 2: over the limit of 1,000,000"),
        ('msgid "a"' + '\nmsgstr[0] ""' * 10, "over 9 plural forms"),
    ],
    ids=range(8),
)
def test_what_cannot_be_filled_is_refused_with_its_cause(content, message):
    with pytest.raises(DataError, match=message):
        shouted(content, "tlh")


@pytest.mark.parametrize(
    ("data", "limit"),
    [
        (b'msgid "a"\nmsgstr ""\n' * 40_001, "40,000 untranslated strings"),
        (b'msgid "a"\nmsgstr "%b"\n' % (b"b" * 100_000) * 80, "8,000,000 bytes"),
    ],
    ids=["messages", "bytes"],
)
def test_a_large_catalogue_needs_the_wider_limits_of_the_command_line(data, limit):
    with pytest.raises(SizeError, match=limit):
        extracted("a.po", data)
    extraction = po.extract(InputFile("a.po", data, limits=Limits.at_least(len(data))))
    assert len(extraction.segments) == data.count(b'msgstr ""')


def test_the_languages_come_from_the_header_and_else_from_the_name():
    extraction = extracted("fr.po", HEADER.replace("de", "de_AT.UTF-8").encode())
    assert (extraction.target, extraction.likely_target) == ("de", "fr")


def test_a_catalogue_keeps_to_one_form_of_address():
    data = catalogue_of(
        "Hey, where are you?", "Thank you for your order.", "I love you.", "Is this your file?"
    )

    def forms(formality):
        filled = translated("a.po", data, options=Options(formality=formality))
        return {form for text in translations(filled) for form in forms_of_address(text)}

    assert len(forms(None)) == 1
    assert [forms("formal"), forms("informal")] == [{"formal"}, {"informal"}]


@needs_msgfmt
def test_luong_translate_fills_a_catalogue(tmp_path):
    (path := tmp_path / "messages.po").write_text(HEADER + MESSAGES)
    assert_msgfmt_accepts(filled := luong("translate", path).stdout)
    *_, plural = polib.pofile(filled.decode()).fuzzy_entries()
    assert "Dateien" in plural.msgstr_plural[1]
    assert "'s is de" in refusal("translate", path, "--target", "en")
