"""Compiling the wanted files of one build, and finding what is new in them."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cache, cached_property
from typing import NamedTuple

from ci_tools.config.cross import DEFAULT_TARGETS
from ci_tools.cpp import includes
from ci_tools.cross import plan
from ci_tools.cross.builds.model import ClCommand
from ci_tools.cross.change import ChangeSet
from ci_tools.cross.compiler import Compiler
from ci_tools.cross.coverage import Coverage
from ci_tools.cross.declarations import ProjectNames
from ci_tools.cross.judge import CheckedUnit
from ci_tools.cross.releases import oldest_release
from ci_tools.cross.toolchain.arguments import ClOptions
from ci_tools.cross.unit import ProjectFacts
from ci_tools.findings import Finding, Location, Unverified
from ci_tools.plurals import count
from ci_tools.source.context import Context
from ci_tools.source.listing import HEADERS

Progress = Callable[[str, int, int], None]  # what is being done, how much of it is done, and of how much

_OLD_TITLE = "Compiling the merge base"
_MOST_INCLUDERS_TRIED = 3
_MOST_AFFECTED = 16  # unchanged sources that are compiled because their options or their generated headers changed


class Compilers(NamedTuple):
    new: Compiler
    old: Callable[[], Compiler | None]  # of the merge base; None if that cannot be configured


class CrossRun:
    def __init__(
        self, context: Context, compilers: Compilers, change: ChangeSet | None, jobs: int, progress: Progress
    ) -> None:
        self._context = context
        self._compiler, self._old_compiler = compilers.new, cache(compilers.old)
        self._build = compilers.new.build
        self._change = change
        self._jobs = jobs
        self._progress = progress
        self._wanted: set[str] = set()
        self._tried: dict[str, list[str]] = {}  # for each header, the sources that were compiled for it
        self._units: dict[ClCommand, CheckedUnit] = {}
        self.unverified: list[Unverified] = []  # what was not compiled
        self.doubts: list[Unverified] = []  # what was compiled, with an error that MSVC may not give
        self.verified: set[str] = set()  # the files that were compiled with no doubt

    @property
    def compiled_sources(self) -> set[str]:
        return {unit.command.path for unit in self._units.values() if not unit.is_cut_short or unit.findings}

    def check(self, paths: list[str], covers: Callable[[str], bool]) -> None:
        """Compile these sources and headers, and those that `covers` accepts among what else the change affects."""
        affected = [path for path in self._affected() if covers(path)]
        self._wanted = {*paths, *affected}
        self._compile_all(list(dict.fromkeys([*paths, *affected])))
        self._compile_with_windows_h(paths)
        self._compile_other_targets(paths)
        coverage, asked = Coverage(self._context, self._build), set(paths)
        readers: dict[str, list[CheckedUnit]] = {path: [] for path in self._wanted}
        for unit in self._units.values():
            for path in unit.paths & self._wanted:
                readers[path].append(unit)
        for path in sorted(self._wanted):
            if doubt := self._doubt(path, readers[path]):
                self.doubts.append(Unverified(path, doubt))
            elif path in asked and (reason := self._why_unverified(path, readers[path], coverage)):
                self.unverified.append(Unverified(path, reason))
            elif readers[path]:
                self.verified.add(path)

    def findings(self) -> list[Finding]:
        found = [finding for unit in self._units.values() for finding in unit.findings]
        return distinct([*found, *self._refused_options(self._compiler)])

    def new_findings(self, change: ChangeSet) -> list[Finding]:
        findings = self.findings()
        if not findings:
            return []
        old_compiler = self._old_compiler()
        if not old_compiler:
            return list(filter(change.touches, findings))
        units = [unit for unit in self._units.values() if unit.findings]
        old_commands = {unit.command: old for unit in units if (old := self._old_command(unit, old_compiler, change))}
        old_units = self._compile(old_compiler, old_commands.values(), _OLD_TITLE)
        before = [finding for unit in old_units.values() for finding in unit.findings]
        new = change.new_among(findings, distinct([*before, *self._refused_options(old_compiler)]))
        hidden: set[Finding] = set()
        for command, old_command in old_commands.items():
            hidden.update(_perhaps_hidden(self._units[command], old_units[old_command]))
        undecided = [finding for finding in new if finding in hidden and not change.touches(finding)]
        for finding in undecided:
            reason = f"{finding.message}; the merge base did not compile far enough to tell whether that is new"
            self.doubts.append(Unverified(finding.path, f"line {finding.line}: {reason}"))
        new = [finding for finding in new if finding not in undecided]
        return self._without_old_in_headers(new, old_compiler, change)

    def _without_old_in_headers(self, new: list[Finding], old_compiler: Compiler, change: ChangeSet) -> list[Finding]:
        """A source that begins to include a header is not to blame for what its other includers had before."""
        untouched = [
            finding for finding in new if finding.path.lower().endswith(HEADERS) and not change.touches(finding)
        ]
        compiled = {command.path for command in self._units}
        commands = []
        for header in sorted({finding.path for finding in untouched}):
            others = (
                path for path in plan.includers(self._context, old_compiler.build, header) if path not in compiled
            )
            commands += old_compiler.build.commands_of(next(others, ""))[:1]
        units = self._compile(old_compiler, commands, _OLD_TITLE)
        still_new = change.new_among(untouched, distinct(each for unit in units.values() for each in unit.findings))
        return [finding for finding in new if finding not in untouched or finding in still_new]

    def _old_command(self, unit: CheckedUnit, old_compiler: Compiler, change: ChangeSet) -> ClCommand | None:
        command = unit.command
        if change.is_new(command.path):
            return None
        if old_compiler.build is self._build:
            return command
        build, path = old_compiler.build, change.old_path(command.path)
        same_target = max(build.commands_of(path), key=lambda old: old.target == command.target, default=None)
        return same_target if self._build.commands_of(command.path) else same_target or build.left_out.get(path)

    def _affected(self) -> list[str]:
        """Unchanged files that may compile differently, because of a script, a template or a header that is gone."""
        if not self._change:
            return []
        scripts = [path for path in self._change.present if path in self._build.inputs]
        names = {posixpath.basename(path) for path in self._change.removed if path.lower().endswith(HEADERS)}
        made = (posixpath.splitext(posixpath.basename(path))[0] for path in self._change.present)
        names.update(name for name in made if name.lower().endswith(HEADERS))  # as `config.h` from `config.h.in`
        affected = plan.naming(self._context, names)[:_MOST_AFFECTED]
        if scripts and (old_compiler := self._old_compiler()):
            added, altered = plan.with_other_options(self._build, old_compiler.build)
            affected += [*added, *altered[:_MOST_AFFECTED]]
            if len(altered) > _MOST_AFFECTED:
                reason = f"the options of {count(len(altered), 'sources')} changed, and {_MOST_AFFECTED} were compiled"
                self.unverified.append(Unverified(scripts[0], f"{reason}; run without `--since` to compile all"))
        return affected

    def _compile_all(self, paths: list[str]) -> None:
        context, build = self._context, self._build
        sources = [path for path in paths if build.commands_of(path)]
        commands = [command for path in sources for command in plan.variants(context, build, path, path)]
        candidates = {path: plan.includers(context, build, path) for path in paths if not build.commands_of(path)}
        # What the sources seem to include waits for the next round, when that is known.
        expected = set(includes.walk(sources, lambda path: includes.includes(context, path))) if candidates else set()
        for _ in range(1 + _MOST_INCLUDERS_TRIED):
            for header, untried in candidates.items():
                if header not in expected and (source := self._next_includer(header, untried)):
                    commands += plan.variants(context, build, source, header)
                    expected.update(includes.included(context, source))
            self._units |= self._compile(self._compiler, [each for each in commands if each not in self._units])
            expected = {path for unit in self._units.values() for path in unit.paths}
            commands = []

    def _compile_with_windows_h(self, paths: list[str]) -> None:
        """A header that gains a name such as `ERROR` or `max` breaks only the sources that have `windows.h` too."""
        context, build, change = self._context, self._build, self._change
        seen = {path for unit in self._units.values() if unit.reads_windows_h for path in unit.paths}
        commands = []
        for header in paths:
            if not change or header in seen or build.commands_of(header):
                continue
            if not self._compiler.toolchain.sdk_macros.isdisjoint(change.new_words(header)):
                sources = plan.with_windows_h(context, plan.includers(context, build, header))
                commands += build.commands_of(next(sources, ""))[:1]
        self._units |= self._compile(self._compiler, [each for each in commands if each not in self._units])

    def _compile_other_targets(self, paths: list[str]) -> None:
        """A target that is not built by default may be for another system. So it counts only if it compiled before."""
        build, change = self._build, self._change
        if not change or self._context.config.cross.targets != DEFAULT_TARGETS:
            return
        paths = [path for path in paths if path in build.left_out and not build.commands_of(path)]
        units = self._compile(self._compiler, [build.left_out[path] for path in paths])
        for command, unit in units.items():
            if not unit.doubt and not unit.findings:
                self._units[command] = unit
        faulty = [unit for unit in units.values() if unit.findings and not unit.doubt]
        self._units |= {unit.command: unit for unit in self._sound_before(faulty, change)}

    def _sound_before(self, units: list[CheckedUnit], change: ChangeSet) -> list[CheckedUnit]:
        """Those whose source compiled at the merge base."""
        old_compiler = self._old_compiler() if units else None
        if not old_compiler:
            return []
        old_commands = {unit: old for unit in units if (old := self._old_command(unit, old_compiler, change))}
        old_units = self._compile(old_compiler, old_commands.values(), _OLD_TITLE)
        return [unit for unit, old in old_commands.items() if old_units[old].is_sound]

    def _next_includer(self, header: str, candidates: Iterator[str]) -> str | None:
        source = next(candidates, None)
        if source:
            self._tried.setdefault(header, []).append(source)
        return source

    def _compile(
        self, compiler: Compiler, commands: Iterable[ClCommand], title: str = "Compiling"
    ) -> dict[ClCommand, CheckedUnit]:
        commands = list(dict.fromkeys(commands))
        if not commands:
            return {}
        wanted = self._wanted | {self._change.old_path(path) for path in self._wanted} if self._change else self._wanted
        project = self._project_facts if compiler is self._compiler else self._project_facts._replace(removed=())
        pool = ThreadPoolExecutor(self._jobs)
        try:
            largest_first = sorted(commands, key=lambda each: -len(compiler.text(compiler.file_of(each.path))))
            futures = {each: pool.submit(CheckedUnit, compiler, each, project, wanted) for each in largest_first}
            self._progress(title, 0, len(futures))
            for done, future in enumerate(as_completed(futures.values()), 1):
                future.result()
                self._progress(title, done, len(futures))
        finally:
            pool.shutdown(cancel_futures=True)
        return {command: futures[command].result() for command in commands}

    @cached_property
    def _project_facts(self) -> ProjectFacts:
        removed = self._change.removed if self._change else []
        provided, release = self._context.config.windows.portability.provided, oldest_release(self._context)
        return ProjectFacts(ProjectNames(self._context.tree, self._change), removed, provided, release)

    def _doubt(self, path: str, readers: list[CheckedUnit]) -> str:
        tried = self._tried.get(path, [])
        units = readers or [unit for unit in self._units.values() if unit.command.path in tried and unit.is_cut_short]
        own = [unit.doubt for unit in units if unit.command.path == path and unit.doubt]
        if own or not units or not all(unit.doubt or not readers for unit in units):
            return own[0] if own else ""
        return f"in `{units[0].command.path}`, {units[0].doubt or 'an error comes before it'}"

    def _why_unverified(self, path: str, readers: list[CheckedUnit], coverage: Coverage) -> str:
        if not readers:
            compiled = {command.path for command in self._units}
            others = [source for source in includes.units_of(self._context, path) if source in compiled]
            return coverage.why_not_compiled(path, self._tried.get(path) or others)
        if all(unit.is_cut_short for unit in readers):  # even at an old error, which `--since` does not show
            return f"compiling `{readers[0].command.path}` stopped at an error, so what follows that was not checked"
        if any(unit.is_cut_short for unit in readers):
            return ""
        change = self._change
        return coverage.why_left_out(path, readers, change.lines(path) if change and not change.is_new(path) else None)

    def _refused_options(self, compiler: Compiler) -> Iterator[Finding]:
        """GCC's warning options, at the script that gives them. One from a package of this machine is in no script."""
        build = compiler.build
        commands = [command for unit in self._units.values() for command in build.commands_of(unit.command.path)]
        for option in sorted({word for command in commands for word in ClOptions(list(command.words)).refused}):
            for script in build.inputs:
                text = compiler.text(compiler.file_of(script))
                if found := re.search(rf"(?m)^[^#\n]*?(?<![\w-])({re.escape(option)})(?![\w-])", text):
                    place = Location(script, text.count("\n", 0, found.start()) + 1, found.start(1) - found.start() + 1)
                    message, advice = f"MSVC refuses the option `{option}` (D8021)", "Give it under `if(NOT MSVC)`."
                    yield place.finding(option, message, advice, rule="cross-error")
                    break


def _perhaps_hidden(unit: CheckedUnit, old: CheckedUnit) -> list[Finding]:
    """The findings that the merge base may have too, behind an error that stopped the compiler or its analysis."""
    if old.is_cut_short or (old.doubt and not unit.doubt):
        return unit.findings
    has_errors = any(finding.rule == "cross-error" for finding in old.findings)
    return [finding for finding in unit.findings if has_errors and finding.rule == "cross-warning"]


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    """One finding of a kind for each line, however many sources include it. An error wins over a warning."""
    kept: dict[tuple[str, int, str, str], Finding] = {}
    for finding in sorted(findings, key=lambda finding: finding.severity == "warning"):
        kept.setdefault((finding.path, finding.line, finding.rule, finding.symbol), finding)
    return list(kept.values())
