"""A project's files, read so that cached facts know what they depend on."""

import contextlib
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from typing import Literal

from ci_tools.files import BOMS, READ_BINARY, decode, with_lf
from ci_tools.findings import Unverified
from ci_tools.globs import matcher, may_match_below
from ci_tools.source.listing import HEADERS, SOURCES, UNITS, Unread, ignored_files
from ci_tools.source.memo import Memo
from ci_tools.source.search import searcher, searcher_for_each
from ci_tools.source.versions import Versions

__all__ = ["HEADERS", "SOURCES", "UNITS", "Tree"]

MAX_FILE_BYTES = 32 << 20

# Inputs of facts, besides files.
LISTING = "<listing>"
IGNORED = "<ignored>"
ANY_FILE = "<any file>"
SEARCH = "search\0"
SEARCH_EACH = "search each\0"

_LARGEST_CODE_BYTES = 400 << 10  # a larger file in Git LFS is generated data
_KEPT_BYTES = 640 << 20  # of files, in each process. Past it, every search reads the others again
_MOST_RECENT_TEXTS = 64
_HEAD_BYTES = 4096
_LFS_START = b"version https://git-lfs.github.com/spec/"
_MOST_STRAY_NULS = 3  # in the head of a text file; compilers skip them with a warning


def _is_binary(data: bytes) -> bool:
    return data.find(0, 0, _HEAD_BYTES) >= 0 and data.count(0, 0, _HEAD_BYTES) > _MOST_STRAY_NULS


def _names_in(file: str, names: Collection[str]) -> set[str]:
    with contextlib.suppress(OSError), open(file, "rb") as opened:
        data = opened.read(MAX_FILE_BYTES)
        candidates = [name for name in names if name.encode(errors="replace") in data]
        return {name for name in candidates if re.search(rf"\b{re.escape(name)}\b", data.decode("latin-1"))}
    return set()


class Tree:
    def __init__(
        self,
        root: Path,
        paths: list[str],
        memo: Memo | None = None,
        *,
        overlay: Mapping[str, bytes] | None = None,
        outside: Sequence[str] = (),
        unread: Sequence[Unread] = (),
        ignored: Sequence[str] = (),
        data: tuple[str, ...] = (),
        versions: Versions | None = None,
    ) -> None:
        """`overlay` holds files whose content is not that on disk, `outside` the sources of consumers, `unread` and
        `ignored` what the listing left out, and `data` globs of files that no search looks at.
        """
        self.root = root
        self._prefix = os.path.join(root, "")
        self.memo = memo or Memo()
        self.versions = versions or Versions(root, is_kept=False)
        self._paths = paths
        self._outside = outside
        self._unread = unread
        self._ignored = ignored
        self._is_data = matcher(data)
        self._overlay = overlay or {}
        self._kept: dict[str, bytes] = {}
        self._kept_searchable: dict[str, bytes] = {}  # those that a search can take as they are
        self._recent_texts: dict[str, str] = {}
        self._room = _KEPT_BYTES
        self._read_once: set[str] = set()
        self.will_read_again = False  # if so, a file is kept from its first reading on, as a header always is
        self._by_suffixes: dict[tuple[str, ...], list[str]] = {}
        self._searched_by_suffixes: dict[tuple[str, ...], list[str]] = {}

    @property
    def paths(self) -> list[str]:
        """Every file: sorted, relative to the root, with forward slashes."""
        self.memo.current.needs[LISTING] = None
        return self._paths

    @property
    def outside(self) -> Sequence[str]:
        """The sources of `--consumer` projects. They can be read, and are in no other list."""
        self.memo.current.needs[LISTING] = None
        return self._outside

    @property
    def ignored(self) -> Sequence[str]:
        """Files and folders that are on disk and are no part of the project, such as a build."""
        self.memo.current.needs[IGNORED] = None
        return self._ignored

    def ignored_files(self) -> list[str]:
        """The files that git ignores, outside builds and environments."""
        return ignored_files(self.root, self.ignored, self.watch)

    def __contains__(self, path: str) -> bool:
        self.memo.current.needs[LISTING] = None
        return path in self._path_set

    def files(self, suffixes: tuple[str, ...] = SOURCES) -> list[str]:
        """The paths with one of these lower-case endings, in any letter case."""
        self.memo.current.needs[LISTING] = None
        return self._ending(suffixes)

    def code_files(self) -> list[str]:
        """The sources, less those that the configuration says hold only data."""
        self.memo.current.needs[LISTING] = None
        return self._searched(SOURCES)

    def unread(self, globs: tuple[str, ...] = ("**",)) -> list[Unread]:
        """The parts of the project that are not in `paths`, and may hold a file that matches one of `globs`.

        Only if there are none does a file's absence from `paths` prove that the project lacks it.
        """
        self.memo.current.needs[LISTING] = None
        matches = matcher(globs)
        return [
            part
            for part in self._unread
            if matches(part.path) or (part.is_folder and any(may_match_below(glob, part.path) for glob in globs))
        ]

    def raw(self, path: str) -> bytes:
        """A file's bytes. One that cannot be read is empty, and is listed as unverified."""
        self.memo.current.needs[path] = None
        return self._read(path)

    def text(self, path: str) -> str:
        """A file's text, with LF line ends."""
        self.memo.current.needs[path] = None
        if text := self._recent_texts.get(path):  # one that cannot be read is empty, and is listed each time
            return text
        if len(self._recent_texts) >= _MOST_RECENT_TEXTS:
            self._recent_texts.clear()
        text = self._recent_texts[path] = with_lf(self._decode(path, self._read(path)))
        return text

    def watch(self, file: Path) -> None:
        """Make the fact being computed depend on a file or folder that it reads by itself, which may be anywhere."""
        key = str(file)
        with contextlib.suppress(ValueError):  # on another drive
            key = os.path.relpath(file, self.root).replace(os.sep, "/")
        self.memo.current.needs[key] = None
        self.versions.look_at(key)

    def search(self, patterns: str | Iterable[str], suffixes: tuple[str, ...] = SOURCES) -> list[str]:
        """The files that match a regular expression, or any of several, comments and all.

        This is how a rule chooses the few files that it needs to lex. Patterns see bytes and the file's own line
        ends, and cannot use look-around.
        """
        wanted = [patterns] if isinstance(patterns, str) else sorted(patterns)
        if not wanted:
            return []
        key = SEARCH + "\0".join([" ".join(suffixes), *wanted])
        found: list[str] = self.memo.get(key, list[str], self._search, key, wanted, suffixes)
        return found

    def search_each(self, patterns: Iterable[str], suffixes: tuple[str, ...] = SOURCES) -> dict[str, list[str]]:
        """As `search`, with the patterns that each file matches."""
        wanted = sorted(patterns)
        if not wanted:
            return {}
        key = SEARCH_EACH + "\0".join([" ".join(suffixes), *wanted])
        found: dict[str, list[str]] = self.memo.get(key, dict[str, list[str]], self._search_each, key, wanted, suffixes)
        return found

    def named_aside(self, names: Collection[str]) -> set[str]:
        """Those of `names` that a source in a submodule or behind a link holds."""
        self.memo.current.needs[LISTING] = None
        if self.is_sparse:
            return set(names)
        found: set[str] = set()
        failures: list[OSError] = []
        for part in self._unread:
            for file in self._sources_below(self.root / part.path, failures):
                found |= _names_in(file, names)
        return set(names) if any(isinstance(failure, PermissionError) for failure in failures) else found

    def _sources_below(self, start: Path, failures: list[OSError]) -> list[str]:
        """They are watched, and so are their folders, in which a file may come or go."""
        self.watch(start)
        paths = [str(start)]
        for folder, folders, names in os.walk(start, onerror=failures.append):
            for name in folders:
                self.watch(Path(folder, name))
            paths += [os.path.join(folder, name) for name in names]
        sources = [path for path in paths if path.lower().endswith(SOURCES) and os.path.lexists(path)]
        for path in sources:
            self.watch(Path(path))
        return list(filter(os.path.isfile, sources))

    def has_missed_a_file(self) -> bool:
        """Whether the fact being computed may need a source that could not be read, or is not checked out."""
        self.memo.current.needs[LISTING] = None
        return self.is_sparse or any(item.unread == "code" for item in self.memo.current.unverified)

    def repeat_search(self, key: str) -> None:
        _, suffixes, *patterns = key.split("\0")
        search = self.search_each if key.startswith(SEARCH_EACH) else self.search
        search(patterns, tuple(suffixes.split(" ")))

    def _search(self, key: str, patterns: list[str], suffixes: tuple[str, ...]) -> list[str]:
        before = self.memo.previous(key, list[str])
        found = [path for path in before or () if path not in self.memo.changed]
        if paths := self._to_search(suffixes, only_changed=before is not None):
            matches, searchable = searcher(patterns, len(paths)), self._kept_searchable
            found += [path for path in paths if matches(searchable.get(path) or self._searchable(path))]
        return sorted(found)

    def _search_each(self, key: str, patterns: list[str], suffixes: tuple[str, ...]) -> dict[str, list[str]]:
        before = self.memo.previous(key, dict[str, list[str]])
        found = {path: before[path] for path in before or () if path not in self.memo.changed}
        if paths := self._to_search(suffixes, only_changed=before is not None):
            matches, searchable = searcher_for_each(patterns, len(paths)), self._kept_searchable
            found |= {path: hits for path in paths if (hits := matches(searchable.get(path) or self._searchable(path)))}
        return dict(sorted(found.items()))

    def _to_search(self, suffixes: tuple[str, ...], *, only_changed: bool) -> list[str]:
        self.memo.current.needs[ANY_FILE] = None
        if not only_changed:
            return self._searched(suffixes)
        paths = [path for path in self.memo.changed & self._path_set if path.lower().endswith(suffixes)]
        return list(filterfalse(self._is_data, paths))

    def _searchable(self, path: str) -> bytes:
        data = self._read(path)
        if data.startswith((*BOMS, _LFS_START)) or _is_binary(data):
            return self._decode(path, data).encode(errors="surrogateescape")
        if path in self._kept:
            self._kept_searchable[path] = data
        return data

    def _decode(self, path: str, data: bytes) -> str:
        if data.startswith(_LFS_START):
            size = re.search(rb"\nsize (\d{1,20})", data)
            is_data = size and int(size[1]) > _LARGEST_CODE_BYTES
            self._give_up(path, "it is a Git LFS pointer; run `git lfs pull`", "data" if is_data else "code")
            return ""
        try:
            text = decode(data)
        except UnicodeDecodeError as error:
            self._give_up(path, f"not valid {error.encoding}", "code")
            return ""
        if text.find("\0", 0, _HEAD_BYTES) < 0 or text.count("\0", 0, _HEAD_BYTES) <= _MOST_STRAY_NULS:
            return text
        if "\n\0" in text or "\0\n" in text:
            self._give_up(path, "it has NUL bytes, as UTF-16 with no BOM does; save it as UTF-8", "code")
        else:
            self._give_up(path, "it has NUL bytes, so it is not UTF-8 text", "data")
        return ""

    def _read(self, path: str) -> bytes:
        if path in self._kept:
            return self._kept[path]
        if path in self._overlay:
            return self._overlay[path]
        try:
            file = os.open(self._prefix + path, READ_BINARY)  # `open` takes half as long again for a small file
            try:
                status = os.fstat(file)
                if status.st_size > MAX_FILE_BYTES:
                    self.versions.look_at(path)
                    return self._give_up(path, f"larger than the limit of {MAX_FILE_BYTES >> 20} MB", "data")
                data = os.read(file, status.st_size)
                while len(data) < status.st_size and (more := os.read(file, status.st_size)):
                    data += more
            finally:
                os.close(file)
        except OSError as error:
            self.versions.note_unreadable(path)
            return self._give_up(path, error.strerror or str(error), "code")
        self.versions.note_read(path, status, data)
        if not (self.will_read_again or path.endswith(HEADERS) or path in self._read_once):
            self._read_once.add(path)  # a run with one search would keep every file for nothing
        elif len(data) < self._room:
            self._kept[path] = data
            self._room -= len(data)
        return data

    def _give_up(self, path: str, reason: str, holds: Literal["code", "data"]) -> bytes:
        self.memo.current.unverified.add(Unverified(path, f"cannot be read: {reason}", holds))
        return b""

    def _ending(self, suffixes: tuple[str, ...]) -> list[str]:
        if suffixes not in self._by_suffixes:
            self._by_suffixes[suffixes] = [path for path in self._paths if path.lower().endswith(suffixes)]
        return self._by_suffixes[suffixes]

    def _searched(self, suffixes: tuple[str, ...]) -> list[str]:
        if suffixes not in self._searched_by_suffixes:
            self._searched_by_suffixes[suffixes] = list(filterfalse(self._is_data, self._ending(suffixes)))
        return self._searched_by_suffixes[suffixes]

    @cached_property
    def _path_set(self) -> frozenset[str]:
        return frozenset(self._paths)

    @cached_property
    def is_sparse(self) -> bool:
        """Whether a sparse checkout lacks some of the sources."""
        lacking = (part for part in self._unread if part.cause == "sparse checkout")
        return any(part.is_folder or part.path.lower().endswith(SOURCES) for part in lacking)
