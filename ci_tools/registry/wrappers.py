"""Which macros lead to a registry's patterns, and so which files and which calls must be expanded."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache

from ci_tools.cpp.files import header_macros
from ci_tools.cpp.macros import Macro
from ci_tools.registry.forms import forms
from ci_tools.source.context import Context, fact
from ci_tools.source.tree import HEADERS

_SHORTEST_FRAGMENT = 3


@fact
def wrappers(context: Context) -> dict[str, list[str]]:
    """For each registry, its patterns' anchors and the macros of headers that lead to them."""
    words = {name: set(form.words) for name, form in forms(context).items() if form.words}
    searched: set[str] = set()
    macros: dict[str, list[Macro]] = {}
    while new := set().union(*words.values()) - searched:
        # A macro that pastes a wrapper's name together does not spell it out.
        for header in context.tree.search(search_terms(new, searched) + ([] if searched else ["##"]), HEADERS):
            if header not in macros:
                macros[header] = [macro for group in header_macros(context, header).values() for macro in group]
        searched |= new
        everything = [macro for group in macros.values() for macro in group]
        words = {name: leading_to(known, everything, forms(context)[name].kept) for name, known in words.items()}
    return {name: sorted(known) for name, known in words.items()}


def search_terms(words: Iterable[str], searched: Iterable[str] = ()) -> list[str]:
    """Patterns that find these words. A word that holds another needs none of its own."""
    terms = list(searched)
    known = len(terms)
    for word in sorted(words, key=lambda word: (len(word), word)):
        if not any(term in word for term in terms):
            terms.append(word)
    return [re.escape(term) for term in terms[known:]]


def leading_to(words: Iterable[str], macros: Iterable[Macro], kept: Collection[str]) -> set[str]:
    """`words`, and the names of the macros whose expansion may hold one."""
    found, rest = set(words), [macro for macro in macros if macro.name not in kept]
    while True:
        known = len(found)
        for macro in rest:
            if _may_produce(macro, found):
                found.add(macro.name)
        if len(found) == known:
            break
        # Back and forth, so that a chain of macros takes one round in whichever order it is written.
        rest = [macro for macro in reversed(rest) if macro.name not in found]
    return found


def _may_produce(macro: Macro, words: set[str]) -> bool:
    if not words.isdisjoint(macro.body):
        return True
    for head, tail in _pasted_names(macro):
        if any(word.startswith(head) and word.endswith(tail) and word != macro.name for word in words):
            return True
    return False


@cache
def _pasted_names(macro: Macro) -> list[tuple[str, str]]:
    """The fixed start and end of each name in capitals that a macro puts together."""
    found = [(head, tail) for head, tail in _pastes(macro) if len(head + tail) >= _SHORTEST_FRAGMENT]
    return [(head, tail) for head, tail in found if (head + tail).isupper()]


def _pastes(macro: Macro) -> Iterator[tuple[str, str]]:
    text, parameters = " ".join(macro.body), macro.parameters or ()
    for chain in re.findall(r"\b\w+(?: ## \w+)+", text) if "##" in macro.body else ():
        first, *_, last = chain.split(" ## ")
        yield "" if first in parameters else first, "" if last in parameters else last
    for head in re.findall(r"\( (\w+_) ,", text):  # as in CONCATENATE(REGISTER_, kind)
        yield head, ""
