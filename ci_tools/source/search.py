"""Testing many files for a regular expression, at the speed of hyperscan where it is installed."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hyperscan import Database

# Below both of these, compiling for hyperscan costs more than it saves.
_FEW_FILES = 40
_FEW_PATTERNS = 200


def searcher(patterns: list[str], files: int) -> Callable[[bytes], object]:
    """A test for any of `patterns`, which use only what `re` and hyperscan both know: no look-around."""
    encoded = _encoded(patterns)
    database = _database(encoded, files, is_for_each=False)
    if database is None:
        return re.compile(b"|".join(encoded), re.MULTILINE).search
    from hyperscan import ScanTerminated

    def search(data: bytes) -> bool:
        try:
            database.scan(data, _stop)
        except ScanTerminated:
            return True
        return False

    return search


def searcher_for_each(patterns: list[str], files: int) -> Callable[[bytes], list[str]]:
    """As `searcher`, but it says which of the patterns match, in their order."""
    encoded = _encoded(patterns)
    database = _database(encoded, files, is_for_each=True)
    if database is None:
        compiled = [re.compile(pattern, re.MULTILINE) for pattern in encoded]
        return lambda data: [pattern for pattern, each in zip(patterns, compiled, strict=True) if each.search(data)]

    def search(data: bytes) -> list[str]:
        numbers: set[int] = set()
        database.scan(data, lambda number, *_: numbers.add(number))
        return [patterns[number] for number in sorted(numbers)] if numbers else []

    return search


def _encoded(patterns: list[str]) -> list[bytes]:
    return [pattern.encode(errors="surrogateescape") for pattern in patterns]


def _database(patterns: list[bytes], files: int, *, is_for_each: bool) -> "Database | None":
    """None where `re` is the better choice, or the only one."""
    if files <= _FEW_FILES and len(patterns) <= _FEW_PATTERNS:
        return None
    try:
        import hyperscan
    except ImportError:  # there is no wheel for Windows on ARM
        return None
    database = hyperscan.Database()
    texts = [pattern.replace(b"\\", b"") for pattern in patterns]
    flags = hyperscan.HS_FLAG_SINGLEMATCH if is_for_each else 0
    try:
        if [re.escape(text) for text in texts] == patterns:
            database.compile(texts, flags=flags, literal=True)  # many times faster to compile
        else:
            database.compile(patterns, flags=flags | hyperscan.HS_FLAG_MULTILINE)
    except hyperscan.error:  # too large for it
        return None
    return database


def _stop(*match: object) -> bool:
    return True
