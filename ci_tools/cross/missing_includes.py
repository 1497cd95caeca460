"""Names that libc++ declares through other headers, and MSVC's standard library does not."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ci_tools.cross.toolchain import knowledge
from ci_tools.cross.unit import CompiledUnit

_INCLUDED = re.compile(r'#\s*include\s*[<"]([\w.]+)[>"]')
_STD_NAME = re.compile(r"\bstd::((?:chrono::)?\w+)")
# What follows the type of a variable. A reference, or the declaration of a function, needs no complete type.
_VARIABLE = r"""
    \s+ \w+ \s*
    (?: [;={]
      | \( (?! \s* (?: \) | void \b | [\w:<>]+ [\s*&]+ [\w,)] ) )   # arguments, and not parameters
    )
"""


class MissingInclude(NamedTuple):
    name: str
    header: str
    pattern: str  # verbose, of a use that needs the header, with the group `at`
    compiler: str = "MSVC"


@cache
def standard_names(text: str) -> frozenset[str]:
    return frozenset(_STD_NAME.findall(text))


def missing_includes(unit: CompiledUnit) -> list[MissingInclude]:
    """What a source cannot use. An `#include` counts under any `#if`."""
    known = knowledge.translations()
    included: set[str] = set()
    for file in unit.compiled.files:
        included |= _included(unit.compiler.text(file))
    if "c" in unit.traits or not included.isdisjoint(known.bring_anything.split()):
        return []
    missing = []
    for header, entry in known.standard_headers.items():
        if included.isdisjoint([header, *entry.through.split()]):
            missing += [MissingInclude(name, header, _use(name)) for name in entry.names.split()]
            missing += [MissingInclude(name, header, _variable(name)) for name in entry.objects.split()]
    return [*missing, *_in_an_old_release(unit, {name for name in included if "." not in name})]


def _in_an_old_release(unit: CompiledUnit, included: set[str]) -> Iterator[MissingInclude]:
    for header, entry in knowledge.translations().old_headers.items():
        if entry.needs in unit.traits and included <= set(entry.not_through.split()):
            for name in entry.names.split():
                yield MissingInclude(name, header, _use(name), f"{unit.project.release}")


def _use(name: str) -> str:
    return rf"(?P<at>\bstd::{name}\b)"


def _variable(name: str) -> str:
    return rf"(?<!extern[ ]){_use(name)}{_VARIABLE}"


@cache
def _included(text: str) -> frozenset[str]:
    return frozenset(_INCLUDED.findall(text))
