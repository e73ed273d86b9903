"""The part of a request's options that changes how the network is run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SearchOptions:
    """How to search for one job."""

    beam_size: int
    return_attention: bool = False
    """Whether the best hypothesis comes with its attention weights."""
    return_links: bool = False
    """Whether it comes with what word links are made from."""
    num_alternatives: int = 0
    """How many runners-up the n-best list should have."""
    link_alternatives: bool = False
    """Whether the runners-up need links too, which they do if markup is to be put back on them."""
