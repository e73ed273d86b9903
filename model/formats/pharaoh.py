"""Read word links in Pharaoh form: `0-0 1-2`, with the source's index first and counted from 0.

`1p2` and `1?2` are possible links, and the others are sure.
"""

import re
from typing import NamedTuple

_LINK = re.compile(r"([0-9]{1,6})([-p?])([0-9]{1,6})")

Links = frozenset[tuple[int, int]]


class Gold(NamedTuple):
    sure: Links
    possible: Links
    """These include the sure links."""

    def reversed(self) -> "Gold":
        """Return the links with source and target swapped."""
        return Gold._make(frozenset((j, i) for i, j in links) for links in self)


def is_links(text: str) -> bool:
    return all(map(_LINK.fullmatch, text.split()))


def read_links(text: str) -> Gold:
    found = _LINK.findall(text)
    return Gold(
        frozenset((int(i), int(j)) for i, mark, j in found if mark == "-"),
        frozenset((int(i), int(j)) for i, _, j in found),
    )
