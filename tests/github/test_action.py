"""The action's shell steps, run as a runner would run them, and the command lines in the workflows."""

import glob
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import click
import pytest
import yaml

from ci_tools.cli import kcheck as group
from tests.github.scenes import BAD, compile_error, incident
from tests.github.server import REPO, TOKEN, job

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_bytes())
WORKFLOWS = sorted([*ROOT.glob("configs/workflows/*.yml"), *ROOT.glob(".github/workflows/*.yml")])
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
needs_index = pytest.mark.skipif(
    not os.environ.get("KCHECK_REQUIRE_TOOLS"), reason="installs from the package index; .ci/run does it"
)


@pytest.fixture
def step(tmp_path, need):
    """Run one of the action's steps, with its `${{ }}` filled in from `inputs`, `python` and the host's `temp`."""
    if sys.platform == "win32":
        pytest.skip("the bash on PATH may be WSL's; the `action` job of CI runs these steps on Windows")
    need("bash")

    def run(name, python=None, temp="/home/runner/work/_temp", **inputs):
        found = STEPS[name]
        assert "${{" not in found["run"]
        python = python or (uninstalled(tmp_path) if name == "run" else sys._base_executable)
        values = {f"inputs.{key}": inputs.get(key, TOKEN if key == "token" else "") for key in ACTION["inputs"]}
        values |= {"steps.python.outputs.python-path": python, "steps.install.outputs.python": python}
        values |= {"runner.temp": temp}
        env = {name: value for name, value in os.environ.items() if name != "GITHUB_TOKEN"}
        for key, text in found.get("env", {}).items():
            env[key] = re.sub(r"\$\{\{ (.*?) }}", lambda m: str(values[m[1]]), text)
        env |= {name: str(tmp_path / name) for name in ("GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
        env |= {"RUNNER_TEMP": str(tmp_path / "runner temp"), "GITHUB_ACTION_PATH": str(ROOT)}
        env |= {"RUNNER_OS": "Linux" if sys.platform == "linux" else "macOS"}
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", found["run"]]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, encoding="utf-8")

    return run


def uninstalled(folder):
    """A Python like the one that the install step makes, from this one's packages and with no download."""
    venv.create(folder / "venv", symlinks=True)
    (packages,) = (folder / "venv").glob("lib/*/site-packages")
    own = [ROOT, ROOT / "action" / "src", *(path for path in sys.path if "-packages" in path)]
    (packages / "kcheck.pth").write_text("\n".join(map(str, own)))
    return folder / "venv" / "bin" / "python"


def installed(folder):
    """The `kcheck` and the Python that the install step announced."""
    (path,) = (folder / "GITHUB_PATH").read_text().splitlines()
    assert os.listdir(path) == ["kcheck"]
    return shutil.which("kcheck", path=path), (folder / "GITHUB_OUTPUT").read_text().splitlines()[-1].partition("=")[2]


@needs_index
def test_installs_only_kcheck_on_the_path_and_an_extra_on_first_use(step, write, tmp_path, monkeypatch):
    write({"pip.py": "raise SystemExit('the checkout was imported')", "venv.py": "raise SystemExit('so was this')"})
    for _ in range(2):
        done = step("install")
        assert done.returncode == 0, done.stderr
    assert (tmp_path / "GITHUB_OUTPUT").read_text().count("is-new=true") == 1
    kcheck, python = installed(tmp_path)
    assert step("run", python, args="--version").stdout.startswith("kcheck")
    version = subprocess.check_output([python, "-c", "import requests; print(requests.__version__)"], text=True)
    assert f"\nrequests=={version.strip()} " in (ROOT / "requirements.lock").read_text()

    monkeypatch.delenv("KCHECK_CACHE_DIR")
    subprocess.run([kcheck, "validate", ROOT / "examples" / "mini-runtime"], check=True, capture_output=True)
    cache = STEPS["cache"]["with"]["path"].replace("${{ runner.temp }}", str(tmp_path / "runner temp"))
    assert glob.glob(cache)

    assert subprocess.run([python, "-c", "import lief"], capture_output=True).returncode == 1
    done = subprocess.run([kcheck, "dll", write({"a.dll": "text"}) / "a.dll"], capture_output=True, text=True)
    assert ("not a Windows binary" in done.stderr, done.stdout) == (True, "")


@needs_index
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this fault")
def test_a_python_that_does_not_find_its_library(step, write, tmp_path, need):
    """As setup-python's on a self-hosted runner. A build must not inherit the path that makes it start."""
    need("g++")
    main = f"""
        #include <unistd.h>
        int own();
        int main(int, char** args) {{ return own() + execv("{sys._base_executable}", args); }}
    """
    tool = write({"lib/own.cc": "int own() { return 0; }", "bin/main.cc": main}, tmp_path / "tool")
    subprocess.run(["g++", "-shared", "-fPIC", "lib/own.cc", "-o", "lib/libown.so"], cwd=tool, check=True)
    subprocess.run(["g++", "bin/main.cc", "-Llib", "-lown", "-o", "bin/python"], cwd=tool, check=True)
    assert subprocess.run([tool / "bin" / "python", "-V"], capture_output=True).returncode == 127
    done = step("install", tool / "bin" / "python")
    assert done.returncode == 0, done.stderr
    write({"kcheck.yaml": json.dumps({"build": {"steps": [{"name": "look", "run": ["env"]}]}})})
    done = subprocess.run([installed(tmp_path)[0], "build"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, str(tool) in done.stderr, "PATH=" in done.stderr) == (0, False, True)


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="gives a folder to another user")
def test_a_container_jobs_workspace_is_trusted(step, write, git, tmp_path, monkeypatch):
    workspace = write({"a.cc": "int a;"}, tmp_path / "workspace")
    for command in (["init"], ["add", "."], ["commit", "-m", "One"]):
        git(workspace, *command)
    subprocess.run(["chown", "-R", "1001", workspace], check=True)
    write({"runner temp/kcheck/bin/kcheck": ""})  # so that nothing is installed
    monkeypatch.setenv("GITHUB_WORKSPACE", str(workspace))
    assert step("run", args="validate workspace --since HEAD").returncode == 2
    assert [step("install").returncode for _ in range(2)] == [0, 0]
    assert step("run", tmp_path / "venv/bin/python", args="validate workspace --since HEAD").returncode == 0
    assert git(tmp_path, "config", "--global", "--get-all", "safe.directory") == str(workspace)


def test_the_hosts_temporary_folder_is_translated(step, write):
    write({"runner temp/title.txt": "Fuse two casts", "pull_request_template.md": "### Why"})
    done = step("run", temp="/host/_temp", args='pr-check --title-file "/host/_temp/title.txt"')
    assert done.returncode == 0, done.stderr


def test_only_a_push_can_save_the_cache():
    caching = [step for step in STEPS.values() if step.get("uses", "").startswith("actions/cache")]
    (saving,) = (step for step in caching if not step["uses"].startswith("actions/cache/restore@"))
    assert saving["if"].endswith("&& github.event_name == 'push'")
    assert "||" not in saving["if"]
    assert len({(step["with"]["path"], step["with"]["restore-keys"]) for step in caching}) == 1


def test_a_push_reads_the_build_ahead_only_for_a_cache_that_is_saved(step, write, git, tmp_path, monkeypatch):
    monkeypatch.delenv("KCHECK_CACHE_DIR")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_EVENT_NAME", "push")
    git(write({"CMakeLists.txt": "add_library(a a.cc)", "a.cc": "int a;"}, tmp_path / "project"), "init")
    home = tmp_path / "runner temp" / "kcheck"
    python = uninstalled(home)

    def size_of_a_new_cache():
        done = step("run", python, args="validate project --select windows")
        assert done.returncode == 0, done.stderr
        size = sum(file.stat().st_size for file in (home / "cache").iterdir())
        shutil.rmtree(home / "cache")
        return size

    saved = size_of_a_new_cache()
    assert STEPS["unsaved"]["if"].startswith("inputs.cache == 'false' &&")
    assert step("unsaved").returncode == 0
    assert 0 < size_of_a_new_cache() < saved - 100  # the model of the build is larger than that


def test_the_reporter_replays_the_incident(github, step, write, tmp_path, monkeypatch):
    event = json.dumps({"workflow_run": {"id": incident(github).id}})
    write(
        {"event.json": event, "my sections/Tests.md": "All 12 passed.", "ci_tools/__init__.py": "raise SystemExit(9)"}
    )
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(tmp_path / "event.json"))
    monkeypatch.setenv("GITHUB_REPOSITORY", REPO)
    done = step("run", args="report --post\n  --source-job 'Clone / *' --section \"my sections\"\n")
    assert done.returncode == 0, done.stderr
    for text in (done.stdout, github.comments[0]["body"], (tmp_path / "GITHUB_STEP_SUMMARY").read_text("utf-8")):
        assert all(words in text for words in ("49 required checks: 5 failed", BAD, "All 12 passed."))
        assert TOKEN not in text


def test_no_shell_reads_the_arguments_and_the_exit_code_is_kchecks(step, write):
    write({"pull_request_template.md": "### Category\n<!-- One of [ A | B ] -->"})
    done = step("run", args=r"pr-check --title '$(echo x) `echo y` C:\temp #1; *' --fail-on warning")
    assert done.returncode == 1
    assert r"[TAG] $(echo x) `echo y` C:\temp #1; *" in done.stdout


def test_an_open_quote_is_named(step):
    done = step("run", args="validate 'src")
    assert (done.returncode, done.stderr) == (2, "error: the input args: No closing quotation\n")


def test_a_build_does_not_get_the_token(step, write):
    script = "import os; open('seen.txt', 'w').write(repr(os.environ))"
    write({"kcheck.yaml": json.dumps({"build": {"steps": [{"name": "look", "run": [sys.executable, "-c", script]}]}})})
    done = step("run", args="build")
    assert done.returncode == 0, done.stderr
    assert TOKEN not in (write({}) / "seen.txt").read_text()


def command_lines(workflow):
    for definition in yaml.safe_load(workflow.read_bytes())["jobs"].values():
        for each in definition["steps"]:
            if re.match(r"\./$|[\w-]+/kcheck@", each.get("uses", "")):
                assert set(each.get("with", {})) <= set(ACTION["inputs"])
                yield from filter(None, [each.get("with", {}).get("args")])
            yield from re.findall(r"(?m)^kcheck (.*?)(?: \|\| true)?$", each.get("run", ""))


@pytest.mark.parametrize("workflow", WORKFLOWS, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_every_command_line_parses(workflow, write, monkeypatch):
    files = ("temp/source.tar.gz", "temp/sections/a.md", "source/a", "build/a", "examples/mini-runtime/a")
    monkeypatch.chdir(write(dict.fromkeys(files, "")))
    lines = list(command_lines(workflow))
    assert lines
    for line in lines:
        line = re.sub(r"\$SHARDS?", "1", re.sub(r"\$RUNNER_TEMP|\$\{\{ runner\.temp }}", "temp", line))
        line = line.replace("${{ env.BASE }}", "HEAD^")
        command, args = group, shlex.split(line)
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), args.pop(0))
        command.make_context("kcheck", args).close()


@pytest.mark.parametrize("folder", ["configs/workflows", ".github/workflows"])
def test_the_reporter_listens_to_every_workflow_beside_it(folder):
    workflows = {path.stem: yaml.safe_load(path.read_bytes()) for path in (ROOT / folder).glob("*.yml")}
    triggers = workflows.pop("report")[True]  # YAML 1.1 reads `on` as true
    assert set(triggers["workflow_run"]["workflows"]) == {workflow["name"] for workflow in workflows.values()}


def test_the_shipped_reporter_needs_no_other_workflow(github, kcheck, write, monkeypatch):
    run = github.run("Validate").attempt(job("Validate", "failure", log=compile_error()))
    folder = write({"event.json": json.dumps({"workflow_run": {"id": run.id}})})
    (folder / "sections").mkdir()
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(folder / "event.json"))
    monkeypatch.setenv("GITHUB_REPOSITORY", REPO)
    (line,) = command_lines(ROOT / "configs" / "workflows" / "report.yml")
    done = kcheck(*shlex.split(line.replace("${{ runner.temp }}", ".")), "--format", "json")
    assert ([note["kind"] for note in done.json["notes"]], len(github.comments)) == (["no-base-run"], 1)


@pytest.mark.parametrize("name", ["validate", "windows", "sharded", "pr-check"])
def test_workflows_run_in_a_merge_queue_and_on_the_base_branch(name):
    triggers = yaml.safe_load((ROOT / "configs" / "workflows" / f"{name}.yml").read_bytes())[True]
    assert set(triggers) == {"pull_request", "merge_group", *["push"] * (name != "pr-check")}
