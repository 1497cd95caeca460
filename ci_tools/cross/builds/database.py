"""The commands of `cl` in the compile_commands.json of a configured copy."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ci_tools.cmake.build_folder import read_build_folder
from ci_tools.cross.builds.model import ClCommand
from ci_tools.files import decode
from ci_tools.source.listing import UNITS
from ci_tools.source.tree import Tree

_INCLUDE = re.compile(r'(?m)^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)')


def read_commands(root: Path, folder: Path) -> Iterator[tuple[ClCommand, str]]:
    """Each with its object file. `root` has the project's files, and is beside the build folder."""
    home = root.parent
    for path, compilations in read_build_folder(Tree(home, []), folder).sources.items():
        file = home / path
        sources = [file] if file.is_relative_to(root) else _joined_by(file, root)
        for each in compilations:
            if not any(word.endswith("/cl") for word in each.arguments[:2]):
                continue
            words = [word for word in each.arguments[1:-1] if not word.startswith(("/Fo", "/Fd"))]
            output = next((word.removeprefix("/Fo") for word in each.arguments if word.startswith("/Fo")), "")
            for source in sources:
                yield ClCommand(source.relative_to(root).as_posix(), each.target, tuple(words), each.directory), output
                words.append(f"/FI{source}")  # in a unity build, a source sees all that those before it declare


def _joined_by(generated: Path, root: Path) -> list[Path]:
    """The project's sources that a generated one includes."""
    names = _INCLUDE.findall(decode(generated.read_bytes())) if generated.is_file() else []
    files = (Path(os.path.normpath(generated.parent / name)) for name in names if name.lower().endswith(UNITS))
    return [file for file in files if file.is_relative_to(root) and file.is_file()]
