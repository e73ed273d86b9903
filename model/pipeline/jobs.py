"""Make the job that the network runs for a sentence."""

from dataclasses import replace

from model.checks.suspicion import FaultCounter
from model.decoding.jobs import Job
from model.routing.route import Route
from model.text.annotations.formality import Formality
from model.text.annotations.markers import plain_positions
from model.text.annotations.source import annotate
from model.text.document import Sentence

_MAX_LENGTH_RATIO, _MAX_LENGTH_EXTRA = 2, 8
"""A translation may have this many times its source's pieces, and this many more.

Set by judgement. They bound the time that a hypothesis which never ends can take.
"""


def sentence_job(sentence: Sentence, formality: Formality | None, route: Route) -> Job:
    """Return the job for a sentence, with its hints and its formality marker added.

    If it has names, or glossary terms as hints, the job has a fallback with slots for them.
    """
    vocabulary = route.model.vocabulary
    hints = vocabulary.hinter.find(sentence.tokens) if vocabulary.hinter else ()
    source = annotate(sentence.pieces, hints, formality, vocabulary)
    plain = plain_positions(source)
    max_length = _MAX_LENGTH_RATIO * len(plain) + _MAX_LENGTH_EXTRA
    job = Job(
        source, max_length, plain=plain, formality=formality, faults=FaultCounter(sentence, route)
    )
    if not sentence.fallback:
        return job
    fallback = replace(sentence_job(sentence.fallback, formality, route), is_fallback=True)
    return replace(job, terms=sentence.terms, names=sentence.names, fallback=fallback)
