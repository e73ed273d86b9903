"""Convert punctuation between scripts: `؟` is `?`, and `।` is a full stop."""

from model.text.conventions import CONVENTIONS, Conventions, conventions_of

_LATIN = Conventions().stops
_TO_LATIN = {
    ord(stop): latin
    for conventions in CONVENTIONS.values()
    for stop, latin in zip(conventions.stops, _LATIN, strict=True)
    if stop not in f"{_LATIN}·"  # Greek's `;` and `·` mean something else in other languages.
} | str.maketrans("．｡॥።։။។፧\u037e", ".......??")


def convert_stops(stops: str, source: str, target: str) -> str:
    """Return the target language's marks for those of any script in a text of language `source`."""
    if ".." in stops:
        return stops
    latin = stops.translate(str.maketrans(conventions_of(source).stops, _LATIN))
    return latin.translate(_TO_LATIN).translate(str.maketrans(_LATIN, conventions_of(target).stops))
