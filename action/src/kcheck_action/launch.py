"""Starting kcheck: as `kcheck` on PATH, or as a module with the action's inputs in the environment."""

import os
import shlex
import sys
from pathlib import Path

_NEED_THE_TOKEN = ("report", "pr-check", "workspace")


def main(args: list[str] | None = None) -> None:
    args = sys.argv[1:] if args is None else args
    home = Path(sys.prefix).parent
    _restore_library_path()
    # A runner's home folder outlives the job, so a pull request could write a cache there for the base branch.
    variable = "KCHECK_UNSAVED_CACHE_DIR" if (home / "cache-is-not-saved").exists() else "KCHECK_CACHE_DIR"
    os.environ.setdefault(variable, str(home / "cache"))
    if args and args[0].isalpha() and (home / "missing-extras" / args[0]).exists():
        _add_extra(home, args[0])
    from ci_tools import cli

    cli.main(args)


def _restore_library_path() -> None:
    """The project's own programs must not load the library of kcheck's Python."""
    if os.environ.pop("KCHECK_PYTHON_LIBRARY", ""):
        _, _, before = os.environ.pop("LD_LIBRARY_PATH").partition(":")
        if before:
            os.environ["LD_LIBRARY_PATH"] = before


def _add_extra(home: Path, command: str) -> None:
    """A command's extra has its name, and is installed when the command first runs."""
    import subprocess

    from kcheck_action.install import Installation

    try:
        Installation(home).add_extra(command)
    except subprocess.CalledProcessError:
        print(f"error: what `kcheck {command}` needs could not be installed", file=sys.stderr)
        sys.exit(3)


def _arguments(line: str, host_temp: str) -> list[str]:
    """In a container job, `${{ runner.temp }}` is the folder's path on the host, which is not the path inside."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split = True
    words.escape = words.commenters = ""  # a backslash belongs to a Windows path
    try:
        args = list(words)
    except ValueError as error:
        print(f"error: the input args: {error}", file=sys.stderr)
        sys.exit(2)
    return [word.replace(host_temp, os.environ["RUNNER_TEMP"]) for word in args] if host_temp else args


def from_inputs() -> None:
    args = _arguments(os.environ.pop("KCHECK_ARGS"), os.environ.pop("KCHECK_HOST_TEMP").removeprefix("="))
    token = os.environ.pop("KCHECK_TOKEN")  # a build runs code from the pull request, which must not see it
    if token and args and args[0] in _NEED_THE_TOKEN:
        os.environ["GITHUB_TOKEN"] = token
    main(args)


if __name__ == "__main__":
    from_inputs()
