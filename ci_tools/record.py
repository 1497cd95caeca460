"""The line with which a failed kcheck command ends a CI log, for `triage` and `report` to read.

Any program can print such a line, so a record holds only data: names, places, quoted lines and the ids of causes.
The reader supplies every sentence, and checks every value. `triage/recorded.py` decides when a record counts.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from typing import Annotated, Literal

import msgspec

from ci_tools.untrusted import RECORD_MARK, harmless, one_line

VERSION = 1
MOST_FAULTS = 10
LONGEST_TEXT = 240
# The options that a record may put into a command for the reader. None of them writes or deletes a file.
OPTIONS = (
    "profile",
    "preset",
    "cmake-preset",
    "config",
    "build-type",
    "platform",
    "arch",
    "since",
    "fail-on",
    "step",
    "case",
    "R",
)
_MOST_SYMPTOMS = 100
_LONGEST_LINE = 1 << 16
_NUMBER = r"-?\b\d+(?:\.\d+)?(?:e[+-]\d+)?"
_HEX_NUMBER = r"\b0x[\da-fA-F]+"
# The numbers that differ between two runs of one failure.
_NOT_A_VALUE = r"""(?xi)
      \.[a-z]\w{0,5} [:(] \d+ (?:[:,]\d+)?                  # a place in a file
    | \bline\ \d+ (?::\ +\d+)?                              # the same, and the process that a shell names after it
    | \b(?:pid|process|thread|port)[\ =:]+\w+ | ==\d+==
    | \b(?:localhost|127\.0\.0\.1):\d+
    | \b\d{4}-\d\d-\d\d | \b\d+:\d\d:\d\d[.,\d]* (?:\ +\d+)?  # a time, and glog's thread after it
    | \b\d+(?:\.\d+)?\ ?(?:ms|s|sec|seconds)\b
    | \b0x[\da-f]{5,} | \b(?=\d*[a-f])[\da-f]{7,}\b          # an address or a hash
    | \+\ ?0x[\da-f]+                                       # an offset in a stack trace
"""

Text = Annotated[str, msgspec.Meta(max_length=LONGEST_TEXT)]
Count = Annotated[int, msgspec.Meta(ge=0, le=1_000_000_000)]
Symptom = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{8}-[0-9a-f]{4}\Z")]


class RecordedFault(msgspec.Struct, frozen=True, omit_defaults=True):
    """A finding, a failed test case, a failed step, or the error that stopped the command."""

    cause: Text  # the id of a signature, of a cause in data/signatures/recorded.yaml, or of a category
    name: Text = ""  # of the rule, the case or the step
    text: Text = ""  # the line that shows it
    path: Text = ""  # from the top of the repository
    line: Count = 0
    confidence: Literal["high", "medium", "low"] = "high"
    options: dict[Text, Text] = {}  # with which the command runs this test alone
    help: Text = ""  # a finding's


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    command: Annotated[str, msgspec.Meta(pattern=r"^[a-z-]{0,20}( [a-z-]{1,20})?\Z")]  # such as `workspace unpack`
    code: Count  # the exit code
    kind: Literal["findings", "tests", "steps", "error"]
    faults: Annotated[tuple[RecordedFault, ...], msgspec.Meta(min_length=1, max_length=MOST_FAULTS)]
    total: Count = 1  # of faults, listed or not
    symptoms: tuple[Symptom, ...] = ()
    flaky: tuple[Text, ...] = ()  # cases that passed on a retry
    folder: Text = ""  # where the command ran, from the top of the repository
    options: dict[Text, Text] = {}  # those that a run elsewhere needs too
    arguments: tuple[Text, ...] = ()
    packed_by: Text = ""  # the job that made a source artifact, by its key in the workflow
    packed_on: Text = ""  # and its runner
    last_lines: tuple[Text, ...] = ()  # how the command's standard output and standard error end


def encode(record: Record) -> str:
    """One line of ASCII, which no code page changes."""
    return f"{RECORD_MARK}{VERSION} {json.dumps(_cleaned(msgspec.to_builtins(record)), separators=(',', ':'))}"


def decode(line: str) -> Record | None:
    """None if the line is not a whole record of this version."""
    start = f"{RECORD_MARK}{VERSION} "
    if not line.startswith(start) or len(line) > _LONGEST_LINE:
        return None
    try:
        return msgspec.convert(_cleaned(json.loads(line.removeprefix(start))), Record)
    except (ValueError, RecursionError, msgspec.ValidationError):
        return None


def symptom(name: str, message: str = "") -> str:
    """A short digest of one failure: of its test's name and its words, and after a dash, of its numbers."""
    numbers = re.findall(f"{_HEX_NUMBER}|{_NUMBER}", re.sub(_NOT_A_VALUE, " ", _without_folders(message)))
    return _digests(f"{name} {without_details(message)}", " ".join(numbers))


def distinct(symptoms: Iterable[str]) -> tuple[str, ...]:
    """Past the limit there is one symptom for them all, which only an equal set shares."""
    each = sorted(set(symptoms))
    if len(each) <= _MOST_SYMPTOMS:
        return tuple(each)
    return (_digests(" ".join(sorted(without_values(each))), " ".join(each)),)


def without_values(symptoms: Iterable[str]) -> set[str]:
    """Equal for two failures that differ only in their numbers."""
    return {each.partition("-")[0] for each in symptoms}


def without_details(text: str) -> str:
    """A line without folders, temporary names, addresses and numbers."""
    words = " ".join(_without_folders(text).split())
    return re.sub(rf"{_HEX_NUMBER}|{_NUMBER}(?![\da-f])|\b[\da-f]{{7,}}\b", "N", words)


def _without_folders(text: str) -> str:
    return re.sub(r"(?<!\S)\S*[\\/]|\b(?:tmp\w{6,}|cc\w{6}(?=\.))", "", text)


def _digests(words: str, numbers: str) -> str:
    return f"{_digest(words)}-{_digest(numbers)[:4]}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


def _cleaned(value: object) -> object:
    """Each text as one short line, with no secret, terminal escape or workflow command."""
    if isinstance(value, str):
        text = one_line(harmless(value))
        return text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 3] + "..."
    if isinstance(value, dict):
        return {_cleaned(key): _cleaned(item) for key, item in value.items()}
    return [_cleaned(item) for item in value] if isinstance(value, list | tuple) else value
