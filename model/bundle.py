"""Open and write bundles. A bundle is one direction's model, as a folder with a manifest.

The manifest describes the model and has a checksum of every other file.
"""

import hashlib
import json
import logging
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from model.architecture import Architecture
from model.errors import BundleError, describe
from model.shortlist import SHORTLIST_FILE, ShortlistTables
from model.system.files import atomically
from model.text.annotations.formality import FORMALITY_FILE
from model.text.annotations.hint_table import HINTS_FILE
from model.text.vocabulary import CASES_FILE, PIECES_FILE, Vocabulary

FORMAT = 2
"""The newest bundle format that is read. Format 1 is the same without `ANNOTATION_FILES`."""
MANIFEST_FILE = "manifest.json"
WEIGHTS_FILE = "weights.safetensors"
CORE_FILES = (PIECES_FILE, CASES_FILE, WEIGHTS_FILE)
"""The files that every bundle has, whichever graphs come with it."""
ANNOTATION_FILES = (HINTS_FILE, FORMALITY_FILE)
"""A bundle has each of these only if its model was trained with hints, or with formality."""
HEAD_FILES = HEAD_RECORD_FILE, HEAD_WEIGHTS_FILE = "head.json", "head.safetensors"
"""The alignment head, which comes with a graph for each runtime. A bundle may have none."""
PRETRAINED = Path(__file__).parent / "pretrained"

RuntimeName = Literal["onnx", "torchscript"]
Precision = Literal["int8", "float32"]
NAME_PATTERN = r"^\w[\w.-]{0,63}$"
Name = Annotated[str, StringConstraints(pattern=NAME_PATTERN)]
"""The name of a model or of one of its files. It cannot be a path out of the folder."""

log = logging.getLogger(__name__)


def graph_files(runtime: RuntimeName) -> tuple[str, str]:
    """Return the file names of the encoder's graph and of the decoder step's."""
    return graph_file("encoder", runtime), graph_file("step", runtime)


def graph_file(graph: Literal["encoder", "step", "head"], runtime: RuntimeName) -> str:
    return f"{graph}.{'pt' if runtime == 'torchscript' else runtime}"


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Score(_Record):
    data: str
    metric: str
    value: float
    signature: str
    """sacreBLEU's signature, so that figures can be compared. For AER, precision and recall."""
    decoding: str


class Credit(_Record):
    corpus: str
    pairs: int
    credit: str


class History(_Record):
    """All the training that went into the weights, earlier stages included."""

    steps: int = 0
    pieces: int = 0
    data: list[Credit] = []


class HeadRecord(_Record):
    teacher: str
    """The aligner that the head was distilled from, directly or through a base model's head."""
    size: int
    channels: int
    threshold: float
    """The weight from which a pair of pieces counts as linked."""


class Manifest(_Record):
    format: int = FORMAT
    name: Name
    source: Name
    target: Name
    architecture: Architecture
    graphs: dict[RuntimeName, Precision] = {}
    scores: list[Score] = []
    training: History = History()
    checksums: dict[Name, str] = {}
    """The SHA-256 of every other file."""


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, model: str | Path) -> "Bundle":
        """Open a folder or a shipped name, and check that every file is as it was written."""
        folder = _locate(model)
        bundle = cls(folder, _read_manifest(folder))
        graphs = [file for runtime in bundle.manifest.graphs for file in graph_files(runtime)]
        if bundle.has_head:
            graphs += *HEAD_FILES, *(graph_file("head", each) for each in bundle.manifest.graphs)
        tables = [file for file in ANNOTATION_FILES if (folder / file).exists()]
        for file in dict.fromkeys([*CORE_FILES, *graphs, *tables, *bundle.manifest.checksums]):
            try:
                intact = _checksum(folder / file) == bundle.manifest.checksums.get(file)
            except OSError as error:
                raise BundleError(f"{folder} is damaged: {file}: {error.strerror}") from error
            if not intact:
                raise BundleError(f"{folder} is damaged: {file} does not match its checksum")
        return bundle

    @property
    def version(self) -> str:
        """A hash of the checksums, so it changes whenever a file that affects results does."""
        checksums = json.dumps(self.manifest.checksums, sort_keys=True)
        return hashlib.sha256(checksums.encode()).hexdigest()[:8]

    @property
    def has_head(self) -> bool:
        return any(file in self.manifest.checksums for file in HEAD_FILES)

    @property
    def has_shortlist(self) -> bool:
        return SHORTLIST_FILE in self.manifest.checksums

    @property
    def has_hints(self) -> bool:
        return HINTS_FILE in self.manifest.checksums

    @property
    def has_formality(self) -> bool:
        return FORMALITY_FILE in self.manifest.checksums

    @cached_property
    def shortlist(self) -> ShortlistTables | None:
        return ShortlistTables.load(self.folder) if self.has_shortlist else None

    def vocabulary(self) -> Vocabulary:
        return Vocabulary.load(self.folder)


def open_all(models: Iterable[str | Path]) -> list[Bundle]:
    """Open shipped names, bundles and folders of bundles, in the order given."""
    locations = [_locate(model) for model in models]
    folders: list[Path] = []
    for location in locations:
        if _looks_like_bundle(location):
            folders.append(location)
            continue
        for inner in sorted(location.glob("[!.]*/")):
            if _looks_like_bundle(inner):
                folders.append(inner)
            else:
                log.warning("%s is left out: it has no %s", inner, MANIFEST_FILE)
    if not folders:
        raise BundleError(
            f"no bundle in {', '.join(map(str, locations))}: a bundle has a {MANIFEST_FILE}"
        )
    return [Bundle.open(folder) for folder in dict.fromkeys(folders)]


def shipped() -> list[Path]:
    return sorted(manifest.parent for manifest in PRETRAINED.glob(f"*/{MANIFEST_FILE}"))


def write_manifest(folder: Path, manifest: Manifest, files: Iterable[str]) -> Bundle:
    """Make a bundle of `files` in `folder`. Until this returns, the folder is not one."""
    checksums = {file: _checksum(folder / file) for file in sorted(files)}
    manifest = manifest.model_copy(update={"checksums": checksums})
    with atomically(folder / MANIFEST_FILE) as draft:
        draft.write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")
    return Bundle(folder, manifest)


def _locate(model: str | Path) -> Path:
    """Return the folder for a path or a shipped name. A local bundle of that name goes first."""
    folder, names = Path(model), [folder.name for folder in shipped()]
    if model in names and not _looks_like_bundle(folder):
        return PRETRAINED / model
    if not folder.is_dir():
        raise BundleError(f"{model} is neither a folder nor a shipped model ({', '.join(names)})")
    return folder


def _looks_like_bundle(folder: Path) -> bool:
    """Return whether the folder has any file of a bundle.

    One that has lost its manifest must be refused as damaged, and not passed over.
    """
    return any((folder / file).exists() for file in (MANIFEST_FILE, *CORE_FILES))


def _read_manifest(folder: Path) -> Manifest:
    try:
        fields = json.loads((folder / MANIFEST_FILE).read_bytes())
        # Before anything else is checked: a newer format may have changed all the rest.
        version = fields.get("format") if isinstance(fields, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise BundleError(
                f"{folder} has bundle format {version}, and this luong reads up to format "
                f"{FORMAT}; upgrade luong"
            )
        return Manifest.model_validate(fields)
    except OSError as error:
        raise BundleError(f"{folder} is not a bundle: {MANIFEST_FILE}: {error.strerror}") from error
    except ValidationError as error:
        raise BundleError(f"{folder} is damaged: {MANIFEST_FILE}: {describe(error)}") from error
    except (ValueError, RecursionError) as error:
        raise BundleError(f"{folder} is damaged: {MANIFEST_FILE} is not JSON: {error}") from error


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
