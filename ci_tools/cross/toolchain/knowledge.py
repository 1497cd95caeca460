"""The files in data/cross, as typed values. Their comments say what each key means."""

from collections.abc import Set
from functools import cache

import msgspec

from ci_tools.config.base import Section
from ci_tools.config.document import load_builtin
from ci_tools.config.presets import DATA

FOLDER = DATA / "cross"


class Architecture(Section, frozen=True):
    triple: str
    processor: str
    absent: str
    vector_headers: str
    missing_headers: str = ""
    undefined: str = ""


class HeaderEdit(Section, frozen=True):
    headers: str
    pattern: str
    replacement: str


class WrongInclude(Section, frozen=True):
    headers: str
    when: str
    code: str
    says: str
    help: str


class Differences(Section, frozen=True):
    version: str
    architectures: dict[str, Architecture]
    gnu_macros: str
    gnu_operators: str
    defined: dict[str, str]
    undefined: str
    system_macros: dict[str, str]
    libcxx_settings: str
    msvc_macros: str
    mingw_names: str
    mingw_macros: str
    keyword_macros: str
    absent: str
    gnu_keywords: dict[str, str]
    c11_keywords: dict[str, str]
    other_uses: dict[str, str]
    needs_header: dict[str, str]
    sdk_headers: dict[str, str]
    sdk_macro_headers: str
    basic_sdk_names: str
    wrong_includes: list[WrongInclude]
    vector_members: dict[str, str]
    libcxx_edits: list[HeaderEdit]
    runtime_headers: str
    socket_headers: str
    read_once: str
    additions: dict[str, str]
    after_each: str
    headers: dict[str, str]

    @property
    def keywords(self) -> dict[str, str]:
        return self.gnu_keywords | self.c11_keywords

    def absent_on(self, arch: str) -> list[str]:
        return [*self.absent.split(), *self.architectures[arch].absent.split()]


class Translation(Section, frozen=True):
    """What MSVC says where clang gives some diagnostic."""

    code: str = ""
    message: str = ""
    flag: str = ""
    note: str = ""
    at: str = ""
    line: str = ""
    before: str = ""
    outside_classes: bool = False
    windows_only: bool = False
    needs: str = ""
    unless: str = ""
    level: int = 0
    also: tuple[int, ...] = ()
    sure: bool = True
    says: str = ""
    help: str = ""

    def applies(self, traits: Set[str]) -> bool:
        return traits >= set(self.needs.split()) and traits.isdisjoint(self.unless.split())


class TextCheck(Translation, frozen=True):
    pattern: str = ""


class StandardHeader(Section, frozen=True):
    names: str = ""
    objects: str = ""
    through: str = ""


class OldHeader(Section, frozen=True):
    names: str
    needs: str
    not_through: str


class Translations(Section, frozen=True):
    warnings: list[Translation]
    extensions: list[Translation]
    differences: list[Translation]
    errors: list[Translation]
    in_templates: list[Translation]
    ignored: list[Translation]
    doubts: list[Translation]
    contained: list[Translation]
    text_checks: list[TextCheck]
    standard_headers: dict[str, StandardHeader]
    old_headers: dict[str, OldHeader]
    bring_anything: str
    newer_names: dict[int, str]


@cache
def differences() -> Differences:
    return msgspec.convert(load_builtin(FOLDER / "compiler.yaml"), Differences)


@cache
def translations() -> Translations:
    return msgspec.convert(load_builtin(FOLDER / "diagnostics.yaml"), Translations)
