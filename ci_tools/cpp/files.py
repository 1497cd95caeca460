"""The tree's files as lexed sources, and the macros that its headers define."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TypeVar
from weakref import WeakValueDictionary

from ci_tools.cpp.conditions import possible
from ci_tools.cpp.lexer import Source
from ci_tools.cpp.macros import Macro, define
from ci_tools.cpp.scopes import Scopes
from ci_tools.files import decode, with_lf
from ci_tools.source.context import Context, fact, shared
from ci_tools.source.tree import HEADERS

MAX_MARKS = 500_000  # each costs the lexer an object
ERROR = re.compile(r"#[ \t]*error\b")

_DEFINE = re.compile(r"#[ \t]*define[ \t]+(\w+)")
_DEFINE_WITH_PARAMETERS = re.compile(rf"{_DEFINE.pattern}\(")
# A header with more is a generated register map. Linux has millions of those constants, so they are left out.
_MOST_MACROS = 3000

K = TypeVar("K")
T = TypeVar("T")


def reusing(make: Callable[[K], T], recent: int) -> Callable[[K], T]:
    """`make`, cached for a number of recent arguments, and for any whose result is still in use somewhere."""
    in_use: WeakValueDictionary[K, T] = WeakValueDictionary()
    return lru_cache(maxsize=recent)(lambda key: in_use.get(key) or in_use.setdefault(key, make(key)))


_lex = reusing(Source, 64)
scopes = reusing(Scopes, 64)


def is_past_limit(context: Context, path: str) -> bool:
    text = context.tree.text(path)
    return len(text) > MAX_MARKS and sum(map(text.count, "{(#/\"'")) > MAX_MARKS


def source(context: Context, path: str) -> Source:
    """A file past the limit is empty, and is listed as unverified."""
    text = context.tree.text(path)
    if is_past_limit(context, path):
        context.unverified(
            path, f"it has more than the limit of {MAX_MARKS:,} brackets, quotes, comments and directives"
        )
        text = ""
    return _lex(text)


@shared
def old_source(context: Context, path: str) -> Source:
    """A file as it was at the merge base."""
    before = context.before or {}
    if path not in before:
        return source(context, path)
    try:
        return Source(with_lf(decode(before[path] or b"")))
    except UnicodeDecodeError:
        context.unverified(path, "its old text cannot be decoded, so what the change removes from it is not known")
        return Source("")


@fact
def _macro_names(context: Context, header: str) -> list[str]:
    text = context.tree.text(header)
    names = _DEFINE.findall(text)
    return sorted(set(names if len(names) <= _MOST_MACROS else _DEFINE_WITH_PARAMETERS.findall(text)))


@fact
def macro_homes(context: Context) -> dict[str, list[str]]:
    """For each macro's name, the headers that seem to define it. They are not lexed for this."""
    return homes_among(context, context.tree.search(_DEFINE.pattern, HEADERS))


def homes_among(context: Context, headers: Iterable[str]) -> dict[str, list[str]]:
    homes = defaultdict(list)
    for header in headers:
        for name in _macro_names(context, header):
            homes[name].append(header)
    return homes


@fact
def header_macros(context: Context, header: str) -> dict[str, list[Macro]]:
    """The macros that are still defined at a header's end, each with its definitions in order."""
    lexed = source(context, header)
    macros: dict[str, list[Macro]] = {}
    for directive in lexed.directives:
        if directive.macro and possible(guard := lexed.guard(directive.start)):
            if directive.kind == "undef":
                earlier = macros.get(directive.macro, ())
                macros[directive.macro] = [old for old in earlier if guard not in ("", old.guard)]
            elif macro := define(directive.rest, guard):
                macros.setdefault(macro.name, []).append(macro)
    return {name: definitions for name, definitions in macros.items() if definitions}


@fact
def error_guards(context: Context, path: str) -> list[str]:
    """The guard of each `#error` in a file: the configurations in which it does not compile."""
    if not ERROR.search(context.tree.text(path)):
        return []
    lexed = source(context, path)
    return [lexed.guard(directive.start) for directive in lexed.directives if directive.kind == "error"]
