"""Archives that are damaged, encrypted or too large, and what a rewritten one keeps."""

import io
import random
import zipfile

import pytest

from model.errors import DataError, LuongError, SizeError
from model.files import archive as limits
from tests.archives import archive, docx, epub, odt, parts_of, pptx
from tests.files import extracted, rewritten

BODY = "<w:p><w:r><w:t>Door</w:t></w:r></w:p>"
BEGIN = '<w:fldChar w:fldCharType="begin"/>'
SPLIT_RUN = f'<w:rPr a="{"a" * 100_000}"/>{"<w:tab/>" * 100}<w:t>'
COMPOUND = b"\xd0\xcf\x11\xe0" + bytes(500)


def with_password(data):
    at = data.index(b"PK\1\2") + 8
    return data[:at] + b"\1" + data[at + 1 :]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.docx", b"", "no ZIP archive"),
        ("a.docx", b"Dear Anna,", "no ZIP archive"),
        ("a.docx", docx(BODY)[:-30], "its end is missing"),
        ("a.docx", archive({"a": "Door"}, zipfile.ZIP_STORED).replace(b"Door", b"Dook"), "CRC"),
        ("a.docx", archive({"a": "Door"}, zipfile.ZIP_BZIP2), "another method"),
        ("a.docx", docx("<w:p>"), "'word/document.xml' is not well-formed"),
        ("a.docx", pptx({}), "no DOCX file.*word/document.xml"),
        ("a.pptx", docx(BODY), "no PPTX file.*ppt/presentation.xml"),
        ("a.odt", docx(BODY), "no ODT file.*content.xml"),
        ("a.epub", docx(BODY), "no EPUB file.*container.xml"),
        ("a.docx", COMPOUND, "old binary kind; save it as DOCX"),
        ("a.pptx", COMPOUND + "EncryptedPackage".encode("utf-16-le"), "encrypted.*password"),
        ("a.docx", with_password(docx(BODY)), "encrypted"),
        ("a.odt", odt("", parts={"META-INF/manifest.xml": "<encryption-data/>"}), "encrypted"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_is_named(name, data, cause):
    with pytest.raises(DataError, match=f"^{name}.*{cause}"):
        extracted(name, data)


@pytest.mark.parametrize(
    ("limit", "value", "unit"),
    [
        ("MAX_PARTS", 1, "parts"),
        ("MAX_UNPACKED_BYTES", 10_000, "bytes when unpacked"),
        ("MAX_MARKUP_BYTES", 100, "bytes of markup"),
        ("MAX_TAGS", 5, "tags"),
    ],
)
def test_what_an_archive_unpacks_to_is_bounded(monkeypatch, limit, value, unit):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(SizeError, match=f"{value:,} {unit}"):
        extracted("a.docx", docx(BODY, {"word/media/a.bmp": bytes(10_000)}))


@pytest.mark.parametrize(
    ("name", "make", "unit"),
    [
        ("a.odt", lambda: odt("", "<style:style/>" * 100_001), "entries"),
        ("a.docx", lambda: docx(BODY.replace("<w:t>", f"{BEGIN * 201}<w:t>")), "fields"),
        ("a.docx", lambda: docx(BODY.replace("<w:t>", SPLIT_RUN)), "one translated paragraph"),
    ],
)
def test_small_markup_cannot_take_much_memory(name, make, unit):
    with pytest.raises(SizeError, match=unit):
        rewritten(name, make(), str.upper)


def test_a_million_characters_are_the_limit():
    paragraph = BODY.replace("Door", "a" * 100_000)
    assert extracted("a.docx", docx(paragraph * 10)).characters == 1_000_000
    with pytest.raises(SizeError, match="1,000,000 characters"):
        extracted("a.docx", docx(paragraph * 10 + BODY))


def test_an_archive_that_was_written_as_a_stream_keeps_its_parts_and_their_compression():
    class Pipe(io.BytesIO):
        def seek(self, *_):
            raise OSError

    parts = parts_of(odt("<text:p>Door</text:p>", parts={"Bilder/Tür.png": b"PNG" * 99}))
    with zipfile.ZipFile(pipe := Pipe(), "w") as written:
        for name, content in parts.items():
            written.writestr(name, content, zipfile.ZIP_DEFLATED * (name != "mimetype"))
    result = rewritten("a.odt", pipe.getvalue(), str)
    assert parts_of(result) == parts
    assert result[30:].startswith(b"mimetypeapplication/vnd.oasis")


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.docx", docx(BODY)), ("a.odt", odt("<text:p>Door</text:p>")), ("a.epub", epub(["Door"]))],
    ids=["docx", "odt", "epub"],
)
def test_any_changed_byte_gives_a_message_or_a_sound_archive(name, data):
    rng = random.Random(0)
    for at in range(len(data)):
        damaged = data[:at] + bytes([rng.randrange(256)]) + data[at + 1 :]
        try:
            result = rewritten(name, damaged, str.upper)
        except LuongError:
            continue
        assert parts_of(result)
