"""YAML files that users write, read into typed values, with a file and line for every mistake."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from ci_tools.errors import InputError, suggest
from ci_tools.files import read_text

T = TypeVar("T")
Key = str | int

MAX_DEPTH = 100
MAX_NODES = 1_000_000  # with aliases expanded

_ANCHOR = re.compile(r"&\S")

# What editors, input methods and web pages put into YAML.
_CAUSES = {
    "\t": "YAML is indented with spaces, not tabs.",
    "[\xa0\u3000]": "There is a non-breaking or full-width space here. Type it again as a plain space.",
    "[：，]": "There is a full-width colon or comma here. Type it again in ASCII.",
    "[“”‘’]": "There are curly quotes here. Type them again as straight ones.",
    "(?m)^```": "Remove the Markdown fence around the text.",
}
_BOOLEANS = {"true": True, "false": False, "yes": True, "no": False}
_TYPE_WORDS = {"array": "a list", "object": "a mapping", "str": "text", "int": "a whole number", "float": "a number"}


class _NearLimit(Exception):
    """A YAML text has to be measured before it is composed."""


def load_builtin(file: Path, *, typed: bool = True) -> Any:
    """One of kcheck's own YAML files, as plain data."""
    return yaml.load(file.read_bytes(), _loader(typed))


def _loader(typed: bool) -> Any:
    """libyaml's loaders are many times faster, but PyYAML can be built without them."""
    name = "SafeLoader" if typed else "BaseLoader"
    return getattr(yaml, f"C{name}", None) or getattr(yaml, name)


def compose(text: str, name: object, *, typed: bool = True) -> yaml.Node | None:
    """The node tree of a YAML text, refused if it is past the limits. Without `typed`, every scalar is text."""
    text = text.encode(errors="surrogateescape").decode(errors="replace")  # comments may be in GBK
    if not _ANCHOR.search(text):
        with suppress(_NearLimit, yaml.YAMLError):  # the slower way below says what is wrong
            return _compose_if_small(text, typed)
    try:
        _check_size(text, name)
        node: yaml.Node | None = yaml.compose(text, _loader(typed))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(name, line, f"not valid YAML: {error.problem}", _likely_cause(text, line)) from error
    except yaml.YAMLError as error:
        raise InputError(name, 1, "not YAML text: it holds control characters", "Save it as UTF-8.") from error
    return node


def _compose_if_small(text: str, typed: bool) -> yaml.Node | None:
    """With no aliases, one pass is enough: the composer tells its resolver of each node that it enters and leaves."""
    depth = nodes = 0

    def enter(parent: object, index: object) -> None:
        nonlocal depth, nodes
        depth, nodes = depth + 1, nodes + 1
        if depth > MAX_DEPTH or nodes > MAX_NODES // 3:  # `_check_size` also counts where each collection ends
            raise _NearLimit

    def leave() -> None:
        nonlocal depth
        depth -= 1

    loader = _loader(typed)(text)
    loader.descend_resolver, loader.ascend_resolver = enter, leave
    node: yaml.Node | None = loader.get_single_node()
    return node


def _likely_cause(text: str, line: int) -> str:
    near = "\n".join(text.split("\n")[max(0, line - 2) : line])
    return next((hint for mark, hint in _CAUSES.items() if re.search(mark, near)), "")


def _check_size(text: str, name: object) -> None:
    """libyaml's composer recurses in C, and aliases multiply: measure both on the event stream first."""
    total = 0
    sizes: dict[str | None, int] = {}
    open_nodes: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _loader(typed=True)):
        if isinstance(event, yaml.AliasEvent):
            total += MAX_NODES if any(event.anchor == a for a, _ in open_nodes) else sizes.get(event.anchor, 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, total))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_nodes.pop()
            sizes[anchor] = total - start
        total += 1
        if total > MAX_NODES or len(open_nodes) > MAX_DEPTH:
            limits = f"{MAX_DEPTH} levels or {MAX_NODES:,} values, with aliases expanded"
            raise InputError(name, event.start_mark.line + 1 if event.start_mark else 1, f"past the limit of {limits}")


class Document:
    """A YAML text as plain data that can still tell the line of each value."""

    def __init__(self, text: str, name: object) -> None:
        self.name = name
        self.text = text
        self.node = compose(text, name)
        self.data: Any = {} if self.node is None else self._plain(self.node)

    @classmethod
    def read(cls, path: Path) -> "Document":
        return cls(read_text(path), path)

    def line(self, *keys: Key) -> int:
        """The line of the value at `keys`, or of the nearest one around it."""
        return self._position(keys)[0] + 1

    def column(self, *keys: Key) -> int:
        return self._position(keys)[1] + 1

    def _position(self, keys: Sequence[Key]) -> tuple[int, int]:
        node, position = self.node, (0, 0)
        for key in keys:
            if isinstance(node, yaml.MappingNode):
                children = {name.value: (name, value) for name, value in node.value}
            elif isinstance(node, yaml.SequenceNode):
                children = {index: (value, value) for index, value in enumerate(node.value)}
            else:
                break
            if key not in children:
                break
            start, node = children[key]
            position = (start.start_mark.line, start.start_mark.column)
        return position

    def find(self, value: str) -> list[Key] | None:
        """The keys that lead to the first value that is `value`."""
        pending: list[tuple[list[Key], Any]] = [([], self.data)]
        while pending:
            keys, data = pending.pop()
            if data == value:
                return keys
            children = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
            pending += reversed([([*keys, key], child) for key, child in children])
        return None

    def error(self, keys: Sequence[Key], message: str, hint: str = "") -> InputError:
        line = self.line(*keys)
        odd_text = _likely_cause(
            "".join(self.text.split("\n")[line - 1 : line]).partition(" #")[0].replace("\t", ""), 1
        )
        return InputError(self.name, line, message, odd_text or hint)

    def convert(self, model: type[T], data: Any = None) -> T:
        """This document as `model`; `data` replaces its own where that was merged with defaults."""
        data = self.data if data is None else data
        try:
            return msgspec.convert(data, model, strict=False)
        except msgspec.ValidationError as error:
            raise self._explain(error, model, data) from error

    def _plain(self, node: yaml.Node) -> Any:
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node)
        if "\ufffd" in node.value:
            raise InputError(self.name, node.start_mark.line + 1, "this value is not UTF-8", "Save the file as UTF-8.")
        # YAML 1.1 would read `off` as false and `3.10` as 3.1. Scalars stay text, and the model's type converts them.
        if node.tag.endswith(":null"):
            return None
        if node.tag.endswith(":int") and re.fullmatch(r"-?[1-9]\d{0,17}|0", node.value):
            return int(node.value)
        return _BOOLEANS.get(node.value.lower(), node.value) if node.tag.endswith(":bool") else node.value

    def _mapping(self, node: yaml.MappingNode) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(self.name, line, "a key must be plain text", "Quote text that starts with `{` or `[`.")
            if key.value in own:
                raise InputError(self.name, line, f"`{key.value}` is given twice")
            item = self._plain(value)
            sources = item if isinstance(item, list) else [item]
            if key.tag.endswith(":merge") and all(isinstance(source, dict) for source in sources):
                merged = {k: v for source in reversed(sources) for k, v in source.items()} | merged
            elif item is not None or value.value:  # a key whose items are all commented out counts as absent
                own[key.value] = item
        return merged | own

    def _explain(self, error: msgspec.ValidationError, model: Any, data: Any) -> InputError:
        message, _, where = str(error).partition(" - at `$")
        keys, info = _locate(where, model, data, error)
        place = f" in `{'.'.join(map(str, keys))}`" if keys else ""
        options = _options(info)
        if unknown := re.match(r"Object contains unknown field `(.*)`", message):
            fields = [field.encode_name for option in options for field in getattr(option, "fields", ())]
            return self.error([*keys, unknown[1]], f"unknown key `{unknown[1]}`{place}", suggest(unknown[1], fields))
        if invalid := re.match(r"Invalid enum value '?(.*?)'?$", message):
            values = [str(value) for option in options for value in getattr(option, "values", ())]
            newer = "It may have been written for a newer kcheck." if keys == ["version"] else ""
            return self.error(keys, f"`{invalid[1]}` is not valid{place}", newer or suggest(invalid[1], values))
        hint = "Quote the value." if re.match(r"Expected `str", message) else ""
        message = re.sub(r"`(\w+)(?: \| null)?`", lambda found: _TYPE_WORDS.get(found[1], found[0]), message)
        message = message.replace("Object missing required field", "missing key").replace("Expected", "expected")
        return self.error(keys, message + place, hint)


def _locate(where: str, model: Any, data: Any, error: Exception) -> tuple[list[Key], Any]:
    """The keys that a path in msgspec's message names, such as `.levels[0]`, and the type that is expected there."""
    keys: list[Key] = []
    info = msgspec.inspect.type_info(model)
    for name, index in re.findall(r"\.([\w-]+)|\[(\d+|\.\.\.)\]", where):
        # msgspec hides the keys of a dict: the bad one is the first that fails on its own.
        key = name or (int(index) if index != "..." else _first_bad_key(model, keys, data, error))
        keys.append(key)
        info = _child(info, key)
    return keys, info


def _first_bad_key(model: Any, keys: list[Key], data: Any, error: Exception) -> str:
    """Empty the dict at `keys` from its end, until the error goes away."""
    import copy

    trial = mapping = copy.deepcopy(data)
    for key in keys:
        mapping = mapping[key]
    while True:
        last: str = mapping.popitem()[0]
        try:
            msgspec.convert(trial, model, strict=False)
        except msgspec.ValidationError as again:
            if str(again) == str(error) and mapping:
                continue
        return last


def _options(info: Any) -> list[Any]:
    if isinstance(info, msgspec.inspect.Metadata):
        return _options(info.type)
    if isinstance(info, msgspec.inspect.UnionType):
        return [option for member in info.types for option in _options(member)]
    return [info]


def _child(info: Any, key: Key) -> Any:
    for option in _options(info):
        if isinstance(key, int):
            if hasattr(option, "item_type"):
                return option.item_type
        elif hasattr(option, "value_type"):
            return option.value_type
        for field in getattr(option, "fields", ()):
            if field.encode_name == key:
                return field.type
    return None
