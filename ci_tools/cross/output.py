"""Reading what clang prints: its diagnostics, and the preprocessed text."""

import os
import re
from collections.abc import Collection

import msgspec

from ci_tools.cross.toolchain.arguments import warning_number

_DIAGNOSTIC = re.compile(
    r"""(?x)
    (?P<file> .+? ) : (?P<line> \d+ ) : (?P<column> \d+ ) : [ ]
    (?P<level> fatal[ ]error | error | warning | note ) : [ ]
    (?P<message> .*? ) (?: [ ] \[ -W (?P<flag> [^\]\s,]+ ) \] )? $
    """
)
_INCLUDER = re.compile(r"In file included from (.+):(\d+):$")
_LINE_MARKER = re.compile(r'(?m)^# (\d+) "(.*)"[ \d]*\n')
_PRAGMA = re.compile(r"\s*#pragma warning\((\w+)[,:]? ?([\d ]*)\)")
_MOST_DIAGNOSTICS = 2000
_MOST_NOTES = 60
LEVEL = 0  # the key of the `/W` level among the numbers of warnings


class Remark(msgspec.Struct, array_like=True):
    file: str  # absolute
    line: int
    column: int
    message: str


class ClangDiagnostic(Remark, array_like=True):
    level: str
    flag: str
    notes: list[Remark]
    includer: Remark | None  # the `#include` of its file, where clang names that

    @property
    def expansions(self) -> list[Remark]:
        """The macros that lead to it, the outermost first."""
        return [note for note in self.notes if note.message.startswith("expanded from")]


def read_diagnostics(text: str, directory: str) -> list[ClangDiagnostic]:
    found: list[ClangDiagnostic] = []
    includer = None
    for line in text.split("\n"):
        if included := _INCLUDER.match(line):
            includer = Remark(absolute(included[1], directory), int(included[2]), 1, "")
        elif parts := _DIAGNOSTIC.match(line):
            place = (absolute(parts["file"], directory), int(parts["line"]), int(parts["column"]), parts["message"])
            if parts["level"] != "note":
                found.append(ClangDiagnostic(*place, parts["level"], parts["flag"] or "", [], includer))
            elif found and len(found[-1].notes) < _MOST_NOTES:
                found[-1].notes.append(Remark(*place))
            includer = None
    errors = [each for each in found[_MOST_DIAGNOSTICS:] if each.level != "warning"]
    return found[:_MOST_DIAGNOSTICS] + errors[:_MOST_DIAGNOSTICS]


def absolute(file: str, directory: str) -> str:
    return os.path.normpath(os.path.join(directory, file))


class Preprocessed(msgspec.Struct, array_like=True):
    """For each file, the lines that the preprocessor keeps, each with the index of its `#pragma warning` state."""

    lines: dict[str, dict[int, int]]
    states: list[dict[int, str]]

    def warnings_at(self, file: str, line: int) -> dict[int, str]:
        """A macro's arguments are printed on the line of its name, so the nearest line above counts."""
        kept = self.lines.get(file, {})
        nearest = line if line in kept else max((each for each in kept if each < line), default=None)
        return {} if nearest is None else self.states[kept[nearest]]


class _Pragmas:
    def __init__(self) -> None:
        self.states: list[dict[int, str]] = [{}]
        self._stack = [0]
        self._suppressed: list[int] = []

    def read(self, action: str, numbers: str) -> None:
        if action == "push":
            self._stack.append(self._changed({LEVEL: numbers}) if numbers else self._stack[-1])
        elif action == "pop":
            self._stack = self._stack[:-1] or self._stack
        elif action == "suppress":
            self._suppressed += map(warning_number, numbers.split())
        elif action != "once":
            self._stack[-1] = self._changed(dict.fromkeys(map(warning_number, numbers.split()), action))

    def next_line(self) -> int:
        suppressed, self._suppressed = self._suppressed, []
        return self._changed(dict.fromkeys(suppressed, "disable")) if suppressed else self._stack[-1]

    def _changed(self, changes: dict[int, str]) -> int:
        self.states.append(self.states[self._stack[-1]] | changes)
        return len(self.states) - 1


def read_preprocessed(text: str, directory: str, files: Collection[str]) -> Preprocessed:
    """Lines are kept for `files` alone. Pragmas count wherever they are."""
    pragmas = _Pragmas()
    lines: dict[str, dict[int, int]] = {file: {} for file in files}
    parts = _LINE_MARKER.split(text)
    names = {name: absolute(_unescaped(name), directory) for name in set(parts[2::3])}
    for first, name, chunk in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        if names[name] not in lines and "#pragma warning" not in chunk:
            continue
        kept = lines.get(names[name], {})
        for number, line in enumerate(chunk.split("\n"), int(first)):
            if pragma := _PRAGMA.match(line):
                pragmas.read(*pragma.groups())
            elif line.strip():
                kept[number] = pragmas.next_line()
    return Preprocessed(lines, pragmas.states)


def _unescaped(name: str) -> str:
    """Line markers have C's escapes, with octal ones for bytes that are not ASCII."""
    return os.fsdecode(os.fsencode(name).decode("unicode_escape").encode("latin-1")) if "\\" in name else name
