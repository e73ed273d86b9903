"""Replies that carry a user's file."""

from urllib.parse import quote

from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send


def download_headers(media_type: str, name: str | None = None) -> dict[str, str]:
    """Return the headers for a file that a browser must save, and neither run nor cache.

    The type names no charset, since a file keeps the encoding that it came in.
    """
    disposition = "attachment"
    if name:
        escaped = quote(name)
        disposition += (
            f'; filename="{name}"' if escaped == name else f"; filename*=utf-8''{escaped}"
        )
    return {
        "Content-Type": media_type,
        "Content-Disposition": disposition,
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-store",
    }


class Stream(StreamingResponse):
    """A streamed reply that leaves it to `RequestMiddleware` to notice that the caller has gone.

    Starlette would cancel it over and over, so it could not wait for a thread that is under way.
    """

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.stream_response(send)
