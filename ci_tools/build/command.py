"""Running one command, with its output live and in a log."""

import contextlib
import itertools
import math
import os
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple, Protocol

import msgspec

from ci_tools.build.masking import safe_cut
from ci_tools.config.triage import Triage
from ci_tools.errors import KcheckError
from ci_tools.process import supervised
from ci_tools.triage.verdict import Verdict
from ci_tools.untrusted import PrivateKeyMask, mask_secrets, printable

Status = Literal["passed", "failed", "timed-out", "interrupted", "not-run"]

_FIRST_NTSTATUS = 1 << 30
_SHELL_SIGNALS = range(129, 160)  # how a shell exits after its command was killed
_LONGEST_LOG_NAME = 100
_CHUNK = 1 << 16
_SMALL_READ = 2048
_LONGEST_LINE = 1 << 20
_PAUSE = 0.1  # lets a chatty program fill the pipe, so that its lines are handled many at a time


class Console(Protocol):
    """Where a run shows what it is doing. All text is untrusted."""

    def section(self, title: str, command: list[str]) -> AbstractContextManager[None]: ...

    def output(self, text: str) -> None: ...

    def note(self, message: str, label: str = "") -> None: ...


class OutputFilter(Protocol):
    """Takes a command's masked output before its log and the console do."""

    def feed(self, text: str) -> str: ...

    def rest(self) -> str:
        """What it has held back when the command ends."""


class StepCommand(NamedTuple):
    name: str
    arguments: list[str]
    cwd: Path
    env: dict[str, str]
    timeout: float | None
    log: Path
    expect: str = ""


class StepResult(msgspec.Struct, frozen=True):
    name: str
    status: Status
    code: int | None = None
    seconds: float = 0.0
    log: str = ""
    verdict: Verdict | None = None

    @property
    def was_stopped(self) -> bool:
        return self.status in ("timed-out", "interrupted")

    @property
    def has_crashed(self) -> bool:
        return self.code is not None and is_crash(self.code)

    @property
    def ending(self) -> str:
        if self.status == "interrupted":
            return "was interrupted"
        if self.status == "timed-out":
            return f"timed out after {self.seconds:.0f} s"
        if self.code == 0:
            return "exited with 0, but did not print what its `expect` asks for"
        if self.code is not None and self.code < 0:
            return f"was killed by signal {-self.code}"
        # Windows reports a crash as an NTSTATUS, which people know in hex.
        return f"failed with exit code {self.code if (self.code or 0) < _FIRST_NTSTATUS else f'0x{self.code:08X}'}"


def is_crash(code: int) -> bool:
    return code < 0 or code >= _FIRST_NTSTATUS or code in _SHELL_SIGNALS


def log_file(folder: Path, name: str) -> Path:
    return folder / (re.sub(r"[^\w.-]+", "-", mask_secrets(name))[:_LONGEST_LOG_NAME] + ".log")


def run(
    command: StepCommand, console: Console, triage: Triage | None, through: OutputFilter | None = None
) -> StepResult:
    """With `triage`, a failure is explained. An interrupt ends the command and is its result: the caller must stop."""
    arguments = [program(command), *command.arguments[1:]]
    command.log.parent.mkdir(parents=True, exist_ok=True)
    started = time.monotonic()
    with _own_log(command.log) as log:
        try:
            with console.section(command.name, command.arguments):
                code = _wait(arguments, command, _Relay(log, console.output, through))
            status = _status(command, code, log)
        except KeyboardInterrupt:
            code, status, triage = None, "interrupted", None
        result = StepResult(command.name, status, code, round(time.monotonic() - started, 3), log.name)
        if result.status == "passed":
            return result
        log.seek(0, os.SEEK_END)
        log.write(f"\nkcheck: the step {result.ending}\n".encode())
        log.seek(0)
        verdict = explain(log, command.name, triage) if triage is not None and code != 0 else None
        return msgspec.structs.replace(result, verdict=verdict)


@contextlib.contextmanager
def _own_log(wanted: Path) -> Iterator[BinaryIO]:
    """Two runs that shared a log would each be judged by the other's output."""
    import filelock

    for number in itertools.count(1):
        path = wanted.with_suffix(f".run-{number}.log") if number > 1 else wanted
        try:
            lock = filelock.FileLock(path.with_name(f".{path.name}.lock")).acquire(blocking=False)
        except filelock.Timeout:
            continue
        with lock, path.open("w+b") as log:
            yield log
        return


def _status(command: StepCommand, code: int | None, log: BinaryIO) -> Status:
    if code != 0:
        return "timed-out" if code is None else "failed"
    log.seek(0)
    lines = (printable(line.decode(errors="replace")) for line in iter(lambda: log.readline(_LONGEST_LINE), b""))
    return "passed" if not command.expect or any(map(re.compile(command.expect).search, lines)) else "failed"


def explain(log: bytes | BinaryIO, name: str, triage: Triage) -> Verdict:
    from ci_tools.triage.classify import classify

    return classify(log, name, triage, failed=True)


def program(command: StepCommand) -> str:
    """Windows would look for it on kcheck's own PATH, and in kcheck's own folder, and not in the command's."""
    name = command.arguments[0]
    if not command.cwd.is_dir():
        raise KcheckError(f"step `{command.name}`: the folder {command.cwd} does not exist")
    if os.path.dirname(name):
        return shutil.which(str(command.cwd / name)) or str(command.cwd / name)
    if found := shutil.which(name, path=command.env.get("PATH")):
        return os.path.abspath(found)
    hint = "Give each argument as an item of its own." if " " in name else "Install it, or add its folder to PATH."
    raise KcheckError(f"step `{command.name}`: the program `{name}` was not found", hint)


def _wait(arguments: list[str], command: StepCommand, relay: "_Relay") -> int | None:
    """The exit code, or None after a time-out."""
    deadline = time.monotonic() + (command.timeout or math.inf)
    with (
        relay,
        contextlib.suppress(TimeoutError),
        supervised(arguments, cwd=command.cwd, env=command.env, stdout=relay.pipe, stderr=relay.pipe) as child,
    ):
        while (left := deadline - time.monotonic()) > 0 and not relay.error:
            with contextlib.suppress(subprocess.TimeoutExpired):
                return child.wait(min(left, 1))  # Windows delivers no Ctrl-C during a wait
        raise TimeoutError
    return None


class _Relay:
    """Copies a pipe to a log and to the console, by whole lines so that no secret is split.

    A server that the command leaves running, such as sccache's, keeps the pipe open. So the end of the output is not
    the end of the pipe, but a mark that is written to it once the command has exited.
    """

    def __init__(self, log: BinaryIO, show: Callable[[str], None], through: OutputFilter | None) -> None:
        self._through = through
        self._log = log
        self._show = show
        self._keys = PrivateKeyMask()
        self._source, self.pipe = os.pipe()
        self._mark = os.urandom(16).hex().encode() + b"\n"
        self._exited = threading.Event()
        self._done = threading.Event()
        self.error: Exception | None = None

    def __enter__(self) -> "_Relay":
        threading.Thread(target=self._copy, daemon=True).start()
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self._exited.set()
        os.write(self.pipe, self._mark)
        os.close(self.pipe)
        self._done.wait()
        if self._through and not self.error:
            self._put(self._through.rest())
        if self.error and not kind:
            raise self.error

    def _copy(self) -> None:
        pending = b""
        while chunk := os.read(self._source, _CHUNK):
            if self._done.is_set():
                continue
            pending, mark, _ = (pending + chunk).partition(self._mark)
            cut = len(pending) if mark else max(pending.rfind(b"\n"), pending.rfind(b"\r", 0, -1)) + 1
            if not cut and len(pending) > _LONGEST_LINE:
                cut = safe_cut(pending)
            self._write(pending[:cut])
            pending = pending[cut:]
            if mark:
                self._done.set()
            elif len(chunk) < _SMALL_READ:
                self._exited.wait(_PAUSE)
        os.close(self._source)

    def _write(self, data: bytes) -> None:
        if not data or self.error:
            return
        try:
            text = mask_secrets(self._keys.feed(data).decode(errors="surrogateescape"))
            self._put(self._through.feed(text) if self._through else text)
        except OSError as error:
            self.error = OSError(error.errno, error.strerror, self._log.name)
        except Exception as error:  # the command would hang on a full pipe if this thread ended
            self.error = error

    def _put(self, text: str) -> None:
        if text:
            self._log.write(text.encode(errors="surrogateescape"))
            self._log.flush()
            self._show(text)
