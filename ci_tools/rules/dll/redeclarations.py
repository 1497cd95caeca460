"""Functions that are first declared without their export macro, and then with it.

MSVC takes the linkage from the first declaration that it reads. A later one may leave the macro out, but may not add
it. So the fault depends on the order of the includes, and only a source that has that order proves it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from ci_tools.cmake.answers import PROVED, RULED_OUT
from ci_tools.cpp import files
from ci_tools.cpp.calls import headers_calling, parts_calling
from ci_tools.cpp.conditions import both
from ci_tools.cpp.declarations import Declaration, is_macro_like, named
from ci_tools.cpp.includes import included_names, includers, resolver, walk
from ci_tools.cpp.words import starts_word
from ci_tools.findings import Finding, Location
from ci_tools.msvc.branches import branch_is_compiled, on_windows
from ci_tools.rules.dll import advice, reach
from ci_tools.rules.dll.macros import is_marked, macro_meanings, marker
from ci_tools.rules.dll.names import statement_index
from ci_tools.source.context import Context, fact, shared
from ci_tools.source.limits import limited
from ci_tools.source.tree import HEADERS, UNITS

_NAME_AFTER_MARK = re.compile(r"[^;{}()=]{0,300}?\b(\w++)\s*\(")
_PROTOTYPE = re.compile(
    r"""[\n{;] [ ]{0,8}+ (?! return\b | else\b )
    ( (?: [\w:<>,"]++ [\s*&]++ (?!\() |(?!)){1,12}+ )  # specifiers and the result's type
    (\w++) [ ]? \( [^;{}]{0,2000}+ (?=;)""",
    re.VERBOSE,
)
_MOST_UNITS = 20  # whose order of includes is followed, for one function


class _Declared(NamedTuple):
    path: str
    declaration: Declaration
    macro: str  # empty if it has none
    is_plain: bool  # it has no macro of any kind, and no body


def redeclarations(context: Context, marked_in: dict[str, list[str]]) -> Iterator[Finding]:
    """`marked_in` has the files that give each function, by its full name, an export macro."""
    wanted = {name.rpartition("::")[2] for name in marked_in}
    plain_in: dict[str, list[str]] = defaultdict(list)
    for header, called in headers_calling(context, wanted):
        for name in _prototypes(context, header, *called):
            for full_name in _plain_functions(context, header, name):
                plain_in[full_name].append(header)
    for name in sorted(plain_in.keys() & marked_in.keys()):
        yield from _conflicts(context, name, *sorted({*plain_in[name], *marked_in[name]}))


@fact
def marked_functions(context: Context, path: str) -> list[str]:
    """The full names of the functions outside classes that seem to have an export macro."""
    source = files.source(context, path)
    scopes, found = files.scopes(source), set()
    for mark in marker(context).finditer(source.skeleton):
        is_outside = starts_word(source.skeleton, mark.start()) and scopes.at_namespace_scope(mark.start())
        if is_outside and (name := _NAME_AFTER_MARK.match(source.skeleton, mark.end())):
            found.add(f"{scopes.namespace(mark.start())}::{name[1]}".lstrip(":"))
    return sorted(found)


@fact
def _prototypes(context: Context, header: str, *names: str) -> list[str]:
    """Those of the names that seem to have a prototype with no export macro. The header is not lexed for this."""
    statements = parts_calling(context.tree.text(header), names, ";")
    has_macro, prototypes = marker(context).search, _PROTOTYPE.findall(f"\n{statements}")
    return sorted({name for head, name in prototypes if not has_macro(head)}.intersection(names))


@fact
def _plain_functions(context: Context, header: str, name: str) -> list[str]:
    if name not in statement_index(context, header).by_name:  # most are members
        return []
    return sorted({each.declaration.full_name for each in _declarations(context, header, name) if each.is_plain})


def _declarations(context: Context, path: str, name: str) -> Iterator[_Declared]:
    """The functions of this name that are no members and no templates. Friends count."""
    macros = macro_meanings(context)
    for found in named(files.source(context, path), name):
        if found.kind == "function" and not found.is_member and found.template is None:
            yield _Declared(path, found, _export_macro(found, macros), _is_plain(found, macros))


def _export_macro(found: Declaration, macros: dict[str, bool]) -> str:
    if "(dllexport)" in found.specifiers:
        return "__declspec(dllexport)"
    return next((word for word in found.specifiers if macros.get(word)), "")


def _is_plain(found: Declaration, macros: dict[str, bool]) -> bool:
    if found.body or found.owner or found.statement.is_private or "static" in found.specifiers:
        return False
    return not is_marked(found, macros) and not any(map(is_macro_like, (*found.specifiers, *found.trailing)))


@fact
def _conflicts(context: Context, full_name: str, *paths: str) -> list[Finding]:
    """At most one for each overload."""
    name = full_name.rpartition("::")[2]
    overloads: dict[tuple[str, ...], list[_Declared]] = defaultdict(list)
    for path in paths:
        for each in _declarations(context, path, name):
            if each.declaration.full_name == full_name:
                overloads[each.declaration.parameters].append(each)
    mixed = filter(_disagree, overloads.values())
    return [finding for same in mixed if (finding := _conflict(context, name, same))]


def _disagree(declared: list[_Declared]) -> bool:
    return any(each.is_plain for each in declared) and any(each.macro for each in declared)


def _conflict(context: Context, name: str, declared: list[_Declared]) -> Finding | None:
    doubted = ""
    unproved: Finding | None = None
    units = _units(context, name, declared)
    for unit in limited(context, declared[0].path, _MOST_UNITS, f"sources that use `{name}`", units):
        for plain, marked, guard in _wrong_orders(context, unit, declared):
            is_taken = branch_is_compiled(context, guard)
            is_sure = bool(is_taken) and not _includes_generated_header(context, unit)
            if is_taken is False or (file := reach.file_answer(context, unit, is_for_error=is_sure)) == RULED_OUT:
                continue
            if file != PROVED:
                finding = _finding(context, unit, plain, marked)
                unproved = unproved or replace(finding, doubt=file.reason, severity=None if is_sure else "note")
            elif is_sure:
                return _finding(context, unit, plain, marked)
            else:
                doubted = plain.path
    if doubted and not unproved:
        context.unverified(doubted, f"`{name}` may be declared here first, without its export macro (C2375)")
    return unproved


def _wrong_orders(context: Context, unit: str, declared: list[_Declared]) -> Iterator[tuple[_Declared, _Declared, str]]:
    """The first declaration if it is plain, with each later one that has a macro, and the guard of both."""
    order = list(_in_order(context, unit, declared))
    if order and order[0][0].is_plain:
        first, first_guard = order[0]
        yield from ((first, later, both(first_guard, guard)) for later, guard in order if later.macro)


def _units(context: Context, name: str, declared: list[_Declared]) -> Iterator[str]:
    """The sources that are likely to read two of the declarations, and do."""
    own = (advice.matching_source(context, each.path) for each in declared if each.path.lower().endswith(HEADERS))
    for unit in dict.fromkeys([*filter(None, own), *context.tree.search(rf"\b{name}\b", UNITS)]):
        if _disagree([each for each in declared if each.path in _graph(context, unit)]):
            yield unit


@shared
def _graph(context: Context, unit: str) -> dict[str, list[str]]:
    return includers(context, [unit])


def _in_order(context: Context, unit: str, declared: list[_Declared]) -> Iterator[tuple[_Declared, str]]:
    """The declarations as a Windows build of a source reads them, each with all the guards on the way."""
    graph = _graph(context, unit)
    unread = set(walk((each.path for each in declared if each.path in graph), graph.__getitem__)) - {unit}
    stack = [(iter(_contents(context, unit, declared)), "")]
    while stack:
        contents, outer_guard = stack[-1]
        for item, own_guard in contents:
            if not on_windows(context, guard := both(outer_guard, own_guard)):
                continue
            if isinstance(item, _Declared):
                yield item, guard
            elif item in unread:
                unread.remove(item)
                stack.append((iter(_contents(context, item, declared)), guard))
                break
        else:
            stack.pop()


def _contents(context: Context, path: str, declared: list[_Declared]) -> list[tuple[_Declared | str, str]]:
    """A file's declarations and the files that it includes, in order, each with its guard."""
    source, resolve = files.source(context, path), resolver(context)
    by_offset: dict[int, _Declared | str] = {each.declaration.offset: each for each in declared if each.path == path}
    for directive in source.directives:
        if directive.header and (header := resolve(path, directive.header)):
            by_offset[directive.start] = header
    return [(by_offset[offset], source.guard(offset)) for offset in sorted(by_offset)]


def _includes_generated_header(context: Context, unit: str) -> bool:
    """One that is named as if it were in the tree, and is not. It may have the first declaration."""
    resolve, folders = resolver(context), _folder_names(context)
    return any(
        "/" in name and name.partition("/")[0] in folders and not resolve(path, name)
        for path in _graph(context, unit)
        for name in included_names(context, path)
    )


@shared
def _folder_names(context: Context) -> set[str]:
    return {name for path in context.tree.files(HEADERS) for name in path.split("/")[:-1]}


def _finding(context: Context, unit: str, plain: _Declared, marked: _Declared) -> Finding:
    source, found = files.source(context, plain.path), plain.declaration
    later = Location(marked.path, *files.source(context, marked.path).position(marked.declaration.offset))
    head = advice.with_macro(advice.head_of(source, found), marked.macro)
    return Location(plain.path, *source.position(found.offset)).finding(
        found.scoped_name,
        f"`{found.name}` is declared here without `{marked.macro}`, and later with it: "
        f"MSVC stops with C2375 in `{unit}`",
        f"Add the macro, or remove this declaration:\n{head};",
        later.related(f"declared with `{marked.macro}` here"),
        identity=",".join(found.parameters),
    )
