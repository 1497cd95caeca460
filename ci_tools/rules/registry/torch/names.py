"""Kernels, fakes and calls that name an operator which no schema declares."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from ci_tools.cpp.conditions import variables
from ci_tools.errors import nearest
from ci_tools.findings import Finding, Related, Severity, Unverified
from ci_tools.registry.forms import forms
from ci_tools.registry.readers.torch import templates
from ci_tools.registry.readers.torch.library import PYTORCH_NAMESPACES, REGISTRY, Declared, OperatorLibrary, library
from ci_tools.registry.readers.torch.model import ANY_NAMESPACE, Binding, OperatorCall, OperatorPlace, PythonFunction
from ci_tools.registry.readers.torch.python import FAKE
from ci_tools.registry.readers.torch.python_text import python_text
from ci_tools.rules.registry.torch.flags import CUDA_VERSIONS
from ci_tools.rules.registry.torch.levels import error_if_built
from ci_tools.source.context import Context, fact
from ci_tools.source.tree import SOURCES

_MOST_SUGGESTIONS = 50  # each compares a name with every other
_NEAR = 0.8
_VERY_NEAR = 0.9
_FEWEST_FOREIGN = 5  # unresolved kernels in a namespace, below which the tree is taken to own it
_GPU_MACROS = frozenset(("USE_ROCM", *CUDA_VERSIONS))
_DATA = (".yaml", ".yml", ".json", *templates.TEMPLATE_ENDINGS)


def unresolved_names(context: Context) -> Iterator[Finding | Unverified]:
    operators = library(context)
    missing = [use for use in _uses(operators) if _is_missing(operators, use)]
    foreign = _foreign_namespaces(operators, missing)
    elsewhere = _unread_schemas(context, missing)
    doubts: dict[tuple[str, str], list[OperatorPlace]] = defaultdict(list)
    for number, use in enumerate(missing):
        if doubt := foreign.get(use.namespace) or _doubt(context, operators, use, elsewhere):
            if not isinstance(use, OperatorCall):
                doubts[use.path, doubt].append(use)
        else:
            yield _finding(context, operators, use, with_advice=number < _MOST_SUGGESTIONS)
    for (path, doubt), (first, *others) in doubts.items():
        more = f" and {len(others)} more" if others else ""
        yield Unverified(path, f"line {first.line}: no schema was found for `{first.name}`{more}, but {doubt}")


def _uses(operators: OperatorLibrary) -> Iterator[OperatorPlace]:
    """Of the calls of one operator in a file, only the first."""
    yield from operators.bindings
    yield from operators.python_functions
    yield from {(call.path, call.namespace, _base(call)): call for call in reversed(operators.calls)}.values()


def _base(use: OperatorPlace) -> str:
    return use.name.partition(".")[0]


def _is_missing(operators: OperatorLibrary, use: OperatorPlace) -> bool:
    if use.namespace in PYTORCH_NAMESPACES and not isinstance(use, Binding):
        return False  # Python also sees TorchScript's own operators, which have no entry in the YAML
    if isinstance(use, OperatorCall):  # what follows the name may be an attribute, and not an overload
        is_declared = bool(operators.overloads(use)) or use.name.startswith("__")
    else:
        is_declared = bool(operators.schemas_of(use))
    return not is_declared and (operators.owns(use.namespace) or _has_a_misspelt_namespace(operators, use))


def _has_a_misspelt_namespace(operators: OperatorLibrary, use: OperatorPlace) -> bool:
    """Whether a similar namespace has the operator and, for a kernel, lacks that kernel."""
    if use.namespace in PYTORCH_NAMESPACES or not use.namespace:
        return False
    namesakes = operators.by_name.get(_base(use), ())
    if not isinstance(use, Binding):
        return bool(nearest(use.namespace, [each.namespace for each in namesakes], _VERY_NEAR))
    lacking = [each.namespace for each in namesakes if _lacks_a_kernel(operators, each, use.dispatch_key)]
    return bool(nearest(use.namespace, lacking, _NEAR))


def _foreign_namespaces(operators: OperatorLibrary, missing: list[OperatorPlace]) -> dict[str, str]:
    """A device's plug-in may add a few operators to another package's namespace, and kernels for many."""
    unresolved = Counter(use.namespace for use in missing if isinstance(use, Binding))
    bound = Counter(binding.namespace for binding in operators.bindings)
    return {
        namespace: f"most kernels in `{namespace}` have none, so another package may declare them"
        for namespace, number in unresolved.items()
        if namespace != "aten" and number >= _FEWEST_FOREIGN and 2 * number > bound[namespace]
    }


def _unread_schemas(context: Context, missing: list[OperatorPlace]) -> dict[str, str]:
    found = declared_elsewhere(context, set(map(_base, missing)))
    if context.framework:
        in_pytorch = declared_elsewhere(context.framework, {_base(use) for use in missing if use.namespace == "aten"})
        found |= {name: context.path_of_framework(path) for name, path in in_pytorch.items()}
    return found


def declared_elsewhere(context: Context, names: set[str]) -> dict[str, str]:
    """For those names that seem to have a schema in a form that is not read: a file that has it."""
    tree, found = context.tree, {}
    for path in tree.search(names, (*SOURCES, ".py", *_DATA)):
        for name in _seemingly_declared_in(context, path, *sorted(names)):
            if not any(schema.path == path for schema in library(context).by_name.get(name, ())):
                found[name] = path
    return found | dict.fromkeys(tree.named_aside(names) if names and tree.unread() else (), "a submodule")


@fact
def _seemingly_declared_in(context: Context, path: str, *names: str) -> list[str]:
    text = _without_comments(context, path)
    return [name for name in names if name in text and _seems_declared(path, text, name)]


def _without_comments(context: Context, path: str) -> str:
    return re.sub(r"(?m)^[ \t]*(?://|#(?! *define)).*", "", context.tree.text(path))


def _seems_declared(path: str, text: str, name: str) -> bool:
    start = r"""(?:["'](?:\w+::)?|func: )"""
    no_result = r"""[^"'\n>]*\)[^"'\n>]*["']"""  # the string ends with no `->`, so it is some other text
    schema = rf"{start}{name}(?:\.\w+)?\((?!{no_result})"
    if re.search(schema, text) and "->" in text:
        return True
    # A decorator of the project's own may make an operator of a function.
    decorated = rf"@[\w.]*(?:op|define|register)[\w.]*(?:\([^()]*\))?\s+def _?{name}\("
    return path.endswith(".py") and any("fake" not in found[0] for found in re.finditer(decorated, text))


def _doubt(context: Context, operators: OperatorLibrary, use: OperatorPlace, elsewhere: dict[str, str]) -> str:
    if forms(context)[REGISTRY].is_generated(_base(use)):
        return "the build may generate it"
    if pattern := operators.pattern_for(use):
        return f"{pattern.path} may declare it"
    if path := elsewhere.get(_base(use)):
        return f"{path} may declare it"
    return "it may be in a file that could not be read" if context.tree.has_missed_a_file() else ""


def _finding(context: Context, operators: OperatorLibrary, use: OperatorPlace, *, with_advice: bool) -> Finding:
    meant = _probably_meant(operators, use) if with_advice else None
    severity: Severity | None
    if isinstance(use, Binding):
        what, severity = "has a kernel", None if _cannot_exist(context, use) else "warning"
    elif isinstance(use, PythonFunction):
        what = "has a fake" if use.dispatch_key == FAKE else "has a kernel"
        severity = "note" if _is_optional(context, use) else "warning"
    else:
        what, severity = "is used", "note"
    name = use.name.removesuffix(".default")
    advice, related = _advice(use, meant)
    finding = use.finding(
        name,
        f"`{use.namespace}::{name}` {what}, but no schema declares it",
        advice,
        *related,
        identity=f"{use.namespace} {getattr(use, 'dispatch_key', 'call')}",
        severity=severity,
    )
    return error_if_built(context, finding, use.path)


def _cannot_exist(context: Context, binding: Binding) -> bool:
    """Whether neither another package nor Python code at run time is likely to declare a kernel's operator."""
    operators = library(context)
    if binding.is_conditional or not (operators.is_pytorch or _GPU_MACROS.issuperset(variables(binding.guard))):
        return False  # the branch may be for a release or a build that has the operator
    if not operators.owns(binding.namespace):
        return False
    if binding.namespace == "aten":
        return True
    if operators.computed & {binding.namespace, ANY_NAMESPACE} or context.tree.unread():
        return False
    return any(owner.namespace == binding.namespace for owner in operators.owners)


def _lacks_a_kernel(operators: OperatorLibrary, schema: Declared, dispatch_key: str) -> bool:
    kernels = (each for each in operators.bindings if each.name == schema.name and each.namespace == schema.namespace)
    return not any(each.dispatch_key == dispatch_key for each in kernels)


def _is_optional(context: Context, function: PythonFunction) -> bool:
    """Whether the code first asks if the operator exists."""
    headers = python_text(context.tree.text(function.path)).headers_around(function.line)
    return any(header.startswith(("if", "elif", "try")) for header in headers)


def _probably_meant(operators: OperatorLibrary, use: OperatorPlace) -> Declared | None:
    """The same name in another namespace or with another overload, or else a similar name."""
    if namesakes := operators.by_name.get(_base(use)):
        return namesakes[0]
    names = [name for name, (first, *_) in operators.by_name.items() if first.namespace == use.namespace]
    close = nearest(_base(use), names, _NEAR)
    return operators.by_name[close][0] if close else None


def _advice(use: OperatorPlace, meant: Declared | None) -> tuple[str, list[Related]]:
    if not meant:
        return "Declare the operator with `def`, or remove this.", []
    name = f"{meant.namespace}::{meant.name}" if _base(meant) == _base(use) else _base(meant)
    return f"Did you mean `{name}`?", [meant.related(f"`{name}` is declared here")]
