"""A registry's configuration, compiled: its patterns, and how a match becomes a key."""

import re
from collections.abc import Sequence
from functools import cached_property

from ci_tools.config.registry import Registry, each, is_pasted
from ci_tools.cpp.patterns import Pattern, pattern
from ci_tools.cpp.tokens import is_name, skip, spell, tokenize
from ci_tools.globs import matcher, selector
from ci_tools.registry.model import Role
from ci_tools.source.context import Context, shared

# An anchor that every file holds cannot choose files: it is looked for only in those that have a table.
_COMMON_WORDS = frozenset(("class", "struct", "extern", "void", "int", "static", "const", "template"))
_MOST_WRAPPINGS = 20
_CASTS = frozenset(("static_cast", "reinterpret_cast", "const_cast"))


class Form:
    def __init__(self, name: str, settings: Registry) -> None:
        self.name = name
        self.settings = settings
        self.key = each(settings.key)
        self.types = (*each(settings.table), *each(settings.container))
        self.entries = list(map(row_pattern, each(settings.entry)))
        self.details = list(map(pattern, each(settings.details)))
        self.detail_anchors = {detail.anchor for detail in self.details}
        self.sentinel_at = settings.sentinel.at if settings.table else "none"
        self.sentinel = row_pattern(settings.sentinel.text) if settings.sentinel.text else None
        self.by_anchor = _by_anchor(settings)
        self.pasted = [(role, text) for role, text in _keyed_patterns(settings) if is_pasted(text)]
        self.is_listed = bool(self.types) or settings.uses_are_a_list  # a definition counts only if something names it
        self.words = self.by_anchor.keys() - _COMMON_WORDS or set(self.by_anchor)
        self.patterns = [*self.entries, *(p for pairs in self.by_anchor.values() for _, p in pairs)]
        self.has_namespaces = bool(self.types) if settings.namespaces is None else settings.namespaces
        self.is_generated = matcher(each(settings.generated))
        self.covers = selector(settings.paths, settings.except_paths)

    @cached_property
    def statement_anchors(self) -> dict[str, bool]:
        """The anchors of patterns that are more than a call, each with whether one of its patterns has braces."""
        return {
            anchor: any("{" in each_pattern.literals for _, each_pattern in pairs)
            for anchor, pairs in self.by_anchor.items()
            if not all(each_pattern.is_call for _, each_pattern in pairs)
        }

    @cached_property
    def variables(self) -> set[str]:
        return {name for each_pattern in self._all_patterns() for name in each_pattern.variables}

    @cached_property
    def kept(self) -> frozenset[str]:
        """The macros that are not expanded. One that a pattern spells out must stay, or it could not match."""
        words = (word for each_pattern in self._all_patterns() for word in each_pattern.literals)
        return frozenset(filter(is_name, words)).union(each(self.settings.keep))

    def _all_patterns(self) -> list[Pattern]:
        return [*self.patterns, *self.details, *([self.sentinel] if self.sentinel else [])]

    @cached_property
    def key_form(self) -> re.Pattern[str]:
        return re.compile(self.settings.key_form or ".*")

    @cached_property
    def plain_entry(self) -> re.Pattern[str]:
        """Text that is surely one entry and not the sentinel, as `Anchor<NAME(...)>`, with no need to tokenize it."""
        anchors = [entry.anchor for entry in self.entries if entry.literals == [entry.anchor, "<", ">"]]
        return re.compile(rf"(?:{'|'.join(anchors) or '(?!)'})<\w++\([^()]*+\)>")

    @cached_property
    def type_words(self) -> list[str]:
        """For each type of table, a word that its files must hold."""
        return [max(re.findall(r"\w+", kind.rpartition("::")[2]) or [kind], key=len) for kind in self.types]

    @cached_property
    def sentinel_key(self) -> str | None:
        """The key that the sentinel has if it is read as an entry, such as `void`."""
        tokens = tokenize(self.settings.sentinel.text or "")
        captures = next((found for entry in self.entries if (found := entry.whole(tokens))), {})
        return spell(captures[self.key[0]]) if self.key[0] in captures else None


def _keyed_patterns(settings: Registry) -> list[tuple[Role, str]]:
    roles: tuple[Role, ...] = ("definition", "declaration", "use")  # the first that matches wins
    return [(role, text) for role in roles for text in each(getattr(settings, role))]


def _by_anchor(settings: Registry) -> dict[str, list[tuple[Role, Pattern]]]:
    found: dict[str, list[tuple[Role, Pattern]]] = {}
    for role, text in _keyed_patterns(settings):
        if not is_pasted(text):
            found.setdefault(pattern(text).anchor, []).append((role, pattern(text)))
    return found


def row_pattern(text: str) -> Pattern:
    """Rows are matched without the `&`, the qualifier or the type before their braces."""
    return pattern(re.sub(r"^\s*&?\s*(?:\w*::)*(?:\w+\s*(?=\{))?", "", text))


@shared
def forms(context: Context) -> dict[str, Form]:
    return {name: Form(name, settings) for name, settings in context.config.registries.items()}


def bare(tokens: Sequence[str]) -> Sequence[str]:
    """An expression without the casts, brackets, `&` or `class` around it."""
    for _ in range(_MOST_WRAPPINGS):
        first = tokens[0] if len(tokens) > 1 else ""
        if first in ("&", "class", "struct", "typename"):
            tokens = tokens[1:]
        elif first == "(":
            end = skip(tokens, 0)
            tokens = tokens[1:-1] if end == len(tokens) else tokens[end:]
        elif first in _CASTS and tokens[1] == "<":
            tokens = tokens[skip(tokens, 1) :]
        else:
            break
    return tokens


def unqualified(tokens: Sequence[str]) -> Sequence[str]:
    while len(tokens) > 1 and "::" in tokens[:2]:
        tokens = tokens[1 if tokens[0] == "::" else 2 :]
    return tokens


def key_part(tokens: Sequence[str]) -> str | None:
    """The name, string or number that an expression comes down to; None for any other expression."""
    if len(tokens) != 1:
        tokens = unqualified(bare(tokens))
    elif tokens[0][-1] != '"':
        return str(tokens[0])
    if not tokens:
        return None
    if tokens[0].endswith('"'):
        is_text = all(token.endswith('"') for token in tokens)
        return "".join(token[token.index('"') + 1 : -1] for token in tokens) if is_text else None
    is_template = len(tokens) > 1 and tokens[1] == "<" and skip(tokens, 1) == len(tokens)
    return spell(tokens) if len(tokens) == 1 or is_template else None
