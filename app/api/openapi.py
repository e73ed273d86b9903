"""Parts of the OpenAPI document. Our routes read their own fields, so FastAPI cannot infer them."""

from typing import Any

from pydantic import BaseModel

from app.http.problems import MEDIA_TYPE, Problem

PROBLEM = {"content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}}

_Responses = dict[int | str, dict[str, Any]]
_REFUSALS = {
    400: "The request cannot be parsed.",
    401: "The API key is missing or wrong.",
    413: "The request is over a limit.",
    415: "The body has the wrong content type.",
    422: "A field cannot be honoured.",
    429: "Too much text is waiting.",
}


def refusals(keyed: bool) -> _Responses:
    """Describe the error replies of a route, with 401 only if the service has keys."""
    return {
        status: {"description": description, **PROBLEM}
        for status, description in _REFUSALS.items()
        if keyed or status != 401
    }


def drawing() -> _Responses:
    image = {"image/svg+xml": {"schema": {"type": "string"}}}
    return {200: {"description": "Two rows of words, joined by their links.", "content": image}}


def json_body(*shapes: type[BaseModel]) -> dict[str, Any]:
    schemas = [shape.model_json_schema() for shape in shapes]
    schema = {"oneOf": schemas} if len(schemas) > 1 else schemas[0]
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


def file_form(shape: type[BaseModel]) -> dict[str, Any]:
    """Describe a multipart form with a file and the fields of `shape`.

    The fields default to nothing, or Swagger UI would fill each with a made-up value.
    """
    properties: dict[str, Any] = {"file": {"type": "string", "format": "binary"}}
    for name, field in shape.model_json_schema()["properties"].items():
        schema = field.get("anyOf", [field])[0]
        description = field.get("description", "")
        if schema["type"] == "object":
            schema, description = {"type": "string"}, f"{description} As JSON."
        properties[name] = {"default": ""} | schema | {"description": description}
    form = {"schema": {"type": "object", "required": ["file"], "properties": properties}}
    return {"requestBody": {"required": True, "content": {"multipart/form-data": form}}}


def translated_file(events_type: str) -> _Responses:
    content = {
        "application/octet-stream": {"schema": {"type": "string", "format": "binary"}},
        events_type: {"schema": {"type": "string"}},
    }
    description = "The translated file or, if the caller accepts them, events that end with it."
    return {200: {"description": description, "content": content}}


def query(*shapes: type[BaseModel], example: dict[str, str]) -> dict[str, Any]:
    """Describe the fields of all the shapes as query parameters, each with its simplest type.

    None is required and none has a default, or Swagger UI would send those of every shape at once.
    It fills in the `example`, which is a whole request.
    """
    parameters = {}
    for shape in shapes:
        for name, field in shape.model_json_schema()["properties"].items():
            schema = field.get("anyOf", [field])[0]
            if schema["type"] not in ("object", "array"):
                parameters[name] = {
                    "name": name,
                    "in": "query",
                    "description": field.get("description", ""),
                    "schema": {key: value for key, value in schema.items() if key != "default"},
                }
    for name, value in example.items():
        parameters[name]["example"] = value
    return {"parameters": list(parameters.values())}
