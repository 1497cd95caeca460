"""Reading a command line of MSVC's `cl`, and saying the same to clang.

The stand-in for `cl` imports this in every one of CMake's checks, so it imports nothing that takes time to load.
"""

import os

_WITH_VALUE = ("external:I", "imsvc", "FI", "Fo", "Fe", "Tc", "Tp", "D", "U", "I", "wd", "we", "w1", "w2", "w3", "w4")
# Options that change nothing here. `cl` ignores any that it does not know, with a warning that CMake looks for.
_HARMLESS_STARTS = (
    *("nologo", "EH", "Z", "O", "G", "RTC", "F", "Y", "Q", "MP", "LD", "bigobj", "utf-8", "fp:", "external:", "sdl"),
    *("source-charset:", "execution-charset:", "showIncludes", "analyze", "guard:", "diagnostics:", "experimental:"),
    *("favor:", "fsanitize=address", "volatile:", "vm", "vd", "await", "constexpr:", "errorReport:", "Brepro", "JMC"),
    *("d1", "d2", "wo", "WL", "Wv:", "options:strict", "pathmap:", "validate-charset", "homeparams", "hotpatch"),
)
_RUNTIMES = {"MD": ["_MT", "_DLL"], "MDd": ["_MT", "_DLL", "_DEBUG"], "MT": ["_MT"], "MTd": ["_MT", "_DEBUG"]}
_AVX512 = ["__AVX512F__", "__AVX512CD__", "__AVX512BW__", "__AVX512DQ__", "__AVX512VL__"]
_INSTRUCTION_SETS = {"AVX": ["__AVX__"], "AVX2": ["__AVX__", "__AVX2__"], "AVX512": ["__AVX__", "__AVX2__", *_AVX512]}
_CXX_STANDARDS = {"c++14": 14, "c++17": 17, "c++20": 20, "c++23preview": 23, "c++latest": 23}
_C_STANDARDS = ("c11", "c17", "clatest")
_LEVELS = {"w": 0, "W0": 0, "W1": 1, "W2": 2, "W3": 3, "W4": 4, "Wall": 4}
_SWITCHES = (
    *("c", "E", "EP", "TC", "TP", "J", "WX", "GR", "permissive", "openmp"),
    *("Zc:__cplusplus", "Zc:preprocessor", "Zc:twoPhase", "Zc:strictStrings", "Zc:char8_t", "experimental:c11atomics"),
)
_REMOVED_IN_CXX17 = ("AUTO_PTR", "BINDERS", "RANDOM_SHUFFLE", "UNEXPECTED_FUNCTIONS")


class ClOptions:
    """What a command line of `cl` asks for. Of two options that disagree, the later one wins."""

    def __init__(self, words: list[str]) -> None:
        self.files: list[str] = []
        self.macros: list[str] = []  # as `-DNAME=VALUE` and `-UNAME`
        self.includes: list[str] = []
        self.external_includes: list[str] = []
        self.forced_includes: list[str] = []
        self.outputs: dict[str, str] = {}  # by `Fo` and `Fe`
        self.switches: dict[str, bool] = {}
        self.cxx_standard = 14
        self.c_standard = ""
        self.level = 1
        self.warnings: dict[int, str] = {}  # `disable`, `error` or a level, as `#pragma warning` names them
        self.unknown: list[str] = []
        self.refused: list[str] = []  # GCC's `-Wname`, which `cl` takes for a level that is not a number
        self._runtime = "MT"
        self._instruction_set = ""
        rest = words[: words.index("/link")] if "/link" in words else list(words)
        rest.reverse()
        while rest:
            self._read(rest.pop(), rest)

    def is_on(self, switch: str) -> bool:
        return self.switches.get(switch, False)

    def is_cxx(self, source: str) -> bool:
        return self.is_on("TP") or not (self.is_on("TC") or source.lower().endswith(".c"))

    @property
    def is_permissive(self) -> bool:
        return self.switches.get("permissive", self.cxx_standard < 20)

    def traits(self, source: str) -> set[str]:
        """The switches that are on, and the other words that `needs` and `unless` in diagnostics.yaml may name."""
        implied = {
            "c": not self.is_cxx(source),
            "permissive": self.is_permissive,
            "Zc:strictStrings": self.switches.get("Zc:strictStrings", not self.is_permissive),
            "Zc:preprocessor": self.is_on("Zc:preprocessor") or bool(self.c_standard),
            "c++23": self.cxx_standard >= 23 or self.c_standard == "clatest",
        }
        return {name for name, holds in (self.switches | implied).items() if holds}

    def for_clang(self, source: str) -> list[str]:
        """The language and the macros. Include folders are left to the caller."""
        macros = [*_RUNTIMES[self._runtime], *_INSTRUCTION_SETS.get(self._instruction_set, [])]
        if self.is_on("openmp") or self.is_on("openmp:llvm"):
            macros.append("_OPENMP=200203")
        is_conforming = self.is_on("Zc:preprocessor") or (self.c_standard and not self.is_cxx(source))
        macros.append(f"_MSVC_TRADITIONAL={0 if is_conforming else 1}")
        words = self._cxx_words() if self.is_cxx(source) else self._c_words()
        if self.is_on("J"):
            words.append("-funsigned-char")
        return [*words, *(f"-D{macro}" for macro in macros), *self.macros]

    def _c_words(self) -> list[str]:
        words = ["-xc", "-std=c11" if self.c_standard == "c11" else "-std=c17", "-D__STDC_NO_VLA__"]
        if not self.is_on("experimental:c11atomics"):
            words.append("-D__STDC_NO_ATOMICS__")
        return words if self.c_standard else [*words, "-D__KCHECK_OLD_C"]

    def _cxx_words(self) -> list[str]:
        words = ["-xc++", f"-std=c++{self.cxx_standard}"]
        checks_templates_early = not self.is_permissive and self.switches.get("Zc:twoPhase", True)
        if checks_templates_early:
            words += ["-fno-delayed-template-parsing", "-fno-ms-compatibility"]
        else:
            words.append("-fdelayed-template-parsing")
        if self.is_permissive:
            words += ["-fno-operator-names", "-D__KCHECK_NO_OPERATOR_NAMES"]
        if not self.is_on("Zc:__cplusplus"):
            words.append("-D__KCHECK_OLD_CPLUSPLUS")
        if "Zc:char8_t" in self.switches:
            words.append("-fchar8_t" if self.is_on("Zc:char8_t") else "-fno-char8_t")
        if not self.switches.get("GR", True):
            words.append("-U_CPPRTTI")
        if "-D_HAS_AUTO_PTR_ETC=1" in self.macros or "-D_HAS_AUTO_PTR_ETC" in self.macros:
            words += [f"-D_LIBCPP_ENABLE_CXX17_REMOVED_{name}" for name in _REMOVED_IN_CXX17]
        return words

    def _read(self, word: str, rest: list[str]) -> None:
        if not word.startswith(("-", "/")) or (word.count("/") > 1 and os.path.isfile(word)):
            self.files.append(word)
            return
        option = word[1:]
        for start in _WITH_VALUE:
            if option.startswith(start):
                value = option[len(start) :] or (rest.pop() if rest else "")
                self._read_value(word, start, value)
                return
        if not self._read_choice(option) and not option.startswith(_HARMLESS_STARTS):
            (self.refused if option.startswith("W") else self.unknown).append(word)

    def _read_choice(self, option: str) -> bool:
        name, _, value = option.partition(":")
        if option.removesuffix("-") in _SWITCHES:
            self.switches[option.removesuffix("-")] = not option.endswith("-")
        elif name == "openmp":
            self.switches[option] = self.switches["openmp"] = True
        elif option in _LEVELS:
            self.level = _LEVELS[option]
        elif option in _RUNTIMES:
            self._runtime = option
        elif name == "arch":
            self._instruction_set = value
        elif name == "std" and value in _CXX_STANDARDS:
            self.cxx_standard = _CXX_STANDARDS[value]
        elif name == "std" and value in _C_STANDARDS:
            self.c_standard = value
        else:
            return False
        return True

    def _read_value(self, word: str, option: str, value: str) -> None:
        if option in ("D", "U"):
            self.macros.append(f"-{option}{value if '=' in value else value.replace('#', '=', 1)}")
        elif option == "I":
            self.includes.append(value)
        elif option in ("external:I", "imsvc"):
            self.external_includes.append(value)
        elif option == "FI":
            self.forced_includes.append(value)
        elif option in ("Fo", "Fe"):
            self.outputs[option] = value.removeprefix(":")
        elif option in ("Tc", "Tp"):
            self.files.append(value)
            self.switches[option.upper()] = True
        elif value.isdecimal():
            self.warnings[warning_number(value)] = {"wd": "disable", "we": "error"}.get(option, option[1])
        else:
            self.unknown.append(word)


def warning_number(digits: str) -> int:
    """`cl` adds 4000 to a number below 1000."""
    return int(digits) + 4000 * (int(digits) < 1000)


def clang_words(options: ClOptions, source: str, system: dict[str, list[str]]) -> list[str]:
    """A command that checks `source`. `system` is `Toolchain.words`."""
    words = [*system["start"], *options.for_clang(source)]
    for option, folders in (("-I", options.includes), ("-isystem", options.external_includes)):
        for folder in folders:
            if os.path.normpath(folder) not in system["host folders"]:  # which hold the host's C library too
                words += [option, folder]
    for header in options.forced_includes:
        words += ["-include", header]
    return [*words, *system["c++" if options.is_cxx(source) else "c"], source]
