"""Where the time of a request goes, from the same work done without HTTP."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from model.jobs import Hypothesis
from model.options import Options
from model.translator import BATCH_COST, Translator


def shares(translator: Translator, requests: Sequence[Sequence[str]]) -> Counter[str]:
    """Seconds in the graphs, in search around them, and in reading and writing text."""
    spent: Counter[str] = Counter()

    def timed(part: str, work: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            began = time.perf_counter()
            result = work(*arguments)
            spent[part] += time.perf_counter() - began  # type: ignore[assignment]
            return result

        return run

    runtime, options = translator.runtime, Options()
    encoder, step = (timed("graphs", graph) for graph in (runtime.run_encoder, runtime.run_step))
    translator = replace(translator, runtime=replace(runtime, run_encoder=encoder, run_step=step))
    for texts in requests:
        documents = timed("text", translator.read)(texts, options)
        jobs = translator.jobs(documents)
        found: dict[int, list[Hypothesis]] = {}
        for batch in options.search.batches(jobs, BATCH_COST):
            results = timed("search", translator.search)([jobs[n] for n in batch], options.search)
            found |= dict(zip(batch, results, strict=True))
        timed("text", translator.write)(documents, [found[n] for n in range(len(jobs))], options)
    spent["search"] -= spent["graphs"]
    return spent
