"""`misspelt-macro`."""

import re
from collections.abc import Iterator

from ci_tools.cpp import files
from ci_tools.cpp.conditions import possible
from ci_tools.cpp.lexer import Directive, Source
from ci_tools.cpp.words import occurrences, words_in
from ci_tools.findings import Finding, Location
from ci_tools.globs import matcher
from ci_tools.rule import rule
from ci_tools.rules.headers.candidates import BUILD_FILES, CONDITION, candidates
from ci_tools.rules.headers.compiler_macros import intended_macro
from ci_tools.source.context import Context, fact
from ci_tools.source.limits import limited
from ci_tools.source.tree import SOURCES

_CONDITION_LINES = re.compile(r"#[ \t]*(?:el)?if(?:[^\n]*\\[ \t]*\n|(?!))*+[^\n]*")
_SCRIPTS = (*BUILD_FILES, ".py", ".sh", ".bat", ".cmd", ".ps1", ".am", ".ac", ".gradle", ".gyp", ".gypi", ".pbxproj")
_MOST_SUSPECTS = 100  # in one file


@rule("misspelt-macro", "warning")
def misspelt_macro(context: Context) -> Iterator[Finding]:
    """A condition tests a name that nothing defines, and that is a near miss of a compiler's own macro.

    An undefined name counts as 0, so the compiler says nothing and always takes the same branch. A near miss has other
    underscores, another letter case or one wrong letter. Not reported: a name that a source defines or a build script
    mentions, a real macro of another compiler or platform, and a condition that tests the right name too.

    Bad:
    ```cpp align.h
    #ifdef __MSC_VER
    #define ALIGNED(n) __declspec(align(n))
    #else
    #define ALIGNED(n) __attribute__((aligned(n)))
    #endif
    ```

    Good:
    ```cpp align.h
    #ifdef _MSC_VER
    #define ALIGNED(n) __declspec(align(n))
    #else
    #define ALIGNED(n) __attribute__((aligned(n)))
    #endif
    ```
    """
    suspects = [finding for path in candidates(context, CONDITION) for finding in _suspects(context, path)]
    defined = _defined(context, *sorted({finding.symbol for finding in suspects}))
    return (finding for finding in suspects if finding.symbol not in defined)


@fact
def _suspects(context: Context, path: str) -> list[Finding]:
    conditions = " ".join(_CONDITION_LINES.findall(context.tree.text(path)))
    if not any(map(intended_macro, set(words_in(conditions)))):  # which spares most files the lexer
        return []
    source = files.source(context, path)
    found = (finding for directive in source.directives for finding in _misspellings(path, source, directive))
    return list(limited(context, path, _MOST_SUSPECTS, "misspelt macros", found))


def _misspellings(path: str, source: Source, directive: Directive) -> Iterator[Finding]:
    if not directive.kind.startswith(("if", "elif")):
        return
    names = dict.fromkeys(words_in(directive.rest))
    for name in names:
        intended = intended_macro(name)
        if intended and intended not in names and _may_be_read(source, directive):
            offsets = occurrences(source.text[directive.start : directive.end], name) or [0]
            yield Location(path, *source.position(directive.start + offsets[0])).finding(
                name,
                f"nothing defines `{name}`: the compiler's macro is `{intended}`",
                f"Write `{intended}`. The other branch will then be compiled, so check that it still works.",
            )


def _may_be_read(source: Source, directive: Directive) -> bool:
    """False under `#if 0`. The guard just before an `#elif` is that of the branch above it, and says nothing."""
    return directive.kind.startswith("elif") or possible(source.guard(directive.start))


@fact
def _defined(context: Context, *names: str) -> set[str]:
    """Those of the names that the configuration, a source or a build script may define."""
    settings = context.config.windows.portability
    defined = set(filter(matcher((*settings.defined, *settings.optional)), names))
    for before, suffixes in ((r"(?:define[ \t]+|[-/]D)", SOURCES), (r"(?:\b|[-/]D)", _SCRIPTS)):
        for path in context.tree.search((rf"(?:\b|D){name}\b" for name in names), suffixes):  # simpler, so quicker
            defined.update(re.findall(rf"{before}({'|'.join(names)})\b", context.tree.text(path)))
    return defined
