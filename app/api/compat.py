"""What the foreign protocols' requests have in common."""

from collections.abc import Container
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from app.http.forms import Fields

Code = Annotated[str, Field(max_length=64)]


class Foreign(BaseModel):
    """Not strict, since a form has only strings. What we do not know, we cannot honour."""

    model_config = ConfigDict(extra="forbid")


def filled(fields: Fields, texts: Container[str] = ()) -> Fields:
    """Clients send an option that is not set as null, `""` or `[]`. Only `texts` may be empty."""
    return {
        name: value
        for name, value in fields.items()
        if name in texts or value not in (None, "", [])
    }
