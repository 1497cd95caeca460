"""The programs that CMake takes for MSVC's `cl`, `link`, `lib` and `dumpbin` while it configures a project.

Python runs this without `site`, many times over, so it imports nothing that takes time to load.
"""

import marshal
import os
import sys

from ci_tools.cross.toolchain.arguments import ClOptions, clang_words

_FUNCTION_CHECK = "-DCHECK_FUNCTION_EXISTS="
# CMake reads answers, such as the size of a type, from strings that start with INFO. No other object is read.
_HOLDS_ANSWERS = (b"INFO", b"'I', 'N', 'F', 'O'", b"CMakeCompilerABI.h")


def main(settings_file: str, program: str, *words: str) -> int:
    with open(settings_file, "rb") as file:
        system = marshal.load(file)
    if program == "dumpbin":  # with which scripts find the DLL of an import library
        if words:
            print(f"  DLL name     : {os.path.splitext(os.path.basename(words[-1]))[0]}.dll")
        return 0
    if program != "cl":
        return _link(_with_response_files(words), system["libraries"])
    return _compile(ClOptions(_with_response_files(words)), system)


def _compile(options: ClOptions, system: dict[str, list[str]]) -> int:
    for word in options.unknown:
        print(f"cl : Command line warning D9002 : ignoring unknown option '{word}'", file=sys.stderr)
    if problem := _refusal(options, system):
        print(problem, file=sys.stderr)
        return 2
    source = options.files[0]
    command = [*clang_words(options, source, system), *system["checks"]]
    if options.is_on("E") or options.is_on("EP"):
        return _become([*command, "-E", *(["-P"] if options.is_on("EP") else [])])
    stem = os.path.splitext(os.path.basename(source))[0]
    output = (
        options.outputs.get("Fo", f"{stem}.obj") if options.is_on("c") else options.outputs.get("Fe", f"{stem}.exe")
    )
    with open(source, "rb") as file:
        text = file.read()
    if any(mark in text for mark in _HOLDS_ANSWERS):
        return _become([*command, "-c", "-o", output])
    with open(output, "wb"):
        pass
    if options.includes or options.external_includes or options.forced_includes or b'include "' in text:
        return _become([*command, "-fsyntax-only"])
    return _remembered([*command, "-fsyntax-only"], source, text, system["answers"][0])


def _remembered(command: list[str], source: str, text: bytes, folder: str) -> int:
    """Check a source that reads no header of a project's. Scripts look at whether it passes, and at what is printed."""
    import hashlib

    question = ascii([word for word in command if word != source]).encode() + text
    answer = os.path.join(folder, hashlib.sha256(question).hexdigest())
    code = next((code for code in (0, 1) if os.path.exists(f"{answer}.{code}")), None)
    if code is None:
        import subprocess

        draft = f"{answer}.{os.getpid()}.draft"
        with open(draft, "wb") as file:
            code = subprocess.call(command, stderr=file)
        os.replace(draft, f"{answer}.{code}")
    sys.stderr.flush()
    with open(f"{answer}.{code}", "rb") as printed:
        sys.stderr.buffer.write(printed.read())
    return code


def _refusal(options: ClOptions, system: dict[str, list[str]]) -> str:
    if options.refused:
        return f"cl : Command line error D8021 : invalid numeric argument '{options.refused[0]}'"
    if not options.files:
        return f"Microsoft (R) C/C++ Optimizing Compiler Version {system['version'][0]}"
    for macro in options.macros:
        # Nothing is linked, so any other function is taken to exist, as those of third-party libraries may.
        if macro.startswith(_FUNCTION_CHECK) and (name := macro.removeprefix(_FUNCTION_CHECK)) in _posix_names(system):
            return f"error LNK2019: unresolved external symbol {name}"
    return ""


def _posix_names(system: dict[str, list[str]]) -> list[str]:
    with open(system["posix names"][0], encoding="utf-8") as file:
        return file.read().split()


def _become(command: list[str]) -> int:
    sys.stderr.flush()
    os.execv(command[0], command)


def _missing_libraries(words: list[str], folders: list[str]) -> list[str]:
    folders = ["", *folders, *(word[len("/libpath:") :] for word in words if word[1:].lower().startswith("libpath:"))]

    def exists(name: str) -> bool:
        return any(os.path.exists(os.path.join(folder, name)) for folder in folders)

    libraries = [word for word in words if word.endswith(".lib") and ":" not in word]
    return [name for name in libraries if not exists(name) and not exists(name.lower())]


def _link(words: list[str], folders: list[str]) -> int:
    """Join the objects, so that the strings in them can be found in the result."""
    if missing := _missing_libraries(words, folders):
        print(f"LINK : fatal error LNK1104: cannot open file '{missing[0]}'", file=sys.stderr)
        return 1
    outputs = [word[len("/out:") :] for word in words if word.lower().startswith(("/out:", "-out:"))]
    objects = [word for word in words if word.endswith(".obj") and os.path.isfile(word)]
    for output in outputs:
        with open(output, "wb") as result:
            for name in objects:
                with open(name, "rb") as file:
                    result.write(file.read())
    return 0


def _with_response_files(words: tuple[str, ...]) -> list[str]:
    result = []
    for word in words:
        if word.startswith("@") and os.path.isfile(word[1:]):
            import shlex

            with open(word[1:], encoding="utf-8", errors="surrogateescape") as file:
                result += shlex.split(file.read())
        else:
            result.append(word)
    return result
