"""An `#if` among a macro's arguments, for `msvc-unsupported`."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ci_tools.cpp import files
from ci_tools.cpp.includes import included
from ci_tools.cpp.lexer import Source
from ci_tools.findings import Finding, Unverified
from ci_tools.msvc.branches import branch_is_compiled, on_windows
from ci_tools.msvc.built import is_left_out
from ci_tools.msvc.flags import has_standard_preprocessor
from ci_tools.rules.windows.spots import Spot, spot, unless_supplied, where_built, where_certain
from ci_tools.source.context import Context, fact, for_each
from ci_tools.source.limits import limited

# What a file must hold to be lexed: an `#if` after a line that ends no statement, or a block that is an argument.
_WORDS = (
    r"[,(]\s*[\r\n][ \t]*#[ \t]*if",  # after a comma or a bracket
    r"[,(][ \t]*//[^\n]*\s*[\r\n][ \t]*#[ \t]*if",  # the same with a comment; as one pattern they are slower
    r'^[ \t]+[^\s/*#][^\n]*[\w)"&|<+]\r?\n[ \t]*#[ \t]*if',  # after an operand or an operator
    r"[,(]\s*\[[&=]?\] ?(?:\(\) ?)?\{",  # a lambda
    r"[A-Z]\(\s*\{",  # a bare block
)
_IF = re.compile(r"\n[ \t]*#[ \t]*if")
_PAIR = r"\((?:[^()]++|\([^()]*+\)|(?!))*+\)"  # with at most one level of pairs in it
_LONE_BRACKET = re.compile(rf"(?:[^()]++|{_PAIR}|(?!))*+([()]?)")  # the next one that is not in such a pair
_DEEPEST = 50  # brackets that are remembered
_LONGEST_NAME = 100
_MOST_IFS = 100
_MACRO_NAME = re.compile(r"(?<![\w:.>])([A-Z][A-Z\d_]{2,})\s*\Z")
_OF_TEST_LIBRARIES = re.compile(r"(?:EXPECT|ASSERT)_(?:EQ|NE|TRUE|FALSE|THAT|THROW|NO_THROW|ANY_THROW|DEATH)")


def directives_in_macro_arguments(context: Context) -> Iterator[Finding | Unverified]:
    paths = context.tree.search(_WORDS)
    for path, found in zip(paths, for_each(context, _spots, paths), strict=True):
        spots = [each for each in found if on_windows(context, each.guard)]
        if spots and not is_left_out(context, path):
            first = limited(context, path, _MOST_IFS, "`#if`s among a macro's arguments", spots)
            if spots := [each for each in first if _is_macro(context, path, each.symbol) is not False]:
                is_standard = has_standard_preprocessor(context, path)
                yield from _in_macros(context, path, unless_supplied(spots, is_standard, "`/Zc:preprocessor`"))


def _in_macros(context: Context, path: str, spots: list[Spot]) -> Iterator[Finding | Unverified]:
    yield from where_certain(context, path, (each for each in spots if _is_macro(context, path, each.symbol)))
    unknown = (each for each in spots if _is_macro(context, path, each.symbol) is None)
    first = next((each for each in unknown if branch_is_compiled(context, each.guard)), None)
    if first and any(not finding.doubt for finding in where_built(context, path, [first])):
        doubt = f"if `{first.symbol}` is a macro, MSVC rejects the `#if` among its arguments on line {first.line}"
        yield Unverified(path, doubt)


@fact
def _is_macro(context: Context, path: str, name: str) -> bool | None:
    """Whether `name` is a macro that uses its arguments; None if no header of the file defines it."""
    homes = context.tree.search(rf"define[ \t]+{name}\(")
    for home in included(context, path) if homes else ():
        if home in homes:
            macros = files.header_macros(context, home).get(name)
            if not macros:
                return None  # it is undefined again before the file ends
            return any(on_windows(context, m.guard) and {*m.body} & {*(m.parameters or ())} for m in macros)
    return True if _OF_TEST_LIBRARIES.fullmatch(name) else None


@fact
def _spots(context: Context, path: str) -> list[Spot]:
    if not _may_have_one(context.tree.text(path)):
        return []
    source, spots = files.source(context, path), []
    for offset, kind, opened in _open_brackets_at_ifs(source):
        names = (_MACRO_NAME.search(source.skeleton, max(start - _LONGEST_NAME, 0), start) for start in opened)
        if name := next(filter(None, names), None):
            message = f"`#{kind}` appears among the arguments of the macro `{name[1]}`, so MSVC stops with C2121"
            advice = "Put the `#if` around the whole call, or move what it chooses into a variable or a function."
            spots.append(spot(path, source, offset, name[1], message, advice))
    return spots


def _open_brackets_at_ifs(source: Source) -> Iterator[tuple[int, str, tuple[int, ...]]]:
    """The offset and kind of each `#if`, with the offsets of the brackets that are open there."""
    opened: tuple[int, ...] = ()
    at_if: list[tuple[int, ...]] = []
    done = 0
    for kind, _, offset, _ in source.conditionals:
        for found in _LONE_BRACKET.finditer(source.skeleton, done, offset):
            if found[1]:
                opened = (*opened[-_DEEPEST:], found.start(1)) if found[1] == "(" else opened[:-1]
        done = offset
        if kind.startswith("if"):
            at_if.append(opened)
            yield offset, kind, opened
        elif at_if:
            opened = at_if.pop()[: len(opened)] if kind == "endif" else at_if[-1]


def _may_have_one(text: str) -> bool:
    """Whether a bracket seems to be open at some `#if`. This is much quicker than lexing."""
    offsets = [0, *(found.start() for found in _IF.finditer(text))]
    return any(text.count("(", start, end) > text.count(")", start, end) for start, end in pairwise(offsets))
