"""Check a sentence's best hypothesis against what was asked for, and say how to search again.

The model does not always obey a formality marker or a glossary's hints, or keep a name. A second
search covers that, and costs time only for the sentences that need it.
"""

from collections.abc import Sequence
from dataclasses import replace

from model.decoding.jobs import Hypothesis, Job
from model.text.annotations.formality import wrong_pronouns
from model.text.annotations.markers import without_annotations
from model.text.inflection import has_name, has_term
from model.text.tokens import tokenize
from model.text.vocabulary import Vocabulary

MAX_RETRIES = 6
"""One for the glossary and the names, and one for each pronoun that the model turns to next."""


def job_to_retry(job: Job, best: Hypothesis, vocabulary: Vocabulary) -> Job | None:
    """Return the job to search instead, or None if `best` will do."""
    if job.fallback:
        words = tokenize(vocabulary.decode(best.pieces))
        has_terms = all(has_term(words, term) for term in job.terms)
        if not (has_terms and all(has_name(words, name) for name in job.names)):
            return job.fallback
    if offending := _wrong_pronouns(job, best, vocabulary):
        return replace(job, banned=job.banned | offending)
    return None


def _wrong_pronouns(job: Job, hypothesis: Hypothesis, vocabulary: Vocabulary) -> set[int]:
    """Return the longest piece of each pronoun that has the other formality than the job.

    A word that the source has too is no pronoun, as in `Cirque du Soleil`.
    """
    if not job.formality:
        return set()
    source = vocabulary.decode(without_annotations(job.source))
    written = wrong_pronouns(vocabulary.decode(hypothesis.pieces), source, job.formality)
    return {_longest(vocabulary.encode(tokenize(word), {})[0], vocabulary) for word in written}


def _longest(pieces: Sequence[int], vocabulary: Vocabulary) -> int:
    return max(pieces, key=lambda piece: len(vocabulary.surfaces[piece]))
