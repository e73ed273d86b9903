"""Measure where the time of a request goes, by doing the same work without HTTP."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from model.options import Options
from model.translator import Translator


def shares(translator: Translator, requests: Sequence[Sequence[str]]) -> dict[str, float]:
    """Return the seconds spent in the graphs, in search around them, and on reading and writing."""
    spent = dict.fromkeys(("graphs", "search", "text"), 0.0)

    def timed(part: str, work: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            began = time.perf_counter()
            result = work(*arguments)
            spent[part] += time.perf_counter() - began
            return result

        return run

    runtime, options = translator.runtime, Options()
    encoder, step = (timed("graphs", graph) for graph in (runtime.run_encoder, runtime.run_step))
    translator = replace(translator, runtime=replace(runtime, run_encoder=encoder, run_step=step))
    for texts in requests:
        plan = timed("text", translator.read)(texts, options)
        found = timed("search", translator.search)(plan.jobs().get(translator, []), options.search)
        timed("text", plan.finish)({translator: found})
    spent["search"] -= spent["graphs"]
    return spent
