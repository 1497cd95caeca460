"""After any edit, a warm run equals a cold one."""

import os
import random
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import ci_tools
from ci_tools.source import search, tree, versions

CONFIG = 'registries: {k: {table: KernelEntry, entry: "{$NAME, $KEY}", definition: DEFINE_KERNEL($KEY), optional: yes}}'
VERSIONS = {
    "kcheck.yaml": [CONFIG, CONFIG + "\nignore: [kernel-unlisted]"],
    "a/macros.h": [None, "#define K(n) DEFINE_KERNEL(n)", "#define K(n) DEFINE_KERNEL(n##2)", "#define K(n)", "// K"],
    "b/macros.h": [None, "#define K(n) DEFINE_KERNEL(g##n)", "#define GPU\n#define L(n) K(n)"],
    "all.h": [None, '#include "a/macros.h"', '#include "b/macros.h"', '#include "a/macros.h"\n#include "b/macros.h"'],
    "one.cc": ['#include "all.h"\nK(relu) {}', '#include "all.h"\n\nL(elu) {}', "DEFINE_KERNEL(relu) {}", "int a;"],
    "two.cc": [None, '#include "all.h"\n#ifdef GPU\nDEFINE_KERNEL(gelu) {}\n#endif', "DEFINE_KERNEL(relu) {}"],
    "rows.inc": [None, '{"gelu", gelu},', "{},"],
    "table.cc": [
        'KernelEntry all[] = {{"relu", relu}, {}};',
        'KernelEntry all[] = {{"relu", relu},\n#include "rows.inc"\n};',
        'KernelEntry all[] = {{"relu", relu}, {"gelu", gelu}};  // kcheck: ignore[table-sentinel] x',
    ],
}
FIRST = {name: next(text for text in texts if text) for name, texts in VERSIONS.items()}


@pytest.mark.parametrize("seed", range(3))
def test_random_edits(kcheck, write, monkeypatch, seed):
    monkeypatch.setattr(time, "time_ns", lambda: 0)  # every file counts as settled, so that the cache is trusted
    root, chance, results = write(FIRST), random.Random(seed), set()
    for step in range(50):
        for name in chance.sample(sorted(VERSIONS), chance.choice([0, 1, 1, 1, 2])):
            (root / name).unlink(missing_ok=True)
            if text := chance.choice(VERSIONS[name]):
                write({name: text})
                os.utime(root / name, (10**6 + step, 10**6 + step))
        args = ["validate", root, "--format", "json", *chance.choice([[], [], ["--select", "table-sentinel"]])]
        warm = kcheck(*args)
        assert warm == kcheck(*args, "--no-cache")
        results.add(warm.out)
    assert len(results) > 8


def edit_at_random(root, chance, write):
    for name in chance.sample(sorted(VERSIONS), chance.choice([0, 1, 1, 2])):
        (root / name).unlink(missing_ok=True)
        if text := chance.choice(VERSIONS[name]):
            write({name: text}, root)
    sources = sorted(root.glob("*.cc"))
    if sources and chance.random() < 0.3:
        chance.choice(sources).replace(root / chance.choice(["one.cc", "two.cc", "moved.cc"]))


@pytest.mark.parametrize("seed", range(2))
def test_random_edits_moves_and_clones(kcheck, write, git, tmp_path, monkeypatch, read_cache, seed):
    """Warm equals cold, and a run with workers leaves the findings and the cache of one without."""
    root, chance, results = write(FIRST, tmp_path / "first"), random.Random(seed), set()
    git(root, "init")

    def run(cache, jobs, *options):
        monkeypatch.setenv("KCHECK_CACHE_DIR", str(tmp_path / cache))
        monkeypatch.setenv("KCHECK_JOBS", str(jobs))
        return kcheck("validate", root, "--format", "json", "--select", "all", *options)

    for step in range(12):
        git(root, "add", "-A")
        git(root, "commit", "--allow-empty", "-m", "Next")
        place = chance.choice(["same", "clone", "moved"])
        if place == "clone":
            git(tmp_path, "clone", "-c", f"core.autocrlf={chance.choice(['true', 'false'])}", root, f"clone{step}")
            root = tmp_path / f"clone{step}"
        elif place == "moved":
            root = root.rename(tmp_path / f"moved{step}")
        edit_at_random(root, chance, write)
        options = chance.choice([[], ["--since", "HEAD"]])
        warm = run("kept", 2, *options)
        assert warm == run(f"serial{step}", 1, *options) == run(f"parallel{step}", 3, *options)
        if not options:
            assert read_cache(tmp_path / f"serial{step}") == read_cache(tmp_path / f"parallel{step}")
        results.add(warm.out)
    assert len(results) > 3


def test_a_clone_in_another_folder_computes_nothing(kcheck, write, git, tmp_path, computed):
    root = write(FIRST, tmp_path / "first")
    git(root, "init")
    git(root, "add", "-A")
    git(root, "commit", "-m", "First")
    cold = kcheck("validate", root, "--format", "json")
    assert computed
    computed.clear()
    git(tmp_path, "clone", "first", "second")
    assert kcheck("validate", tmp_path / "second", "--format", "json").json["findings"] == cold.json["findings"]
    assert computed == []


def test_a_run_on_the_base_answers_for_the_merge_base(kcheck, write, git, computed):
    root = write(FIRST)
    git(root, "init")
    git(root, "add", "-A")
    git(root, "commit", "-m", "First")
    kcheck("validate", root)
    write({"two.cc": "DEFINE_KERNEL(tanh) {}"})
    computed.clear()
    found = kcheck("validate", root, "--since", "HEAD", "--format", "json").json["findings"]
    assert [finding["symbol"] for finding in found] == ["tanh"]
    assert len(computed) == len(set(computed))


@pytest.mark.parametrize(("event", "reads_ahead"), [("push", True), ("", True), ("pull_request", False)])
def test_a_run_on_the_base_reads_the_build_for_pull_requests(
    validate, write, git, computed, monkeypatch, event, reads_ahead
):
    monkeypatch.setenv("GITHUB_ACTIONS", "true" if event else "")
    monkeypatch.setenv("GITHUB_EVENT_NAME", event)
    script = "project(p)\nif(WIN32)\nadd_library(a a.cc)\nendif()"
    root = write({"CMakeLists.txt": script, "a.cc": "int a;"})
    git(root, "init")
    assert validate({}, select="windows").brief == []
    computed.clear()
    (finding,) = validate({"a.cc": "#include <sys/mman.h>"}, select="windows")["findings"]
    assert finding["severity"] == "error"
    assert any(key.startswith("cmake.build:") for key in computed) != reads_ahead


def test_kcheck_is_known_by_its_content(write, tmp_path):
    root = write(FIRST, tmp_path / "tree")
    installed = shutil.copytree(Path(ci_tools.__file__).parent, tmp_path / "other" / "ci_tools")
    report = "from ci_tools.source.memo import Memo; Memo._compute = None; import ci_tools.__main__"

    def run(folder, *args):
        command = [sys.executable, *args, "validate", root]
        return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8").stdout

    cold = run(Path(ci_tools.__file__).parents[1], "-m", "ci_tools")
    assert "kernel-unlisted" in cold
    assert run(installed.parent, "-c", report) == cold
    engine = installed / "validate" / "engine.py"
    engine.write_text(engine.read_text().replace("rule=name", "rule=name, message='edited'"))
    assert "edited" in run(installed.parent, "-m", "ci_tools")


def test_a_file_that_changes_during_a_run_is_read_again(write):
    root = write({"a.cc": "one"})
    seen = versions.Versions(root)
    for text in ("two", "one"):
        tree.Tree(root, ["a.cc"], versions=seen).raw("a.cc")
        write({"a.cc": text})
    assert versions.Versions(root).changed_since(seen.known) == {"a.cc"}


def test_ignored_folders_are_watched(write):
    root = write({"out/deep/a.py": ""})
    first = tree.Tree(root, [], ignored=["out"], versions=versions.Versions(root))
    assert first.ignored_files() == ["out/deep/a.py"]
    assert not versions.Versions(root).changed_since(first.versions.known)
    write({"out/deep/b.py": ""})
    assert versions.Versions(root).changed_since(first.versions.known) == {"out/deep"}


def test_a_warm_run_reads_no_source(kcheck, write, monkeypatch):
    root = write(FIRST)
    time.sleep(0.05)
    cold = kcheck("validate", root, "--format", "json")
    monkeypatch.setattr(tree.Tree, "_read", None)
    assert kcheck("validate", root, "--format", "json") == cold


def test_an_edit_that_keeps_size_and_time_is_seen(kcheck, write):
    root = write(FIRST)
    before, status = kcheck("validate", root).out, (root / "one.cc").stat()
    (root / "new").write_bytes(FIRST["one.cc"].replace("relu", "tanh").encode())
    os.utime(root / "new", ns=(status.st_atime_ns, status.st_mtime_ns))
    (root / "new").replace(root / "one.cc")
    assert kcheck("validate", root).out != before


def test_a_skip_expires_overnight(kcheck, write, monkeypatch):
    skips = "version: 1\nskips: [{test: test_a, reason: Hangs, expires: 2099-01-01}]"
    root = write({"kcheck.yaml": "skips: {known: {path: skips.yaml}}", "skips.yaml": skips})
    time.sleep(0.05)
    assert "skip-expired" not in kcheck("validate", root).out
    monkeypatch.setattr("ci_tools.skips.model.Entry.expired", True)
    monkeypatch.setattr(time, "strftime", lambda form: "2099-01-02")
    assert "skip-expired" in kcheck("validate", root).out


def test_a_damaged_or_unusable_cache_changes_nothing(kcheck, write, monkeypatch):
    root = write(FIRST)
    clean = kcheck("validate", root)
    for file in sorted(Path(os.environ["KCHECK_CACHE_DIR"]).iterdir()):
        data = file.read_bytes()
        for number, damaged in enumerate((b"", data[: len(data) // 2], data.replace(b"relu", b"gulp"), data)):
            file.write_bytes(damaged)
            assert kcheck("validate", root) == clean
            write({"one.cc": FIRST["one.cc"] + " " * number})
            file.write_bytes(damaged)
            assert kcheck("validate", root) == clean
    monkeypatch.setenv("KCHECK_CACHE_DIR", str(file / "below a file"))
    assert kcheck("validate", root) == clean


def test_runs_at_the_same_time_agree(write):
    command = [sys.executable, "-m", "ci_tools", "validate", write(FIRST)]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) for _ in range(4)]
    (output,) = {run.communicate()[0] for run in runs}
    assert b"kernel-unlisted" in output


@pytest.mark.parametrize("patterns", [["needle"], [r"a\.b", r"\(x"], [r"^- +op *:", r"\bword\b"]])
def test_hyperscan_and_re_agree(patterns):
    texts = [b"", b"a needle", b"axb", b"a.b", b"f(x)", b"x\n- op : 1", b"x - op:", b"words", b"\xff word\r\n"]
    with_re, with_hyperscan = search.searcher(patterns, 1), search.searcher(patterns, 10**6)
    answers = [bool(with_re(text)) for text in texts]
    assert any(answers)
    assert [bool(with_hyperscan(text)) for text in texts] == answers


def test_many_literals_match_alike_in_one_file_and_in_many():
    literals = [*(f"kernel_{number}_cpu" for number in range(1000)), "ab,", "(a b)", "x.header.h", "\udcb2\udce2_value"]
    patterns = list(map(re.escape, literals))
    found = [b"my_kernel_7_cpu2", b"\r\nab,", b"f(a b)", b"x.header.h", b"\xb2\xe2_value", b" " * 300_000 + b"ab,"]
    not_found = [b"", b"kernel_7_cuda", b"ab ,", b"x_header.h", b"_value", b" " * 300_000]
    for files in (1, 10**6):
        assert list(filter(search.searcher(patterns, files), found + not_found)) == found


@pytest.mark.parametrize("files", [1, 10**6])
@pytest.mark.parametrize("patterns", [[r"f\(", "needle"], [r"^\w+\(", r"\bneedle\b"]])
def test_a_search_for_each_pattern_says_which_match(patterns, files):
    matching = search.searcher_for_each(patterns, files)
    texts = [b"", b"a needle, a needle", b"needle\nf(x)", b"f(\xff"]
    assert [matching(text) for text in texts] == [[], patterns[1:], patterns, patterns[:1]]
