"""Deciding whether a name that clang does not know is unknown to MSVC too."""

import re

from ci_tools.cross.toolchain import knowledge
from ci_tools.cross.unit import CompiledUnit, Fault, Unsure

# Some projects define it after their first standard header, and still build with MSVC.
_ASKS_FOR_CONSTANTS = re.compile(r"define[ \t]+_USE_MATH_DEFINES")
_RESERVED = re.compile(r"_[A-Z_]")
_SDK_NAME = re.compile(r"[A-Z]\w*[A-Z]|Sleep$")  # a single word in those headers is mostly a parameter


def judge_name(unit: CompiledUnit, fault: Fault) -> Fault | Unsure | None:
    """The fault's symbol is the name. None if it is no error to MSVC."""
    known, toolchain, name = knowledge.differences(), unit.toolchain, fault.symbol
    is_call_in_c = fault.code == "LNK2019"  # which compiles, and fails only if nothing defines the function
    is_member = "no member" in fault.message
    if is_call_in_c and unit.project.names.declares(name):
        return None
    if name in known.absent_on(toolchain.arch):
        return fault._replace(message=f"MSVC for {toolchain.arch} has no `{name}`", is_certain=True)
    if name in toolchain.posix_names and not is_member:
        return _posix_name(unit, fault)
    if is_call_in_c:
        is_of_windows = name in toolchain.runtime_names or name.startswith("_") or not name.islower()
        return None if is_of_windows else Unsure("a library of the Windows build may define it")
    for header, names in known.needs_header.items():
        if name in names.split():
            return fault._replace(help=f"On Windows, include `<{header}>`.")
    if name in toolchain.runtime_names and not is_member:
        return Unsure("MSVC's headers may include the one that declares it")
    return fault if _is_the_projects(unit, name) else _unknown_name(unit, fault)


def judge_standard_name(unit: CompiledUnit, fault: Fault) -> Fault | Unsure:
    for standard, names in knowledge.translations().newer_names.items():
        if fault.symbol in names.split() and unit.options.cxx_standard < standard:
            return fault._replace(help=f"It needs `/std:c++{standard}`.", is_certain=True)
    return Unsure("MSVC's standard headers may declare it, or include it")


def _posix_name(unit: CompiledUnit, fault: Fault) -> Fault | Unsure:
    advice = ""
    if fault.symbol.startswith("M_"):
        if any(_ASKS_FOR_CONSTANTS.search(unit.compiler.text(file)) for file in unit.compiled.files):
            return Unsure("`_USE_MATH_DEFINES` may come too late or be turned off; define it before any `#include`")
        advice = "Define `_USE_MATH_DEFINES` before the first `#include`."
    return fault._replace(message=f"{fault.message}: MSVC's C runtime lacks it", help=advice, is_certain=True)


def _is_the_projects(unit: CompiledUnit, name: str) -> bool:
    """Projects also declare Microsoft's names, for other compilers."""
    names = unit.project.names
    if _RESERVED.match(name) or not (names.declares(name) or names.declared_before(name)):
        return False
    return not (_may_be_microsofts(unit, name) and names.replaces(name))


def _may_be_microsofts(unit: CompiledUnit, name: str) -> bool:
    return name.startswith("_") or ("windows.h" in unit.traits and name[0].isupper())


def _unknown_name(unit: CompiledUnit, fault: Fault) -> Fault | Unsure:
    name = fault.symbol
    if "no member" not in fault.message and (header := _unread_sdk_header(unit, name)):
        return fault._replace(help=f"Include `<{header}>`.")
    if _may_be_microsofts(unit, name):
        return Unsure("Microsoft's headers may declare it")
    if any(unit.compiler.build.relative(file) is None for file in unit.compiled.files):
        return Unsure("a generated or third-party header may declare it on Windows")
    return fault


def _unread_sdk_header(unit: CompiledUnit, name: str) -> str:
    """A header that was read has some names under an `#if`, which Microsoft may write otherwise than MinGW."""
    if unit.reads_third_party or not _SDK_NAME.match(name):
        return ""
    if name in knowledge.differences().basic_sdk_names.split():
        return "windows.h"  # if that was read, it came too late
    having = [header for header, names in unit.toolchain.sdk_names.items() if name in names]
    return having[0] if having and set(having).isdisjoint(unit.traits) else ""
