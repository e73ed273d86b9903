"""What a caller can ask of a translation."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from model.decoding.jobs import Job
from model.errors import RequestError
from model.markup import TagRules
from model.text.annotations.formality import Formality
from model.text.glossary import Glossary

MAX_BEAM_SIZE = 12
_STEP = 270
"""A step costs, however small its batch, as much as this many pieces of padding in it."""

Format = Literal["text", "html", "xml"]
Numbers = Literal["keep", "localize"]
OffsetUnit = Literal["codepoint", "utf16"]


@dataclass(frozen=True)
class SearchOptions:
    """The part of the options that the network sees. Jobs may share a batch if it is equal."""

    beam_size: int
    traced: bool = False
    """Whether hypotheses come with their attention."""
    linked: bool = False
    """Whether they come with what word links are made from."""
    alternatives: int = 0
    """How many runners-up are wanted."""
    marked_up: bool = False
    """Whether those need links as well, for their tags."""

    @property
    def breadth(self) -> int:
        """Roughly its time for a piece. Alternatives take a second search, and a wider one."""
        return max(self.beam_size, 2) * (3 if self.alternatives else 1)

    def cost(self, job: Job) -> int:
        """Roughly its memory: a hypothesis's row of the output layer is worth 32 source pieces."""
        if job.target:
            return 2 * (max(len(job.source), len(job.target)) + 32)
        return (len(job.source) + 32) * max(self.beam_size, 2)

    def batches(self, jobs: Sequence[Job], budget: int) -> list[list[int]]:
        """The indices of `jobs`, longest first, cut where padding would cost more than a batch."""
        batches: list[list[int]] = []
        widest, left = 0, sum(len(job.source) for job in jobs)
        for index in sorted(range(len(jobs)), key=lambda index: -self.cost(jobs[index])):
            length = len(jobs[index].source)
            room = budget // self.cost(jobs[batches[-1][0]]) - len(batches[-1]) if batches else 0
            if room <= 0 or min(left, room * length) * (widest - length) > _STEP * length:
                batches.append([])
                widest = length
            batches[-1].append(index)
            left -= length
        return batches


@dataclass(frozen=True)
class Options:
    beam_size: int = 4
    n_best: int = 1
    alignment: bool = False
    attention: bool = False
    offset_unit: OffsetUnit = "codepoint"
    format: Format = "text"
    tags: TagRules = field(default_factory=TagRules)
    numbers: Numbers = "keep"
    glossary: Glossary | None = None
    formality: Formality | None = None
    """If absent, a model that knows the two forms chooses one for each text."""
    formality_optional: bool = False
    """Whether a model that does not know them ignores `formality`, where it would refuse it."""
    split_sentences: bool = True
    """If not, only line breaks and the limits end a sentence."""

    def __post_init__(self) -> None:
        if not 1 <= self.beam_size <= MAX_BEAM_SIZE:
            raise RequestError("beam_size", f"must be from 1 to {MAX_BEAM_SIZE}", MAX_BEAM_SIZE)
        if not 1 <= self.n_best <= self.beam_size:
            raise RequestError(
                "n_best",
                f"must be from 1 to the beam size, which is {self.beam_size}",
                self.beam_size,
            )

    @property
    def search(self) -> SearchOptions:
        marked_up = self.format != "text"
        linked = self.alignment or marked_up
        return SearchOptions(self.beam_size, self.attention, linked, self.n_best - 1, marked_up)
