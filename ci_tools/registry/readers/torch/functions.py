"""The C++ functions that bindings name: what a binding's file sees of them, and where they are defined."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator

from msgspec.structs import replace

from ci_tools.cpp import files, includes
from ci_tools.cpp.conditions import possible
from ci_tools.cpp.functions import Function, functions_named
from ci_tools.cpp.words import words_in
from ci_tools.registry.readers.torch import templates, types
from ci_tools.registry.readers.torch.library import library
from ci_tools.registry.readers.torch.model import Binding
from ci_tools.source.context import Context, fact, shared

_DEEPEST_INCLUDE = 2  # a bound function is declared in the file, in its headers, or in theirs
_LAMBDA = "<lambda>"  # in place of a name
_POINTER_ALIAS = re.compile(r"(?m)^using\s+(\w+)\s*=\s*((?:\w+::)intrusive_ptr<[\w:]+>);")
_TYPE_NAME = re.compile(r"(?:\b(?:using|class|struct|enum)\s+|\btypedef\s[^;]{0,200}\s(?=\w+;))(\w+)")
_USING_NAMESPACE = re.compile(r"\busing\s+namespace\s+([\w:]+)")


def short_name(binding: Binding) -> str:
    return binding.function.rpartition(":")[2]


def visible(context: Context, binding: Binding) -> list[Function]:
    """The declarations that a binding may mean; none if one of them is a template."""
    named = _seen_by_bindings(context, binding.path).get(short_name(binding), [])
    return _looked_up(context, binding, [each for each in named if possible(binding.guard, each.guard)])


def kernels(context: Context, binding: Binding) -> list[Function]:
    """As `visible`, or the lambda that is bound."""
    if binding.lambda_parameters is None:
        return [_without_aliases(context, each) for each in visible(context, binding)] if binding.function else []
    place = (binding.path, binding.line, binding.column, binding.guard)
    head = (binding.scope, _LAMBDA, binding.lambda_parameters, ())
    return [Function(*place, *head, is_definition=True, is_template=False, is_private=True)]


def _without_aliases(context: Context, function: Function) -> Function:
    """With each alias of a pointer to a custom class written out."""
    if library(context).is_pytorch:
        return function
    parameters = []
    for parameter in function.parameters:
        name = types.unknown_name(parameter.type)
        meaning = _pointer_aliases(context).get(name) if name else None
        parameters.append(replace(parameter, type=meaning) if meaning else parameter)
    return replace(function, parameters=tuple(parameters))


@shared
def _pointer_aliases(context: Context) -> dict[str, str]:
    """The aliases of `intrusive_ptr` types whose names the tree gives to nothing else."""
    tree = context.tree
    found = dict(each for path in tree.search("intrusive_ptr<") for each in _POINTER_ALIAS.findall(tree.text(path)))
    texts = [tree.text(path) for path in tree.search(set(found))] if found else []
    declared = Counter(name for text in texts for name in _TYPE_NAME.findall(text))
    return {name: meaning for name, meaning in found.items() if declared[name] == 1}


def declarations(context: Context, binding: Binding) -> list[Function]:
    """As `visible`, with those in branches that are never compiled with the binding."""
    return _looked_up(context, binding, _seen_by_bindings(context, binding.path).get(short_name(binding), []))


def definitions(context: Context, prototype: Function) -> list[Function]:
    """The definitions, in any file, of a name that a binding sees only declared in some configuration."""
    return [
        each
        for each in definitions_by_name(context).get(prototype.name, [])
        if each.namespace == prototype.namespace and (each.path == prototype.path or not each.is_private)
    ]


@shared
def definitions_by_name(context: Context) -> dict[str, list[Function]]:
    """Of each name that some binding sees declared without a body."""
    found: dict[str, list[Function]] = defaultdict(list)
    for path in holders(context):
        for function in _definitions_in(context, path):
            found[function.name].append(function)
    return dict(found)


@fact
def _definitions_in(context: Context, path: str) -> list[Function]:
    return [each for each in functions_in(context, [path], _declared_names(context)) if each.is_definition]


def holders(context: Context) -> list[str]:
    """The files that may define what the bindings see declared."""
    return context.tree.search(_declared_names(context))


def seen_from(context: Context, path: str, names: Collection[str]) -> dict[str, list[Function]]:
    """The functions with these names in a file and its nearest headers."""
    found: dict[str, list[Function]] = defaultdict(list)
    level, seen = [path], {path}
    for depth in range(_DEEPEST_INCLUDE + 1):
        for function in functions_in(context, level, names):
            found[function.name].append(function)
        # Deeper headers are read only for what is still missing: in PyTorch there are hundreds.
        names = [name for name in names if name not in found or (not depth and _needs_header(found[name]))]
        if not names:
            break
        level = sorted({header for each in level for header in includes.includes(context, each)} - seen)
        seen.update(level)
    return dict(found)


def functions_in(context: Context, paths: Iterable[str], names: Collection[str]) -> Iterator[Function]:
    for path in paths:
        if present := sorted(words_of(context, path).intersection(names)):
            yield from functions_named(context, path, " ".join(present))


@shared
def words_of(context: Context, path: str) -> frozenset[str]:
    """None for a template, which is not C++ yet."""
    text = context.tree.text(path)
    return frozenset(() if templates.is_template(text) else words_in(text))


@shared
def _bound_names(context: Context) -> dict[str, set[str]]:
    by_path: dict[str, set[str]] = defaultdict(set)
    for binding in library(context).bindings:
        if binding.function:
            by_path[binding.path].add(short_name(binding))
    return dict(by_path)


@fact
def _names_bound_in(context: Context, path: str) -> set[str]:
    return _bound_names(context).get(path, set())


@fact
def _seen_by_bindings(context: Context, path: str) -> dict[str, list[Function]]:
    return seen_from(context, path, _names_bound_in(context, path))


@fact
def _declared_names(context: Context) -> set[str]:
    seen = (each for binding in library(context).bindings if binding.function for each in visible(context, binding))
    return {function.name for function in seen if not function.is_definition}


def _looked_up(context: Context, binding: Binding, named: list[Function]) -> list[Function]:
    found = _in_scope(binding, named) or _through_using(context, binding, named)
    return [] if any(each.is_template for each in found) else found


def _in_scope(binding: Binding, named: list[Function]) -> list[Function]:
    """As C++ looks a name up: in the innermost namespace that has it."""
    scopes = [] if binding.function.startswith("::") else binding.scope.split("::")
    for depth in range(len(scopes), -1, -1):
        wanted = _qualified(binding, *scopes[:depth])
        if found := [each for each in named if each.namespace == wanted]:
            return found
    return []


def _through_using(context: Context, binding: Binding, named: list[Function]) -> list[Function]:
    used = _USING_NAMESPACE.findall(files.source(context, binding.path).skeleton) if named else []
    endings = tuple("::" + _qualified(binding, each.strip(":")) for each in used)
    return [each for each in named if f"::{each.namespace}".endswith(endings)]


def _qualified(binding: Binding, *namespaces: str) -> str:
    """The namespace that the qualifier of a bound function means, seen from these."""
    qualifier = binding.function.rpartition("::")[0].strip(":")
    return "::".join(filter(None, [*namespaces, qualifier]))


def _needs_header(own: list[Function]) -> bool:
    """Whether a header's declaration can matter beside a file's own."""
    return not any(each.is_definition and not each.guard for each in own)
