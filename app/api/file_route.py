"""`POST /translate/file`: answer with the translated file, or with a stream that shows the work."""

import base64
import json
import logging
from collections.abc import AsyncIterator, Iterable, Mapping
from dataclasses import replace
from itertools import islice

from fastapi import Request, Response

from app.api.compat import without_unset
from app.api.schemas import FileRequest
from app.engine.files import FileJob
from app.engine.service import Service
from app.http.body import read_upload
from app.http.forms import parse_json
from app.http.middleware import memory_of
from app.http.problems import as_problem
from app.http.replies import Stream, download_headers
from app.http.validation import validate
from app.offload import LENGTHY, offload
from model.errors import LuongError
from model.files.registry import translated_name
from model.files.report import NotableSentence, Report
from model.text.glossary import MAX_TERMS

EVENTS_TYPE = "application/x-ndjson"
"""A caller that accepts this gets one JSON object a line."""
COUNT_HEADERS = {
    "source": "X-Source-Language",
    "target": "X-Target-Language",
    "sentences": "X-Sentences",
    "doubtful": "X-Doubtful-Sentences",
    "from_memory": "X-Memory-Sentences",
}
"""Where a plain reply has what the last event of a stream has."""

_DATA_BYTES = 3 * 2**14
"""How much of the file one event has. As base64 it is 64 KiB."""
_SENTENCES_AT_ONCE = 200
_STREAM_HEADERS = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}  # For nginx.

log = logging.getLogger(__name__)


async def answer_file(service: Service, request: Request) -> Response:
    job = await _read_job(service, request)
    await job.open()
    if EVENTS_TYPE in request.headers.get("accept", ""):
        return Stream(_events_or_error(job), headers=_STREAM_HEADERS, media_type=EVENTS_TYPE)
    data = await job.finish()
    headers = {COUNT_HEADERS[key]: str(value) for key, value in (await _summary(job)).items()}
    return Response(data, headers=download_headers(job.format.media_type, _name(job)) | headers)


async def _read_job(service: Service, request: Request) -> FileJob:
    fields, file = await read_upload(request)
    if isinstance(terms := fields.get("glossary"), str) and terms:
        # Twice the limit, so that a glossary which is a little too long gets its own message.
        fields["glossary"] = parse_json(terms.encode(), 2 * MAX_TERMS, "glossary")
    body, memory = validate(without_unset(fields), FileRequest, strict=False), memory_of(request)
    options = body.options(await service.index_glossary(body.glossary, memory))
    file = replace(file, encoding=body.encoding)
    return FileJob(service, file, body.format, body.languages, options, memory)


async def _events_or_error(job: FileJob) -> AsyncIterator[bytes]:
    """Yield the events. The status has been sent by then, so a failure is an event too."""
    try:
        async for lines in _events(job):
            yield lines
    except Exception as error:
        if not isinstance(error, LuongError):
            log.exception("a file failed")
        yield _event("error", as_problem(error).model_dump(exclude={"type"}, exclude_none=True))


async def _events(job: FileJob) -> AsyncIterator[bytes]:
    yield _progress(job)
    while await job.advance():
        yield _progress(job)
    sentences = job.translation.notable_sentences()
    while lines := await offload(LENGTHY, lambda: _lines(islice(sentences, _SENTENCES_AT_ONCE))):
        yield lines
    data = await job.finish()
    for start in range(0, len(data), _DATA_BYTES):
        yield _event(
            "data", {"base64": base64.b64encode(data[start : start + _DATA_BYTES]).decode()}
        )
    file = {"name": _name(job), "media_type": job.format.media_type}
    yield _event("done", file | await _summary(job))


def _progress(job: FileJob) -> bytes:
    translation = job.translation
    counts = {"done": translation.characters_done, "total": translation.characters}
    return _event("progress", counts | _direction(job))


def _lines(sentences: Iterable[NotableSentence]) -> bytes:
    fields = (
        {
            "location": sentence.location,
            "source_text": sentence.source,
            "text": sentence.translation,
            "confidence": sentence.confidence,
            "origin": sentence.origin,
            "doubtful": sentence.doubtful,
            "warnings": sentence.warnings,
        }
        for sentence in sentences
    )
    return b"".join(_event("sentence", each) for each in fields)


async def _summary(job: FileJob) -> dict[str, str | int]:
    report = await offload(LENGTHY, lambda: job.translation.report(Report(max_doubts=0)))
    return {
        **_direction(job),
        "sentences": report.sentences,
        "doubtful": report.doubtful,
        "from_memory": report.from_memory,
    }


def _direction(job: FileJob) -> dict[str, str]:
    return {"source": job.translation.direction.source, "target": job.translation.direction.target}


def _name(job: FileJob) -> str:
    return translated_name(str(job.name), job.translation.direction.target)


def _event(kind: str, fields: Mapping[str, object]) -> bytes:
    return json.dumps({"type": kind, **fields}).encode() + b"\n"
