"""Rewriting clang's headers of intrinsics, so that the vector types are unions, as they are with MSVC.

Code can then name their members, and cannot add, index or cast them. Each intrinsic is only declared.
"""

import re
from collections.abc import Mapping

from ci_tools.cpp.tokens import LITERAL_OR_COMMENT

# An intrinsic that clang has as a macro becomes a function that takes anything.
ANY_ARGUMENTS = "#ifdef __cplusplus\n#define __KCHECK_ANY ...\n#else\n#define __KCHECK_ANY\n#endif"

_VECTOR = r"__m(?:64|128|256|512)[a-z]*|[a-z]+\d+x\d+_t"
_ATTRIBUTE = r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)"
_TYPEDEF = re.compile(r"typedef\b[^;{}]*?vector_(?:size|type)[^;]*;")
_FUNCTION_START = re.compile(r"(?m)^[ \t]*(?:static|__ai)\b(?P<head>[^;{}#]*\))\s*\{")
_NOT_OF_A_DECLARATION = re.compile(rf"{_ATTRIBUTE}|\b(?:__inline__|__inline|inline|constexpr|\w*_FN_ATTRS\w*)\b")
_MACRO = re.compile(r"(?m)^#[ \t]*define[ \t]+(?P<name>\w+)\([^)]*\)(?P<body>.*)")
_NEEDS_VECTORS = re.compile(rf"__builtin_(?:ia32|neon|shuffle|convert)|\(\s*(?:__v\d\w+|{_VECTOR})\s*\)|__extension__")
_RESULT = re.compile(
    r"""(?x)
      \s* __extension__ \s* \( \{ \s* (?P<variable> \w+ ) [ ] __ret
    | [\s(]* __builtin_bit_cast \( \s* (?P<converted> \w+ ) ,
    | [\s(]* \( (?P<cast> [\w ]+ ) \)
    """
)
_STORES = re.compile(r"^vst|scatter")
_LANES = re.compile(r"_mm(?P<bits>\d*)_\w+_(?P<kind>ps|pd|epi)\d*")
_TYPE_ENDINGS = {"ps": "", "pd": "d", "epi": "i"}
_BRACE = re.compile(r"[{}]")


def with_unions(text: str, members: Mapping[str, str]) -> str:
    """Nothing for a header that has no vector type. `members` is `vector-members` of compiler.yaml."""
    text = LITERAL_OR_COMMENT.sub(lambda found: found[1] or " ", text.replace("\\\n", " "))
    if not re.search(rf"\b(?:{_VECTOR})\b", text):
        return ""
    text = _TYPEDEF.sub(lambda found: _union(found[0], members), _without_bodies(text))
    return _MACRO.sub(_as_function, text)


def _without_bodies(text: str) -> str:
    parts, position = [], 0
    while function := _FUNCTION_START.search(text, position):
        parts += [text[position : function.start()], _NOT_OF_A_DECLARATION.sub("", function["head"]), ";"]
        depth = 1
        for brace in _BRACE.finditer(text, function.end()):
            depth += 1 if brace[0] == "{" else -1
            position = brace.end()
            if not depth:
                break
    return "".join([*parts, text[position:]])


def _union(typedef: str, members: Mapping[str, str]) -> str:
    name = re.findall(r"\w+", re.sub(_ATTRIBUTE, "", typedef))[-1]
    if re.fullmatch(rf"(?:{_VECTOR})_u", name):  # with no alignment
        return f"typedef union {name.removesuffix('_u')} {name};"
    for pattern, fields in members.items():
        if re.fullmatch(pattern, name):
            return f"typedef union {name} {{ {fields} }} {name};"
    return typedef


def _as_function(macro: re.Match[str]) -> str:
    is_intrinsic = not macro["name"].isupper() and not macro["name"].startswith("__")
    if not is_intrinsic or not _NEEDS_VECTORS.search(macro["body"]):
        return macro[0]
    return f"{_result_type(macro['name'], macro['body'])} {macro['name']}(__KCHECK_ANY);"


def _result_type(name: str, body: str) -> str:
    if written := _RESULT.match(body):
        return written[written.lastgroup or 0]
    if _STORES.search(name):
        return "void"
    lanes = _LANES.fullmatch(name)
    return f"__m{lanes['bits'] or 128}{_TYPE_ENDINGS[lanes['kind']]}" if lanes else "int"
