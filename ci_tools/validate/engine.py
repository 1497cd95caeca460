"""Running the selected rules over one tree."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from ci_tools.config import presets
from ci_tools.findings import Finding, Unverified
from ci_tools.globs import matcher
from ci_tools.source.context import Context, compute_ahead, compute_for_later, fact

if TYPE_CHECKING:
    from ci_tools.validate.selection import Selection

_RUNS_WITH = {"layout": "registry"}  # both need the index of registrations, which each process has to build
# Its rules share little. As small batches near the end of a run, they let all processes finish at about the same time.
_RUNS_APART = "headers"


class Checked(NamedTuple):
    rules: dict[str, str]  # each rule that ran, and its family
    findings: list[Finding]
    unverified: list[Unverified]
    counts: dict[str, int]
    unproved: list[Finding]  # those with a doubt, which are not among `findings`


def run(context: Context, select: Sequence[str] = (), ignore: Sequence[str] = ()) -> Checked:
    """Findings with their levels and fingerprints, less those that the configuration or a comment hides."""
    rules, findings = _findings(context, ",".join(select), ",".join(ignore))
    excluded, notes = matcher(context.config.exclude), context.tree.memo.current
    unverified = sorted(item for item in notes.unverified if not excluded(item.path))
    proved, unproved = [each for each in findings if not each.doubt], [each for each in findings if each.doubt]
    return Checked(rules, proved, unverified, notes.counts, unproved)


def prepare_for_pull_requests(context: Context, checked: Checked) -> None:
    """Read the build scripts, which takes seconds, and which a tree with no fault for Windows has not needed.

    A pull request that brings such a fault needs them, and cannot save the cache for the next one.
    """
    if "windows" in checked.rules.values() and not context.config.build_dir:
        compute_for_later(context, _has_read_the_build)


@fact
def _has_read_the_build(context: Context) -> bool:
    from ci_tools.msvc.built import windows_build

    windows_build(context)
    return True


@fact
def _findings(context: Context, select: str, ignore: str) -> tuple[dict[str, str], list[Finding]]:
    # Imported here, so that a run with nothing new loads no rule.
    from ci_tools.validate.catalog import family_of
    from ci_tools.validate.suppression import suppress

    if context.config.build_dir:  # a bad folder is reported even if no rule needs it
        from ci_tools.cmake.build import folder_model

        folder_model(context, context.config.build_dir)
    selection = _selection(context, select.split(",") if select else (), ignore.split(",") if ignore else ())
    families = {name: family_of(name) for name in selection.rules}
    names = [name for name, rule in selection.rules.items() if rule.check]
    context.tree.will_read_again = len(names) > 1
    compute_ahead(context, _check, _batches({name: families[name] for name in names}))
    found = [finding for name in names for finding in _check(context, name)]
    excluded = matcher(context.config.exclude)
    kept = [finding for finding in suppress(context, found, selection.rules) if not excluded(finding.path)]
    return families, selection.apply(kept)


def _batches(families: dict[str, str]) -> list[list[str]]:
    """The rules of a family have many facts in common, so one process runs them all."""
    batches: dict[str, list[str]] = {}
    for name, family in families.items():
        batch = name if family == _RUNS_APART else _RUNS_WITH.get(family, family)
        batches.setdefault(batch, []).append(name)
    return list(batches.values())


def _selection(context: Context, select: Sequence[str], ignore: Sequence[str]) -> "Selection":
    from ci_tools.validate.catalog import SOURCE_FAMILIES
    from ci_tools.validate.selection import Selection

    config = context.config
    for_windows = (config.preset and presets.about(config.preset).windows) or config.windows != type(config.windows)()
    default = [*config.select] or [name for name in SOURCE_FAMILIES if for_windows or name not in ("dll", "windows")]
    if context.tree.outside:  # `--consumer` asks for this family, with or without a module map
        default.append("dll")
    return Selection(config, SOURCE_FAMILIES, select, ignore, default=default)


@fact
def _check(context: Context, name: str) -> list[Finding]:
    from ci_tools.validate.catalog import find_rule

    rule = find_rule(name)
    findings = []
    for item in rule.check(context) if rule and rule.check else ():
        if isinstance(item, Unverified):
            context.unverified(item.path, item.reason)
        else:
            findings.append(msgspec.structs.replace(item, rule=name))
    return findings
