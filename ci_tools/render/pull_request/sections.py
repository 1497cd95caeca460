"""Files given with `--section`, as blocks.

A section often comes from an artifact of the pull request's own run, so it is parsed and written anew. Headings,
lists, tables, code and bold stay; links, images, HTML and mentions do not.
"""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from ci_tools.errors import UsageError
from ci_tools.files import decode, with_lf
from ci_tools.findings import Result
from ci_tools.render.findings import markdown
from ci_tools.render.pull_request.blocks import (
    Block,
    Bullets,
    Code,
    Fold,
    Heading,
    Line,
    Paragraph,
    Span,
    TableBlock,
    clean,
    code,
    joined,
    plain,
    text_of,
)
from ci_tools.render.pull_request.markdown import ONE_SECTION_MARK, SECTIONS_MARK
from ci_tools.render.pull_request.words import Words
from ci_tools.untrusted import mask_secrets, printable

LARGEST_FILE = 16 << 20
MOST_CHARACTERS = 200_000  # of all files together; a comment holds a third of that
MOST_FILES = 50
_TOP_LEVEL = 3  # of the headings in a section
_VERBATIM = {".txt": "text", ".log": "text", ".diff": "diff", ".patch": "diff"}
_NOTHING_TO_SHOW = re.compile(r"\*\*(?:No findings[.;]|Tests passed\b)")  # how kcheck's own clean results begin
_TAG = re.compile(r"<!--.*?(?:-->|\Z)|</?[a-zA-Z][^<>]*>", re.DOTALL)
_LINE_BREAK = re.compile(r"<br ?/?>")
_FORMATTING_TAG = re.compile(r"<!--|</?(a|b|i|em|strong|code|sub|sup|img)\b")


class UnusableSection(UsageError):
    def __init__(self, path: Path, reason: str, hint: str = "") -> None:
        super().__init__(f"{path}: {reason}", hint)
        self.reason = reason


def read_sections(paths: Sequence[Path], words: Words) -> list[list[Block]]:
    """A folder means the Markdown files below it. If one of those is unusable, only its own section is lost."""
    files, left_out = _files(paths)
    sections: dict[Path, list[Block]] = {}
    room = MOST_CHARACTERS
    for done, file in enumerate(sorted(files, key=lambda file: file.stat().st_size)):
        try:
            text = _text(file)
        except UnusableSection as error:
            if file in paths:
                raise
            sections[file] = [Paragraph(words("section.unusable", name=file.name, reason=plain(error.reason)))]
            continue
        if file not in paths and _NOTHING_TO_SHOW.match(text) and "\n|" not in text:
            sections[file] = []
            continue
        shown = text[: room // (len(files) - done)]
        room -= len(shown)
        sections[file] = _section(file, shown)
        if shown != text:
            sections[file].append(Paragraph(words("section.cut")))
    in_order = [sections[file] for file in files]
    if left_out:
        names = words.listed([code(file.name) for file in left_out])
        in_order.append([Paragraph(words("section.left-out", names=names, n=MOST_FILES))])
    return in_order


def sections_of_comment(comment: str, sha: str) -> list[list[Block]]:
    """Those in a comment of kcheck's, if it is about this commit."""
    verdict, _, _ = comment.partition("\n\n")
    if f"`{sha[:7]}`" not in verdict:
        return []
    lines = with_lf(comment).replace("\u200b", "").split("\n")  # rendering puts it into mentions again
    for token in MarkdownIt("commonmark").parse("\n".join(lines)):
        start, end = token.map or (0, 0)
        if token.type == "html_block" and ONE_SECTION_MARK in token.content:
            title = _untagged(token.content.partition(ONE_SECTION_MARK)[2])
            _, *blocks = parse("\n".join(["#" * _TOP_LEVEL, *lines[end:]]))  # this heading keeps the others' levels
            return [[Heading(_TOP_LEVEL, plain(title)), *blocks]]
        if token.type == "html_block" and SECTIONS_MARK in token.content:
            return _split_at_headings(lines[end:])
        if token.type == "heading_open" and token.tag != "h2":  # a comment with no mark: only sections have these
            return _split_at_headings(lines[start:])
    return []


def _split_at_headings(lines: list[str]) -> list[list[Block]]:
    sections: list[list[Block]] = []
    for block in parse("\n".join(lines)):
        if not sections or (isinstance(block, Heading) and block.level == _TOP_LEVEL):
            sections.append([])
        sections[-1].append(block)
    return sections


def _files(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The files to read, and those that are left out: a folder's links, and its files past the limit."""
    files, left_out = [], []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        found = sorted(file for file in path.rglob("*") if file.suffix.lower() == ".md" and not file.is_dir())
        usable = [file for file in found if file.is_file() and not file.is_symlink()][:MOST_FILES]
        files += usable
        left_out += [file for file in found if file not in usable]
    return list(dict.fromkeys(files)), left_out


def _text(path: Path) -> str:
    """Secrets are masked first: a cut, or markup inside one, would hide it from the patterns."""
    text = with_lf(_read(path)).replace("\xa0", " ").strip("\n")
    if "\0" in text or text.startswith("<?xml") or path.suffix.lower() in (".xml", ".html"):
        raise UnusableSection(
            path, "not Markdown", "kcheck's commands and diff-cover write it with `--format markdown`."
        )
    if path.suffix.lower() not in _VERBATIM and re.search(r"[\ud800-\udfff]", text):
        raise UnusableSection(path, "not UTF-8", "Save the file as UTF-8.")
    return _findings(text, path) if re.match(r'\s*\{\s*"', text) else mask_secrets(text)


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise UnusableSection(path, f"past the limit of {LARGEST_FILE >> 20} MB")
        return decode(path.read_bytes())
    except OSError as error:
        raise UnusableSection(path, str(error.strerror)) from error
    except UnicodeDecodeError as error:
        raise UnusableSection(path, f"not valid {error.encoding}: {error.reason}") from error


def _section(path: Path, text: str) -> list[Block]:
    if not text.strip():
        return []
    language = _VERBATIM.get(path.suffix.lower())
    blocks = [_code(text, language)] if language else list(filter(_is_for_authors, parse(printable(text))))
    title = Heading(_TOP_LEVEL, plain(path.stem, 100))
    return blocks if blocks and isinstance(blocks[0], Heading) else [title, *blocks]


def _is_for_authors(block: Block) -> bool:
    """kcheck's advice on setting it up is of no use to the author of a pull request."""
    return not (isinstance(block, Paragraph) and Span("kcheck init", code=True) in block.line)


def _findings(text: str, path: Path) -> str:
    try:
        return markdown.render(msgspec.json.decode(text, type=Result), Path())
    except (msgspec.DecodeError, UnicodeError, ValueError, RecursionError) as error:
        hint = "Give the Markdown form of any other result (`--format markdown`)."
        raise UnusableSection(path, f"not a JSON list of kcheck's findings: {error}", hint) from error


def parse(text: str) -> list[Block]:
    tree = SyntaxTreeNode(MarkdownIt("commonmark").enable("table").parse(text))
    top = min((int(node.tag[1]) for node in tree.children if node.type == "heading"), default=1)
    blocks: list[Block] = []
    into = blocks
    for node in tree.children:
        if node.type == "html_block" and (summary := re.search(r"<summary>([^\n]*)", node.content[:2000])):
            into = []
            title, _, _ = summary[1].partition("</summary>")
            blocks.append(Fold(clean(_untagged(title), 200), into))
            into += _paragraph(plain(_untagged(node.content.partition("</summary>")[2])))
        else:
            into += _blocks(node, _TOP_LEVEL - top)
        if node.type == "html_block" and "</details>" in node.content:
            into = blocks
    return blocks


def _blocks(node: SyntaxTreeNode, shift: int) -> Iterator[Block]:
    if node.type == "heading":
        yield Heading(min(max(int(node.tag[1]) + shift, _TOP_LEVEL), 6), _line(node))
    elif node.type in ("fence", "code_block"):
        yield _code(node.content.rstrip("\n"), node.info.strip() if node.info.strip().isalnum() else "text")
    elif node.type == "table":
        head, *rows = ([_line(cell) for cell in row.children] for group in node.children for row in group.children)
        yield TableBlock(head, rows)
    elif node.type in ("bullet_list", "ordered_list"):
        yield Bullets([_line(item) for item in node.children])
    elif node.type == "blockquote":
        yield from (block for child in node.children for block in _blocks(child, shift))
    else:
        yield from _paragraph(_line(node))


def _paragraph(line: Line) -> list[Block]:
    return [Paragraph(line)] if text_of(line).strip() else []


def _code(text: str, language: str) -> Code:
    return Code([clean(line, 500) for line in text.split("\n")], language[:20])


def _line(node: SyntaxTreeNode) -> Line:
    if node.type == "html_block":
        return plain(_untagged(node.content))
    if node.type in ("fence", "code_block"):
        return joined(((Span(clean(line, 500), code=True),) for line in node.content.splitlines()), "\n")
    if node.type != "inline":
        return joined(map(_line, node.children), "\n")
    return tuple(_spans((node.token and node.token.children) or ()))


def _spans(tokens: Iterable[Token]) -> Iterator[Span]:
    bold_depth = 0
    for token in tokens:
        is_html = token.type == "html_inline"
        if token.tag == "strong":
            bold_depth += token.nesting
        elif token.type.endswith("break") or (is_html and _LINE_BREAK.fullmatch(token.content)):
            yield Span("\n")
        elif token.type in ("text", "code_inline", "image"):
            yield Span(clean(token.content), token.type == "code_inline", bold_depth > 0)
        elif is_html and not _FORMATTING_TAG.match(token.content):
            yield Span(clean(token.content), bold=bold_depth > 0)  # `vector<int>` is not a tag


def _untagged(text: str) -> str:
    return html.unescape(_TAG.sub("", text)).strip()
