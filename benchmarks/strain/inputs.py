"""The worst single requests that are known. Each is a function of its size, where 1 is the limit.

Most ask for greedy search. What a request keeps does not depend on the beam, and a run is shorter.
"""

import io
import json
import random
import zipfile
from collections.abc import Callable
from itertools import count, islice, product
from typing import Any, NamedTuple

from app.budget import MIB

KEY = "strain"
CHARACTERS, FILE_CHARACTERS, FILE_BYTES, BODY_BYTES = 200_000, 1_000_000, 30 * MIB, 4 * MIB


class Request(NamedTuple):
    path: str
    body: bytes = b""
    content_type: str = "application/json"
    key: str | None = KEY


def post(path: str, **fields: Any) -> Request:
    return Request(path, json.dumps(fields, ensure_ascii=False).encode())


def translate(text: str | list[str], **fields: Any) -> Request:
    return post("/translate", **{"text": text, "source": "en", "beam_size": 1} | fields)


def linked(text: str, **fields: Any) -> Request:
    """Ask for words, links and UTF-16 offsets. One emoji makes Python's strings four bytes wide."""
    return translate(f"😀{text[1:]}", alignment=True, offset_unit="utf16", **fields)


def align(source: str | list[str], target: str | list[str], **fields: Any) -> Request:
    return post("/align", source_text=source, target_text=target, source="en", **fields)


def upload(name: str, data: bytes | str, path: str = "/translate/file") -> Request:
    fields = {"source": "en", "target": "de", "beam_size": "1"}
    if path.startswith("/v2"):
        fields = {"source_lang": "EN", "target_lang": "DE"}
    start = "--strain\r\nContent-Disposition: form-data; name="
    head = "".join(f'{start}"{field}"\r\n\r\n{value}\r\n' for field, value in fields.items())
    head += f'{start}"file"; filename="{name}"\r\n\r\n'
    body = head.encode() + (data.encode() if isinstance(data, str) else data) + b"\r\n--strain--"
    return Request(path, body, "multipart/form-data; boundary=strain")


def times(unit: str, length: float) -> str:
    """Repeat `unit` to just under `length` characters."""
    return unit * (int(length - 1) // len(unit))


def sentences(length: float) -> list[str]:
    """Return distinct plain sentences, of just under `length` characters with a space each."""
    parts = product(
        ("The council", "Our teacher", "A young doctor", "The old farmer", "Every driver"),
        ("will discuss", "has rejected", "cannot find", "wrote about", "is waiting for"),
        ("the new budget", "a long report", "the second question", "an important letter"),
    )
    frames = [" ".join(each) for each in parts]
    made = (f"{frames[n % 100]} in room {n // 100} of the town hall this week." for n in count())
    return [*islice(made, int(length) // 88)]


def docx(paragraphs: list[str], image_bytes: float = 0) -> bytes:
    """Make a Word file whose paragraphs each have a bold start, with an image of random bytes."""
    runs = "<w:r><w:rPr><w:b/></w:rPr><w:t>{}</w:t></w:r><w:r><w:t>{}</w:t></w:r>"
    body = "".join(f"<w:p>{runs.format(text[:3], text[3:])}</w:p>" for text in paragraphs)
    schemas = "http://schemas.openxmlformats.org"
    main = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{schemas}/package/2006/content-types">'
        f'<Override PartName="/word/document.xml" ContentType="{main}"/></Types>',
        "word/document.xml": f'<w:document xmlns:w="{schemas}/wordprocessingml/2006/main">'
        f"<w:body>{body}</w:body></w:document>",
    }
    with zipfile.ZipFile(
        file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
        image = random.Random(0).randbytes(int(image_bytes))
        archive.writestr("word/media/image1.png", image, zipfile.ZIP_STORED)
    return file.getvalue()


def _numbers(amount: float) -> list[str]:
    """Return distinct texts that need no search."""
    return [f"{number:05}" for number in range(int(amount))]


def _terms(amount: float, tail: str) -> dict[str, str]:
    words = map("".join, product("abcdefghijklmnopqrstuvwxyz", repeat=3))
    return {word + tail: word + tail for word in islice(words, int(amount))}


def _form(path: str, encoded: str, key: str | None = KEY) -> Request:
    return Request(path, encoded.encode(), "application/x-www-form-urlencoded", key)


C = CHARACTERS
WORDS = 54_000
"""About the most tokens that a worker has the memory to link, with markup and UTF-16."""
INPUTS: dict[str, Callable[[float], Request]] = {
    "prose with links": lambda n: linked(" ".join(sentences(n * C))),
    "combining marks": lambda n: translate("a" + times("\u0301\u0316", n * C)),
    "one long word": lambda n: linked(times("a", n * C)),
    "commas": lambda n: translate(times(",", n * C)),
    "commas with links": lambda n: linked(times(",", n * WORDS)),
    "commas as HTML, to the limit": lambda n: linked(times(",", n * C), format="html"),
    "commas as HTML": lambda n: linked(times(",", n * WORDS), format="html"),
    "open brackets and quotes": lambda n: translate(times('("', n * C)),
    "emoji": lambda n: linked(times("😀 ", n * WORDS)),
    "line breaks": lambda n: linked(times("\n", n * C)),
    "5,000 short lines": lambda n: linked(times("Yes.\n", n * 24_000), join_lines=False),
    "1,000 texts to detect": lambda n: translate(_numbers(n * 1000), source="auto", target="de"),
    "quoted lines": lambda n: linked(
        times("> > 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12,\n", n * C / 2)
    ),
    "ICU branches": lambda n: linked(
        times("{n, plural, one {#,} other {#;}} , , , ,\n", n * C / 4)
    ),
    "HTML of bold commas": lambda n: linked(" " + times("<b>,</b>", n * C), format="html"),
    "HTML of images": lambda n: linked(" " + times("<img>", n * C / 2), format="html"),
    "HTML of entities": lambda n: linked(" " + times("&lt;", n * C), format="html"),
    "XML of empty elements": lambda n: linked(" " + times("<a/>", n * C), format="xml"),
    "Markdown of emphasis": lambda n: linked(" " + times("*,* ", n * WORDS), format="markdown"),
    "Markdown of open links": lambda n: linked(times("[", n * WORDS * 0.7), format="markdown"),
    "HTML with 12 alternatives": lambda n: linked(
        " "
        + "".join(f"<p>{text}</p>" for text in sentences(n * 3000))
        + times("<b>,</b>", n * C / 4),
        format="html",
        beam_size=12,
        n_best=12,
    ),
    "attention on long sentences": lambda n: linked(times("the ", n * 10_000), attention=True),
    "long terms for short words": lambda n: translate(
        times("a ", n * C / 2), format="html", glossary={"a": "x" * 200}
    ),
    "terms of many words": lambda n: linked(
        times(" Yes ;\n", n * 3000), format="html", glossary={";": times("x,", 100)}
    ),
    "5,000 terms of brackets": lambda n: translate("Yes.", glossary=_terms(n * 5000, "(" * 197)),
    "/align of one word": lambda n: align(
        ["the " * 512] * int(n * 20), ["der " * 512] * int(n * 20)
    ),
    "/align of Chinese with attention": lambda n: align(
        ["港" * 170] * int(n * 29), ["港" * 170] * int(n * 29), attention=True
    ),
    "/align of 5,000 lines": lambda n: align(times("1\n", n * 10_000), times("2\n", n * 10_000)),
    "/align of 50,000 lines": lambda n: align(times("1\n", n * C / 2), times("2\n", n * C / 2)),
    "/align of one side": lambda n: align(times(",", n * C / 2), ""),
    "/align of given words": lambda n: align(
        times("a ", n * 1000), times("b ", n * 1000), pretokenized=True
    ),
    "/align of 5,000 spans": lambda n: align(
        text := " ".join(sentences(n * C / 10)), text, spans=[[0, len(text)]] * int(n * 5000)
    ),
    "a drawing of commas": lambda n: post("/alignment.svg", text=times(",", n * 5000), source="en"),
    "detection of short words": lambda n: post(
        "/libretranslate/detect", q=times("ä ", n * C), api_key=KEY
    ),
    "a form of escapes": lambda n: _form(
        f"/libretranslate/detect?api_key={KEY}", "q=" + times("%41", n * BODY_BYTES - 2)
    ),
    "no key, and a form of escapes": lambda n: _form(
        "/v2/usage", "a=" + times("%41", n * BODY_BYTES - 2), key=None
    ),
    "no key, and nested lists": lambda n: Request(
        "/v2/usage", f'{{"auth_key":"x","a":[{times("[[]],", n * BODY_BYTES - 99)}0]}}'.encode()
    ),
    "no key, and a long query": lambda n: Request(
        "/translate?" + times("a&", n * MIB - 999), key=None
    ),
    "a DOCX with a 29 MB image": lambda n: upload("a.docx", docx(["Yes."], n * (FILE_BYTES - MIB))),
    "an HTML file with 30 MB of images": lambda n: upload(
        "a.html", times(f'<p>😀 Yes.<img src="data:,{"A" * 100_000}"></p>', n * FILE_BYTES - 999)
    ),
    "an HTML file of empty elements": lambda n: upload("a.html", times("<p></p>", n * FILE_BYTES)),
    "a JSON file of 30 MB of numbers": lambda n: upload(
        "a.json", f'["😀 Yes.",{times("1,", n * FILE_BYTES - 99)}1]'
    ),
    "a JSON file of one long name": lambda n: upload(
        "a.json", f'{{"😀{times("a", n * 5_000_000 - 99)}":"Yes."}}'
    ),
    "a PO file of finished messages": lambda n: upload(
        "a.po", "".join(f'msgid "{key}"\nmsgstr "{key * 6}"\n\n' for key in _numbers(n * 140_000))
    ),
    "a paragraph of 200,000 commas": lambda n: upload(
        "a.docx", docx(["Yes" + times(",", n * C - 99)])
    ),
    "a text file of 30 MB": lambda n: upload("a.txt", "😀" + times("a", n * FILE_BYTES - 9)),
}
SLOW_INPUTS: dict[str, Callable[[float], Request]] = {
    "a DOCX of 30 MB and a million characters": lambda n: upload(
        "a.docx", docx(sentences(n * FILE_CHARACTERS), n * (FILE_BYTES - MIB))
    ),
    "a DOCX of 100,000 paragraphs": lambda n: upload(
        "a.docx", docx(["Yes, it is"] * int(n * 100_000))
    ),
    "a DOCX of three million tags": lambda n: upload("a.docx", docx([""] * int(n * 240_000))),
    "a PO file of 40,000 messages": lambda n: upload(
        "a.po",
        "".join(f'msgctxt "{key}"\nmsgid "Yes"\nmsgstr ""\n\n' for key in _numbers(n * 40_000)),
    ),
    "a text file of line breaks": lambda n: upload("a.txt", times("\n", n * FILE_CHARACTERS)),
}
"""Files that take up to some minutes each."""
