"""The options and definitions with which MSVC compiles a file, from the model of the build.

Each question has a third answer, None: a build script has the setting, and it is not known which sources get it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable

from ci_tools.cmake import discovery
from ci_tools.cmake.units import CompileUnit, Setting, UnitSettings
from ci_tools.cpp import files, includes
from ci_tools.cpp.conditions import both, variables
from ci_tools.cpp.tokens import integer
from ci_tools.msvc import missing_headers
from ci_tools.msvc.branches import branch_is_compiled, on_windows
from ci_tools.msvc.built import has_framework_preset, is_left_out, windows_build
from ci_tools.source.context import Context, fact
from ci_tools.source.tree import HEADERS

_MOST_SOURCES = 50  # whose settings are compared, of those that include one header
_PACKAGE_LISTS = ("vcpkg.json", "conanfile.txt", "conanfile.py", "packages.config")
_OLD_STANDARD = re.compile(r"c\+\+(?:98|03|0x|1[1-7yz])")
_NEW_C_STANDARD = re.compile(r"c(?:1[178]|2[3x]|latest)")

# Text by which a script may give a setting. It raises a doubt where the model cannot answer.
_SETS_CXX20 = r"(?:_STANDARD\w*[ \t\"']+|_STD\w*[ \t\"']+|cxx_std_|(?:c|gnu)\+\+|stdcpp)(?:2[0-9a-z]|latest)"
_SETS_OLDER_CXX = r"CXX_STANDARD[ \t\"]+1[147]"
_SETS_PREPROCESSOR = ":preprocessor|UseStandardPreprocessor"
_SETS_C11 = r"C_STANDARD|c_std_[12]|std[:=]c[12l]|stdc1"
_DEFINES_WIN32 = r"(?:[/-]D ?|(?i:definitions)\W[^)\n]*\b)WIN32\b"
_FORCES_INCLUDE = r"[/-]FI|(?i:precompile_headers)|ForcedInclude"


def has_option(context: Context, path: str, option: str) -> bool | None:
    """`option` is a regular expression, without the `/` or `-`."""
    if _is_left_to_preset(context):
        return False
    return _holds(context, path, rf"[/-](?:{option})", lambda settings: _has_option(settings, option))


def is_defined(context: Context, path: str, macro: str) -> bool | None:
    def has_macro(settings: UnitSettings) -> bool:
        return any(text.partition("=")[0].partition("(")[0] == macro for text in _given(settings.definitions))

    if macro.startswith("__"):  # scripts have GCC's words in the code of their probes too
        return _holds(context, path, rf"{macro}(?:\(\w*\))?\\?=", has_macro)
    if _is_left_to_preset(context):
        return False
    # CMake's own `/DWIN32` does not count, as it is gone once a user or a toolchain file sets `CMAKE_CXX_FLAGS`.
    if macro == "WIN32" and not context.config.build_dir and not _is_written(context, _DEFINES_WIN32):
        return False
    return _holds(context, path, rf"{macro}\b", has_macro)


def branch_with_definitions(context: Context, path: str, guard: str) -> bool | None:
    """As `branch_is_compiled`, in a file that is proved, with the macros that its targets define."""
    if _is_left_to_preset(context) or len(_sources(context, path)) > _MOST_SOURCES:
        return None
    units = _units(context, path)
    if not units or not all(unit.is_proved for unit in units):
        return None
    names = set(variables(guard))
    answers = {branch_is_compiled(context, guard, _values(context, unit.settings, names)) for unit in units}
    if True in answers and not path.lower().endswith(HEADERS):  # a source may include a header only on Linux
        return True
    return answers.pop() if len(answers) == 1 else None


def _values(context: Context, settings: UnitSettings, names: Container[str]) -> dict[str, int]:
    """The numbers that a build is sure to give these macros. One that a source may change is left out."""
    values: dict[str, set[int | None]] = defaultdict(set)
    for setting in settings.definitions:
        name, equals, text = setting.text.partition("=")
        if name in names and setting.by_default is not False:
            number = integer(text) if equals else 1
            values[name].add(number if setting.by_default else None)
    return {
        name: number
        for name, (number, *others) in values.items()
        if number is not None and not others and not _may_be_changed(context, settings, name)
    }


def _may_be_changed(context: Context, settings: UnitSettings, macro: str) -> bool:
    return _has_option(settings, f"U{re.escape(macro)}") or _is_changed_in_a_source(context, macro)


@fact
def _is_changed_in_a_source(context: Context, macro: str) -> bool:
    """A `#define` replaces the value from the command line, with only a warning, unless it is just a default."""
    for path in context.tree.search(rf"#[ \t]*(?:define|undef)[ \t]+{re.escape(macro)}\b"):
        source = files.source(context, path)
        guards = (source.guard(directive.start) for directive in source.macro_directives.get(macro, ()))
        if any(on_windows(context, both(guard, f"defined({macro})")) for guard in guards):
            return True
    return False


def is_cxx20(context: Context, path: str) -> bool | None:
    def is_new(settings: UnitSettings) -> bool:
        return any(text.startswith("c++") and not _OLD_STANDARD.fullmatch(text) for text in _given(settings.standards))

    if _is_left_to_preset(context):
        return None if _is_written(context, _SETS_CXX20) and not _is_written(context, _SETS_OLDER_CXX) else False
    return _holds(context, path, _SETS_CXX20, is_new)


def has_standard_preprocessor(context: Context, path: str) -> bool | None:
    """`/Zc:preprocessor`, which `/std:c11` and later imply for C."""

    def is_standard(settings: UnitSettings) -> bool:
        is_new_c = any(map(_NEW_C_STANDARD.fullmatch, _given(settings.standards)))
        return is_new_c or _has_option(settings, "(?:Zc|experimental):preprocessor")

    is_cxx = path.endswith((".cc", ".cpp", ".cxx", ".cu"))
    written = _SETS_PREPROCESSOR if is_cxx else f"{_SETS_PREPROCESSOR}|{_SETS_C11}"
    return _holds(context, path, written, is_standard)


def has_old_openmp(context: Context, path: str) -> bool | None:
    """Whether a build has `/openmp`, which is OpenMP 2.0, and not `/openmp:llvm`. A probe for it counts as passed."""
    if not context.config.build_dir and not _is_written(context, "(?i:openmp)"):
        return False
    if _is_left_to_preset(context):
        return None
    if not context.config.build_dir and _is_written(context, "OpenMP_RUNTIME_MSVC"):  # which FindOpenMP reads
        return None
    units = _units(context, path)
    if any(_has_option(unit.settings, "openmp:llvm") for unit in units):
        return False
    return any(_has_option(unit.settings, "openmp(?::experimental)?") for unit in units) if units else None


def forces_one_of(context: Context, path: str, headers: Container[str]) -> bool | None:
    """Whether `/FI` or a precompiled header brings in one of these headers."""
    resolve = includes.resolver(context)

    def has_header(settings: UnitSettings) -> bool:
        return any(name in headers or (resolve("", name) or "") in headers for name in _given(settings.forced_includes))

    return not _is_left_to_preset(context) and _holds(context, path, _FORCES_INCLUDE, has_header)


def finds_one_of(context: Context, path: str, name: str, headers: Iterable[str]) -> bool | None:
    """Whether an include folder leads from a header's name to one of these files."""
    folders = {header.removesuffix(name).rstrip("/") for header in headers}
    units = [] if _is_left_to_preset(context) else _units(context, path)
    lacking = [unit for unit in units if folders.isdisjoint(_given(unit.settings.include_folders))]
    if any(unit.settings.is_complete for unit in lacking):
        return False
    return None if lacking or not units else True


def has_port(context: Context, header: str) -> bool:
    """Whether the build names a library that brings a POSIX header to Windows."""
    port = missing_headers.PORTS.get(header)
    return bool(port and (_is_written(context, f"(?i:{port})") or context.tree.search(f"(?i:{port})", _PACKAGE_LISTS)))


def _is_left_to_preset(context: Context) -> bool:
    """A framework's preset states the settings that its whole build has."""
    return has_framework_preset(context) and not context.config.build_dir


def _holds(context: Context, path: str, written: str, test: Callable[[UnitSettings], bool]) -> bool | None:
    """False if some compilation of the file is sure to lack a setting. `written` is how a script may spell it."""
    if _is_left_to_preset(context) and not _is_written(context, written):
        return False
    units = _units(context, path)
    lacking = [unit for unit in units if not test(unit.settings)]
    if units and not lacking:
        return True
    if not context.config.build_dir and not _is_written(context, written):
        return False
    if any(unit.settings.is_complete for unit in lacking):
        return False
    if lacking and any(map(test, _settings_of_targets(context))):
        return False  # the model has followed the setting, to other targets
    return None


def _settings_of_targets(context: Context) -> Iterable[UnitSettings]:
    build = windows_build(context)
    return (unit.settings for path in build.one_source_of_each_target() for unit in build.units(path))


def _units(context: Context, path: str) -> list[CompileUnit]:
    """The proved compilations of a source, or of those that include a header. If none is proved, the possible ones."""
    sources = _sources(context, path)[:_MOST_SOURCES]
    units = [unit for source in sources for unit in windows_build(context).units(source)]
    return [unit for unit in units if unit.is_proved] or units


def _sources(context: Context, path: str) -> list[str]:
    """The sources in some target that a file is part of."""
    if not context.config.build_dir and not discovery.top_scripts(context):
        return []
    build = windows_build(context)
    return [each for each in includes.units_of(context, path) if build.lists(each) and not is_left_out(context, each)]


def _given(settings: Iterable[Setting]) -> list[str]:
    """Those that a build with the default options may have."""
    return [setting.text for setting in settings if setting.by_default is not False]


def _has_option(settings: UnitSettings, option: str) -> bool:
    """nvcc hands an option on as in `-Xcompiler=/utf-8,/W4`."""
    return any(re.search(rf"(?:^|[=, ])[/-](?:{option})(?:$|[, ])", flag) for flag in _given(settings.flags))


@fact
def _is_written(context: Context, pattern: str) -> bool:
    """Whether a build script of any kind has this text outside its comments."""
    outside_comments = re.compile(rf"^[^#\n]*?(?:{pattern})", re.MULTILINE)
    return any(
        outside_comments.search(context.tree.text(path)) for path in context.tree.search(pattern, discovery.SCRIPTS)
    )
