"""Whether any build script names a source, in any build system.

This asks much less than the model of the build, and so has an answer where that has none: lists that pass through
functions, Python scripts or Bazel. It may take a source for named that is not built, and not the reverse.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import translate
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from ci_tools.cmake.build import ProjectBuild
from ci_tools.cmake.configurations import Configurations
from ci_tools.cmake.discovery import build_systems, top_scripts
from ci_tools.cpp.words import words_in
from ci_tools.source.context import Context, fact, for_each, shared
from ci_tools.source.tree import SOURCES

_CMAKE = ("cmakelists.txt", ".cmake")
_SCRIPTS = (
    *_CMAKE,
    *("setup.py", "build.py", "makefile", ".mk", ".am", ".mak", "kbuild", "makevars", "sconstruct", "sconscript"),
    *("/build", "build.bazel", ".bzl", "buck", "targets", "meson.build", ".gn", ".gni", ".gyp", ".gypi", ".bp"),
    *(".vcxproj", ".pro", ".pri", "build.rs", "build.zig", ".lua", "wscript", ".podspec", "package.swift"),
)
_OTHER_HOLDERS = (".py", ".sh", ".bat", ".ps1", ".toml", ".yaml", ".yml", ".json", ".txt", ".cfg", ".in", ".list")
_HASH_COMMENT = r"#(?:(?s:\[\[.*?\]\])|(?<!\S#)(?![ \t]*(?:include|import)\b).*)"
_COMMENT = re.compile(rf"{_HASH_COMMENT}|^[ \t]*//.*", re.MULTILINE)
_ONLY_HASH_COMMENT = re.compile(_HASH_COMMENT)  # many times faster, since it starts with a fixed character
_SLASH_COMMENT = re.compile(r"\n[ \t]*//")
_ENDING = r"\.(?:c|cc|cpp|cxx|cu|hip|kps|mm?|sycl)\b"
_PATH_CHARACTER = r"[\w./*+${}-]"
_ANY_ENDING = r"\*\.c?\*|/\*\*?(?![*/])"  # `*.c*`, `*.*`, `src/*` or `src/**`
_NAMED_SOURCE = re.compile(rf"(?<!{_PATH_CHARACTER}){_PATH_CHARACTER}*?(?:{_ENDING}|{_ANY_ENDING})(?![\w.])")
_VARIABLE = re.compile(r"\$?\{[^{}]*\}")
_OWN_FOLDER = re.compile(r"^\$\{CMAKE_CURRENT_(?:SOURCE|LIST)_DIR\}/")
_LISTS_A_FOLDER = re.compile(r"\((?:(?<=\bwalk\()|(?<=\b(?:list|iter|scan)dir\())")  # `re` skips to a bracket quickly
_MOST_SCRIPTS_TO_FOLLOW = 40  # past this, running the CMake scripts takes longer than all other checks


class _Glob(NamedTuple):
    pattern: re.Pattern[str]
    is_followed: bool  # by the model of the build, which knows better what it matches


class _Scripts:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.paths = [path for path in context.tree.paths if _is_a_script(path)]
        self._by_name: dict[str, list[tuple[str, str]]] = defaultdict(list)  # each path as written, and its script
        self._globs: list[_Glob] = []
        patterns: dict[tuple[str, bool], None] = {}
        followed = top_scripts(context)
        for script, named in zip(self.paths, for_each(context, _sources_named_in, self.paths), strict=True):
            for written in named:
                if "*" in written:
                    patterns[written, script in followed or _is_included_module(script)] = None
                else:
                    self._by_name[posixpath.basename(written)].append((written, script))
        for is_followed in (False, True):
            if same := [translate(pattern) for pattern, kind in patterns if kind == is_followed]:
                self._globs.append(_Glob(re.compile("|".join(same)), is_followed))

    def names(self, path: str) -> bool:
        if self.naming(path):
            return True
        globs = [glob for glob in self._globs if glob.pattern.match(f"/{path}")]
        if globs and not (self._is_small and all(glob.is_followed for glob in globs)):
            return True
        is_listed = _build(self._context).is_listed(path) if self._is_small else None
        if is_listed is None:
            is_listed = bool(globs) or _stem(path) in _bare_words(self._context)
        return is_listed or _is_named_elsewhere(self._context, path)

    def naming(self, path: str) -> set[str]:
        """The scripts that name a source without a glob."""
        same_name = self._by_name.get(posixpath.basename(path), ())
        return {script for written, script in same_name if f"/{path}".endswith(f"/{written}")}

    @cached_property
    def _is_small(self) -> bool:
        return sum(path.lower().endswith(_CMAKE) for path in self.paths) <= _MOST_SCRIPTS_TO_FOLLOW


@shared
def _scripts(context: Context) -> _Scripts:
    return _Scripts(context)


@shared
def _build(context: Context) -> ProjectBuild:
    return ProjectBuild(context, Configurations(is_thorough=True))


@shared
def _bare_words(context: Context) -> set[str]:
    """A function or a rule of the build may add the ending to a name."""
    texts = (_NAMED_SOURCE.sub("", _code(context, script)) for script in _scripts(context).paths)
    return {word for text in texts for word in words_in(text)}


@fact
def is_named_by_a_script(context: Context, path: str) -> bool:
    """True too in a tree with no build script."""
    return not build_systems(context) or _scripts(context).names(path)


def scripts_naming(context: Context, path: str) -> set[str]:
    """The build scripts that name a source without a glob."""
    return _scripts(context).naming(path)


def _is_a_script(path: str) -> bool:
    if path.endswith(".py") and posixpath.basename(path).startswith("setup_"):
        return True  # such as `setup_rocm.py`
    return f"/{path}".lower().endswith(_SCRIPTS)


def _is_included_module(script: str) -> bool:
    """The model of the build does not run the modules of `find_package`."""
    return script.endswith(".cmake") and not posixpath.basename(script).startswith("Find")


def _code(context: Context, script: str) -> str:
    text = context.tree.text(script)
    return (_COMMENT if _SLASH_COMMENT.search(f"\n{text}") else _ONLY_HASH_COMMENT).sub("", text)


def _stem(path: str) -> str:
    return posixpath.basename(path).rpartition(".")[0]


@fact
def _sources_named_in(context: Context, script: str) -> list[str]:
    """The ends of paths, and globs over whole paths that start with a slash. In a glob, `*` spans folders."""
    code, folder = _code(context, script), posixpath.dirname(script)
    found = {
        each for written in _NAMED_SOURCE.findall(_words_with_dot_or_star(code)) for each in _meanings(script, written)
    }
    if "aux_source_directory" in code.lower() or _LISTS_A_FOLDER.search(code):
        found.add(posixpath.join("/", "" if script.endswith(".cmake") else folder, "*"))
    return sorted(found)


def _words_with_dot_or_star(code: str) -> str:
    """No other word can name a source, and `_NAMED_SOURCE` is slow."""
    return " ".join([word for word in code.split() if "." in word or "*" in word])


def _meanings(script: str, written: str) -> Iterator[str]:
    path = _VARIABLE.sub("\0", _OWN_FOLDER.sub("", written)).replace("**/", "*")
    known_end, is_whole = _known_end(path)
    name = posixpath.basename(known_end)
    if "*" not in known_end and "\0" not in name:
        yield known_end
    elif "*" in known_end or name.partition(".")[0].strip("\0"):  # `${name}.cc` is covered by the bare words
        start = _glob_start(script, written) if is_whole else "/*"
        yield start + known_end.replace("\0", "*")


def _known_end(path: str) -> tuple[str, bool]:
    """What follows the last folder that is not known, and whether that is the whole path. NUL marks a variable."""
    *folders, name = path.split("/")
    known = list(takewhile(lambda part: "\0" not in part and part not in ("", ".."), reversed(folders)))
    return "/".join([*(part for part in reversed(known) if part != "."), name]), len(known) == len(folders)


def _glob_start(script: str, written: str) -> str:
    """Where a script's relative glob starts. A module that other scripts include may be run in any folder."""
    folder = "" if script.endswith((".cmake", ".bzl")) else posixpath.dirname(script)
    is_local = posixpath.basename(script) == "CMakeLists.txt" or (folder and _OWN_FOLDER.match(written))
    return posixpath.join("/", folder, "" if is_local else "*")


def _is_named_elsewhere(context: Context, path: str) -> bool:
    """Whether a source includes it, or some other script has its name, as one that compiles it at run time does."""
    name = posixpath.basename(path)
    namesakes = sum(each.endswith(f"/{name}") for each in context.tree.files())
    for holder in context.tree.search(re.escape(name), (*SOURCES, *_OTHER_HOLDERS)):
        if holder == path or (namesakes > 1 and _is_a_script(holder)):
            continue
        start = r"(?m)^[ \t]*#[ \t]*(?:include|import).*" if holder.lower().endswith(SOURCES) else ""
        end = r"[\"']" if holder.endswith(".py") else r"(?!\w)"  # not in a docstring
        if re.search(rf"{start}(?<![\w-]){re.escape(name)}{end}", _code(context, holder)):
            return True
    return False
