"""The names that a file seems to declare, found by cutting it into statements and reading hardly any of them."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import msgspec

from ci_tools.cpp import files
from ci_tools.cpp.declarations import BUILT_IN_TYPES, Declaration, declarations, read
from ci_tools.cpp.lexer import Source
from ci_tools.cpp.names import statements_by_name
from ci_tools.cpp.scopes import Block
from ci_tools.cpp.statements import Outline, Statement, outline_of
from ci_tools.cpp.tokens import is_name
from ci_tools.cpp.words import occurrences
from ci_tools.rules.dll.macros import is_exported, macro_meanings, marker
from ci_tools.source.context import Context, fact, shared
from ci_tools.source.tree import HEADERS

_CALLED = re.compile(
    r"""\b (?! decltype | alignas | operator | static_assert | __ | [A-Z\d]+_[A-Z\d_]+\b )  # no keyword or macro
    (\w++) \s*+ \(""",
    re.VERBOSE,
)
_DATA = re.compile(r"\b(\w++)\s*+(?:\[[^\]]*\]\s*|(?!))*+\Z")
_TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")
_NEVER_HIDDEN = re.compile(r"\b(?:template|using|typedef|inline|constexpr|(?:virtual|override)(?!(?s:.*)\bfinal\b))\b")
_CLASS = re.compile(r"(?:class|struct|union)\s")
_NO_FUNCTIONS = BUILT_IN_TYPES | {"if", "for", "while", "switch", "return", "sizeof"}  # in a fragment of a function


class StatementIndex(NamedTuple):
    outline: Outline
    by_name: dict[str, list[Statement]]  # the statements outside classes and functions that may declare each name


def statement_index(context: Context, path: str) -> StatementIndex:
    """A header's are kept for the whole run, since many sources ask. A source is asked only about itself."""
    return _of_header(context, path) if path.lower().endswith(HEADERS) else _index(files.source(context, path))


@shared
def _of_header(context: Context, path: str) -> StatementIndex:
    return _index(files.source(context, path))


def _index(source: Source) -> StatementIndex:
    return StatementIndex(outline_of(source), statements_by_name(source))


class DeclaredNames(msgspec.Struct, frozen=True, array_like=True):
    """Each list may have a few words too many."""

    every: list[str]  # that a file declares outside classes and functions
    functions: list[str]  # that look hidden, in classes too
    data: list[str]
    data_users: list[str]  # inline functions that name that data


@fact
def names(context: Context, path: str) -> DeclaredNames:
    index = statement_index(context, path)
    functions: set[str] = set()
    data: set[str] = set()
    for head in _unmarked_heads(context, index):
        if called := _CALLED.search(_TEMPLATE_ARGUMENTS.sub(" ", head) if "<" in head else head):
            functions.add(called[1])
        elif ("static" in head or "extern" in head) and "=" not in head:
            data.update(_DATA.findall(head))
    variables = sorted(filter(is_name, data))
    users = {function.name for function, _ in functions_naming(context, index.outline.source, variables)}
    return DeclaredNames(
        sorted(index.by_name), sorted(functions - _NO_FUNCTIONS), variables, sorted(filter(is_name, users))
    )


def functions_naming(context: Context, source: Source, words: list[str]) -> Iterator[tuple[Declaration, str]]:
    """Each function that every caller compiles for itself, with each of the words that its body has."""
    offsets = sorted(at for word in words for at in occurrences(source.skeleton, word))
    for found in declarations(source, offsets) if len(offsets) > len(words) else ():  # more than their declarations
        if found.kind != "function" or not found.body or found.is_templated:
            continue
        if not is_exported(found, macro_meanings(context)):
            body = source.skeleton[found.body.open : found.body.close]
            yield from ((found, word) for word in words if occurrences(body, word))


def _unmarked_heads(context: Context, index: StatementIndex) -> Iterator[str]:
    """The text of each statement, in classes too, that has no body and may need an export macro that it lacks."""
    outline, is_marked = index.outline, marker(context).search
    skeleton = outline.source.skeleton
    pending = [(statement, False) for statement in dict.fromkeys(chain.from_iterable(index.by_name.values()))]
    for statement, is_in_exported in pending:
        head, body = skeleton[statement.start : statement.end].lstrip(), statement.block
        if not body:
            if not (is_in_exported or _NEVER_HIDDEN.search(head) or is_marked(head)):
                yield head
        elif _is_plain_class(outline.source, statement, head):
            pending += _members(outline, body, is_exported=bool(is_marked(head)))


def _members(outline: Outline, body: Block, *, is_exported: bool) -> list[tuple[Statement, bool]]:
    """Of an exported class only the nested classes matter, which its macro does not reach."""
    if is_exported and not _CLASS.search(outline.source.skeleton, body.open, body.close):
        return []
    return [(member, is_exported) for member in outline.statements(body)]


def _is_plain_class(source: Source, statement: Statement, head: str) -> bool:
    if "template" in head or not _CLASS.search(head):
        return False
    found = read(source, statement)
    return bool(found and found.kind == "class")
