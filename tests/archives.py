"""Make small DOCX, PPTX, ODT and EPUB files around a given piece of XML, and read them back."""

import io
import zipfile

OOXML = "http://schemas.openxmlformats.org"
RELATIONSHIPS = f"{OOXML}/officeDocument/2006/relationships"
W = f'xmlns:w="{OOXML}/wordprocessingml/2006/main" xmlns:r="{RELATIONSHIPS}"'
P = (
    f'xmlns:p="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main"'
    f' xmlns:r="{RELATIONSHIPS}"'
)
ODF = " ".join(
    f"xmlns:{name.partition('-')[0].replace('xsl', 'fo')}="
    f'"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "style", "table", "svg-compatible", "xsl-fo-compatible")
)


def archive(parts, compression=zipfile.ZIP_DEFLATED):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", compression) as written:
        for name, content in parts.items():
            written.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return output.getvalue()


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as read:
        return {name: read.read(name) for name in read.namelist()}


def relationships(**targets):
    entries = (f'<Relationship Id="{key}" Target="{name}"/>' for key, name in targets.items())
    return f"<Relationships>{''.join(entries)}</Relationships>"


def docx(body, parts=None):
    document = f"<w:document {W}><w:body>{body}</w:body></w:document>"
    return archive({"word/document.xml": document} | (parts or {}))


def slide(paragraphs, root="sld", placeholder=""):
    shape = f"<p:nvSpPr><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr><p:txBody>{paragraphs}</p:txBody>"
    return f"<p:{root} {P}><p:cSld><p:spTree><p:sp>{shape}</p:sp></p:spTree></p:cSld></p:{root}>"


def pptx(slides, parts=None):
    """Return a presentation of `slides`, which has each one's paragraphs by its part's number."""
    listed = "".join(f'<p:sldId r:id="s{number}"/>' for number in slides)
    default = '<p:defaultTextStyle><a:defRPr lang="en-GB"/></p:defaultTextStyle>'
    return archive(
        {
            "ppt/presentation.xml": f"<p:presentation {P}>{listed}{default}</p:presentation>",
            "ppt/_rels/presentation.xml.rels": relationships(
                **{f"s{number}": f"slides/slide{number}.xml" for number in slides}
            ),
        }
        | {f"ppt/slides/slide{number}.xml": slide(slides[number]) for number in sorted(slides)}
        | (parts or {})
    )


def odt(body, styles="", parts=None):
    content = (
        f"<office:document-content {ODF}><office:automatic-styles>{styles}"
        f"</office:automatic-styles><office:body><office:text>{body}</office:text></office:body>"
        "</office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.text"
    return archive({"mimetype": kind, "content.xml": content} | (parts or {}))


def epub(chapters, metadata="", items="", parts=None):
    """Return a book of `chapters`, which has each one's body."""
    names = [f"chapter {number}.xhtml" for number in range(1, len(chapters) + 1)]
    items += "".join(
        f'<item href="{name.replace(" ", "%20")}" media-type="application/xhtml+xml"/>'
        for name in names
    )
    package = (
        '<package xmlns="http://www.idpf.org/2007/opf" xml:lang="en">'
        f'<metadata xmlns:dc="http://purl.org/dc/elements/1.1/">{metadata}</metadata>'
        f"<manifest>{items}</manifest></package>"
    )
    page = (
        '<?xml version="1.0" encoding="utf-8"?>\n<html xmlns="http://www.w3.org/1999/xhtml"'
        ' xml:lang="en"><head><title/></head><body>{}</body></html>'
    )
    return archive(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
            "b/book.opf": package,
        }
        | {f"b/{name}": page.format(body) for name, body in zip(names, chapters, strict=True)}
        | (parts or {})
    )
