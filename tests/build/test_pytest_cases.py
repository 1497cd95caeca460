"""Real pytest, case by case. KCHECK_OLD_PYTEST names a Python with pytest 7 and its plugins, and no kcheck."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time

import junitparser
import pytest

from ci_tools.build.runners.pytest import is_command

OLD_PYTHON = os.environ.get("KCHECK_OLD_PYTEST")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs sh, or signals")

# Writes down each case that runs.
CONFTEST = """
def pytest_runtest_call(item):
    with open(item.config.rootpath / "ran.txt", "a", encoding="utf-8") as file:
        file.write(item.name + "\\n")
"""
FLAKY = "def test_flaky():\n    seen = os.path.exists('seen'); open('seen', 'w').close(); assert seen\n"


class Project:
    def __init__(self, root, kcheck, python):
        self.root = root
        self.kcheck = kcheck
        self.pytest = [python, "-m", "pytest", "-q"]

    def make(self, code, *arguments, entries=(), run=None, step=None, **build):
        (self.root / "test_x.py").write_text(f"import os, sys, time, pytest\n{code}", encoding="utf-8")
        (self.root / "conftest.py").write_text(CONFTEST)
        (self.root / "pytest.ini").write_text("[pytest]\n")
        step = {"name": "py", "run": run or [*self.pytest, *arguments], **(step or {})}
        skips = [{"reason": "r", **({"test": entry} if isinstance(entry, str) else entry)} for entry in entries]
        (self.root / "skips.yaml").write_text(json.dumps({"version": 1, "skips": skips}))
        config = {"build": {"test": {"ctest": False, "steps": [step]}, **build}, "skips": {"k": {"path": "skips.yaml"}}}
        (self.root / "kcheck.yaml").write_text(json.dumps(config))

    def test(self, *options):
        """The exit code, and each case's status by its name in the file."""
        self.done = self.kcheck("test", "--format", "json", *options)
        self.cases = {test["name"].removeprefix("test_x.py::"): test for test in self.done.json["tests"]}
        return self.done.code, {name: test["status"] for name, test in self.cases.items()}

    def ran(self):
        file = self.root / "ran.txt"
        names = file.read_text(encoding="utf-8").splitlines() if file.exists() else []
        file.unlink(missing_ok=True)
        return names


@pytest.fixture
def project(tmp_path, monkeypatch, kcheck):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path, kcheck, OLD_PYTHON or sys.executable)


@pytest.fixture(params=["current", "old"])
def either(project, request, monkeypatch):
    """Also with the pytest that runs these tests, whose other plugins would only make it slow."""
    if request.param == "current":
        project.pytest[0] = sys.executable
        monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    elif not OLD_PYTHON:
        pytest.skip("needs KCHECK_OLD_PYTEST")
    return project


def test_a_skip_leaves_out_just_what_it_names(either):
    code = """
def test_conv(): assert 0
def test_conv_transpose(): pass
def test_slow(): assert 0
@pytest.mark.parametrize("x", ["a b", "a::b", "[*]", "-k", "a"])
def test_odd(x): assert x == "a"
class TestA:
    def test_one(self): assert 0
    def test_two(self): pass
class TestAB:
    def test_one(self): pass
"""
    odd = ["test_odd[a b]", "test_x.py::test_odd[a::b]", "test_odd[[*]]", {"pattern": r"odd\[-"}]
    entries = ["test_conv", "TestA::test_one", "Other.Runner", *odd]
    either.make(code, "-k", "not slow", "${pytest_skips}", entries=entries)
    assert either.test()[0] == 0
    assert either.ran() == ["test_conv_transpose", "test_odd[a]", "test_two", "test_one"]
    assert either.done.json["stats"]["skipped"] == 6
    assert [each["entry"] for each in either.done.json["unmatched"]] == ["Other.Runner"]
    assert "is on 1 list" in either.kcheck("skips", "why", "test_x.py::test_conv[3]").out
    assert "is on no skip list" in either.kcheck("skips", "why", "test_x.py::test_conv_transpose").out


def test_every_outcome_and_a_retry_of_just_the_failed(either):
    code = f"""{FLAKY}
def test_good(): pass
def test_bad():
    assert 1 + 1 == 3
@pytest.mark.xfail
def test_expected(): assert 0
def test_skips(): pytest.skip("no GPU")
@pytest.fixture
def late():
    yield
    raise OSError
def test_teardown(late): pass
"""
    either.make(code)
    failed, skipped = dict.fromkeys(["test_bad", "test_teardown"], "failed"), ["test_expected", "test_skips"]
    others = {"test_flaky": "flaky", "test_good": "passed", **dict.fromkeys(skipped, "skipped")}
    assert either.test("--retries", "1", "--junit", "j.xml") == (1, failed | others)
    assert either.ran()[6:] == ["test_flaky", "test_bad", "test_teardown"]
    bad = either.cases["test_bad"]
    assert bad["assertion"] == {"path": "test_x.py", "line": 7, "message": "assert (1 + 1) == 3"}
    assert either.cases["test_skips"]["detail"] == "no GPU"
    [results] = junitparser.JUnitXml.fromfile("j.xml")
    assert (results.tests, results.failures, results.skipped) == (6, 2, 2)
    assert either.test(*bad["reproduce"][2:], "--retries", "0") == (1, {"test_bad": "failed"})


@pytest.mark.parametrize("xdist", [[], ["-n", "1"]])
def test_a_crash_is_pinned_and_the_rest_runs(project, xdist):
    code = "def test_a(): pass\ndef test_exit(): os._exit(0)\n"
    code += "def test_abort(): os.write(2, b'Check failed: rank'); os.abort()\ndef test_z(): pass\ndef test_off(): 1/0"
    project.make(code, *xdist, entries=["test_off"])
    statuses = {"test_a": "passed", "test_exit": "failed", "test_abort": "failed", "test_z": "passed"}
    assert project.test("--retries", "0", "--junit", "j.xml") == (1, statuses | {"test_off": "skipped"})
    assert sorted(project.ran()) == sorted(statuses)
    assert project.cases["test_exit"]["kind"] == "crash"
    assert "Check failed: rank" in (project.root / "j.xml").read_text(encoding="utf-8")


def test_a_sanitizer_report_that_pytest_captured_is_never_flaky(either):
    report = "b'==1==ERROR: AddressSanitizer: heap-use-after-free'"
    either.make(
        f"def test_a():\n    if not os.path.exists('seen'): open('seen', 'w'); os.write(2, {report}); os._exit(1)"
    )
    assert either.test() == (1, {"test_a": "failed"})
    assert either.cases["test_a"]["kind"] == "sanitizer"


def test_what_a_flaky_case_kept_from_running_runs_after_it(project):
    project.make(f"{FLAKY}def test_later(): assert 0", "-x")
    assert project.test("--retries", "1") == (1, {"test_flaky": "flaky", "test_later": "failed"})


def test_fail_on_flaky(project):
    project.make(FLAKY)
    assert project.test("--fail-on-flaky") == (1, {"test_flaky": "flaky"})


def test_a_file_that_cannot_be_collected_fails_unless_it_is_skipped(either):
    (either.root / "test_broken.py").write_text("import no_such_module")
    either.make("def test_a(): pass")
    code, statuses = either.test()
    assert (code, statuses["test_broken.py"]) == (1, "failed")
    either.make("def test_a(): pass", entries=["test_broken.py"])
    assert either.test() == (0, {"test_a": "passed", "test_broken.py": "skipped"})


def test_a_failure_after_the_last_case(project):
    project.make("import atexit\natexit.register(os._exit, 23)\ndef test_a(): pass")
    assert project.test("--retries", "0") == (1, {"test_a": "passed", "py": "failed"})


def test_nothing_is_no_pass_but_an_empty_shard_is(project):
    project.make("def test_a(): pass", "-k", "renamed")
    assert project.test() == (3, {})
    assert project.test("--shard", "2/2") == (3, {})
    project.make("def test_a(): pass", entries=["test_a"])
    assert project.test() == (3, {"test_a": "skipped"})
    project.make("@pytest.mark.skip\ndef test_a(): pass\ndef test_b(): pass")
    shards = [project.test("--shard", f"{number}/3", "--durations", "none-yet") for number in (1, 2, 3)]
    assert shards == [(0, {"test_b": "passed"}), (0, {"test_a": "skipped"}), (0, {})]


def test_shards_follow_the_durations_of_cases(project):
    project.make("@pytest.mark.parametrize('n', range(4))\ndef test_n(n): time.sleep(0.3 * (n == 2))")
    project.test("--junit", "old/j.xml")
    shards = [list(project.test("--shard", shard, "--durations", "old")[1]) for shard in ("1/2", "2/2")]
    assert shards == [["test_n[2]"], ["test_n[0]", "test_n[1]", "test_n[3]"]]


def test_a_pytest_that_a_case_starts_is_left_alone(project):
    (project.root / "inner.py").write_text("def test_off(): assert 0")
    code = "import subprocess\ndef test_a(): assert subprocess.call([sys.executable, '-m', 'pytest', 'inner.py']) == 1"
    project.make(code, entries=["test_off"])
    assert project.test() == (0, {"test_a": "passed"})


def test_quarantine_and_probe(project):
    entries = [{"test": "test_shaky", "quarantine": True}, "test_fixed", "test_broken"]
    code = "def test_shaky(): assert 0\ndef test_fixed(): pass\ndef test_broken(): assert 0\ndef test_z(): pass"
    project.make(code, "-x", entries=entries)
    statuses = {"test_shaky": "quarantined", "test_z": "passed", "test_fixed": "skipped", "test_broken": "skipped"}
    assert project.test("--junit", "j.xml") == (0, statuses)
    assert junitparser.JUnitXml.fromfile("j.xml").failures == 0
    project.ran()
    probed = project.kcheck("skips", "probe", "--runs", "2", "--format", "json").json
    assert [entry["entry"] for entry in probed["removable"]] == ["test_fixed"]
    assert project.ran() == ["test_fixed", "test_broken", "test_fixed"]


@posix_only
def test_inside_ctest_and_a_script_with_its_own_python_path(project, need):
    need("ctest")
    project.make(f"import helper\n{FLAKY}def test_off(): assert 0\ndef test_a(): pass", entries=["test_off"], test={})
    for folder in ("lib", "build"):
        (project.root / folder).mkdir()
    (project.root / "lib/helper.py").touch()
    (project.root / "run.sh").write_text(f"set -e\n{shlex.join(project.pytest)}\n")
    properties = f'WORKING_DIRECTORY "{project.root}" ENVIRONMENT "PYTHONPATH=lib"'
    (project.root / "build/CTestTestfile.cmake").write_text(
        f"add_test(suite sh run.sh)\nset_tests_properties(suite PROPERTIES {properties})"
    )
    assert project.test() == (0, {"test_flaky": "flaky", "test_a": "passed", "test_off": "skipped"})
    assert project.ran() == ["test_flaky", "test_a", "test_flaky"]
    assert project.cases["test_a"]["program"] == "suite"


@posix_only
def test_a_script_that_drops_the_plugin_still_runs_and_is_named(project):
    (project.root / "run.sh").write_text(f"PYTHONPATH=lib {shlex.join(project.pytest[:-1])}\n")
    project.make("def test_a(): pass", entries=["test_a"], run=["sh", "run.sh"])
    assert project.test() == (0, {})
    assert "without kcheck's plugin" in project.done.json["remarks"][0]


@posix_only
def test_a_cancelled_run_keeps_what_it_knows(project):
    project.make("def test_a(): pass\ndef test_hangs(): open('hangs', 'w'); time.sleep(600)\ndef test_z(): pass")
    command = [sys.executable, "-m", "ci_tools", "test", "--format", "json", "--junit", "j.xml"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None and not (project.root / "hangs").exists():
            time.sleep(0.05)
        run.send_signal(signal.SIGTERM)
        tests = json.load(run.stdout)["tests"]
    assert [test["detail"] for test in tests] == ["", "Interrupted", "was not run"]
    assert (run.returncode, junitparser.JUnitXml.fromfile("j.xml").failures) == (130, 1)


def test_a_broken_file_in_quarantine_or_in_a_probe_hides_no_other_case(either):
    (either.root / "test_broken.py").write_text("import no_such_module")
    quarantine = [{"test": "test_broken.py", "quarantine": True}]
    either.make("def test_a(): pass", entries=quarantine)
    assert either.test() == (0, {"test_a": "passed", "test_broken.py": "quarantined"})
    either.make("def test_a(): pass", "-x", entries=quarantine)
    assert either.test()[0] == 1
    either.make("def test_a(): pass", entries=["test_broken.py", "test_a"])
    probed = either.kcheck("skips", "probe", "--runs", "1", "--format", "json").json["tests"]
    assert [test["status"] for test in probed] == ["fails", "passes"]


@posix_only
def test_a_script_may_choose_to_pass_but_not_to_hide_a_crash(project):
    run = ["sh", "-c", f"{shlex.join(project.pytest)} || true"]
    project.make("def test_a(): assert 0", run=run)
    assert project.test() == (0, {})
    assert "though `test_x.py::test_a` failed" in project.done.json["remarks"][0]
    project.make("def test_a(): os._exit(1)\ndef test_b(): assert 0\ndef test_c(): pass", run=run)
    assert project.test("--retries", "0") == (1, {"test_a": "failed", "test_b": "failed", "test_c": "passed"})


def test_a_wrong_command_is_the_failure_of_the_step(project):
    project.make("", "no_such_file.py", entries=["test_a"])
    assert project.test() == (1, {})
    assert (project.done.json["steps"][0]["code"], project.done.json["remarks"]) == (4, [])


@posix_only
@pytest.mark.parametrize(("failing_call", "order"), [(1, "{device}\n{flaky}"), (2, "{flaky}\n{device}")])
def test_a_retry_hides_no_case_from_a_script_s_second_pytest(project, failing_call, order):
    device = "def test_device(): assert os.environ['DEVICE'] == 'cpu'"
    flaky = f"def test_flaky(): open('calls', 'a').write('x'); assert os.path.getsize('calls') != {failing_call}"
    line = shlex.join([*project.pytest, "-x"])
    project.make(order.format(device=device, flaky=flaky), run=["sh", "-ec", f"DEVICE=cpu {line}; DEVICE=gpu {line}"])
    code, statuses = project.test("--retries", "1")
    assert (code, statuses["test_device"]) == (1, "failed")


def test_a_retry_must_also_print_what_is_expected(project):
    project.make(f"{FLAKY}def test_a(): pass", step={"expect": "3 passed"})
    assert project.test() == (1, {"test_flaky": "flaky", "test_a": "passed", "py": "failed"})
    (project.root / "seen").unlink()
    project.make(f"{FLAKY}def test_a(): pass", step={"expect": "2 passed"})
    assert project.test() == (0, {"test_flaky": "flaky", "test_a": "passed"})


def test_an_exit_code_of_another_cause_is_not_lost_behind_a_flaky_case(project):
    project.make(f"import atexit\n{FLAKY}def test_a(): atexit.register(os._exit, 23)")
    assert project.test("--retries", "1") == (1, {"test_flaky": "flaky", "test_a": "passed", "py": "failed"})


@pytest.mark.parametrize(
    ("conftest", "code"),
    [
        ("os._exit(0)", 3),
        ("def pytest_sessionstart(): pytest.exit('no GPU', returncode=0)", 3),
        ("def pytest_runtest_protocol(item):\n  if item.name == 'test_b': pytest.exit('enough', returncode=0)", 1),
    ],
)
def test_a_pytest_that_ends_early_with_0_does_not_pass(project, conftest, code):
    project.make("def test_a(): pass\ndef test_b(): assert 0")
    (project.root / "conftest.py").write_text(f"import os, pytest\n{conftest}")
    assert project.test("--retries", "0")[0] == code


def test_a_step_that_only_collects_is_an_ordinary_step(project):
    project.make("def test_a(): pass", "--collect-only", "${pytest_skips}")
    assert project.test() == (0, {})


@pytest.mark.parametrize("option", ["-I", "-Es"])
def test_a_python_that_ignores_its_variables(either, option):
    either.pytest.insert(1, option)
    either.make("def test_a(): pass\ndef test_off(): assert 0", "${pytest_skips}", entries=["test_off"])
    assert either.test() == (0, {"test_a": "passed", "test_off": "skipped"})


@pytest.mark.skipif(not OLD_PYTHON, reason="needs KCHECK_OLD_PYTEST")
def test_a_case_that_pytest_itself_ran_again_is_flaky(project):
    project.make(f"{FLAKY}def test_bad(): assert 0", "--reruns", "1")
    assert project.test("--retries", "0") == (1, {"test_flaky": "flaky", "test_bad": "failed"})


def test_shards_agree_on_parameters_that_come_from_a_set(project, monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    code = "@pytest.mark.parametrize('x', list({(str(n),) for n in range(20)}))\n"
    project.make(code + "def test_x(x): open('values', 'a').write(x[0] + ' ')")
    assert [project.test("--shard", shard)[0] for shard in ("1/2", "2/2")] == [0, 0]
    assert sorted(map(int, (project.root / "values").read_text().split())) == list(range(20))


@posix_only
def test_a_step_s_own_retries_hold_until_its_runner_starts(project, monkeypatch):
    monkeypatch.setattr("ci_tools.build.steps._FIRST_PAUSE", 0)
    fetch = "[ -e once ] || { touch once; echo 'curl: (56) Recv failure: Connection reset by peer'; exit 56; }"
    project.make("def test_a(): pass", run=["sh", "-c", f"{fetch}\n{shlex.join(project.pytest)}"], step={"retries": 1})
    assert project.test() == (0, {"test_a": "passed"})


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("pytest -x", True),
        ("python -m pytest", True),
        ("uv run --python=3.12 pytest", True),
        ("DEVICE=cpu pytest", True),
        ("/usr/bin/env -u HOME A=1 B=2 pytest", True),
        ("cmake -E env --unset=HOME A=1 pytest", True),
        ("make pytest", False),
        ("make DEVICE=cpu pytest", False),
        ("make run DEVICE=cpu pytest", False),
        ("make --jobs=2 pytest", False),
        ("env A=1 make DEVICE=cpu pytest", False),
    ],
)
def test_whether_pytest_is_the_program(line, expected):
    assert is_command(line.split()) == expected
