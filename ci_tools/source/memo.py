"""Results that remember what they were computed from, so that an edit recomputes only what it reaches.

A *fact* is a function's result for some arguments. Its *needs* are the inputs (files) and other facts that it read.
When inputs change, every fact that they reach is suspect. A suspect is recomputed only if one of its needs really has a
new value, so an edit that leaves a file's facts as they were stops there.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import msgspec

from ci_tools.findings import Unverified


class MemoEntry(msgspec.Struct, array_like=True, gc=False):
    value: bytes | None  # None for a fact that is kept in memory only
    needs: dict[str, None]  # in the order of first use, which is the order in which it is safe to check them
    counts: dict[str, int]
    unverified: set[Unverified]


class Memo:
    def __init__(
        self,
        entries: Callable[[], dict[str, MemoEntry]] = dict,
        changed: Iterable[str] = (),
        answers: Mapping[str, MemoEntry] | None = None,
    ) -> None:
        """`answers` are a few of the entries. The others are not loaded while nothing changed and those suffice."""
        self._load = entries
        self.changed = set(changed)
        self.suspect = _reached(self.entries, self.changed) if self.changed else set()
        self._answers = {} if self.changed else answers or {}
        self.is_dirty = bool(self.changed)
        self.current = MemoEntry(None, {}, {}, set())  # the fact being computed
        self.recompute: Callable[[str], object] = lambda key: None
        # Set while other processes help. `share` has batches of keys computed, there or here.
        self.share: Callable[[Sequence[list[str]]], None] | None = None
        self.on_computed: Callable[[str, MemoEntry], None] | None = None
        self._values: dict[str, Any] = {}

    @cached_property
    def entries(self) -> dict[str, MemoEntry]:
        """As a rule, each comes after all that it needs."""
        return self._load()

    def get(self, key: str, kind: Any, compute: Callable[..., Any], *args: Any) -> Any:
        """The fact `key`, which is `compute(*args)`. `kind` is its type; with None it is not kept between runs."""
        values, current = self._values, self.current
        if key in current.needs and key in values:
            return values[key]
        entry = self._answers.get(key)
        if key not in values:
            kept = entry.value if entry else self.entries[key].value if self._holds(key) else None
            values[key] = self._compute(key, kind, compute, args) if kept is None else _decode(kept, kind)
        entry = entry or self.entries[key]
        if key not in current.needs:
            current.needs[key] = None
            if entry.counts or entry.unverified:
                current.counts |= entry.counts
                current.unverified |= entry.unverified
        return values[key]

    def prepare(self, key: str) -> None:
        """Compute a fact unless it is known, without making it a need of the current one."""
        if key in self.suspect or key not in self.entries:
            outer, self.current = self.current, MemoEntry(None, {}, {}, set())
            try:
                self.recompute(key)
            finally:
                self.current = outer

    def adopt(self, entries: dict[str, MemoEntry]) -> None:
        """Add what another process of this run has computed."""
        for key, entry in entries.items():
            self.entries.setdefault(key, entry)
        self.is_dirty = True

    def answers(self) -> dict[str, MemoEntry]:
        """Outside any fact: the entries that were asked for directly."""
        keys = self.current.needs.keys() & self._values.keys()
        asked = {key: self._answers.get(key) or self.entries[key] for key in sorted(keys)}
        return {key: entry for key, entry in asked.items() if entry.value is not None}

    def previous(self, key: str, kind: Any) -> Any:
        """While `key` is being recomputed: its value before the inputs changed, or None."""
        entry = self.entries.get(key)
        return _decode(entry.value, kind) if entry and entry.value and not entry.unverified else None

    def sound_entries(self) -> dict[str, MemoEntry]:
        return {key: entry for key, entry in self.entries.items() if key not in self.suspect}

    def _holds(self, key: str) -> bool:
        if key not in self.suspect:
            return key in self.entries
        if key in self.changed:
            return False
        for need in self.entries[key].needs:
            if need in self.suspect and not self._holds(need):
                self._refresh(need)
            if need in self.changed:
                return False
        self._settle(key, self.entries[key])
        return True

    def _refresh(self, key: str) -> None:
        if self.entries[key].value is None or key in self.changed:
            self.changed.add(key)
        else:
            self.prepare(key)

    def _compute(self, key: str, kind: Any, compute: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        outer, self.current = self.current, MemoEntry(None, {}, {}, set())
        try:
            value = compute(*args)
        except BaseException:
            outer.needs |= self.current.needs  # a caller that catches this has still used them
            raise
        finally:
            new, self.current = self.current, outer
        old = self.entries.get(key)
        if old and key not in self.suspect and old.needs.keys() == new.needs.keys():
            return value
        if kind is not None:
            new.value = _encode(value)
        if not (
            old and new.value and (old.value, old.counts, old.unverified) == (new.value, new.counts, new.unverified)
        ):
            self.changed.add(key)
        self._settle(key, new)
        self.is_dirty = True
        if self.on_computed:
            self.on_computed(key, new)
        return value

    def _settle(self, key: str, entry: MemoEntry) -> None:
        self.suspect.discard(key)
        self.entries.pop(key, None)
        self.entries[key] = entry


def _reached(entries: dict[str, MemoEntry], changed: set[str]) -> set[str]:
    """The facts that need one of these inputs, directly or not. The second pass seldom finds any."""
    reached, size = set(changed), 0
    while size < len(reached):
        size = len(reached)
        for key, entry in entries.items():
            if key not in reached and not reached.isdisjoint(entry.needs):
                reached.add(key)
    return reached - changed


def _encode(value: Any) -> bytes | None:
    try:
        return msgspec.msgpack.encode(value, order="deterministic" if isinstance(value, set | frozenset) else None)
    except UnicodeEncodeError:  # bytes that are not UTF-8: such a fact is computed anew when it is needed
        return None


def _decode(data: bytes, kind: Any) -> Any:
    return msgspec.msgpack.decode(data, type=kind)
