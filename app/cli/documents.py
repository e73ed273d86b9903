"""Read and write the whole files of `luong translate` and `luong pair`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from app.cli.arguments import add_encoding
from app.cli.lines import name_of, open_input
from model.errors import DataError, RequestError, SizeError
from model.files.base import InputFile, Limits
from model.files.registry import FORMATS
from model.system.files import atomically


def add_reading_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--format", choices=FORMATS, help="default: by the file's suffix, or else text"
    )
    parser.add_argument(
        "--no-join-lines",
        dest="join_lines",
        action="store_false",
        help="end a sentence at every line break, even in a wrapped paragraph or a subtitle",
    )
    add_encoding(parser)


def read_document(file: str, limits: Limits, arguments: Namespace) -> InputFile:
    """Read a file or standard input, by the flags of `add_reading_options`."""
    with open_input(file) as stream:
        data = stream.read(limits.bytes + 1)
    if len(data) > limits.bytes:
        raise SizeError("file", limits.bytes, "bytes")
    return InputFile(name_of(file), data, arguments.encoding, limits, arguments.join_lines)


def write_document(path: Path, chunks: Iterator[bytes]) -> None:
    """Write a file whole or not at all. Its folder is made only once there is something for it."""
    first = next(chunks, b"")
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomically(path.resolve()) as temporary, temporary.open("wb") as stream:
        stream.write(first)
        stream.writelines(chunks)


@contextmanager
def naming(file: str) -> Iterator[None]:
    """Put the file's name in an error for which the file is at fault, and not a flag."""
    try:
        yield
    except RequestError as error:
        if error.field in ("file", "text"):
            raise DataError(f"{name_of(file)} {error}") from error
        raise
