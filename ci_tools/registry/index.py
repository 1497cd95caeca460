"""Each registry as a whole: its definitions by key, and the entries and uses that need them."""

import importlib
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from ci_tools.config import presets
from ci_tools.plurals import first_few
from ci_tools.registry import pasted
from ci_tools.registry.constants import with_constants
from ci_tools.registry.forms import Form, forms
from ci_tools.registry.model import Mention, Role
from ci_tools.registry.scan import mentions_in
from ci_tools.registry.tables import tables, unread_tables
from ci_tools.registry.wrappers import search_terms, wrappers
from ci_tools.source.context import Context, for_each, shared

Key = tuple[str, ...]

_SHORTEST_WORD = 3  # that ties unread text to a name
_MOST_LINES = 10  # that one message lists


class Index:
    def __init__(self, form: Form) -> None:
        self.form = form
        self.by_role: dict[Role, list[Mention]] = defaultdict(list)
        self.has_unread_table = False

    @cached_property
    def references(self) -> list[Mention]:
        return self.by_role["entry"] + self.by_role["use"]

    @cached_property
    def referenced(self) -> dict[Key, list[Mention]]:
        return by_key(self.references)

    @cached_property
    def declared(self) -> dict[Key, list[Mention]]:
        return by_key(self.by_role["declaration"])

    @cached_property
    def declaring_files(self) -> set[str]:
        return {mention.path for mention in self.by_role["declaration"]}

    @cached_property
    def defined(self) -> dict[Key, list[Mention]]:
        """A definition that lacks a part of the key is under each of the `omitted` values."""
        found: dict[Key, list[Mention]] = defaultdict(list)
        for mention in self.by_role["definition"]:
            if "" in mention.key and self.form.settings.omitted:
                for value in self.form.settings.omitted:
                    found[tuple(part or value for part in mention.key)].append(mention)
            else:
                found[mention.key].append(mention)
        return dict(found)

    @cached_property
    def _by_name(self) -> dict[str, list[Mention]]:
        found: dict[str, list[Mention]] = {}
        for mention in self.by_role["definition"]:
            found.setdefault(mention.key[0], []).append(mention)
        return found

    def definitions(self, key: Key) -> list[Mention]:
        """An empty part of either key matches anything."""
        if exact := self.defined.get(key):
            return exact
        omitted = self.form.settings.omitted
        return [
            mention
            for mention in self._by_name.get(key[0], ())
            if all(a == b or not a or not (b or omitted) for a, b in zip(key, mention.key, strict=True))
        ]

    def is_generated(self, reference: Mention) -> bool:
        return bool(reference.field("GENERATED") or self.form.is_generated(reference.key[0]))

    def may_be_listed_unseen(self, definition: Mention) -> bool:
        """Whether a table or an entry that could not be read may name it."""
        is_list = self.form.settings.uses_are_a_list
        unread = (each for each in self.by_role["unread"] if each.table or (is_list and each.computed != "definition"))
        return self.has_unread_table or any(_may_be(other, definition) for other in unread)

    def may_be_defined_unseen(self, reference: Mention) -> bool:
        """Whether text that could not be read may define it. A computed key counts only if it has part of the name."""
        return any(
            _shares_a_word(other, reference) if other.computed else _may_be(other, reference)
            for other in self.by_role["unread"]
            if not other.table and other.computed != "use"
        )

    @cached_property
    def computed_definitions(self) -> list[Mention]:
        """Those whose key is known only at run time."""
        return [other for other in self.by_role["unread"] if other.computed == "definition"]


def _may_be(unread: Mention, mention: Mention) -> bool:
    return len(unread.symbol.split()) <= 1 or _shares_a_word(unread, mention)


def _shares_a_word(unread: Mention, mention: Mention) -> bool:
    return any(len(word) >= _SHORTEST_WORD and word in mention.symbol for word in unread.symbol.split())


def by_key(mentions: Iterable[Mention]) -> dict[Key, list[Mention]]:
    found: dict[Key, list[Mention]] = {}
    for mention in mentions:
        found.setdefault(mention.key, []).append(mention)
    return found


@shared
def indexes(context: Context) -> dict[str, Index]:
    found = {name: Index(form) for name, form in forms(context).items()}
    by_registry = defaultdict(list)
    for mention in _in_sources(context) + _from_preset_reader(context):
        by_registry[mention.registry].append(mention)
    for name, index in found.items():
        for mention in with_constants(context, index.form, by_registry[name] + pasted.mentions(context, index.form)):
            index.by_role[mention.role].append(mention)
        _report_unread(context, index.by_role["unread"])
    for name, _ in unread_tables(context):
        found[name].has_unread_table = True
    _count(context, found)
    return found


def _in_sources(context: Context) -> list[Mention]:
    return [mention for in_file in for_each(context, mentions_in, mentioning_files(context)) for mention in in_file]


def mentioning_files(context: Context) -> list[str]:
    """The sources that may mention a registry."""
    words = {word for known in wrappers(context).values() for word in known}
    paths = set(context.tree.search(search_terms(words)))
    paths.update(table.path for table in tables(context) if forms(context)[table.registry].entries)
    return sorted(paths)


def _from_preset_reader(context: Context) -> list[Mention]:
    """Those that no pattern can describe, such as the names in a project's operator YAML."""
    reader = context.config.preset and presets.about(context.config.preset).reader
    return list(importlib.import_module(reader).mentions(context)) if reader else []


def _count(context: Context, found: dict[str, Index]) -> None:
    for name, index in found.items():
        if index.form.settings.definition and not index.form.settings.optional:
            context.count(f"definitions {name}", len(index.by_role["definition"]))
        if not index.form.types:
            context.count(f"registry {name}", sum(map(len, index.by_role.values())))
    context.count("registrations", sum(len(index.by_role["definition"]) for index in found.values()))
    context.count("uses", sum(len(index.by_role["use"]) for index in found.values()))


def _report_unread(context: Context, mentions: list[Mention]) -> None:
    """One line for each file. A file that could not be read at all is reported by its reader."""
    by_path: dict[str, dict[int, str]] = defaultdict(dict)
    for mention in mentions:
        by_path[mention.path].setdefault(mention.line, mention.macro)
    for path, reasons in by_path.items():
        first, *others = sorted(reasons)
        more = f" (nor were lines {first_few(list(map(str, others)), _MOST_LINES)})" if others else ""
        if first:
            context.unverified(path, f"line {first} was not checked{more}: {reasons[first]}")
