"""XML files of any vocabulary, in the encoding that they declare."""

from model.files.base import Extraction, InputFile
from model.files.content import transcode
from model.files.markup_segments import extract_paragraphs
from model.formats.encoding import declared_xml_encoding


def extract(file: InputFile) -> Extraction:
    return extract_paragraphs(file, transcode(file, declared_xml_encoding(file.data)), "xml")
