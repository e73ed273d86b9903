"""Keep the directives of a format string intact while the text around them is translated.

Only a message's flag can tell a directive such as `% d` or `~D` from prose. So those that the
tokeniser would not protect are masked as `{}`, a placeholder that it keeps in order.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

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


class _Syntax(NamedTuple):
    directive: re.Pattern[str]
    doubled: str
    """The characters that must be written twice to stand for themselves."""


def _syntax(directive: str, doubled: str) -> _Syntax:
    return _Syntax(re.compile(rf"{directive} | \{{\}}", re.VERBOSE | re.DOTALL), doubled)


_LANGUAGES = {
    "c objc python php perl awk lua tcl ruby javascript java-printf go d modula2 boost elisp "
    "librep object-pascal gcc-internal gfc-internal": _syntax(_PRINTF, "%"),
    "qt qt-plural kde kde-kuit smalltalk ycp": _syntax(r"% L? (?: \d+ | n )", ""),
    "lisp scheme": _syntax(_LISP, "~"),
    "python-brace csharp c++ rust": _syntax(rf"{_FIELD} | \{{\{{ | \}}\}}", "{}"),
    "java": _syntax(rf"{_FIELD} | '' | ' [{{}}] [^']{{0,200}} '", "'"),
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

        def restore(found: re.Match[str]) -> str:
            if found[0] == _MASK:
                return next(hidden, _MASK)
            return found[0] if found[0] in shown else found[0] * 2

        parts = [*sorted(shown, key=len, reverse=True), _MASK, *self.syntax.doubled]
        restored = re.sub("|".join(map(re.escape, parts)), restore, translation)
        found = self.syntax.directive.findall(restored)
        return restored if self._arguments(found) == self._arguments(directives) else None

    def _arguments(self, directives: list[str]) -> tuple[list[str], list[str]]:
        """Return what must not change: the named directives, and the others in their order."""
        literals = {character * 2 for character in self.syntax.doubled} if self.syntax else set()
        taking = [each for each in directives if each not in literals]
        named = sorted(filter(_NAMED.fullmatch, taking))
        return named, [each for each in taking if not _NAMED.fullmatch(each)]


def _shown(directive: str) -> str:
    """Return what the translator is shown in place of a directive."""
    if directive == "''":
        return "'"
    return directive if _NAMED.fullmatch(directive) or _POSITIONAL.fullmatch(directive) else _MASK
