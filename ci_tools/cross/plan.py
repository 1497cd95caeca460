"""Which commands to run, so that each file is compiled once, and in each way that it tells apart."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator

from ci_tools.cpp import includes
from ci_tools.cross.builds.model import ClCommand, CrossBuild
from ci_tools.cross.toolchain.arguments import ClOptions
from ci_tools.source.context import Context

_MOST_VARIANTS = 4
_DECIDING_OPTIONS = ("/std:", "-std:", "/WX", "-WX")


def variants(context: Context, build: CrossBuild, source: str, file: str) -> list[ClCommand]:
    """The commands of a source that differ in a macro which `file` mentions, in the standard or in `/WX`."""
    commands = build.commands_of(source)
    if len(commands) < 2:
        return commands
    words = set(re.findall(r"\w+", context.tree.text(file)))
    distinct: dict[frozenset[str], ClCommand] = {}
    for command in sorted(commands, key=lambda each: -len(each.words)):
        macros = [word for word in ClOptions(list(command.words)).for_clang(source) if word.startswith("-D")]
        deciding = [macro for macro in macros if macro[2:].partition("=")[0] in words]
        deciding += [word for word in command.words if word.startswith(_DECIDING_OPTIONS)]
        distinct.setdefault(frozenset(deciding), command)
    return list(distinct.values())[:_MOST_VARIANTS]


def includers(context: Context, build: CrossBuild, header: str) -> Iterator[str]:
    """The compiled sources that may include a file, those most likely to use what it declares first."""
    stem = _stem(header)
    namesakes = [path for path in context.tree.files() if _stem(path) == stem and path != header]
    own = [path for path in namesakes if header in includes.includes(context, path) and build.commands_of(path)]
    yield from own

    def rank(path: str) -> tuple[bool, bool, int, str]:
        is_direct = header in includes.includes(context, path)
        return not is_direct, stem not in _stem(path), -includes.closeness(header, path), path

    others = sorted(includes.including(context, [header]) - {header, *own}, key=rank)
    yield from (path for path in others if build.commands_of(path))


def with_windows_h(context: Context, sources: Iterable[str]) -> Iterator[str]:
    """Those that may include it, under any `#if`."""
    having = includes.including(context, naming(context, ["windows.h", "Windows.h", "winsock2.h", "WinSock2.h"]))
    return (source for source in sources if source in having)


def naming(context: Context, names: Collection[str]) -> list[str]:
    """The files that include a header of one of these names, which need not be in the tree."""
    return context.tree.search([rf'include[ \t]*["<](?:[^">\n]*/)?{re.escape(name)}[">]' for name in names])


def with_other_options(build: CrossBuild, old: CrossBuild) -> tuple[list[str], list[str]]:
    """The sources that only the new build compiles, and those that it compiles otherwise, one of each kind first."""
    added = [path for path in build.commands if path not in old.commands]
    kinds: dict[frozenset[tuple[str, ...]], list[str]] = {}
    for path in sorted(build.commands.keys() & old.commands.keys()):
        if new_options := _options(build, build.commands[path]) - _options(old, old.commands[path]):
            kinds.setdefault(new_options, []).append(path)
    first = [paths[0] for paths in kinds.values()]
    return added, first + [path for paths in kinds.values() for path in paths[1:]]


def _options(build: CrossBuild, commands: Iterable[ClCommand]) -> frozenset[tuple[str, ...]]:
    home = str(build.root.parent)
    return frozenset(tuple(word.replace(home, "") for word in command.words) for command in commands)


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0].removesuffix("-inl")
