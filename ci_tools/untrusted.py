"""Keeping text from logs, paths and pull requests as text, wherever it is shown."""

import binascii
import os
import re
from functools import cache

RECORD_MARK = "kcheck-record v"  # see record.py

# The patterns are compiled on first use, which most runs never reach.
_COLOUR = r"\x1b\[[0-9;]*m"
_ESCAPE_SEQUENCE = r"""(?x:
    \x1b \[ [0-?]* [ -/]* [@-~]                   # colours and cursor movement
  | \x1b \] [^\x07\x1b\n]* (?: \x07 | \x1b\\ )    # window titles and links
  | \x1b [()] [0-9A-B]                            # character sets, as `tput sgr0` prints
)"""
_COLOUR_IN_XML = r"(?:\[NON-XML-CHAR-0x1B\]|#x1B)\[[0-9;]*[mK]"  # as ctest and pytest write it in JUnit files
_CONTROL = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff]"
_TOKEN = r"""(?x)
    gh[pousr]_[A-Za-z0-9]{36}[A-Za-z0-9_.-]*      # GitHub's, even straight after a letter
  | github_pat_\w{20,}
  | \b(?:
        gh[pousr]_[A-Za-z0-9_.-]{20,}
      | glpat-[\w-]{20,}                          # GitLab
      | hf_[A-Za-z0-9]{30,}                       # Hugging Face
      | npm_[A-Za-z0-9]{30,}
      | pypi-[\w-]{50,}
      | xox[abprs]-[\w-]{10,}                     # Slack
      | sk-[\w-]{32,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}                 # AWS
      | AIza[\w-]{35}                             # Google
      | eyJ[\w-]{10,2000}\.[\w-]{10,}\.[\w-]{10,} # a JSON web token
    )
"""
_URL_USER = r"""(?x) ://
    (?: [^\s/"`]{1,2000}                                           # up to the last `@`, since a password may hold one
      | [\w.%+-]{1,200} : (?! \d*/ | [$<{%] ) [^\s@"'`,]{1,200}    # a password with a slash, and not a port
    ) @
"""
_LABELLED = r"""(?xi)
    (   authorization ["']? [:=] [ ]* ["']? (?: (?:basic|bearer|token) [ ]+ | (?! (?:basic|bearer|token) [ ] ) )
      | (?: \bbearer | --(?:token|password|api-key) ) [ ]+ (?=[\w.~+/][\w.~+/-]{15})
      | \bcurl [ ] [^\n|;]{0,200}? (?<=[ ]) (?-i:-u|--user) [ ]+ ["']? [\w.@-]+ :
      | (?: token | secret | passw(?:or)?d | (?:api|access|secret|private)[_-]?key | signature | [?&]sig ) ["']?
        (?: = ["']? | : [ ]* ["']? (?=[\w.~+/-]{16}) )
    )
    (?! (?<=signature:[ ]) (?-i: [a-z]+ (?:-[a-z]+)+ ) (?!\S) )  # the id of one of triage's signatures
    (?! \\?\*\\?\*\\?\* (?![\w-]) )               # masked already, perhaps in Markdown
    [^\s@&"',;`] [^\s@&"',;]* (?<!`)
"""
# Text without any of these, in lower case, cannot match that pattern. Looking for them is many times faster.
_TOKEN_HINTS = (
    *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "hf_", "npm_", "pypi-", "xox", "sk-"),
    *("akia", "asia", "aiza", "eyj"),
)
_LABEL_HINTS = (
    *("authorization", "bearer", "token", "secret", "passw", "signature", "?sig", "&sig", "curl "),
    *("_key", "-key", "apikey", "accesskey", "privatekey"),
)
_SECRET_VARIABLES = (
    *("GITHUB_TOKEN", "GH_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_ENTERPRISE_TOKEN", "KCHECK_TOKEN"),
    *("ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN"),
)
_SHORTEST_SECRET = 8

_PRIVATE_KEY = "PRIVATE KEY"
_KEY_BEGINS = r"BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?----"
_KEY_ENDS = r"END [A-Z0-9 ]{0,20}PRIVATE KEY"
_KEY_LINES = r"""(?x)
    (?<!\\) [A-Za-z0-9+/]{60,} =*                      # a full line, which has 64 characters or more
    (?: (?: \\{1,4}[rn] | [ \t\r] |(?!))++ [A-Za-z0-9+/=]+ )*  # the others, if JSON or a shell has joined them
"""
_LAST_KEY_LINE = r"""(?<![A-Za-z0-9+/=\\])[A-Za-z0-9+/=]++(?=(?:\\[rn]|["',;\s\\-]|(?!))*+$)"""
_LONGEST_KEY_GAP = 6  # lines that are not base64, such as the headers of an encrypted key


def harmless(text: str) -> str:
    """`text` with no terminal escape, secret or workflow command."""
    return defuse(printable(mask_secrets(text)))


def harmless_with_colours(text: str) -> str:
    """As `harmless`, but a line that needs no other change keeps its colours."""
    if "\x1b" not in text:
        return harmless(text)
    plain = re.sub(_COLOUR, "", text)
    lines = zip(text.split("\n"), plain.split("\n"), harmless(plain).split("\n"), strict=True)
    return "\n".join(coloured if before == after else after for coloured, before, after in lines)


def mask_secrets(text: str) -> str:
    """Replace anything that looks like a credential with `***`, even if colours or control characters split it.

    A line with such a secret loses its colours. All else is kept as it is, so this suits a log file.
    """
    if (visible := _visible(text)) != text and (masked := _mask(visible)) != visible:
        lines = zip(text.split("\n"), visible.split("\n"), masked.split("\n"), strict=True)
        text = "\n".join(original if before == after else after for original, before, after in lines)
    return _mask(text)


class PrivateKeyMask:
    """Masks the base64 of PEM private keys, in text that comes in pieces of whole lines.

    Each line keeps its place and its prefix, such as a time. A key may lack its end, and a program may print only the
    words that begin one, so only what looks like a key's line is masked.
    """

    def __init__(self) -> None:
        self._lines_left = 0  # in which more of a key may come
        self._prefix_words: int | None = None  # before the key's text in the last line, if that had any

    def feed(self, data: bytes) -> bytes:
        import stringzilla  # on a large log, `in` would take half as long as the whole search for failures

        if not self._lines_left and not stringzilla.contains(data, _PRIVATE_KEY):
            return data
        return self.mask(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def mask(self, text: str) -> str:
        return "\n".join(map(self._line, text.split("\n")))

    def _line(self, line: str) -> str:
        if not line or not (self._lines_left or _PRIVATE_KEY in line):
            return line
        visible = _visible(line)
        parts = re.split(f"({_KEY_BEGINS}|{_KEY_ENDS})", visible)
        for index, part in enumerate(parts):
            if index % 2:  # the words that begin or end a key
                self._lines_left = _LONGEST_KEY_GAP if part.startswith("BEGIN") else 0
                self._prefix_words = None
            elif self._lines_left:
                parts[index] = self._inside(part)
        masked = "".join(parts)
        return line if masked == visible else masked

    def _inside(self, text: str) -> str:
        if full := re.search(_KEY_LINES, text):
            self._lines_left, self._prefix_words = _LONGEST_KEY_GAP, len(text[: full.start()].split())
            return re.sub(_KEY_LINES, "***", text)
        prefix_words, self._prefix_words = self._prefix_words, None
        self._lines_left -= 1
        last = re.search(_LAST_KEY_LINE, text)
        if last and len(text[: last.start()].split()) == prefix_words:
            return f"{text[: last.start()]}***{text[last.end() :]}"
        return text


def _visible(text: str) -> str:
    if "x1B" in text:
        text = re.sub(_COLOUR_IN_XML, "", text)
    return _without_controls(text)


def _without_controls(text: str) -> str:
    if text.replace("\n", "").replace("\t", "").replace("\r", "").isprintable():
        return text
    return re.sub(f"{_ESCAPE_SEQUENCE}|{_CONTROL}", "", text)


@cache
def _forms(secret: str) -> list[str]:
    """A token as it was given, without the user of `USER:TOKEN`, and as git sends it in a header."""
    login = secret if ":" in secret else f"x-access-token:{secret}"
    encoded = binascii.b2a_base64(os.fsencode(login), newline=False).decode()
    return [form for form in (secret, login.partition(":")[2], encoded) if len(form) >= _SHORTEST_SECRET]


def _mask(text: str) -> str:
    if _PRIVATE_KEY in text:
        text = PrivateKeyMask().mask(text)
    for name in _SECRET_VARIABLES:
        for secret in os.environ.get(name, "").split():
            for form in _forms(secret):
                text = text.replace(form, "***")
    if "://" in text:
        text = re.sub(_URL_USER, "://***@", text)
    lower, lines = text.lower(), text.split("\n")
    for pattern, replacement, hints in ((_TOKEN, "***", _TOKEN_HINTS), (_LABELLED, r"\1***", _LABEL_HINTS)):
        for index in _lines_with(hints, lower):
            lines[index] = re.sub(pattern, replacement, lines[index])
    return "\n".join(lines)


def _lines_with(words: tuple[str, ...], text: str) -> set[int]:
    """Their indexes."""
    found = set()
    for word in words:
        index = end = 0
        while end >= 0 and (at := text.find(word, end)) >= 0:
            index += text.count("\n", end, at)
            found.add(index)
            end = text.find("\n", at)
    return found


def printable(text: str) -> str:
    """Drop terminal escapes and control characters other than tab and newline, and mark undecodable bytes."""
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(r"[\ud800-\udfff]", "\ufffd", _without_controls(text).replace("\r", ""))


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ")


def defuse(text: str) -> str:
    """Stop a CI runner from reading commands in `text`. Apply it last: wrapping can move `::` to a line's start.

    GitHub's runner obeys `::name::` after any leading space, and `##[name]` anywhere; Azure's obeys `##vso[`. A line
    that would pass for kcheck's own record is changed too.
    """
    if "::" in text:
        text = re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1: ", text)
    return text.replace("##[", "## [").replace("##vso[", "## vso[").replace(RECORD_MARK, "kcheck-record: v")


def markdown_text(text: str) -> str:
    """One line of Markdown, safe in a table cell, that shows `text` with no markup, link, mention or reference."""
    masked = one_line(mask_secrets(text))  # first, since an escaped token would not be recognised
    escaped = re.sub(r"[\\`*_\[\]<>|~&$!#]", r"\\\g<0>", masked)
    return re.sub(r"(?i)(@|#(?=\d)|:(?=//)|www(?=\.)|GH(?=-\d))", "\\1\u200b", escaped)


def markdown_code(text: str, *, in_table: bool = False) -> str:
    """`text` as a code span."""
    text = one_line(mask_secrets(text)) or " "
    ticks = _more_ticks(text, 1)
    pad = " " if "`" in text else ""
    span = f"{ticks}{pad}{text}{pad}{ticks}"
    return span.replace("|", "\\|") if in_table else span


def markdown_block(text: str, language: str = "text") -> str:
    """`text` as a fenced block that nothing in it can close."""
    text = printable(mask_secrets(text))
    fence = _more_ticks(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def _more_ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
