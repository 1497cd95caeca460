"""A translation unit: which macro a name means at a place in a file, and what the text there expands to."""

import weakref
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import Generic, Literal, TypeVar

from ci_tools.cpp import files, includes
from ci_tools.cpp.brackets import end_of_calls
from ci_tools.cpp.conditions import both, implies, negate, possible
from ci_tools.cpp.includes import included
from ci_tools.cpp.lexer import Directive
from ci_tools.cpp.macros import Budget, Expander, Macro, Unexpandable
from ci_tools.cpp.meanings import Meaning, macro_of, own_meanings
from ci_tools.cpp.scopes import Scopes
from ci_tools.source.context import Context, fact

T = TypeVar("T")
_Choices = dict[str, Macro | None]

MAX_READINGS = 64  # of one piece of text, across the `#if`s in it and around its macros
_DEEPEST_INCLUDE = 20
_LEAST_BUDGET = 4 << 20
_BUDGET_PER_BYTE = 50
_STATEMENT_STARTS = frozenset(("do", "if", "for", "while", "switch", "case", "return", "throw", "try", "["))


def _is_irrelevant(macro: Macro, sought: frozenset[str]) -> bool:
    """Whether a macro is a statement that cannot give any of the sought words."""
    body = macro.body
    if not body or body[0] not in _STATEMENT_STARTS or macro.name in sought or not sought.isdisjoint(body):
        return False
    named = set(macro.parameters or ()) - {"__VA_ARGS__"}
    return not any(token in named and following == "(" for token, following in pairwise(body))


@fact
def _may_be_object_like(context: Context, name: str, *headers: str) -> bool:
    macros = (macro for header in headers for macro in files.header_macros(context, header).get(name, ()))
    return any(macro.parameters is None for macro in macros)


class _NameTable(dict[str, Macro | None]):
    """The meaning of each name in one stretch of a file, looked up when it is first met.

    A name with several meanings is never stored, so that each use of it is noticed.
    """

    def __init__(self, find: Callable[[str], list[Meaning]], budget: Budget) -> None:
        self._find = find
        self._budget = budget
        self.several: dict[str, list[Meaning]] = {}
        self._chosen: _Choices = {}
        self._met: dict[str, None] = {}

    def __missing__(self, name: str) -> Macro | None:
        meanings = self.several.get(name) or self._find(name)
        if len(meanings) > 1:
            self.several[name], self._met[name] = meanings, None
            return self._chosen.get(name, meanings[0][1])
        self[name] = macro = meanings[0][1] if meanings else None
        return macro

    def expand(self, tokens: Sequence[str], chosen: _Choices) -> tuple[list[str], list[str]]:
        """The expansion, and the names in it that have several meanings and were given their first."""
        self._chosen, self._met = chosen, {}
        try:
            expanded = Expander(self.__getitem__, self._budget).expand(tokens)
        finally:
            self._chosen = {}
        return expanded, [name for name in self._met if name not in chosen] if self._met else []


class _Trials(Generic[T]):
    """What a reader makes of some tokens under each choice of meanings. No work is done twice."""

    def __init__(self, names: _NameTable, tokens: Sequence[str], read: Callable[[list[str]], T]) -> None:
        self._names = names
        self._tokens = tokens
        self._read = read
        self._by_choices: dict[frozenset[tuple[str, Macro | None]], tuple[T, list[str]]] = {}
        self._by_expansion: dict[tuple[str, ...], T] = {}

    def attempt(self, chosen: _Choices) -> tuple[T, list[str]]:
        """The outcome, and the names with several meanings that are not chosen yet."""
        if known := self._by_choices.get(frozenset(chosen.items())):
            return known
        return self.add(chosen, *self._names.expand(self._tokens, chosen))

    def add(self, chosen: _Choices, expanded: list[str], met: list[str]) -> tuple[T, list[str]]:
        if (key := tuple(expanded)) not in self._by_expansion:
            self._by_expansion[key] = self._read(expanded)
        found = self._by_choices[frozenset(chosen.items())] = (self._by_expansion[key], met)
        return found

    def matters(self, group: list[str], chosen: _Choices) -> bool:
        """Whether other meanings of these names change the outcome. They are tried all at once."""
        outcome, _ = self.attempt(chosen)
        others = [self._names.several[name][1:] for name in group]
        trials = (
            {name: meanings[turn % len(meanings)][1] for name, meanings in zip(group, others, strict=True)}
            for turn in range(max(map(len, others), default=0))
        )
        return any(self.attempt(chosen | trial)[0] != outcome for trial in trials)


class Unit:
    def __init__(
        self,
        context: Context,
        path: str,
        kept: Collection[str] = (),
        *,
        headers: Literal["none", "included", "all"] = "all",
        parent: "tuple[Unit, int] | None" = None,
    ) -> None:
        """Macros named in `kept` are not expanded.

        `headers` says whose macros are known. An index of all is quicker for many files, and too large for a few.
        `parent` is the unit and the offset at which this file is included.
        """
        self.context = context
        self.path = path
        self.source = files.source(context, path)
        self._kept = kept
        self._headers = headers
        self._parent = parent
        self._budget: Budget = (
            parent[0]._budget if parent else Budget(_LEAST_BUDGET + _BUDGET_PER_BYTE * len(self.source.text))
        )
        self._outer_guard: str = parent[0].guard(parent[1]) if parent else ""
        self._stretches: dict[tuple[int, str], _NameTable] = {}
        self._from_headers: dict[str, list[Macro]] = {}
        self._sought: frozenset[str] | None = parent[0]._sought if parent else None

    def seek(self, words: frozenset[str]) -> None:
        """From now on, leave alone the statement macros of headers that cannot give one of these words.

        Assertions and type switches make up most of what a function's body expands to.
        """
        self._sought = words
        self._stretches.clear()

    def guard(self, offset: int) -> str:
        guard = self.source.guard(offset)
        return both(self._outer_guard, guard) if self._outer_guard else guard

    def namespace(self, offset: int) -> str:
        own = self._scopes.namespace(offset)
        return "::".join(filter(None, [self._parent[0].namespace(self._parent[1]), own])) if self._parent else own

    def included(self, directive: Directive) -> "Unit | None":
        """The file that an `#include` brings in, seeing the macros that are defined at that point."""
        target = includes.resolver(self.context)(self.path, directive.header)
        unit: Unit | None = self
        for _ in range(_DEEPEST_INCLUDE):
            if unit is None:
                parent = (self, directive.start)
                return Unit(self.context, target, self._kept, headers=self._headers, parent=parent) if target else None
            if unit.path == target:
                break
            unit = unit._parent[0] if unit._parent else None
        return None

    def macro(self, name: str, offset: int) -> Macro | None:
        """One of the macros that `name` may mean at `offset`."""
        return self._names(offset, self.guard(offset))[name]

    @cached_property
    def local_macros(self) -> dict[str, list[tuple[int, Macro | None]]]:
        """The offset of each `#define` and `#undef` (None) of this file, by name."""
        return {
            name: [(directive.start, macro_of(directive)) for directive in directives]
            for name, directives in self.source.macro_directives.items()
        }

    def calls(self, start: int, name_end: int) -> Iterator[tuple[str, list[str], int]]:
        """The name at `start` with the brackets that follow it: the guard, tokens and end of each way to read them."""
        starts, _ = self.source.regions
        first = (self.guard(start), name_end, 0, self.source.tokens(start, name_end))
        pending, readings = [first], 1
        while pending:
            guard, at, depth, tokens = pending.pop()
            region = bisect_right(starts, at)
            limit = starts[region] if region < len(starts) else len(self.source.text)
            self._budget.spend(len(tokens))
            end, depth = end_of_calls(self.source.skeleton, at, limit, depth)
            self._budget.spend(end - at)
            tokens = tokens + self.source.tokens(at, end)
            if not depth:
                yield guard, tokens, end
                continue
            for following in starts[region:]:
                inner = self.guard(following)
                if possible(guard, inner):
                    if implies(guard, inner):
                        pending.append((guard, following, depth, tokens))
                        break
                    pending.append((both(guard, inner), following, depth, tokens))
                    guard, readings = both(guard, negate(inner)), readings + 1
                    if readings > MAX_READINGS:
                        raise Unexpandable(f"the `#if`s in it allow more than {MAX_READINGS} readings")
            else:
                raise Unexpandable(f"the call of `{tokens[0]}` is never closed")

    def expand(
        self, tokens: Sequence[str], offset: int, guard: str, read: Callable[[list[str]], T]
    ) -> list[tuple[str, T]]:
        """What `read` makes of `tokens`, expanded at `offset`, with the guard of each different outcome.

        A macro with several definitions splits the outcome only if `read` can tell them apart.
        """
        if not self._may_have_macro(tokens):
            return [(guard, read(list(tokens)))]
        names = self._names(offset, guard)
        expanded, met = names.expand(tokens, {})
        if not met:
            return [(guard, read(expanded))]
        trials = _Trials(names, tokens, read)
        trials.add({}, expanded, met)
        return self._outcomes(trials, names, guard)

    def _may_have_macro(self, tokens: Sequence[str]) -> bool:
        """To find which header's macro a name means is slow, and needless if each of them wants brackets after it."""
        if self._parent or not self.source.macro_directives.keys().isdisjoint(tokens):
            return True
        homes = self._homes
        for at, token in enumerate(tokens, 1):
            if token not in homes or token in self._kept:
                continue
            if "(" in tokens[at : at + 1] or _may_be_object_like(self.context, token, *homes[token]):
                return True
        return False

    def _outcomes(self, trials: _Trials[T], names: _NameTable, guard: str) -> list[tuple[str, T]]:
        outcomes: list[tuple[str, T]] = []
        pending: list[tuple[str, _Choices]] = [(guard, {})]
        while pending:
            guard, chosen = pending.pop()
            outcome, met = trials.attempt(chosen)
            suspects = sorted(met, key=lambda name: name not in (self._sought or ()))
            suspects = suspects if trials.matters(met, chosen) else []
            if name := next((name for name in suspects if trials.matters([name], chosen)), None):
                meanings = names.several[name]
                if any(possible(meanings[0][0], other) for other, _ in meanings[1:]):
                    raise Unexpandable(f"`{name}` has several definitions, and no `#if` chooses one")
                pending += [(both(guard, g), {**chosen, name: m}) for g, m in meanings[::-1] if possible(guard, g)]
            else:
                outcomes.append((guard, outcome))
            if len(outcomes) + len(pending) > MAX_READINGS:
                raise Unexpandable(f"the `#if`s around its macros allow more than {MAX_READINGS} readings")
        return outcomes

    @cached_property
    def _scopes(self) -> Scopes:
        return files.scopes(self.source)

    @cached_property
    def _macro_offsets(self) -> list[int]:
        return sorted(each.start for changes in self.source.macro_directives.values() for each in changes)

    def _names(self, offset: int, guard: str) -> _NameTable:
        key = (bisect_left(self._macro_offsets, offset), guard)
        if key not in self._stretches:
            unit = weakref.proxy(self)  # a cycle would keep the file in memory until the next collection
            self._stretches[key] = _NameTable(lambda name: unit._meanings(name, offset, guard), self._budget)
        return self._stretches[key]

    def _meanings(self, name: str, offset: int, guard: str) -> list[Meaning]:
        """Where a name is a macro in some configurations only, the others would not compile, and are left out."""
        if name in self._kept or not (name in self.source.macro_directives or self._parent or name in self._homes):
            return []
        meanings, untouched = own_meanings(self.source, name, offset, guard, self.guard)
        if untouched is None:
            return meanings
        for own, macro in self._inherited_meanings(name, guard):
            if possible(guard, untouched, own):
                meanings.append((both(untouched, own), macro))
        return meanings

    def _inherited_meanings(self, name: str, guard: str) -> list[Meaning]:
        """What the file that includes this one makes of a name, or else what the headers do."""
        if self._parent and (meanings := self._parent[0]._meanings(name, self._parent[1], guard)):
            return meanings
        macros = self._header_macros(name)
        if self._sought is not None and all(_is_irrelevant(macro, self._sought) for macro in macros):
            return []
        return [(macro.guard, macro) for macro in macros]

    @cached_property
    def _homes(self) -> dict[str, list[str]]:
        if self._headers == "all":
            return files.macro_homes(self.context)
        return files.homes_among(self.context, included(self.context, self.path) if self._headers == "included" else ())

    @cached_property
    def _includes(self) -> list[str]:
        return includes.includes(self.context, self.path)

    def _header_macros(self, name: str) -> list[Macro]:
        if name not in self._from_headers:
            homes = {
                header: macros
                for header in self._homes.get(name, ())
                if header != self.path and (macros := files.header_macros(self.context, header).get(name))
            }
            self._from_headers[name] = [macro for header in self._visible(name, homes) for macro in homes[header]]
        return self._from_headers[name]

    def _visible(self, name: str, homes: dict[str, list[Macro]]) -> list[str]:
        # A call of a name in capitals is a macro's, even if its header comes in by a way that cannot be followed.
        is_call = name.isupper() and any(macros[0].parameters is not None for macros in homes.values())
        if (is_call and len(homes) == 1) or self._headers == "included":
            return list(homes)
        reached = self._reached(homes)
        if reached or not is_call:
            return reached
        nearest = max(includes.closeness(self.path, header) for header in homes)
        return [header for header in homes if includes.closeness(self.path, header) == nearest]

    def _reached(self, homes: dict[str, list[Macro]]) -> list[str]:
        """Those of a macro's headers that this file includes. One that includes the others may redefine the macro."""
        reaching = partial(includes.reaching, self.context)
        reached = [header for header in homes if not reaching(header).isdisjoint(self._includes)]
        outermost = [header for header in reached if len(reaching(header).intersection(reached)) == 1]
        return outermost if len(outermost) == 1 and not homes[outermost[0]][0].guard else reached
