"""Put a text's own values into the approved translation of an entry that has its wording.

A value is replaced only where it is certain which one it is, and that the words around it still
fit. Otherwise the entry does not match, and the model translates.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from model.memory.agreement import number_fits
from model.memory.store import Entry
from model.memory.template import Template, Value, ValueKind
from model.output.copies import ordinal_suffix
from model.text.protected import compile_pattern
from model.text.spans import EMBEDDED

_POSITIONAL = compile_pattern("(?&positional_placeholder)")
_NUMERIC_PLACEHOLDER = compile_pattern("(?&numeric_placeholder)")

NumberWriter = Callable[[Value], str | None]
"""Returns a number of the text as the request wants it written, or None if its digits change."""


class Adapted(NamedTuple):
    text: str
    copies: Mapping[int, int]
    """For the offset of each `EMBEDDED` in `text`, the offset of its original."""


def adapt(entry: Entry, text: Template, language: str, write: NumberWriter) -> Adapted | None:
    """Return the entry's translation with the values of `text`, or None if it does not match.

    `language` is that of the translation.
    """
    source = Template.of(entry.source)
    if source.wording != text.wording:
        return None
    target = Template.of(entry.target)
    pairs = enumerate(zip(source.values, text.values, strict=True))
    changed = {i for i, (old, new) in pairs if (old.text, old.suffix) != (new.text, new.suffix)}
    origins = _origins(source.values, target.values, text.values)
    if not _is_complete(changed, origins, text.values, source.values, target.values):
        return None

    written, read, copies = "", 0, {}
    for value, origin in zip(target.values, origins, strict=True):
        written += target.text[read : value.start]
        spelled: str | None = target.text[value.start : value.end]
        if origin is not None and origin in changed:
            old, new = source.values[origin], text.values[origin]
            if not (
                _can_stand_for(new, old) and number_fits(new, old, source, value, target, language)
            ):
                return None
            spelled = write(new) if new.kind is ValueKind.NUMBER else new.text
            if spelled and value.suffix:
                spelled += ordinal_suffix(new.text, value.suffix)
        if spelled is None:
            return None
        if origin is not None and spelled == EMBEDDED:
            copies[len(written)] = text.values[origin].start
        written, read = written + spelled, value.end
    written += target.text[read:]
    # Markup puts each embedded element back once, so there must be a place for each and no more.
    embedded = text.text.count(EMBEDDED)
    is_whole = written.count(EMBEDDED) == len(set(copies.values())) == embedded
    return Adapted(written, copies) if is_whole else None


def _origins(
    source: Sequence[Value], target: Sequence[Value], new: Sequence[Value]
) -> list[int | None]:
    """Return the index of the source's value that each of the target's copies, if that is certain.

    Equal values could be in any order, as in `2 files in 2 folders`. That does no harm if their
    `new` values are equal too, and positional placeholders are in order by their nature.
    """
    groups: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, values in enumerate((source, target)):
        for index, value in enumerate(values):
            groups[value.identity][side].append(index)
    origins: list[int | None] = [None] * len(target)
    for identity, (originals, copies) in groups.items():
        interchangeable = len({new[index].text for index in originals}) == 1
        in_order = identity == EMBEDDED or _POSITIONAL.fullmatch(identity)
        if len(originals) == len(copies) and (interchangeable or in_order):
            for original, copy in zip(originals, copies, strict=True):
                origins[copy] = original
        elif interchangeable and source[originals[0]].kind is not ValueKind.NUMBER:
            for number, copy in enumerate(copies):  # A translation may repeat a name.
                origins[copy] = originals[min(number, len(originals) - 1)]
    return origins


def _is_complete(
    changed: set[int],
    origins: Sequence[int | None],
    new: Sequence[Value],
    source: Sequence[Value],
    target: Sequence[Value],
) -> bool:
    """Return whether replacing the `changed` values is all that the translation needs."""
    if not changed.issubset(origins):
        return False
    # A number of the translator's own may be worked out from one that changed: `10 lb (4,5 kg)`.
    if any(source[index].kind is ValueKind.NUMBER for index in changed) and any(
        value.kind is ValueKind.NUMBER and origin is None
        for value, origin in zip(target, origins, strict=True)
    ):
        return False
    # `%s` is filled in by its position, so it cannot follow a translation that changes the order.
    positional = [index for index, value in enumerate(new) if _POSITIONAL.fullmatch(value.text)]
    return changed.isdisjoint(positional) or positional == [
        origin
        for origin in origins
        if origin is not None and _POSITIONAL.fullmatch(new[origin].text)
    ]


def _can_stand_for(new: Value, old: Value) -> bool:
    """Return whether a value plays the same part in a sentence as another."""
    if bool(new.suffix) != bool(old.suffix):
        return False
    if old.kind is ValueKind.PLACEHOLDER or new.kind is old.kind:
        return True
    if old.kind is ValueKind.NUMBER:
        return bool(_NUMERIC_PLACEHOLDER.fullmatch(new.text))
    return new.kind is ValueKind.PLACEHOLDER
