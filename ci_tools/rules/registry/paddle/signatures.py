"""`signature-mismatch`: the operator YAML against kernels and InferMeta functions."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ci_tools.cpp.conditions import both, possible
from ci_tools.cpp.functions import Function, Parameter, functions_named
from ci_tools.findings import Finding, Location, Severity, Unverified
from ci_tools.plurals import first_few
from ci_tools.registry.configurations import condition, find_build, when
from ci_tools.registry.index import mentioning_files
from ci_tools.registry.model import Mention
from ci_tools.registry.readers.paddle_functions import (
    function_name,
    functions_of,
    has_function,
    is_of_plugin,
    own_functions,
    registrations,
)
from ci_tools.registry.readers.paddle_signatures import (
    ANY,
    PaddleArgument,
    PaddleSignature,
    argument_of,
    is_static_only,
    signatures,
)
from ci_tools.registry.scan import mentions_in
from ci_tools.rules.registry.paddle.names import own_kernels, unread_yaml
from ci_tools.rules.registry.signatures import ParameterList, mismatch
from ci_tools.source.context import Context, fact, for_each, shared

# Whether a function that takes the second argument can be given the first.
Test = Callable[[PaddleArgument, PaddleArgument], bool]

_MAINTAINED_BACKENDS = ("CPU", "GPU", "")  # whose kernels the framework's CI runs
_NUMBERS = frozenset(("bool", "int", "int64_t", "float", "double"))


class _Expected(NamedTuple):
    label: str
    place: Location
    arguments: Sequence[PaddleArgument]

    def shown(self) -> ParameterList:
        names = [argument.name for argument in self.arguments]
        return ParameterList(self.label, self.place, list(map(str, self.arguments)), names)


def mismatches(context: Context) -> Iterator[Finding | Unverified]:
    yield from unread_yaml(context)
    yield from _of_kernels(context)
    yield from _of_infer_meta(context)


def _of_kernels(context: Context) -> Iterator[Finding | Unverified]:
    _in_yaml(context)  # once, and not in each worker
    for_each(context, _read_ahead, mentioning_files(context))
    kernels = [each for each in own_kernels(context) if _is_compared(context, each)]
    compared, unfound = [], []
    for kernel in kernels:
        if functions := functions_of(context, kernel):
            compared.append((kernel, functions))
        elif not _is_frameworks_own(context, kernel):
            unfound.append(kernel)
    context.count("signatures", len(compared))
    yield from _once_for_each_function(context, compared)
    if not (context.framework or compared) and (first := next(filter(is_of_plugin, own_kernels(context)), None)):
        yield Unverified(first.path, "no kernel of this plug-in was compared with its framework: pass `--against DIR`")
    yield from _not_checked(unfound)


@fact
def _read_ahead(context: Context, path: str) -> bool:
    """Read a file's functions right after its registrations, so that it is lexed once. False if none is needed."""
    kernels = (each for each in mentions_in(context, path) if (each.registry, each.role) == ("kernels", "definition"))
    return any(_is_compared(context, kernel) for kernel in kernels) and bool(own_functions(context, path))


def _is_compared(context: Context, kernel: Mention) -> bool:
    return has_function(kernel) and bool(_expected(context, kernel.key[0]))


def _once_for_each_function(context: Context, compared: list[tuple[Mention, list[Function]]]) -> Iterator[Finding]:
    """Several backends may register one function."""
    seen: set[tuple[str, str, int, str]] = set()
    for kernel, functions in compared:
        for function in functions:
            identity = (kernel.key[0], function.path, function.line, function.guard)
            if identity not in seen and (finding := _of_kernel(context, kernel, function, functions)):
                seen.add(identity)
                yield finding


def _not_checked(kernels: list[Mention]) -> Iterator[Unverified]:
    by_path = defaultdict(list)
    for kernel in kernels:
        by_path[kernel.path].append(f"`{function_name(kernel)}`")
    for path, names in by_path.items():
        shown = first_few(list(dict.fromkeys(names)))
        yield Unverified(path, f"the parameters of {shown} were not checked: no declaration could be read")


def _expected(context: Context, name: str) -> list[_Expected]:
    """What may be passed to a kernel. A plug-in may also follow the framework's own kernel, which may have no YAML."""
    found = _in_yaml(context).get(name, [])
    if framework := context.framework:
        found = found + [_from_outside(context, each) for each in _in_yaml(framework).get(name, [])]
        found = found or _of_framework_kernels(context, name)
    return found


@shared
def _in_yaml(context: Context) -> dict[str, list[_Expected]]:
    found = defaultdict(list)
    for signature in signatures(context):
        if signature.target == "kernel":
            found[signature.name].append(_Expected("operator YAML", signature, signature.arguments))
    return dict(found)


@shared
def _maintained_kernels(context: Context) -> dict[str, list[Mention]]:
    found = defaultdict(list)
    for kernel in registrations(context):
        if kernel.key[1] in _MAINTAINED_BACKENDS and has_function(kernel):
            found[kernel.key[0]].append(kernel)
    return dict(found)


def _is_frameworks_own(context: Context, kernel: Mention) -> bool:
    """Whether a plug-in registers the very function that the framework registers under this name."""
    others = _maintained_kernels(context.framework).get(kernel.key[0], []) if context.framework else []
    return any(other.field("FUNCTION") == kernel.field("FUNCTION") for other in others)


def _of_framework_kernels(context: Context, name: str) -> list[_Expected]:
    if not (framework := context.framework):
        return []
    kernels = _maintained_kernels(framework).get(name, [])
    return [
        _from_outside(context, _Expected("framework's kernel", function, _arguments(_after_context(function))))
        for kernel in kernels
        for function in functions_of(framework, kernel)
    ]


def _from_outside(context: Context, expected: _Expected) -> _Expected:
    place = expected.place
    return expected._replace(place=Location(context.path_of_framework(place.path), place.line, place.column))


def _after_context(function: Function) -> Sequence[Parameter]:
    """A kernel's first parameter is the device context, whose template parameter may have any name."""
    parameters = function.parameters
    return parameters[1:] if parameters and argument_of(parameters[0]).role == "unknown" else parameters


def _arguments(parameters: Sequence[Parameter]) -> list[PaddleArgument]:
    return list(map(argument_of, parameters))


def _of_kernel(context: Context, kernel: Mention, function: Function, overloads: list[Function]) -> Finding | None:
    """One overload must fit one of the operators that name the kernel. Hand-written code may adapt the others."""
    expected = _expected(context, kernel.key[0])
    beside = [other for other in overloads if other is function or possible(other.guard, function.guard)]
    lists = [_arguments(_after_context(other)) for other in beside]
    if _any_fits(expected, lists, _is_same) or beside[0] is not function:
        return None
    if not (build := find_build(context, both(condition(context, kernel), function.guard), [kernel.path])):
        return None
    if not (level := _level(context, kernel, expected, lists)):
        return None
    finding = _nearest_mismatch(kernel, function, expected, when(build, function.guard))
    return finding and replace(finding, severity="warning" if level == "warning" or not build.proved else None)


def _level(
    context: Context, kernel: Mention, expected: list[_Expected], lists: list[list[PaddleArgument]]
) -> Severity | None:
    """How bad it is that none of a kernel's overloads, whose parameters are `lists`, fits exactly."""
    is_like_framework = _any_fits(_of_framework_kernels(context, kernel.key[0]), lists, _is_same)
    is_only_optional = _any_fits(expected, lists, _is_same_but_for_optional)
    if is_like_framework and is_only_optional:
        return None
    is_harmless = all(_ignores_last_attributes(each, lists[0]) for each in expected)
    return "warning" if is_like_framework or is_only_optional or is_harmless else "error"


def _any_fits(expected: list[_Expected], lists: list[list[PaddleArgument]], test: Test) -> bool:
    return any(_all_fit(each.arguments, actual, test) for each in expected for actual in lists)


def _nearest_mismatch(kernel: Mention, function: Function, expected: list[_Expected], flags: str) -> Finding | None:
    parameters = _after_context(function)
    actual = _arguments(parameters)
    nearest = min(expected, key=lambda each: _distance(each.arguments, actual))
    return mismatch(
        kernel.key[0],
        nearest.shown(),
        _shown("kernel", function, parameters),
        lambda left, right: _is_same(nearest.arguments[left], actual[right]),
        when=flags,
        related=[kernel.related("registered here")],
    )


def _ignores_last_attributes(expected: _Expected, actual: Sequence[PaddleArgument]) -> bool:
    """The static graph can run such a kernel, which does not read them."""
    outputs = [argument for argument in expected.arguments if argument.role == "output"]
    passed = [argument for argument in expected.arguments if argument.role != "output"]
    taken = max(len(actual) - len(outputs), 0)
    is_only_attributes = all(argument.role == "attribute" for argument in passed[taken:])
    fits = _all_fit([*passed[:taken], *outputs], actual, _is_same)
    return is_static_only(expected.place.path) and is_only_attributes and fits


def _shown(label: str, function: Function, parameters: Sequence[Parameter]) -> ParameterList:
    return ParameterList(label, function, list(map(str, parameters)), [parameter.name for parameter in parameters])


def _distance(expected: Sequence[PaddleArgument], actual: Sequence[PaddleArgument]) -> int:
    wrong = sum(not _is_same(left, right) for left, right in zip(expected, actual, strict=False))
    return wrong + abs(len(expected) - len(actual))


def _all_fit(expected: Sequence[PaddleArgument], actual: Sequence[PaddleArgument], test: Test) -> bool:
    return len(expected) == len(actual) and all(map(test, expected, actual))


def _is_same(passed: PaddleArgument, taken: PaddleArgument) -> bool:
    """A kernel is called through a cast pointer or a context of variants, so nothing is converted."""
    is_input = passed.role == taken.role == "input"
    return _is_same_but_for_optional(passed, taken) and not (is_input and passed.is_optional != taken.is_optional)


def _is_same_but_for_optional(passed: PaddleArgument, taken: PaddleArgument) -> bool:
    if "unknown" in (passed.role, taken.role):
        return True
    return passed.role == taken.role and (passed.type == taken.type or ANY in (passed.type, taken.type))


def _converts(passed: PaddleArgument, taken: PaddleArgument) -> bool:
    """An InferMeta function is called directly, so C++ converts what it can."""
    if _is_same_but_for_optional(passed, taken):
        return True
    if passed.type in _NUMBERS:
        return taken.type in _NUMBERS or taken.type == "Scalar"
    return (passed.type, taken.type) in (("int[]", "IntArray"), ("int64_t[]", "IntArray"), ("str", "Scalar"))


def _of_infer_meta(context: Context) -> Iterator[Finding]:
    """A function that is not found is `entry-unresolved`."""
    wanted = [signature for signature in signatures(context) if signature.target == "infer_meta"]
    functions = _infer_meta_functions(context, {signature.name for signature in wanted})
    for signature in wanted:
        overloads = functions.get(signature.name, [])
        if overloads and not any(_can_call(signature, function) for function in overloads):
            yield from _of_call(signature, overloads[0])


def _infer_meta_functions(context: Context, names: set[str]) -> dict[str, list[Function]]:
    """From the headers where they belong, which have the default values, or else from any file."""
    headers = [path for path in context.tree.files((".h",)) if "infermeta/" in path and "/spmd_rules/" not in path]
    found = _functions_in(context, headers, names)
    missing = names - found.keys()
    return found | _functions_in(context, context.tree.search(rf"void\s+{name}\b" for name in missing), missing)


def _functions_in(context: Context, paths: list[str], names: set[str]) -> dict[str, list[Function]]:
    found = defaultdict(list)
    for path in paths if names else ():
        for function in functions_named(context, path, " ".join(sorted(names))):
            found[function.name].append(function)
    return found


def _needed(signature: PaddleSignature, function: Function) -> Sequence[Parameter]:
    """Without the last parameters that the call may leave out."""
    parameters = list(function.parameters)
    while len(parameters) > len(signature.arguments) and parameters[-1].has_default:
        parameters.pop()
    return parameters[:-1] if parameters and parameters[-1].type.endswith("MetaConfig") else parameters


def _can_call(signature: PaddleSignature, function: Function) -> bool:
    return _all_fit(signature.arguments, _arguments(_needed(signature, function)), _converts)


def _of_call(signature: PaddleSignature, function: Function) -> Iterator[Finding]:
    """At the YAML, since many operators may share the function."""
    parameters = _needed(signature, function)
    if finding := mismatch(
        signature.operator,
        _shown(f"function {function.name}", function, parameters),
        _Expected("InferMeta call", signature, signature.arguments).shown(),
        lambda left, right: _converts(signature.arguments[right], argument_of(parameters[left])),
    ):
        yield finding
