"""The mutable statics that a header defines, of which each binary that includes it has a copy."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ci_tools.cpp import files
from ci_tools.cpp.brackets import statement_start
from ci_tools.cpp.declarations import Declaration, declarations, read
from ci_tools.cpp.lexer import Source
from ci_tools.cpp.scopes import Block
from ci_tools.cpp.statements import Statement
from ci_tools.cpp.tokens import tokenize
from ci_tools.source.context import Context
from ci_tools.source.limits import limited

_MOST_STATICS = 20  # that one function may return
_LOOK_BEHIND = 100  # characters in which a statement's start, or a declaration's name, is looked for
_LONGEST_LAMBDA_HEAD = 300


def _angle_brackets(depth: int) -> str:
    """A pattern for template arguments that are nested up to `depth` deep."""
    return rf"<(?:[^;{{}}<>]|{_angle_brackets(depth - 1)}|(?!))*+>" if depth > 1 else r"<[^;{}<>]*+>"


# A type and a name, with brackets only among template arguments.
_HEAD = rf"(?:[^;(){{}}=\[<]|{_angle_brackets(4)}|(?!)){{1,400}}+"
_AFTER_STATIC = rf"\s(?!\s*constexpr)({_HEAD})"
_LOCAL = re.compile(rf"(?:static|thread_local){_AFTER_STATIC}")
_STATIC_LOCAL = re.compile(rf"static{_AFTER_STATIC}")  # `re` finds one word several times as fast as either of two
_INLINE_DATA = re.compile(rf"inline\s(?!\s*(?:static\s+)?constexpr|\s*namespace){_HEAD}(?<!operator)[;={{\[]")
_RETURN = re.compile(
    r"""return\b [\s(]*+
    (?: [\w:]* (?: _cast\s*<[^;()]{1,200}> | \bref | addressof ) \s*\( )?  # a cast, `std::ref` or `std::addressof`
    (?P<prefix> [\s(&*+-]*+ )
    (?P<name> \w++ ) (?! \s*[(:<] )
    (?P<change> \s* (?: \+\+ | -- | [-+]= | \.fetch_ ) )?""",
    re.VERBOSE,
)
_LAST_WORD = re.compile(r"\b(\w++)\Z")
_LAMBDA = re.compile(
    r"""\] \s* (?: \([^;]*\) )? \s*  # the end of the captures, and the parameters
    (?: mutable\s* | noexcept\s* )* (?: ->[^;()]* )? $""",
    re.VERBOSE,
)
_ALLOCATES = re.compile(r"(?i)\bnew\b|\b(?:make|create|\w*alloc|new)\w*\s*[(<]")
_INDIRECT = re.compile(r"[*&]|_ptr\b|Ptr\b|\breference_wrapper\b")
_CONSTANT_ALIAS = re.compile(
    r"""using \s+ (\w+) \s*=\s* (const\s[^;]{1,200}) ;
    | typedef \s+ (const\s[^;]{1,200}) \b(?<!\w) (\w+) \s*;""",
    re.VERBOSE,
)
_DECLARATOR_END = re.compile(r"[;{]")


class Static(NamedTuple):
    variable: Declaration
    function: Declaration | None  # which hands it out; None for an inline variable

    @property
    def holder(self) -> Declaration:
        """The declaration that needs the export macro."""
        return self.function or self.variable


def may_have_statics(text: str) -> bool:
    """A test on the raw text, which spares most headers the lexer."""
    return bool(_candidates(text))


def statics(context: Context, path: str) -> Iterator[Static]:
    source = files.source(context, path)
    offsets = _candidates(source.skeleton)
    for found in declarations(source, offsets):
        if _is_shared_inline_variable(found) and _is_mutable(source, found):
            yield Static(found, None)
        elif found.kind == "function" and found.body:
            inside = offsets[bisect_left(offsets, found.body.open) : bisect_left(offsets, found.body.close)]
            for offset in limited(context, path, _MOST_STATICS, "statics that one function returns", inside):
                if (variable := _local(source, offset)) and _is_handed_out(source, variable, found):
                    yield Static(variable, found)


def _is_shared_inline_variable(found: Declaration) -> bool:
    """One with internal linkage has a copy in each source, on Linux too."""
    if found.kind != "variable" or "inline" not in found.specifiers:
        return False
    return bool(found.owner) or not ("static" in found.specifiers or found.statement.is_private)


def _candidates(text: str) -> list[int]:
    """Where an inline variable, or a static whose name follows some `return`, may be declared."""
    offsets = [found.start() for found in _INLINE_DATA.finditer(text)]
    local = _LOCAL if "thread_local" in text else _STATIC_LOCAL
    heads = [(found.start(), found[1].rstrip()[-_LOOK_BEHIND:]) for found in local.finditer(text)]
    returned = {found["name"] for found in _RETURN.finditer(text)} if heads else ()
    offsets += [at for at, head in heads if (name := _LAST_WORD.search(head)) and name[1] in returned]
    return sorted(offsets)


def _local(source: Source, offset: int) -> Declaration | None:
    """The mutable static that is declared at `offset`, in a function."""
    start = statement_start(source.skeleton, offset, offset - _LOOK_BEHIND)
    end = _DECLARATOR_END.search(source.skeleton, offset)
    found = read(source, Statement(start, end.start(), None, "", False)) if end else None
    is_static = found and not {"static", "thread_local"}.isdisjoint(found.specifiers)
    return found if found and is_static and _is_mutable(source, found) else None


def _is_mutable(source: Source, variable: Declaration) -> bool:
    """Whether it can change, or what it points to can."""
    words = [part for word in variable.specifiers for part in _constant_aliases(source).get(word, [word])]
    if "constexpr" in words:
        return False
    if "*" in words:
        pointer = words.index("*")
        return "const" not in words[:pointer] or ("const" not in words[pointer:] and "char" not in words)
    return "const" not in words or any(word.endswith("_ptr") for word in words)


@lru_cache(maxsize=1)
def _constant_aliases(source: Source) -> dict[str, list[str]]:
    """The names that a file gives to constant types, such as `using Scale = const float`."""
    return {found[1] or found[4]: tokenize(found[2] or found[3]) for found in _CONSTANT_ALIAS.finditer(source.skeleton)}


def _is_handed_out(source: Source, variable: Declaration, function: Declaration) -> bool:
    """Whether the function returns the static itself, so that callers can change it, or counts with it."""
    around = files.scopes(source).around
    blocks = list(around(variable.offset))
    if not any(function.body and each.open == function.body.open for each in blocks):
        return False  # two branches of an `#if` each close the function, and the variable is between those braces
    block = blocks[0]
    for found in _RETURN.finditer(source.skeleton, variable.offset, block.close):
        if found["name"] != variable.name or any(_is_lambda(each, function) for each in around(found.start())):
            continue
        if found["change"] or "++" in found["prefix"] or "--" in found["prefix"]:
            return True
        if _shares(source, variable, function, block, is_address="&" in found["prefix"]):
            return True
    return False


def _is_lambda(block: Block, function: Declaration) -> bool:
    return block.open > function.statement.end and bool(_LAMBDA.search(block.head[-_LONGEST_LAMBDA_HEAD:]))


def _shares(source: Source, variable: Declaration, function: Declaration, block: Block, *, is_address: bool) -> bool:
    """A copy of a value, a constant view of it, and a remembered pointer to another's object are all harmless."""
    allocates = bool(_ALLOCATES.search(source.skeleton, variable.offset, block.close))
    is_owner = allocates or {"*", "&"}.isdisjoint(variable.specifiers)
    if is_address:
        return is_owner or "*" in variable.specifiers
    result = [*function.specifiers, *(function.trailing if "->" in function.trailing else ())]
    if "&" in result and "*" in result:
        return True
    return is_owner and not _is_constant_view(result) and _is_indirect(_deduced(result, variable))


def _is_constant_view(result: list[str]) -> bool:
    return "const" in result and not {"*", "&"}.isdisjoint(result[result.index("const") :])


def _deduced(result: list[str], variable: Declaration) -> list[str]:
    """A function's result type, with the variable's type added where it is a plain `auto`."""
    if "auto" not in result or "->" in result or "&" in result:
        return result
    return [*result, *variable.specifiers, *("*" for word in variable.trailing if word in ("new", "make_shared"))]


def _is_indirect(result: list[str]) -> bool:
    """Whether it is a pointer, a reference or `decltype(auto)`."""
    return any(word == "(auto)" or (word[0] != "<" and _INDIRECT.search(word)) for word in result)
