"""From what clang says of one source to what MSVC would say."""

import re
from collections.abc import Container, Iterator
from functools import cached_property, lru_cache

from ci_tools.cpp.lexer import Source
from ci_tools.cpp.tokens import LITERAL_OR_COMMENT
from ci_tools.cross.builds.model import ClCommand
from ci_tools.cross.compiler import Compiler
from ci_tools.cross.errors import ErrorJudge, readable
from ci_tools.cross.missing_includes import MissingInclude, missing_includes, standard_names
from ci_tools.cross.output import LEVEL, ClangDiagnostic, Preprocessed, Remark
from ci_tools.cross.toolchain import knowledge
from ci_tools.cross.toolchain.knowledge import TextCheck, Translation
from ci_tools.cross.unit import CompiledUnit, Fault, ProjectFacts, Unsure
from ci_tools.findings import Finding, Location, Related, Severity

_UNKNOWN_TYPE = re.compile(r"unknown type name|no (?:type|template) named|type specifier is required|file not found")
_FORWARD = "std::forward<"
_MOST_RELATED = 3
_NEAR_LINES = 3  # within which an error may belong to the same statement
_MOST_ERRORS = 30  # of one source; the rest mostly follow from these


@lru_cache(maxsize=16)
def _for_text_checks(source: Source) -> str:
    """The skeleton with the directives put back, but for their comments and for `#define`, which may go unused."""
    parts, end = [], 0
    for directive in source.directives:
        if directive.kind != "define":
            text = source.text[directive.start : directive.end]
            parts += [source.skeleton[end : directive.start], LITERAL_OR_COMMENT.sub(lambda m: " " * len(m[0]), text)]
            end = directive.end
    return "".join([*parts, source.skeleton[end:]])


class CheckedUnit:
    """One source, compiled in one way. Warnings are looked for in the `wanted` files."""

    def __init__(self, compiler: Compiler, command: ClCommand, project: ProjectFacts, wanted: Container[str]) -> None:
        self.command = command
        self._compiler = compiler
        self._unit = unit = CompiledUnit(compiler, command, project)
        self._options, self._compiled = unit.options, unit.compiled
        own = {file: path for file in self._compiled.files if (path := compiler.build.relative(file))}
        self.paths = set(own.values())  # of the project's files that it reads
        self._wanted = [file for file, path in own.items() if path in wanted]
        self.reads_windows_h = "windows.h" in unit.traits
        self.findings: list[Finding] = []
        self.doubt = f"the compiler failed: {self._compiled.failure}" if self._compiled.failure else ""
        self.is_cut_short = bool(self.doubt) or any(each.level == "fatal error" for each in self._compiled.diagnostics)
        self._lines_with_errors: set[tuple[str, int]] = set()
        self._find_errors()
        self.findings += filter(None, map(self._warning, self._compiled.diagnostics))
        for file in () if self.is_cut_short else self._wanted:
            self.findings += [*self._text_findings(file), *map(self._error, self._missing_includes(file))]

    @property
    def is_sound(self) -> bool:
        """Whether MSVC would compile it, as far as can be told."""
        return not self.doubt and all(finding.severity == "warning" for finding in self.findings)

    def kept_lines(self, path: str) -> dict[int, int]:
        return self._preprocessed.lines.get(self._compiler.file_of(path), {})

    @cached_property
    def _preprocessed(self) -> Preprocessed:
        return self._compiler.preprocess(self.command, self._compiled, self._wanted)

    def _find_errors(self) -> None:
        judge = ErrorJudge(self._unit)
        is_reliable = not self.doubt  # whether what clang says can still be taken for what MSVC would say
        doubted: list[ClangDiagnostic] = []
        for diagnostic in self._compiled.diagnostics:
            verdict = judge.judge(diagnostic)
            if isinstance(verdict, Unsure):
                if not self.doubt or diagnostic.level == "fatal error":
                    self.doubt = self._describe(diagnostic, verdict.reason)
                doubted.append(diagnostic)
                is_reliable = is_reliable and bool(self._unit.fitting(knowledge.translations().contained, diagnostic))
            elif verdict:
                is_reliable = is_reliable and not any(self._may_follow_from(verdict, each) for each in doubted)
                if verdict.is_certain or is_reliable:
                    self._report(verdict, diagnostic)

    def _may_follow_from(self, fault: Fault, doubted: ClangDiagnostic) -> bool:
        """What looks like a call may be a macro that declares something, or that is a part of the syntax."""
        is_near = fault.place.file == doubted.file and 0 <= fault.place.line - doubted.line <= _NEAR_LINES
        return is_near or fault.symbol in re.findall(r"\w+", self._unit.line(doubted))

    def _report(self, fault: Fault, diagnostic: ClangDiagnostic) -> None:
        line = (fault.place.file, fault.place.line)
        if len(self._lines_with_errors) >= _MOST_ERRORS:
            self.doubt = self.doubt or f"only its first {_MOST_ERRORS} errors were looked at"
        elif line not in self._lines_with_errors:
            self._lines_with_errors.add(line)
            self.findings.append(self._error(fault, diagnostic))

    def _describe(self, diagnostic: ClangDiagnostic, reason: str) -> str:
        places = [diagnostic, *diagnostic.notes, *([diagnostic.includer] if diagnostic.includer else [])]
        own = [f" at {path}:{place.line}" for place in places if (path := self._compiler.build.relative(place.file))]
        where = own[0] if own else ""
        if diagnostic.level == "fatal error" or diagnostic.flag == "#warnings":
            return f"compiling stopped{where}: {reason}"
        return f"clang reports an error{where} ({readable(diagnostic.message)}), but {reason}"

    def _error(self, fault: Fault, diagnostic: ClangDiagnostic | None = None) -> Finding:
        message = f"{fault.message} ({fault.code})"
        return self._finding(fault.place, "cross-error", fault.symbol, message, fault.help, diagnostic)

    def _warning(self, diagnostic: ClangDiagnostic) -> Finding | None:
        place = self._place_of_warning(diagnostic)
        if not place or (place.file, place.line) in self._lines_with_errors:
            return None
        entry = self._unit.fitting(knowledge.translations().warnings, diagnostic)
        if not entry or not self._severity(entry, {}):
            return None
        severity = self._severity(entry, self._preprocessed.warnings_at(place.file, place.line))
        if not severity or self._has_unknown_types:
            return None
        if not all(map(self._is_same_macro_with_msvc, diagnostic.expansions)):
            return None
        message = f"{readable(diagnostic.message)} ({entry.code})"
        return self._finding(place, "cross-warning", entry.code, message, entry.help, diagnostic, severity)

    def _place_of_warning(self, diagnostic: ClangDiagnostic) -> Remark | None:
        """A conversion of what the standard library forwards is shown at the call that the project makes."""
        place: Remark | None = diagnostic
        if self._compiler.toolchain.owns(diagnostic.file) and self._unit.rest_of_line(diagnostic).startswith(_FORWARD):
            place = next((note for note in diagnostic.notes if self._unit.is_own(note)), None)
        return place if place and place.file in self._wanted else None

    @cached_property
    def _has_unknown_types(self) -> bool:
        """clang takes a type that it does not know for `int`, and then warns of conversions to it."""
        return any(_UNKNOWN_TYPE.search(each.message) for each in self._compiled.diagnostics)

    def _is_same_macro_with_msvc(self, expansion: Remark) -> bool:
        return self._compiler.build.relative(expansion.file) is not None or expansion.message.endswith("'assert'")

    def _severity(self, entry: Translation, pragmas: dict[int, str]) -> Severity | None:
        settings = self._options.warnings | pragmas
        number = int(entry.code[1:])
        setting = settings.get(number, "")
        if any(settings.get(each) == "disable" for each in (number, *entry.also)):
            return None
        level = int(settings.get(LEVEL, self._options.level))
        if setting != "error" and level < (int(setting) if setting.isdecimal() else entry.level):
            return None
        return "error" if entry.sure and (setting == "error" or self._options.is_on("WX")) else "warning"

    def _text_findings(self, file: str) -> Iterator[Finding]:
        for check in filter(self._applies, knowledge.translations().text_checks):
            for place in self._kept_matches(file, check.pattern):
                if not check.level:
                    yield self._error(Fault(place, check.code, check.code, check.says, check.help))
                elif severity := self._severity(check, self._preprocessed.warnings_at(file, place.line)):
                    message = f"{check.says} ({check.code})"
                    yield self._finding(place, "cross-warning", check.code, message, check.help, None, severity)

    def _applies(self, check: TextCheck) -> bool:
        return check.applies(self._unit.traits) and (not check.level or bool(self._severity(check, {})))

    def _missing_includes(self, file: str) -> Iterator[Fault]:
        names = standard_names(self._compiler.text(file))
        if not names:
            return
        for name, header, pattern, compiler in self._missing:
            if name not in names:
                continue
            for place in self._kept_matches(file, pattern)[:1]:
                message = f"`std::{name}` is not declared: with {compiler}, no included header brings in `<{header}>`"
                yield Fault(place, "C2039", name, message, f"Include `<{header}>`.")

    @cached_property
    def _missing(self) -> list[MissingInclude]:
        return missing_includes(self._unit)

    def _kept_matches(self, file: str, pattern: str) -> list[Remark]:
        places, source = [], self._compiler.source(file)
        for found in re.finditer(pattern, _for_text_checks(source), re.VERBOSE):
            line, column = source.position(found.start("at"))
            lines = {source.position(found.start(group))[0] for group in found.groupdict()}
            if lines <= self._preprocessed.lines[file].keys():
                places.append(Remark(file, line, column, ""))
        return places

    def _finding(
        self,
        place: Remark,
        rule: str,
        symbol: str,
        message: str,
        advice: str,
        diagnostic: ClangDiagnostic | None,
        severity: Severity | None = None,
    ) -> Finding:
        relative = self._compiler.build.relative
        path = relative(place.file) or self.command.path
        notes = [note for note in diagnostic.notes if note is not place] if diagnostic else []
        related = [Related(own, note.line, readable(note.message)) for note in notes if (own := relative(note.file))]
        if path != self.command.path:
            advice = f"{advice} It was compiled as a part of `{self.command.path}`.".lstrip()
        line = self._unit.line(place)
        column = len(line) - len(self._unit.rest_of_line(place)) + 1
        return Location(path, place.line, column).finding(
            symbol,
            message,
            advice,
            *related[:_MOST_RELATED],
            identity="".join(line.partition("//")[0].split()),
            rule=rule,
            severity=severity,
        )
