"""Arrays whose size is known only at run time, for `msvc-unsupported`."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from ci_tools.cpp import files
from ci_tools.cpp.brackets import statement_start
from ci_tools.cpp.conditions import implies
from ci_tools.cpp.lexer import Source
from ci_tools.cpp.scopes import Block
from ci_tools.cpp.tokens import is_name, tokenize
from ci_tools.cpp.words import offsets_of
from ci_tools.findings import Finding, Unverified
from ci_tools.rules.windows.spots import Spot, spot, where_certain
from ci_tools.source.context import Context, fact
from ci_tools.source.limits import limited

# What a file must hold to be lexed: a type (not `return`), a name, and a size with a variable in it.
_START = r"(?:^|\r|[;{] )[ \t]*"
_TYPE_AND_NAME = r"(?:[^r\W]|r[^e]|re[^t])[\w:<>, *]*[ *]\w+"
_VARIABLE_NAME = r"(?:[a-jl-z]|k[^A-Z]|[A-Z]\b)"  # starts in lower case and is no `kConstant`, or is one capital
_VARIABLE_SIZE = rf"\[(?:[^\]\n]*[ (*+])?{_VARIABLE_NAME}[^\]\n]*\]"
_END = r"(?: ?;| ?=? ?\{)"
_WORDS = rf"{_START}{_TYPE_AND_NAME}(?:\[\w+\])*{_VARIABLE_SIZE}(?:\[[^\]\n]*\])*{_END}"

_SIZE = r"\[[^\[\];{}]{1,200}+\]"
_SIZES = re.compile(rf"({_SIZE}(?:{_SIZE}|(?!)){{0,7}}+)\s*(?:;|=?\s*\{{)")
_TYPE_WORD = r"[\w:]++(?:<[^;{}()]*>)?"
_DECLARED = re.compile(rf"[;{{}}]\s*+((?:{_TYPE_WORD}[\s*]++){{1,5}})(\w++)\s*\Z")
_TYPED = re.compile(rf"([;{{}}(,<])\s*+((?:{_TYPE_WORD}[\s*&]++){{1,5}})\Z")
_AFTER_DECLARED_NAME = re.compile(r"\s*(?:=\s*([^;]{0,300})|[;,)>({])")
_NOT_TYPES = re.compile(r"\b(?:return|delete|else|do|throw|goto|case|co_return|co_yield|typedef|using|new|operator)\b")
_INTEGER = re.compile(r"\b(?:int|long|short|unsigned|auto|s?size_t|ptrdiff_t|u?int\d+_t)\b")
_CONTAINERS = "vector|deque|list|set|map|unordered_map|unordered_set"
_CONTAINER = re.compile(rf"std::(?:(?:{_CONTAINERS})\s*<[^;{{}}()]*>|string)")
_MAY_BE_CONSTANT = frozenset(("sizeof", "alignof", "decltype", "?"))  # whatever the variables in it are

_MOST_ARRAYS = 500
_LONGEST_STATEMENT = 2000  # characters
_LONGEST_TYPE = 200
_LONGEST_FUNCTION = 50_000  # characters that are searched for a declaration
_DEEPEST_BLOCK = 20  # around an array, in which its size is looked for
_LONGEST_CHAIN = 5  # of constants that are set from one another


class _LocalVariable(NamedTuple):
    type: str
    value: str
    offset: int
    is_parameter: bool


def variable_length_arrays(context: Context) -> Iterator[Finding | Unverified]:
    for path in context.tree.search(_WORDS):
        yield from where_certain(context, path, _spots(context, path))


@fact
def _spots(context: Context, path: str) -> list[Spot]:
    source, spots = files.source(context, path), []
    for declared, sizes in limited(context, path, _MOST_ARRAYS, "arrays with named sizes", _arrays(source.skeleton)):
        if cause := _run_time_part(source, sizes, declared.end(), 0):
            array, element = declared[2], " ".join(declared[1].split())
            message = f"the size of `{array}` depends on `{cause}`, which is not a constant, so MSVC stops with C2131"
            advice = f"Make the size `constexpr`, or use `std::vector<{element.removeprefix('const ')}>`."
            spots.append(spot(path, source, declared.start(2), array, message, advice))
    return spots


def _arrays(skeleton: str) -> Iterator[tuple[re.Match[str], str]]:
    """The type and name of each array that has a name among its sizes, and those sizes."""
    for sizes in _SIZES.finditer(skeleton):
        at = sizes.start()
        statement = statement_start(skeleton, at, at - _LONGEST_STATEMENT)
        declared = _DECLARED.match(skeleton, max(statement - 1, 0), at)
        if declared and not _NOT_TYPES.search(declared[1]) and any(map(is_name, tokenize(sizes[1]))):
            yield declared, sizes[1]


def _run_time_part(source: Source, expression: str, offset: int, depth: int) -> str:
    """A variable of the enclosing function that keeps `expression` from being constant; empty if none is proved."""
    if depth > _LONGEST_CHAIN:
        return ""
    for name, access, member in _operands(tokenize(expression)):
        if not (variable := _variable(source, name, offset)):
            continue
        if not access and _is_run_time_integer(source, variable, depth):
            return name
        if member in ("size", "length") and _CONTAINER.search(variable.type):
            return f"{name}{access}{member}()"
    return ""


def _operands(tokens: list[str]) -> Iterator[tuple[str, str, str]]:
    """Each name whose value an expression is sure to need, with any `.` or `->` and member after it."""
    calls_macro = any(after == "(" and name.isupper() for name, after in pairwise(tokens))  # which may take a size
    if calls_macro or not _MAY_BE_CONSTANT.isdisjoint(tokens):
        return
    padded = ["", *tokens, "", ""]
    for before, name, after, member in zip(padded, padded[1:], padded[2:], padded[3:], strict=False):
        if is_name(name) and before not in (".", "->", "::") and after not in ("::", "(", "<"):
            yield (name, after, member) if after in (".", "->") else (name, "", "")


def _is_run_time_integer(source: Source, variable: _LocalVariable, depth: int) -> bool:
    if not _INTEGER.search(variable.type) or re.search("constexpr|CONST", variable.type):
        return False
    if variable.is_parameter or not re.search(r"\bconst\b", variable.type):
        return True
    return bool(_run_time_part(source, variable.value, variable.offset, depth + 1))


def _variable(source: Source, name: str, offset: int) -> _LocalVariable | None:
    """The parameter or local variable that `name` means at `offset`; None if that is in any doubt."""
    scopes, skeleton = files.scopes(source), source.skeleton
    for block, at, value in _mentions(source, name, offset):
        before = skeleton[max(at - _LONGEST_TYPE, 0) : at]
        if value and before.rstrip().endswith(","):
            return None  # it may be the second of `const int a = 1, b = 2`
        typed = _TYPED.search(before)
        if not typed or _NOT_TYPES.search(typed[2]):
            continue
        in_head = at < block.open
        if in_head and skeleton.count("(", block.start, at) <= skeleton.count(")", block.start, at):
            return None  # a template's parameter
        if in_head or (typed[1] in ";{}" and scopes.innermost(at) is block):
            is_sure = implies(source.guard(offset), source.guard(at))
            return _LocalVariable(typed[2], value, at, in_head) if is_sure else None
    return None


def _mentions(source: Source, name: str, offset: int) -> Iterator[tuple[Block, int, str]]:
    """Where each block around `offset` may declare `name`, the nearest first, and with which value."""
    for block in islice(files.scopes(source).around(offset), _DEEPEST_BLOCK):
        if block.namespace is not None:
            return
        start = max(block.start, offset - _LONGEST_FUNCTION)
        code = source.skeleton[start:offset]
        for at in reversed(offsets_of(code, name)):
            if after := _AFTER_DECLARED_NAME.match(code, at + len(name)):
                yield block, start + at, after[1] or ""
