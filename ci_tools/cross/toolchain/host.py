"""The third-party headers and libraries of this machine, without its C library."""

import os
import sysconfig
from pathlib import Path

from ci_tools.cross.toolchain.headers import WINDOWS

_PREFIXES = ("/usr/local", "/opt/homebrew", "/opt/local", "/usr")
# The folders of zig's library that show which names belong to a C library, a kernel or a compiler.
_SYSTEM_HEADERS = ("libc/include/generic-glibc", "libc/include/generic-musl", "libc/include/any-linux-any", "include")
_MORE_SYSTEM_HEADERS = ("c++", "asm", "gnu", "clang", "a.out.h", "fpu_control.h", "ieee754.h", "crypt.h", "omp.h")
_SYSTEM_LIBRARIES = ("c", "m", "dl", "rt", "pthread", "util", "nsl", "resolv", "crypt", "anl", "atomic", "stdc++")
_MULTIARCH = sysconfig.get_config_var("MULTIARCH") or ""


def include_folders() -> list[str]:
    """Those that hold the host's C library, or that the compiler searches by itself."""
    return _existing("include", f"include/{_MULTIARCH}")


def library_folders() -> list[str]:
    return _existing("lib", "lib64", f"lib/{_MULTIARCH}")


def signature() -> list[tuple[str, int]]:
    """Changes when a package is installed or removed."""
    return [(folder, os.stat(folder).st_mtime_ns) for folder in (*include_folders(), *library_folders())]


def write(folder: Path, library: Path) -> None:
    """Make a prefix for CMake to search: links to the headers, and an empty `.lib` for each library."""
    system = {
        *_MORE_SYSTEM_HEADERS,
        *(name for each in (*_SYSTEM_HEADERS, WINDOWS) for name in os.listdir(library / each)),
    }
    system.discard("GL")
    entries = (entry for each in include_folders() for entry in Path(each).iterdir())
    _link_all(
        [entry for entry in entries if entry.name not in system and "-linux-" not in entry.name], folder / "include"
    )
    (folder / "lib").mkdir()
    for name in _library_names(library):
        (folder / "lib" / f"{name}.lib").touch()


def _link_all(entries: list[Path], folder: Path) -> None:
    """Folders of one name are merged, as Debian keeps a library's configuration apart from its other headers."""
    folder.mkdir(parents=True)
    by_name: dict[str, list[Path]] = {}
    for entry in entries:
        by_name.setdefault(entry.name, []).append(entry)
    for name, namesakes in by_name.items():
        if os.path.lexists(folder / name):  # macOS takes `Foo` and `foo` for one name
            continue
        if len(namesakes) > 1 and all(each.is_dir() for each in namesakes):
            _link_all([inner for each in namesakes for inner in each.iterdir()], folder / name)
        else:
            (folder / name).symlink_to(namesakes[0])


def _library_names(library: Path) -> set[str]:
    names = {"uuid", *(file.name.partition(".")[0].lower() for file in library.glob("libc/mingw/lib*/*.def*"))}
    for folder in library_folders():
        for file in os.listdir(folder):
            stem, suffix = os.path.splitext(file)
            if stem.startswith("lib") and suffix in (".so", ".a", ".dylib") and stem[3:] not in _SYSTEM_LIBRARIES:
                names.add(stem[3:])
    return names


def _existing(*names: str) -> list[str]:
    folders = (os.path.normpath(f"{prefix}/{name}") for prefix in _PREFIXES for name in names)
    return [folder for folder in dict.fromkeys(folders) if os.path.isdir(folder)]
