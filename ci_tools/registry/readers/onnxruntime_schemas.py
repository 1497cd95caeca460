"""The operator schemas that onnxruntime's kernels are matched with: those in its tree, and ONNX's."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from ci_tools.cpp import files
from ci_tools.cpp.brackets import statement_end
from ci_tools.cpp.conditions import possible
from ci_tools.cpp.declarations import function_definitions
from ci_tools.cpp.patterns import positions
from ci_tools.cpp.tokens import integer, is_name, skip, split
from ci_tools.findings import Location
from ci_tools.registry.readers import onnx_releases
from ci_tools.source.context import Context, fact, for_each, shared

ONNX_DOMAIN = "kOnnxDomain"
MS_DOMAIN = "kMSDomain"

# Domains go by the names of onnxruntime's constants, as kernels write them.
_DOMAINS = {"": ONNX_DOMAIN, "ONNX_DOMAIN": ONNX_DOMAIN, "ai.onnx.ml": "kMLDomain", "com.microsoft": MS_DOMAIN}
_MACRO_ENDING = r"_OPERATOR_(?:SET_)?SCHEMA(?:_ELSEWHERE)?\s*\("
_MACRO = re.compile(_MACRO_ENDING)
_MS_MACRO = "ONNX_MS"
_NAME_POSITIONS = {"Input": 1, "Output": 1, "TypeConstraint": 0}  # of the name among a method's arguments
_WITH_ARGUMENTS = frozenset((*_NAME_POSITIONS, "SetDomain", "SinceVersion", "FillUsing"))  # that are read
_LONGEST_SCHEMA = 200_000  # characters


class OperatorSchema(msgspec.Struct, frozen=True):
    domain: str
    operator: str
    version: int
    names: frozenset[str] = frozenset()  # of its type parameters, inputs and outputs
    is_whole: bool = True  # False if it may have other names, which could not be read
    is_deprecated: bool = False
    place: Location | None = None  # None for one of ONNX's


@shared
def schemas(context: Context) -> dict[tuple[str, str], list[OperatorSchema]]:
    """By domain and operator, in order of version. A plug-in provider has its framework's too."""
    pinned = onnx_releases.pin(context.framework or context)
    found = [
        OperatorSchema(
            _DOMAINS.get(each.domain, each.domain),
            each.operator,
            each.version,
            each.names_under(pinned),
            is_deprecated=each.is_deprecated,
        )
        for each in onnx_releases.schemas_of(pinned.release)
    ]
    found += _in_tree(context)
    for schema in _in_tree(context.framework) if context.framework else ():
        place = schema.place and replace(schema.place, path=context.path_of_framework(schema.place.path))
        found.append(replace(schema, place=place))
    by_operator = defaultdict(list)
    for schema in sorted(found, key=lambda each: each.version):
        by_operator[schema.domain, schema.operator].append(schema)
    return dict(by_operator)


def _in_tree(context: Context) -> list[OperatorSchema]:
    paths = [path for path in context.tree.search(_MACRO_ENDING) if "/test/" not in path]
    return [schema for in_file in for_each(context, _schemas_in, paths) for schema in in_file]


@fact
def _schemas_in(context: Context, path: str) -> list[OperatorSchema]:
    source, found = files.source(context, path), []
    for macro in _MACRO.finditer(source.skeleton):
        start = macro.end() - 1
        if (guard := source.guard(start)) and not possible(guard):
            continue
        has_version = "SET_SCHEMA" in macro[0]
        tokens = source.tokens(start, statement_end(source.skeleton, start, start + _LONGEST_SCHEMA, with_body=True))
        arguments = _arguments(tokens, 0)
        if not (version := _version(arguments) if has_version else 1):
            continue
        domain = MS_DOMAIN if source.skeleton.endswith(_MS_MACRO, 0, macro.start()) else ONNX_DOMAIN
        place = Location(path, source.position(start)[0], 1)
        schema = OperatorSchema(domain, "".join(arguments[0]), version, place=place)
        if has_version:
            tokens = arguments[2]
            schema = replace(schema, is_whole="OpSchema" in tokens[:3])
        elif arguments[1:]:
            schema = _with_helper(context, path, schema, arguments[1])
        found.append(_with_calls(context, path, schema, tokens))
    return found


def _version(arguments: list[list[str]]) -> int | None:
    """Of `MACRO(name, version, schema)`."""
    return integer("".join(arguments[1])) if arguments[2:] else None


def _with_calls(
    context: Context, path: str, schema: OperatorSchema, tokens: list[str], *, in_helper: bool = False
) -> OperatorSchema:
    """The schema after the methods that these tokens call on it."""
    for method, opening in _methods(tokens):
        arguments = _arguments(tokens, opening) if method in _WITH_ARGUMENTS else []
        if method in _NAME_POSITIONS:
            name = _literal(arguments[_NAME_POSITIONS[method] :])
            schema = replace(schema, names=schema.names | {name}) if name else replace(schema, is_whole=False)
        elif method == "SetDomain" and arguments[0]:
            domain = arguments[0][-1].strip('"')
            schema = replace(schema, domain=_DOMAINS.get(domain, domain))
        elif method == "SinceVersion":
            schema = replace(schema, version=integer("".join(arguments[0])) or schema.version)
        elif method == "Deprecate":
            schema = replace(schema, is_deprecated=True)
        elif method == "FillUsing" and not in_helper:
            schema = _with_helper(context, path, schema, arguments[0])
        elif method == "FillUsing" or method.isupper():
            schema = replace(schema, is_whole=False)
    return schema


def _with_helper(context: Context, path: str, schema: OperatorSchema, call: Sequence[str]) -> OperatorSchema:
    """The schema after a function has filled it. Any word in quotes there may be a name that it passes on."""
    name = next((token for token, following in zip(call, [*call[1:], ""], strict=False) if following != "::"), "")
    body = _body(context, path, name) if is_name(name) else []
    if "TypeConstraint" not in body:
        return replace(_with_calls(context, path, schema, body, in_helper=True), is_whole=False)
    words = {token.strip('"') for token in (*call, *body) if token.startswith('"') and is_name(token.strip('"'))}
    return _with_calls(context, path, replace(schema, names=schema.names | words), body, in_helper=True)


def _body(context: Context, path: str, name: str) -> list[str]:
    """That of a function in this file or in its folder."""
    folder = path.rpartition("/")[0]
    beside = [other for other in context.tree.files((".cc",)) if other.rpartition("/")[0] == folder]
    for home in (path, *beside):
        if name not in context.tree.text(home):
            continue
        source = files.source(context, home)
        for function in function_definitions(source):
            if function.name == name and function.body:
                return source.tokens(function.body.open, function.body.close)
    return []


def _methods(tokens: list[str]) -> Iterator[tuple[str, int]]:
    """The name of each `.name(arguments)`, and the index of its bracket."""
    for at in positions(tokens, "."):
        if tokens[at + 2 : at + 3] == ["("] and tokens[at + 1][0].isupper():
            yield tokens[at + 1], at + 2


def _arguments(tokens: list[str], opening: int) -> list[list[str]]:
    """A call with none has one that is empty."""
    return split(tokens[opening + 1 : skip(tokens, opening) - 1]) or [[]]


def _literal(arguments: list[list[str]]) -> str:
    """The text of the first argument, if that is one string."""
    first = arguments[0] if arguments else []
    return first[0].strip('"') if len(first) == 1 and first[0].startswith('"') else ""
