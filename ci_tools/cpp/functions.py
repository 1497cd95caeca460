"""Functions at namespace scope, with their parameters in each branch of an `#if`."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

import msgspec

from ci_tools.cpp import files
from ci_tools.cpp.conditions import possible
from ci_tools.cpp.declarations import Declaration, declarations, items, parameter_name, parameter_type
from ci_tools.cpp.macros import Unexpandable
from ci_tools.cpp.unit import Unit
from ci_tools.cpp.words import occurrences
from ci_tools.findings import Location
from ci_tools.source.context import Context, fact

_CALLED = re.compile(r"\b(\w++)\s*+\(")
_OPENS = re.compile(r"\s*+[(<]")
_MOST_SEPARATE_SEARCHES = 30  # for more names than this, one pass over the file is quicker


class Parameter(msgspec.Struct, frozen=True, array_like=True):
    type: str  # spelt alike where only the place of `const` differs, such as `const at::Tensor&`
    name: str
    has_default: bool = False

    def __str__(self) -> str:
        return f"{self.type} {self.name}".rstrip()


class Function(Location, frozen=True):
    """A definition or a prototype. No macro in it is expanded."""

    guard: str
    namespace: str  # with the qualifier of `void a::f()`, which may be a class
    name: str
    parameters: tuple[Parameter, ...]
    specifiers: tuple[str, ...]  # what precedes the name: keywords, macros and the return type
    is_definition: bool
    is_template: bool
    is_private: bool  # `static`, or in an unnamed namespace


@fact
def functions_named(context: Context, path: str, names: str) -> list[Function]:
    """The functions of a file that have one of `names`, which are separated by spaces."""
    return list(read_functions(context, path, frozenset(names.split())))


def read_functions(context: Context, path: str, names: Collection[str] | None = None) -> Iterator[Function]:
    """A file's functions outside classes, or those with these names.

    One with an `#if` in its parameter list is given once for each way to read the list.
    """
    source = files.source(context, path)
    near = None if names is None else _offsets(source.skeleton, names)
    for found in declarations(source, near) if near != [] else ():
        if found.kind != "function" or found.owner or not (names is None or found.name in names):
            continue
        line, column = source.position(found.offset)
        for guard, tokens in _readings(context, path, found):
            yield Function(
                path,
                line,
                column,
                guard,
                "::".join(filter(None, [found.namespace, found.qualifier])),
                found.name,
                parameters_of(tokens),
                found.specifiers,
                is_definition=found.body is not None,
                is_template=found.template is not None,
                is_private=found.statement.is_private or "static" in found.specifiers,
            )


def parameters_of(tokens: Sequence[str]) -> tuple[Parameter, ...]:
    """The parameters in the tokens between a function's brackets."""
    return _parameters(tuple(tokens))


@lru_cache(maxsize=4096)  # the backends of a kernel repeat its list
def _parameters(tokens: tuple[str, ...]) -> tuple[Parameter, ...]:
    return () if tokens == ("void",) else tuple(_parameter(*words) for words in items(tokens))


@lru_cache(maxsize=8192)  # kernels repeat the same few parameters
def _parameter(*words: str) -> Parameter:
    return Parameter(parameter_type(list(words)), parameter_name(list(words)), "=" in words)


def _offsets(skeleton: str, names: Collection[str]) -> list[int]:
    if len(names) > _MOST_SEPARATE_SEARCHES:
        return [found.start() for found in _CALLED.finditer(skeleton) if found[1] in names]
    # A statement that only mentions a name, as a registration does, need not be read.
    return sorted(at for name in names for at in occurrences(skeleton, name) if _OPENS.match(skeleton, at + len(name)))


def _readings(context: Context, path: str, found: Declaration) -> list[tuple[str, Sequence[str]]]:
    source = files.source(context, path)
    first = bisect_left(source.conditionals, found.offset, key=lambda each: each.start)
    if first < len(source.conditionals) and source.conditionals[first].start < found.statement.end:
        with suppress(Unexpandable):
            calls = Unit(context, path, headers="none").calls(found.offset, found.offset + len(found.name))
            return [(guard, tokens[2:-1]) for guard, tokens, _ in calls]
    guard = source.guard(found.offset)
    return [(guard, found.listed)] if not guard or possible(guard) else []
