"""Patterns over tokens: `$NAME` is one argument or expression, and `$$$` or `$$$NAME` is any number of them."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import msgspec

from ci_tools.cpp.tokens import CLOSERS, OPENERS, is_name, skip, tokenize

Captures = dict[str, Sequence[str]]

_ENDS_ONE = frozenset((*CLOSERS, ",", ";"))
_MAY_OPEN = OPENERS | {"<"}
_NULLS = frozenset(("0", "NULL", "nullptr"))
_LONGEST_LEAD = 40  # tokens that a variable before the anchor may span


class _Variable(msgspec.Struct, frozen=True):
    name: str
    many: bool


class PatternMatch(msgspec.Struct, gc=False):
    start: int
    end: int
    captures: Captures


class Pattern:
    def __init__(self, text: str) -> None:
        self.text = text
        self._parts: list[str | _Variable] = []
        for index, piece in enumerate(re.split(r"(\$\$\$\w*|\$\w+)", text)):
            self._parts += [_Variable(piece.lstrip("$"), "$$$" in piece)] if index % 2 else tokenize(piece)
        self.literals = [part for part in self._parts if isinstance(part, str)]
        self.variables = [part.name for part in self._parts if not isinstance(part, str) and part.name]
        self.anchor = max(filter(is_name, self.literals), key=len, default="")  # the word to search for
        self._anchor_at = self._parts.index(self.anchor) if self.anchor else 0
        is_fixed = all(isinstance(part, str) for part in self._parts[: self._anchor_at])
        self._longest_lead = self._anchor_at if is_fixed else _LONGEST_LEAD
        self._next_tokens = [_next_tokens(self._parts[step + 1 : step + 3]) for step in range(len(self._parts))]
        # Whether the whole pattern is `ANCHOR(...)`.
        self.is_call = self._parts[:2] == [self.anchor, "("] and skip(self.literals, 1) == len(self.literals)

    def whole(self, tokens: Sequence[str]) -> Captures | None:
        captures: Captures = {}
        return captures if self._match(tokens, 0, 0, captures, True) is not None else None

    def at(self, tokens: Sequence[str], anchor: int) -> PatternMatch | None:
        """The match whose anchor is the token at that index."""
        start, earliest = anchor - self._anchor_at, anchor - self._longest_lead
        while start >= earliest and start >= 0:
            captures: Captures = {}
            if (end := self._match(tokens, 0, start, captures, False)) is not None and end > anchor:
                return PatternMatch(start, end, captures)
            start -= 1
        return None

    def _match(self, tokens: Sequence[str], step: int, at: int, captures: Captures, whole: bool) -> int | None:
        """The end of a match of the parts from `step` on."""
        size = len(tokens)
        for part in self._parts[step:]:
            if type(part) is _Variable:
                return self._match_variable(part, tokens, step, at, captures, whole)
            step += 1
            token = tokens[at] if at < size else ""
            if token == part or (token in _NULLS and part in _NULLS):
                at += 1
            elif not (token in CLOSERS and _is_optional_comma(self._parts[step - 1 : step + 1])):
                return None
        return None if whole and at < size else at

    def _match_variable(
        self, variable: _Variable, tokens: Sequence[str], step: int, start: int, captures: Captures, whole: bool
    ) -> int | None:
        """As `_match`, where the first part is a variable. It takes as little as it can."""
        at, size, before = start, len(tokens), self._next_tokens[step]
        stops = CLOSERS if variable.many else _ENDS_ONE
        while True:
            token = tokens[at] if at < size else ""
            may_end = (before is None or token in before) and (at > start or variable.many)
            if may_end and (end := self._match(tokens, step + 1, at, captures, whole)) is not None:
                captures[variable.name] = tokens[start:at]
                return end
            if not token or token in stops:
                return None
            at = skip(tokens, at) if token in _MAY_OPEN else at + 1


def _is_optional_comma(parts: list[str | _Variable]) -> bool:
    """Whether these two parts are `, $$$`, which also matches nothing at all."""
    return parts[0] == "," and isinstance(parts[-1], _Variable) and parts[-1].many


def _next_tokens(parts: list[str | _Variable]) -> frozenset[str] | None:
    """The tokens with which these parts of a pattern can start; None for any."""
    if not parts or isinstance(parts[0], _Variable):
        return None
    if _is_optional_comma(parts):
        return CLOSERS | {","}
    return _NULLS if parts[0] in _NULLS else frozenset((parts[0],))


def positions(tokens: list[str], word: str) -> Iterator[int]:
    at = -1
    try:
        while True:
            yield (at := tokens.index(word, at + 1))
    except ValueError:
        return


pattern = cache(Pattern)
