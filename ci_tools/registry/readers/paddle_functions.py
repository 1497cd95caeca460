"""Finding the function that a Paddle kernel registers: in its file, in a macro of that file, or in a header."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ci_tools.cpp import includes
from ci_tools.cpp.conditions import possible
from ci_tools.cpp.declarations import is_macro_like
from ci_tools.cpp.functions import Function, functions_named, parameters_of
from ci_tools.cpp.macros import Unexpandable
from ci_tools.cpp.patterns import positions
from ci_tools.cpp.tokens import skip
from ci_tools.cpp.unit import Unit
from ci_tools.cpp.words import occurrences
from ci_tools.registry.index import indexes
from ci_tools.registry.model import Mention
from ci_tools.registry.scan import mentions_in
from ci_tools.registry.wrappers import leading_to
from ci_tools.source.context import Context, fact, shared

_PLUGIN_MACROS = ("PD_REGISTER_PLUGIN_KERNEL", "PD_BUILD_PHI_KERNEL", "PD_CUSTOM_KERNEL_REGISTER")
_REGISTERS_A_CLASS = "PD_REGISTER_STRUCT_KERNEL"
_DEEPEST_INCLUDE = 3


def registrations(context: Context) -> list[Mention]:
    index = indexes(context).get("kernels")
    return index.by_role["definition"] if index else []


def is_of_plugin(kernel: Mention) -> bool:
    return kernel.macro.startswith(_PLUGIN_MACROS)


def has_function(kernel: Mention) -> bool:
    return kernel.macro != _REGISTERS_A_CLASS and function_name(kernel).isidentifier()


def function_name(kernel: Mention) -> str:
    return kernel.field("FUNCTION").partition("<")[0].rpartition("::")[2]


def functions_of(context: Context, kernel: Mention) -> list[Function]:
    """The overloads and `#if` branches of a kernel's function, from the nearest file that has any."""
    name, namespace = function_name(kernel), kernel.field("FUNCTION").partition("<")[0].rpartition("::")[0]
    for functions in _nearest_first(context, kernel.path, name):
        found = [
            function
            for function in functions
            if f"::{function.namespace}".endswith(namespace)
            and (not function.guard or possible(function.guard, kernel.guard))
        ]
        if found:
            return [] if any(map(_has_macro_for_parameters, found)) else found
    return []


def _has_macro_for_parameters(function: Function) -> bool:
    return any(not each.name and is_macro_like(each.type.partition("(")[0]) for each in function.parameters)


def _nearest_first(context: Context, path: str, name: str) -> Iterator[list[Function]]:
    yield own_functions(context, path).get(name, [])
    seen, level = {path}, [path]
    for _ in range(_DEEPEST_INCLUDE):
        level = list(dict.fromkeys(header for each in level for header in includes.includes(context, each)))
        level = [header for header in level if header not in seen]
        seen.update(level)
        # A header that only declares the function is far quicker to read than one that defines it.
        for header in sorted(level, key=lambda header: "impl" in header):
            if name in _text(context, header):
                yield functions_named(context, header, name)
    for header in sorted(seen - {path}):
        if name.removesuffix("Kernel").removesuffix("Grad") in _text(context, header):
            yield [function for function in _from_macros(context, header) if function.name == name]


@shared
def _text(context: Context, path: str) -> str:
    return context.tree.text(path)


@fact
def own_functions(context: Context, path: str) -> dict[str, list[Function]]:
    """The functions that a file both has and registers."""
    text = context.tree.text(path)
    wanted = {function_name(each) for each in mentions_in(context, path) if each.registry == "kernels"}
    found: dict[str, list[Function]] = defaultdict(list)
    # A name that appears only as a macro's argument is declared elsewhere, so the file need not be parsed.
    if written := sorted(name for name in wanted if len(occurrences(text, name)) > text.count(f"::{name},")):
        for function in functions_named(context, path, " ".join(written)):
            found[function.name].append(function)
    if wanted - found.keys() and "define" in text:
        for function in _from_macros(context, path):
            found[function.name].append(function)
    return {name: functions for name, functions in found.items() if name in wanted}


@fact
def _from_macros(context: Context, path: str) -> list[Function]:
    """The `void` functions that calls of a file's own macros declare."""
    unit = Unit(context, path, headers="none")
    macros = [macro for changes in unit.local_macros.values() for _, macro in changes if macro]
    found: list[Function] = []
    for name in sorted(leading_to(["void"], macros, ()) - {"void"}):
        for start in occurrences(unit.source.skeleton, name):
            try:
                found += _declared_by_call(unit, start, name)
            except Unexpandable:
                continue  # its kernel has no function then, and is unverified
    return found


def _declared_by_call(unit: Unit, start: int, macro: str) -> Iterator[Function]:
    line, column = unit.source.position(start)
    for outer, call, _ in unit.calls(start, start + len(macro)):
        for guard, heads in unit.expand(call, start, outer, _heads):
            for name, listed in heads:
                yield Function(
                    *(unit.path, line, column, guard, unit.namespace(start), name, parameters_of(listed), ("void",)),
                    is_definition=False,
                    is_template=True,
                    is_private=False,
                )


def _heads(tokens: list[str]) -> list[tuple[str, Sequence[str]]]:
    """The name and the parameters of each `void name(...)`."""
    starts = [at + 2 for at in positions(tokens, "void") if tokens[at + 2 : at + 3] == ["("]]
    return [(tokens[at - 1], tokens[at + 1 : skip(tokens, at) - 1]) for at in starts]
