"""Whether the project declares a name anywhere, under any `#if`."""

import re
import threading
from collections.abc import Iterator
from functools import cache

from ci_tools.cpp.conditions import holds
from ci_tools.cpp.lexer import Source
from ci_tools.cpp.words import occurrences
from ci_tools.cross.change import ChangeSet
from ci_tools.source.tree import Tree

_DECLARATION = r"""(?x)
    (?: \#[ \t]*define | \b(?:class|struct|union|enum|using|namespace) ) \s+ NAME \b
  | \b (?! (?:return|else|case|new|delete|throw|goto|do) \b ) \w+       # a type
    (?: >* [ \t]+ [*&]* | >* [*&]+ [ \t]* | >+ ) NAME \s* (?: [=;({\[,)] | $ )
  | (?m: ^ [ \t]* NAME [ \t]* (?: = [^;\n]* )? , )                  # an enumerator
"""
_OTHER_DIRECTIVE = r"\s*#(?![ \t]*define[ \t]+NAME\b)"
_TESTS_THE_SDK = re.compile(r"NTDDI|WINNT|WINVER|HAVE_")
_TESTS_THE_COMPILER = re.compile(r"MINGW|GNUC|clang|_MSC_")
_MSVC = {"_MSC_VER": 1940, "_MSC_FULL_VER": 194033811, "_MSC_EXTENSIONS": 1, "_MSC_BUILD": 1, "_WIN32": 1}


class ProjectNames:
    """Its methods may be called from several threads."""

    def __init__(self, tree: Tree, change: ChangeSet | None) -> None:
        self._tree = tree
        self._change = change
        self._searching = threading.Lock()
        self._texts = cache(self._declaring_texts)

    def declares(self, name: str) -> bool:
        return bool(self._texts(name))

    def declared_before(self, name: str) -> bool:
        """In a file that has changed since."""
        old = self._change.old_contents().values() if self._change else []
        return any(list(_declarations(name, data.decode("latin-1"))) for data in old)

    def replaces(self, name: str) -> bool:
        """Whether it is declared for a compiler or an SDK that lacks it, so that Microsoft's may have it."""
        texts = self._texts(name)
        guards = [Source(text).guard(offset) for text in texts for offset in _declarations(name, text)]
        if any(map(_TESTS_THE_SDK.search, guards)):
            return True
        return any(map(_TESTS_THE_COMPILER.search, guards)) and not any(holds(guard, _MSVC) for guard in guards)

    def _declaring_texts(self, name: str) -> list[str]:
        with self._searching:
            texts = [self._tree.text(path) for path in self._tree.search(rf"\b{name}\b")]
        return [text for text in texts if list(_declarations(name, text))]


def _declarations(name: str, text: str) -> Iterator[int]:
    """Their offsets."""
    declaration, directive = (re.compile(each.replace("NAME", name)) for each in (_DECLARATION, _OTHER_DIRECTIVE))
    for offset in occurrences(text, name):
        end = text.find("\n", offset)
        line = text[text.rfind("\n", 0, offset) + 1 : end if end >= 0 else None]
        if declaration.search(line) and not directive.match(line):
            yield offset
