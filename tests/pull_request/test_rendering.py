"""Text from logs, names and sections stays text, as GitHub's own Markdown library reads it."""

import json
import re
from html.parser import HTMLParser
from string import Formatter

import cmarkgfm
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from ci_tools.config.presets import DATA
from ci_tools.render.pull_request import sections as pull_request_sections
from ci_tools.render.pull_request.blocks import Bullets, Code, Fold, Heading, Paragraph, TableBlock, bold, code, plain
from ci_tools.render.pull_request.markdown import Part, fit
from ci_tools.render.pull_request.sections import parse
from ci_tools.render.pull_request.text import as_text
from ci_tools.render.pull_request.words import Words
from ci_tools.untrusted import harmless_with_colours
from tests.github.scenes import FULL_DISK, compile_error, log
from tests.github.server import REPO, TOKEN, WEB, job

WORDS = Words("en")
NASTY = (
    "@octo-org/team #12 GH-3 `x` | </details><img src=x> [a](https://evil.example) www.evil.example "
    f"<!-- kcheck-report v1 --> ##[error]x \x1b[31m {TOKEN}\n::error::x ```"
)
PIECES = [*"`*_~|\\<>[]()!#@$&:-+=.\n\r\t a1中", "```", "::", "##[", "<!--", "-->", "</details>", "<details><summary>"]
PIECES += ["</summary>", "https://e.example", "www.", "@name", "&#64;", "<img src=x>", "    ", "\n\n", "|-|-|\n", "**"]
markup = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


class Rendered(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.links, self.open, self.live = [], [], [], ""
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, cmarkgfm.cmark.Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name in ("href", "src")]
        self.open += [tag] * (tag != "br")
        self.live += " "

    def handle_endtag(self, tag):
        assert tag == "br" or self.open.pop() == tag
        self.live += " "

    def handle_data(self, data):
        self.live += "" if "code" in self.open else data

    def handle_comment(self, data):
        self.tags.append("comment")


def assert_inert(markdown):
    markdown = re.sub(r"(?m)^<!-- kcheck-sections? -->\n(?=<details>)", "", markdown, count=1)  # kcheck's own mark
    page = Rendered(markdown)
    assert not page.open
    assert not {"img", "comment", "script"} & set(page.tags)
    assert all(link.startswith(WEB) for link in page.links)
    assert not re.search(r"@[A-Za-z0-9]|#[0-9]|GH-[0-9]", page.live)
    assert_no_commands(markdown)
    return page


def assert_no_commands(text):
    assert not re.search(r"(?m)^\s*::|##\[|\x1b", text)
    assert TOKEN not in text


@pytest.mark.parametrize("form", ["markdown", "text", "json"])
def test_hostile_names_and_logs_stay_text(github, report, write, form):
    github.files, github.required = [NASTY], [NASTY + " missing"]
    github.statuses = [{"context": NASTY, "state": "failure", "description": NASTY, "target_url": "javascript:x"}]
    broken = job(NASTY, "failure", NASTY, log(f"a.cc:1:1: error: {NASTY}", "````", step=NASTY), step=NASTY)
    full = job(f"{NASTY} 3", "failure", NASTY, FULL_DISK)
    github.run(NASTY).attempt(job("Clone", runner=NASTY), broken, job(f"{NASTY} 2", "queued")).attempt(broken, full)
    section = write({"s.md": f"# {NASTY}\n\n<details><summary>{NASTY}</summary>\n\n```\n::stop-commands::x"}) / "s.md"
    output = report("--post", "--source-job", "Clone", "--section", section, form=form)
    assert_no_commands(json.dumps(output).replace("##[", "") if form == "json" else output)
    marker, _, body = github.comments[0]["body"].partition("\n")
    assert marker.startswith("<!-- kcheck-report")
    assert "table" in assert_inert(body).tags


@given(markup, markup)
def test_no_text_changes_the_documents_shape(first, second):
    def blocks(a, b):
        line = plain("x") + plain(a) + bold(plain(b) + plain("y")) + code(f"{a}z", f"{WEB}/{b}") + plain(b)
        inner = [TableBlock([line, line], [[line, line]]), Code([a, b]), Bullets([plain(f"{a}x"), line])]
        return [Heading(3, line), Fold(a, inner), Paragraph(plain(f"{b}x"))]

    def shape(*texts):
        return [tag for tag in assert_inert(fit([Part(blocks(*texts))], WORDS, 1 << 20)).tags if tag != "br"]

    assert shape(first, second) == shape("a", "b")
    assert_no_commands(re.sub(r"\x1b\[[\d;]*m", "", harmless_with_colours(as_text(blocks(first, second), wrap=False))))


@given(st.lists(markup, max_size=6).map("\n".join), st.integers(0, 400))
def test_any_section_is_inert_and_fits_any_room(text, room):
    parts = [Part(parse(text)), Part([Heading(2, plain("end"))], 1)]
    assert assert_inert(fit(parts, WORDS, 1 << 20)).tags[-1] == "h2"
    cut = fit(parts, WORDS, room)
    assert len(cut.encode()) <= room
    assert_inert(cut)


def test_a_long_report_is_cut_to_fit_and_keeps_what_matters(github, report, write):
    logs = [log(*(f"{'x' * n}.cc:{line}:1: error: {'错' * 280}" for line in range(1, 6))) for n in range(1, 61)]
    github.run().attempt(*(job(f"Job {n}", "failure", log=text) for n, text in enumerate(logs)))
    table = "| File | Covered |\n|---|---|\n" + "| `src/kernels/cast.cc` | 61% |\n" * 2500
    folder = write({"s/coverage.md": table, "s/tests.md": "# Tests\nAll 12 passed."}) / "s"
    report("--post", "--section", folder)
    body = github.comments[0]["body"].partition("\n")[2]
    assert_inert(body)
    assert 55_000 < len(body.encode()) < 65_536
    for words in ("60 checks: 60 failed", "`Job 59`", "All 12 passed.", "| File | Covered |", "more.", "cut to fit"):
        assert words in body


@pytest.fixture
def section(github, report, write):
    github.run().attempt(job("Build"))
    return lambda name, content: report("--section", write({name: content}) / name, form="markdown")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_markdown_section_keeps_its_structure(section, encoding):
    text = "# Diff Coverage\r\n## Summary\r\n- **Total**: 9 lines\r\n- a&#46;cc (覆盖 61%)\r\n"
    text += "\r\n|A|B|\r\n|-|-|\r\n|`x\\|y`|1<br>2|"
    expected = "<summary>Diff Coverage</summary>\n\n#### Summary\n\n- <b>Total</b>: 9 lines\n- a.cc (覆盖 61%)\n\n"
    assert expected + "| A | B |\n|---|---|\n| `x\\|y` | 1<br>2 |" in section("c.md", text.encode(encoding))


@pytest.mark.parametrize("form", ["markdown", "json"])
def test_kchecks_own_findings_make_a_section(section, kcheck, write, form):
    write({".github/pull_request_template.md": "### Why\n"})
    found = kcheck("pr-check", "--body", "### Why", "--format", form).out
    assert "| error | `pr-section-empty` | `<body>:1` | `Why` is empty<br>" in section(f"findings.{form}", found)


def test_long_sections_share_the_limit(github, report, write, monkeypatch):
    monkeypatch.setattr(pull_request_sections, "MOST_CHARACTERS", 100)
    text = report("--section", write({"s/a.md": "x" * 500, "s/b.md": "y" * 10}) / "s", form="markdown")
    assert f"{'x' * 90}\n\nThe rest of this file was left out.\n\n### b\n\n{'y' * 10}" in text
    assert "x" * 91 not in text


def test_a_text_file_is_shown_as_it_is(section):
    assert "<summary>kernels</summary>\n\n```diff\n+ Relu\n- Gelu\n```" in section("kernels.diff", "+ Relu\n- Gelu\n")


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("junit.xml", "<testsuite/>", "not Markdown"),
        ("a.md", b"\0\1", "not Markdown"),
        ("a.md", "覆盖率".encode("gbk"), "not UTF-8"),
        ("a.json", '{"a": 1}', "findings"),
    ],
)
def test_an_unfit_section_is_refused_before_any_request(github, kcheck, write, name, content, words):
    done = kcheck("report", "--repo", REPO, "--pr", 7, "--section", write({name: content}) / name)
    assert (done.code, github.calls) == (2, [])
    assert words in done.err


def test_an_unfit_file_in_a_folder_costs_only_itself(github, report, write):
    github.run().attempt(job("A", "failure", log=FULL_DISK), job("B", "failure", log=compile_error()))
    text = report("--section", write({"s/a.md": b"\0", "s/deep/b.md": "Fine."}) / "s", form="text")
    assert "`a.md` was left out: not Markdown" in text
    assert "Fine." in text


def test_both_languages_have_the_same_messages_and_values():
    def fields(lang):
        messages = yaml.safe_load((DATA / "messages" / f"{lang}.yaml").read_bytes())
        return {
            key: {name for _, name, _, _ in Formatter().parse("".join(text))} - {None, "n"}
            for key, text in messages.items()
            if not key.startswith("category.")
        }

    assert fields("zh") == fields("en")
