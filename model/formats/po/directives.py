"""Keep the directives of a format string intact while the text around them is translated.

Only a message's flag can tell a directive such as `% d` or `~D` from prose. So those that the
tokeniser would not protect are masked as `{}`, a placeholder that it keeps in order.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_MASK = "{}"

_PRINTF = r"""
    % (?: \d+ \$ | \( [^()]{0,100} \) | < \w+ > | \[ \d+ \] )?          # the argument
      [-+ \#'I,.*$\d]{0,30}                                             # flags, width, precision
      (?: < PRI \w+ > | q? (?: hh | ll | [hlLjzt] )? [A-Za-z@] )        # the type
  | % \{ \w+ \} | % \| [^|]{0,30} \| | % \d+ %? | % [%<>']              # Ruby, Boost and GCC
"""
_LISP = r"~ (?: [-+]? \d++ | '. | [vV\#,] ){0,20} [:@]{0,2} (?: / [^/]{0,100} / | . )"
_FIELD = r"\{ (?: [^{}]++ | \{ [^{}]*+ \} )*+ \}"

_NAMED = re.compile(r"%(?:\d+\$|\(\w+\))[-+#.\d]*[sdiuxf]|%\d|%\{\w+\}|\{[^:!}].*\}|%%")
"""Matches the directives that the tokeniser protects, and that a translation may reorder."""
_POSITIONAL = re.compile(r"%[-+#.\d]*[sdiuxf]")
"""Matches those that it protects and keeps in order."""


class _Syntax:
    """How one family of languages writes its format strings."""

    def __init__(self, directive: str, doubled: str = "") -> None:
        """`doubled` has the characters that must be written twice to stand for themselves."""
        flags = re.VERBOSE | re.DOTALL
        self.directive = re.compile(rf"{directive} | \{{\}}", flags)
        self.special = re.compile(
            "|".join([self.directive.pattern, *map(re.escape, doubled)]), flags
        )
        self.doubled = doubled

    def arguments(self, text: str) -> tuple[list[str], list[str]]:
        """Return what must not change: the named directives, and the others in their order."""
        literals = [character * 2 for character in self.doubled]
        found = [each for each in self.directive.findall(text) if each not in literals]
        named = sorted(filter(_NAMED.fullmatch, found))
        return named, [each for each in found if not _NAMED.fullmatch(each)]


_LANGUAGES = {
    "c objc python php perl awk lua tcl ruby javascript java-printf go d modula2 boost elisp "
    "librep object-pascal gcc-internal gfc-internal": _Syntax(_PRINTF, "%"),
    "qt qt-plural kde kde-kuit smalltalk ycp": _Syntax(r"% L? (?: \d+ | n )"),
    "lisp scheme": _Syntax(_LISP, "~"),
    "python-brace csharp c++ rust": _Syntax(rf"{_FIELD} | \{{\{{ | \}}\}}", "{}"),
    "java": _Syntax(rf"{_FIELD} | '' | ' [{{}}] [^']{{0,200}} '", "'"),
}
_SYNTAXES = {
    f"{language}-format": syntax
    for languages, syntax in _LANGUAGES.items()
    for language in languages.split()
}
"""The syntax of each of gettext's flags. The shell's and Perl's variables need no help."""


@dataclass(frozen=True, slots=True)
class FormatString:
    """A message's text, with the syntax that its flags give it, if they give one."""

    text: str
    syntax: _Syntax | None

    @classmethod
    def flagged(cls, text: str, flags: Iterable[str]) -> "FormatString":
        syntaxes = (_SYNTAXES.get(flag.removeprefix("possible-")) for flag in flags)
        return cls(text, next(filter(None, syntaxes), None))

    @property
    def masked(self) -> str:
        """The text to translate."""
        if not self.syntax:
            return self.text
        return self.syntax.directive.sub(lambda found: _shown(found[0]), self.text)

    def unmask(self, translation: str) -> str | None:
        """Return a translation of `masked` as a format string, or None if a directive changed."""
        if not self.syntax:
            return translation
        directives = self.syntax.directive.findall(self.text)
        hidden = iter([each for each in directives if _shown(each) == _MASK])
        shown = {each for each in directives if _shown(each) == each}

        parts, read = [], 0
        while found := self.syntax.special.search(translation, read):
            parts.append(translation[read : found.start()])
            if found[0] == _MASK or found[0] in shown:
                parts.append(next(hidden, _MASK) if found[0] == _MASK else found[0])
                read = found.end()
            else:  # The translation's own `%` or `'`, which must not begin a directive.
                character, read = found[0][0], found.start() + 1
                parts.append(character * 2 if character in self.syntax.doubled else character)
        restored = "".join(parts) + translation[read:]
        is_intact = self.syntax.arguments(restored) == self.syntax.arguments(self.text)
        return restored if is_intact else None


def _shown(directive: str) -> str:
    """Return what the translator is shown in place of a directive."""
    if directive == "''":
        return "'"
    return directive if _NAMED.fullmatch(directive) or _POSITIONAL.fullmatch(directive) else _MASK
