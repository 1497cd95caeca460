"""Whether some real build meets a condition, given what the build system guarantees."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from ci_tools.config.model import Assumption
from ci_tools.cpp import files, includes
from ci_tools.cpp.conditions import Witness, both, either, negate, solve, variables
from ci_tools.cpp.macros import Macro
from ci_tools.cpp.tokens import integer, is_name
from ci_tools.errors import BadValue
from ci_tools.globs import matcher
from ci_tools.registry import linked
from ci_tools.registry.model import Place
from ci_tools.source.context import Context, shared
from ci_tools.source.tree import HEADERS, SOURCES

_LANGUAGE_MACRO = re.compile(r"defined\s*(?:\(\s*(__\w+)\s*\)|(__\w+))")
_NOT_A_DEVICE = dict.fromkeys(("__CUDACC__", "__HIPCC__", "__CUDA_ARCH__"), "0")
_LANGUAGES = {
    "c": _NOT_A_DEVICE | {"__cplusplus": "0", "__OBJC__": "0"},
    **dict.fromkeys(("cc", "cpp", "cxx"), _NOT_A_DEVICE | {"__cplusplus": "1", "__OBJC__": "0"}),
    "mm": _NOT_A_DEVICE | {"__cplusplus": "1", "__OBJC__": "1"},
    "cu": {"__cplusplus": "1", "__OBJC__": "0"},
}
_MOST_MACROS = 40  # that the invariants may bring into one question


def condition(context: Context, place: Place) -> str:
    """When the text at a place is compiled: its guard, and what is assumed of its file."""
    return _conditions(context)(place.path, place.guard)


def for_language(path: str, guard: str) -> str:
    """A guard with the macros settled that follow from the kind of its file, and so differ within one build."""
    if "__" not in guard or not (known := _LANGUAGES.get(path.rpartition(".")[2])):
        return guard
    return _LANGUAGE_MACRO.sub(lambda found: known.get(found[1] or found[2], found[0]), guard)


def find_build(context: Context, guard: str, paths: Sequence[str]) -> Witness | None:
    """A build in which `guard` holds; `paths` are the files whose conditions it is made of."""
    first = solve(guard)
    if first is None or not first.values:
        return first
    sources = [path for path in paths if path.lower().endswith(SOURCES)]
    if (witness := solve(both(guard, *_relevant_invariants(context, guard, sources)))) is None:
        return None
    # Macros that only the assumptions mention would clutter the message.
    own = variables(guard)
    return witness._replace(values={name: value for name, value in witness.values.items() if name in own})


def _relevant_invariants(context: Context, guard: str, sources: Sequence[str]) -> list[str]:
    """The conditions that every build meets and that test a guard's macros, or macros which those test in turn."""
    names, pending, relevant = set(variables(guard)), variables(guard), []
    while pending and len(names) < _MOST_MACROS:
        name = pending.pop()
        applying = _invariants(context).get(name, []) + (_derivations(context, name, sources) if is_name(name) else [])
        applying += _build_invariants(context, name, sources)
        relevant += applying
        new = [other for invariant in applying for other in variables(invariant) if other not in names]
        names.update(new)
        pending += dict.fromkeys(new)
    return relevant


def when(witness: Witness, *guards: str) -> str:
    """The flags of a build for a message: all of them, or those that these guards test."""
    shown = variables(both(*guards)) if guards else witness.values
    values = {name: value for name, value in witness.values.items() if name in shown}
    return f" when {Witness(values, witness.proved).describe()}" if values else ""


def is_far_fetched(context: Context, witness: Witness, *guards: str) -> bool:
    """Whether a build needs a flag defined as 0, or what is assumed of how a tested macro relates to an assumed one."""
    tested = set(variables(both(*guards)))
    invariants = (set(variables(each.holds)) for each in context.config.assume if not each.paths)
    is_zero = any(value == 0 and is_name(name) for name, value in witness.values.items())
    return is_zero or any(
        invariant & tested and invariant & (witness.values.keys() - tested) for invariant in invariants
    )


@shared
def _conditions(context: Context) -> Callable[[str, str], str]:
    """`condition`, cached by path and guard."""
    by_paths = [(matcher(each.paths), each.holds) for each in _assumptions(context) if each.paths]
    assumed = cache(lambda path: both(*(holds for covers, holds in by_paths if covers(path))))
    return cache(lambda path, guard: both(for_language(path, guard), assumed(path)))


@shared
def _assumptions(context: Context) -> tuple[Assumption, ...]:
    for each in context.config.assume:
        if each.holds.count("(") != each.holds.count(")") or not solve(each.holds):
            raise BadValue(each.holds, f"`{each.holds}` is not a condition that can hold")
    return context.config.assume


@shared
def _invariants(context: Context) -> dict[str, list[str]]:
    """What the configuration says of every build, by the macros that it tests."""
    invariants = [each.holds for each in _assumptions(context) if not each.paths]
    for group in context.config.exclusive:
        invariants += [f"!(defined({a}) && defined({b}))" for at, a in enumerate(group) for b in group[:at]]
    by_macro: dict[str, list[str]] = {}
    for invariant in invariants:
        for name in variables(invariant):
            by_macro.setdefault(name, []).append(invariant)
    return by_macro


@shared
def _forbidding(context: Context) -> dict[str, list[str]]:
    """The headers that have an `#error`, by the macros that lead to it."""
    by_macro: dict[str, list[str]] = {}
    for header in context.tree.search(files.ERROR.pattern, HEADERS):
        for name in {name for guard in files.error_guards(context, header) for name in variables(guard)}:
            by_macro.setdefault(name, []).append(header)
    return by_macro


def _build_invariants(context: Context, name: str, sources: Sequence[str]) -> list[str]:
    """What CMake's conditions say of a macro. Each source is taken to be compiled."""
    if not is_name(name) or name.startswith("__"):
        return []
    return [
        invariant for path in dict.fromkeys(sources) if (invariant := linked.definition_invariant(context, path, name))
    ]


def _derivations(context: Context, name: str, sources: Sequence[str]) -> list[str]:
    """What the sources and their headers say of a macro, with `#error` and `#define`."""
    found: list[str] = []
    macros: list[Macro] = []
    for path in _files_about(context, name, sources):
        found += [negate(guard) for guard in files.error_guards(context, path) if name in variables(guard)]
        macros += files.header_macros(context, path).get(name, ())
    if name.startswith("_"):
        found.append(f"!defined({name}) || {name}")  # a compiler defines none of its own as 0
    return found + _definitions(name, macros)


def _files_about(context: Context, name: str, sources: Sequence[str]) -> list[str]:
    """The sources, and those of their headers that define a macro or test it for an `#error`."""
    included = {target for path in sources for target in includes.includes(context, path)}
    headers = [*files.macro_homes(context).get(name, ()), *_forbidding(context).get(name, ())] if included else []
    reached = [header for header in headers if not includes.reaching(context, header).isdisjoint(included)]
    return list(dict.fromkeys([*sources, *reached]))


def _definitions(name: str, macros: list[Macro]) -> list[str]:
    """A macro that the tree itself defines is no free flag: it follows from the conditions around its `#define`."""
    guards = [macro.guard for macro in macros]
    if any(name in variables(guard) for guard in guards):  # a default, which the command line overrides
        return [f"defined({name})"] if f"!defined({name})" in guards else []
    found = [either([negate(macro.guard), _effect(name, macro, macros)]) for macro in macros]
    return [*found, either([f"!defined({name})", *guards])] if macros else []


def _effect(name: str, macro: Macro, macros: list[Macro]) -> str:
    """What holds after a `#define`. Its value is known if it is a number, and no other one has the same guard."""
    value = integer(macro.body[0]) if len(macro.body) == 1 else None
    is_alone = all(other.guard != macro.guard or other == macro for other in macros)
    return f"defined({name}) && {name} == {value}" if is_alone and value is not None else f"defined({name})"
