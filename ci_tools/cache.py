"""Named blobs in the user's cache folder. A file that is corrupt, or that another user could write, is ignored."""

import contextlib
import os
import stat
import sys
import time
import zlib
from pathlib import Path

from ci_tools.files import write_new

_SUFFIX = ".kcheck-cache"
_KEEP_SECONDS = 30 * 24 * 3600
_CHECKSUM_BYTES = 4
_SAFE_OPEN = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)  # a link or a pipe may have been put there


def chosen_folder() -> str:
    return os.environ.get("KCHECK_CACHE_DIR", "")


def folder() -> Path:
    if chosen := chosen_folder() or os.environ.get("KCHECK_UNSAVED_CACHE_DIR"):  # the action, with `cache: false`
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("kcheck", appauthor=False)


def load(name: str) -> bytes | None:
    try:
        with open(folder() / f"{name}{_SUFFIX}", "rb", buffering=0, opener=_open_safely) as file:
            if not _is_own(os.fstat(file.fileno())):
                return None
            checksum, data = file.read(_CHECKSUM_BYTES), file.read()
    except OSError:
        return None
    return data if checksum == _checksum(name, data) else None


def store(name: str, *parts: bytes | memoryview) -> None:
    with contextlib.suppress(OSError):
        place = folder()
        place.mkdir(parents=True, exist_ok=True)
        write_new(place / f"{name}{_SUFFIX}", b"".join([_checksum(name, *parts), *parts]), private=True)
        for file in place.glob(f"*{_SUFFIX}"):
            status = file.lstat()
            if _is_own(status) and status.st_mtime < time.time() - _KEEP_SECONDS:
                file.unlink()


def newest(prefix: str) -> list[str]:
    """The names that start with `prefix`, the last one stored first."""
    try:
        files = sorted(folder().glob(f"{prefix}*{_SUFFIX}"), key=lambda file: -file.lstat().st_mtime_ns)
    except OSError:
        return []
    return [file.name.removesuffix(_SUFFIX) for file in files]


def _open_safely(path: str, flags: int) -> int:
    return os.open(path, flags | _SAFE_OPEN)


def _is_own(status: os.stat_result) -> bool:
    """Whoever can write the cache decides what kcheck reports, and what `--fix` writes."""
    if sys.platform != "win32" and (status.st_uid != os.geteuid() or status.st_mode & stat.S_IWOTH):
        return False
    return stat.S_ISREG(status.st_mode)


def _checksum(name: str, *parts: bytes | memoryview) -> bytes:
    checksum = zlib.crc32(name.encode())
    for part in parts:
        checksum = zlib.crc32(part, checksum)
    return checksum.to_bytes(_CHECKSUM_BYTES)
