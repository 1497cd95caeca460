"""The files that each rule of the family must read, found in one pass: the family runs on trees as large as Linux."""

from ci_tools.source.context import Context

USING = r"using[ \t]+([\w:]*)::(\w+)[ \t]*;"
UNDEF = r"#[ \t]*undef[ \t]+(\w+)"
CASE_MACRO = r"#[ \t]*define[ \t]+(\w+)\((?:[^\n]*\\[ \t\r]*\n)*[^\n]*\bcase\b"
# One that tests a name with an underscore in front, or a compiler's macro that has lost its underscores.
CONDITION = r"#[ \t]*(?:el)?if(?:[^\n]*\\[ \t\r]*\n)*[^\n]*\b(?:_|(?i:gnuc|msc_?ver|cplusplus|cudacc|hipcc))"
_PATTERNS = (USING, UNDEF, CASE_MACRO, CONDITION)

# Files from which a build may generate code, or that may define a macro on the command line.
BUILD_FILES = (
    *(".txt", ".cmake", ".in", ".yaml", ".yml", ".proto", ".fbs", ".td", ".j2", ".bzl", ".bazel", ".gn", "makefile"),
    *(".mk", "meson.build", "kconfig", "gen.py", "setup.py", ".props", ".vcxproj"),
)


def candidates(context: Context, pattern: str) -> list[str]:
    """The files that match one of the patterns above."""
    return [path for path, matched in context.tree.search_each(_PATTERNS).items() if pattern in matched]
