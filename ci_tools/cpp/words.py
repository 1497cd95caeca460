"""Finding whole words in text, more quickly than a regular expression does."""

import re

# It starts with a letter and then looks behind it, since `re` would try a `\b` at every character.
NAME_IN_CAPITALS = re.compile(r"[A-Z_](?<!\w.)[A-Z0-9_]++\b")

_WORD_CHARACTER = re.compile(r"\w")
_ONLY_WORDS = {code: chr(code) if chr(code).isalnum() or chr(code) == "_" else " " for code in range(128)}


def starts_word(text: str, offset: int) -> bool:
    """A pattern that begins with `\\b` says the same, but `re` then looks for it many times as slowly."""
    return not (offset and _WORD_CHARACTER.match(text, offset - 1))


def occurrences(text: str, word: str) -> list[int]:
    """The offsets of `word`, where it is not part of a longer one."""
    found, at = [], text.find(word) if word else -1
    while at >= 0:
        end = at + len(word)
        if starts_word(text, at) and not _WORD_CHARACTER.match(text, end):
            found.append(at)
        at = text.find(word, end)
    return found


def offsets_of(text: str, piece: str) -> list[int]:
    """Where `piece` appears, also within a word."""
    offsets, at = [], text.find(piece)
    while at >= 0:
        offsets.append(at)
        at = text.find(piece, at + 1)
    return offsets


def words_in(text: str) -> list[str]:
    """Its names and numbers, found more quickly than by a regular expression."""
    return text.translate(_ONLY_WORDS).split()
