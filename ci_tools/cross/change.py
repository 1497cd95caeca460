"""What differs from the merge base, and which findings are new since."""

import contextlib
import difflib
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import cache

from ci_tools.cpp.lexer import Source
from ci_tools.cpp.words import words_in
from ci_tools.files import decode, line_starts, with_lf
from ci_tools.findings import Finding
from ci_tools.source.history import MergeBase
from ci_tools.source.tree import Tree


class ChangeSet:
    def __init__(self, tree: Tree, base: MergeBase) -> None:
        self._tree = tree
        self.base = base
        self._old_paths = {new: old for old, new in base.renamed.items()}
        self.present = [path for path in base.files if path in tree]
        self.removed = [
            path for path, data in base.files.items() if data is not None and not (tree.root / path).exists()
        ]
        self.lines = cache(self._lines)

    def old_path(self, path: str) -> str:
        return self._old_paths.get(path, path)

    def old_contents(self) -> dict[str, bytes]:
        """The files that the merge base has and that differ, under their old paths and their new ones."""
        paths = [*self.base.files, *self._old_paths]
        return {path: data for path in paths if (data := self.base.files.get(self.old_path(path))) is not None}

    def is_new(self, path: str) -> bool:
        return self.base.files.get(self.old_path(path), b"") is None

    def _lines(self, path: str) -> frozenset[int]:
        """The numbers of the lines that are new or edited."""
        if path not in self.base.files:
            return frozenset()
        old, new = [""], self._tree.text(path).split("\n")
        with contextlib.suppress(UnicodeError):
            old = with_lf(decode(self.base.files.get(self.old_path(path)) or b"")).split("\n")
        blocks = difflib.SequenceMatcher(None, old, new).get_opcodes()
        return frozenset(line + 1 for kind, _, _, start, end in blocks if kind != "equal" for line in range(start, end))

    def new_words(self, path: str) -> set[str]:
        """The names in the code of a file's new or edited lines."""
        lexed = Source(self._tree.text(path))
        starts = [*line_starts(lexed.text), len(lexed.text)]
        lines = (lexed.skeleton[starts[number - 1] : starts[number]] for number in self.lines(path))
        return {word for line in lines for word in words_in(line)}

    def touches(self, finding: Finding) -> bool:
        is_related = any(other.line in self.lines(other.path) for other in finding.related)
        return is_related or finding.line in self.lines(finding.path)

    def new_among(self, findings: Iterable[Finding], old: Iterable[Finding]) -> list[Finding]:
        """An old finding accounts for one on a line with the same text or, failing that, with the same message."""
        left, unmatched = sorted(findings, key=self.touches), list(old)
        for detail in (lambda finding: finding.identity, lambda finding: finding.message):
            left, unmatched = self._without_pairs(left, unmatched, detail)
        return left

    def _without_pairs(
        self, new: list[Finding], old: list[Finding], detail: Callable[[Finding], str]
    ) -> tuple[list[Finding], list[Finding]]:
        def key(finding: Finding) -> Hashable:
            path = self.base.renamed.get(finding.path, finding.path)
            return path, finding.rule, finding.severity, finding.symbol, detail(finding)

        pairs = Counter(map(key, new)) & Counter(map(key, old))
        return _without(new, pairs.copy(), key), _without(old, pairs, key)


def _without(findings: list[Finding], counts: Counter[Hashable], key: Callable[[Finding], Hashable]) -> list[Finding]:
    kept = []
    for finding in findings:
        counts[key(finding)] -= 1
        if counts[key(finding)] < 0:
            kept.append(finding)
    return kept
