"""What the requests of the foreign protocols, DeepL's and LibreTranslate's, have in common."""

from collections.abc import Container
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from app.http.forms import Fields

LanguageCode = Annotated[str, Field(max_length=64)]


class ForeignRequest(BaseModel):
    """A foreign protocol's request. An unknown field is refused, since it cannot be honoured.

    Types are not strict, because a form has only strings.
    """

    model_config = ConfigDict(extra="forbid")


def without_unset(fields: Fields, texts: Container[str] = ()) -> Fields:
    """Drop the options that clients send unset, as null, `""` or `[]`. `texts` may be empty."""
    return {
        name: value
        for name, value in fields.items()
        if name in texts or value not in (None, "", [])
    }
