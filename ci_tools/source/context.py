"""What a rule is given, and `@fact`, which caches what it learns."""

import functools
import importlib
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from ci_tools.config.document import Document
from ci_tools.config.model import Config
from ci_tools.findings import Unverified
from ci_tools.source.tree import SEARCH, SEARCH_EACH, Tree

P = ParamSpec("P")
T = TypeVar("T")

CHANGE = "<change>"  # the input that `--since` changes, and so does an edit of the framework
DATE = "<date>"

_MOST_BATCHES = 48  # that one list of files is split into
_SMALLEST_BATCH = 4


class Against(NamedTuple):
    """The framework that a plug-in is checked against."""

    state: bytes  # changes whenever its files do
    open: Callable[[], "Context"]


class Context:
    def __init__(
        self,
        config: Config,
        tree: Tree,
        before: Mapping[str, bytes | None] | None = None,
        document: Document | None = None,
        against: Against | None = None,
    ) -> None:
        self.document = document  # the user's own kcheck.yaml
        self.config = config
        self.tree = tree
        self._before = before
        self._against = against
        tree.memo.recompute = self._recompute

    @property
    def before(self) -> Mapping[str, bytes | None] | None:
        """Under `--since`, each changed file's bytes at the merge base (None for a new file); otherwise None."""
        self.tree.memo.current.needs[CHANGE] = None
        return self._before

    @property
    def framework(self) -> "Context | None":
        """Under `--against`, the framework's tree. Any fact can be asked of it."""
        if not self._against:
            return None
        self.tree.memo.current.needs[CHANGE] = None
        return self._framework

    def path_of(self, document: Document) -> str:
        """The path of kcheck.yaml as a finding names it. `--config` may give a file outside the tree."""
        return Path(os.path.relpath(Path(str(document.name)).absolute(), self.tree.root)).as_posix()

    def path_of_framework(self, path: str) -> str:
        """One of its paths, as a finding of this tree names it."""
        return f"{self._framework_folder}/{path}"

    @functools.cached_property
    def _framework(self) -> "Context | None":
        return self._against.open() if self._against else None

    @functools.cached_property
    def _framework_folder(self) -> str:
        folder = (self.tree.root / (self.config.against or "")).resolve()
        is_on_same_drive = folder.drive == self.tree.root.drive
        return Path(os.path.relpath(folder, self.tree.root) if is_on_same_drive else folder).as_posix()

    def depend_on_the_date(self) -> None:
        """The fact being computed holds for today only."""
        self.tree.memo.current.needs[DATE] = None

    def count(self, noun: str, number: int) -> None:
        """Set a figure of the closing line and of JSON's `stats`."""
        self.tree.memo.current.counts[noun] = number

    def unverified(self, path: str, reason: str) -> None:
        """List something that could not be decided. It is reported if a selected rule needed it."""
        self.tree.memo.current.unverified.add(Unverified(path, reason))

    def _recompute(self, key: str) -> None:
        if key.startswith((SEARCH, SEARCH_EACH)):
            self.tree.repeat_search(key)
            return
        name, *args = key.split("\0")
        module, _, function = name.partition(":")
        getattr(importlib.import_module(f"ci_tools.{module}"), function)(self, *args)


def fact(function: Callable[Concatenate[Context, P], T]) -> Callable[Concatenate[Context, P], T]:
    """Cache a module-level `function(context, *texts)`, in this run and between runs.

    It may learn of the tree only through `context` and other facts. msgspec must be able to encode its return type,
    and callers must not change the value. One that returns no line numbers spares its callers after most edits.
    """
    return _cached(function, function.__annotations__["return"])


def shared(function: Callable[Concatenate[Context, P], T]) -> Callable[Concatenate[Context, P], T]:
    """As `fact`, for a value of any type, which is kept for this run only."""
    return _cached(function, None)


def for_each(context: Context, function: Callable[..., T], paths: Sequence[str], *others: str) -> list[T]:
    """A costly fact of each of many files, with `others` as its further arguments. Idle workers help."""
    size = max(_SMALLEST_BATCH, len(paths) // _MOST_BATCHES)
    arguments = ["\0".join((path, *others)) for path in paths]
    compute_ahead(context, function, [arguments[start : start + size] for start in range(0, len(paths), size)])
    return [function(context, path, *others) for path in paths]


def compute_ahead(context: Context, function: Callable[..., object], batches: list[list[str]]) -> None:
    """Share out a fact that is about to be asked for with each of these arguments. One process computes a batch."""
    memo, name = context.tree.memo, _name_of(function)
    if memo.share:
        keys = [[f"{name}\0{argument}" for argument in batch] for batch in batches]
        unknown = [batch for batch in keys if not all(key in memo.entries for key in batch)]
        if len(unknown) > 1:
            memo.share(unknown)


def compute_for_later(context: Context, function: Callable[[Context], object]) -> None:
    """Put a fact in the cache for other runs. Nothing that it counts or leaves unverified is reported."""
    context.tree.memo.prepare(_name_of(function))


def _name_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__.removeprefix('ci_tools.')}:{function.__name__}"


def _cached(function: Callable[..., Any], kind: Any) -> Callable[..., Any]:
    name = _name_of(function)

    @functools.wraps(function)
    def cached(context: Context, *args: str) -> Any:
        return context.tree.memo.get("\0".join((name, *args)), kind, function, context, *args)

    return cached
