"""A pull request's CI, for people: the verdict, what to do, and the line that shows it. The rest is folded."""

from collections.abc import Iterator, Sequence

from ci_tools.pull_request.checks import STATES, Check
from ci_tools.pull_request.judge import JudgedFailure
from ci_tools.pull_request.overview import Overview
from ci_tools.pull_request.rerun import Rerun
from ci_tools.render.pull_request import causes
from ci_tools.render.pull_request.blocks import (
    Block,
    Bullets,
    Fold,
    Heading,
    Line,
    Paragraph,
    Stack,
    bold,
    code,
    joined,
    plain,
    text_of,
)
from ci_tools.render.pull_request.details import details
from ci_tools.render.pull_request.json import as_json
from ci_tools.render.pull_request.markdown import ONE_SECTION_MARK, SECTIONS_MARK, Part, fit
from ci_tools.render.pull_request.runner_tables import runner_tables
from ci_tools.render.pull_request.words import ICONS, Words

_COLOURS = {"change": "red", "unclear": "magenta", "elsewhere": "yellow", "passed": "green"}
_UNFOLDED_CAUSES = 3
_QUOTED_CAUSES = 20  # the others get one line each
_SECTIONS_NAMED = 5
_FIRST_DETAILS = 5  # these get their room before the sections do


class ReportPage:
    def __init__(self, overview: Overview, reruns: Sequence[Rerun], sections: list[list[Block]], words: Words) -> None:
        self.overview = overview
        self.reruns = reruns
        self.sections = [section for section in sections if section]
        self.words = words

    def markdown(self, room: int = 1 << 30) -> str:
        return fit(self._parts(), self.words, room)

    def render(self, form: str, *, wrap: bool) -> str:
        if form == "json":
            return as_json(self.overview, self.reruns)
        if form == "markdown":
            return self.markdown()
        from ci_tools.render.pull_request.text import as_text

        blocks: list[Block] = []
        title = ""
        for part in self._parts():
            is_new = part.fold != title and not isinstance(part.blocks[0], Heading)
            blocks += [Fold(part.fold, part.blocks)] if is_new else part.blocks
            title = part.fold
        return as_text(blocks, wrap=wrap)

    def _parts(self) -> list[Part]:
        overview, words = self.overview, self.words
        fold = words.text("title.details")
        parts = self._verdict_and_failures()
        for index, cause in enumerate(overview.causes):
            blocks = details(cause, overview, words, named=len(overview.causes) > 1)
            parts.append(Part(blocks, 2 if index < _FIRST_DETAILS else 5, whole=True, fold=fold))
        parts += [Part(self._recovered(), 6, fold=fold), Part(runner_tables(overview, words), 3, fold=fold)]
        parts += [Part(self._other_checks(), 3, fold=fold), Part(self._notes(), 1, fold=fold)]
        return [part for part in (*parts, *self._sections()) if part.blocks]

    def _verdict_and_failures(self) -> list[Part]:
        failures = list(self._failures())
        first = [block for _, blocks in failures[:_UNFOLDED_CAUSES] for block in blocks]
        fold = self.words.text("title.more", n=len(failures) - _UNFOLDED_CAUSES)
        parts = [Part([self._verdict(), *first, *self._other_steps()])]
        parts += [Part(blocks, 2, whole=True, fold=fold) for _, blocks in failures[_UNFOLDED_CAUSES:_QUOTED_CAUSES]]
        if rest := [self._in_brief(cause) for cause, _ in failures[_QUOTED_CAUSES:]]:
            parts.append(Part([Bullets(rest)], 1, fold=fold))
        return parts

    def _in_brief(self, cause: JudgedFailure) -> Line:
        return plain(f"{ICONS[cause.fault]} ") + causes.lead(cause, self.overview, self.words)

    def _sections(self) -> list[Part]:
        names = [plain(text_of(section[0].line), 40) for section in self.sections if isinstance(section[0], Heading)]
        title = text_of(self.words.listed(names, _SECTIONS_NAMED)) or self.words.text("title.sections")
        if len(self.sections) == 1:
            first, *rest = self.sections[0]
            if rest and isinstance(first, Heading) and text_of(first.line) == title:  # the fold says it already
                return [Part(rest, 3, fold=title, mark=ONE_SECTION_MARK)]
        return [Part(section, 3, fold=title, mark=SECTIONS_MARK) for section in self.sections]

    def _verdict(self) -> Stack:
        overview, words = self.overview, self.words
        outcome, counts, scope = overview.outcome, overview.counts, overview.scope
        total = words(f"count.{scope}", n=counts.total())
        tally = [words(f"count.{state}", n=counts[state]) for state in STATES[:-1] if counts[state]]
        optional = sum(check.state == "failed" and not check.required for check in overview.checks)
        facts = [
            words("count.states", total=total, states=joined(tally, words.text("comma.clause"))) if tally else total,
            words("count.optional", n=optional) if optional and scope == "required" else (),
            words("run", run=code(overview.run.title, overview.run.html_url)) if overview.run else (),
            words("commit.queued" if overview.queued else "commit", sha=overview.sha[:7]),
        ]
        verdict = words(f"verdict.{self._wording()}", n=overview.faults[outcome], total=overview.faults.total())
        heading = Heading(2, plain(f"{ICONS[outcome]} ") + verdict, _COLOURS.get(outcome, ""))
        return Stack([heading, Paragraph(joined(facts, " · "))])

    def _wording(self) -> str:
        overview, outcome = self.overview, self.overview.outcome
        if outcome == "change" and len(overview.faults) > 1:
            return "some"
        if outcome == "elsewhere" and any(cause.confidence != "high" for cause in overview.causes):
            return "probably-elsewhere"
        return f"passed-{overview.scope}" if outcome == "passed" else outcome

    def _failures(self) -> Iterator[tuple[JudgedFailure, list[Block]]]:
        """Each failure, after what to do about it unless the one before has said that."""
        overview, words = self.overview, self.words
        for step, same in causes.by_remedy(overview, self.reruns, words):
            yield same[0], [Paragraph(self._step(step, same[0])), causes.fault(same[0], overview, words)]
            for cause in same[1:]:
                yield cause, [causes.fault(cause, overview, words)]

    def _step(self, step: Line, cause: JudgedFailure) -> Line:
        """Where the heading is not true of every failure, each step says whose fault its own are."""
        if len(self.overview.faults) == 1 and self.overview.outcome == cause.fault:
            return self.words.sentences(bold(self.words("title.step")), step)
        label = plain(f"{ICONS[cause.fault]} ") + bold(self.words(f"fault.{cause.fault}"))
        return label + self.words("space") + step

    def _other_steps(self) -> list[Block]:
        overview, words = self.overview, self.words
        steps = list(causes.for_maintainers(overview, words))
        if outside := [self._check(check) for check in overview.unexplained]:
            steps.insert(0, words("do.open", n=len(outside), jobs=words.listed(outside, 10)))
        return [Paragraph(step) for step in steps]

    def _recovered(self) -> list[Block]:
        overview, words = self.overview, self.words
        jobs = sum(len(cause.group.jobs) for cause in overview.recovered)
        blocks: list[Block] = [Paragraph(bold(words("title.recovered", n=jobs)))] if jobs else []
        for cause in overview.recovered:
            blocks += [causes.fault(cause, overview, words), *details(cause, overview, words, named=False)]
        return blocks

    def _other_checks(self) -> list[Block]:
        """Those that have neither passed nor failed."""
        checks = sorted(self.overview.checks, key=lambda check: not check.required)
        items = [
            self.words(f"state.{state}", n=len(names), items=self.words.listed(names, 10))
            for state in STATES[1:-1]
            if (names := [self._check(check) for check in checks if check.state == state])
        ]
        return [Paragraph(bold(self.words("title.others"))), Bullets(items)] if items else []

    def _check(self, check: Check) -> Line:
        name = code(check.name, check.url, 120)
        if not check.external and check.detail in ("action_required", "startup_failure"):
            return self.words(f"run.{check.detail}", name=name)
        if check.external and check.detail and check.state == "failed":
            return self.words("with-detail", name=name, detail=plain(check.detail.replace("\n", " "), 140))
        return name

    def _notes(self) -> list[Block]:
        notes = [self.words.note(note) for note in self.overview.notes]
        return [Paragraph(bold(self.words("title.notes"))), Bullets(notes)] if notes else []
