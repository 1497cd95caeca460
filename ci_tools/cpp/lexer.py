"""A source file with its comments, literals and directives told apart from its code.

Nothing is tokenized until it is asked for: callers search `skeleton` with a regular expression, and read tokens only
around what they find. `text`, `code` and `skeleton` have the same length, so an offset means the same in each.
"""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate, islice, starmap
from typing import NamedTuple

from ci_tools.cpp.conditions import TOO_COMPLEX, both, negate
from ci_tools.cpp.tokens import CHARACTER, COMMENT, LITERAL_OR_COMMENT, RAW_STRING_BODY, STRING, tokenize

MAX_NESTING = 200  # of `#if`

# Each part starts with a fixed character and only then looks behind it, so that `re` can skip to the next one.
_AFTER_RAW_PREFIX = r'(?<=R")(?:(?<=\bR")|(?<=\b[uUL]R")|(?<=\bu8R"))'  # and not after a name such as `ERROR`
_RAW_STRING = rf'"{_AFTER_RAW_PREFIX}{RAW_STRING_BODY}'
_NOT_A_DIGIT_SEPARATOR = r"(?:(?<![\da-fA-F]')|(?<=u8')|(?![\da-fA-F]))"
_CHARACTER = f"'{_NOT_A_DIGIT_SEPARATOR}{CHARACTER[1:]}"
_SPLICE = r"\\[ \t]*\n"
_PLAIN_TEXT = r"""[^\n\\/"']++"""
_STRAY_MARK = r"[\\/']"
_DIRECTIVE = rf"\#(?:{_PLAIN_TEXT}|{_SPLICE}|{COMMENT}|{STRING}|{CHARACTER}|{_STRAY_MARK}|(?!))*+"
_NOT_CODE = re.compile(rf"({COMMENT}|{_RAW_STRING}|{STRING}|{_CHARACTER}|{_DIRECTIVE}|{_SPLICE})", re.DOTALL)
_DIRECTIVE_PARTS = re.compile(r"#\s*(\w*)\s*(.*)", re.DOTALL)
_MACRO_NAME = re.compile(r"[\w$]+")
_HEADER_NAME = re.compile(r'"([^"]*)"|<([^>]*)>')
_COMMON_DIRECTIVES = ("#include", "#define", "#pragma")  # and no conditional starts so
_INCLUDES = frozenset(("include", "include_next", "import"))
_OPENS = {"if": "{}", "ifdef": "defined({})", "ifndef": "!defined({})"}
_CONTINUES = {"elif": "{}", "elifdef": "defined({})", "elifndef": "!defined({})", "else": ""}


class Directive(NamedTuple):
    kind: str  # "include", "define", "ifdef" and so on
    rest: str  # on one line, with no comments
    start: int
    end: int

    @property
    def macro(self) -> str:
        """The name of a `#define` or an `#undef`; empty for any other directive."""
        found = _MACRO_NAME.match(self.rest) if self.kind in ("define", "undef") else None
        return found[0] if found else ""

    @property
    def header(self) -> str:
        """What an `#include` names, without quotes or brackets; empty for any other directive."""
        if self.kind not in _INCLUDES:
            return ""
        found = _HEADER_NAME.match(self.rest)
        return (found[1] or found[2] or "") if found else self.rest

    @property
    def is_conditional(self) -> bool:
        """Whether it opens, continues or closes an `#if`."""
        return self.kind in _OPENS or self.kind in _CONTINUES or self.kind == "endif"


class Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self._pieces = _NOT_CODE.split(text)  # code, then what is not, then a raw string's delimiter, and so on
        del self._pieces[2::3]
        self._cursor = (0, 1)

    @cached_property
    def code(self) -> str:
        """The text with comments and directives blanked out, their newlines too."""
        pieces = self._pieces.copy()
        pieces[1::2] = [piece if piece[0] in "\"'" else " " * len(piece) for piece in pieces[1::2]]
        return "".join(pieces)

    @cached_property
    def skeleton(self) -> str:
        """`code`, with the insides of literals blanked out as well."""
        pieces = self._pieces.copy()
        pieces[1::2] = [
            f'"{" " * (len(piece) - 2)}"' if piece[0] in "\"'" and len(piece) > 1 else " " * len(piece)
            for piece in pieces[1::2]
        ]
        return "".join(pieces)

    def spans(self, first_characters: str) -> list[tuple[int, str]]:
        """Comments (`/`), literals (`"` and `'`) or directives (`#`), each with its offset."""
        pieces = zip(self._ends[::2], self._pieces[1::2], strict=False)
        return [span for span in pieces if span[1][0] in first_characters]

    @cached_property
    def directives(self) -> list[Directive]:
        return list(starmap(_directive, self._directive_spans))

    @cached_property
    def conditionals(self) -> list[Directive]:
        """The directives that open, continue or close an `#if`."""
        spans = [span for span in self._directive_spans if not span[1].startswith(_COMMON_DIRECTIVES)]
        return [directive for directive in starmap(_directive, spans) if directive.is_conditional]

    def directives_in(self, start: int, end: int) -> list[Directive]:
        """Those that start at `start` or later, and before `end`."""
        first, last = (bisect_left(self.directives, at, key=lambda each: each.start) for at in (start, end))
        return self.directives[first:last]

    @cached_property
    def macro_directives(self) -> dict[str, list[Directive]]:
        """The `#define`s and `#undef`s of each name, in order."""
        found: dict[str, list[Directive]] = {}
        spans = [span for span in self._directive_spans if not span[1].startswith("#include")]
        for directive in starmap(_directive, spans):
            if name := directive.macro:
                found.setdefault(name, []).append(directive)
        return found

    def tokens(self, start: int, end: int) -> list[str]:
        text = self.text[start:end]
        has_literal = '"' in text or "'" in text  # most readers need the skeleton anyway, and so never `code`
        return tokenize((self.code if has_literal else self.skeleton)[start:end])

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, both from 1."""
        last, line = self._cursor
        line += self.text.count("\n", last, offset) if offset >= last else -self.text.count("\n", offset, last)
        self._cursor = (offset, line)
        return line, offset - self.text.rfind("\n", 0, offset)

    def guard(self, offset: int) -> str:
        """The conjunction of the `#if` conditions around an offset; empty if there are none."""
        starts, guards = self.regions
        return guards[bisect_right(starts, offset) - 1]

    @cached_property
    def regions(self) -> tuple[list[int], list[str]]:
        """Where each stretch between conditional directives starts, and its guard."""
        starts, guards = [0], [""]
        stack: list[tuple[str, str]] = []  # the guard outside each open `#if`, and that of its next branch
        include_guard = self._include_guard()
        for directive in self.conditionals:
            kind = directive.kind
            if kind in _OPENS:
                stack.append((guards[-1], guards[-1]))
            elif not stack:
                continue
            outside, remaining = stack.pop()
            guard = outside
            if kind != "endif":
                condition = "" if directive is include_guard else _condition(directive)
                if len(stack) >= MAX_NESTING:
                    guard = remaining = TOO_COMPLEX
                else:
                    guard, remaining = both(remaining, condition), both(remaining, negate(condition))
                stack.append((outside, remaining))
            starts.append(directive.end)
            guards.append(guard)
        return starts, guards

    @cached_property
    def _directive_spans(self) -> list[tuple[int, str]]:
        return self.spans("#")

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(map(len, self._pieces)))

    def _include_guard(self) -> Directive | None:
        """`#ifndef X` before all code, if `#define X` follows it and its `#endif` comes after all code."""
        if not self.conditionals:
            return None
        directives = starmap(_directive, self._directive_spans)
        first = list(islice((each for each in directives if each.kind not in ("pragma", "include")), 3))
        if len(first) < 3 or not _defines_what_it_tests(*first[:2]):
            return None
        opening, endif = self.conditionals[0], _matching_endif(self.conditionals)
        if not endif:
            return None
        outside = self.skeleton[: opening.start] + self.skeleton[endif.end :]
        is_default = endif == first[2] and not self.skeleton.strip()  # `#ifndef X`, `#define X 1`
        return None if is_default or outside.strip(" \t\n;") else opening


def _directive(start: int, piece: str) -> Directive:
    line = re.sub(_SPLICE, "", piece) if "\\" in piece else piece
    if "//" in line or "/*" in line:
        line = LITERAL_OR_COMMENT.sub(lambda match: match[1] or " ", line)
    parts = _DIRECTIVE_PARTS.match(line)
    assert parts  # a `#` is enough
    return Directive(parts[1], parts[2].rstrip(), start, start + len(piece))


def _defines_what_it_tests(test: Directive, definition: Directive) -> bool:
    """Whether these are `#ifndef X`, in any spelling, and `#define X` or `#define X 1`."""
    if test.kind not in _OPENS or definition.kind != "define":
        return False
    name = definition.macro
    is_plain = definition.rest.split() in ([name], [name, "1"])
    return is_plain and re.sub(r"[\s()]", "", _condition(test)) == f"!defined{name}"


def _matching_endif(directives: list[Directive]) -> Directive | None:
    """The one that closes the first of these."""
    depth = 0
    for directive in directives:
        depth += (directive.kind in _OPENS) - (directive.kind == "endif")
        if not depth:
            return directive
    return None


def _condition(directive: Directive) -> str:
    form = _OPENS.get(directive.kind) or _CONTINUES[directive.kind]
    words = directive.rest.split()
    return form.format(" ".join(words if form == "{}" else words[:1]))
