"""Every error as an RFC 9457 problem document. Statuses are chosen here and nowhere else."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from app.schemas import Problem
from model.errors import AccessError, BusyError, RequestError, SizeError

MEDIA_TYPE = "application/problem+json"


def problem(
    status: int,
    detail: str,
    *,
    field: str | None = None,
    limit: int | None = None,
    headers: Mapping[str, str] | None = None,
) -> Response:
    body = Problem(
        title=HTTPStatus(status).phrase, status=status, detail=detail, field=field, limit=limit
    )
    return Response(body.model_dump_json(exclude_none=True), status, headers, MEDIA_TYPE)


async def _answer(request: Request, error: Exception) -> Response:
    match error:
        case RequestError():
            status = 413 if isinstance(error, SizeError) else 422
            return problem(status, f"{error.field}: {error}", field=error.field, limit=error.limit)
        case AccessError():
            return problem(401, str(error), headers={"WWW-Authenticate": "Bearer"})
        case BusyError():
            return problem(429, str(error), headers={"Retry-After": "5"})
        case HTTPException(status_code=404):
            return problem(
                404, "no such route; translate with POST /translate, and see /docs for the rest"
            )
        case HTTPException(status_code=405, headers={"Allow": allowed}):
            return problem(405, f"this route takes {allowed}", headers=error.headers)
        case HTTPException():
            return problem(error.status_code, error.detail, headers=error.headers)
        case ClientDisconnect():
            return problem(400, "the connection closed before the body was complete")
    return problem(500, "the service failed on this request; its log has the cause")


def install_problems(app: FastAPI) -> None:
    for kind in (RequestError, AccessError, BusyError, HTTPException, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _answer)
