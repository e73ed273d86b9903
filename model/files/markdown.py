"""Markdown files."""

from model.files.base import Extraction, InputFile
from model.files.content import transcode
from model.files.markup_segments import extract_paragraphs


def extract(file: InputFile) -> Extraction:
    return extract_paragraphs(file, transcode(file), "markdown")
