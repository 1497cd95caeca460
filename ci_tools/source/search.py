"""Testing many files for a regular expression, at the speed of hyperscan where it is installed."""

import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hyperscan import Database

# Below both of these, compiling for hyperscan costs more than it saves.
_FEW_FILES = 40
_FEW_PATTERNS = 200

# Thousands of literals take longer to compile than to look up in a few small files, as after an edit.
_MANY_LITERALS = 1000
_MOST_LOOKUP_FILES = 16
_LARGEST_LOOKUP_BYTES = 200_000
_PIECE = 6  # characters of a word
_WORD = re.compile(rb"\w+")
_WORD_PIECE = re.compile(rb"\w{%d}" % _PIECE)


def searcher(patterns: list[str], files: int) -> Callable[[bytes], object]:
    """A test for any of `patterns`, which use only what `re` and hyperscan both know: no look-around."""
    encoded = _encoded(patterns)
    if files <= _MOST_LOOKUP_FILES and len(patterns) >= _MANY_LITERALS and (texts := _literals(encoded)):
        look_up, compiled = _lookup(texts), cache(lambda: _compiled(encoded, files))
        return lambda data: look_up(data) if len(data) <= _LARGEST_LOOKUP_BYTES else compiled()(data)
    return _compiled(encoded, files)


def _lookup(texts: list[bytes]) -> Callable[[bytes], bool]:
    """A file can hold a text only if some word of the file holds a piece of that text."""
    by_piece: dict[bytes, list[bytes]] = {}
    for text in texts:
        piece = _WORD_PIECE.search(text)
        by_piece.setdefault(piece[0] if piece else b"", []).append(text)

    def look_up(data: bytes) -> bool:
        words = b" ".join(set(_WORD.findall(data)))
        pieces = {b"", *(words[at : at + _PIECE] for at in range(len(words)))}
        return any(text in data for piece in by_piece.keys() & pieces for text in by_piece[piece])

    return look_up


def _compiled(patterns: list[bytes], files: int) -> Callable[[bytes], object]:
    database = _database(patterns, files, is_for_each=False)
    if database is None:
        return re.compile(b"|".join(patterns), re.MULTILINE).search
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


def _literals(patterns: list[bytes]) -> list[bytes] | None:
    """The texts that the patterns match, if each matches only one."""
    texts = [pattern.replace(b"\\", b"") for pattern in patterns]
    return texts if re.escape(b"\0".join(texts)) == b"\0".join(patterns) else None


def _database(patterns: list[bytes], files: int, *, is_for_each: bool) -> "Database | None":
    """None where `re` is the better choice, or the only one."""
    if files <= _FEW_FILES and len(patterns) <= _FEW_PATTERNS:
        return None
    try:
        import hyperscan
    except ImportError:  # there is no wheel for Windows on ARM
        return None
    database = hyperscan.Database()
    flags = hyperscan.HS_FLAG_SINGLEMATCH if is_for_each else 0
    try:
        if texts := _literals(patterns):
            database.compile(texts, flags=flags, literal=True)  # many times faster to compile
        else:
            database.compile(patterns, flags=flags | hyperscan.HS_FLAG_MULTILINE)
    except hyperscan.error:  # too large for it
        return None
    return database


def _stop(*match: object) -> bool:
    return True
