"""The compiler from the `ziglang` package, with the headers that make it stand in for MSVC."""

import importlib.util
import os
import sys
import zlib
from collections.abc import Set
from functools import cached_property
from pathlib import Path

from ci_tools import __version__
from ci_tools.cross.storage import Storage, digest
from ci_tools.cross.toolchain import headers, host, knowledge
from ci_tools.errors import KcheckError
from ci_tools.files import write_new
from ci_tools.msvc import missing_headers

ZIGLANG_VERSION = "0.17.1"  # as in pyproject.toml: the headers and the wording of diagnostics belong to one version

_INSTALL = "In your clone of kcheck, run `pip install '.[cross]'`."
_FLAGS = (
    *("-nostdinc", "-fms-extensions", "-fms-compatibility", "-fcxx-exceptions", "-fexceptions", "-ferror-limit=0"),
    *("-Wno-everything", "-fno-spell-checking", "-fno-caret-diagnostics", "-fno-color-diagnostics"),
    *("-fmacro-backtrace-limit=0", "-Xclang", "-fno-diagnostics-use-presumed-location", "-fbracket-depth=1024"),
    "-ftemplate-backtrace-limit=0",
)
# CMake's checks must fail where MSVC's compiler or linker would.
_CHECK_FLAGS = (
    "-Werror=#warnings",
    "-Werror=implicit-function-declaration",
    "-Werror=deprecated-pragma",
    "-Werror=vla",
    "-W#pragma-messages",
)


class Toolchain:
    def __init__(self, storage: Storage, arch: str) -> None:
        self.arch = arch
        self.zig = _find_zig()
        self.library = self.zig.parent / "lib"
        own = sorted([*Path(__file__).parents[1].rglob("*.py"), *knowledge.FOLDER.rglob("*.*")])
        version = digest(__version__, str(self.zig), [zlib.crc32(file.read_bytes()) for file in own])
        self.shared = storage.made(f"headers-{version}", self._write_shared)
        self._own = storage.made(f"{arch}-{version}", lambda folder: headers.write_architecture(folder, arch, self.zig))
        self.host = storage.made(f"host-{digest(version, host.signature())}", self._write_host)
        self.signature = digest(str(self._own), str(self.host), sys.executable)

    @cached_property
    def words(self) -> dict[str, list[str]]:
        """The parts of clang's command line that no project changes, and what else the stand-in for `cl` needs."""
        known = knowledge.differences()
        target = f"--target={known.architectures[self.arch].triple}-pc-windows-msvc{known.version}"
        start = [str(self.zig), "clang", target, *_FLAGS, f"@{self._own / headers.NOT_GNU}"]
        start += ["-include", str(self._own / headers.PREFIX)]
        wrappers = [self._own, self.shared / "c"]
        below = [self._own / headers.VECTORS, self.library / "include", self.shared / "windows", self.host / "include"]
        libcxx = [self.shared / "c++", self.shared / "libcxx", self.library / "libcxx/include"]
        return {
            "start": [*start, "-ivfsoverlay", str(self._overlay)],
            "c": [f"-isystem{folder}" for folder in (*wrappers, *below)],
            "c++": [f"-isystem{folder}" for folder in (*wrappers, *libcxx, *below)],
            "checks": list(_CHECK_FLAGS),
            "host folders": host.include_folders(),
            "posix names": [str(self.shared / "posix-names")],
            "libraries": [str(self.host / "lib")],
            "answers": [str(self.host / "answers")],  # of CMake's checks, which may read the host's headers
            "version": [known.version],
        }

    @cached_property
    def posix_names(self) -> frozenset[str]:
        """What POSIX systems declare and MSVC's libraries do not."""
        return frozenset((self.shared / "posix-names").read_text().split())

    @cached_property
    def runtime_names(self) -> frozenset[str]:
        return frozenset((self.shared / "runtime-names").read_text().split())

    @cached_property
    def sdk_macros(self) -> frozenset[str]:
        """Those of `windows.h` that a project may take for free names."""
        return frozenset((self.shared / "sdk-macros").read_text().split())

    @cached_property
    def sdk_names(self) -> dict[str, set[str]]:
        """The words in each of `sdk-headers`."""
        folder = self.library / headers.WINDOWS
        return {name: headers.words_of(folder, parts) for name, parts in knowledge.differences().sdk_headers.items()}

    def is_of_windows(self, file: str) -> bool:
        """Whether a file is a header of the Windows API or of the C runtime."""
        return file.startswith(f"{self.shared}/windows/")

    def stubs(self, left_out: Set[str] = frozenset()) -> list[str]:
        """Options that put a stub in the place of each POSIX header, so that the compiler goes on after it."""
        if not left_out:
            return [f"-isystem{self.shared / 'missing'}"]
        return [f"-isystem{self.shared / 'missing-alone' / name}" for name in sorted(missing_headers.NAMES - left_out)]

    def owns(self, file: str) -> bool:
        """Whether a file is one of the system's headers."""
        return file.startswith(self._folders)

    @cached_property
    def _folders(self) -> tuple[str, ...]:
        return tuple(f"{folder}/" for folder in (self.shared, self._own, self.library))

    @cached_property
    def _overlay(self) -> Path:
        file = self.shared / "any-case.json"
        if not file.exists():
            folder = self.shared / "c"
            write_new(file, headers.any_case(folder, sorted(os.listdir(folder))).encode())
        return file

    def _write_shared(self, folder: Path) -> None:
        headers.write_shared(folder, self.library)

    def _write_host(self, folder: Path) -> None:
        host.write(folder, self.library)
        (folder / "answers").mkdir()


def _find_zig() -> Path:
    if sys.platform == "win32":
        raise KcheckError("`kcheck cross` runs on Linux and macOS", "On Windows, run `kcheck build`, or use WSL.")
    spec = importlib.util.find_spec("ziglang")
    if not spec or not spec.origin:
        raise KcheckError("`kcheck cross` needs the package ziglang, which holds its compiler", _INSTALL)
    folder = Path(spec.origin).resolve().parent
    installed = [each.name for each in Path(spec.origin).parent.parent.glob("ziglang-*.dist-info")]
    if installed and f"ziglang-{ZIGLANG_VERSION}.dist-info" not in installed:
        found = installed[0].removeprefix("ziglang-").removesuffix(".dist-info")
        raise KcheckError(f"`kcheck cross` needs ziglang {ZIGLANG_VERSION}, and {found} is installed", _INSTALL)
    return folder / "zig"
