"""Reading one file for its mentions of registries, through the macros that wrap them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, partial
from itertools import groupby
from operator import itemgetter
from posixpath import commonprefix

from msgspec.structs import astuple, replace

from ci_tools.cpp import files
from ci_tools.cpp.brackets import statement_end, statement_start
from ci_tools.cpp.conditions import possible
from ci_tools.cpp.lexer import Source
from ci_tools.cpp.macros import Unexpandable
from ci_tools.cpp.tokens import tokenize
from ci_tools.cpp.unit import Unit
from ci_tools.cpp.words import NAME_IN_CAPITALS, occurrences
from ci_tools.registry.aliases import TypeName, type_names
from ci_tools.registry.arrays import Array, arrays
from ci_tools.registry.forms import Form, forms
from ci_tools.registry.mentions import UnplacedMention, at_anchor, in_code, in_table, unread
from ci_tools.registry.model import Mention
from ci_tools.registry.pieces import pieces
from ci_tools.registry.wrappers import leading_to, wrappers
from ci_tools.source.context import Context, fact, shared

_LONGEST_STATEMENT = 50_000
_LONGEST_LEAD = 1_000
_LONGEST_CALL = 200  # characters from a macro's name to a key that is written out
_FEW_WORDS = 8  # for more, a search for each first letter is quicker than one for each word
_LONGEST_PREFIX = 3  # longer ones are no quicker to find, and each must be compiled
_UNSOUND = "it includes a file that is not in the tree, has brackets that do not pair up, or is past a size limit"
_DECLARED = re.compile(r"(?<=[\s&*])\w+\s*[=;:,)]")
_CALL_OR_BRACKET = re.compile(r"(\w+)\s*\(|[()]")


@fact
def mentions_in(context: Context, path: str) -> list[Mention]:
    text, found = context.tree.text(path), []
    words, everything = _words(context)
    present = {word for pattern in everything for word in pattern.findall(text)}
    for name, form in forms(context).items():
        types = type_names(context, form, path) if form.entries else []
        has_word = not present.isdisjoint(words[name])
        if (types or has_word) and form.covers(path):
            found += _Scanner(Unit(context, path, form.kept), form, words[name]).scan(types)
            if has_word and files.is_past_limit(context, path):
                found.append(Mention(path, 0, 0, "", name, "unread", (), ""))  # it may define any key
    return found


@shared
def _words(context: Context) -> tuple[dict[str, frozenset[str]], list[re.Pattern[str]]]:
    """Each registry's anchors and wrappers, and patterns that find them all."""
    words = {name: frozenset(wrappers(context).get(name, ())) for name in forms(context)}
    return words, _starting_like(frozenset().union(*words.values()))


class _Scanner:
    def __init__(self, unit: Unit, form: Form, words: frozenset[str]) -> None:
        self._unit = unit
        self._form = form
        self._words = words
        self._found: list[Mention] = []

    def scan(self, types: list[TypeName]) -> list[Mention]:
        tables, _ = arrays(self._unit.source, self._form, types)
        for array in tables:
            self._table(array)
        self._code(tables)
        return self._found

    def _table(self, array: Array) -> None:
        unit, read = self._unit, partial(in_table, self._form)
        line, column = unit.source.position(array.name_at)
        table = f"{unit.path}:{line}:{column}"
        for piece in pieces(unit, array.open + 1, array.close):
            tokens, guard = piece.unit.source.tokens(piece.start, piece.end), piece.unit.guard(piece.start)
            if piece.is_sound:
                outcomes = _expand(piece.unit, tokens, piece.start, guard, read)
            else:
                outcomes = [(guard, [unread(tokens, _UNSOUND, may_be_anything=True)])]
            is_alone = len(outcomes) == 1 and len(outcomes[0][1]) == 1
            self._add(piece.unit, piece.start, outcomes, table, (piece.start, piece.after) if is_alone else None)
        for start, comment in unit.source.spans("/"):
            if array.open < start < array.close and re.search(r"\w[(<]|\{", comment):
                tokens = tokenize(comment[2:].removesuffix("*/").partition("//")[0])
                entries = [f for _, found in _expand(unit, tokens, start, "", read) for f in found if f.role == "entry"]
                self._add(unit, start, [("", [replace(entry, role="comment") for entry in entries])], table)

    def _code(self, tables: list[Array]) -> None:
        unit = self._unit
        local = [macro for changes in unit.local_macros.values() for _, macro in changes if macro]
        known = self._words.union(self._form.by_anchor if tables else ())
        self._words = words = frozenset(leading_to(known, local, self._form.kept))
        unit.seek(words)
        sites = self._sites(words)
        # A wrapper that is defined here and never called is called by a list elsewhere: an X-macro.
        called = {word for _, word in sites}.union(*(macro.body for macro in local))
        if uncalled := (words - known - called).intersection(unit.local_macros):
            sites = sorted({*sites, *self._lists(uncalled)})
        self._included(words.intersection(unit.local_macros), tables)
        openings = [array.open for array in tables]
        self._visit(s for s in sites if not ((at := bisect_right(openings, s[0])) and s[0] < tables[at - 1].close))

    def _sites(self, words: frozenset[str]) -> list[tuple[int, str]]:
        skeleton = self._unit.source.skeleton
        if len(words) <= _FEW_WORDS:
            return sorted((start, word) for word in words for start in occurrences(skeleton, word))
        found = (word for pattern in _starting_like(words) for word in pattern.finditer(skeleton))
        return sorted([(word.start(), word[0]) for word in found if word[0] in words])

    def _visit(self, sites: Iterable[tuple[int, str]]) -> None:
        done, read_under = 0, ""
        for start, word in sites:
            guard = self._unit.guard(start)
            # A call that starts in one branch of an `#if` does not take in the other branch.
            if (start >= done or not possible(guard, read_under)) and (not guard or possible(guard)):
                done, read_under = self._site(start, word, min(done, start)), guard

    def _lists(self, wrappers: Iterable[str]) -> Iterator[tuple[int, str]]:
        """Every macro call from the first definition of these wrappers on."""
        unit = self._unit
        first = min(unit.local_macros[name][0][0] for name in wrappers)
        for found in NAME_IN_CAPITALS.finditer(unit.source.skeleton, first):
            if unit.macro(found[0], found.start()):
                yield found.start(), found[0]

    def _included(self, local_wrappers: frozenset[str], tables: list[Array]) -> None:
        """Files that call this file's own wrappers where they are included."""
        unit = self._unit
        if not local_wrappers and self._form.settings.optional:
            return
        first = min((unit.local_macros[name][0][0] for name in local_wrappers), default=len(unit.source.text))
        for directive in unit.source.directives:
            is_list = directive.rest.endswith(('.inc"', '.def"')) and not self._form.settings.optional
            if directive.kind != "include" or not (is_list or directive.start > first):
                continue
            if not (inner := unit.included(directive)):
                is_in_table = any(array.open < directive.start < array.close for array in tables)
                if is_list and not is_in_table:
                    missing = unread((), f"{directive.rest} is not in the tree", may_be_anything=True)
                    self._add(unit, directive.start, [(unit.guard(directive.start), [missing])])
            elif directive.start > first:
                scanner = _Scanner(inner, self._form, self._words)
                scanner._visit(scanner._sites(local_wrappers.difference(inner.local_macros)))
                self._found += scanner._found

    def _site(self, start: int, word: str, done: int) -> int:
        """Read the text around one word, and return the offset up to which nothing is left to read."""
        unit = self._unit
        skeleton = unit.source.skeleton
        earliest = statement_start(skeleton, start, max(done, start - _LONGEST_LEAD))
        if outer := self._enclosing_call(earliest, start):
            return self._call(*outer)
        if word not in self._form.statement_anchors:
            return self._call(start, word) if word in self._form.by_anchor or unit.macro(word, start) else start
        lead = unit.source.tokens(earliest, start)
        with_body = self._form.statement_anchors[word]
        end = statement_end(skeleton, start, start + _LONGEST_STATEMENT, with_body=with_body)

        def read(tokens: list[str]) -> list[UnplacedMention]:
            return at_anchor(self._form, lead + tokens, len(lead))

        self._add(unit, start, _expand(unit, unit.source.tokens(start, end), start, unit.guard(start), read))
        return start

    def _enclosing_call(self, earliest: int, start: int) -> tuple[int, str] | None:
        """The outermost macro call that has the word at `start` among its arguments."""
        skeleton = self._unit.source.skeleton
        if skeleton.count("(", earliest, start) <= skeleton.count(")", earliest, start):
            return None
        calls: list[re.Match[str]] = []
        for found in _CALL_OR_BRACKET.finditer(skeleton, earliest, start):
            calls = calls[:-1] if found[0] == ")" else [*calls, found]
        return next(((c.start(), c[1]) for c in calls if c[1] and self._unit.macro(c[1], c.start())), None)

    def _call(self, start: int, word: str) -> int:
        unit, end = self._unit, start + len(word)
        try:
            readings = list(unit.calls(start, end))
        except Unexpandable as error:
            tokens = unit.source.tokens(start, start + _LONGEST_LEAD)
            self._add(unit, start, [(unit.guard(start), [unread(tokens, str(error))])])
            return end
        for guard, tokens, _ in readings:
            self._add(unit, start, _expand(unit, tokens, start, guard, partial(in_code, self._form, self._words)))
        return max(end for _, _, end in readings)

    def _add(
        self,
        unit: Unit,
        start: int,
        outcomes: list[tuple[str, list[UnplacedMention]]],
        table: str = "",
        span: tuple[int, int] | None = None,
    ) -> None:
        for guard, found in outcomes:
            if found and (not guard or possible(guard)):
                place = (unit.path, *unit.source.position(start), guard, self._form.name)
                namespace = unit.namespace(start) if self._form.has_namespaces else ""
                found = found if table else [_unless_variable(unit, start, each) for each in found]
                self._found += [
                    Mention(
                        *place, role, key, symbol, namespace, macro, fields, table, span, pattern, computed, is_quoted
                    )
                    for role, key, symbol, macro, fields, pattern, computed, is_quoted in map(astuple, found)
                ]


def _unless_variable(unit: Unit, start: int, found: UnplacedMention) -> UnplacedMention:
    """A key that the function around it declares is known only at run time."""
    if found.role in ("definition", "use") and _is_variable(unit.source, start, name := found.key[0]):
        return replace(unread((), f"the key `{name}` is a variable"), pattern=found.pattern, computed=found.role)
    return found


def _is_variable(source: Source, start: int, name: str) -> bool:
    skeleton, earliest = source.skeleton, max(0, start - _LONGEST_STATEMENT)
    # These tests are far quicker than finding the file's functions.
    is_written = name.isidentifier() and name in skeleton[start : start + _LONGEST_CALL]
    if not (is_written and _may_declare(skeleton[earliest:start], name)):
        return False
    if not (function := files.scopes(source).outer_body(start)):
        return False
    declared = rf"(?<!class)(?<!return)(?<=[\w>])[\s&*]+{name}\s*[=;:,)]"
    return bool(re.search(declared, skeleton[max(function.start, earliest) : start]))


def _may_declare(code: str, name: str) -> bool:
    return name in code and any(_DECLARED.match(code, at) for at in occurrences(code, name))


def _expand(
    unit: Unit, tokens: list[str], start: int, guard: str, read: Callable[[list[str]], list[UnplacedMention]]
) -> list[tuple[str, list[UnplacedMention]]]:
    try:
        return unit.expand(tokens, start, guard, read)
    except Unexpandable as error:
        return [(guard, [unread(tokens, str(error))])]


@lru_cache(maxsize=256)
def _starting_like(words: frozenset[str]) -> list[re.Pattern[str]]:
    """They find at least these words. `re` skips to a fixed text far faster than to one of several letters."""
    groups = groupby(sorted(words), key=itemgetter(0))
    return [_starting_with(commonprefix(list(group))[:_LONGEST_PREFIX]) for _, group in groups]


@cache
def _starting_with(prefix: str) -> re.Pattern[str]:
    return re.compile(rf"{re.escape(prefix)}(?<!\w.{{{len(prefix)}}})\w*")
