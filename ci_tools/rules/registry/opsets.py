"""The ranges of ONNX opset versions that an operator's kernels cover."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from ci_tools.cpp.conditions import Witness, both
from ci_tools.findings import Finding
from ci_tools.registry.configurations import find_build, when
from ci_tools.registry.index import indexes
from ci_tools.registry.kernels import Kernel, has_versions, kernels
from ci_tools.registry.resolution import resolved
from ci_tools.rule import rule
from ci_tools.source.context import Context, shared

_DEPRECATED = frozenset(("Scatter", "Upsample"))  # ONNX has ended these, so no later kernel can follow


@shared
def operators(context: Context) -> list[list[Kernel]]:
    """The versioned kernels of each provider, domain and operator, by their first version."""
    if not has_versions(context):
        return []
    groups: dict[tuple[str, str, str], list[Kernel]] = defaultdict(list)
    for kernel in kernels(context):
        if kernel.since is not None and "/test/" not in kernel.path:  # a test fills a registry of its own
            groups[kernel.backend, kernel.domain, kernel.name].append(kernel)
    return [sorted(group, key=opset_range) for group in groups.values()]


@shared
def whole_operators(context: Context) -> list[list[Kernel]]:
    """Those of which every kernel is known. An entry with no definition may be what fills a gap."""
    if not operators(context):
        return []
    unknown = {
        (each.reference.key[0].partition("_")[0], each.reference.symbol)
        for each in resolved(context)
        if not each.definitions
    }
    unread = {word for index in indexes(context).values() for m in index.by_role["unread"] for word in m.symbol.split()}
    return [
        group
        for group in operators(context)
        if (group[0].backend, group[0].name) not in unknown and group[0].name not in unread
    ]


def opset_range(kernel: Kernel) -> tuple[int, int]:
    """An open range matches only the schema that begins at its start."""
    since = kernel.since or 0
    return since, since if kernel.until is None else kernel.until


def title(kernel: Kernel) -> str:
    return f"`{kernel.name}` of `{kernel.backend}`"


def _types_meet(first: Kernel, second: Kernel) -> bool:
    shared_names = first.types.keys() & second.types.keys()
    return bool(shared_names) and all(
        not set(first.types[name]).isdisjoint(second.types[name]) for name in shared_names
    )


def _together(context: Context, first: Kernel, second: Kernel) -> Witness | None:
    if not (first.is_registered and second.is_registered and first.key != second.key):
        return None
    build = find_build(context, both(first.condition, second.condition), [first.path, second.path])
    return build if build and build.proved else None


@rule("opset-overlap", "error")
def opset_overlap(context: Context) -> Iterator[Finding]:
    """Two kernels of one provider and operator claim the same version and the same types.

    The provider fails as it starts, with "Conflicting with a registered kernel". An open range counts as its first
    version only.

    Bad:
    ```cpp relu.cc
    ONNX_CPU_OPERATOR_VERSIONED_KERNEL(Relu, 6, 13, FLOAT_ONLY, Relu);
    ONNX_CPU_OPERATOR_KERNEL(Relu, 13, FLOAT_ONLY, Relu);
    ```

    Good:
    ```cpp relu.cc
    ONNX_CPU_OPERATOR_VERSIONED_KERNEL(Relu, 6, 12, FLOAT_ONLY, Relu);
    ONNX_CPU_OPERATOR_KERNEL(Relu, 13, FLOAT_ONLY, Relu);
    ```
    """
    for group in operators(context):
        ranges = list(map(opset_range, group))
        for at, first in enumerate(group):
            for later in range(at + 1, len(group)):
                second = group[later]
                if ranges[later][0] > ranges[at][1]:
                    break
                if _types_meet(first, second) and (build := _together(context, first, second)):
                    flags = when(build, first.guard, second.guard)
                    yield second.finding(
                        second.name,
                        f"{title(second)} has two kernels for opset {second.since} and the same types{flags}",
                        "End the earlier range before the later one starts, or remove one kernel.",
                        first.related(f"the other kernel covers {first.shown_range}"),
                        identity=f"{first.key} {second.key}",
                    )
                    break


@rule("opset-gap", "error")
def opset_gap(context: Context) -> Iterator[Finding]:
    """No kernel covers a version between an operator's first and last range, or a range ends before it starts.

    A model of that opset finds no kernel, although older and newer models do.

    Bad:
    ```cpp clip.cc
    ONNX_CPU_OPERATOR_VERSIONED_KERNEL(Clip, 6, 10, FLOAT_ONLY, Clip_6);
    ONNX_CPU_OPERATOR_KERNEL(Clip, 13, FLOAT_ONLY, Clip);
    ```

    Good:
    ```cpp clip.cc
    ONNX_CPU_OPERATOR_VERSIONED_KERNEL(Clip, 6, 10, FLOAT_ONLY, Clip_6);
    ONNX_CPU_OPERATOR_VERSIONED_KERNEL(Clip, 11, 12, FLOAT_ONLY, Clip);
    ONNX_CPU_OPERATOR_KERNEL(Clip, 13, FLOAT_ONLY, Clip);
    ```
    """
    for group in whole_operators(context):
        furthest = group[0]  # of the kernels so far, the one that reaches the latest version
        for kernel in group:
            if _is_reversed(kernel):
                message = f"the range {kernel.shown_range} of {title(kernel)} ends before it starts"
                yield kernel.finding(kernel.name, message, "Swap or correct the two versions.", identity=kernel.key)
            elif gap := _gap(furthest, kernel):
                yield gap
            if _reaches_further(kernel, furthest):
                furthest = kernel


def _is_reversed(kernel: Kernel) -> bool:
    since, until = opset_range(kernel)
    return until < since


def _reaches_further(kernel: Kernel, other: Kernel) -> bool:
    if other.until is None:
        return opset_range(kernel)[0] > opset_range(other)[0]
    return kernel.until is None or kernel.until > other.until


def _gap(earlier: Kernel, later: Kernel) -> Finding | None:
    if earlier.until is None or _is_reversed(earlier):
        return None
    first, last = earlier.until + 1, opset_range(later)[0] - 1
    if first > last:
        return None
    versions = f"opset {first}" if first == last else f"opsets {first} to {last}"
    return earlier.finding(
        later.name,
        f"{title(later)} has no kernel for {versions}",
        f"Extend this range to {last}, or add a kernel for {versions}.",
        later.related(f"the next kernel covers {later.shown_range}"),
        identity=f"{later.backend} {later.domain} {first}",
    )


@rule("opset-left-open", "warning")
def opset_left_open(context: Context) -> Iterator[Finding]:
    """A kernel's range is open, although a later kernel exists for the same types.

    An open range matches only its first version, so a schema that ONNX adds between the two finds no kernel. Tools
    that read the ranges, such as operator reduction, also take both kernels for the latest.

    Bad:
    ```cpp relu.cc
    ONNX_CPU_OPERATOR_KERNEL(Relu, 6, FLOAT_ONLY, Relu);
    ONNX_CPU_OPERATOR_KERNEL(Relu, 13, FLOAT_ONLY, Relu);
    ```

    Good:
    ```cpp relu.cc
    ONNX_CPU_OPERATOR_VERSIONED_KERNEL(Relu, 6, 12, FLOAT_ONLY, Relu);
    ONNX_CPU_OPERATOR_KERNEL(Relu, 13, FLOAT_ONLY, Relu);
    ```
    """
    for group in operators(context):
        reported = set()
        for first, second in combinations(group, 2):
            is_open_before = first.until is None and first.since != second.since
            if (
                is_open_before
                and (first.path, first.line) not in reported
                and _types_meet(first, second)
                and _together(context, first, second)
            ):
                reported.add((first.path, first.line))
                last = opset_range(second)[0] - 1
                yield first.finding(
                    first.name,
                    f"{title(first)} is open from opset {first.since}, but a later kernel starts at {second.since}",
                    f"Register it for opsets {first.since} to {last}, with the `VERSIONED` macro.",
                    second.related(f"the later kernel covers {second.shown_range}"),
                    identity=first.key,
                )


@rule("opset-ends-early", "note")
def opset_ends_early(context: Context) -> Iterator[Finding]:
    """Every range of an operator is closed.

    Models of a later opset find no kernel in this provider. That is right only if the operator has changed since,
    and the new form is not implemented.

    Bad:
    ```cpp relu.cc
    ONNX_CPU_OPERATOR_VERSIONED_KERNEL(Relu, 6, 12, FLOAT_ONLY, Relu);
    ```

    Good:
    ```cpp relu.cc
    ONNX_CPU_OPERATOR_KERNEL(Relu, 6, FLOAT_ONLY, Relu);
    ```
    """
    for group in whole_operators(context):
        if group[0].name not in _DEPRECATED and all(kernel.until is not None for kernel in group):
            last = max(group, key=lambda kernel: opset_range(kernel)[1])
            yield last.finding(
                last.name,
                f"{title(last)} has no kernel after opset {last.until}",
                "Add a kernel for the later opsets, or leave this range open.",
                identity=f"{last.backend} {last.domain}",
            )
