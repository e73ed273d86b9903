"""Check the round trip of sample files, and measure what a large file costs.

python -m benchmarks.files round-trip FOLDER...         # every file whose suffix is supported
python -m benchmarks.files libreoffice FOLDER --out DIR # needs soffice and pdftoppm
python -m benchmarks.files scale SENTENCES              # a file of English sentences, one a line
python -m benchmarks.files memory SENTENCES
"""

import argparse
from pathlib import Path

from benchmarks.files.documents import MAKERS
from benchmarks.files.samples import in_libreoffice, round_trip
from benchmarks.files.sizes import memory, scale


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("measure", choices=("round-trip", "libreoffice", "scale", "memory"))
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, default=Path("pages"), help="for the pages' pictures")
    parser.add_argument("--formats", nargs="+", choices=MAKERS, default=[*MAKERS])
    parser.add_argument("--characters", type=int, default=100_000, help="of the larger document")
    arguments = parser.parse_args()
    if arguments.measure == "round-trip":
        raise SystemExit(not round_trip(arguments.paths))
    if arguments.measure == "libreoffice":
        raise SystemExit(not in_libreoffice(arguments.paths, arguments.out))
    sentences = arguments.paths[0].read_text(encoding="utf-8").splitlines()
    if arguments.measure == "scale":
        scale(sentences, arguments.formats, arguments.characters)
    else:
        memory(sentences, arguments.formats)


if __name__ == "__main__":
    main()
