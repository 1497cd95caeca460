"""Merge queues, push runs and re-runs: what keeps the comment true."""

import json

import pytest

from tests.github.scenes import BROKEN_FETCH, compile_error, failing_tests
from tests.github.server import REPO, job

QUEUE = "gh-readonly-queue/main/pr-7-" + "b" * 40


@pytest.fixture
def event(write, monkeypatch):
    def send(**payload):
        monkeypatch.setenv("GITHUB_EVENT_PATH", str(write({"event.json": json.dumps(payload)}) / "event.json"))
        monkeypatch.setenv("GITHUB_REPOSITORY", REPO)

    return send


@pytest.fixture
def ended(github, kcheck, event):
    """Run the reporter as the end of that run would, and return the comment."""

    def run(run, *args):
        event(workflow_run={"id": run.id})
        done = kcheck("report", "--post", *args)
        assert done.code == 0, done.err
        return github.comments[0]["body"] if github.comments else ""

    return run


def test_a_late_push_run_of_the_same_commit(github, ended):
    first = github.run().attempt(job("Build"))
    push = github.run("Nightly", event="push").attempt(job("Wheels", "in_progress"))
    assert "have not finished" in ended(first)
    push.attempts.clear()
    assert "The checks passed" in ended(push.attempt(job("Wheels")))


def test_a_late_push_run_of_the_base(github, ended):
    broken = job("Build", "failure", log=compile_error("src/core/tensor.cc"))
    base = github.base_run().attempt(job("Build", "in_progress"))
    assert "points to this change" in ended(github.run().attempt(broken))
    base.attempts.clear()
    assert "Wait for a fix on [`main`]" in ended(base.attempt(broken))


@pytest.mark.parametrize("is_current", [True, False])
def test_a_refreshed_comment_keeps_the_sections_of_its_commit(github, ended, write, is_current):
    broken = job("Build", "failure", log=compile_error("src/core/tensor.cc"))
    base = github.base_run().attempt(job("Build", "in_progress"))
    files = {"s/Kernels.md": "Adds `relu_6` for @me.\n\n| A | B |\n|---|---|\n| a_b | 2 |\n", "s/Size.md": "- 3 MB\n"}
    before = ended(github.run().attempt(broken), "--section", write(files) / "s")
    sections = before[before.rindex("<details>") :]
    assert "relu_6" in sections and "3 MB" in sections
    if not is_current:
        github.comments[0]["body"] = before.replace("commit `", "commit `0")
    base.attempts.clear()
    after = ended(base.attempt(broken))
    assert "Wait for a fix" in after and after.endswith(sections) == is_current


@pytest.mark.parametrize(
    "files",
    [
        {"s/Kernels.md": "Adds `relu_6`."},
        {"s/Details.md": "Adds `relu_6`."},
        {"s/a.md": "# A_b & <c> @me\nAdds `relu_6`.\n## CPU\nOne"},
        {"s/a.md": "# CPU\nAdds `relu_6`.\n# GPU\nNone"},
        {"s/a.md": "Adds `relu_6`.\n```\n<!-- kcheck-sections -->\n```"},
        {"s/relu_6.md": "<?xml?>", "s/size.md": "3 MB"},
    ],
)
def test_a_refreshed_comment_keeps_a_section_that_shows_no_heading(github, ended, write, files):
    broken = job("Build", "failure", log=compile_error("src/core/tensor.cc"))
    base = github.base_run().attempt(job("Build", "in_progress"))
    before = ended(github.run().attempt(broken), "--section", write(files) / "s")
    sections = before[before.rindex("<details>") :]
    assert "relu" in sections
    base.attempts.clear()
    after = ended(base.attempt(broken))
    assert "Wait for a fix" in after and after.endswith(sections)


def test_a_refreshed_comment_keeps_sections_that_have_no_mark(github, ended, write):
    broken = job("Build", "failure", log=compile_error("src/core/tensor.cc"))
    base = github.base_run().attempt(job("Build", "in_progress"))
    before = ended(github.run().attempt(broken), "--section", write({"s/a.md": "One", "s/b.md": "Two"}) / "s")
    github.comments[0]["body"] = before.replace("<!-- kcheck-sections -->\n", "")
    base.attempts.clear()
    after = ended(base.attempt(broken))
    assert "Wait for a fix" in after and after.endswith(before[before.rindex("<details>") :])


def test_a_failure_in_the_merge_queue_is_posted_and_a_pass_is_not(github, ended):
    queued = {"sha": "c" * 40, "event": "merge_group", "branch": QUEUE, "owner": "example"}
    assert ended(github.run("Docs", **queued).attempt(job("Docs"))) == ""
    comment = ended(github.run(**queued).attempt(job("Build", "failure", log=BROKEN_FETCH)), "--rerun")
    assert ("1 failed · in the merge queue, as `ccccccc`" in comment, github.reruns) == (True, [])


@pytest.mark.parametrize(("body", "code"), [("### Why\nIt is quicker.", 0), ("### Why", 1)])
def test_pr_check_in_the_merge_queue(github, kcheck, event, write, body, code):
    write({"pull_request_template.md": "### Why\n"})
    github.body = body
    event(merge_group={"head_ref": f"refs/heads/{QUEUE}"})
    assert kcheck("pr-check").code == code


def test_the_reporter_waits_for_its_own_rerun(github, ended, slept):
    run = github.run().attempt(job("Build", "failure", log=BROKEN_FETCH))
    seen = []

    def finish_on_the_third_look(call):
        if slept.count(120) == 3 and not seen:
            seen.append(github.comments[0]["body"])
            run.attempts.pop()
            run.attempt(job("Build"))

    github.before = finish_on_the_third_look
    assert "The checks passed" in ended(run, "--rerun", "--wait", 60)
    assert f"Wait for the result of [attempt 2]({run.json()['html_url']}/attempts/2)" in seen[0]
    assert slept.count(120) == 3


@pytest.mark.parametrize(("args", "seconds"), [(["--rerun"], 300), ([], 0)])
def test_the_wait_has_an_end(github, ended, slept, args, seconds):
    ended(github.run().attempt(job("Build", "failure", log=BROKEN_FETCH)), "--wait", 5, *args)
    assert sum(wait for wait in slept if wait > 1) == seconds


REFUSED = (
    "The job was not started because recent account payments have failed or your spending limit needs to be increased."
)


@pytest.mark.parametrize("how", [{"log": 404, "annotations": [REFUSED]}, {"log": f"##[error]{REFUSED}"}])
def test_a_billing_refusal_is_not_rerun(github, report, how):
    github.files = [".github/workflows/ci.yml"]
    github.run().attempt(job("Build", "failure", None, **how))
    assert "check its billing" in report("--rerun", form="markdown")
    assert (report()["verdict"], github.reruns) == ("elsewhere", [])


def test_nothing_is_rerun_unless_every_changed_file_is_known(github, report):
    github.changed_files = 4000
    github.run().attempt(job("Build", "failure", log=BROKEN_FETCH))
    assert ("Nothing was re-run" in report("--rerun", form="text"), github.reruns) == (True, [])


def test_a_base_with_no_run_is_named(github, report):
    github.run().attempt(job("Build", "failure", log=compile_error()))
    assert "no finished run of `CI` to compare with" in report(form="text")


def test_a_new_crash_in_a_log_that_is_not_kchecks(github, report):
    old = failing_tests("Cast.Old")
    crash = "[ RUN      ] Cast.New\n./run.sh: line 3: 41 Segmentation fault (core dumped) ./build/tests\n##[error]"
    github.base_run().attempt(job("A", "failure", log=old), job("B", "failure", log=old))
    github.run().attempt(job("A", "failure", log=old), job("B", "failure", log=old.replace("##[error]", crash)))
    assert "B" in [job["name"] for each in report()["failures"] if each["fault"] == "change" for job in each["jobs"]]
    assert "Segmentation fault" in report(form="markdown").partition("<details>")[0]
