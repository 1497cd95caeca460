"""A command that shows a failure on the author's own machine.

People paste it into a shell, and a log is untrusted. So the command is one of a few forms that only build, test or
check the pull request, and what the log supplies is quoted.
"""

import re
import shlex
from itertools import chain

from ci_tools.github.payloads import Pull
from ci_tools.pull_request.fault_line import FaultLine
from ci_tools.pull_request.tool_commands import build_command, command_of_test, folder_to_run_in
from ci_tools.record import OPTIONS, Record
from ci_tools.triage.verdict import Verdict

_VALUE = re.compile(r"(?!-)[^'`\x00-\x1f‘’‚‛]+(?<!\.\.\.)")  # not an option, not cut, and safe in single quotes


def command_for(verdict: Verdict, fault: FaultLine, repo: str, pull: Pull | None) -> str:
    """Empty if there is none."""
    record = verdict.record
    if record:
        words, folder = _of_kcheck(record, fault, repo, pull), record.folder
    else:
        words = _of_other_tool(verdict, fault)
        folder = folder_to_run_in(words, verdict)
    if not words or (folder and not _VALUE.fullmatch(folder)):
        return ""
    return (f"cd {shlex.quote(folder)} && " if folder else "") + shlex.join(words)


def _of_other_tool(verdict: Verdict, fault: FaultLine) -> list[str]:
    if fault.name and not _VALUE.fullmatch(fault.name):
        return []
    words = command_of_test(verdict, fault) if fault.name else build_command(verdict, fault)
    return words if all(_VALUE.fullmatch(word.lstrip("-")) for word in words) else []


def _of_kcheck(record: Record, fault: FaultLine, repo: str, pull: Pull | None) -> list[str]:
    if record.command == "pr-check":
        return ["kcheck", "pr-check", "--repo", repo, "--pr", str(pull.number)] if pull else []
    if record.command not in ("validate", "build", "test", "dll", "cross"):
        return []
    options = _options(record, fault.name, pull)
    if not all(map(_VALUE.fullmatch, [*options.values(), *record.arguments])):
        return []
    return ["kcheck", record.command, *record.arguments, *chain(*options.items())]


def _options(record: Record, name: str, pull: Pull | None) -> dict[str, str]:
    """Those of the job's own command, narrowed to the rule or the test of that name."""
    given = record.options | next((fault.options for fault in record.faults if fault.name == name), {})
    options = {("--" if len(key) > 1 else "-") + key: value for key, value in given.items() if key in OPTIONS}
    if options.pop("--since", "") and pull:  # the job's own, such as `HEAD^`, means something else in a clone
        options["--since"] = f"origin/{pull.base.ref}"
    if name and record.command == "validate":
        options["--select"] = name
    return options
