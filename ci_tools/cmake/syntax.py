"""The commands of a CMake file, and the blocks that they form."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

_TOKEN = re.compile(
    r"""
    \s*+  # taking the blanks along spares `re` an attempt at each of them
    (?:
      (?P<bare>
        (?!\[=*\[) (?:\$\(\w*\)|[^\s()\#"\\]|\\(?s:.))
        (?:[^\s()\#"\\$]++|\$(?:\(\w*\))?|\\(?s:.)|"(?:[^"\\\n()\#]|\\.|(?!))*+"|(?!))*+  # it may hold quotes
      )
    | (?P<open>\() | (?P<close>\))
    | (?P<quoted> " (?:(?:[^"\\]++|\\(?s:.)|(?!))*+ ")? )
    | (?P<bracket> \[(?P<level>=*)\[ (?s:.*?) (?:\](?P=level)\]|\Z) )
    | (?P<comment> \#\[(?P<signs>=*)\[ (?s:.*?) (?:\](?P=signs)\]|\Z) | \#.* | \\?\Z )  # or the end
    )
    """,
    re.VERBOSE,
)
_OPENERS = frozenset(("if", "foreach", "while", "function", "macro", "block"))
MAX_NESTING = 100


class Argument(NamedTuple):
    value: str  # as written, without the quotes or brackets around it
    start: int
    end: int
    form: Literal["bare", "quoted", "bracket"]


class Call(NamedTuple):
    name: str  # in lower case
    arguments: list[Argument]
    start: int
    end: int  # 0 if it is never closed

    @property
    def words(self) -> list[str]:
        return [argument.value for argument in self.arguments]


class Clause(NamedTuple):
    head: Call
    body: list["Call | Construct"]


class Construct(NamedTuple):
    """From `if`, `foreach` or the like to its end. Only an `if` has more than one clause."""

    name: str
    clauses: list[Clause]


Statement = Call | Construct


def calls(text: str) -> Iterator[Call]:
    name, start, depth = "", 0, 0
    arguments: list[Argument] = []
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup or "comment"
        if kind == "comment":
            continue
        if not depth:
            if kind == "open" and name:
                depth, arguments = 1, []
            else:
                name, start = token[kind].lower(), token.start(kind)
        elif kind == "bare":
            arguments.append(Argument(token[kind], token.start(kind), token.end(), "bare"))
        elif depth := depth + (kind == "open") - (kind == "close"):
            arguments.append(_other_argument(token, kind))
        else:
            yield Call(name, arguments, start, token.end())
    if depth:
        yield Call(name, arguments, start, 0)


def _other_argument(token: re.Match[str], kind: str) -> Argument:
    written, (start, end) = token[kind], token.span(kind)
    if kind == "quoted":
        return Argument(written[1:-1], start, end, "quoted")
    if kind != "bracket":
        return Argument(written, start, end, "bare")
    width = len(token["level"]) + 2
    return Argument(written[width:-width].removeprefix("\n"), start, end, "bracket")


def statements(commands: Iterable[Call]) -> list[Statement]:
    """The commands nested into blocks. What does not nest, or nests too deeply, stays a plain command."""
    top: list[Statement] = []
    open_blocks: list[Construct] = []
    body = top
    for call in commands:
        innermost = open_blocks[-1].name if open_blocks else None
        if call.name in _OPENERS and len(open_blocks) < MAX_NESTING:
            open_blocks.append(Construct(call.name, [Clause(call, [])]))
            body.append(open_blocks[-1])
        elif call.name in ("elseif", "else") and innermost == "if":
            open_blocks[-1].clauses.append(Clause(call, []))
        elif call.name == f"end{innermost}":
            open_blocks.pop()
        else:
            body.append(call)
            continue
        body = open_blocks[-1].clauses[-1].body if open_blocks else top
    return top
