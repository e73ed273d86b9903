"""DeepL's routes for documents: upload a file, poll its status, and fetch it once."""

import asyncio
import secrets
from dataclasses import replace
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from app.api.compat import ForeignRequest
from app.api.deepl import LanguagesAndFormality, check_key, known_fields, with_formality_advice
from app.engine.documents import Documents
from app.engine.files import FileJob
from app.engine.service import Service
from app.http.body import read_any, read_upload
from app.http.keys import KeyCheck, Keys
from app.http.middleware import memory_of
from app.http.replies import download_headers
from app.http.validation import validate
from app.spool import Entry, Status
from model.errors import RequestError
from model.files.registry import SUFFIXES
from model.routing.route import UNKNOWN

_UPLOAD_WAIT_SECONDS = 2.0
"""How long an upload waits for its job. Clients poll at once and then every five seconds, so a
small file is spared those. Their time-out is ten seconds."""


class _Upload(LanguagesAndFormality):
    filename: str | None = None
    output_format: str | None = None


class _Handle(ForeignRequest):
    document_key: str


def make_router(service: Service, documents: Documents, keys: Keys) -> APIRouter:
    router = APIRouter(prefix="/v2/document", include_in_schema=False)

    def entry_of(document_id: str, document_key: str, key: KeyCheck) -> Entry:
        """Return a document's entry. It takes all three to find it."""
        return documents.spool.entry(repr(("deepl", document_id, document_key, key.accepted)))

    async def find(request: Request) -> tuple[Entry, Status]:
        key = check_key(request, keys)
        handle = validate(known_fields(await read_any(request, 0, key)), _Handle)
        entry = entry_of(request.path_params["document_id"], handle.document_key, key)
        if not (status := await asyncio.to_thread(entry.read_status)):
            raise HTTPException(404, "Document not found")
        return entry, status

    @router.post("")
    async def upload(request: Request) -> dict[str, str]:
        key = check_key(request, keys)
        fields, file = await read_upload(request, key)
        body = validate(known_fields(fields), _Upload)
        file = replace(file, name=body.filename or file.name)
        job = FileJob(service, file, None, body.languages, body.options(), memory_of(request))
        _check_output_format(job, body.output_format)
        handle = secrets.token_hex(16).upper(), secrets.token_hex(32).upper()
        entry = entry_of(*handle, key)
        with with_formality_advice(body):
            await documents.start(job, entry, _check_direction, _UPLOAD_WAIT_SECONDS)
        return {"document_id": handle[0], "document_key": handle[1]}

    @router.post("/{document_id}")
    async def poll(request: Request) -> dict[str, Any]:
        _, status = await find(request)
        reply = {
            "document_id": request.path_params["document_id"],
            "status": status.state,
            "seconds_remaining": status.seconds_remaining,
            "billed_characters": status.characters if status.state == "done" else None,
            "error_message": status.error,  # Clients read this one, and DeepL's docs the next.
            "message": status.error,
        }
        return {name: value for name, value in reply.items() if value is not None}

    @router.post("/{document_id}/result")
    async def download(request: Request) -> Response:
        entry, status = await find(request)
        if status.error:
            raise HTTPException(400, f"the document was not translated: {status.error}")
        if status.state != "done":
            raise HTTPException(503, "the document is not ready")
        headers = download_headers(status.media_type)
        return FileResponse(entry.file, headers=headers, background=BackgroundTask(entry.remove))

    return router


def _check_output_format(job: FileJob, asked: str | None) -> None:
    """Refuse to convert. Another suffix of one format, as `html` for `htm`, is no conversion."""
    suffix = f".{asked}".lower()
    if asked and suffix != job.name.suffix.lower() and SUFFIXES.get(suffix) is not job.format:
        raise RequestError("output_format", "must be the file's own format")


def _check_direction(job: FileJob) -> None:
    """Refuse a file that would come back as it is, since the protocol cannot say so otherwise."""
    direction = job.translation.direction
    if direction.source == UNKNOWN:
        raise RequestError("file", "is in a language that no model reads")
    if direction.source == direction.target:
        raise RequestError("target", "Source and target language are equal.")
