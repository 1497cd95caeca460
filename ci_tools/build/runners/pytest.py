"""kcheck's side of the pytest plugin: putting it in place, asking it for cases, and reading its events."""

import itertools
import json
import os
import re
import shlex
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal

import msgspec

from ci_tools.build.output import Output, failure, has_sanitizer_report, last_lines
from ci_tools.build.results import Assertion, Attempt
from ci_tools.build.runners.plugin.choice import Choice, NameRule, ShardPart
from ci_tools.build.runners.report import CaseReport
from ci_tools.skips import pytest_names
from ci_tools.untrusted import mask_secrets

_PACKAGE = "kcheck_plugin"
_PLUGIN = f"{_PACKAGE}.hooks"
_REQUEST = "KCHECK_PYTEST_REQUEST"
ARGUMENT = f"-p{_PLUGIN}"  # the value of `${pytest_skips}`

_COMMAND = re.compile(
    r"""(?mx)
    ^ (?! [ \t]* (?: \# | (?i:rem) [ ] ) ) (?! .* \binstall\b )
    (?: .* [\s/\\"';&(] )? (?:-m)? py\.?test (?: -3 | \.exe )? (?= $ | [\s"';&)] )
    """
)
_IN_PYTHON = re.compile(r"""pytest\.main\(|(?:\[|-m["'],)\s*["']pytest["']\s*,""")
_ONLY_INFORMS = {"--collect-only", "--collectonly", "--co", "--version", "--help", "-h", "--fixtures", "--markers"}
_PROGRAM = re.compile(r"(?:.*[/\\])?py\.?test(?:-3|\.exe)?")
_ENV = re.compile(r"(?:.*[/\\])?env(?:\.exe)?")
_MODULE_OPTION = re.compile(r"-[a-zA-Z]*m")
_IGNORES_VARIABLES = re.compile(r"-[bBdOPqsSuv]*[IE][a-zA-Z]*")
_TOX = re.compile(r"(?:^|[\s/\\])tox(?:\.exe)?(?:\s|$)")
_TOX_TABLES = ("testenv", "env_run_base", "tool.tox.env_run_base")  # of tox.ini, tox.toml and pyproject.toml
_BANNER = re.compile(rb"= test session starts =|\d (?:passed|failed)\b[^\n]{0,200} in \d+\.\d\ds")


class _PluginEvent(msgspec.Struct, gc=False):
    event: Literal["session", "choice", "start", "rerun", "result"]
    name: str = ""
    choice: Choice | None = None
    status: Literal["passed", "failed", "skipped"] = "passed"
    seconds: float = 0.0
    output: str = ""
    path: str = ""
    line: int = 0
    message: str = ""
    collection: bool = False


def is_started_by(text: str) -> bool:
    """Whether an argument or a shell script starts pytest."""
    return ARGUMENT in text or (("pytest" in text or "py.test" in text) and bool(_COMMAND.search(text)))


def is_command(arguments: Sequence[str]) -> bool:
    """Whether pytest is the program, and not a mere argument as in `make pytest`."""
    return any(_PROGRAM.fullmatch(word) and _is_launcher(arguments[:at]) for at, word in enumerate(arguments))


def _is_launcher(words: Sequence[str]) -> bool:
    """Whether these words start the program that follows them, as `python -m`, `uv run` and `env NAME=value` do."""
    if words and _MODULE_OPTION.fullmatch(words[-1]):
        return True
    has_variables = False
    for before, word in reversed(list(itertools.pairwise(["", *words]))):
        if word.startswith("-") or before in ("-u", "--unset"):
            continue
        if "=" not in word:
            return bool(_ENV.fullmatch(word)) or (word == "run" and not has_variables)
        has_variables = True
    return True


def only_informs(arguments: Sequence[str]) -> bool:
    return not _ONLY_INFORMS.isdisjoint(arguments)


def is_started_by_python(code: str) -> bool:
    return bool(_IN_PYTHON.search(code))


def has_run(output: Output) -> bool:
    return bool(_BANNER.search(output))


def install(folder: Path) -> None:
    """As an entry point: unlike with PYTEST_PLUGINS, a script that replaces PYTHONPATH then still runs."""
    if folder.exists():
        return
    (folder / _PACKAGE).mkdir(parents=True)
    for file in (*Path(__file__).with_name("plugin").glob("*.py"), Path(pytest_names.__file__)):
        shutil.copyfile(file, folder / _PACKAGE / file.name)
    metadata = folder / f"{_PACKAGE}-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: kcheck-plugin\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(f"[pytest11]\n{_PLUGIN} = {_PLUGIN}\n")


def request(
    folder: Path, root: Path, rules: Sequence[NameRule], only: bool, part: ShardPart | None, done: Iterable[str]
) -> dict[str, str]:
    """Write what the plugin is to do, in the folder where it will put its events. Returns the variable for it."""
    folder.mkdir(parents=True)
    file = folder / "request.json"
    file.write_text(json.dumps({"root": str(root), "rules": rules, "only": only, "part": part, "done": list(done)}))
    return {_REQUEST: str(file)}


def with_plugin(folder: Path, arguments: list[str], env: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
    """The arguments, and the variables to add, with which pytest loads the plugin from this folder."""
    added = {"PYTHONPATH": os.pathsep.join(filter(None, [env.get("PYTHONPATH"), str(folder)]))}
    if any(map(_TOX.search, arguments)):  # which passes on only the variables that it is told to
        overrides = [f"{table}.pass_env+=PYTHONPATH,{_REQUEST}" for table in _TOX_TABLES]
        added["TOX_OVERRIDE"] = ";".join(filter(None, [env.get("TOX_OVERRIDE"), *overrides]))
    if not any(map(is_started_by, arguments)):
        return arguments, added
    arguments = _for_isolated_python([_with_folder(argument, folder) for argument in arguments], folder)
    if re.search("PYTEST_DISABLE_PLUGIN_AUTOLOAD|--disable-plugin-autoload", " ".join([*env, *arguments])):
        added["PYTEST_ADDOPTS"] = f"{env.get('PYTEST_ADDOPTS', '')} {ARGUMENT}"
    return arguments, added


def _for_isolated_python(arguments: list[str], folder: Path) -> list[str]:
    """`python -I` and `python -E` ignore PYTHONPATH, so `-m pytest` becomes code that adds the folder itself."""
    end = arguments.index("pytest") if "pytest" in arguments else 0
    if not end or not _MODULE_OPTION.fullmatch(arguments[end - 1]):
        return arguments
    options = itertools.takewhile(lambda argument: argument.startswith("-"), reversed(arguments[:end]))
    if not any(map(_IGNORES_VARIABLES.fullmatch, options)):
        return arguments
    code = f"import runpy, sys; sys.path.append({str(folder)!r}); runpy.run_module('pytest', None, '__main__', True)"
    return [*arguments[: end - 1], f"{arguments[end - 1].removesuffix('m')}c", code, *arguments[end + 1 :]]


def _with_folder(argument: str, folder: Path) -> str:
    """For `cmake -E env PYTHONPATH=lib pytest`, and for such a setting inside a shell's command."""
    text = shlex.quote(str(folder)) if " " in argument and is_started_by(argument) else folder
    return re.sub(r"\bPYTHONPATH=", lambda name: f"{name[0]}{text}{os.pathsep}", argument)


def was_loaded(folder: Path) -> bool:
    return any(folder.glob("*.events"))


def read(folder: Path, output: Output) -> CaseReport | None:
    """None if pytest stopped before it had its cases."""
    report = CaseReport()
    for file in sorted(folder.glob("*.events")):
        running: dict[str, None] = {}
        for event in _events(file):
            if event.choice:
                report.choices.append(event.choice)
            elif event.event == "session":
                report.starts += 1
            elif event.event == "rerun":
                report.reruns.setdefault(event.name, []).append(_attempt(event))
            elif event.event == "start":
                running[event.name] = None
            else:
                running.pop(event.name, None)
                _add(report, event)
        captured = file.with_name(f"{file.name}.stderr")
        for name in running:
            errors = captured.read_bytes().decode(errors="replace") if captured.exists() else ""
            report.unfinished[name] = _masked(errors) + last_lines(output)
    return report if report.choices or report.cases else None


def _events(file: Path) -> list[_PluginEvent]:
    # Python's own decoder, since a name may hold half of a surrogate pair. A kill may have cut the last line.
    lines = file.read_bytes().split(b"\n")[:-1]
    return msgspec.convert(json.loads(b"[" + b",".join(lines) + b"]"), list[_PluginEvent])


def _add(report: CaseReport, event: _PluginEvent) -> None:
    if event.output and has_sanitizer_report(_masked(event.output)):
        report.sanitized[event.name] = _masked(event.output)
    report.add(event.name, _attempt(event))


def _attempt(event: _PluginEvent) -> Attempt:
    if event.status != "failed":
        return Attempt(event.status, event.seconds, event.message.removeprefix("Skipped: "))
    attempt = Attempt("failed", event.seconds, "Failed")
    if event.collection:
        attempt = attempt._replace(detail="Cannot be collected", kind="collection")
    if event.path:
        attempt = attempt._replace(assertion=Assertion(event.path, event.line, mask_secrets(event.message)))
    return failure(attempt, _masked(event.output))


def _masked(text: str) -> bytes:
    return mask_secrets(text).encode(errors="replace")
