"""Where a function or variable is defined, for registries whose keys are plain symbols.

Doubt counts as a definition: to miss one would be a false error.
"""

import re
from functools import lru_cache

from ci_tools.cpp import files
from ci_tools.cpp.conditions import possible
from ci_tools.cpp.lexer import Source
from ci_tools.cpp.macros import Unexpandable
from ci_tools.cpp.names import defined_names, without_bodies
from ci_tools.cpp.scopes import Scopes
from ci_tools.cpp.tokens import spell
from ci_tools.cpp.unit import Unit
from ci_tools.cpp.words import NAME_IN_CAPITALS, words_in
from ci_tools.registry.forms import Form, forms
from ci_tools.registry.index import indexes
from ci_tools.registry.model import Mention, Place
from ci_tools.source.context import Context, fact, for_each

Definitions = dict[str, list[Place]]

_DEFINE = re.compile(r"define\b")
_FEW_STEMS = 300
_LONGEST_NAME = 64  # characters of a name that are tried as its stem
_MOST_CUTS = 24
_LONGEST_GAP = 200  # between a macro call and the body that follows it
_MOST_FILES = 100  # to read for a suggestion
_UNREAD = ""  # the name under which a file lists what could not be read or expanded


def symbol(reference: Mention) -> str:
    return reference.key[0].partition("<")[0]


@fact
def _wanted(context: Context, registry: str) -> dict[str, bool]:
    """The names that a registry refers to, and whether each must be in the tree."""
    index = indexes(context)[registry]
    wanted: dict[str, bool] = {}
    for reference in index.references:
        if (name := symbol(reference)).isidentifier():
            wanted[name] = wanted.get(name) or not index.is_generated(reference)
    return wanted


@fact
def _wanted_in(context: Context, path: str, registry: str) -> Definitions:
    wanted, defined = _wanted(context, registry), _offsets_in(context, path)
    if not defined and files.is_past_limit(context, path):
        return {_UNREAD: [Place(path, 1, 1, "")]}
    names = [name for name in defined if name in wanted]
    return _places_in(context, path, *names) if names else {}


@fact
def _written(context: Context, registry: str) -> Definitions:
    form, names = forms(context)[registry], _wanted(context, registry)
    found: Definitions = {}
    paths = list(filter(form.covers, context.tree.search(map(re.escape, names))))
    for in_file in for_each(context, _wanted_in, paths, registry):
        for name, places in in_file.items():
            found.setdefault(name, []).extend(places)
    return found


@fact
def _unwritten(context: Context, registry: str) -> list[str]:
    """The needed names that only a macro can define. Few edits change them."""
    written = _written(context, registry)
    return [name for name, is_needed in _wanted(context, registry).items() if is_needed and name not in written]


def find(context: Context, registry: str) -> tuple[Definitions, list[str]]:
    """The definitions of a registry's names, and those names of which it cannot be said that they have none."""
    written, (generated, doubtful) = _written(context, registry), _by_macros(context, registry)
    for unread in written.get(_UNREAD, ()):
        words = set(words_in(context.tree.text(unread.path))).difference(generated)
        doubtful = sorted({*doubtful, *words.intersection(_unwritten(context, registry))})
    return written | generated, doubtful


@fact
def _by_macros(context: Context, registry: str) -> tuple[Definitions, list[str]]:
    """Of the unwritten names: the macro calls that define them, and the others that an unread call may define."""
    covers, missing = forms(context)[registry].covers, _unwritten(context, registry)
    found: Definitions = {}
    unread = []  # each file with such a call, and how names were cut to choose it
    for stems_of in (_word_stems, _letter_stems):
        paths = list(filter(covers, _may_generate(context, set().union(*map(stems_of, missing)))))
        for path, generated in zip(paths, for_each(context, _generated_in, paths, registry), strict=True):
            for name in sorted(generated.keys() & missing):
                found.setdefault(name, []).extend(generated[name])
            if _UNREAD in generated:
                unread.append((path, stems_of))
        missing = [name for name in missing if name not in found]
    doubtful: set[str] = set()
    for path, stems_of in unread if missing else ():
        words = set(re.findall(r"\w+", context.tree.text(path)))
        doubtful.update(name for name in missing if not words.isdisjoint(stems_of(name)))
    return found, sorted(doubtful)


@fact
def _offsets_in(context: Context, path: str) -> dict[str, list[int]]:
    """What a file defines outside any function, without expanding its macros."""
    source = files.source(context, path)
    found: dict[str, list[int]] = {}
    for offset, name in defined_names(source, files.scopes(source)):
        found.setdefault(name, []).append(offset)
    for name, changes in source.macro_directives.items():
        if offsets := [each.start for each in changes if each.kind == "define"]:
            found.setdefault(name, []).extend(offsets)
    return found


@fact
def _places_in(context: Context, path: str, *names: str) -> Definitions:
    """The definitions of these names that some configuration compiles."""
    source, offsets = files.source(context, path), _offsets_in(context, path)
    found: Definitions = {}
    for name in names:
        for offset in offsets.get(name, ()):
            if not (guard := source.guard(offset)) or possible(guard):
                found.setdefault(name, []).append(Place(path, *source.position(offset), guard))
    return found


def _may_generate(context: Context, stems: set[str]) -> list[str]:
    """Files in which a part of a name is a macro's argument, and files that call a macro with such a part in it."""
    # Thousands of texts are slow to compile. The names that the short search misses are few, and get the long one.
    is_few = len(stems) < _FEW_STEMS
    starts = ("(", " ", ",", "\t", "\n") if is_few else ("",)
    ends = (",", ")", " ,", " )", "(") if is_few else (",", ")")
    paths = context.tree.search(re.escape(start + stem + end) for stem in stems for start in starts for end in ends)
    lists = {name for path in paths for name, words in _macro_words(context, path) if not stems.isdisjoint(words)}
    return sorted({*paths, *context.tree.search(map(re.escape, lists))})


@fact
def _macro_words(context: Context, path: str) -> list[tuple[str, list[str]]]:
    """Each macro of a file, with the tokens of its body that are not its parameters."""
    if not _DEFINE.search(context.tree.text(path)):
        return []
    macros = [macro for group in files.header_macros(context, path).values() for macro in group]
    return [(macro.name, sorted(set(macro.body).difference(macro.parameters or ()))) for macro in macros]


def _letter_stems(name: str) -> set[str]:
    """What is left of a name without a prefix or a suffix that a macro may paste on."""
    return {part for cut in range(min(len(name), _LONGEST_NAME)) for part in (name[:cut], name[cut:]) if len(part) > 1}


def _word_stems(name: str) -> set[str]:
    """Each run of a name's words, in snake or camel case."""
    cuts = sorted({0, len(name), *(found.end() for found in re.finditer(r"_|(?=_)|(?<=[a-z\d])(?=[A-Z])", name))})
    cuts = cuts[:_MOST_CUTS]
    return {name, *(name[a:b] for a in cuts for b in cuts if len(name[a:b].strip("_")) > 1)}


@fact
def _generated_in(context: Context, path: str, registry: str) -> Definitions:
    unit = Unit(context, path, forms(context)[registry].kept)
    if files.is_past_limit(context, path):
        return {_UNREAD: []}
    unit.seek(frozenset())
    outline = without_bodies(unit.source, files.scopes(unit.source))
    found: Definitions = {}
    done = 0
    for call in NAME_IN_CAPITALS.finditer(outline):
        start = call.start()
        if start < done or not unit.macro(call[0], start):
            continue
        position = unit.source.position(start)
        try:
            for guard, tokens, done in unit.calls(start, call.end()):
                ending = "{}" if outline[done : done + _LONGEST_GAP].lstrip().startswith(("{", "const")) else ";"
                for inner, names in unit.expand([*tokens, *ending], start, guard, _names_in_tokens):
                    for name in names:
                        found.setdefault(name, []).append(Place(path, *position, inner))
        except Unexpandable:
            found[_UNREAD] = []
    return dict(sorted(found.items()))


def _names_in_tokens(tokens: list[str]) -> set[str]:
    return _names_in_code(spell(tokens))


@lru_cache(maxsize=1024)  # export macros and pragmas give the same few texts
def _names_in_code(code: str) -> set[str]:
    source = Source(code)
    return {name for _, name in defined_names(source, Scopes(source))}


def halves(name: str) -> list[str]:
    """Patterns of which a similar name is likely to match one."""
    return [re.escape(half) for half in (name[: len(name) // 2 + 1], name[len(name) // 2 :])]


def resembling(context: Context, form: Form, name: str) -> Definitions:
    """What the files define that hold the first or the second half of a name."""
    paths = list(filter(form.covers, context.tree.search(halves(name))))[:_MOST_FILES]
    found: Definitions = {}
    for path in paths:
        found |= _places_in(context, path, *_offsets_in(context, path))
    return found
