"""Path patterns, as in .gitignore."""

import re
from collections.abc import Callable
from functools import cache

_CHOICE = re.compile(r"\{([^{}]*)\}")
_WILDCARD = re.compile(r"[*?{]")
_OF_ONE_NAME = re.compile(r"\*\*/(?!.*\*\*)[^/]+", re.DOTALL)
_MOST_CHOICES = 1000  # past this, a glob's further braces are plain text


def selector(globs: tuple[str, ...], exceptions: tuple[str, ...]) -> Callable[[str], bool]:
    """A test for the paths that match `globs` (all of them, if there are none) and no exception."""
    inside, outside = matcher(globs or ("**",)), matcher(exceptions)
    return lambda path: bool(inside(path)) and not outside(path)


@cache
def matcher(globs: tuple[str, ...]) -> Callable[[str], object]:
    """A test of relative, forward-slash paths against any of `globs`.

    A glob with no slash matches at any depth, one that matches a folder matches all below it, `**` spans
    folders, and `{a,b}` is a choice.
    """
    plain = [each for glob in globs for each in _without_choices(_anchored(glob))]
    names = [each[3:] for each in plain if _OF_ONE_NAME.fullmatch(each)]
    patterns = [_translate(each) for each in plain if not _OF_ONE_NAME.fullmatch(each)]
    if names:  # they share one walk through the folders
        patterns.append(rf"(?:[^/]*+/)*?(?:{_any_name(names)})(?:/|$)")
    return re.compile("|".join(patterns) or "(?!)", re.DOTALL).match


def may_match_below(glob: str, folder: str) -> bool:
    """Whether `glob` could match a file in `folder`, whose files are not known."""
    for plain in _without_choices(_anchored(glob)):
        for pattern, name in zip(plain.split("/"), folder.split("/"), strict=False):
            if "**" in pattern or folder == ".":
                return True
            if not re.match(_translate(pattern), name, re.DOTALL):
                break
        else:
            return True
    return False


def has_wildcard(glob: str) -> bool:
    return bool(_WILDCARD.search(glob))


def _anchored(glob: str) -> str:
    glob = glob.replace("\\", "/").rstrip("/")
    return glob.removeprefix("./").lstrip("/") if "/" in glob else f"**/{glob}"


def _without_choices(glob: str) -> list[str]:
    globs = [""]
    for index, piece in enumerate(_CHOICE.split(glob)):
        choices = piece.split(",") if index % 2 else [piece]
        if len(globs) * len(choices) > _MOST_CHOICES:
            choices = [f"{{{piece}}}"]
        globs = [start + choice for start in globs for choice in choices]
    return globs


def _translate(glob: str) -> str:
    """The first place where the text between two stars fits is as good as any, so the match need not try others.

    Atomic groups say so. Without them, each further star would multiply the time that a mismatch takes.
    """
    first, *rest = re.split(r"(\*\*/?)", glob)
    parts = [_within_names(first)]
    for spanning, text in zip(rest[::2], rest[1::2], strict=True):
        parts.append(("(?:.*?/)??" if spanning == "**/" else ".*?") + _within_names(text))
    parts[-1] += "(?:/|$)"
    return parts[0] + "".join(f"(?>{part})" for part in parts[1:])


def _any_name(globs: list[str]) -> str:
    """Those that start with a star share it, so that a name is stepped through once."""
    patterns = [_within_names(glob) for glob in globs if not glob.startswith("*")]
    if endings := [_within_names(glob[1:]) for glob in globs if glob.startswith("*")]:
        patterns.append(f"[^/]*?(?:{'|'.join(endings)})")
    return "|".join(patterns)


def _within_names(glob: str) -> str:
    first, *rest = (re.escape(text).replace(r"\?", "[^/]") for text in glob.split("*"))
    middle = "".join(f"(?>[^/]*?{text})" for text in rest[:-1])
    return first + middle + "".join(f"[^/]*?{text}" for text in rest[-1:])
