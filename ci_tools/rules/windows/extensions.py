"""GCC's attributes, builtins and keywords, for `msvc-unsupported`."""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice

import msgspec

from ci_tools.cpp import files, includes
from ci_tools.cpp.brackets import closing
from ci_tools.cpp.lexer import Directive, Source
from ci_tools.cpp.meanings import macro_of
from ci_tools.cpp.tokens import is_name
from ci_tools.cpp.words import occurrences, starts_word
from ci_tools.findings import Finding, Unverified
from ci_tools.msvc import flags
from ci_tools.msvc.branches import branch_is_compiled, on_windows, settings
from ci_tools.msvc.built import built_on_windows, is_left_out
from ci_tools.rules.windows.spots import Spot, spot, unless_supplied, where_certain
from ci_tools.source.context import Context, fact, shared
from ci_tools.source.limits import limited
from ci_tools.source.tree import HEADERS

# A list, since MSVC has builtins too: `__builtin_offsetof`, `__builtin_bit_cast`, `__builtin_FILE` and more.
_INSTEAD = {
    "__attribute__": "a standard `[[attribute]]`, `alignas` or `__declspec`",
    "__builtin_expect": "the bare condition",
    "__builtin_(?:clz|ctz|ffs|popcount|parity)l{0,2}": "`<bit>`, or `_BitScanReverse` and similar functions",
    "__builtin_bswap(?:16|32|64)": "`_byteswap_ulong` and similar functions",
    "__builtin_[su]?(?:add|sub|mul)l{0,2}_overflow": "`<intsafe.h>`, or a comparison",
    "__builtin_(?:unreachable|trap)": "`__assume(0)` or `std::abort()`",
    "__builtin_(?:prefetch|alloca|constant_p|return_address|frame_address|cpu_supports)": "`<intrin.h>`",
    "__sync_(?:fetch_and_[a-z]+|[a-z]+_and_fetch|[a-z]+_compare_and_swap|synchronize)": "`std::atomic`",
    "__atomic_(?:fetch_[a-z]+|[a-z]+_fetch|(?:load|store|exchange|compare_exchange)_n)": "`std::atomic`",
    "__PRETTY_FUNCTION__": "`__FUNCSIG__`",
    "__(?:int128|u?int128_t)": "`_umul128`, or a pair of 64-bit integers",
    "__restrict__": "`__restrict`",
    "__thread": "`thread_local`",
    "__asm__": "`<intrin.h>`",
}
_EXTENSION = re.compile(rf"(?:{'|'.join(_INSTEAD)})\b")
_DEVICE_CODE = re.compile(r"__(?:device|global)__|DEVICE\s+\w")  # as in `HOST_DEVICE int f()`
_CUDA_INCLUDE = r'include[ \t]*["<](?:cuda|cublas|cudnn|cufft|curand|cusolver|cusparse|cub/|thrust/|NvInfer|nccl)'
_BODY = re.compile(r"\s*(?:noexcept\s*)?\{")
_BEFORE_TYPE_NAME = re.compile(r"(?:\busing|\bstruct|\btypedef\b[^;]*)\s\Z")
_AFTER_TYPE_NAME = re.compile(r"\s*[;={]")
_LONGEST_TYPE = 80  # characters
_MOST_USES = 2000
_MOST_MACROS = 100


class _ExtensionUses(msgspec.Struct, array_like=True):
    in_code: list[Spot] = []
    in_macros: list[tuple[str, Spot]] = []
    stand_ins: set[str] = set()  # the extensions that the file defines for MSVC


def gnu_extensions(context: Context) -> Iterator[Finding | Unverified]:
    for path in context.tree.search(_INSTEAD):
        uses = _uses(context, path)
        if (uses.in_code or uses.in_macros) and not is_left_out(context, path):
            yield from _in_file(context, path, uses)


def _in_file(context: Context, path: str, uses: _ExtensionUses) -> Iterator[Finding | Unverified]:
    is_missing = cache(partial(_is_missing, context, path))
    spots = [each for each in uses.in_code if branch_is_compiled(context, each.guard) is not False]
    spots = [each for each in spots if is_missing(each.symbol)]
    for macro, definition in limited(context, path, _MOST_MACROS, "macros with GNU extensions", uses.in_macros):
        if not is_missing(definition.symbol):
            continue
        if branch_is_compiled(context, definition.guard):
            yield from _where_expanded(context, macro, definition)
        else:
            spots.append(definition)  # it is in doubt whoever uses it
    yield from where_certain(context, path, _unless_build_defines(context, spots))


def _unless_build_defines(context: Context, spots: list[Spot], extension: str = "") -> list[Spot]:
    """The spots whose extension the build does not define, by an option or by a header that it forces."""
    left = []
    for each in spots:
        name = extension or each.symbol
        is_defined = flags.is_defined(context, each.path, name)
        if not is_defined and _homes(context, name):
            is_forced = flags.forces_one_of(context, each.path, _with_a_home(context, name))
            is_defined = is_defined if is_forced is False else is_forced
        left += unless_supplied([each], is_defined, f"a definition of `{name}`")
    return left


def _is_missing(context: Context, path: str, extension: str) -> bool:
    """Whether no header defines an extension for MSVC where a file is compiled."""
    homes = set(_homes(context, extension))
    if not homes:
        return True
    if not homes.isdisjoint(includes.included(context, path)):
        return False
    is_header = path.lower().endswith(HEADERS)
    return not (is_header and includes.always_comes_with(context, path, _with_a_home(context, extension)))


@shared
def _with_a_home(context: Context, extension: str) -> set[str]:
    """The files that define an extension for MSVC, or include one that does."""
    return includes.including(context, _homes(context, extension))


@fact
def _homes(context: Context, extension: str) -> list[str]:
    """The files that define an extension for MSVC. CUDA's headers define `__restrict__`."""
    homes = [path for path in context.tree.search(_INSTEAD) if extension in _uses(context, path).stand_ins]
    return homes + (context.tree.search(_CUDA_INCLUDE) if extension == "__restrict__" else [])


def _where_expanded(context: Context, macro: str, definition: Spot) -> Iterator[Finding | Unverified]:
    """A finding if a Windows build is sure to expand a macro that holds an extension; unverified if one may."""
    doubt = None
    for use in _possible_expansions(context, macro, definition):
        for outcome in where_certain(context, use.path, _unless_build_defines(context, [use], definition.symbol)):
            if isinstance(outcome, Finding) and not outcome.doubt:
                related = use.related(f"`{use.symbol}` is used here")
                yield definition.finding(
                    definition.symbol, definition.message, definition.help, related, identity=macro
                )
                return
            doubt = doubt or outcome
    if doubt:
        yield doubt


def _possible_expansions(context: Context, macro: str, definition: Spot) -> Iterator[Spot]:
    """The uses of a macro, and of the macros of its file that use it, where nothing replaces it or the extension."""
    wrappers = _wrappers(context, definition.path)
    names = list(includes.walk([macro], lambda name: wrappers.get(name, ())))
    users = context.tree.search(rf"\b{name}\b" for name in names)
    homes = {path for path in users if not files.header_macros(context, path).keys().isdisjoint(names)}
    for path in users:
        uses = [use for use in _expansions(context, path, *names) if on_windows(context, use.guard)]
        if uses and _sees_only(context, path, definition, homes - {definition.path}):
            for use in uses:
                message = f"`{use.symbol}` expands to `{definition.symbol}`, which MSVC does not compile"
                yield msgspec.structs.replace(use, message=message)


def _sees_only(context: Context, path: str, definition: Spot, other_homes: set[str]) -> bool:
    """Whether a file that Windows may build gets this definition of a macro, and no replacement for its extension."""
    if not built_on_windows(context, path):
        return False
    seen = set(includes.included(context, path))
    return definition.path in seen and other_homes.isdisjoint(seen) and _is_missing(context, path, definition.symbol)


@fact
def _wrappers(context: Context, path: str) -> dict[str, list[str]]:
    """For each word, the macros of a file whose one definition on Windows is sure to hold it."""
    found: dict[str, list[str]] = {}
    for name, definitions in files.header_macros(context, path).items():
        possible = [each for each in definitions if on_windows(context, each.guard)]
        if len(possible) == 1 and "##" not in possible[0].body and branch_is_compiled(context, possible[0].guard):
            for word in dict.fromkeys(filter(is_name, possible[0].body)):
                found.setdefault(word, []).append(name)
    return found


@fact
def _expansions(context: Context, path: str, *macros: str) -> list[Spot]:
    source = files.source(context, path)
    places = sorted((offset, macro) for macro in macros for offset in occurrences(source.skeleton, macro))
    return [spot(path, source, offset, macro, "", "") for offset, macro in places]


@fact
def _uses(context: Context, path: str) -> _ExtensionUses:
    source = files.source(context, path)
    is_cuda = cache(partial(_is_cuda, path, source))

    def is_rejected(name: str, offset: int) -> bool:
        if name in settings(context).defined or (name != "__attribute__" and is_cuda()):
            return False
        return on_windows(context, source.guard(offset))

    uses = _ExtensionUses()
    for found in limited(context, path, _MOST_USES, "GNU extensions", _EXTENSION.finditer(source.skeleton)):
        if starts_word(source.skeleton, found.start()) and is_rejected(found[0], found.start()):
            if _is_being_defined(source, found):
                uses.stand_ins.add(found[0])
            else:
                uses.in_code.append(_spot(path, source, found[0], found.start()))
    uses.stand_ins.update(_defined_as_macros(context, source))
    for directive, name in _in_macros(source):
        is_missing = name not in uses.stand_ins and is_rejected(name, directive.start)
        if is_missing and branch_is_compiled(context, source.guard(directive.start)) is not False:
            uses.in_macros.append((directive.macro, _spot(path, source, name, directive.start)))
    return uses


def _is_cuda(path: str, source: Source) -> bool:
    """Whether nvcc may compile a file. It has many of the builtins on every system."""
    return bool({"cu", "cuh"}.intersection(path.lower().split(".")[1:]) or _DEVICE_CODE.search(source.skeleton))


def _spot(path: str, source: Source, name: str, offset: int) -> Spot:
    instead = next(text for pattern, text in _INSTEAD.items() if re.fullmatch(pattern, name))
    advice = f"Use {instead} under `#ifdef _MSC_VER`, behind a macro of your own if it is needed often."
    if name == "__restrict__":
        advice = f"Use {instead}, which GCC, Clang and MSVC all accept."
    return spot(path, source, offset, name, f"`{name}` is a GNU extension, which MSVC does not compile", advice)


def _is_being_defined(source: Source, found: re.Match[str]) -> bool:
    """Whether the code gives a function or a type the name of this extension."""
    skeleton, (start, end) = source.skeleton, found.span()
    if found[0] == "__attribute__":
        return False
    if skeleton.startswith("(", end):
        return bool(_BODY.match(skeleton, closing(source, end) + 1))
    names_a_type = _BEFORE_TYPE_NAME.search(skeleton, max(start - _LONGEST_TYPE, 0), start)
    return bool(names_a_type and _AFTER_TYPE_NAME.match(skeleton, end))


def _defined_as_macros(context: Context, source: Source) -> Iterator[str]:
    """The extensions that a file may `#define` on Windows."""
    for directive in source.directives:
        is_stand_in = directive.kind == "define" and _EXTENSION.fullmatch(directive.macro)
        if is_stand_in and on_windows(context, source.guard(directive.start)):
            yield directive.macro


def _in_macros(source: Source) -> Iterator[tuple[Directive, str]]:
    """Each `#define` whose body holds an extension, with the first such."""
    for directive in source.directives:
        macro = macro_of(directive) if _EXTENSION.search(directive.rest) else None
        if macro and not _EXTENSION.fullmatch(macro.name) and not _is_replaced(source, directive):
            yield from ((directive, name) for name in islice(filter(_EXTENSION.fullmatch, macro.body), 1))


def _is_replaced(source: Source, definition: Directive) -> bool:
    """Whether the file has an `#undef` of the macro, and ends with another definition."""
    changes = source.macro_directives[definition.macro]
    texts = [each.rest for each in changes if each.kind == "define"]
    return len(texts) < len(changes) and definition.rest != texts[-1]
