"""Deciding whether an error of clang's is one that MSVC would give too.

It is reported only if it is of a known kind, is in the project's own code, and does not depend on a header that
stands in for one of Microsoft's or of a third party's. Any other is a doubt, and so is most of what follows one.
"""

import re

from ci_tools.cpp.lexer import Source
from ci_tools.cross.compiler import NOT_FOUND
from ci_tools.cross.output import ClangDiagnostic, Remark
from ci_tools.cross.toolchain import knowledge
from ci_tools.cross.toolchain.headers import KEYWORD_MARK, MISSING_MARK, RENAMED, WRONG_INCLUDE_MARK, is_prefix
from ci_tools.cross.undeclared import judge_name, judge_standard_name
from ci_tools.cross.unit import CompiledUnit, Fault, Unsure
from ci_tools.globs import matcher
from ci_tools.msvc import missing_headers

_FROM_STD = re.compile(
    r"in namespace 'std\b|(?:incomplete (?:\w+ )*type|undefined template) '[^']*'?(?: \(aka ')?(?:std::|basic_)"
)
_MACRO_NOTE = re.compile(r"^(?:expanded from )?macro '(\w+)'")
_ERROR_DIRECTIVE = re.compile(r"\s*#\s*error\b")
_SAME_EVERYWHERE = re.compile(r"call to '(?:min|max|clamp|minmax)'|^reference to|^too (?:few|many) arguments provided")
# MinGW and Microsoft differ in which parameters are `const`.
_WRONG_CALL = re.compile(r"no known conversion from '(?!const )|'const w?char.* to '(?:LPC|const )|: requires \d")
_ARGUMENT_COUNT = re.compile(r"too (?:few|many) arguments provided to function-like macro")
_CANNOT_COPY = re.compile(r"deleted|^no matching")
_MEMBER_OF_STD = "in instantiation of member function 'std::"
_EXPORTED_CLASS = re.compile(r"\s*(?:class|struct)\s+(?:[A-Z][A-Z_\d]+|__declspec\(dllexport\))\s+(?!final\b)\w")
_CONTEXT_NOTES = ("in instantiation of", "while ", "expanded from", "to match this", "in implicit")
_PASTED = "<scratch space>"  # the file in which clang places what `##` makes


def readable(message: str) -> str:
    message = message.replace(RENAMED, "")
    message = message.removesuffix("; ISO C99 and later do not support implicit function declarations")
    return re.sub(r"(?<!\w)'([^'`]+)'", r"`\1`", message)


def _macros(note: Remark) -> list[str]:
    return _MACRO_NOTE.findall(note.message)


class ErrorJudge:
    def __init__(self, unit: CompiledUnit) -> None:
        self._unit = unit
        self._toolchain = unit.toolchain
        self._is_own = unit.is_own

    def judge(self, diagnostic: ClangDiagnostic) -> Fault | Unsure | None:
        """None for what is no error to MSVC."""
        message = diagnostic.message
        if message.startswith((MISSING_MARK, WRONG_INCLUDE_MARK)):
            return self._bad_include(diagnostic)
        if diagnostic.level == "fatal error" and (missing := NOT_FOUND.match(message)):
            return self._missing(missing[1], diagnostic)
        if KEYWORD_MARK in message:
            return self._keyword(diagnostic)
        if diagnostic.level == "warning" and diagnostic.flag != "implicit-function-declaration":
            return self._extension(diagnostic)
        if self._unit.fitting(knowledge.translations().ignored, diagnostic):
            return None
        return self._error(diagnostic) if self._is_own(diagnostic) else self._foreign(diagnostic)

    def _bad_include(self, diagnostic: ClangDiagnostic) -> Fault | Unsure | None:
        place, words = diagnostic.includer, diagnostic.message.split()
        if not place or not self._is_own(place):
            return None
        if words[0] == MISSING_MARK:
            return self._missing(words[-1], place)
        entry = knowledge.differences().wrong_includes[int(words[1])]
        message = f"`{words[-1]}` {entry.says}"
        if self._unit.reads_third_party:
            return Unsure(f"{message}, unless a third-party header has seen to that on Windows")
        return Fault(place, entry.code, words[-1], message, entry.help, is_certain=True)

    def _missing(self, header: str, place: Remark) -> Fault | Unsure:
        directives = Source(self._unit.line(place) + "\n").directives
        instead = missing_headers.replacement(directives[0]) if directives else ""
        arch, project = self._toolchain.arch, self._unit.project
        asks_first = header in self._unit.compiler.asked_for([place.file])
        if self._is_own(place) and not asks_first and not matcher(project.provided)(header):
            if instead:
                return Fault(place, "C1083", header, f"Windows has no `{header}`", f"There, use {instead}.", True)
            if header in knowledge.differences().architectures[arch].missing_headers.split():
                return Fault(place, "C1189", header, f"`{header}` is for x86 and x64 alone", "", True)
            if any(f"/{path}".endswith(f"/{header}") for path in project.removed):
                return Fault(place, "C1083", header, f"this change removes `{header}`", "", True)
        return Unsure(f"`{header}` was not found; install it or add its folder, or generate it")

    def _keyword(self, diagnostic: ClangDiagnostic) -> Fault | None:
        keyword = diagnostic.message.split("'")[1].removeprefix(KEYWORD_MARK)
        spelling = [diagnostic, *diagnostic.expansions[:-1]][-1]  # the last expansion is that of the keyword itself
        if not self._is_own(diagnostic) or not self._is_own(spelling):
            return None
        known = knowledge.differences()
        if (other_use := known.other_uses.get(keyword)) and re.search(other_use, self._unit.line(spelling)):
            return None
        message = f"MSVC has no `{keyword}`" + (" in C without `/std:c11`" if keyword in known.c11_keywords else "")
        return Fault(diagnostic, "C2059", keyword, message, f"There, use {known.keywords[keyword]}.", True)

    def _extension(self, diagnostic: ClangDiagnostic) -> Fault | None:
        entry = self._unit.fitting(knowledge.translations().extensions, diagnostic)
        if not entry or not all(map(self._is_own, [diagnostic, *diagnostic.expansions])):
            return None
        message = self._unit.says(entry, readable(diagnostic.message))
        return Fault(diagnostic, entry.code, entry.code, message, entry.help)

    def _foreign(self, diagnostic: ClangDiagnostic) -> Fault | Unsure:
        own = [note for note in diagnostic.notes if self._is_own(note)]
        for note in own:
            is_copied = _CANNOT_COPY.search(diagnostic.message) and note.message.startswith(_MEMBER_OF_STD)
            if is_copied and _EXPORTED_CLASS.match(self._unit.line(note)):
                message = "exporting this class defines its copy operations, and a member cannot be copied"
                advice = "Declare the copy constructor and `operator=` as deleted."
                return Fault(note, "C2280", "C2280", message, advice)
        uses = [note for note in own if note.message.startswith("in instantiation of") and "'std::" in note.message]
        entry = self._unit.fitting(knowledge.translations().in_templates, diagnostic)
        if entry and uses and self._toolchain.owns(diagnostic.file):
            if doubt := self._unit.fitting(knowledge.translations().doubts, diagnostic):
                return Unsure(doubt.says)
            return Fault(uses[-1], entry.code, entry.code, entry.says or readable(diagnostic.message), entry.help)
        kind = "a stand-in for MSVC's" if self._toolchain.owns(diagnostic.file) else "not the project's"
        return Unsure(f"the header {diagnostic.file.rpartition('/')[2]} is {kind}")

    def _error(self, diagnostic: ClangDiagnostic) -> Fault | Unsure | None:
        known, unit = knowledge.translations(), self._unit
        message = readable(diagnostic.message)
        if _ERROR_DIRECTIVE.match(unit.line(diagnostic)):
            return Fault(diagnostic, "C1189", "#error", f"`#error` is reached: {message}")
        if difference := unit.fitting(known.differences, diagnostic):
            return Fault(diagnostic, difference.code, difference.code, difference.says or message, difference.help)
        if doubt := unit.fitting(known.doubts, diagnostic):
            return Unsure(doubt.says)
        entry = unit.fitting(known.errors, diagnostic)
        if not entry:
            return Unsure("MSVC may accept what clang refuses")
        named = re.search(entry.message, diagnostic.message.replace(RENAMED, ""))
        name = named.groupdict().get("name", "") if named else ""
        fault = Fault(diagnostic, entry.code, name or entry.code, message, entry.help)
        if _ARGUMENT_COUNT.match(diagnostic.message) and all(map(self._is_own, diagnostic.notes)):
            return Unsure("MSVC's preprocessor only warns of that")
        if _FROM_STD.search(diagnostic.message):
            return judge_standard_name(unit, fault)
        if fault.code == "C2039" and any(name[:-1] in _macros(note) for note in diagnostic.expansions):
            return self._with_macro(fault, diagnostic)  # as `GetObject` becomes `GetObjectA`
        if reason := self._depends_on_other_headers(diagnostic, name):
            return Unsure(reason)
        return judge_name(unit, fault) if name else self._with_macro(fault, diagnostic)

    def _with_macro(self, fault: Fault, diagnostic: ClangDiagnostic) -> Fault:
        for note in diagnostic.notes:
            if _macros(note) and not self._is_own(note) and RENAMED not in diagnostic.message:
                name = _macros(note)[0]
                advice = fault.help or f"If it is meant as a name, choose another, or write `#undef {name}`."
                if name in ("min", "max"):
                    advice = "Define `NOMINMAX` before `windows.h`, or put the function's name in parentheses."
                message = f"{fault.message}: `{name}` is a macro on Windows"
                return fault._replace(symbol=name, message=message, help=advice)
        return fault

    def _depends_on_other_headers(self, diagnostic: ClangDiagnostic, name: str) -> str:
        """Whether a declaration or a macro that takes part in the error may differ from that of the real build."""
        foreign = [note for note in diagnostic.notes if not self._is_own(note) and not note.file.endswith(_PASTED)]
        if any(not self._toolchain.owns(note.file) for note in foreign):
            return "it depends on a generated or third-party header, which may differ on Windows"
        if name:
            is_from_macro = any(note in foreign and not is_prefix(note.file) for note in diagnostic.expansions)
            return "it depends on a macro of MinGW's" if is_from_macro else ""
        return self._depends_on_system(diagnostic, foreign)

    def _depends_on_system(self, diagnostic: ClangDiagnostic, notes: list[Remark]) -> str:
        declarations = [note for note in notes if not note.message.startswith(_CONTEXT_NOTES)]
        if not declarations or _SAME_EVERYWHERE.search(diagnostic.message):
            return ""
        is_of_the_api = self._unit.rest_of_line(diagnostic).lstrip(":")[:1].isupper()  # and not of the C runtime
        if any(note.message.startswith("previous") for note in declarations):
            is_of_sockets = all("winsock" in note.file for note in declarations)
            return "" if is_of_the_api or is_of_sockets else "MinGW's C runtime declares more than MSVC's"
        is_wrong_call = all(
            self._toolchain.is_of_windows(note.file) and _WRONG_CALL.search(note.message) for note in declarations
        )
        if is_wrong_call and (is_of_the_api or self._unit.rest_of_line(diagnostic).startswith("__")):
            return ""
        return "MSVC's libraries may declare it differently" if self._unit.may_be_windows_only(diagnostic) else ""
