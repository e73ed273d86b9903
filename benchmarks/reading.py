"""Measure how long reading a translation memory takes.

    python benchmarks/reading.py PAIRS.tsv

The English and German pairs are repeated to make a TMX file, in which every tenth unit has a code.
"""

import argparse
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from xml.sax.saxutils import escape

from model.corpus import CorpusOptions, read_pairs

UNITS = 200_000
OPTIONS = CorpusOptions("en", "de")


def write_memory(corpus: Path, path: Path) -> None:
    pairs = islice(cycle(read_pairs([corpus], OPTIONS)), UNITS)
    with path.open("w", encoding="utf-8") as file:
        file.write('<tmx version="1.4"><header srclang="en"/><body>\n')
        for number, pair in enumerate(pairs):
            code = "" if number % 10 else '<ph x="1">%s</ph> '
            file.write(f'<tu tuid="{number}">\n')
            for language, text in ("en", pair.source), ("de", pair.target):
                file.write(f'<tuv xml:lang="{language}"><seg>{code}{escape(text)}</seg></tuv>\n')
            file.write("</tu>\n")
        file.write("</body></tmx>\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    with tempfile.TemporaryDirectory() as folder:
        write_memory(parser.parse_args().corpus, path := Path(folder) / "memory.tmx")
        started = time.process_time()
        count = sum(1 for _ in read_pairs([path], OPTIONS))
        seconds, megabytes = time.process_time() - started, path.stat().st_size / 1e6
    print(f"{count:,} pairs, {megabytes:.0f} MB: {seconds:.1f} s of one core")


if __name__ == "__main__":
    main()
