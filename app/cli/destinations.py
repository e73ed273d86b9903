"""Pair each file that `luong translate` is given with the path of its translation."""

import logging
import os
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from model.errors import DataError, RequestError
from model.files.registry import SUFFIXES, needs_conversion

log = logging.getLogger(__name__)


def destinations(
    inputs: Sequence[str], out: str, any_suffix: bool, also_read: Sequence[Path] = ()
) -> list[tuple[str, Path]]:
    """Return each input file with its output, or refuse before anything is written.

    As with `cp`, `out` is the output itself only for a single file, and if it names no folder. A
    folder's files are taken if their format is known, or all of them if `any_suffix`. `also_read`
    has the memories and the glossary, which must not be overwritten either.
    """
    is_single = len(inputs) == 1 and not Path(inputs[0]).is_dir()
    if is_single and not (Path(out).is_dir() or out.endswith(os.sep)):
        pairs = [(inputs[0], Path(out))]
        if not any_suffix and needs_conversion(inputs[0], out):
            raise RequestError("out", f"{out} names another format, but {inputs[0]} keeps its own")
    elif "-" in inputs:
        raise RequestError("out", "must name a file for standard input, which goes alone")
    elif Path(out).is_file():
        raise RequestError("out", f"{out} is a file, and several files need a folder")
    else:
        named = (pair for name in inputs for pair in _files_in(Path(name), Path(out), any_suffix))
        pairs = [(str(file), out / relative) for file, relative in dict.fromkeys(named)]
    _refuse_to_overwrite(pairs, also_read)
    return pairs


def _files_in(path: Path, out: Path, any_suffix: bool) -> Iterator[tuple[Path, Path]]:
    """Yield a file, or those below a folder, each with its path in the folder of translations."""
    if not path.is_dir():
        yield path, Path(path.name)
        return
    files = [file for file in _walk(path, out.resolve()) if file.is_file()]
    taken = [file for file in files if any_suffix or file.suffix.lower() in SUFFIXES]
    if not taken:
        raise DataError(f"{path} has no file that ends in one of {' '.join(SUFFIXES)}")
    if left_out := sorted({file.suffix or file.name for file in set(files).difference(taken)}):
        count = len(files) - len(taken)
        log.warning("%s: left out %d of other kinds: %s", path, count, " ".join(left_out))
    yield from ((file, file.relative_to(path)) for file in taken)


def _walk(folder: Path, out: Path) -> Iterator[Path]:
    """Yield what is below a folder, but for hidden files, Office's locks and earlier output."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")) or path.resolve() == out:
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _walk(path, out)
        else:
            yield path


def _refuse_to_overwrite(pairs: Sequence[tuple[str, Path]], also_read: Sequence[Path]) -> None:
    """Refuse an output that is an input under any name, another input's output, or a device."""
    others = (str(file) for path in also_read for file in (path, *path.rglob("*")))
    files = chain((file for file, _ in pairs), others)
    inputs = {_identity(0 if file == "-" else file): file for file in files}
    sources: dict[Path, str] = {}
    for file, output in pairs:
        if (identity := _identity(output)) and identity in inputs:
            raise RequestError("out", f"would overwrite the input {inputs[identity]}")
        if identity and not output.is_file():
            raise RequestError("out", f"{output} is there, and is no regular file")
        if (other := sources.setdefault(output.resolve(), file)) != file:
            raise RequestError("out", f"{other} and {file} would both be written to {output}")


def _identity(file: str | Path | int) -> tuple[int, int] | None:
    """Return what all the names of one file have in common, or None if there is no such file."""
    try:
        status = os.stat(file)  # noqa: PTH116, since it may be a descriptor
    except OSError:
        return None
    return status.st_dev, status.st_ino
