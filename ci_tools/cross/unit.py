"""One compiled source, and finding the entry of diagnostics.yaml that fits one of its diagnostics."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from ci_tools.cpp.files import scopes
from ci_tools.cross.builds.model import ClCommand
from ci_tools.cross.compiler import Compiler
from ci_tools.cross.declarations import ProjectNames
from ci_tools.cross.output import ClangDiagnostic, Remark
from ci_tools.cross.releases import Release
from ci_tools.cross.toolchain.arguments import ClOptions
from ci_tools.cross.toolchain.headers import RENAMED
from ci_tools.cross.toolchain.knowledge import Translation

_WINDOWS_NAME = re.compile(r"(?i)(?<![a-z])win(?:dows|32|64|rt|ml)?(?![a-z])|msvc|_MSC_|\b_M_")
_FUNCTION_HEAD = re.compile(r"\)[\w\s]*$")
_CLASS_WORD = re.compile(r"(?:^|[^\s<(,])\s*\b(?:struct|class|union)\b")  # but not at the start of a parameter
_LOOK_BACK = 400  # characters, for `before`


class ProjectFacts(NamedTuple):
    """What is known of the project, beyond the source that is compiled."""

    names: ProjectNames
    removed: Sequence[str]  # the files that the change removes
    provided: tuple[str, ...]  # POSIX headers for which the Windows build has a replacement
    release: Release


class Fault(NamedTuple):
    place: Remark
    code: str
    symbol: str
    message: str
    help: str = ""
    is_certain: bool = False  # it cannot be the result of an earlier error


class Unsure(NamedTuple):
    reason: str


class CompiledUnit:
    def __init__(self, compiler: Compiler, command: ClCommand, project: ProjectFacts) -> None:
        self.compiler = compiler
        self.command = command
        self.project = project
        self.toolchain = compiler.toolchain
        self.options = ClOptions(list(command.words))
        self.compiled = compiler.compile(command)
        self.traits = {*self.options.traits(command.path), *project.release.traits, self.toolchain.arch}
        self.traits.update(self.compiled.sdk_headers)

    def is_own(self, place: Remark) -> bool:
        return self.compiler.build.relative(place.file) is not None

    def line(self, place: Remark) -> str:
        return self.compiler.line(place.file, place.line)

    def rest_of_line(self, place: Remark) -> str:
        """clang counts columns in bytes."""
        return self.line(place).encode(errors="replace")[place.column - 1 :].decode(errors="replace")

    @cached_property
    def reads_third_party(self) -> bool:
        return any(map(self.compiler.build.is_third_party, self.compiled.files))

    def fitting(self, entries: Iterable[Translation], diagnostic: ClangDiagnostic) -> Translation | None:
        message = diagnostic.message.replace(RENAMED, "")
        for entry in entries:
            is_same = entry.flag == diagnostic.flag and re.search(entry.message, message)
            if is_same and entry.applies(self.traits) and self._fits_the_place(entry, diagnostic):
                return entry
        return None

    def says(self, entry: Translation, message: str) -> str:
        """What only an older release refuses is said with the reason for expecting that release."""
        text = entry.says or message
        return f"{text} in {self.project.release}" if "before-" in entry.needs else text

    def may_be_windows_only(self, diagnostic: ClangDiagnostic) -> bool:
        """Code that other systems compile too cannot rest on what only Microsoft's compiler or libraries have."""
        for place in (diagnostic, *diagnostic.notes):
            if path := self.compiler.build.relative(place.file):
                source = self.compiler.source(place.file)
                always = [each.header for each in source.directives if each.header and not source.guard(each.start)]
                if _WINDOWS_NAME.search(" ".join([path, source.guard(self._offset(place)), *always])):
                    return True
        return False

    def _fits_the_place(self, entry: Translation, diagnostic: ClangDiagnostic) -> bool:
        if not re.match(entry.line, self.line(diagnostic)) or not re.match(entry.at, self.rest_of_line(diagnostic)):
            return False
        if entry.note and not any(re.search(entry.note, note.message) for note in diagnostic.notes):
            return False
        if entry.before and not re.search(rf"(?:{entry.before})\Z", self._code_before(diagnostic)):
            return False
        if entry.outside_classes and self._may_be_in_a_class(diagnostic):
            return False
        return not entry.windows_only or self.may_be_windows_only(diagnostic)

    def _code_before(self, place: Remark) -> str:
        offset = self._offset(place)
        return self.compiler.source(place.file).skeleton[max(offset - _LOOK_BACK, 0) : offset]

    def _may_be_in_a_class(self, diagnostic: ClangDiagnostic) -> bool:
        """A macro may open one."""
        body = scopes(self.compiler.source(diagnostic.file)).inner_body(self._offset(diagnostic))
        if diagnostic.expansions or not body:
            return bool(diagnostic.expansions)
        function = _FUNCTION_HEAD.search(body.head)
        return not function or body.head.split("(")[0].isupper() or bool(_CLASS_WORD.search(body.head))

    def _offset(self, place: Remark) -> int:
        lines = self.compiler.lines(place.file)[: place.line]
        return sum(map(len, lines)) + len(lines) - 1 - len(self.rest_of_line(place))
