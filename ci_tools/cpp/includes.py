"""Which file an `#include` means, and which headers reach which."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache, partial

from ci_tools.cpp import files
from ci_tools.source.context import Context, fact, shared
from ci_tools.source.tree import HEADERS, UNITS

_INCLUDE = re.compile(r'#[ \t]*(?:include(?:_next)?|import)[ \t]*["<]([^">\n]+)')
_LONGEST_INDENT = 200


def closeness(path: str, other: str) -> int:
    """How many folders two paths share."""
    return posixpath.commonprefix([path, other]).count("/")


@shared
def resolver(context: Context) -> Callable[[str, str], str | None]:
    """A function from a file and the name that it includes to the tree's file: beside it, or else by path suffix."""
    known = {*context.tree.paths, *context.tree.outside}
    by_name: dict[str, list[str]] = defaultdict(list)
    for path in (*context.tree.files(), *context.tree.outside):
        by_name[path.rpartition("/")[2]].append(path)
    by_suffix: dict[str, list[str]] = {}

    def resolve(path: str, name: str) -> str | None:
        beside = path[: path.rfind("/") + 1] + name
        if "./" in name or "\\" in name:
            beside = posixpath.normpath(beside.replace("\\", "/"))
            name = posixpath.normpath(name.replace("\\", "/")).rpartition("../")[2]
        if beside in known and beside != path:
            return beside
        if name not in by_suffix:
            by_suffix[name] = [p for p in by_name.get(name.rpartition("/")[2], ()) if f"/{p}".endswith(f"/{name}")]
            # The folder around the tree may be an include folder, as for `<project/core/a.h>`.
            if not by_suffix[name] and name.count("/") > 1 and (inside := name.partition("/")[2]) in known:
                by_suffix[name] = [inside]
        found = by_suffix[name]
        if len(found) == 1:
            return found[0]
        return max(found, key=lambda other: (other == name, closeness(path, other), -len(other)), default=None)

    return resolve


def may_mean_another(context: Context, path: str, header: str) -> bool:
    """Whether only the include folders decide that a file's `#include` means this header, and not one of its name."""
    resolve = resolver(context)
    names = [name for name in included_names(context, path) if resolve(path, name) == header]
    beside = posixpath.dirname(path)
    return not any(
        header in (name, posixpath.normpath(posixpath.join(beside, name))) or len(headers_named(context, name)) < 2
        for name in names
    )


@fact
def headers_named(context: Context, name: str) -> list[str]:
    """The tree's headers that an `#include` of this name can mean."""
    return [path for path in context.tree.files(HEADERS) if path == name or path.endswith(f"/{name}")]


@fact
def included_names(context: Context, path: str) -> list[str]:
    """What a file includes, as written, under any `#if`. The file is not lexed, so this is cheap."""
    text = context.tree.text(path)
    last_line = text.find("\n", text.rfind("#"))  # of a directive; most sources have none after their includes
    lines = _INCLUDE.finditer(text, 0, last_line if last_line >= 0 else len(text))
    return [found[1] for found in lines if _starts_line(text, found.start())]


def includes(context: Context, path: str) -> list[str]:
    """The tree's files that a file includes directly."""
    return _resolver_of_lists(context)(path, *included_names(context, path))


@shared
def _resolver_of_lists(context: Context) -> Callable[..., list[str]]:
    """Each graph asks about the same files. A fact for each file would make the saved cache much larger."""
    resolve = resolver(context)
    return cache(lambda path, *names: [target for name in names if (target := resolve(path, name))])


def walk(starts: Iterable[str], step: Callable[[str], Iterable[str]]) -> Iterator[str]:
    """These files, then each that `step` leads to, the nearest first. A step is taken only when it is needed."""
    order = list(dict.fromkeys(starts))
    seen = set(order)
    for current in order:
        yield current
        for path in step(current):
            if path not in seen:
                seen.add(path)
                order.append(path)


def included(context: Context, path: str) -> Iterator[str]:
    """A file, then all that it includes, directly or not and under any `#if`, the nearest first."""
    return walk([path], partial(includes, context))


def includers(context: Context, sources: Iterable[str]) -> dict[str, list[str]]:
    """`sources` and all that they include, under any `#if`, each with the files that include it, the nearest first."""
    graph: dict[str, list[str]] = defaultdict(list, {path: [] for path in sources})

    def step(path: str) -> list[str]:
        headers = includes(context, path)
        for header in headers:
            graph[header].append(path)
        return headers

    return {path: graph[path] for path in walk(graph, step)}


@shared
def _direct_includers(context: Context) -> dict[str, list[str]]:
    graph: dict[str, list[str]] = defaultdict(list)
    for header in context.tree.files(HEADERS):
        for target in includes(context, header):
            graph[target].append(header)
    return graph


@fact
def reaching(context: Context, header: str) -> frozenset[str]:
    """`header`, and every header that includes it, directly or not."""
    graph = _direct_includers(context)
    return frozenset(walk([header], lambda path: graph.get(path, ())))


@shared
def _all_includers(context: Context) -> dict[str, list[str]]:
    return includers(context, context.tree.code_files())


def including(context: Context, paths: Iterable[str]) -> set[str]:
    """These files, and every source or header that includes one of them, directly or not."""
    return set(walk(paths, lambda path: _all_includers(context).get(path, ())))


@shared
def units_of(context: Context, path: str) -> list[str]:
    """The translation units that a file is part of, under any `#if`: itself, or those that include the header."""
    if not path.lower().endswith(HEADERS):
        return [path]
    return sorted(each for each in including(context, [path]) if each.lower().endswith(UNITS))


def always_comes_with(context: Context, path: str, holders: Container[str]) -> bool:
    """Whether a file, or else each translation unit that it is part of, is among these results of `including`."""
    if path in holders:
        return True
    units = units_of(context, path)
    return bool(units) and all(unit in holders for unit in units)


@fact
def inclusions(context: Context, path: str, header: str) -> list[tuple[str, int]]:
    """The guard and the line of each `#include` of `header` in a file."""
    source, resolve = files.source(context, path), resolver(context)
    name = header.rpartition("/")[2]
    return [
        (source.guard(directive.start), source.position(directive.start)[0])
        for directive in source.directives
        if name in directive.rest
        and directive.header
        and resolve(path, directive.header) == header
        and not _means_system_header(directive.rest, header)
    ]


@fact
def includers_of(context: Context, header: str) -> list[str]:
    """The files that include a header directly, under any `#if`."""
    return sorted(set(_all_includers(context).get(header, ())))


def _means_system_header(written: str, header: str) -> bool:
    """Whether `<math.h>` means the system's header, although one deep in the tree has that name."""
    return written[0] == "<" and "/" not in written and header.count("/") > 2 and "include" not in header.split("/")


def _starts_line(text: str, offset: int) -> bool:
    if not offset or text[offset - 1] == "\n":
        return True
    return not text[max(0, offset - _LONGEST_INDENT) : offset].rpartition("\n")[2].strip()
