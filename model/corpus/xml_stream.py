"""Stream the repeated elements of an XML file, so that its size does not matter."""

import io
from collections.abc import Iterator, Sequence, Set
from pathlib import Path
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, iterparse

from model.corpus.entries import opened
from model.errors import DataError
from model.formats.lines import codec_named

MAX_DEPTH = 200
"""Keeps code that recurses over a unit well within Python's recursion limit."""


def read_units(
    path: Path, encoding: str | None, names: Set[str]
) -> Iterator[tuple[Element, Sequence[Element]]]:
    """Yield each element that has one of `names`, with its ancestors from the root down.

    Tags lose their namespaces, and no DTD is read.
    """
    ancestors: list[Element] = []
    try:
        with opened(path) as file:
            text = io.TextIOWrapper(file, codec_named(encoding)) if encoding else file
            for event, element in iterparse(text, ("start", "end")):
                if event == "start":
                    element.tag = element.tag.rpartition("}")[2]
                    ancestors.append(element)
                    if len(ancestors) > MAX_DEPTH:
                        raise DataError(f"{path} nests elements over {MAX_DEPTH} deep")
                elif ancestors.pop().tag in names and ancestors:
                    yield element, ancestors
                    ancestors[-1].remove(element)
                elif element.tag == "unit" and ancestors:
                    ancestors[-1].remove(element)
    except DefusedXmlException as error:
        raise DataError(f"{path} declares entities, which are never expanded") from error
    except (ParseError, ValueError, LookupError) as error:
        raise DataError(
            f"{path} is not readable XML: {error}. If its encoding is at fault, name the right one "
            "with --encoding"
        ) from error
