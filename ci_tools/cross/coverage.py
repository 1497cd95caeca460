"""Why a file, or the changed part of one, was not compiled."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ci_tools.cpp import conditions, files, includes
from ci_tools.cpp.lexer import Source
from ci_tools.cross.builds.model import CrossBuild
from ci_tools.cross.builds.translate import COMPILED, TranslatedBuild
from ci_tools.cross.judge import CheckedUnit
from ci_tools.msvc import built
from ci_tools.msvc.branches import on_windows
from ci_tools.plurals import first_few
from ci_tools.source.context import Context
from ci_tools.source.listing import HEADERS

if TYPE_CHECKING:
    from ci_tools.cmake.build import ProjectBuild

_LONGEST_GUARD = 120
_NUMBERED = re.compile(r"__\d+\b")  # as the model of the build names a variable's later values
_SWITCH_PREFIX = re.compile(r"^.*?(?:WITH|USE|ENABLE|HAVE|HAS|BUILD)_")


class _Branch(NamedTuple):
    guard: str
    lines: range
    has_code: bool  # other than directives


class Coverage:
    def __init__(self, context: Context, build: CrossBuild) -> None:
        self._context = context
        self._build = build

    def why_not_compiled(self, path: str, includers: list[str]) -> str:
        """`includers` are the compiled sources that were tried for it."""
        if includers:
            guard = self._guard_of_inclusion(includers[0], path)
            under = f", under `{guard[:_LONGEST_GUARD]}`{self._advice(guard)}" if guard else ""
            return f"not compiled: the `#include` that leads to it from `{includers[0]}` is turned off{under}"
        if path.lower().endswith(HEADERS):
            return f"not compiled: no source of the Windows build includes it{self._header_options(path)}"
        if not path.lower().endswith(COMPILED):
            return "not compiled: only C and C++ are"
        if command := self._build.left_out.get(path):
            target = command.target
            return f"not compiled: only the target `{target}` has it; add that to `cross.targets` if your job builds it"
        if isinstance(self._build, TranslatedBuild) and built.built_on_windows(self._context, path):
            return f"not compiled: the build folder has no command for it{self._options_of(path)}"
        return f"not compiled: the Windows build does not have it{self._options_of(path)}"

    def why_left_out(self, path: str, readers: list[CheckedUnit], changed: Collection[int] | None) -> str:
        """Of a file that was read: that the changed lines or, with None, all of it are under an `#if` that is off."""
        branches = _optional_branches(files.source(self._context, path), changed)
        possible = [branch for branch in branches if on_windows(self._context, branch.guard)]
        off = [branch for branch in possible if not any(_is_kept(branch, unit.kept_lines(path)) for unit in readers)]
        if not off or (changed is None and len(off) < len(possible)):
            return ""
        guard = off[0].guard if len(off[0].guard) <= _LONGEST_GUARD else f"{off[0].guard[:_LONGEST_GUARD]}..."
        subject = "it compiles to nothing" if changed is None else f"the change from line {off[0].lines[0]} is left out"
        return f"{subject}, since `{guard}` is false{self._advice(off[0].guard)}"

    def _guard_of_inclusion(self, source: str, header: str) -> str:
        files_between = includes.included(self._context, source)
        guards = (guard for path in files_between for guard, _ in includes.inclusions(self._context, path, header))
        return next(guards, "")

    def _header_options(self, path: str) -> str:
        return next(filter(None, map(self._options_of, includes.units_of(self._context, path)[:3])), "")

    def _options_of(self, path: str) -> str:
        guard = self._scripts.guard(path)
        if guard in ("", "0", conditions.TOO_COMPLEX):
            return ""
        guard = _NUMBERED.sub("", guard)
        return self._advice(guard) or f"; its condition in CMake is `{guard[:_LONGEST_GUARD]}`"

    def _advice(self, guard: str) -> str:
        """An option and its macro often differ in their starts alone, as `WITH_GFLAGS` and `GFLAGS` do."""
        macros = [name for name in conditions.variables(guard) if conditions.possible(guard, name)]
        subjects = {_subject(macro) for macro in macros}
        exact = [name for name in self._build.options_off if name in macros]
        options = exact or [name for name in self._build.options_off if _subject(name) in subjects]
        return f"; try {first_few([f'`-D{name}=ON`' for name in options])}" if options else ""

    @cached_property
    def _scripts(self) -> "ProjectBuild":
        from ci_tools.cmake import platforms
        from ci_tools.cmake.build import ProjectBuild
        from ci_tools.cmake.configurations import Configurations

        return ProjectBuild(self._context, Configurations(platforms.MSVC))


def _subject(name: str) -> str:
    return _SWITCH_PREFIX.sub("", name.upper())


def _optional_branches(source: Source, changed: Collection[int] | None) -> list[_Branch]:
    """Those under an `#if` that hold a changed line. With None, all that hold code, if each is under an `#if`."""
    if changed is not None:
        return [each for each in _branches(source) if each.guard and any(line in changed for line in each.lines)]
    branches = [branch for branch in _branches(source) if branch.has_code]
    return branches if all(branch.guard for branch in branches) else []


def _branches(source: Source) -> Iterator[_Branch]:
    """The stretches between conditional directives that hold anything."""
    starts, guards = source.regions
    for start, end, guard in zip(starts, [*starts[1:], len(source.text)], guards, strict=True):
        code = source.code[start:end]
        offsets = [each.start for each in source.directives_in(start, end) if each.macro or each.header]
        if code.strip():
            offsets += [end - len(code.lstrip()), start + len(code.rstrip()) - 1]
        if offsets:
            lines = range(source.position(min(offsets))[0], source.position(max(offsets))[0] + 1)
            yield _Branch(guard, lines, bool(code.strip()))


def _is_kept(branch: _Branch, kept: Collection[int]) -> bool:
    return any(line in kept for line in branch.lines)
