"""The macros that export a declaration: those of the module map, and those that the tree defines as `__declspec`."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Mapping

from ci_tools.config.windows import Module
from ci_tools.cpp import files
from ci_tools.cpp.conditions import both, variables
from ci_tools.cpp.declarations import Declaration, is_macro_like
from ci_tools.cpp.macros import define
from ci_tools.cpp.words import words_in
from ci_tools.globs import matcher
from ci_tools.msvc.branches import on_windows
from ci_tools.msvc.modules import modules
from ci_tools.source.context import Context, fact, shared
from ci_tools.source.tree import HEADERS

EXPORT, IMPORT = "dllexport", "dllimport"

_MOST_ROUNDS = 8  # of macros defined as other macros
# A macro that is defined out of sight, as by CMake's `generate_export_header`, is known by its name alone.
_EXPORT_LIKE_NAME = re.compile(
    r"""(?:^|_) (?:API|CAPI|EXPORTS?|EXPORTED|IMPORT|DLL\w*|PUBLIC|DECL|DECLSPEC) (?:_|$)
    | API_""",
    re.VERBOSE,
)
# `__BEOS__`, `__BORLANDC__` and the like name a system or a compiler. Of that form, MSVC's builds have only these.
_OTHER_PLATFORM = re.compile(r"__(?!CUDA|NVCC|AVX|STDC|WIN|NT__)[A-Z]\w*__")
_CALLING_CONVENTION = re.compile(r"_+(?:cdecl|stdcall|fastcall|vectorcall)|WINAPIV?|APIENTRY|CALLBACK")
_LONGEST_DEFINITION = 200  # characters of a macro that expands to attributes alone
_MOST_TRAILING = 8  # tokens after a name or its parameters, among which a macro is looked for


@fact
def export_macros(context: Context) -> dict[str, list[str]]:
    """Each macro, with what it may expand to on Windows: `EXPORT`, `IMPORT` or both."""
    declared = {name for module in modules(context).values() for name in module.export_macros + module.test_macros}
    known: dict[str, set[str]] = {EXPORT: {EXPORT}, IMPORT: {IMPORT}}
    bodies: set[tuple[str, str]] = set()
    wanted = {*known, *declared}
    searched: set[str] = set()
    for _ in range(_MOST_ROUNDS):
        words = "|".join(sorted(wanted - searched))
        if not words:
            break
        searched |= wanted
        for header in context.tree.search(rf"define[ \t](?:.|\\\r?\n)*\b(?:{words})\b", HEADERS):
            bodies.update(_aliases(context, header))
        _propagate(known, bodies)
        wanted |= known.keys()
    assumed = {name: {EXPORT, IMPORT} for name in declared}
    return {name: sorted(kinds) for name, kinds in sorted((assumed | known).items()) if name not in (EXPORT, IMPORT)}


def _propagate(known: dict[str, set[str]], bodies: set[tuple[str, str]]) -> None:
    """Give each macro the meanings of the words in its body, until nothing changes."""
    while new := [(name, word) for name, word in bodies if known.get(word, set()) - known.get(name, set())]:
        for name, word in new:
            known.setdefault(name, set()).update(known[word])


@fact
def _aliases(context: Context, header: str) -> list[tuple[str, str]]:
    """Each macro that expands to attributes alone, once for each word of its Windows definitions."""
    source, found = files.source(context, header), []
    for directive in source.directives:
        if directive.kind != "define" or len(directive.rest) >= _LONGEST_DEFINITION:
            continue
        macro = define(directive.rest)
        words = _attribute_words(macro.body) if macro and macro.parameters is None else []
        if macro and words and _is_for_msvc(context, source.guard(directive.start)):
            found += [(macro.name, word) for word in words]
    return found


def _is_for_msvc(context: Context, guard: str) -> bool:
    others = (f"!defined({name})" for name in variables(guard) if _OTHER_PLATFORM.fullmatch(name))
    return not guard or on_windows(context, both(guard, *others))


@fact
def macro_meanings(context: Context) -> dict[str, bool]:
    """True for each export macro, and False for a calling convention that is only named like one."""
    pattern = rf"define[ \t]+\w+[ \t]+(?:{_CALLING_CONVENTION.pattern})\b"
    conventions = (name for header in context.tree.search(pattern, HEADERS) for name in _conventions(context, header))
    return dict.fromkeys(conventions, False) | dict.fromkeys(export_macros(context), True)


@fact
def _conventions(context: Context, header: str) -> list[str]:
    """The macros with a name like an export macro's that a header defines as a calling convention and nothing more."""
    source, found = files.source(context, header), []
    for name in filter(_EXPORT_LIKE_NAME.search, source.macro_directives):
        for_msvc = (each for each in source.macro_directives[name] if _is_for_msvc(context, source.guard(each.start)))
        words = [word for directive in for_msvc for word in words_in(directive.rest)[1:]]
        if words and all(map(_CALLING_CONVENTION.fullmatch, words)):
            found.append(name)
    return found


def _attribute_words(body: Iterable[str]) -> list[str]:
    """The names in a macro's body, if each may be an attribute or another macro."""
    words = [word for word in body if word.isidentifier()]
    is_attributes = all(word in (EXPORT, IMPORT, "extern") or "declspec" in word or word.isupper() for word in words)
    return words if is_attributes else []


@shared
def marker(context: Context) -> re.Pattern[str]:
    """Finds an export macro or attribute in text, and also a longer word that ends with a macro's name."""
    names = [rf"{name}\b" for name in export_macros(context)]
    return re.compile("|".join([*names, rf"__declspec\s*\(\s*(?:{EXPORT}|{IMPORT})\s*\)"]))


def is_exported(declaration: Declaration, macros: Mapping[str, bool]) -> bool:
    """Whether it, or the class that it is a member of, may be exported. A class does not export its templates."""
    owner = declaration.owner if declaration.is_member else None
    return is_marked(declaration, macros) or bool(owner and not declaration.template and is_marked(owner, macros))


def is_marked(declaration: Declaration, macros: Mapping[str, bool]) -> bool:
    """`macros` is what `macro_meanings` gives. Any other macro is judged by its name."""
    return any(macros[word] if word in macros else _seems_to_export(word) for word in _attributes(declaration))


def _seems_to_export(word: str) -> bool:
    return EXPORT in word or IMPORT in word or (is_macro_like(word) and bool(_EXPORT_LIKE_NAME.search(word)))


def _attributes(declaration: Declaration) -> Iterable[str]:
    """The words around its name, less the calls of macros that come before a class as statements of their own."""
    words = [*declaration.specifiers, *declaration.trailing[:_MOST_TRAILING]]
    if declaration.kind != "class":
        return words
    calls = [at for at, word in enumerate(words) if word[0] == "(" and EXPORT not in word and IMPORT not in word]
    key = max(at for at, word in enumerate(words) if word in ("class", "struct", "union"))
    return words[max((at + 1 for at in calls if at < key), default=0) :]


def macro_for(context: Context, header: str, module: Module | None, *, is_for_tests: bool) -> str:
    """The macro to suggest: the one that the header or else its neighbours use most, or the module's first."""
    own = [*module.export_macros, *(module.test_macros if is_for_tests else ())] if module else []
    if nearby := _most_used(_uses(context, header), own):
        return nearby
    if nearby := _most_used(_uses_in_folder(context, posixpath.dirname(header)), own):
        return nearby
    known = own or _macros_of_the_project(context)
    return known[0] if own or len(known) == 1 else f"__declspec({EXPORT})"


@fact
def _macros_of_the_project(context: Context) -> list[str]:
    """One that only excluded files name belongs to another library, such as a copy of GoogleTest."""
    if not context.config.exclude:
        return list(export_macros(context))
    named = {word for header in _own_users(context) for word in _macros_named_in(context, header)}
    return sorted(named)


@fact
def _macros_named_in(context: Context, header: str) -> list[str]:
    text = context.tree.text(header)
    return [name for name in export_macros(context) if name in text and re.search(rf"\b{name}\b", text)]


@fact
def _own_users(context: Context) -> list[str]:
    excluded = matcher(context.config.exclude)
    return [header for header in users(context) if not excluded(header)]


def _most_used(counts: dict[str, int], allowed: list[str]) -> str:
    """Any macro is allowed if `allowed` is empty."""
    names = sorted(name for name in counts if name in allowed or not allowed)
    return max(names, key=counts.__getitem__, default="")


@fact
def _uses(context: Context, header: str) -> dict[str, int]:
    text = context.tree.text(header)
    counts = {name: text.count(f"{name} ") for name in export_macros(context) if name in text}
    return {name: count for name, count in counts.items() if count and f"define {name}" not in text}


@fact
def _uses_in_folder(context: Context, folder: str) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for header in _own_users(context):
        if header.rpartition("/")[0] == folder:
            counts.update(_uses(context, header))
    return counts


def users(context: Context, suffixes: tuple[str, ...] = HEADERS) -> list[str]:
    """The files that name an export macro or attribute."""
    return context.tree.search([EXPORT, IMPORT, *export_macros(context)], suffixes)
