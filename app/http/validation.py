"""Validate a request's fields. When a caller guesses a name wrongly, the error gives ours."""

import json
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from model.errors import RequestError

_FAULTS_SHOWN, _NAME_SHOWN = 5, 64
"""The most faults that an error lists, and the most characters of a name that it repeats."""
_OUR_NAMES = {
    **dict.fromkeys(("q", "texts", "input", "inputs"), "text"),
    **dict.fromkeys(("source_lang", "source_language", "from", "src"), "source"),
    **dict.fromkeys(("target_lang", "target_language", "to", "tgt"), "target"),
    **dict.fromkeys(("beam", "num_beams"), "beam_size"),
    **dict.fromkeys(("alternatives", "nbest"), "n_best"),
    **dict.fromkeys(("align", "alignments"), "alignment"),
    **dict.fromkeys(("translation", "translated_text"), "target_text"),
}
"""What other services call our fields."""

Body = TypeVar("Body", bound=BaseModel)


def validate(fields: Mapping[str, Any], shape: type[Body], *, strict: bool | None = None) -> Body:
    """Return the fields as a `shape`, or raise a `RequestError` for the first that is at fault.

    Without `strict`, `"1"` will do for a number or a boolean, as it must in a form.
    """
    # An unknown name first: it is usually why another field is missing.
    unknown = next((name for name in fields if name not in shape.model_fields), None)
    if unknown is not None:
        if (ours := _OUR_NAMES.get(unknown)) in shape.model_fields:
            raise RequestError(unknown, f"unknown field; here it is called {json.dumps(ours)}")
        known = ", ".join(sorted(shape.model_fields))
        raise RequestError(unknown[:_NAME_SHOWN], f"unknown field (the fields are {known})")
    try:
        return shape.model_validate(fields, strict=strict)
    except ValidationError as error:
        first, *others = error.errors(include_url=False, include_input=False)[:_FAULTS_SHOWN]
    message = _explain(first) + "".join(f"; {_field(f)}: {_explain(f)}" for f in others)
    limit = first.get("ctx", {}).get("le")
    match first["loc"]:
        case str(field), int(index):
            raise RequestError(field, message, limit, index=index)
    raise RequestError(_field(first), message, limit)


def _field(fault: ErrorDetails) -> str:
    """Return the path to what is at fault, such as `text[2]` or `glossary[bench]`."""
    name, *indices = (str(part)[:_NAME_SHOWN] for part in fault["loc"] or ["body"])
    return name + "".join(f"[{index}]" for index in indices)


def _explain(fault: ErrorDetails) -> str:
    return fault["msg"][0].lower() + fault["msg"][1:]
