"""The other names that aliases and macros give to a table's type, and the classes and functions that take its rows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ci_tools.config.registry import each
from ci_tools.cpp import files, includes
from ci_tools.cpp.lexer import Source
from ci_tools.cpp.meanings import macro_of
from ci_tools.cpp.tokens import is_name, skip, tokenize
from ci_tools.cpp.words import occurrences
from ci_tools.registry.forms import Form, forms, unqualified
from ci_tools.source.context import Context, fact, shared
from ci_tools.source.tree import HEADERS

MAP_OR_SET = re.compile(r"(?!\w*multi)(?:\w+_)?(?:map|set)")

_LONGEST_ALIAS = 4000  # characters, with the body of its struct
_MOST_ROUNDS = 4  # of aliases of aliases
_QUALIFIERS = frozenset(("const", "volatile", "struct", "class", "typename"))
_ALIAS_STARTS = (r"using\s+\w+\s*=", r"typedef\b", r"define\b")  # `re` finds each far faster than any of them
_CLASS_HEAD = re.compile(r"\b(?:struct|class)\s+(\w+)[^()=]*$")
_FUNCTION_NAME = re.compile(r"\b(?!(?:for|if|while|switch|catch)\b)(\w+)\s*\((?:[^(){};]*,)?([^(){};,]*)$")
# What follows a type in a parameter that takes rows.
_HOLDER_PARAMETER = r"[\w\s&]*+[,)=]"  # const Rows& rows
_ROWS_PARAMETER = rf"""(?: (?:\s*,[^<>;()]{{1,80}})? \s*> {_HOLDER_PARAMETER}    # std::vector<Entry> rows
                        | [\w\s]*+ \(\s*&+\s*\w*\s*\)\s*\[ )                 # const Entry (&rows)[N]"""
_LONGEST_HEAD = 400  # characters from a function's name to a parameter's type


class TypeName(NamedTuple):
    name: str
    declared: str  # the type in the configuration that it leads to
    is_same: bool  # False for an array or a container of that type, or a class that has one or derives from it
    home: str = ""  # the file of an alias
    is_function: bool = False  # one with a parameter that braces can fill with rows


def type_names(context: Context, form: Form, path: str) -> list[TypeName]:
    """The names under which a file may have tables. It holds each of them."""
    if not (form.types and form.covers(path)):
        return []
    text = context.tree.text(path)
    own = [TypeName(kind, kind, True) for kind, word in zip(form.types, form.type_words, strict=True) if word in text]
    return own + [alias for alias in _aliases(context).get(form.name, ()) if _is_visible(context, alias, path)]


@shared
def table_files(context: Context) -> list[str]:
    """The files that may have a table."""
    return sorted({*_naming_a_type(context), *_naming(context, list(_aliases(context).values()))})


def is_keyed(context: Context, container: str) -> bool:
    """Whether a container is a map or a set, to which a second copy of an entry adds nothing."""
    name = container.partition("<")[0].rpartition("::")[2]
    targets = [name]
    for path in context.tree.search(rf"using\s+{name}\s*="):
        found = re.finditer(rf"using\s+{name}\s*=\s*(?:\w*::)*(\w+)", files.source(context, path).skeleton)
        targets += [target[1] for target in found]
    return all(map(MAP_OR_SET.fullmatch, targets[1:] or targets))


def _naming_a_type(context: Context) -> list[str]:
    return context.tree.search({word for form in forms(context).values() for word in form.type_words})


def _naming(context: Context, groups: list[list[TypeName]]) -> list[str]:
    """The files that hold the name of a header's alias."""
    names = {alias.name for group in groups for alias in group if alias.home.lower().endswith(HEADERS)}
    return context.tree.search(rf"\b{name}\b" for name in names)


def _is_visible(context: Context, alias: TypeName, path: str) -> bool:
    if path == alias.home:
        return True
    if not (alias.home.lower().endswith(HEADERS) and occurrences(context.tree.text(path), alias.name)):
        return False
    return alias.home in includes.included(context, path)


@fact
def _aliases(context: Context) -> dict[str, list[TypeName]]:
    found = {}
    for form in forms(context).values():
        known = [TypeName(kind, kind, True) for kind in each(form.settings.table) if not kind.endswith("*")]
        aliases: list[TypeName] = []
        paths = _naming_a_type(context) if known else []
        for _ in range(_MOST_ROUNDS):
            known = [alias for alias in _aliases_of(context, known, paths) if alias not in aliases]
            aliases += known
            paths = sorted({*(alias.home for alias in known), *_naming(context, [known])})
        found[form.name] = aliases
    return found


def _aliases_of(context: Context, known: list[TypeName], paths: list[str]) -> Iterator[TypeName]:
    for target in known:
        for path in paths if not target.is_function else ():
            if not target.home or _is_visible(context, target, path):
                yield from _names_in(context, path, target)


def _names_in(context: Context, path: str, target: TypeName) -> Iterator[TypeName]:
    word = target.name.rpartition("::")[2].rpartition(" ")[2]
    if not _has_text(context, path, word.removeprefix("*")):
        return
    for name, is_same in _aliases_in(context, path, word):
        yield TypeName(name, target.declared, is_same and target.is_same, path)
    if target.is_same:
        for name in _holders_in(context, path, word):
            yield TypeName(name, target.declared, False, path)
    for name in _functions_taking(context, path, word, _ROWS_PARAMETER if target.is_same else _HOLDER_PARAMETER):
        yield TypeName(name, target.declared, False, path, is_function=True)


@fact
def _has_text(context: Context, path: str, text: str) -> bool:
    return text in context.tree.text(path)


@fact
def _functions_taking(context: Context, path: str, word: str, following: str) -> list[str]:
    """The functions with a parameter in which a type is followed by this regular expression."""
    text, ending = context.tree.text(path), word.removeprefix("*")
    parameter = re.compile(rf"{ending}\b{following}", re.VERBOSE)
    if not parameter.search(text):
        return []
    skeleton, found = files.source(context, path).skeleton, []
    for match in parameter.finditer(skeleton):
        head = _FUNCTION_NAME.search(skeleton, max(0, match.start() - _LONGEST_HEAD), match.start())
        # Braces cannot fill a plain reference.
        if head and (match[0].count("&") != 1 or "const" in head[2] + match[0]):
            found.append(head[1])
    return list(dict.fromkeys(found))


@fact
def _holders_in(context: Context, path: str, word: str) -> list[str]:
    """The classes that derive from a type, or have an array of it for their values to fill."""
    text, ending = context.tree.text(path), word.removeprefix("*")
    member = re.compile(rf"{ending}(?:\s+\w+\s*\[[^\];]+\]|(?:\s*,[^<>;]+)?>\s*\w+)\s*;")
    derived = re.compile(rf"\b(?:struct|class)\s+(\w+)\s*:[\w\s:]*{ending}\s*\{{")
    if not (member.search(text) or re.search(rf"{ending}\s*\{{", text)):
        return []
    source = files.source(context, path)
    found = derived.findall(source.skeleton)
    for array in member.finditer(source.skeleton):
        block = files.scopes(source).innermost(array.start())
        if block and (head := _CLASS_HEAD.search(block.head)):
            found.append(head[1])
    return list(dict.fromkeys(found))


@fact
def _aliases_in(context: Context, path: str, word: str) -> list[tuple[str, bool]]:
    """The aliases of a type, each with whether it is the same type. `word` may start with `*`."""
    text, ending = context.tree.text(path), word.removeprefix("*")
    if not any(re.search(rf"{start}[^;()]{{0,200}}{ending}\b", text) for start in _ALIAS_STARTS):
        return []

    def is_type(token: str) -> bool:
        return token.endswith(ending) if word.startswith("*") else token == word

    found = []
    for name, target in _definitions(files.source(context, path)):
        plain = unqualified([token for token in target if token not in _QUALIFIERS])
        if not is_type(name) and any(map(is_type, plain)) and "(" not in plain and "*" not in plain:
            found.append((name, len(plain) == 1))
    return list(dict.fromkeys(found))


def _definitions(source: Source) -> Iterator[tuple[str, list[str]]]:
    """Each alias of a file, with the tokens of what it means."""
    skeleton = source.skeleton
    for found in re.finditer(r"\busing\s+(\w+)\s*=([^;{}]*+);", skeleton):
        yield found[1], tokenize(found[2])
    for start in occurrences(skeleton, "typedef"):
        tokens = _first_declarator(tokenize(skeleton[start : start + _LONGEST_ALIAS]))[1:]
        at = tokens.index("[") - 1 if "[" in tokens else len(tokens) - 1
        if at > 0 and is_name(tokens[at]):
            yield tokens[at], tokens[:at] + tokens[at + 1 :]
    for macro in map(macro_of, source.directives):
        if macro and macro.parameters is None and "=" not in macro.body and "{" not in macro.body:
            yield macro.name, list(macro.body)


def _first_declarator(tokens: list[str]) -> list[str]:
    """A `typedef` up to the end of its first name, without the body of a struct."""
    kept, at = [], 0
    while at < len(tokens) and tokens[at] not in (";", ","):
        end = skip(tokens, at)
        kept += [] if tokens[at] == "{" else tokens[at:end]
        at = end
    return kept
