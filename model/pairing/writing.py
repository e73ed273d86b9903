"""Write pairs as a translation memory, in TSV or in TMX 1.4."""

import re
from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape, quoteattr

from model.corpus.entries import Pair

_NOT_TEXT = re.compile(r"[\0-\x1f\x7f\x85\u2028\u2029\ud800-\udfff\ufffe\uffff]+")
"""What would end a cell or a line, and what XML cannot hold."""


def tsv_lines(pairs: Iterable[Pair]) -> Iterator[str]:
    for pair in pairs:
        yield "\t".join(map(_clean, pair)) + "\n"


def tmx_lines(pairs: Iterable[Pair], languages: Pair, version: str) -> Iterator[str]:
    """Yield a TMX file that this `version` of luong has made. A pair's empty side is left out."""
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
    yield (
        f'  <header creationtool="luong" creationtoolversion={quoteattr(version)} o-tmf="luong"'
        f' segtype="sentence" datatype="plaintext" adminlang="en"'
        f" srclang={quoteattr(languages[0])}/>\n  <body>\n"
    )
    for pair in pairs:
        yield "    <tu>\n"
        for language, text in zip(languages, pair, strict=True):
            if text:
                segment = escape(_clean(text))
                yield f"      <tuv xml:lang={quoteattr(language)}><seg>{segment}</seg></tuv>\n"
        yield "    </tu>\n"
    yield "  </body>\n</tmx>\n"


def _clean(text: str) -> str:
    return _NOT_TEXT.sub(" ", text)
