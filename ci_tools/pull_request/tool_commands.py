"""The command of a build tool or a test runner that repeats one failure. See `reproduce.py` for what keeps it safe."""

import posixpath
import re

from ci_tools.pull_request.cases import is_of_ctest, is_of_gtest
from ci_tools.pull_request.fault_line import FaultLine
from ci_tools.triage.verdict import Verdict

_UNKNOWN_PROGRAM = "TEST_PROGRAM"
_USUAL_BUILD_FOLDER = "build"

_NAME = r"\w[\w.+-]*"
_PATH = rf"(?:\./)?(?:{_NAME}/)*{_NAME}/?(?= |;|$)"  # relative, and never upwards
_TEST_PROGRAM = re.compile(rf"(?:\./|{_NAME}/)(?:{_NAME}/)*{_NAME}(?<!\.sh|\.py)(?<!\.bat|\.cmd|\.ps1)(?= |$)")
_BUILD_COMMAND = re.compile(r"(?:cmake --build|ninja|make|bazel build|meson compile|msbuild)(?: [\w./=:,+-]+)*")
_BUILD_TOOL = r"cmake(?:\.exe)? --build|meson compile|(?:ninja|g?make|mingw32-make)(?:\.exe)?"
_BUILD_IN = r"--build |-C ?|--directory[ =]"
_CTEST = r"ctest(?:\.exe)?"
_CMAKE_TARGET = re.compile(rf"CMakeFiles/({_NAME})\.dir/")
_NINJA_TARGET = re.compile(rf"^FAILED: (?:\[code=\d+\] )?({_PATH})")
_MSBUILD_PROJECT = re.compile(rf"\[(?:[^\[\]]*/)?({_NAME})\.vcxproj\]$")
_BAZEL_LABEL = r"//[\w./-]*:[\w./+-]+"
_UNITTEST_CASE = re.compile(r"(?P<method>\w+) \((?P<module>\w+)\.(?P<rest>[\w.]+)\)")


def build_command(verdict: Verdict, fault: FaultLine) -> list[str]:
    """It builds only the target that failed, if the key lines name one."""
    step = _slashed(verdict.step)
    if verdict.category in ("compile", "link"):
        for line in map(_slashed, (fault.text, *(each.text for each in verdict.evidence))):
            if command := _for_target(line, step):
                return command
    return step.split() if verdict.errors and _BUILD_COMMAND.fullmatch(step) else []


def _for_target(line: str, step: str) -> list[str]:
    if target := _CMAKE_TARGET.search(line):
        return _cmake(target[1], step)
    if project := _MSBUILD_PROJECT.search(line):
        is_generated = "cmake" in step or f"/{_USUAL_BUILD_FOLDER}/" in project[0]
        return _cmake(project[1], step) if is_generated else ["msbuild", f"{project[1]}.vcxproj"]
    if output := _NINJA_TARGET.match(line):
        is_cmake = "cmake --build" in step
        return _cmake(output[1], step) if is_cmake else ["ninja", "-C", _build_folder(step), output[1]]
    label = re.search(rf"\(from target ({_BAZEL_LABEL})\)", line)
    return ["bazel", "build", label[1]] if label else []


def _cmake(target: str, step: str) -> list[str]:
    place = _option("--preset", step) or [_build_folder(step)]
    return ["cmake", "--build", *place, *_option("--config", step), "--target", target]


def _build_folder(step: str) -> str:
    return _folder_of(_BUILD_TOOL, _BUILD_IN, step) or _USUAL_BUILD_FOLDER


def _folder_of(tool: str, option: str, step: str) -> str:
    """The folder that a tool works on, from where the step starts. Empty if that is not known."""
    start, command = _find_command(tool, step)
    given = re.search(rf" (?:{option})(?!-)(\S+)", command)
    folder = given[1].strip("\"'") if given else ""
    return _if_plain(posixpath.normpath(posixpath.join(start, folder)) if start else folder)


def _find_command(tool: str, step: str) -> tuple[str, str]:
    """Where `cd` has led when a step first runs a tool, and that command. Only plain paths are followed."""
    folder = ""
    for part in re.split(r"&&|\|\||;", step):
        command = part.strip(" ()")
        if change := re.fullmatch(r"(?:cd|pushd) +(?:/d )?(.+)", command):
            folder = _if_plain(posixpath.normpath(posixpath.join(folder, change[1].strip("\"'"))))
        elif command == "popd":
            folder = ""
        elif found := re.search(rf"(?:^|[ /])(?:{tool})(?= |$)", command.partition(" install ")[0]):
            return folder, command[found.start() :]  # and not `pip install ninja`
    return "", ""


def _if_plain(path: str) -> str:
    return path if re.fullmatch(_PATH, path) else ""


def folder_to_run_in(words: list[str], verdict: Verdict) -> str:
    """A preset is found only from the folder of its file. The other commands have their folder as an argument."""
    if "--preset" not in words:
        return ""
    folder, _ = _find_command(_CTEST if "ctest" in words else _BUILD_TOOL, _slashed(verdict.step))
    return folder


def command_of_test(verdict: Verdict, fault: FaultLine) -> list[str]:
    test, step = fault.name, _slashed(verdict.step)
    if is_of_ctest(test, verdict):
        return [*_ctest(step), "-R", _exactly(test)]
    if is_of_gtest(test, verdict):
        return _gtest(verdict, test, step)
    if re.fullmatch(_BAZEL_LABEL, test):
        return ["bazel", "test", test]
    return _unittest(fault) or _pytest(verdict, fault)


def _ctest(step: str) -> list[str]:
    place = _option("--preset", step)
    if not place and (folder := _test_folder(step)):
        place = ["--test-dir", folder]
    build_type = _option("--build-config", step) or _option("-C", step)
    return ["ctest", *place, *(build_type if "ctest" in step else []), "--output-on-failure"]


def _test_folder(step: str) -> str:
    """A step with no `ctest` may run it through the build's `test` target."""
    return _folder_of(_CTEST, "--test-dir[ =]", step) if "ctest" in step else _folder_of(_BUILD_TOOL, _BUILD_IN, step)


def _gtest(verdict: Verdict, test: str, step: str) -> list[str]:
    program = _TEST_PROGRAM.match(step)
    around = [each.name for each in verdict.tests if is_of_ctest(each.name, verdict)]
    if program or not (around or "ctest" in step):
        return [program[0] if program else _UNKNOWN_PROGRAM, f"--gtest_filter={test}"]
    chosen = ["-R", _exactly(around[0])] if len(around) == 1 else []
    return ["env", f"GTEST_FILTER={test}", *_ctest(step), *chosen]


def _unittest(fault: FaultLine) -> list[str]:
    if not (case := _UNITTEST_CASE.fullmatch(fault.name)):
        return []
    method, module = case["method"], case["module"]
    name = f"{case['rest'].removesuffix(f'.{method}')}.{method}"  # Python 3.11 and later repeat the method
    if module != "__main__":
        return ["python", "-m", "unittest", f"{module}.{name}"]
    return ["python", fault.path if fault.path.endswith(".py") else _UNKNOWN_PROGRAM, name]


def _pytest(verdict: Verdict, fault: FaultLine) -> list[str]:
    file, separator, case = fault.name.partition("::")
    file = _slashed(file)
    if file.endswith(".py"):  # from the folder in which the job ran pytest
        return ["pytest", (fault.path if fault.path.endswith(f"/{file}") else file) + separator + case]
    # With no summary, the heading of a report or a crash's stack has only the function's name.
    function = re.fullmatch(r"(?:\w+\.)?(test\w*)(?:\[.*\])?", fault.name)
    is_python = any(each.name == fault.name and each.path.endswith(".py") for each in verdict.tests)
    if not function or not (is_python or "pytest" in verdict.step):
        return []
    return ["pytest", *([fault.path] if fault.path.endswith(".py") else []), "-k", function[1]]


def _option(name: str, step: str) -> list[str]:
    found = re.search(rf" {name}[ =]({_PATH})", step)
    return [name, found[1]] if found else []


def _slashed(text: str) -> str:
    return text.replace("\\", "/")


def _exactly(name: str) -> str:
    """A regular expression that ctest and Python both read. A dot is left as it is, for the reader's sake."""
    return "^" + re.sub(r"[][()?*|+^$\\{}]", r"\\\g<0>", name) + "$"
