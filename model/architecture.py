"""The shape of a network: all that is needed, beside its weights, to build it again."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

AttentionType = Literal["none", "global", "local-m", "local-p"]
AttentionScore = Literal["dot", "general", "concat", "location"]


class Architecture(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    vocabulary_size: int = Field(ge=300, le=250_000)
    embedding_size: int = Field(ge=1, le=8192)
    hidden_size: int = Field(ge=2, le=8192)
    """The size of a decoder layer and of a source state. Two encoder directions have half each."""
    attentional_size: int = Field(ge=1, le=8192)
    """The size of the attentional state `ht`, which the output layer reads."""
    encoder: Literal["forward", "reversed", "bidirectional"]
    encoder_layers: int = Field(ge=1, le=16)
    decoder_layers: int = Field(ge=1, le=16)
    attention_type: AttentionType
    attention_score: AttentionScore
    window: int = Field(ge=1, le=512)
    """D: local attention sees this many positions on each side of its centre."""
    input_feeding: bool
    tied_embeddings: bool
    """Whether one matrix serves as both embeddings and the output layer, which then has a bias."""
    lexical_shortcut: bool
    bottleneck_size: int = Field(default=0, ge=0, le=8192)
    """The rank of the two largest kinds of matrix, or 0 for full rank. They are those by which the
    decoder reads its own state, and by which an encoder layer reads the one below."""

    @property
    def local(self) -> bool:
        return self.attention_type in ("local-m", "local-p")

    @property
    def state_size(self) -> int:
        """The size of what one step hands to the next: each layer's `h` and `c`, and `ht`."""
        return 2 * self.decoder_layers * self.hidden_size + self.attentional_size

    @model_validator(mode="after")
    def _sizes_fit(self) -> Self:
        if self.decoder_layers > self.encoder_layers:
            raise ValueError("each decoder layer needs an encoder layer to start from")
        if self.encoder == "bidirectional" and self.hidden_size % 2:
            raise ValueError("a bidirectional encoder needs an even hidden_size")
        same_width = self.embedding_size == self.attentional_size
        if self.tied_embeddings and not same_width:
            raise ValueError("tied_embeddings needs embedding_size = attentional_size")
        if self.lexical_shortcut and not (same_width and self.embedding_size <= self.hidden_size):
            raise ValueError(
                "lexical_shortcut needs embedding_size = attentional_size <= hidden_size"
            )
        return self
