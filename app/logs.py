"""The service's log: one JSON object a line on standard error, never with a user's text."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
"""The id of the request being handled, which is added to every line logged meanwhile."""


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage().strip(),
            "process": record.process,
            "request_id": request_id.get(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # Log the type and the stack, but not the message, which may quote a user's text.
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = type(error).__name__
            line["stack"] = [f"{each.filename}:{each.lineno} in {each.name}" for each in frames]
        return json.dumps({key: value for key, value in line.items() if value is not None})


def log_as_json() -> None:
    """Send this process's log records and warnings to standard error as JSON."""
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter())
    logging.basicConfig(handlers=[handler], force=True)
    logging.getLogger("app").setLevel(logging.INFO)
    logging.captureWarnings(True)
