"""Macro definitions, and their expansion as the standard describes it."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import msgspec

from ci_tools.cpp.tokens import skip, spell, tokenize

MAX_DEPTH = 200
_LONGEST_QUICK_NAME = 1000  # a longer one is pasted step by step, within the budget

_DEFINITION = re.compile(r"([\w$]+)(?:\(([^()]*)\))?(.*)", re.DOTALL)
_WORD = re.compile(r"\w+")
_LITERAL, _EXPANDED, _RAW, _STRING, _PASTE, _OPTIONAL = range(6)
_IN_ARGUMENTS = {"(": 1, ")": -1, ",": 0}  # the marks that matter there, and how each changes the depth

_Step = tuple[int, int | list[Any]]  # a kind, and its parameter's index, its tokens or its own steps
_Pending = list[Iterator[str]]  # the rest of the text, then of the body of each active macro


class Unexpandable(Exception):
    """The text is past a limit, or is not a well-formed macro call."""


class Macro(msgspec.Struct, frozen=True, array_like=True, cache_hash=True):
    name: str
    parameters: tuple[str, ...] | None  # None for an object-like macro
    variadic: bool
    body: tuple[str, ...]
    guard: str = ""


def define(text: str, guard: str = "") -> Macro | None:
    """The macro of a `#define`, given the text after that word."""
    if not (found := _DEFINITION.match(text)):
        return None
    name, listed, body = found.groups()
    if listed is None:
        return Macro(name, None, False, tuple(tokenize(body)), guard)
    names = [part.strip() for part in listed.split(",")] if listed.strip() else []
    parameters = tuple(part.removesuffix("...").strip() or "__VA_ARGS__" for part in names)
    return Macro(name, parameters, listed.rstrip().endswith("..."), tuple(tokenize(body)), guard)


class _Unexpanded(str):
    """A macro's name met inside its own expansion. It is never expanded, even later."""


class Budget:
    """The bytes that expansions may still produce. Counting tokens would miss `x##x` doubled forty times."""

    def __init__(self, size: int) -> None:
        self.size = self.left = size

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise Unexpandable(f"its macros expand to more than the limit of {self.size >> 20} MB")


class Expander:
    def __init__(self, lookup: Callable[[str], Macro | None], budget: Budget) -> None:
        self._lookup = lookup
        self._budget = budget
        self._active: dict[str, None] = {}  # the innermost last

    def expand(self, tokens: Sequence[str], depth: int = 0) -> list[str]:
        lookup = self._lookup
        pending = [iter(tokens)]
        result: list[str] = []
        while pending:
            for token in pending[-1]:
                if lookup(token) is None:
                    result.append(token)
                    continue
                if macro := self._called(token, pending, result):
                    if depth + len(self._active) >= MAX_DEPTH:
                        raise Unexpandable(f"its macros nest deeper than the limit of {MAX_DEPTH}")
                    arguments = [] if macro.parameters is None else self._arguments(macro, pending)
                    plan, template = _plan(macro)
                    body = _filled(template, arguments) if template else None
                    self._enter(macro, body or self._substitute(plan, arguments, {}, depth + 1), pending)
                break
            else:
                self._leave(pending)
        return result

    def _enter(self, macro: Macro, body: list[str], pending: _Pending) -> None:
        self._budget.spend(len("".join(body)) + len(macro.name))
        self._active[macro.name] = None
        pending.append(iter(body))

    def _leave(self, pending: _Pending) -> None:
        pending.pop()
        if pending:
            self._active.popitem()

    def _called(self, token: str, pending: _Pending, result: list[str]) -> Macro | None:
        """The macro to expand here, if any. Tokens that are read and stay as they are go to `result`."""
        while (macro := self._lookup(token)) is not None and type(token) is not _Unexpanded:
            if token in self._active:
                token = _Unexpanded(token)
                break
            if macro.parameters is None or (following := self._next(pending)) == "(":
                return macro
            result.append(token)
            if not (token := following):
                return None
        result.append(token)
        return None

    def _next(self, pending: _Pending) -> str:
        """Empty at the end of the text."""
        while pending:
            for token in pending[-1]:
                return token
            self._leave(pending)
        return ""

    def _arguments(self, macro: Macro, pending: _Pending) -> list[list[str]]:
        """The opening bracket has been read."""
        wanted = len(macro.parameters or ())
        most = wanted if macro.variadic else -1
        argument: list[str] = []
        arguments, depth, active = [argument], 0, self._active
        while pending:
            for token in pending[-1]:
                if token not in _IN_ARGUMENTS:
                    argument.append(_Unexpanded(token) if token in active else token)
                elif token == "," and not depth and len(arguments) != most:
                    argument = []
                    arguments.append(argument)
                elif token == ")" and not depth:
                    return arguments if len(arguments) == wanted else _checked(macro, arguments)
                else:
                    depth += _IN_ARGUMENTS[token]
                    argument.append(token)
            self._leave(pending)
        raise Unexpandable(f"the call of `{macro.name}` is never closed")

    def _substitute(
        self, plan: list[_Step], arguments: list[list[str]], expanded: dict[int, list[str]], depth: int
    ) -> list[str]:
        result: list[str] = []
        joins = False  # whether the next piece is pasted onto the last token
        empty = True  # whether the operand before `##` was
        for kind, what in plan:
            if kind == _PASTE:
                joins = not empty
                continue
            if isinstance(what, list):
                piece: list[str] = what if kind == _LITERAL else self._optional(what, arguments, expanded, depth)
            elif kind == _EXPANDED:
                if what not in expanded:
                    expanded[what] = self._expand_argument(arguments[what], depth)
                piece = expanded[what]
            else:
                piece = arguments[what] if kind == _RAW else [_stringify(arguments[what])]
            if joins:
                self._paste(result, piece, is_last_argument=kind == _RAW and what == len(arguments) - 1)
            else:
                result += piece
            empty, joins = not (joins or piece) or not result, False
            if len(result) > self._budget.left:
                self._budget.spend(len(result))
        return result

    def _expand_argument(self, argument: list[str], depth: int) -> list[str]:
        return self.expand(argument, depth) if any(map(self._lookup, argument)) else argument

    def _optional(
        self, plan: list[_Step], arguments: list[list[str]], expanded: dict[int, list[str]], depth: int
    ) -> list[str]:
        """What `__VA_OPT__(...)` gives."""
        return self._substitute(plan, arguments, expanded, depth) if self.expand(arguments[-1], depth) else []

    def _paste(self, result: list[str], piece: list[str], *, is_last_argument: bool) -> None:
        """Add the right operand of `##` to `result`."""
        if is_last_argument and result[-1] == ",":
            result[-1:] = [",", *piece] if piece else []  # GNU's `, ##__VA_ARGS__`
        elif piece:
            result[-1] += piece[0]
            if len(result[-1]) > self._budget.left:
                self._budget.spend(len(result[-1]))
            result += piece[1:]


def _checked(macro: Macro, arguments: list[list[str]]) -> list[list[str]]:
    """One argument for each parameter. A call may leave out the variadic one."""
    wanted = len(macro.parameters or ())
    if macro.variadic and len(arguments) == wanted - 1:
        arguments.append([])
    if len(arguments) != wanted and (wanted or arguments != [[]]):
        raise Unexpandable(f"`{macro.name}` takes {wanted} arguments and is given {len(arguments)}")
    return arguments


@lru_cache(maxsize=1 << 14)
def _plan(macro: Macro) -> tuple[list[_Step], str]:
    """A macro's body as steps, so that each call copies whole runs of tokens, and as a format string if it has one."""
    parameters = {name: index for index, name in enumerate(macro.parameters or ())}
    return _steps(macro.body, parameters, macro.variadic), "" if macro.variadic else _template(macro.body, parameters)


def _template(body: Sequence[str], parameters: dict[str, int]) -> str:
    """`{0}_v{1}` for `a##_v##b`; empty for a body that does anything but paste one name together."""
    operands = body[::2]
    if set(body[1::2]) != {"##"} or not len(body) % 2 or not all(map(_WORD.fullmatch, operands)):
        return ""
    return "".join(f"{{{parameters[word]}}}" if word in parameters else word for word in operands)


def _filled(template: str, arguments: list[list[str]]) -> list[str] | None:
    """The name that a template gives, if each argument is one short token."""
    words = [argument[0] for argument in arguments if len(argument) == 1]
    is_simple = len(words) == len(arguments) and len("".join(words)) < _LONGEST_QUICK_NAME
    return [template.format(*words)] if is_simple else None


def _steps(body: Sequence[str], parameters: dict[str, int], variadic: bool) -> list[_Step]:
    steps: list[_Step] = []
    run: list[str] | None = None
    at = 0
    while at < len(body):
        token, following = body[at], body[at + 1] if at + 1 < len(body) else ""
        step: _Step | None = None
        if token == "##":
            step = (_PASTE, 0)
        elif token == "#" and following in parameters:
            step, at = (_STRING, parameters[following]), at + 1
        elif token in parameters:
            pasted = following == "##" or (at > 0 and body[at - 1] == "##")
            step = (_RAW if pasted else _EXPANDED, parameters[token])
        elif token == "__VA_OPT__" and variadic and following == "(":
            end = skip(body, at + 1) - 1
            step, at = (_OPTIONAL, _steps(body[at + 2 : end], parameters, variadic=False)), end
        elif run is None:
            run = [token]
            steps.append((_LITERAL, run))
        else:
            run.append(token)
        if step:
            steps.append(step)
            run = None
        at += 1
    return steps


def _stringify(tokens: list[str]) -> str:
    """Tokens do not remember the spaces between them, so `#x` has one only between words and after commas."""
    escaped = [re.sub(r'["\\]', r"\\\g<0>", token) if token[-1] in "\"'" else token for token in tokens]
    return f'"{spell(escaped)}"'
