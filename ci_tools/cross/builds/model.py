"""A build for Windows, as the commands that compile its sources."""

from collections.abc import Collection, Mapping
from pathlib import Path

import msgspec


class ClCommand(msgspec.Struct, frozen=True, array_like=True):
    path: str  # of the source, relative to the project's root
    target: str
    words: tuple[str, ...]  # the options of `cl`
    directory: str  # in which it runs


class CrossBuild:
    def __init__(self, root: Path, folder: Path, commands: Mapping[str, list[ClCommand]]) -> None:
        self.root = root  # from which the project's files are read
        self.folder = folder  # which holds generated files
        self.commands = commands
        self.inputs: Collection[str] = ()  # the project's files that decide the commands
        self.left_out: Mapping[str, ClCommand] = {}  # for the sources that only a target which is not built compiles
        self.options_off: Collection[str] = ()
        self.unused_options: Collection[str] = ()

    def commands_of(self, path: str) -> list[ClCommand]:
        return self.commands.get(path, [])

    def generate(self, header: str, command: ClCommand) -> bool:
        """Try to generate a header that a command lacks. True if compiling again may get further."""
        return False

    def is_third_party(self, file: str) -> bool:
        """Whether a file that the compiler read was set up for this machine, and may include others on Windows."""
        return self.relative(file) is None

    def relative(self, file: str) -> str | None:
        """The path in the project of a file that the compiler read. None for a generated or a third-party one."""
        if file.startswith(f"{self.folder}/") and not self.root.is_relative_to(self.folder):
            return None
        return file[len(str(self.root)) + 1 :] if file.startswith(f"{self.root}/") else None
