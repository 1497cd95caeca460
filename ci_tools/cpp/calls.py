"""Where names appear before an opening bracket, as in a call or a function's declaration. Nothing is lexed."""

import re
from collections.abc import Iterable, Iterator

from ci_tools.cpp.words import offsets_of
from ci_tools.source.context import Context
from ci_tools.source.tree import HEADERS

_BRACKETS = ("(", " (")


def headers_calling(
    context: Context, names: Iterable[str], leads: Iterable[str] = ("",)
) -> Iterator[tuple[str, list[str]]]:
    """Each header that has some of the names before a bracket, with those names. One may end a longer word.

    To pass over most such words, give as `leads` all that may come just before a name.
    """
    forms = [*((lead, "(") for lead in leads), ("", " (")]
    name_in = {re.escape(lead + name + end): name for name in names for lead, end in forms}  # plain text is quickest
    for header, patterns in context.tree.search_each(name_in, HEADERS).items():
        yield header, sorted({name_in[pattern] for pattern in patterns})


def parts_calling(text: str, names: Iterable[str], end_mark: str) -> str:
    """Only the parts of a text that have one of the names before a bracket. A part ends with `end_mark`."""
    places = [at for name in names for at in offsets_of(text, name) if text.startswith(_BRACKETS, at + len(name))]
    parts, end = [], 0
    for at in sorted(places):
        if at >= end:
            start, end = text.rfind(end_mark, 0, at) + 1, text.find(end_mark, at) + 1 or len(text)
            parts.append(text[start:end])
    return "".join(parts)
