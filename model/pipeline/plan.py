"""Take all the texts of a request through the pipeline, and keep their results in order."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from model.decoding.jobs import Hypothesis, Job
from model.errors import RequestError, SizeError
from model.loaded import LoadedModel
from model.options import Options
from model.output.draft import Draft
from model.pipeline.source import SourceText
from model.pipeline.tasks import PairTask, Task, TextTask
from model.pipeline.writing import write_result
from model.results import Result
from model.routing.route import Route
from model.text.document import Sentence
from model.text.glossary import check_growth
from model.text.spans import Span

_TEXT_FIELDS = "text", "source_text", "target_text"


class _Assignment(NamedTuple):
    """A job, and the sentence that its hypotheses belong to."""

    task_index: int
    sentence_index: int
    job: Job


class Plan:
    """A request that has been read, and waits for its jobs to be run.

    Give each model its `jobs()`, and pass what they find to `finish`. `run` does both.
    """

    def __init__(
        self, tasks: Sequence[Task], options: Options, spans: Sequence[Span] | None = None
    ) -> None:
        self._tasks, self._options, self._spans = tasks, options, spans
        self._assignments: dict[LoadedModel, list[_Assignment]] = defaultdict(list)
        for task_index, task in enumerate(tasks):
            for index, job in task.jobs().items():
                self._assignments[task.route.model].append(_Assignment(task_index, index, job))

    @classmethod
    def for_texts(
        cls,
        texts: Sequence[str],
        route: Callable[[str], Route],
        options: Options,
        max_sentences: int | None = None,
    ) -> "Plan":
        """Parse, route and read texts to translate. `route` is given each one's plain text.

        Reading stops early if the texts have more than `max_sentences` between them.
        """
        tasks, total, added, characters = [], 0, 0, sum(map(len, texts))
        stop_after = max_sentences + 1 if max_sentences else None
        for index, text in enumerate(texts):
            position = index if len(texts) > 1 else None
            with _errors_at(position):
                source = SourceText.parse(text, options, route)
                task = TextTask.read(source, route(source.plain), options, stop_after)
            total += (sentences := len(task.document.sentences))
            if max_sentences and total > max_sentences:
                at_fault = position if sentences > max_sentences else None
                raise SizeError("text", max_sentences, "sentences", index=at_fault)
            check_growth(added := added + task.added_by_glossary, characters)
            tasks.append(task)
        return cls(tasks, options)

    @classmethod
    def for_pairs(
        cls,
        pairs: Sequence[tuple[str, str]],
        route: Callable[[tuple[str, str]], Route],
        options: Options,
        pretokenized: bool = False,
        spans: Sequence[Span] | None = None,
        max_sentences: int | None = None,
    ) -> "Plan":
        """Parse, route and read texts that come with their plain translations.

        `spans` are ranges of the source whose counterparts are wanted. They go with a single pair.
        """
        if spans is not None and len(pairs) != 1:
            raise RequestError("spans", "go with a single source_text")
        tasks, total = [], 0
        for index, (text, target) in enumerate(pairs):
            with _errors_at(index if len(pairs) > 1 else None):
                source = SourceText.parse(text, options)
                chosen = route((source.plain, target))
                if source.markup:
                    markup = source.markup.between(chosen.source, chosen.target)
                    source = replace(source, markup=markup)
                tasks.append(PairTask.read(source, target, chosen, pretokenized, max_sentences))
            total += tasks[-1].sentence_count
            if max_sentences and total > max_sentences:
                raise SizeError("source_text", max_sentences, "sentences")
        return cls(tasks, options, spans)

    def sentences(self) -> Iterator[Sentence]:
        """Yield the sentences that were read from the texts to translate."""
        for task in self._tasks:
            if isinstance(task, TextTask):
                yield from task.document.sentences

    def jobs(self) -> dict[LoadedModel, list[Job]]:
        """Return the jobs for each model that has any."""
        return {
            model: [assignment.job for assignment in assignments]
            for model, assignments in self._assignments.items()
        }

    def finish(self, found: Mapping[LoadedModel, Sequence[list[Hypothesis]]]) -> list[Result]:
        """Return a result for each text. `found` has the hypotheses for each of `jobs()`."""
        return [*map(self._result, self._tasks, self.drafts(found))]

    def drafts(self, found: Mapping[LoadedModel, Sequence[list[Hypothesis]]]) -> Iterator[Draft]:
        """Yield each text's translation as it is before the checks, and without its markup."""
        by_task: list[dict[int, list[Hypothesis]]] = [{} for _ in self._tasks]
        for model, assignments in self._assignments.items():
            for assignment, hypotheses in zip(assignments, found[model], strict=True):
                by_task[assignment.task_index][assignment.sentence_index] = hypotheses
        for task, by_sentence in zip(self._tasks, by_task, strict=True):
            yield task.draft(by_sentence)

    def _result(self, task: Task, draft: Draft) -> Result:
        formality = None
        if isinstance(task, TextTask) and not task.route.copies:
            formality = task.document.formality
        return write_result(draft, task.source, task.route, self._options, formality, self._spans)

    def run(self, threads: int = 1) -> list[Result]:
        """Run the jobs here and finish, for a caller that has the models to itself."""
        search = self._options.search
        return self.finish(
            {model: model.search(jobs, search, threads) for model, jobs in self.jobs().items()}
        )


@contextmanager
def _errors_at(index: int | None) -> Iterator[None]:
    """Give an error about a text the index of that text."""
    try:
        yield
    except RequestError as error:
        if error.field in _TEXT_FIELDS:
            error.index = index
        raise
