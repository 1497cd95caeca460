"""`dll-missing-export`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from ci_tools.cmake.answers import PROVED, RULED_OUT
from ci_tools.cpp import files
from ci_tools.cpp.declarations import by_full_name
from ci_tools.cpp.statements import outline_of
from ci_tools.cpp.words import words_in
from ci_tools.findings import Finding, Location, Related, Unverified
from ci_tools.msvc import target_calls
from ci_tools.msvc.built import built_on_windows
from ci_tools.msvc.modules import CONSUMERS, OUTSIDE, consumer_targets, describe, modules, owner_of
from ci_tools.rule import rule
from ci_tools.rules.dll import advice, reach
from ci_tools.rules.dll.macros import macro_for
from ci_tools.rules.dll.needs import Need, all_needs, hides, providers
from ci_tools.rules.dll.symbols import Symbol, declared
from ci_tools.source.context import Context, fact
from ci_tools.source.tree import HEADERS

_MOST_USES = 10  # that one finding shows
_LOOK_BEHIND = 60  # characters before a name, which show whether it is in an expression
_IN_EXPRESSION = re.compile(r"(?:[.(=,]|->|\breturn) *(?:\w*::)*\Z")


@rule("dll-missing-export", "error")
def missing_export(context: Context) -> Iterator[Finding | Unverified]:
    """Another binary uses a function, constructor or static that its DLL does not export.

    A shared library on Linux exports everything by default, and a DLL only what is marked. The use compiles, and the
    linker stops with LNK2019. Users are the sources of the other modules, of the map's consumers, and of each
    `--consumer DIR`. It is reported when every overload is out of line and none is virtual, a template or exported.

    The linker must also find a `final` method, which is called directly; a member of a class template that only a
    source specialises; and the data that an inline function refers to, where its own header declares that data.

    Bad:
    ```cpp core/if_op.h
    class IfOp {
     public:
      bool Verify();
    };
    ```
    ```cpp core/if_op.cc
    #include "core/if_op.h"
    bool IfOp::Verify() { return true; }
    __declspec(dllexport) int Version() { return 1; }
    ```
    ```cpp app/main.cc
    #include "core/if_op.h"
    int main() {
      IfOp op;
      return op.Verify() ? 0 : 1;
    }
    ```

    Good:
    ```cpp core/if_op.h
    #ifdef BUILD_CORE
    #define CORE_API __declspec(dllexport)
    #else
    #define CORE_API __declspec(dllimport)
    #endif

    class CORE_API IfOp {
     public:
      bool Verify();
    };
    ```
    """
    if context.tree.outside:
        context.count("consumer_files", len(context.tree.outside))
        if not providers(context, OUTSIDE):
            yield Unverified(".", "the consumer was not checked: every module exports through a .def file")
    for needs, paths in _suspected(context):
        symbol = needs[0].symbol
        unmet = _unmet(context, needs, paths)
        if unmet and symbol.name not in files.macro_homes(context):
            definitions = [other.path for other in _declarations(context, symbol, paths) if other.is_definition]
            yield from _report(context, unmet, definitions)


def _suspected(context: Context) -> Iterator[tuple[list[Need], list[str]]]:
    """The needs for each symbol that may be missing, with the files that may declare or define it."""
    by_symbol: dict[str, list[Need]] = defaultdict(list)
    for need in all_needs(context):
        by_symbol[need.symbol.full_name].append(need)
    # The header and its own source decide most of them, before the whole tree is searched.
    undecided = [needs for needs in by_symbol.values() if _unmet(context, needs, _nearby(context, needs[0].symbol))]
    mentions = _mentions(context, *sorted({_pattern(needs[0].symbol) for needs in undecided}))
    for needs in undecided:
        symbol = needs[0].symbol
        yield needs, [*_nearby(context, symbol), *mentions.get(_pattern(symbol), ())]


def _nearby(context: Context, symbol: Symbol) -> list[str]:
    return [symbol.path, *filter(None, [advice.matching_source(context, symbol.path)])]


def _pattern(symbol: Symbol) -> str:
    """How its definition spells it: `Class::member`, `function(` or `variable`."""
    if symbol.is_member:
        return "::".join(symbol.full_name.split("::")[-2:])
    return symbol.name + "(" * (symbol.kind == "function")


@fact
def _mentions(context: Context, *patterns: str) -> dict[str, list[str]]:
    """For each pattern, the files in which it may be part of a declaration."""
    expressions = {each: _expression(each) for each in patterns}
    by_word: dict[str, list[str]] = defaultdict(list)
    for pattern in patterns:
        by_word[words_in(pattern)[-1]].append(pattern)
    found: dict[str, list[str]] = defaultdict(list)
    for path in (*context.tree.search(expressions.values()), *(context.tree.outside if patterns else ())):
        text = context.tree.text(path)
        for word in by_word.keys() & words_in(text):
            for pattern in by_word[word]:
                if any(_may_declare(text, each.start()) for each in re.finditer(expressions[pattern], text)):
                    found[pattern].append(path)
    return found


def _expression(pattern: str) -> str:
    return re.escape(pattern).replace("::", r"\s*(?:<[^;{}]*>\s*)?::\s*").replace(r"\(", r"\s*\(")


def _may_declare(text: str, offset: int) -> bool:
    """False for a call on an object, in brackets or after `=`."""
    return not _IN_EXPRESSION.search(text, max(offset - _LOOK_BEHIND, 0), offset)


def _declarations(context: Context, symbol: Symbol, paths: Iterable[str]) -> list[Symbol]:
    """Its declarations in these files. `void B::f() {}` may come after `using namespace a`."""
    return [
        other
        for path in dict.fromkeys(paths)
        for other in declared(context, path, symbol.name.lstrip("~"))
        if other.kind != "class"
        and (other.full_name == symbol.full_name or (other.scope and symbol.full_name.endswith(f"::{other.full_name}")))
    ]


def _unmet(context: Context, needs: list[Need], paths: Iterable[str]) -> list[Need]:
    """The needs that nothing in these files meets: an export, an inline body, or a source of the user's own."""
    definitions = []
    for other in _declarations(context, needs[0].symbol, paths):
        if other.is_exported or (other.is_definition and other.path.lower().endswith(HEADERS)):
            return []
        if other.is_definition:
            definitions.append(other.path)
    return [need for need in needs if all(_is_out_of_reach(context, need, path) for path in definitions)]


def _is_out_of_reach(context: Context, need: Need, definition: str) -> bool:
    owner = owner_of(context)
    exports = providers(context, owner(need.path) or "").get(owner(definition) or "")
    return hides(exports, need.symbol) and not _links(context, need.path, definition)


def _links(context: Context, user: str, path: str) -> bool | None:
    own = consumer_targets(context).get(user)
    return target_calls.compiles(context, own, user, path) if own else False


@fact
def _static_library(context: Context, binary: str, definition: str) -> str:
    """A library in one module's folders that another module may link as well."""
    owner = owner_of(context)
    scripts = [script for script in context.tree.files(target_calls.SCRIPTS) if owner(script) == binary]
    return target_calls.static_library(context, definition, scripts, owner(definition) or "")


def _report(context: Context, needs: list[Need], definitions: list[str]) -> Iterator[Finding | Unverified]:
    built = [path for path in definitions if built_on_windows(context, path)]
    if definitions and not built:
        return
    sure = []
    for need in needs:
        if doubt := _doubt(context, need, built):
            yield Unverified(need.path, f"`{need.symbol.full_name}` is not exported, but {doubt}")
        elif reach.file_answer(context, need.path) != RULED_OUT:
            sure.append(need)
    if sure and any(reach.file_answer(context, path) != RULED_OUT for path in built):
        proved = [need for need in sure if reach.file_answer(context, need.path) == PROVED]
        finding = _finding(context, proved or sure, owner_of(context)(built[0]) or "")
        user = sure[0].path
        yield finding if proved else replace(finding, doubt=f"{reach.file_answer(context, user).reason} (`{user}`)")


def _doubt(context: Context, need: Need, definitions: list[str]) -> str:
    """Why the link may succeed all the same; empty if it cannot."""
    symbol = need.symbol
    if symbol.is_member and symbol.name in _macro_words(context, symbol.path, symbol.scope):
        return "a macro in its class may add an overload"
    if not definitions:
        return "its definition was not found"
    if _links(context, need.path, definitions[0]) is None:
        return "a variable in its target's `DEPS` may link it statically"
    if library := _static_library(context, owner_of(context)(need.path) or "", definitions[0]):
        return f"it may be linked statically, from `{library}`"
    return need.doubt


@fact
def _macro_words(context: Context, header: str, owner: str) -> frozenset[str]:
    """The words in the macros that are called among a class's members."""
    source, homes = files.source(context, header), files.macro_homes(context)
    called: set[str] = set()
    for found in by_full_name(source).get(owner, ()):
        for member in outline_of(source).statements(found.body) if found.body else ():
            called.update(words_in(source.skeleton[member.start : member.end]))
    words: set[str] = set()
    for name in sorted(called & homes.keys()):
        for home in homes[name]:
            for macro in files.header_macros(context, home).get(name, ()):
                words.update(macro.body)
    return frozenset(words)


def _finding(context: Context, needs: list[Need], provider: str) -> Finding:
    """It is reported at the declaration, which is where the fix goes, and is in the tree wherever the user is."""
    symbol, module = needs[0].symbol, modules(context)[provider]
    source = files.source(context, symbol.path)
    declaration = next(
        each
        for each in by_full_name(source)[symbol.full_name]
        if each.kind == symbol.kind and "delete" not in each.trailing
    )
    name, user = declaration.scoped_name, describe(owner_of(context)(needs[0].path) or "")
    problem = "exports its data only with a macro" if module.exports == "all" else "does not export it"
    is_for_tests = all(owner_of(context)(need.path) == CONSUMERS for need in needs)
    macro = macro_for(context, symbol.path, module, is_for_tests=is_for_tests)
    how = f", or put `{macro}` on its class and on none of the members" if declaration.owner else ""
    if declaration.is_templated:
        how = f", and put `{macro}` on its specialisation too"
    return Location(symbol.path, *source.position(declaration.offset)).finding(
        name,
        f"{user} uses `{name}`, but {describe(provider)} {problem}: on Windows the link fails with LNK2019",
        f"Export it{how}:\n{advice.with_macro(advice.head_of(source, declaration), macro)};",
        *(_use(need) for need in needs[:_MOST_USES]),
        identity=declaration.namespace,
    )


def _use(need: Need) -> Related:
    return Related(need.path, need.line, f"used here, through `{need.through}`" if need.through else "used here")
