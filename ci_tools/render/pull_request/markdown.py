"""The report's blocks as GitHub Markdown, cut to fit."""

import html
import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

from ci_tools.render.markdown import table
from ci_tools.render.pull_request.blocks import (
    Block,
    Bullets,
    Code,
    Fold,
    Heading,
    Line,
    Paragraph,
    Span,
    Stack,
    TableBlock,
)
from ci_tools.render.pull_request.words import Words
from ci_tools.untrusted import defuse, markdown_block, markdown_code, markdown_text, mask_secrets

# By these, a later run finds the sections in a comment.
SECTIONS_MARK = "<!-- kcheck-sections -->\n"
ONE_SECTION_MARK = "<!-- kcheck-section -->\n"  # the title of its fold is its heading

_ROWS = (10_000, 300, 100, 30, 10, 3)  # ever fewer for each list, table and excerpt, until a part fits
_GAP = "\n\n"
_LONGEST_URL = 500


class Part(NamedTuple):
    blocks: list[Block]
    rank: int = 0  # the lowest get their room first
    whole: bool = False  # left out if it does not fit, rather than shortened
    fold: str = ""  # the title under which it is folded, together with its neighbours that have the same
    mark: str = ""  # a hidden line before that fold


def fit(parts: Sequence[Part], words: Words, room: int) -> str:
    """At most `room` bytes, which are never fewer than the characters that GitHub counts. No block is left open."""
    full = [_blocks(part.blocks, words, _ROWS[0]) for part in parts]
    if _size(everything := _assembled(parts, full)) <= room:
        return everything
    notice = _line(words("cut"))
    folds = [mark + _folded(title, "") for (title, mark), _ in groupby(parts, _fold_of) if title]
    room -= _size(notice) + sum(_size(fold + _GAP) for fold in folds)
    if room < 0:
        return ""
    page = _assembled(parts, _share_out(parts, full, words, room))
    return page + _GAP + notice if page else notice


def _share_out(parts: Sequence[Part], full: list[str], words: Words, room: int) -> list[str]:
    """What is kept of each part. Those of one rank that can be shortened share what is left, the smallest first."""

    def turn(index: int) -> tuple[int, int]:
        return parts[index].rank, 0 if parts[index].whole else _size(full[index])

    kept = [""] * len(parts)
    waiting = Counter(part.rank for part in parts)
    for index in sorted(range(len(parts)), key=turn):
        part = parts[index]
        share = (room if part.whole else room // waiting[part.rank]) - len(_GAP)
        waiting[part.rank] -= 1
        if _size(full[index]) <= share:
            kept[index] = full[index]
        elif not part.whole:
            kept[index] = _shortened(part.blocks, words, share)
        if kept[index]:
            room -= _size(kept[index]) + len(_GAP)
    return kept


def _assembled(parts: Sequence[Part], texts: list[str]) -> str:
    page = ""
    for (title, mark), pairs in groupby(zip(parts, texts, strict=True), lambda pair: _fold_of(pair[0])):
        if text := _GAP.join(text for _, text in pairs if text):
            gap = "\n" if title and page.endswith("</details>") else _GAP
            page += (gap if page else "") + (mark + _folded(title, text) if title else text)
    return page


def _fold_of(part: Part) -> tuple[str, str]:
    return part.fold, part.mark


def _folded(title: str, text: str) -> str:
    # Markdown's escapes mean nothing inside this tag, but mentions and references are still live there.
    summary = defuse(html.escape(re.sub(r"\\(.)", r"\1", markdown_text(title))))
    return f"<details><summary>{summary}</summary>\n\n{text}\n\n</details>"


def _shortened(blocks: list[Block], words: Words, room: int) -> str:
    for most in _ROWS[1:]:
        if _size(text := _blocks(blocks, words, most)) <= room:
            return text
    kept = []
    for block in blocks:
        room -= _size(text := _blocks([block], words, _ROWS[-1])) + len(_GAP)
        if room < 0:
            break
        kept.append(text)
    return _GAP.join(kept)


def _size(text: str) -> int:
    return len(text.encode())


def _blocks(blocks: list[Block], words: Words, most: int) -> str:
    texts = []
    for block in blocks:
        if isinstance(block, Heading):
            texts.append(f"{'#' * block.level} {_line(block.line)}")
        elif isinstance(block, Paragraph):
            texts.append(_line(block.line))
        elif isinstance(block, Stack):
            texts.append("\n".join(_blocks([item], words, most) for item in block.items))
        elif block.items:
            texts.append(_items(block, words, most))
            if len(block.items) > most:
                texts.append(_line(words("more", n=len(block.items) - most)))
    return defuse(_GAP.join(texts))


def _items(block: Bullets | Code | TableBlock | Fold, words: Words, most: int) -> str:
    if isinstance(block, Bullets):
        return "\n".join(f"- {_line(item)}" for item in block.items[:most])
    if isinstance(block, Code):
        return markdown_block("\n".join(block.items[:most]), block.language)
    if isinstance(block, TableBlock):
        head, *rows = ([_line(cell, in_table=True) for cell in row] for row in (block.head, *block.items[:most]))
        return "\n".join(table(head, rows))
    return _folded(block.title, _blocks(block.items[:most], words, most))


def _line(line: Line, *, in_table: bool = False) -> str:
    pieces = []
    for is_bold, spans in groupby((span for span in line if span.text), lambda span: span.bold):
        # Neighbours are joined before they are escaped, or `@` in one and a name in the next would be a mention.
        runs = groupby(spans, lambda span: (span.code, span.url))
        text = "".join(_span(Span("".join(s.text for s in run), c, url=url), in_table) for (c, url), run in runs)
        # `**` next to punctuation and a letter, as is usual in Chinese, is not bold.
        pieces.append(f"<b>{text}</b>" if is_bold else text)
    return re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", "".join(pieces).strip())  # text never starts a list or a rule


def _span(span: Span, in_table: bool) -> str:
    if span.code:
        text = markdown_code(span.text, in_table=in_table)
    else:
        text = "<br>".join(map(markdown_text, span.text.split("\n")))
    if _is_safe_link(span.url):
        return f"[{text}]({quote(span.url, safe=':/?=&%#+,;')})"
    return text


def _is_safe_link(url: str) -> bool:
    """Another app's link may be signed, and a comment is often public."""
    return len(url) <= _LONGEST_URL and bool(re.match(r"https?://[\w.:-]+/", url)) and mask_secrets(url) == url
