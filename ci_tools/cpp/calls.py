"""Where names appear before an opening bracket, as in a call or a function's declaration. Nothing is lexed."""

import re
from collections.abc import Collection, Iterable, Iterator

from ci_tools.cpp.words import offsets_of
from ci_tools.source.context import Context
from ci_tools.source.tree import HEADERS

_BRACKETS = ("(", " (")
_MOST_NAMES_APART = 10  # each takes a pass through a text, so that with more it is quicker to read all of it


def headers_calling(context: Context, names: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    """Each header that has some of the names before a bracket, with those names. One may end a longer word."""
    name_in = {re.escape(name + bracket): name for name in names for bracket in _BRACKETS}  # plain text is quickest
    for header, patterns in context.tree.search_each(name_in, HEADERS).items():
        yield header, sorted({name_in[pattern] for pattern in patterns})


def parts_calling(text: str, names: Collection[str], end_mark: str) -> str:
    """The parts of a text that have one of the names before a bracket, or more. A part ends with `end_mark`."""
    if len(names) > _MOST_NAMES_APART:
        return text
    places = [at for name in names for at in offsets_of(text, name) if text.startswith(_BRACKETS, at + len(name))]
    parts, end = [], 0
    for at in sorted(places):
        if at >= end:
            start, end = text.rfind(end_mark, 0, at) + 1, text.find(end_mark, at) + 1 or len(text)
            parts.append(text[start:end])
    return "".join(parts)
