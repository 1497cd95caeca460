"""A log's bytes as blocks and lines, without what a terminal or a CI service added to them."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from ci_tools.triage.log.powershell import unwrapped
from ci_tools.untrusted import PrivateKeyMask

BLOCK = 1 << 17
ENCODINGS = ["utf_8", "gb18030"]
LONGEST_LINE = 1 << 20  # a longer one is searched in pieces
_MOST_BINARY = 1 / 16  # the share of control bytes that a text log may have
_JOB_NAME_WITHIN = 4000  # bytes from the start of a block

_ESCAPE = re.compile(
    rb"""\x1b(?:
        \[8mha:[^\x1b\n]*                   # Jenkins' hidden notes
      | \[[0-?]*+[@-~]                      # colours and cursor moves
      | [\]_][^\x07\x1b\n]*(?:\x07|\x1b\\)  # titles, and Buildkite's times
      | \(B                                 # a character set
    )""",
    re.VERBOSE,
)
_SPELT_ESCAPE = re.compile(rb"\^\[\[[0-9;?]*[A-Za-z]")  # as `gh run view` shows one
_NO_BREAK_SPACE = "\xa0".encode()  # French MSVC writes them, and so does text copied from a web page
_TEXT = bytes([*b"\b\t\n\f\r\x07\x1b", *range(32, 256)])

# As `gh run view` names it. Only a runner's own timestamp tells that from a table.
_JOB = re.compile(
    rb"""^(?:\xef\xbb\xbf)?(?!\d{4}-)
    ([^\t\n]+)\t                                # the job
    [^\t\n]+\t                                  # the step
    \D{0,9}\d{4}-\d\d-\d\dT[\d:]{8}\.\d{7}Z     # the timestamp, perhaps after a BOM
    """,
    re.MULTILINE | re.VERBOSE,
)
_UNSTAMPED = re.compile(rb"\n[^\t\n]++\t[^\t\n]++\t(?![^\d\n]{0,9}\d{4}-)")  # a message's second line, and so on
_TIME = r"\d\d:\d\d:\d\d(?:[.,]\d+)?"
_DATE = r"(?:\d{4}-\d\d-\d\d[T ]|[A-Z][a-z][a-z]\ \d\d\ )"  # ISO 8601 or syslog
_ZONE = r"(?:Z|[+-]\d\d:?\d\d)"
_STAMP = f"{_DATE}?{_TIME}{_ZONE}?"
_PREFIX = re.compile(
    rf"""\ufeff?
    (?:[^\t]+\t[^\t]+\t\D{{0,3}}(?=\d{{4}}-)                    # gh: job, step and a BOM, which PowerShell garbles
      |\D.{{0,200}}?\ (?=\d{{4}}-[\d-]{{5}}T[\d:]{{8}}\.\d{{7}}Z\ )   # the same, copied from a terminal
      |\[task(?:cluster)?(?::error|\ [^]]+Z)?\]\                # Taskcluster
    )?
    (?:(?:{_STAMP}|\[{_STAMP}\][WE:]{{0,2}})(?:\s+|$)(?:\d\d[OE][ +])?){{0,2}}
    (?:\[Step\ \d+/\d+\]\s+                                     # TeamCity
      |\#\d+\ \d+\.\d+\ |\d+\.\d{{2,3}}\ (?!s\b)                # Docker
      |\d+:\ (?!error)|\s*\d+>(?!>)                             # ctest -V, MSBuild
      |Step\ \#\d+(?:\ -\ "[^"]*")?:\ ?|INFO\ -\ +             # Cloud Build, a harness's logger
      |[a-z][\w.-]*[_-]\d+\ +\|\ ?|\s*\[(?:exec|java|junit)\]\   # Compose, Ant
      |[@\w/.-]+:(?:build|test|lint|typecheck)[\w:-]*:\         # Turborepo
      |\s*\[(?:build|cmake|CMake|ctest)\]\ |C/C\+\+:\             # editors, Android's Gradle plug-in
      |\[\ *(?:\+\d+\ ms)?\]\ |\ ?\d+:\d\d\.\d\d\                 # Flutter, Mozilla's mach
      |INTERNALERROR>\ ?                                        # pytest
      |\[rank\d+\]:|\(\w+\ pid=\d+\)\ |DEBUG(?::|\ util\.py:\d+:)\   # workers, mock
    )*\s*""",
    re.VERBOSE,
)


class UnreadableLog(Exception):
    """The input is no log; the message says why."""


def blocks(stream: BinaryIO) -> Iterator[bytes]:
    """The log in whole lines, as its programs wrote them. Private keys are masked now: one line does not show one."""
    return map(PrivateKeyMask().feed, unwrapped(_whole_lines(stream)))


def _whole_lines(stream: BinaryIO) -> Iterator[bytes]:
    rest = b""
    for chunk in _with_line_feeds(_chunks(stream)):
        end = chunk.rfind(b"\n") + 1
        if not end and len(rest) >= LONGEST_LINE:
            end = chunk.rfind(b"\r") + 1 or chunk.rfind(b" ") + 1 or len(chunk)
        if end:
            yield rest + memoryview(chunk)[:end]
            rest = b""
        rest += chunk[end:]
    if rest:
        yield rest


def clean(line: bytes) -> str:
    """One line as its program wrote it."""
    text = line.decode(errors="replace")
    if "\ufffd" in text:  # tools on Chinese Windows write GBK, between the runner's own lines of UTF-8
        import charset_normalizer

        text = str(charset_normalizer.from_bytes(line, cp_isolation=ENCODINGS, threshold=1).best() or text)
    prefix = _PREFIX.match(text)
    return text[prefix.end() if prefix else 0 :].rstrip()


def job_name(line: bytes) -> str:
    """The job that a line belongs to, if the line says so."""
    found = _JOB.match(line)
    return found[1].decode(errors="replace") if found else ""


def _chunks(stream: BinaryIO) -> Iterator[bytes]:
    first = stream.read(BLOCK)
    chunks = _all_from(first, stream)
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return (text.encode() for text in codecs.iterdecode(chunks, "utf-16", "replace"))
    if len(first.translate(None, _TEXT)) > len(first) * _MOST_BINARY:
        raise UnreadableLog("This is a binary file, or UTF-16 without a byte order mark, and not a text log.")
    return chunks


def _with_line_feeds(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """A bare CR redraws a line, except in a file that ends its lines no other way."""
    first = next(chunks, b"")
    chunks = chain([first], chunks)
    if b"\n" in first or b"\r" not in first:
        return chunks
    return (chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n") for chunk in chunks)


def _all_from(chunk: bytes, stream: BinaryIO) -> Iterator[bytes]:
    while chunk:
        yield chunk
        chunk = stream.read(BLOCK)


def plain(block: bytes) -> bytes:
    """Without terminal escapes and no-break spaces, and without the job and step where `gh` gives no timestamp."""
    if _JOB.search(block, 0, _JOB_NAME_WITHIN):
        block = _UNSTAMPED.sub(b"\n", block)
    if b"\xc2" in block:
        block = block.replace(_NO_BREAK_SPACE, b" ")
    if b"\x1b" in block:
        block = _ESCAPE.sub(b"", block)
    return _SPELT_ESCAPE.sub(b"", block) if b"^" in block else block
