"""Writing the headers through which clang, MinGW and libc++ look like MSVC and its libraries.

Each system header gets a wrapper. It includes `enter.h`, which brings back GCC's macros, then the real header, then
`leave.h`, which takes them away again together with what MinGW has and MSVC lacks.
"""

import fnmatch
import json
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from ci_tools.cross.toolchain import vectors
from ci_tools.cross.toolchain.knowledge import Differences, differences
from ci_tools.msvc import missing_headers

RENAMED = "__kcheck_"  # starts the name under which something is hidden
KEEP = "__KCHECK_KEEP_"  # starts a macro that stops one name from being hidden
KEYWORD_MARK = "__KCHECK_KEYWORD_"
MISSING_MARK = "kcheck-missing-header"
WRONG_INCLUDE_MARK = "kcheck-wrong-include"
VECTORS = "__kcheck/vectors"
NOT_GNU = "__kcheck/not-gnu"  # options that come before the project's, which may define the same macros again
PREFIX = "__kcheck/prefix.h"
WINDOWS = "libc/include/any-windows-any"

_COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|//[^\n]*|"[^"\n]*"', re.DOTALL)
_DEFINED = re.compile(r"(?m)^[ \t]*#[ \t]*define[ \t]+([A-Za-z]\w+)")
_LIBCXX_EXTRAS = ("__", "ext/", "experimental/")


def write_shared(folder: Path, library: Path) -> None:
    """What all architectures use. `library` is zig's."""
    known = differences()
    own = {name: text for names, text in known.headers.items() for name in names.split()}
    windows = [name for name in _files(library / WINDOWS) if name not in missing_headers.NAMES]
    for name in windows:
        _made(folder / "windows" / name).symlink_to(library / WINDOWS / name)
    of_clang = [name for name in _files(library / "include") if "/" not in name and not name.startswith("__")]
    of_libcxx = [name for name in _files(library / "libcxx/include") if not name.startswith(_LIBCXX_EXTRAS)]
    for name in {*windows, *of_clang, *of_libcxx, *own}:
        text = own.get(name) or _wrapper(name, known)
        _made(folder / ("c" if "." in name else "c++") / name).write_text(text + "\n")
    for name in missing_headers.NAMES:
        for place in (folder / "missing", folder / "missing-alone" / name):
            _made(place / name).write_text(_complaint(name) + "\n")
    for edit in known.libcxx_edits:
        for name in edit.headers.split():
            text = (library / "libcxx/include" / name).read_text("utf-8")
            _made(folder / "libcxx" / name).write_text(re.sub(edit.pattern, edit.replacement, text), "utf-8")
    _write_names(folder, library, known)


def _write_names(folder: Path, library: Path, known: Differences) -> None:
    runtime = words_of(library / WINDOWS, known.runtime_headers) - set(known.basic_sdk_names.split())
    sockets = words_of(library / WINDOWS, known.socket_headers)
    posix = words_of(library / "libc/include/generic-musl", "*.h sys/*.h arpa/*.h netinet/*.h bits/*.h")
    posix |= words_of(library / "libc/include/x86_64-linux-musl", "bits/s[it]*.h bits/alltypes.h bits/fcntl.h")
    posix = {word for word in posix - runtime - sockets if not word.startswith("_")}
    hidden = {*known.mingw_names.split(), *known.mingw_macros.split(), "ssize_t", "pid_t", "PATH_MAX"}
    atomics = {word for word in words_of(library / "include", "stdatomic.h") if word.startswith("atomic_")}
    (folder / "posix-names").write_text("\n".join(sorted(posix | hidden | atomics)))
    texts = (file.read_text("latin-1") for file in _matching(library / WINDOWS, known.sdk_macro_headers))
    macros = {name for text in texts for name in _DEFINED.findall(text)}
    (folder / "sdk-macros").write_text("\n".join(sorted(macros - runtime | {"min", "max"})))
    (folder / "runtime-names").write_text("\n".join(sorted(runtime - hidden)))


def write_architecture(folder: Path, arch: str, zig: Path) -> None:
    known = differences()
    triple = known.architectures[arch].triple
    for_gnu, for_msvc = (_predefined(zig, f"{triple}-pc-windows-{system}") for system in ("gnu", "msvc"))
    globs = known.gnu_macros.split()
    gnu = {
        name: value
        for name, value in for_gnu.items()
        if name not in for_msvc or any(fnmatch.fnmatchcase(name, glob) for glob in globs)
    }
    del gnu["__STRICT_ANSI__"], gnu["__declspec"]
    gnu |= {name: for_msvc[name] for name in gnu if name in for_msvc}
    in_system = gnu | known.system_macros | {name: RENAMED + name for name in known.mingw_names.split()}
    undefined = [*known.msvc_macros.split(), *known.mingw_macros.split(), *known.keyword_macros.split()]
    undefined += [*known.absent_on(arch), *known.keywords]
    swapped = [*in_system, *undefined, "__cplusplus"]
    _write(folder / NOT_GNU, [f"-U{name}" for name in gnu])
    _write(folder / PREFIX, _prefix(known, arch))
    _write(folder / "__kcheck/enter.h", _enter(known, swapped, in_system))
    _write(folder / "__kcheck/leave.h", _leave(known, swapped))
    for name in known.architectures[arch].missing_headers.split():
        _write(folder / name, [_complaint(name)])
    for file in _matching(zig.parent / "lib/include", known.architectures[arch].vector_headers):
        if text := vectors.with_unions(file.read_text("utf-8"), known.vector_members):
            _made(folder / VECTORS / file.name).write_text(text, "utf-8")


def any_case(folder: Path, names: Iterable[str]) -> str:
    """An overlay for clang, in which these files of a folder are found in any letter case, as on Windows."""
    files = [{"type": "file", "name": name, "external-contents": str(folder / name)} for name in names]
    root = {"type": "directory", "name": str(folder), "contents": files}
    return json.dumps({"version": 0, "case-sensitive": "false", "redirecting-with": "fallback", "roots": [root]})


def is_prefix(file: str) -> bool:
    """Whether this is the header that comes before each source, and hides GCC's names."""
    return file.endswith(PREFIX)


def _prefix(known: Differences, arch: str) -> list[str]:
    lines = ["#pragma clang system_header"]
    lines += [f"#undef {name}" for name in (*known.undefined.split(), *known.architectures[arch].undefined.split())]
    lines += [f"#define _LIBCPP_{setting.replace('=', ' ')}" for setting in known.libcxx_settings.split()]
    lines += [f"#define {name} {value}" for name, value in known.defined.items()]
    for name in known.gnu_operators.split():
        lines += [f'#pragma push_macro("{name}")', f"#undef {name}"]
    for name in known.absent_on(arch):
        lines += _unless_kept(name, f"#define {name} {RENAMED}{name}")
    lines += _marked(known.gnu_keywords)
    lines += ["#ifdef __KCHECK_OLD_CPLUSPLUS", "#undef __cplusplus", "#define __cplusplus 199711L", "#endif"]
    lines += ["#ifdef __KCHECK_OLD_C", *_marked(known.c11_keywords)]
    lines += ['#pragma push_macro("__STDC_VERSION__")', "#undef __STDC_VERSION__", "#endif"]
    return [*lines, vectors.ANY_ARGUMENTS]


def _marked(keywords: Iterable[str]) -> list[str]:
    """A keyword keeps its meaning. Each use also expands an empty macro, which clang reports as deprecated."""
    lines = []
    for name in keywords:
        mark = KEYWORD_MARK + name
        lines += _unless_kept(
            name, f"#define {mark}", f"#define {name} {mark} {name}", f"#pragma clang deprecated({mark})"
        )
    return lines


def _unless_kept(name: str, *lines: str) -> list[str]:
    """The command line may define a replacement."""
    return [f"#if !defined({KEEP}{name}) && !defined({name})", *lines, "#endif"]


def _enter(known: Differences, swapped: list[str], in_system: dict[str, str]) -> list[str]:
    lines = ["#define __KCHECK_IN_SYSTEM"]
    for name in swapped:
        lines += [f'#pragma push_macro("{name}")', f"#undef {name}"]
    lines += [f"#define {name} {value}" for name, value in in_system.items()]
    lines += ["#ifdef _MSVC_LANG", "#define __cplusplus _MSVC_LANG", "#endif"]
    lines += ["#ifdef __KCHECK_OLD_C", *_restore("__STDC_VERSION__"), "#endif"]
    for name in known.gnu_operators.split():
        lines += [f"#ifdef {name}", f"#define __KCHECK_OWN_{name}", "#endif", *_restore(name)]
    return [*lines, "#include <_mingw.h>", "#include <sal.h>"]  # each of MSVC's headers brings in its annotations


def _restore(name: str) -> list[str]:
    return [f'#pragma pop_macro("{name}")', f'#pragma push_macro("{name}")']


def _leave(known: Differences, swapped: list[str]) -> list[str]:
    lines = ["#undef __KCHECK_IN_SYSTEM", *(f'#pragma pop_macro("{name}")' for name in swapped)]
    lines += ["#ifdef __KCHECK_OLD_C", "#undef __STDC_VERSION__", "#endif"]
    for name in known.gnu_operators.split():
        lines += [f"#undef {name}", f"#ifdef __KCHECK_OWN_{name}", f"#define {name}(...) 0", "#endif"]
    return [*lines, known.after_each]


def _wrapper(name: str, known: Differences) -> str:
    real = f"#include_next <{name}>"
    outermost = ["#include <__kcheck/enter.h>", real, "#include <__kcheck/leave.h>"]
    outermost += [text for names, text in known.additions.items() if name in names.split()]
    if name in missing_headers.NAMES:  # clang's own, which system headers need
        outermost.insert(0, _complaint(name))
    for index, wrong in enumerate(known.wrong_includes):
        if name in wrong.headers.split():
            outermost[:0] = [f"#if {wrong.when}", f"#warning {WRONG_INCLUDE_MARK} {index} {name}", "#endif"]
    condition = "#else"
    if "." not in name or name in known.read_once.split():
        guard = "__KCHECK_READ_" + re.sub(r"\W", "_", name)
        condition = f"#elif !defined({guard})\n#define {guard}"
    return "\n".join(["#ifdef __KCHECK_IN_SYSTEM", real, condition, *outermost, "#endif"])


def _complaint(name: str) -> str:
    """A warning, so that clang goes on, and so that third-party headers that were set up for the host can be read."""
    return f"#warning {MISSING_MARK} {name}"


def _predefined(zig: Path, target: str) -> dict[str, str]:
    command = [str(zig), "clang", "-target", target, "-fms-extensions", "-std=c++17", "-xc++", "-dM", "-E", "-"]
    text = subprocess.run(command, input="", capture_output=True, text=True, check=True).stdout
    return dict(re.findall(r"(?m)^#define (\w+) (.*)", text))


def _files(folder: Path) -> list[str]:
    return [file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()]


def words_of(folder: Path, globs: str) -> set[str]:
    words: set[str] = set()
    for file in _matching(folder, globs):
        words.update(re.findall(r"\b[A-Za-z_]\w+", _COMMENT_OR_STRING.sub(" ", file.read_text("latin-1"))))
    return words


def _matching(folder: Path, globs: str) -> list[Path]:
    return [file for glob in globs.split() for file in folder.glob(glob)]


def _write(file: Path, lines: list[str]) -> None:
    _made(file).write_text("\n".join(lines) + "\n")


def _made(file: Path) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    return file
