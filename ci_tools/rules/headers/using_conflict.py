"""`using-conflict`."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import msgspec

from ci_tools.cpp import files
from ci_tools.cpp.calls import headers_calling, parts_calling
from ci_tools.cpp.conditions import possible
from ci_tools.cpp.declarations import BUILT_IN_TYPES, Declaration, read
from ci_tools.cpp.includes import included
from ci_tools.cpp.lexer import Source
from ci_tools.cpp.statements import outline_of
from ci_tools.cpp.words import occurrences
from ci_tools.findings import Finding, Location, Related
from ci_tools.rule import rule
from ci_tools.rules.headers.candidates import USING, candidates
from ci_tools.source.context import Context, fact
from ci_tools.source.limits import limited
from ci_tools.source.tree import HEADERS

_HEAD = re.compile(
    r"""[\n{;]
    (?: [ \t]{0,8}+ (?! return\b | else\b | explicit\b )  # hardly indented, and no statement of a function
        (?: [\w:<>,]++ [ \t*&]++ (?!\() |(?!))++         # specifiers and the result's type
    |(?!))?+
    (\w++) [ ]? \(""",
    re.VERBOSE,
)
_MOST_USINGS = 2000  # in one file
_MOST_SUSPECTS = 100
_MOST_OF_ONE_NAME = 100  # in one file: overloads, or `using`s of one name
_UNQUALIFIED = re.compile(r"(?<![\w:])[A-Za-z_]\w*+(?!::)")


class _Using(Location, frozen=True, array_like=True):
    origin: str  # as written
    namespace: str
    guard: str


class _FreeFunction(msgspec.Struct, frozen=True, array_like=True):
    path: str
    line: int
    namespace: str
    parameters: tuple[str, ...]
    guard: str


@rule("using-conflict", "warning")
def using_conflict(context: Context) -> Iterator[Finding]:
    """`using A::f;` appears in a namespace that declares its own `f` with the same parameter types.

    Each header compiles alone, so the project's own build can pass. A file that includes both does not compile, and
    that file is often a user's. Templates and `extern "C"` functions are not compared.

    Bad:
    ```cpp cuda.h
    namespace torch::cuda { bool is_available(); }
    namespace at::cuda { using torch::cuda::is_available; }
    ```
    ```cpp context.h
    namespace at::cuda { inline bool is_available() { return true; } }
    ```
    ```cpp user.cc
    #include "context.h"
    #include "cuda.h"
    ```

    Good:
    ```cpp cuda.h
    namespace torch::cuda { bool is_available(); }
    ```
    ```cpp context.h
    #include "cuda.h"
    namespace at::cuda { using torch::cuda::is_available; }
    ```
    ```cpp user.cc
    #include "context.h"
    #include "cuda.h"
    ```
    """
    homes: dict[str, list[str]] = defaultdict(list)
    for path, called in headers_calling(context, _names(context)):
        for name in _likely_functions(context, path, *called):
            homes[name].append(path)
    for path in candidates(context, USING):
        for name, found in limited(
            context, path, _MOST_SUSPECTS, "`using`s that may conflict", _suspects(context, path, homes)
        ):
            usings = _usings(context, path, name)
            for using in limited(context, path, _MOST_OF_ONE_NAME, "`using`s of one name", usings):
                yield from _conflict(context, name, using, found)


def _suspects(context: Context, path: str, homes: dict[str, list[str]]) -> Iterator[tuple[str, list[str]]]:
    """Each name that a file brings in and that seems to be declared twice, with the files that declare it."""
    for origin, name in _likely_usings(context, path):
        if any(not origin or origin in _opened(context, home) for home in homes[name]):
            own = [] if path.lower().endswith(HEADERS) else [path] * len(_likely_functions(context, path, name))
            if len(homes[name] + own) > 1:
                yield name, sorted({*homes[name], *own})


def _conflict(context: Context, name: str, using: _Using, homes: list[str]) -> Iterator[Finding]:
    """The first pair of functions that conflict."""
    rivals = _declared_in(context, using.namespace, name, homes)
    if rivals and not using.path.lower().endswith(HEADERS):
        seen = set(included(context, using.path))
        rivals = [rival for rival in rivals if rival.path in seen]
    if not rivals:
        return
    for original, rival in product(_brought_in(context, name, using, homes), rivals):
        if _have_same_parameters(context, rival, original) and possible(using.guard, rival.guard, original.guard):
            yield _finding(name, using, rival, original)
            return


def _declared_in(context: Context, namespace: str, name: str, homes: list[str]) -> list[_FreeFunction]:
    opening = [home for home in homes if not namespace or namespace.rpartition("::")[2] in _opened(context, home)]
    functions = (function for home in opening for function in _functions(context, home, name))
    return [function for function in functions if function.namespace == namespace]


def _brought_in(context: Context, name: str, using: _Using, homes: list[str]) -> list[_FreeFunction]:
    for namespace in _meanings(using):
        if functions := _declared_in(context, namespace, name, homes):
            return functions
    return []


def _finding(name: str, using: _Using, rival: _FreeFunction, original: _FreeFunction) -> Finding:
    signature = f"{using.namespace}::{name}({', '.join(rival.parameters)})"
    return using.finding(
        name,
        f"`using {using.origin}::{name}` conflicts with `{signature}` in any file that sees both",
        "Keep one: remove the `using`, or replace the other function with it.",
        Related(rival.path, rival.line, f"`{signature}` is declared here"),
        Related(original.path, original.line, "the function that `using` brings in"),
        identity=using.namespace,
    )


def _meanings(using: _Using) -> Iterator[str]:
    """The namespaces that the qualifier may name, in the order in which C++ looks for it."""
    around = using.namespace.split("::") if using.origin[:1] not in ("", ":") else []
    for depth in range(len(around), -1, -1):
        meaning = "::".join(filter(None, [*around[:depth], using.origin.removeprefix("::")]))
        if meaning == using.namespace:
            return
        yield meaning


def _have_same_parameters(context: Context, rival: _FreeFunction, original: _FreeFunction) -> bool:
    """Being spelt alike is not enough: two namespaces may each have a `Tensor`."""
    if rival.parameters != original.parameters:
        return False
    for name in {*_UNQUALIFIED.findall(" ".join(rival.parameters))} - BUILT_IN_TYPES - {"const"}:
        homes = context.tree.search(rf"\b(?:class|struct|enum)[ \t]+(?:\w+[ \t]+)?{name}\s*(?:final\s*)?[:{{]", HEADERS)
        seen = {*included(context, rival.path), *included(context, original.path)} if len(homes) > 1 else ()
        if sum(home in seen for home in homes) > 1:
            return False
    return True


@fact
def _names(context: Context) -> frozenset[str]:
    return frozenset(name for path in candidates(context, USING) for _, name in _likely_usings(context, path))


@fact
def _likely_usings(context: Context, path: str) -> list[tuple[str, str]]:
    """The last namespace and the name of each. The file is not lexed for this, nor for the next two."""
    found = re.findall(USING, context.tree.text(path))
    pairs = sorted({(origin.rpartition(":")[2], name) for origin, name in found if not origin.startswith("std")})
    return list(limited(context, path, _MOST_USINGS, "`using`s", pairs))


@fact
def _likely_functions(context: Context, path: str, *names: str) -> list[str]:
    """One of the names for each line that seems to declare a function of that name."""
    lines = parts_calling(context.tree.text(path), names, "\n")
    return sorted(filter(set(names).__contains__, _HEAD.findall(f"\n{lines}")))


@fact
def _opened(context: Context, path: str) -> set[str]:
    return set(re.findall(r"namespace\s+(?:\w+::)*(\w+)", context.tree.text(path)))


@fact
def _usings(context: Context, path: str, name: str) -> list[_Using]:
    source = files.source(context, path)
    scopes, found = files.scopes(source), []
    for using in re.finditer(rf"using[ \t]+([\w:]*)::{name}[ \t]*;", source.skeleton):
        if scopes.at_namespace_scope(at := using.start()):
            found.append(_Using(path, *source.position(at), using[1], scopes.namespace(at), source.guard(at)))
    return found


@fact
def _functions(context: Context, path: str, name: str) -> list[_FreeFunction]:
    source = files.source(context, path)
    return [
        _FreeFunction(path, source.position(each.offset)[0], each.namespace, each.parameters, source.guard(each.offset))
        for each in limited(context, path, _MOST_OF_ONE_NAME, "overloads of one name", _plain_functions(source, name))
    ]


def _plain_functions(source: Source, name: str) -> Iterator[Declaration]:
    """Those of this name at namespace scope that are no templates and have C++ linkage."""
    statements, offsets = outline_of(source).top, occurrences(source.skeleton, name)
    around = dict.fromkeys(bisect_right(statements, offset, key=lambda each: each.start) - 1 for offset in offsets)
    for statement in (statements[at] for at in around if at >= 0):
        if statement.is_private or name not in source.skeleton[statement.start : statement.end]:
            continue
        found = read(source, statement)
        if not found or (found.kind, found.name, found.qualifier, found.template) != ("function", name, "", None):
            continue
        if not _is_extern_c(source, found):
            yield found


def _is_extern_c(source: Source, function: Declaration) -> bool:
    is_in_block = any(block.namespace == "" for block in files.scopes(source).around(function.offset))
    return is_in_block or '"' in source.skeleton[function.start : function.offset]
