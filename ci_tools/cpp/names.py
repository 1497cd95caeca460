"""The names that a file may declare or define, found without reading its declarations.

These lists may have a word too many, and never one too few. For what a statement does declare, see `declarations`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from ci_tools.cpp.lexer import Source
from ci_tools.cpp.scopes import Block, Scopes
from ci_tools.cpp.statements import Statement, outline_of


def _words_before(after: str) -> re.Pattern[str]:
    """It steps over the other words itself, which is twice as fast as a new attempt at each character.

    Its group is empty after the last word.
    """
    others = rf"[ \n]*+\W*+(?:\w++\s*+(?!{after})\W*+|(?!))*+"
    return re.compile(rf"{others}(\w*+)\s*+(?:{after})")


_AFTER_A_NAME = r"[(=\[]|:(?!:)|final\b|\Z"
_DECLARED = _words_before(_AFTER_A_NAME)
_DEFINED = _words_before(rf"[<)]|{_AFTER_A_NAME}")  # also `f<int>` and `(*f)`
_STATEMENT = re.compile(r" *+[ \n]*+([^;{}]*+)([;{}])")  # most of a file without its bodies is blanks
_TYPE_HEAD = re.compile(r"\b(?:class|struct|union|enum)\b[^()=]*+$")
_WORD = re.compile(r"(\w+)")
_ASSIGNED_AFTER_BRACKETS = re.compile(r"\)\s*=")
_DEFINING_ATTRIBUTE = re.compile(r"\b(?:alias|ifunc)\s*\(")
_EXTERN = re.compile(r'\bextern\b(?!\s*")')
# What follows the bracket of `Type name(` if that is a variable, and not a function's parameters.
_VALUES = re.compile(
    r"""\s*+(?:
        ["\d&]                                                                # a literal or an address
      | (?!(?:void|bool|char|short|int|long|float|double|unsigned|\w*_t)\b)   # or no type,
        [a-z]\w*+\s*+[,)]                                                     # but a variable
    )""",
    re.VERBOSE,
)


@lru_cache(maxsize=8)
def statements_by_name(source: Source) -> dict[str, list[Statement]]:
    """The statements outside classes and functions that may declare each name."""
    found = defaultdict(list)
    for statement in outline_of(source).top:
        for name in set(_DECLARED.findall(source.skeleton, statement.start, statement.end)):
            found[name].append(statement)
    found.pop("", None)
    return dict(found)


def without_bodies(source: Source, scopes: Scopes) -> str:
    """The skeleton, with the insides of functions and initializers blanked out."""
    parts, done = [], 0
    for block in scopes.blocks:
        if block.open >= done and block.namespace is None and not _is_type(source, block):
            parts += [source.skeleton[done : block.open + 1], " " * (block.close - block.open - 1)]
            done = block.close
    return "".join([*parts, source.skeleton[done:]])


def _is_type(source: Source, block: Block) -> bool:
    if source.skeleton.endswith(") ", 0, block.open):  # most functions, with no need to find their heads
        return False
    return bool(_TYPE_HEAD.search(block.head, block.head.rfind(")") + 1))


def defined_names(source: Source, scopes: Scopes) -> Iterator[tuple[int, str]]:
    """The offset and name of all that the code may define outside functions, members and enumerators too."""
    for statement in _STATEMENT.finditer(without_bodies(source, scopes) + ";"):
        text, end = statement.groups()
        if text:
            is_enumeration = end == "}"
            part = text if is_enumeration else _defining_part(text, has_body=end == "{")
            names = (_WORD if is_enumeration else _DEFINED).finditer(part) if part else ()
            yield from [(statement.start(1) + name.start(1), name[1]) for name in names if name[1]]


def _defining_part(statement: str, *, has_body: bool) -> str:
    """A statement without its value; empty if it only declares."""
    before_brackets, bracket, arguments = statement.partition("(")
    if "=" in before_brackets:
        return statement[: statement.index("=")]
    if _ASSIGNED_AFTER_BRACKETS.search(statement):
        return statement[: statement.rindex("=")]
    if has_body or _DEFINING_ATTRIBUTE.search(statement):
        return statement
    is_prototype = bracket and not _VALUES.match(arguments)
    return "" if is_prototype or _EXTERN.search(statement) else statement
