"""The `def` and `impl` calls of a C++ file, through the macros that wrap them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ci_tools.cpp import brackets, files
from ci_tools.cpp.conditions import possible
from ci_tools.cpp.functions import Parameter, parameters_of
from ci_tools.cpp.macros import Unexpandable
from ci_tools.cpp.scopes import Block
from ci_tools.cpp.tokens import is_name, skip, spell, split
from ci_tools.cpp.unit import Unit
from ci_tools.cpp.words import occurrences
from ci_tools.registry.readers.torch import templates
from ci_tools.registry.readers.torch.model import (
    ANY_NAMESPACE,
    Binding,
    OperatorPlace,
    RegistrarCall,
    Registrations,
    SchemaPlace,
)
from ci_tools.registry.readers.torch.schema import operator_name
from ci_tools.source.context import Context, fact
from ci_tools.source.tree import HEADERS

_OPENER = r"(?:STABLE_|MAKE_)?TORCH_LIBRARY(?:_FRAGMENT|_IMPL)?"
_OPENERS = frozenset(
    f"{prefix}TORCH_LIBRARY{suffix}" for prefix in ("", "STABLE_", "MAKE_") for suffix in ("", "_FRAGMENT", "_IMPL")
)
_TRANSPARENT = frozenset(("TORCH_FN", "TORCH_BOX", "TORCH_SELECTIVE_NAME", "TORCH_SELECTIVE_SCHEMA"))
_KEPT = _OPENERS | _TRANSPARENT
_OLD_REGISTRAR = "RegisterOperators"
_OLD_REGISTRATION = re.compile(rf"(?:\.\s*(op)|\b({_OLD_REGISTRAR})(?:\s+\w+)?)\s*\(")
_METHODS = frozenset(("def", "impl", "impl_UNBOXED"))
_LIBRARY_PARAMETER = re.compile(r"(\w+)\s*\([^()]*\b(?:Stable)?Library\s*&\s*(\w+)")
_IN_A_BLOCK = re.compile(r"\.\s*(def|impl|impl_UNBOXED)\s*\(|\b(\w++)\s*+(?:\(|(?<=[A-Z_\d]{3});)")
_DISPATCH_KEY = re.compile(r"(?:.*DispatchKey::|(?:\w*::)*k(?=[A-Z]))(\w+)")
_QUALIFIED_NAME = re.compile(r"(?:::)?(?:\w+::)*[^\W\d]\w*")
_TAGS = re.compile(r"(?i)(?<![a-z])tags?\b")
_NAME_PIECE = re.compile(r"[\w:.*]*")
_OWNERS = ("TORCH_LIBRARY", "STABLE_TORCH_LIBRARY")
_BRANCHES = frozenset(("if", "else", "switch", "case", "catch"))
_BEFORE_A_STATEMENT = frozenset((";", "{", "}", ")", "]", ":", "else", "do"))
_LONGEST_GAP = 200  # characters between two tokens
_MOST_WRAPPERS = 8  # macros around one another


class _Library(NamedTuple):
    namespace: str
    dispatch_key: str = ""
    variable: str = ""
    registrar: str = ""
    may_define: bool = True


class _Call(NamedTuple):
    """A `def` or an `impl`, before it has a place."""

    method: str
    library: _Library
    text: str  # its first argument, with NUL for what is computed
    dispatch_key: str = ""
    function: str | None = None  # None if it has none
    is_fallthrough: bool = False
    is_boxed: bool = False
    is_conditional: bool = False
    lambda_parameters: tuple[Parameter, ...] | None = None


@fact
def block_macros(context: Context) -> list[str]:
    """The macros of the tree's headers that open a library block."""
    known: set[str] = set()
    words = ["TORCH_LIBRARY"]
    for _ in range(_MOST_WRAPPERS):
        headers = context.tree.search(words, HEADERS)
        macros = [each for path in headers for same in files.header_macros(context, path).values() for each in same]
        new = {macro.name for macro in macros if not (_OPENERS | known).isdisjoint(macro.body)} - known - _OPENERS
        known |= new
        if not (words := [name for name in new if "TORCH_LIBRARY" not in name]):
            break
    return sorted(known)


@fact
def registering_files(context: Context) -> list[str]:
    return context.tree.search(["TORCH_LIBRARY", _OLD_REGISTRAR, "Library&", "Library &", *block_macros(context)])


@fact
def registrations_in(context: Context, path: str) -> Registrations:
    text = context.tree.text(path)
    if templates.is_template(text):
        return Registrations(schemas=templates.schemas_in(path, text))
    return _FileReader(Unit(context, path, _KEPT)).read()


class _FileReader:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._skeleton = unit.source.skeleton
        self._scopes = files.scopes(unit.source)
        self._found = Registrations()
        self._skipped: dict[str, list[int]] = {}  # the lines that were not checked, by the reason

    def read(self) -> Registrations:
        blocks = dict(self._registrars()) | dict(self._library_blocks())
        for block, library in blocks.items():
            self._read_block(block, library)
        for start in occurrences(self._skeleton, _OLD_REGISTRAR):
            self._read_old_registrations(start)
        for reason, (first, *others) in self._skipped.items():
            lines = f"line {first} and {len(others)} more were" if others else f"line {first} was"
            self._unit.context.unverified(self._unit.path, f"{lines} not checked: {reason}")
        return self._found

    def _read_old_registrations(self, start: int) -> None:
        """`RegisterOperators().op("ns::name", &function)`, which came before `TORCH_LIBRARY`."""
        source = self._unit.source
        end = brackets.statement_end(self._skeleton, start, len(self._skeleton), with_body=True)
        for found in _OLD_REGISTRATION.finditer(self._skeleton, start, end):
            listed = brackets.arguments(source, found.end() - 1)
            if listed and listed[0][0].startswith('"') and possible(guard := source.guard(found.start())):
                call = _call("def", _Library(ANY_NAMESPACE), listed)
                self._add(call, found.start(found.lastindex or 0), guard)

    def _registrars(self) -> Iterator[tuple[Block, _Library]]:
        for block in self._scopes.blocks if "Library" in self._skeleton else ():
            if "Library" in block.head and (found := _LIBRARY_PARAMETER.search(block.head)):
                yield block, _Library(ANY_NAMESPACE, variable=found[2], registrar=found[1])

    def _library_blocks(self) -> Iterator[tuple[Block, _Library]]:
        """Read each macro that holds a whole block, and give the blocks that are written out."""
        names = "|".join([_OPENER, r"\w*_TORCH_LIBRARY\w*|TORCH_LIBRARY\w+", *self._block_macros()])
        for found in re.finditer(rf"\b(?:{names})\b", self._skeleton):
            if found[0].startswith("MAKE_") or not self._scopes.at_namespace_scope(found.start()):
                continue  # a library in a local variable lasts only for one test
            for guard, tokens, end in self._readings(found.start(), found.end(), None):
                library = self._read_tokens(tokens, None, found.start(), guard)
                if library and (brace := self._skeleton.find("{", end)) >= 0:
                    block = self._scopes.innermost(brace)
                    if block and block.start <= found.start():
                        yield block, library

    def _block_macros(self) -> set[str]:
        known = set(block_macros(self._unit.context))
        local = [macro for changes in self._unit.local_macros.values() for _, macro in changes if macro]
        for _ in range(_MOST_WRAPPERS):
            known |= {macro.name for macro in local if not (known | _OPENERS).isdisjoint(macro.body)}
        return set(map(re.escape, known))

    def _read_block(self, block: Block, library: _Library) -> None:
        done = block.open
        for found in _IN_A_BLOCK.finditer(self._skeleton, block.open, block.close):
            if found.start(found.lastindex or 0) >= done:
                done = self._read_statement(found, block, library, done)
        for directive in self._unit.source.directives_in(block.open, block.close):
            if directive.header:
                self._give_up(directive.start, library, f"it includes `{directive.header}` inside a library block")

    def _read_statement(self, found: re.Match[str], block: Block, library: _Library, done: int) -> int:
        """Read a call of a method, a macro or a function. Return the offset up to which the block is now read."""
        method, word = found[1], found[2]
        start, name_end = found.span(1 if method else 2)
        if method and not self._is_on_library(found.start(), library, done):
            return done
        if word and not self._unit.macro(word, start):
            self._read_other_call(found, library)
            return done
        before = self._branches_around(start, block, done) + ([library.variable, "."] if method else [])
        for guard, tokens, end in self._readings(start, name_end, library):
            self._read_tokens(before + tokens, library, start, guard)
            done = max(done, end)
        return done

    def _branches_around(self, offset: int, library_block: Block, earliest: int) -> list[str]:
        """The keywords, such as `if`, on which a statement of a library block depends at run time."""
        heads = [self._skeleton[brackets.statement_start(self._skeleton, offset, earliest) : offset]]
        block = self._scopes.innermost(offset)
        while block and block.open > library_block.open:
            heads.append(block.head)
            block = block.parent
        return sorted(_BRANCHES.intersection(re.findall(r"\w+", " ".join(heads))))

    def _is_on_library(self, dot: int, library: _Library, last_end: int) -> bool:
        """A class has a `def` too. `last_end` is where the last call ends, since calls can be chained."""
        before = self._unit.source.tokens(max(dot - _LONGEST_GAP, last_end), dot)
        return before[-1:] == [library.variable] or (not before and dot - _LONGEST_GAP <= last_end)

    def _read_other_call(self, found: re.Match[str], library: _Library) -> None:
        following = self._unit.source.tokens(found.end(), found.end() + _LONGEST_GAP)
        before = self._unit.source.tokens(max(found.start() - _LONGEST_GAP, 0), found.start())
        if found[0].endswith(";") and before and before[-1] not in _BEFORE_A_STATEMENT and not before[-1].isupper():
            return  # a variable or a constant
        if found[2].isupper() and not found[2].startswith(("TORCH_", "C10_", "AT_")):
            self._give_up(found.start(), library, f"the macro `{found[2]}` is not defined in the tree")
        elif following[:1] == [library.variable] and following[1:2] in ([")"], [","]):
            self._found.registrar_calls.append(RegistrarCall(found[2], library.namespace, library.dispatch_key))

    def _readings(self, start: int, name_end: int, library: _Library | None) -> list[tuple[str, list[str], int]]:
        """The expanded tokens of the call at `start`, with the guard and the end of each way to read it."""
        try:
            return [
                (guard, expanded, end)
                for outer, tokens, end in self._unit.calls(start, name_end)
                if not outer or possible(outer)
                for guard, expanded in self._unit.expand(tokens, start, outer, list)
            ]
        except Unexpandable as error:
            self._give_up(start, library or _Library(ANY_NAMESPACE), str(error))
            return []

    def _read_tokens(self, tokens: list[str], library: _Library | None, start: int, guard: str) -> _Library | None:
        """Add the calls in expanded tokens. If the tokens end in the head of a block, return its library."""
        at, last_end, opened = 0, -2, None
        is_conditional = False
        while at < len(tokens) - 1:
            token, end = tokens[at], at + 1
            is_conditional |= token in _BRANCHES
            if tokens[end] == "(" and "TORCH_LIBRARY" in token:
                end = skip(tokens, end)
                library = self._open(token, split(tokens[at + 2 : end - 1]), start, guard)
                opened = library if end == len(tokens) else None
            elif tokens[end] == "(" and token in _METHODS and library:
                end = skip(tokens, end)
                is_on_library = tokens[at - 2 : at] == [library.variable, "."] or last_end == at - 1
                if is_on_library and (arguments := split(tokens[at + 2 : end - 1])):
                    self._add(_call(token, library, arguments)._replace(is_conditional=is_conditional), start, guard)
                    last_end = end
            at = end
        return opened

    def _open(self, macro: str, arguments: list[list[str]], start: int, guard: str) -> _Library | None:
        library = _opened_library(macro, arguments)
        if library and macro in _OWNERS:
            line, column = self._unit.source.position(start)
            self._found.owners.append(OperatorPlace(self._unit.path, line, column, guard, library.namespace, ""))
        return library

    def _add(self, call: _Call, start: int, guard: str) -> None:
        library, place = call.library, (self._unit.path, *self._unit.source.position(start), guard)
        named = operator_name(call.text)
        if not named:
            self._give_up(start, library._replace(may_define=call.method == "def"), "the name is computed", call.text)
            return
        namespace, name = named[0] or library.namespace, named[1]
        if call.method == "def":
            text = call.text if "(" in call.text and "\0" not in call.text else ""
            schema = SchemaPlace(*place, namespace, name, text, library.registrar, call.is_conditional)
            self._found.schemas.append(schema)
        if call.function is not None:
            binding = Binding(
                *place,
                namespace,
                name,
                dispatch_key=call.dispatch_key or library.dispatch_key,
                function=call.function,
                scope=self._unit.namespace(start),
                registrar=library.registrar,
                is_fallthrough=call.is_fallthrough,
                is_conditional=call.is_conditional,
                is_boxed=call.is_boxed,
                lambda_parameters=call.lambda_parameters,
            )
            self._found.bindings.append(binding)

    def _give_up(self, start: int, library: _Library, reason: str, text: str = "\0") -> None:
        """What could not be read may define any operator whose name has the known pieces of `text`."""
        unit = self._unit
        line, column = unit.source.position(start)
        self._skipped.setdefault(reason, []).append(line)
        if library.may_define:
            pieces = _NAME_PIECE.match(text.replace("\0", "*"))
            pattern = (pieces[0] if pieces else "").rpartition(":")[2] or "*"
            self._found.schemas.append(
                SchemaPlace(unit.path, line, column, "", library.namespace, pattern, "", library.registrar)
            )


def _opened_library(macro: str, arguments: list[list[str]]) -> _Library | None:
    """`macro` may be a wrapper from outside the tree, which takes the same arguments as PyTorch's own."""
    if len(arguments) not in (2, 3):
        return None
    namespace = spell(arguments[0]) if len(arguments[0]) == 1 else ANY_NAMESPACE
    key = spell(arguments[1]) if len(arguments) == 3 else ""
    return _Library(namespace, key, spell(arguments[-1]), may_define="IMPL" not in macro)


def _call(method: str, library: _Library, arguments: list[list[str]]) -> _Call:
    first, *rest = arguments
    rest = [argument for argument in rest if not _is_tags(argument)]
    if rest and (dispatched := _arguments_of("dispatch", rest[-1])):
        rest = dispatched
    if not rest:
        return _Call(method, library, _string(first))
    written_key, kernel = spell(rest[0]) if len(rest) > 1 else "", rest[-1]
    key = found[1] if (found := _DISPATCH_KEY.fullmatch(written_key)) else written_key
    is_fallthrough, is_boxed = "makeFallthrough" in kernel, "TORCH_BOX" in kernel
    call = _Call(method, library, _string(first), key, _function(kernel), is_fallthrough, is_boxed)
    return call._replace(lambda_parameters=_lambda_parameters(kernel))


def _lambda_parameters(tokens: list[str]) -> tuple[Parameter, ...] | None:
    """None unless the tokens are one lambda with a parameter list."""
    if tokens[:3] != ["[", "]", "("] or tokens[-1] != "}":
        return None
    return parameters_of(tokens[3 : skip(tokens, 2) - 1])


def _is_tags(argument: list[str]) -> bool:
    return argument[0] == "{" or (argument[0] != "[" and bool(_TAGS.search(spell(argument))))


def _arguments_of(function: str, tokens: Sequence[str]) -> list[list[str]]:
    """The arguments, if the tokens are one call of a function of PyTorch with this name."""
    at = 2 if list(tokens[:2]) == ["torch", "::"] else 0
    is_call = list(tokens[at : at + 2]) == [function, "("] and skip(tokens, at + 1) == len(tokens)
    return split(tokens[at + 2 : -1]) if is_call else []


def _bare(tokens: Sequence[str]) -> Sequence[str]:
    """An argument without the `&`, brackets and macros around it that do not change what it names."""
    while len(tokens) > 1:
        opening = int(tokens[0] in _TRANSPARENT)
        if tokens[0] == "&":
            tokens = tokens[1:]
        elif tokens[opening] == "(" and skip(tokens, opening) == len(tokens):
            tokens = tokens[opening + 1 : -1]
        else:
            break
    return tokens


def _function(tokens: Sequence[str]) -> str:
    text = spell(_bare(tokens))
    return text if _QUALIFIED_NAME.fullmatch(text) else ""


def _string(tokens: Sequence[str]) -> str:
    """The text of adjacent literals, with NUL for each name or expression among them."""
    tokens = _bare(next(iter(_arguments_of("schema", tokens)), tokens))
    pieces = []
    for token in tokens:
        if token.startswith('R"'):
            pieces.append(token[token.find("(") + 1 : token.rfind(")")])
        elif token.startswith('"'):
            pieces.append(_unescaped(token[1:-1]))
        elif is_name(token) and token not in ("std", "string", "c_str"):
            pieces.append("\0")
    return "".join(pieces) or "\0"


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: {"\n": "", "n": " ", "t": " "}.get(found[1], found[1]), text, flags=re.DOTALL)
