"""A namespace or class body cut into statements. Nothing is tokenized, and function bodies are stepped over."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ci_tools.cpp.files import reusing, scopes
from ci_tools.cpp.lexer import Source
from ci_tools.cpp.scopes import Block

MAX_NESTING = 100  # of namespaces, and of classes

_GOES_ON = re.compile(r"\s*[,{().]")  # after the braces of `a{1}, b{2} {}` or of a lambda that is called
_UNNAMED = re.compile(r"namespace(?<!\wnamespace)\s*$")


class Statement(NamedTuple):
    start: int
    end: int  # at its `;`, or at the opening brace of `block`
    block: Block | None  # a function's or class's body, or an initializer
    namespace: str
    is_private: bool  # in an unnamed namespace

    def holds_any(self, offsets: Sequence[int]) -> bool:
        """Whether one of these offsets, which are sorted, lies in its head or its block."""
        at = bisect_left(offsets, self.start)
        return at < len(offsets) and offsets[at] < (self.block.close if self.block else self.end)


class Outline:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._children: dict[Block | None, list[Block]] = defaultdict(list)
        self._scopes = scopes(source)  # which others then share for as long as this is in use
        for block in self._scopes.blocks:
            self._children[block.parent].append(block)

    @cached_property
    def top(self) -> list[Statement]:
        """The statements of the file, with those of all its namespaces."""
        return list(self.statements(None))

    def statements(
        self, body: Block | None, namespace: str = "", is_private: bool = False, depth: int = 0
    ) -> Iterator[Statement]:
        """Those directly in `body`, or in a namespace within it."""
        skeleton = self.source.skeleton
        start = done = body.open + 1 if body else 0
        brackets = 0
        children = self._children.get(body, [])
        for index, block in enumerate([*children, None]):
            limit = block.open if block else body.close if body else len(skeleton)
            while (semicolon := skeleton.find(";", done, limit)) >= 0:
                yield Statement(start, semicolon, None, namespace, is_private)
                start = done = semicolon + 1
                brackets = 0
            if block is None:
                return
            brackets += skeleton.count("(", done, limit) - skeleton.count(")", done, limit)
            done = block.close + 1
            if index + 1 < len(children) and done > children[index + 1].open:
                done = block.open + 1  # the branches of an `#if` each open it, and the last one has the closing brace
            if block.namespace is not None:
                inner = "::".join(filter(None, [namespace, block.namespace]))
                if depth < MAX_NESTING:
                    yield from self.statements(block, inner, is_private or bool(_UNNAMED.search(block.head)), depth + 1)
            elif (brackets > 0 and not self._opens_in_each_branch(start, limit)) or _GOES_ON.match(skeleton, done):
                continue
            else:
                yield Statement(start, limit, block, namespace, is_private)
            start, brackets = done, 0

    def _opens_in_each_branch(self, start: int, end: int) -> bool:
        """Whether a head such as `void f(` may be written in both branches of an `#if`, and closed once."""
        has_else = any(directive.kind == "else" for directive in self.source.directives_in(start, end))
        return has_else and self.source.skeleton[start:end].rstrip().endswith(")")


outline_of = reusing(Outline, 8)
