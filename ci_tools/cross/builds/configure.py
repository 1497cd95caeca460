"""Configuring a project's CMake for Windows, with a stand-in that CMake takes for MSVC."""

import contextlib
import json
import marshal
import os
import posixpath
import re
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import msgspec

from ci_tools import process
from ci_tools.config.cross import Cross
from ci_tools.cross.builds.copy import ProjectCopy
from ci_tools.cross.builds.model import ClCommand, CrossBuild
from ci_tools.cross.storage import digest
from ci_tools.cross.toolchain import host, knowledge
from ci_tools.cross.toolchain.clang import Toolchain
from ci_tools.errors import KcheckError, UsageError
from ci_tools.files import write_new
from ci_tools.source.listing import SOURCES

# All that the project's scripts get of the environment. Any other variable may hold a secret.
_PASSED_ON = (
    *("PATH", "HOME", "LANG", "LC_ALL", "LC_CTYPE", "TMPDIR", "LD_LIBRARY_PATH", "DEVELOPER_DIR", "PYTHONPATH"),
    *("VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_ROOT", "PYENV_VERSION", "CMAKE_PREFIX_PATH", "PKG_CONFIG_PATH"),
)
_DEFAULTS = {
    "CMAKE_BUILD_TYPE": "Release",
    "CMAKE_INSTALL_PREFIX": "/install",  # many scripts would set one with a drive letter, which is not absolute here
    "FETCHCONTENT_FULLY_DISCONNECTED": "ON",
    "CMAKE_POLICY_VERSION_MINIMUM": "3.5",  # CMake 4 refuses older projects without it
}
_FIXED = {"CMAKE_EXPORT_COMPILE_COMMANDS": "ON", "CMAKE_SUPPRESS_REGENERATION": "ON", "CMAKE_UNITY_BUILD": "OFF"}
_PROGRAMS = {"C_COMPILER": "cl", "CXX_COMPILER": "cl", "LINKER": "link", "AR": "lib", "DUMPBIN": "dumpbin"}
_IDLE_PROGRAMS = {"RC_COMPILER": "rc", "MT": "mt", "ASM_MASM_COMPILER": "ml64", "CROSSCOMPILING_EMULATOR": "run"}
_SCRIPT_IN_TRACE = re.compile(rb'"file":"((?:[^"\\]|\\.)*)"')
_READS_FILES = re.compile(rb'(?i)"cmd":"(?:file|configure_file|execute_process|try_compile|try_run)"')
_FIRST_ERROR = re.compile(r"(?ms)^CMake Error.*?(?=^Call Stack|^CMake |^-- |^Running with|\Z)")
_OBJECT = re.compile(r""" /Fo('[^']*'|"[^"]*"|\S+)""")
_OPTION_OFF = re.compile(r"(?mi)^(\w+):BOOL=(?:OFF|0|FALSE|NO|)$")
_UNUSED_VARIABLES = "Manually-specified variables were not used by the project"
_MOST_ERROR_CHARACTERS = 700


class _Configuration(msgspec.Struct):
    key: str
    inputs: list[str]
    commands: dict[str, list[ClCommand]]
    left_out: dict[str, ClCommand]
    options_off: list[str]
    unused: list[str]  # variables that were given, and that no script reads
    generated: list[str] = []  # Ninja's targets that earlier runs needed


def require_programs() -> None:
    missing = [name for name in ("cmake", "ninja") if not shutil.which(name)]
    if missing:
        hint = f"Run `pip install {' '.join(missing)}`, or use your system's package manager."
        raise KcheckError(f"`kcheck cross` needs {' and '.join(missing)} on PATH", hint)


class ConfiguredBuild(CrossBuild):
    def __init__(self, copy: ProjectCopy, toolchain: Toolchain, settings: Cross, options: Mapping[str, str]) -> None:
        self._copy = copy
        self._toolchain = toolchain
        self._settings = settings
        self._options = {**_DEFAULTS, **options, **_FIXED}
        self._home = copy.root.parent
        self._record = self._home / "configuration"
        self._tools = self._home / "tools"
        self._generating = threading.Lock()
        self._tried: dict[str, bool] = {}
        super().__init__(copy.root, self._home / "build", {})
        self._saved = self._load() or self._configure()
        self.commands, self.inputs = self._saved.commands, self._saved.inputs
        self.left_out, self.options_off = self._saved.left_out, self._saved.options_off
        self.unused_options = self._saved.unused
        if self._saved.generated:
            self._ninja("-k0", *self._saved.generated)

    def is_third_party(self, file: str) -> bool:
        return super().is_third_party(file) and not file.startswith(f"{self.folder}/")

    def generate(self, header: str, command: ClCommand) -> bool:
        with self._generating:
            outputs = [line.rpartition(": ")[0] for line in self._ninja("-t", "targets", "all").split("\n")]
            named = [name for name in outputs if f"/{name}".endswith(f"/{posixpath.normpath(header)}")]
            # A custom target need not say what it writes, so all that comes before the source is tried too.
            targets = named or [f"cmake_object_order_depends_target_{command.target}"]
            results = [self._build(target) for target in targets if target in outputs]
            return any(results)

    def _build(self, target: str) -> bool:
        if target not in self._tried:
            steps = self._ninja("-t", "commands", target)
            # What is compiled here cannot run, and an ExternalProject would download.
            self._tried[target] = bool(steps.strip()) and str(self._tools) not in steps and "-stamp/" not in steps
            if self._tried[target]:
                self._ninja("-k0", target)
                self._saved.generated = sorted({*self._saved.generated, target})
                self._save(self._saved)
        return self._tried[target]

    def _load(self) -> _Configuration | None:
        try:
            saved = msgspec.msgpack.decode(self._record.read_bytes(), type=_Configuration)
        except (OSError, msgspec.DecodeError):
            return None
        return saved if saved.key == self._key(saved.inputs) and self.folder.is_dir() else None

    def _save(self, configuration: _Configuration) -> None:
        with contextlib.suppress(UnicodeEncodeError):
            write_new(self._record, msgspec.msgpack.encode(configuration))

    def _key(self, inputs: Iterable[str]) -> str:
        listed = [path for path in self._copy.paths if path.lower().endswith((*SOURCES, "cmakelists.txt", ".cmake"))]
        cmake = os.stat(shutil.which("cmake") or "").st_mtime_ns
        contents = [self._copy.digest(path) for path in inputs]
        environment = self._environment().get("CMAKE_PREFIX_PATH")
        return digest(self._toolchain.signature, self._settings, self._options, environment, cmake, listed, contents)

    def _configure(self) -> _Configuration:
        from ci_tools.cross.builds.database import read_commands

        self._record.unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)  # some projects fail when they are configured a second time
        self._copy.undo_scripts()
        trace = self._home / "trace.json"
        output = self._run_cmake(trace)
        inputs = sorted(set(self._read_by_scripts(trace)))
        trace.unlink()
        built = self._built_objects()
        unused = output.partition(_UNUSED_VARIABLES)[2].split()
        unused = [name for name in self._options if name in unused and name not in _DEFAULTS | _FIXED]
        configuration = _Configuration(self._key(inputs), inputs, {}, {}, [], unused)
        for command, output_file in read_commands(self.root, self.folder):
            if built is None or output_file in built:
                configuration.commands.setdefault(command.path, []).append(command)
            else:
                configuration.left_out.setdefault(command.path, command)
        configuration.options_off = _OPTION_OFF.findall((self.folder / "CMakeCache.txt").read_text(errors="replace"))
        self._save(configuration)
        return configuration

    def _run_cmake(self, trace: Path) -> str:
        command = ["cmake", "-S", str(self.root / self._settings.source), "-B", str(self.folder), "-GNinja", "-Wno-dev"]
        command += ["--trace-expand", "--trace-format=json-v1", f"--trace-redirect={trace}"]
        variables = self._options | {"CMAKE_TOOLCHAIN_FILE": str(self._write_tools())}
        code, output = self._run([*command, *(f"-D{name}={value}" for name, value in variables.items())], self._home)
        log = self._home / "configure.log"
        log.write_text(output, errors="replace")
        # The host's packages name no import library, which fails only the step that writes the link commands.
        is_usable = (self.folder / "compile_commands.json").exists() and "IMPORTED_IMPLIB not set" in output
        if code and not is_usable:
            found = _FIRST_ERROR.search(output)
            problem = " ".join(
                (found[0] if found else output[-_MOST_ERROR_CHARACTERS:]).replace(f"{self.root}/", "").split()
            )
            hint = f"Set the options of your Windows job with `-D` or under `cross:`, or use `--build-dir`. See {log}"
            raise KcheckError(f"cannot configure for Windows: {problem[:_MOST_ERROR_CHARACTERS]}", hint)
        if not (self.folder / "compile_commands.json").exists():
            raise KcheckError("the build for Windows compiles no source", "Turn on its tests or examples with `-D`.")
        return output

    def _built_objects(self) -> set[str] | None:
        """None if there is no build that Ninja can read, so that nothing tells the targets apart."""
        code, output = self._run(["ninja", "-t", "commands", *self._settings.targets], self.folder)
        if code and "unknown target" in output:
            raise UsageError(f"`cross.targets`: {output.strip()[:_MOST_ERROR_CHARACTERS]}")
        return None if code else {word.strip("'\"") for word in _OBJECT.findall(output)}

    def _read_by_scripts(self, trace: Path) -> Iterator[str]:
        """The project's files that were run as scripts, or named in a command that may read them."""
        words, scripts, copied = set(), set(), set()
        with trace.open("rb") as lines:
            for line in lines:
                scripts.update(_SCRIPT_IN_TRACE.findall(line))
                if _READS_FILES.search(line):
                    arguments = ";".join(json.loads(line.decode(errors="replace"))["args"]).split(";")
                    if not arguments[0].startswith("GLOB"):
                        words.update(arguments)
                    if {"COPY", "INSTALL", "copy_directory"} & {*arguments}:
                        copied.update(arguments)
        words.update(json.loads(b'"%s"' % script) for script in scripts)
        names, folders = self._endings(words), self._endings(copied)
        for path in self._copy.paths:
            whole = f"{self.root}/{path}"
            if whole.endswith(names) or any(f"{folder}/" in whole[len(str(self._home)) :] for folder in folders):
                yield path

    def _endings(self, words: Iterable[str]) -> tuple[str, ...]:
        """How the paths that these words may mean end. The folder that a relative one starts from is not known."""
        paths = {posixpath.normpath(word).rpartition("../")[2] for word in words if word}
        inside = [path.removeprefix(str(self._home)) for path in paths if path.startswith(f"{self.root}/")]
        return (*inside, *(f"/{path}" for path in paths if not path.startswith("/")))

    def _write_tools(self) -> Path:
        self._tools.mkdir(exist_ok=True)
        settings = self._tools / "settings"
        settings.write_bytes(marshal.dumps(self._toolchain.words))
        package = str(Path(__file__).parents[3])
        code = f"import sys; sys.path.append({package!r}); from ci_tools.cross.toolchain.standin import main; "
        code += "sys.exit(main(*sys.argv[1:]))"
        scripts = {
            name: shlex.join(["exec", sys.executable, "-ISc", code, str(settings), name]) for name in _PROGRAMS.values()
        }
        for name, start in (scripts | dict.fromkeys(_IDLE_PROGRAMS.values(), ":")).items():
            (self._tools / name).write_text(f'#!/bin/sh\n{start} "$@"\n')
            (self._tools / name).chmod(0o755)
        packages = [f"{folder}/cmake" for folder in host.library_folders()]
        variables = {
            "SYSTEM_NAME": "Windows",
            "SYSTEM_VERSION": "10.0.22621",
            "SYSTEM_PROCESSOR": knowledge.differences().architectures[self._toolchain.arch].processor,
            "SYSTEM_PREFIX_PATH": ";".join([str(self._toolchain.host), *packages]),
            "IGNORE_PATH": ";".join([*host.include_folders(), *host.library_folders()]),
            **{name: str(self._tools / program) for name, program in (_PROGRAMS | _IDLE_PROGRAMS).items()},
            **{f"{kind}_LINKER_FLAGS_INIT": "/MANIFEST:NO" for kind in ("EXE", "SHARED", "MODULE")},
        }
        file = self._tools / "windows.cmake"
        lines = [f"set(CMAKE_{name} [==[{value}]==])\n" for name, value in variables.items()]
        file.write_text("".join([*lines, f"include([==[{knowledge.FOLDER / 'cmake/host.cmake'}]==])\n"]))
        return file

    def _ninja(self, *words: str) -> str:
        return self._run(["ninja", *words], self.folder)[1]

    def _environment(self) -> dict[str, str]:
        passed = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        own = {name: str(value) for name, value in self._settings.env.items()}
        return passed | {"GIT_CEILING_DIRECTORIES": str(self._home)} | own

    def _run(self, command: list[str], folder: Path) -> tuple[int, str]:
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        try:
            with process.supervised(command, cwd=folder, env=self._environment(), **pipes) as child:
                output, _ = process.communicate(child, None, self._settings.timeout)
        except subprocess.TimeoutExpired:
            message = f"{command[0]} did not finish in {self._settings.timeout} s"
            raise KcheckError(
                message, "A script may be waiting for a download. `cross.timeout` sets the limit."
            ) from None
        return child.returncode, output.decode(errors="replace")
