"""Where one text goes."""

from dataclasses import dataclass

from model.loaded import LoadedModel


@dataclass(frozen=True, slots=True)
class Route:
    """The model that handles a text, and the languages that the text is taken from and to."""

    model: LoadedModel
    source: str
    target: str
    confidence: float | None = None
    """The detector's confidence in `source`, if the caller is to be told it."""

    @classmethod
    def through(cls, model: LoadedModel, confidence: float | None = None) -> "Route":
        """Return the route of a text that `model` translates."""
        return cls(model, model.manifest.source, model.manifest.target, confidence)

    @property
    def copies(self) -> bool:
        """Whether the text is in the target language already.

        The model's vocabulary still splits it into words, for the links, but nothing is searched.
        """
        return self.source == self.target
