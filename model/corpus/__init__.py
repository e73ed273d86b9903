"""Read parallel text from the files that people have: tables, TMX, XLIFF, TBX and PO.

`find` chooses a reader for each file, which yields an `Entry` for each of its units. `read_pairs`
gives the usable ones. Training cleans them further, in `training/corpus`.
"""

from model.corpus.entries import CorpusOptions
from model.corpus.find import languages_in
from model.corpus.pairs import CorpusPair, read_pairs
from model.formats.varieties import LanguageError

__all__ = ["CorpusOptions", "CorpusPair", "LanguageError", "languages_in", "read_pairs"]
