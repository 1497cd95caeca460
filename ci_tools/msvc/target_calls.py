"""The calls `function(name SRCS ... DEPS ...)` that a module map names in `consumer-targets`, and what they link.

The model of the build knows targets, and not the calls that made them. Paddle's takes seconds to read, and this is
needed in every run, so each script is read on its own.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

import msgspec

from ci_tools.cmake import platforms
from ci_tools.cmake.outline import ScriptOutline
from ci_tools.cmake.paths import without_own_folder
from ci_tools.cmake.syntax import Call, calls
from ci_tools.source.context import Context, fact
from ci_tools.source.tree import UNITS

SCRIPTS = ("cmakelists.txt",)
_MOST_WORDS = 5000  # in a command or a variable
_NAMES_TARGETS = re.compile(r"SRCS|librar|LIBRAR|executable|EXECUTABLE|sources|SOURCES")  # not just Python tests
_TESTS_THE_PLATFORM = re.compile(r"WIN32|MSVC|UNIX|APPLE|LINUX|CMAKE_SYSTEM_NAME")
_ROOT = re.compile(r"^\$\{\w*SOURCE_DIR\}/")


class _Target(msgspec.Struct, frozen=True, array_like=True):
    command: str
    name: str
    sources: list[str]  # where a variable holds some, also the script's folder, with a trailing slash
    links: list[str]


@fact
def sources_of(context: Context, *functions: str) -> dict[str, list[str]]:
    """Each source that a call of one of `functions` names, with the names of its targets."""
    found: dict[str, list[str]] = defaultdict(list)
    for script in context.tree.search([rf"(?i:{re.escape(name)})\s*\(" for name in functions], SCRIPTS):
        for target in _targets(context, script):
            if target.command in functions:
                for path in target.sources:
                    found[path] += [target.name]
    return found


def compiles(context: Context, names: Sequence[str], user: str, path: str) -> bool | None:
    """Whether one of these targets of the source `user`, or a library that it links, has `path` among its sources.

    None if a variable that its script does not set appears among a target's own `DEPS`.
    """
    above = _named_in(context, dict.fromkeys([*_scripts_above(context, user), *_scripts_above(context, path)]))
    if _has_source(_linked(above, names), path) or _has_source(_linked(_by_name(context), names), path):
        return True  # the few scripts above the two files mostly show it, and then the others are not read
    own = (target for name in names for target in _by_name(context).get(name, ()) if target.sources)
    return None if any("$" in link for target in own for link in target.links) else False


def static_library(context: Context, path: str, scripts: Iterable[str], dll: str) -> str:
    """A library of `path` that the targets of `scripts` link, or that the target `dll` hands on to them; or empty."""
    names = [dll, *(target.name for script in scripts for target in _targets(context, script))]
    linked = _linked(_by_name(context), names)
    return next((each.name for each in linked if each.name != dll and path in each.sources), "")


def _has_source(targets: Iterable[_Target], path: str) -> bool:
    sources = (source for target in targets for source in target.sources)
    return any(path == each or (each[-1] == "/" and f"/{path}".startswith(each)) for each in sources)


def _scripts_above(context: Context, path: str) -> list[str]:
    scripts = (str(folder / "CMakeLists.txt") for folder in PurePosixPath(path).parents)
    return [script for script in scripts if script in context.tree]


def _linked(known: dict[str, list[_Target]], names: Iterable[str]) -> Iterator[_Target]:
    """These targets, and all that they link."""
    pending = list(names)
    seen = set(pending)
    for name in pending:
        for target in known.get(name, ()):
            yield target
            pending += [link for link in target.links if link not in seen]
            seen.update(target.links)


@fact
def _by_name(context: Context) -> dict[str, list[_Target]]:
    return _named_in(context, context.tree.files(SCRIPTS))


def _named_in(context: Context, scripts: Iterable[str]) -> dict[str, list[_Target]]:
    found: dict[str, list[_Target]] = defaultdict(list)
    for script in scripts:
        for target in _targets(context, script):
            found[target.name].append(target)
    return found


@fact
def _targets(context: Context, script: str) -> list[_Target]:
    folder, found, text = posixpath.dirname(script), [], context.tree.text(script)
    variables: dict[str, dict[str, None]] = defaultdict(dict)  # all that each is ever set to
    for command, arguments, _, _ in _calls_on_windows(text) if _NAMES_TARGETS.search(text) else ():
        if len(arguments) < 2:
            continue
        name, *written = (argument.value for argument in arguments)
        words = [part for word in written for part in variables.get(word) or [word]][:_MOST_WORDS]
        if command == "set" or (command, name) == ("list", "APPEND"):
            variable = f"${{{name if command == 'set' else words.pop(0)}}}"
            variables[variable] |= dict.fromkeys(words if len(variables[variable]) < _MOST_WORDS else ())
        elif command == "target_link_libraries":
            found.append(_Target(command, name, [], words))
        elif "SHARED" not in words and (command.endswith(("library", "executable", "sources")) or "SRCS" in words):
            found.append(_Target(command, name, _listed_sources(folder, words), _part(words, "DEPS")))
    return found


def _calls_on_windows(text: str) -> Iterable[Call]:
    if not _TESTS_THE_PLATFORM.search(text):
        return calls(text)
    outline = ScriptOutline(calls(text))
    if not outline.is_complete:
        return calls(text)
    return (step.call for step in outline.steps if outline.truth(platforms.MSVC, step.condition) is not False)


def _listed_sources(folder: str, words: list[str]) -> list[str]:
    listed = _part(words, "SRCS") or _part(["", *words], "")
    sources = [_path(folder, word) for word in listed if word.lower().endswith(UNITS)]
    if any(word[:1] == "$" and not word.lower().endswith(UNITS) for word in listed):
        sources.append(posixpath.join("/", folder, ""))
    return sources


def _part(words: list[str], keyword: str) -> list[str]:
    """The arguments between `keyword` and the next one."""
    rest = words[words.index(keyword) + 1 :] if keyword in words else []
    return rest[: next((at for at, word in enumerate(rest) if word in ("SRCS", "DEPS", "ARGS")), None)]


def _path(folder: str, word: str) -> str:
    word = without_own_folder(word)
    return posixpath.normpath(_ROOT.sub("", word) if _ROOT.match(word) else posixpath.join(folder, word))
