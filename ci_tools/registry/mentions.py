"""What expanded text says of a registry: its patterns' matches, as keys and fields."""

from collections.abc import Collection, Container, Iterator, Sequence
from functools import lru_cache
from itertools import compress, count, pairwise

import msgspec
from msgspec.structs import replace

from ci_tools.cpp.patterns import Captures, Pattern
from ci_tools.cpp.tokens import is_name, skip, spell
from ci_tools.registry.forms import Form, key_part
from ci_tools.registry.model import Role
from ci_tools.registry.tables import fields, is_zero, kind_of, rows_of

# How much of some code a message quotes.
_SHOWN_TOKENS = 60
_SHOWN_KEY_TOKENS = 20
_SHOWN_CHARACTERS = 80


class UnplacedMention(msgspec.Struct, gc=False):
    """A mention that has no place yet."""

    role: Role
    key: tuple[str, ...]
    symbol: str
    macro: str
    fields: dict[str, list[str]]
    pattern: int = -1
    computed: Role | None = None
    is_quoted: bool = False


def in_code(form: Form, words: Collection[str], tokens: list[str]) -> list[UnplacedMention]:
    """The definitions, declarations and uses among tokens, whose anchors are among `words`."""
    anchors = [at for at in _positions(tokens, form.by_anchor) if tokens[at] in words]
    return [found for at in anchors for found in at_anchor(form, tokens, at)]


def _positions(tokens: list[str], words: Container[str]) -> Iterator[int]:
    return compress(count(), map(words.__contains__, tokens))


def at_anchor(form: Form, tokens: list[str], at: int) -> list[UnplacedMention]:
    patterns = form.by_anchor[tokens[at]]
    for role, pattern in patterns:
        if match := pattern.at(tokens, at):
            body = tokens[match.start : match.end] if role == "definition" else []
            return _keyed(form, role, pattern, match.captures, body)
    if tokens[at].isupper() and tokens[at + 1 : at + 2] == ["("] and all(pattern.is_call for _, pattern in patterns):
        return [_unlike(tokens[at : skip(tokens, at + 1)], patterns[0][1])]
    return []


def in_table(form: Form, tokens: list[str]) -> list[UnplacedMention]:
    return [found for row in rows_of(tokens) for found in _entry(form, row)]


def unread(tokens: Sequence[str], reason: str, *, may_be_anything: bool = False) -> UnplacedMention:
    words = dict.fromkeys(token.strip('"') for token in tokens if is_name(token.strip('"')))
    return UnplacedMention("unread", (), "" if may_be_anything else " ".join(words), reason, {})


def _unlike(tokens: Sequence[str], pattern: Pattern, *, may_be_anything: bool = False) -> UnplacedMention:
    shown = tokens[:_SHOWN_TOKENS]
    text = spell(shown)
    reason = f"`{text[:_SHOWN_CHARACTERS]}{'...' * (len(text) > _SHOWN_CHARACTERS)}` does not match `{pattern.text}`"
    calls = (name for name, following in pairwise(shown) if following == "(" and name.isupper())
    if unknown := next((name for name in calls if name != pattern.anchor), None):
        reason += f", and no macro `{unknown}` was found"
    elif shown.count(",") > pattern.literals.count(",") and "$$$" not in pattern.text:
        reason += "; `$$$` matches any further arguments"
    return unread(tokens, reason, may_be_anything=may_be_anything)


def _entry(form: Form, row: Sequence[str]) -> Iterator[UnplacedMention]:
    kind = kind_of(form, row) if form.sentinel_at != "none" else "entry"
    if kind in ("sentinel", "loose"):
        return
    if is_zero(row):
        yield UnplacedMention("null", (), spell(row), "", {})
        return
    for pattern in form.entries:
        if (captures := pattern.whole(row if "." in pattern.literals else _positional(row))) is not None:
            yield from _matched_entry(form, row, pattern, captures, may_be_sentinel=kind != "entry")
            return
    yield _unlike(row, form.entries[0], may_be_anything=row[0] != "{" and row[0] not in form.kept)


def _matched_entry(
    form: Form, row: Sequence[str], pattern: Pattern, captures: Captures, *, may_be_sentinel: bool
) -> Iterator[UnplacedMention]:
    key = captures.get(form.key[0], ())
    if key and is_zero(key) and key[0] != '""':
        if not may_be_sentinel:
            yield UnplacedMention("null", (), key_part(captures.get("NAME", ())) or spell(row), "", {})
    elif _is_designated(row) and "." not in pattern.literals and key and key[0].endswith('"'):
        yield unread(row, "its designated fields are not in the order of the pattern")
    else:
        yield from _keyed(form, "entry", pattern, captures, [])


def _is_designated(row: Sequence[str]) -> bool:
    return tuple(row[:2]) == ("{", ".")


def _positional(row: Sequence[str]) -> Sequence[str]:
    """`{.name = "a", .run = f}` as `{"a", f}`."""
    if not _is_designated(row):
        return row
    values = [token for value in fields(row) for token in (",", *value)]
    return ["{", *values[1:], "}"]


def _keyed(form: Form, role: Role, pattern: Pattern, captures: Captures, body: list[str]) -> list[UnplacedMention]:
    parts, number = [], form.patterns.index(pattern)
    for name in form.key:
        if (part := key_part(captures[name]) if name in captures else "") is None:
            return [] if role == "declaration" else [replace(_computed(captures, name), pattern=number, computed=role)]
        parts.append(part)
    key = tuple(parts)
    if key[0] == form.sentinel_key:
        return [UnplacedMention("sentinel", key, key[0], pattern.anchor, {})] if role == "definition" else []
    if role == "declaration" and not form.key_form.fullmatch(key[0]):
        return []
    values = _values(form, role, captures, body)
    shown, is_quoted = _shown_name(form, key[0], values), _has_string(captures.get(form.key[0], ()))
    return [UnplacedMention(role, key, shown, pattern.anchor, values, number, None, is_quoted)]


def _shown_name(form: Form, key: str, values: dict[str, list[str]]) -> str:
    if "NAME" in values:
        return values["NAME"][-1] or key
    shape = form.key_form.fullmatch(key)
    return (shape and shape.groupdict().get("NAME")) or key


def _has_string(tokens: Sequence[str]) -> bool:
    return '"' in "".join(tokens) and any(token.endswith('"') for token in tokens)


def _computed(captures: Captures, variable: str) -> UnplacedMention:
    key = spell(captures[variable][:_SHOWN_KEY_TOKENS])
    reason = f"the key `{key}` is not a name, or needs a macro that was not found"
    return unread([token for tokens in captures.values() for token in tokens], reason)


def _values(form: Form, role: Role, captures: Captures, body: list[str]) -> dict[str, list[str]]:
    values = {name: [_text(tuple(tokens))] for name, tokens in captures.items() if name and name not in form.key}
    if role != "declaration" and len(written := captures.get(form.key[0], ())) > 1:
        values[form.key[0]] = [spell(written)]  # with its qualifier, or the `class` that declares it in place
    if body and form.details:
        _add_details(form, body, values)
    return values


def _add_details(form: Form, body: list[str], values: dict[str, list[str]]) -> None:
    anchors = list(_positions(body, form.detail_anchors))
    for detail in form.details:
        for at in anchors:
            if body[at] == detail.anchor and (match := detail.at(body, at)):
                for name, tokens in match.captures.items():
                    values.setdefault(name, []).append(_text(tuple(tokens)))


@lru_cache(maxsize=4096)  # registrations repeat the same few types and backends
def _text(tokens: tuple[str, ...]) -> str:
    is_literal = bool(tokens) and tokens[0].endswith('"')
    return (key_part(tokens) if is_literal else None) or spell(tokens)
