"""The braces of a file, and the namespace, class or function that each pair belongs to."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from ci_tools.cpp.brackets import statement_start
from ci_tools.cpp.conditions import both, negate, possible
from ci_tools.cpp.lexer import Source
from ci_tools.cpp.words import offsets_of

_NAMESPACE = re.compile(
    r"""
    namespace (?<!\wnamespace) \b \s*   # `re` finds plain text many times as fast as `\b`
    (?: \[\[ [^\]]* \]\] \s* )?         # an attribute
    ( [\w:]* (?: \s* :: \s* \w+ )* )    # the name, which may be nested or empty
    [^;={}]* $
    """,
    re.VERBOSE,
)
_EXTERN = re.compile(r'extern(?<!\wextern)\s*" *"\s*$')
_LONGEST_HEAD = 4000


class Block:
    """A pair of braces. `close` is the end of the file if they are never closed."""

    def __init__(self, skeleton: str, previous: int, open: int, parent: "Block | None") -> None:
        self._skeleton = skeleton
        self._previous = previous
        self.open = open
        self.close = len(skeleton)
        self.parent = parent
        self.depth: int = parent.depth + 1 if parent else 1

    def continued(self, offset: int, parent: "Block | None") -> "Block":
        """The same namespace, from an offset on."""
        block = Block(self._skeleton, offset, offset, parent)
        block.head, block.start, block.namespace = self.head, offset, self.namespace
        return block

    @cached_property
    def head(self) -> str:
        """The text before the opening brace, back to the last `;` or brace."""
        return self._skeleton[self.start : self.open]

    @cached_property
    def start(self) -> int:
        """The offset of its head."""
        return statement_start(self._skeleton, self.open, max(self._previous + 1, self.open - _LONGEST_HEAD))

    @cached_property
    def namespace(self) -> str | None:
        """The name that this block adds: empty for `extern "C"` or no name; None if it is no namespace."""
        before = self._skeleton[self._previous + 1 : self.open]
        if "namespace" not in before and "extern" not in before:  # quicker than finding the head
            return None
        if found := "namespace" in self.head and _NAMESPACE.search(self.head):
            return "".join(found[1].split())
        return "" if "extern" in self.head and _EXTERN.search(self.head) else None


class _Branches:
    """Which braces are open after each conditional directive.

    Each branch starts from those that were open at its `#if`. Where branches leave different numbers open, a later
    `#if` evens that out, so the branches that count must be those of one configuration.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        # The innermost block at each `#if`, and the offset and innermost block at the end of each of its branches.
        self._open: list[tuple[Block | None, list[tuple[int, Block | None]]]] = []
        self._has_else: list[bool] = []
        self._chosen = ""

    def after(self, kind: str, offset: int, block: Block | None) -> Block | None:
        if kind.startswith("if"):
            self._open.append((block, []))
            self._has_else.append(False)
        elif self._open:
            outer, branches = self._open[-1]
            branches.append((offset, block))
            if kind != "endif":
                self._has_else[-1] = kind == "else"
                return outer
            self._open.pop()
            has_else = self._has_else.pop()
            if all(last is outer for _, last in branches):  # as a rule, so most files need no guards
                return outer
            ends = [(self._source.guard(end), last) for end, last in branches]
            ends.sort(key=lambda end: end[1] is outer)  # a branch that is complete in itself is the best choice
            if not has_else:
                ends.insert(0, (both(*(negate(guard) for guard, _ in ends)), outer))
            return self._choose(ends)
        return block

    def _choose(self, ends: list[tuple[str, Block | None]]) -> Block | None:
        if len({block.depth if block else 0 for _, block in ends}) == 1:
            return next((block for guard, block in reversed(ends) if guard != "0"), ends[0][1])
        guard, block = next((end for end in reversed(ends) if possible(self._chosen, end[0])), ends[-1])
        self._chosen = both(self._chosen, guard)
        return block


class Scopes:
    def __init__(self, source: Source) -> None:
        self.blocks: list[Block] = []  # by their opening braces
        self._offsets = [-1]
        self._innermost: list[Block | None] = [None]  # after each of those offsets
        self._namespaces: dict[Block | None, str] = {}
        self._outer_bodies: dict[Block | None, Block | None] = {None: None}
        skeleton = source.skeleton
        marks = dict.fromkeys(offsets_of(skeleton, "{"), "{") | dict.fromkeys(offsets_of(skeleton, "}"), "}")
        marks |= {each.start: each.kind for each in source.conditionals}
        block: Block | None = None
        branches = _Branches(source)
        previous = -1
        offsets = sorted(marks)
        self._offsets += offsets
        for offset in offsets:
            kind = marks[offset]
            if kind == "{":
                block = Block(skeleton, previous, offset, block)
                self.blocks.append(block)
                previous = offset
            elif kind == "}":
                previous = offset
                if block:
                    block.close, block = offset, block.parent
            else:
                block = self._reopened(branches.after(kind, offset, block), offset)
            self._innermost.append(block)

    def _reopened(self, block: Block | None, offset: int) -> Block | None:
        """A namespace that an earlier branch of an `#if` closed goes on here as a new block, so that none overlap."""
        closed = []
        while block and block.close < offset and block.namespace is not None:
            closed.append(block)
            block = block.parent
        for namespace in reversed(closed):
            block = namespace.continued(offset, block)
            self.blocks.append(block)
        return block

    def innermost(self, offset: int) -> Block | None:
        """The nearest block that holds an offset. A block holds its opening brace."""
        return self._innermost[bisect_right(self._offsets, offset) - 1]

    def inner_body(self, offset: int) -> Block | None:
        """The nearest block around an offset that is no namespace."""
        return next((block for block in self.around(offset) if block.namespace is None), None)

    def outer_body(self, offset: int) -> Block | None:
        """The function, class or initializer at namespace scope that holds an offset."""
        block = self.innermost(offset)
        unknown = []
        while block not in self._outer_bodies and block:
            unknown.append(block)
            block = block.parent
        body = self._outer_bodies[block]
        for inner in reversed(unknown):
            body = self._outer_bodies[inner] = body or (inner if inner.namespace is None else None)
        return body

    def around(self, offset: int) -> Iterator[Block]:
        """The blocks that hold an offset, from the innermost out."""
        block = self.innermost(offset)
        while block:
            yield block
            block = block.parent

    def namespace(self, offset: int) -> str:
        """The named namespaces around an offset, as `a::b`."""
        block = self.innermost(offset)
        if block not in self._namespaces:
            self._namespaces[block] = "::".join(reversed([b.namespace for b in self.around(offset) if b.namespace]))
        return self._namespaces[block]

    def at_namespace_scope(self, offset: int) -> bool:
        return self.inner_body(offset) is None
