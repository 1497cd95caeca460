"""Running clang on one source, unless it has run on the same contents before."""

import contextlib
import hashlib
import json
import os
import re
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path

import msgspec

from ci_tools.cpp.lexer import Source
from ci_tools.cross.builds.copy import for_clang
from ci_tools.cross.builds.model import ClCommand, CrossBuild
from ci_tools.cross.output import ClangDiagnostic, Preprocessed, absolute, read_diagnostics, read_preprocessed
from ci_tools.cross.storage import digest
from ci_tools.cross.toolchain import knowledge
from ci_tools.cross.toolchain.arguments import ClOptions, clang_words
from ci_tools.cross.toolchain.clang import Toolchain
from ci_tools.cross.toolchain.headers import KEEP, RENAMED, is_prefix
from ci_tools.files import decode, with_lf, write_new
from ci_tools.msvc import missing_headers

NOT_FOUND = re.compile(r"'(.+)' file not found")

_HAS_INCLUDE = re.compile(r'__has_include\s*\(\s*[<"]([^>"]+)')
_TESTED_MACRO = re.compile(r"(?:def|defined)[ \t(]+(\w+)")
_OWN_FLAGS = ("#warnings", "deprecated-pragma", "implicit-function-declaration")  # that show what is hidden
_KEPT_VERSIONS = 4
_MOST_GENERATED = 200  # headers for one source


class Compiled(msgspec.Struct, array_like=True):
    files: list[str]  # all that was read, but for the system's headers
    diagnostics: list[ClangDiagnostic]
    words: list[str]  # clang's own, which `Compiler.preprocess` needs again
    sdk_headers: list[str] = []  # those of `sdk-headers` that were read
    failure: str = ""  # why the compiler did not finish
    contents: str = ""  # a digest of the files

    @property
    def missing_header(self) -> str:
        last = NOT_FOUND.match(self.diagnostics[-1].message) if self.diagnostics else None
        return last[1] if last else ""


class Compiler:
    """Its methods may be called from several threads."""

    def __init__(
        self,
        build: CrossBuild,
        toolchain: Toolchain,
        folder: Path,
        paths: Iterable[str],
        timeout: int,
        replaced: Mapping[str, bytes] | None = None,
    ) -> None:
        """Results are kept in `folder`. `replaced` has the project's files that are to be read with other contents."""
        self.build = build
        self.toolchain = toolchain
        self._folder = folder
        self._paths = paths
        self._timeout = timeout
        self._replaced = {f"{build.root}/{path}": for_clang(data) for path, data in (replaced or {}).items()}
        self._digests: dict[str, bytes] = {}
        self.text = cache(self._text)
        self.source = cache(lambda file: Source(self.text(file)))
        self.lines = cache(lambda file: self.text(file).split("\n"))
        folder.mkdir(exist_ok=True)

    def with_contents(self, replaced: Mapping[str, bytes]) -> "Compiler":
        return Compiler(self.build, self.toolchain, self._folder, self._paths, self._timeout, replaced)

    def file_of(self, path: str) -> str:
        return f"{self.build.root}/{path}"

    def line(self, file: str, number: int) -> str:
        lines = self.lines(file)
        return lines[number - 1] if 0 < number <= len(lines) else ""

    def compile(self, command: ClCommand) -> Compiled:
        record = self._folder / digest(self.toolchain.signature, command.path, command.words, command.directory)
        try:
            earlier = msgspec.msgpack.decode(record.read_bytes(), type=list[Compiled])
        except (OSError, msgspec.DecodeError):
            earlier = []
        for compiled in earlier:
            if compiled.contents == self._contents(compiled, command):
                return compiled
        started = time.time_ns()
        compiled = self._compile_anew(command)
        compiled.contents = self._contents(compiled, command)
        is_edited = any(self._is_newer(file, started) for file in compiled.files)
        if not compiled.failure and not is_edited:
            self._store(record, [compiled, *earlier][:_KEPT_VERSIONS])
        return compiled

    def preprocess(self, command: ClCommand, compiled: Compiled, files: Collection[str]) -> Preprocessed:
        record = self._folder / f"{digest(compiled.words, sorted(files))}.i"
        with contextlib.suppress(OSError, msgspec.DecodeError):
            contents, saved = msgspec.msgpack.decode(record.read_bytes(), type=tuple[str, Preprocessed])
            if contents == compiled.contents:
                return saved
        with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
            done = self._run([*compiled.words, "-E", "-dD", "-dI"], command, Path(scratch))
        preprocessed = read_preprocessed(os.fsdecode(done.stdout), command.directory, files)
        if done.returncode in (0, 1):
            self._store(record, (compiled.contents, preprocessed))
        return preprocessed

    def _compile_anew(self, command: ClCommand) -> Compiled:
        words = clang_words(ClOptions(list(command.words)), self.file_of(command.path), self.toolchain.words)
        stubs = self.toolchain.stubs()
        compiled = self._check([*words, *stubs], command)
        tried = {""}
        while compiled.missing_header not in tried and len(tried) < _MOST_GENERATED:
            tried.add(compiled.missing_header)
            if self.build.generate(compiled.missing_header, command):
                compiled = self._check([*words, *stubs], command)
        if not any(each.level != "warning" or each.flag in _OWN_FLAGS for each in compiled.diagnostics):
            return compiled
        return self._check_with_less_hidden(words, command, compiled)

    def _check_with_less_hidden(self, words: list[str], command: ClCommand, compiled: Compiled) -> Compiled:
        """The stubs of missing headers, and the macros that hide GCC's names, mislead code that asks for them."""
        asked = self.asked_for(compiled.files) & missing_headers.NAMES
        kept = [f"-D{KEEP}{name}" for name in self._names_to_keep(compiled)]
        if not kept and not asked:
            return compiled
        while True:
            compiled = self._check([*words, *kept, *self.toolchain.stubs(asked)], command)
            if compiled.missing_header not in asked or self.build.relative(compiled.diagnostics[-1].file):
                return compiled
            asked.remove(compiled.missing_header)  # a third-party header that was set up for the host needs it

    def asked_for(self, files: Iterable[str]) -> set[str]:
        """The headers that these files test with `__has_include`."""
        texts = map(self.text, files)
        return {name for text in texts if "__has_include" in text for name in _HAS_INCLUDE.findall(text)}

    def _names_to_keep(self, compiled: Compiled) -> list[str]:
        """The hidden names that code tests with `#ifdef`, or that are written in a header of somebody else's."""
        names = {name for file in compiled.files for name in _TESTED_MACRO.findall(self.text(file))}
        for diagnostic in compiled.diagnostics:
            places = [place for place in (diagnostic, *diagnostic.expansions) if not is_prefix(place.file)]
            if places and self.build.relative(places[-1].file) is None:
                names.update(re.findall(rf"{RENAMED}(\w+)", diagnostic.message))
        known = knowledge.differences()
        return sorted(names & {*known.absent_on(self.toolchain.arch), *known.keywords})

    def _check(self, words: list[str], command: ClCommand) -> Compiled:
        with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
            listing = Path(scratch, "headers")
            listing.touch()
            lists_headers = ["-Xclang", "-sys-header-deps", "-Xclang", "-header-include-file", "-Xclang", str(listing)]
            done = self._run([*words, "-fsyntax-only", *_warning_words(), *lists_headers], command, Path(scratch))
            names = dict.fromkeys(os.fsdecode(listing.read_bytes()).splitlines())
        own = (name.replace("\\\\", "/") for name in names if not self.toolchain.owns(name))
        files = dict.fromkeys([self.file_of(command.path), *(absolute(name, command.directory) for name in own)])
        output = done.stderr.decode(errors="replace")
        compiled = Compiled(list(files), read_diagnostics(output, command.directory), words)
        system = {name.rpartition("/")[2].lower() for name in names if self.toolchain.owns(name)}
        sdk = knowledge.differences().sdk_headers.items()
        compiled.sdk_headers = [header for header, parts in sdk if parts.split()[0] in system]
        has_errors = any(each.level != "warning" for each in compiled.diagnostics)
        if done.returncode not in (0, 1) or (done.returncode and not has_errors):
            compiled.failure = output.strip().partition("\n")[0] or f"it ended with the code {done.returncode}"
        return compiled

    def _run(self, words: list[str], command: ClCommand, scratch: Path) -> "subprocess.CompletedProcess[bytes]":
        if self._replaced:
            words = [*words, "-ivfsoverlay", self._write_overlay(scratch)]
        folder = command.directory if os.path.isdir(command.directory) else self.build.root
        try:
            return subprocess.run(
                words, cwd=folder, env={}, stdin=subprocess.DEVNULL, capture_output=True, timeout=self._timeout
            )
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(words, -1, b"", f"it took more than {self._timeout} s".encode())

    def _write_overlay(self, scratch: Path) -> str:
        files = []
        for index, (file, data) in enumerate(self._replaced.items()):
            (scratch / str(index)).write_bytes(data)
            files.append({"type": "file", "name": file, "external-contents": str(scratch / str(index))})
        overlay = {"version": 0, "use-external-names": "false", "roots": files}
        (scratch / "overlay.json").write_bytes(os.fsencode(json.dumps(overlay, ensure_ascii=False)))
        return str(scratch / "overlay.json")

    def _contents(self, compiled: Compiled, command: ClCommand) -> str:
        """A new file of the same name may hide a header, or be the one that was missing."""
        missing = compiled.missing_header
        namesakes = [self._by_name.get(os.path.basename(file)) for file in (*compiled.files, missing)]
        options = ClOptions(list(command.words)) if missing else None
        folders = [*options.includes, *options.external_includes] if options else []
        appeared = [os.path.exists(os.path.join(command.directory, folder, missing)) for folder in folders]
        return digest([self._digest(file) for file in compiled.files], namesakes, appeared)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in sorted({*self._paths, *(self.build.relative(file) or "" for file in self._replaced)}):
            by_name[path.rpartition("/")[2]].append(path)
        return dict(by_name)

    def _digest(self, file: str) -> bytes:
        if file not in self._digests:
            self._digests[file] = hashlib.sha256(self._read(file)).digest()[:12]
        return self._digests[file]

    def _is_newer(self, file: str, started: int) -> bool:
        with contextlib.suppress(OSError):
            return self.build.relative(file) is not None and started < os.stat(file).st_mtime_ns < time.time_ns()
        return False

    def _read(self, file: str) -> bytes:
        if file in self._replaced:
            return self._replaced[file]
        with contextlib.suppress(OSError), open(file, "rb") as opened:
            return opened.read()
        return b""

    def _text(self, file: str) -> str:
        with contextlib.suppress(UnicodeError):
            return with_lf(decode(self._read(file)))
        return ""

    def _store(self, record: Path, value: object) -> None:
        with contextlib.suppress(OSError, UnicodeEncodeError):
            write_new(record, msgspec.msgpack.encode(value))


@cache
def _warning_words() -> list[str]:
    known = knowledge.translations()
    flags = dict.fromkeys([*_OWN_FLAGS, *(each.flag for each in (*known.warnings, *known.extensions) if each.flag)])
    return [word for flag in flags for word in (f"-W{flag}", f"-Wno-error={flag}")]
