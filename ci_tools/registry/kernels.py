"""Registrations as kernels: an operator, a backend, a range of versions and types."""

import re
from functools import lru_cache

from ci_tools.cpp.conditions import both, possible
from ci_tools.cpp.tokens import integer, spell, split, tokenize
from ci_tools.registry.configurations import condition
from ci_tools.registry.index import Index, indexes
from ci_tools.registry.model import Mention, Place
from ci_tools.source.context import Context, fact

ALL = "all"  # for a registration that names no backend or no type

_QUALIFIER = re.compile(r"(?:\b\w+|^)::")


class Kernel(Place, frozen=True):
    name: str
    backend: str
    domain: str
    layout: str
    since: int | None
    until: int | None
    # By constraint, such as `T`. A list of types that the source does not spell out keeps its brackets: `AllTypes()`.
    types: dict[str, tuple[str, ...]]
    condition: str  # the guard, and what is assumed of its files
    key: str
    entry: Place | None  # the entry or use that registers it, for a registry that has tables
    is_registered: bool
    is_general: bool  # it serves every backend

    @property
    def type_names(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.types.values() for name in names))

    @property
    def shown_range(self) -> str:
        """Such as `6-12` or `13+`; empty if it has no version."""
        if self.since is None:
            return ""
        return f"{self.since}+" if self.until is None else f"{self.since}-{self.until}"


@fact
def kernels(context: Context) -> list[Kernel]:
    """Every definition, registered or not. For a registry of plain symbols, every entry."""
    found = []
    for index in indexes(context).values():
        if not index.form.settings.kernels:
            continue
        if not index.form.settings.definition:
            found += [_kernel(context, index, entry, None, is_registered=True) for entry in index.references]
        for definition in index.by_role["definition"]:
            entries = index.referenced.get(definition.key, []) if index.form.is_listed else []
            distinct = {entry.guard: entry for entry in reversed(entries)}.values()
            listed = [_kernel(context, index, definition, entry, is_registered=True) for entry in distinct]
            found += [kernel for kernel in listed if possible(kernel.condition)]
            if not entries:
                found.append(_kernel(context, index, definition, None, is_registered=not index.form.is_listed))
    return found


def has_versions(context: Context) -> bool:
    """Whether any kernel may have a range of versions."""
    return any(
        "VERSIONS" in mention.fields or "VERSIONS" in index.form.key
        for index in indexes(context).values()
        for mentions in index.by_role.values()
        for mention in mentions
    )


def _kernel(context: Context, index: Index, mention: Mention, entry: Mention | None, *, is_registered: bool) -> Kernel:
    ends = (entry, mention) if entry else (mention,)
    values = _values(index, mention, entry)
    since, until = _versions(values.get("VERSIONS", ""))
    backend = _plain(values.get("BACKEND", "")) or (ALL if "BACKEND" in values else "")
    place = Place(entry.path, entry.line, entry.column, entry.guard) if entry else None
    return Kernel(
        path=mention.path,
        line=mention.line,
        column=mention.column,
        guard=both(*[end.guard for end in ends]),
        condition=both(*[condition(context, end) for end in ends]),
        name=values.get("NAME") or mention.symbol,
        backend=backend,
        domain=_plain(values.get("DOMAIN", "")),
        layout=values.get("LAYOUT", ""),
        since=since,
        until=until,
        types=_types(index, mention, values),
        key=mention.spelling,
        entry=place,
        is_registered=is_registered,
        is_general=backend == ALL or backend in index.form.settings.general_backends,
    )


def _values(index: Index, mention: Mention, entry: Mention | None) -> dict[str, str]:
    """The text of each variable. The definition's wins over the entry's."""
    fields = entry.fields | mention.fields if entry else mention.fields
    return {name: texts[-1] for name, texts in fields.items()} | dict(zip(index.form.key, mention.key, strict=True))


def _types(index: Index, mention: Mention, values: dict[str, str]) -> dict[str, tuple[str, ...]]:
    types = dict(_constraint(text, index.form.settings.type_lists) for text in mention.fields.get("CONSTRAINT", ()))
    if "TYPES" in values:
        types[""] = _type_names(values["TYPES"])
    elif "TYPES" in index.form.variables:
        types[""] = (ALL,)
    return types


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    return _QUALIFIER.sub("", name)


@lru_cache(maxsize=4096)
def _versions(text: str) -> tuple[int | None, int | None]:
    numbers = [integer(part.strip(" ()")) for part in text.split(",")]
    if None in numbers and "INT_MAX" not in text:
        return None, None
    return numbers[0], numbers[1] if numbers[1:] else None


@lru_cache(maxsize=4096)
def _constraint(text: str, type_lists: str | None) -> tuple[str, tuple[str, ...]]:
    """The name of a constraint, and its types or else the expression that gives them."""
    name, _, value = text.partition(", ")
    lists = re.findall(type_lists, value) if type_lists else []
    types = tuple(each for listed in lists for each in _type_names(listed))
    return name.strip('"'), types or (_plain(value) if value.endswith(")") else f"({_plain(value)})",)


@lru_cache(maxsize=4096)
def _type_names(text: str) -> tuple[str, ...]:
    return tuple(_plain(spell(part)) for part in split(tokenize(text)))
