"""What a caller can ask of a translation."""

from dataclasses import dataclass, field
from typing import Literal

from model.decoding.options import SearchOptions
from model.errors import RequestError
from model.markup import TagRules
from model.text.annotations.formality import Formality
from model.text.glossary import Glossary

MAX_BEAM_SIZE = 12
"""Set by judgement. It bounds the time and the memory that one sentence can take."""

Format = Literal["text", "html", "xml", "markdown"]
Numbers = Literal["keep", "localize"]
OffsetUnit = Literal["codepoint", "utf16"]


@dataclass(frozen=True)
class Options:
    """A request's options, with the defaults that every route and command uses."""

    beam_size: int = 4
    n_best: int = 1
    """How many translations to return, counting the best."""
    alignment: bool = False
    attention: bool = False
    offset_unit: OffsetUnit = "codepoint"
    format: Format = "text"
    tags: TagRules = field(default_factory=TagRules)
    """Which elements of the markup to leave untranslated, and which end a sentence."""
    numbers: Numbers | None = None
    """If None, numbers are localised where the separators of both languages are known."""
    glossary: Glossary | None = None
    formality: Formality | None = None
    """The form of address. If None, a model that knows the two chooses one for each text."""
    formality_optional: bool = False
    """Whether a model that does not know them ignores `formality` instead of refusing it."""
    split_sentences: bool = True
    """If False, only line breaks and the limits on length end a sentence."""
    join_lines: bool = True
    """Whether hard-wrapped lines are read as whole sentences. If False, each line stands alone."""

    def __post_init__(self) -> None:
        if not 1 <= self.beam_size <= MAX_BEAM_SIZE:
            raise RequestError("beam_size", f"must be from 1 to {MAX_BEAM_SIZE}", MAX_BEAM_SIZE)
        if not 1 <= self.n_best <= self.beam_size:
            raise RequestError(
                "n_best",
                f"must be from 1 to the beam size, which is {self.beam_size}",
                self.beam_size,
            )

    @property
    def search(self) -> SearchOptions:
        """The part that the network sees. Markup needs links, since they place its tags."""
        has_markup = self.format != "text"
        return SearchOptions(
            beam_size=self.beam_size,
            return_attention=self.attention,
            return_links=self.alignment or has_markup,
            num_alternatives=self.n_best - 1,
            link_alternatives=has_markup,
        )
