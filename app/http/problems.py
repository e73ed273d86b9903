"""Every error as an RFC 9457 problem document or, on a foreign protocol's routes, in its shape."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Match

from app.api.schemas import Problem
from model.errors import AccessError, BusyError, RequestError, SizeError

MEDIA_TYPE = "application/problem+json"
_METHODS = "GET", "HEAD", "POST"
_USAGE = "translate with POST /translate, and see /docs for the rest"


@dataclass(frozen=True)
class Dialect:
    """How a foreign protocol says that something went wrong."""

    prefixes: tuple[str, ...]
    key: str
    """Of the message, in the JSON object."""
    status: Callable[[Exception, int], int]
    """From an error and the status that we would give it."""
    names: Mapping[str, str]
    """What it calls our fields."""
    usage: str

    def covers(self, path: str) -> bool:
        return any(f"{path}/".startswith(f"{prefix}/") for prefix in self.prefixes)


def install_problems(app: FastAPI, dialects: Sequence[Dialect]) -> None:
    for kind in (RequestError, AccessError, BusyError, HTTPException, ClientDisconnect, Exception):
        app.add_exception_handler(kind, partial(_answer, dialects))


async def _answer(dialects: Sequence[Dialect], request: Request, error: Exception) -> Response:
    path = request.scope["path"].removeprefix(request.scope["root_path"])
    dialect = next((dialect for dialect in dialects if dialect.covers(path)), None)
    status, detail, headers = _explain(request, error, dialect.usage if dialect else _USAGE)
    field, limit = None, None
    if isinstance(error, RequestError):
        name, bracket, index = error.field.partition("[")
        field = (dialect.names.get(name, name) if dialect else name) + bracket + index
        detail, limit = f"{field}: {detail}", error.limit
    if dialect:
        return JSONResponse({dialect.key: detail}, dialect.status(error, status), headers)
    if status == 401:
        headers = {"WWW-Authenticate": "Bearer"}
    title = HTTPStatus(status).phrase
    body = Problem(title=title, status=status, detail=detail, field=field, limit=limit)
    return Response(body.model_dump_json(exclude_none=True), status, headers, MEDIA_TYPE)


def _explain(
    request: Request, error: Exception, usage: str
) -> tuple[int, str, Mapping[str, str] | None]:
    match error:
        case RequestError():
            return 413 if isinstance(error, SizeError) else 422, str(error), None
        case AccessError():
            return 401, str(error), None
        case BusyError():
            return 429, str(error), {"Retry-After": str(error.retry_after)}
        case HTTPException(status_code=404):
            return 404, f"no such route; {usage}", None
        case HTTPException(status_code=405):
            allowed = ", ".join(method for method in _METHODS if _takes(request, method))
            return 405, f"this route takes {allowed}", {"Allow": allowed}
        case HTTPException():
            return error.status_code, error.detail, error.headers
        case ClientDisconnect():
            return 400, "the connection closed before the body was complete", None
    return 500, "the service failed on this request; its log has the cause", None


def _takes(request: Request, method: str) -> bool:
    """The router itself names the methods of only the first route with that path."""
    scope = {**request.scope, "method": method}
    return any(route.matches(scope)[0] is Match.FULL for route in request.app.routes)
