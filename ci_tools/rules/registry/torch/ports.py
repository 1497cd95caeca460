"""What a port to another device lacks: an operator in its bindings, or a source in its build script."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations

from ci_tools.cmake.answers import PROVED
from ci_tools.cpp.conditions import both, negate
from ci_tools.cpp.functions import Function
from ci_tools.findings import Finding
from ci_tools.registry.listed import scripts_naming
from ci_tools.registry.readers.torch import functions
from ci_tools.registry.readers.torch.binaries import ROCM, binaries
from ci_tools.registry.readers.torch.library import library
from ci_tools.registry.readers.torch.model import Binding, SchemaPlace
from ci_tools.rules.registry.torch.builds import FOR_ROCM
from ci_tools.rules.registry.torch.flags import find_usual_build, on_the_host
from ci_tools.source.context import Context

_FINDS_FILES = re.compile(r"glob(?!al)|\b(?:listdir|f?walk|iterdir|scandir)\b")
_FEWEST_SHARED = 3  # schemas of two files that are versions of one another


def unported(context: Context) -> Iterator[Finding]:
    operators = library(context)
    by_path: dict[str, list[Binding]] = defaultdict(list)
    for binding in operators.bindings:
        by_path[binding.path].append(binding)
    reported = set()
    for other, first in _versions(context):
        for binding in by_path[other]:
            key = (first.path, binding.name)
            if key not in reported and (function := _left_unbound(context, binding, first.path)):
                reported.add(key)
                yield first.finding(
                    binding.name,
                    f"`{binding.name}` is not declared here, although its function is built with this file",
                    "Declare and bind it here too, if it works on this device.",
                    binding.related("another build binds it here"),
                    function.related("it is defined here"),
                    severity="note",
                )


def unlisted_sources(context: Context) -> Iterator[Finding]:
    """Bound functions whose source one `setup*.py` leaves out, although it lists the file that binds them."""
    for binding in () if library(context).is_pytorch else library(context).bindings:
        scripts = [each for each in scripts_naming(context, binding.path) if _lists_every_source(context, each)]
        if not scripts or binding.guard or not (defined := _definitions_elsewhere(context, binding)):
            continue
        naming = set().union(*(scripts_naming(context, each.path) for each in defined))
        for script in sorted(set(scripts) - naming) if naming.intersection(scripts) else ():
            yield binding.finding(
                binding.name,
                f"`{defined[0].name}` is bound, but {script} does not list its source",
                "Add the source there, or bind the function only in the builds that have it.",
                *(each.related("it is defined here") for each in defined),
                identity=f"{defined[0].name} {script}",
                severity="warning",
            )


def _lists_every_source(context: Context, script: str) -> bool:
    return script.endswith(".py") and not _FINDS_FILES.search(context.tree.text(script))


def _definitions_elsewhere(context: Context, binding: Binding) -> list[Function]:
    """None if the binding's own file or a header has one."""
    visible = functions.visible(context, binding)
    if any(each.is_definition for each in visible):
        return []
    return [each for prototype in visible for each in functions.definitions(context, prototype)]


def _versions(context: Context) -> Iterator[tuple[str, SchemaPlace]]:
    """Each file that repeats the schemas of another one: that other file, and its own first schema."""
    names: dict[str, set[tuple[str, str]]] = defaultdict(set)
    first: dict[str, SchemaPlace] = {}
    for schema in () if library(context).is_pytorch else library(context).schemas:
        if not schema.path.endswith(".py"):
            names[schema.path].add((schema.namespace, schema.name))
            first.setdefault(schema.path, schema)
    large = [path for path in names if len(names[path]) >= _FEWEST_SHARED]
    for other, path in permutations(large, 2):
        if len(names[other] & names[path]) >= _FEWEST_SHARED:
            yield other, first[path]


def _left_unbound(context: Context, binding: Binding, path: str) -> Function | None:
    """The definition of a binding's function that is built with a file, if that build does not declare the operator."""
    declaring = {schema.path for schema in library(context).overloads(binding)}
    if not binding.function or path in declaring or any(_are_built_together(context, each, path) for each in declaring):
        return None
    gpu = ROCM if FOR_ROCM.search(path) else negate(ROCM)
    for each in _definitions_elsewhere(context, binding):
        guard = both(gpu, on_the_host(each.path, each.guard), on_the_host(binding.path, binding.guard))
        if _are_built_together(context, each.path, path) and find_usual_build(context, guard, [each.path]):
            return each
    return None


def _are_built_together(context: Context, source: str, path: str) -> bool:
    """Where CMake does not tell, a script such as `setup_rocm.py` names both."""
    build = binaries(context).build
    if build.lists(path):
        return build.share_a_binary(source, path) == PROVED
    return not scripts_naming(context, path).isdisjoint(scripts_naming(context, source))
