"""A bundle that has been loaded into memory, and can search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from model.bundle import Bundle, Manifest, RuntimeName
from model.decoding.beam import PRUNING, Pruning
from model.decoding.jobs import Hypothesis, Job
from model.decoding.options import SearchOptions
from model.decoding.runtimes import load_runtime
from model.decoding.runtimes.base import Runtime
from model.decoding.search import Search, search_all
from model.shortlist import ShortlistTables
from model.text.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class LoadedModel:
    """One direction's vocabulary and graphs. It is equal only to itself, so it can be a key."""

    manifest: Manifest
    version: str
    vocabulary: Vocabulary
    runtime: Runtime
    pruning: Pruning = PRUNING
    shortlist: ShortlistTables | None = None
    """The tables of which pieces translate which, if the bundle has them."""

    @classmethod
    def load(cls, bundle: Bundle, runtime: RuntimeName = "onnx") -> Self:
        graphs = load_runtime(bundle, runtime)
        return cls(
            bundle.manifest, bundle.version, bundle.vocabulary(), graphs, PRUNING, bundle.shortlist
        )

    def start_search(self) -> Search[Any]:
        """Return an empty search, for a caller that adds jobs as they come."""
        return Search(self.runtime, self.vocabulary, self.pruning)

    def search(
        self, jobs: Sequence[Job], options: SearchOptions, threads: int = 1
    ) -> list[list[Hypothesis]]:
        """Return each job's hypotheses, best first. A job with a target gets that one alone."""
        return search_all(self.start_search, jobs, options, threads)
