"""`--since`, the cache, and what `kcheck cross` shares with `validate`."""

import json
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from ci_tools.cross.builds.configure import ConfiguredBuild
from ci_tools.cross.compiler import Compiler
from ci_tools.cross.storage import open_storage
from ci_tools.cross.toolchain.clang import ZIGLANG_VERSION

SCRIPT = """
cmake_minimum_required(VERSION 3.20)
project(demo CXX)
option(WITH_GPU "" OFF)
add_library(demo a.cc b.cc)
target_include_directories(demo PRIVATE first second)
"""
PROJECT = {"CMakeLists.txt": SCRIPT, "a.cc": '#include "a.h"\n', "a.h": "int a();\n", "b.cc": '#include "a.h"\n'}
POSIX = "int pause = sleep(1);\n"
SINCE = ("--since", "HEAD")


def test_only_what_is_new_is_reported(cross, committed):
    committed({**PROJECT, "a.cc": POSIX, "b.cc": POSIX})
    found = cross({"a.cc": f"\n\n\n{POSIX}int other = usleep(1);\n"}, *SINCE)
    assert (found.places, found["stats"]) == (["a.cc:4"], {"sources": 1})
    assert cross({"a.cc": "int renamed = sleep(2);\n"}, *SINCE).is_clean
    assert cross({"a.cc": POSIX + "int second = sleep(1);\n"}, *SINCE).places == ["a.cc:2"]


def test_a_changed_header_is_compiled_through_one_includer(cross, committed):
    committed(PROJECT)
    found = cross({"a.h": POSIX}, *SINCE)
    assert (found.places, found["stats"]) == (["a.h:1"], {"sources": 1})


def test_another_includer_is_tried_if_the_first_turns_the_include_off(cross, committed):
    committed({**PROJECT, "a.cc": '#ifndef _WIN32\n#include "a.h"\n#endif\n'})
    assert cross({"a.h": POSIX}, *SINCE).places == ["a.h:1"]
    found = cross({"a.cc": "", "b.cc": '#ifdef GPU\n#include "a.h"\n#endif\n'}, *SINCE)
    assert found.reasons["a.h"].endswith("under `defined(GPU)`; try `-DWITH_GPU=ON`")


def test_a_new_includer_is_blamed_only_for_a_header_that_windows_did_not_compile(cross, committed):
    committed({**PROJECT, "a.cc": "", "a.h": POSIX, "posix.h": POSIX})
    assert cross({"a.cc": '#include "a.h"\n'}, *SINCE).is_clean
    assert cross({"a.cc": '#include "posix.h"\n'}, *SINCE).places == ["posix.h:1"]


def test_a_removed_header_that_windows_still_includes(cross, committed):
    committed({**PROJECT, "b.cc": '#ifdef _WIN32\n#include "w.h"\n#endif\n', "w.h": ""})
    (cross.root / "w.h").unlink()
    assert cross({}, *SINCE).symbols == ["w.h"]


def test_a_changed_script_compiles_what_it_affects(cross, committed):
    committed({**PROJECT, "b.cc": "int f(size_t a) { return a; }\n", "c.cc": POSIX})
    script = f"{SCRIPT}target_compile_options(demo PRIVATE /W3 /WX)\ntarget_sources(demo PRIVATE c.cc)\n"
    assert cross({"CMakeLists.txt": script}, *SINCE).places == ["b.cc:1", "c.cc:1"]
    assert cross({"CMakeLists.txt": f"{SCRIPT}# a comment\n"}, *SINCE)["stats"] == {"sources": 0}


def test_a_moved_source_keeps_its_old_findings(cross, committed, git):
    committed({**PROJECT, "b.cc": POSIX})
    git(cross.root, "mv", "b.cc", "c.cc")
    assert cross({"CMakeLists.txt": SCRIPT.replace("b.cc", "c.cc")}, *SINCE).is_clean


def test_what_was_not_compiled_is_unverified(cross, committed, kcheck):
    committed({**PROJECT, "a.cc": "int a;\n#ifdef HAVE_GPU\nint gpu;\n#endif\n#ifndef _WIN32\nint posix;\n#endif\n"})
    found = cross({"unused.h": POSIX, "kernel.cu": POSIX, "loose.cc": POSIX}, *SINCE, "--fail-on", "unverified")
    assert sorted(found.reasons) == ["kernel.cu", "loose.cc", "unused.h"]
    done = kcheck("cross", cross.root, *SINCE, "--fail-on", "unverified")
    assert (done.code, "Nothing was compiled" in done.out) == (1, True)
    edited = (cross.root / "a.cc").read_text()
    assert "a.cc" not in cross({"a.cc": edited.replace("posix", "other")}, *SINCE).reasons
    reason = cross({"a.cc": edited.replace("gpu", "other")}, *SINCE).reasons["a.cc"]
    assert reason == "the change from line 3 is left out, since `defined(HAVE_GPU)` is false; try `-DWITH_GPU=ON`"
    assert "compiles to nothing" in cross({"b.cc": '#include "a.h"\n#if USE_GPU\nint b;\n#endif\n'}).reasons["b.cc"]


def test_a_second_run_starts_no_compiler_and_no_cmake(cross, committed, monkeypatch):
    committed({**PROJECT, "a.cc": POSIX})
    first = cross({"a.cc": f"{POSIX}float b = 0.1;\n"}, *SINCE)
    for owner in (Compiler, ConfiguredBuild):
        monkeypatch.setattr(owner, "_run", lambda *_: pytest.fail("a program was run"))
    assert (cross({}, *SINCE), first.symbols) == (first, ["C4305"])


def test_a_warm_run_equals_a_cold_one(cross):
    assert cross({**PROJECT, "a.cc": "#include <x.h>\n", "second/x.h": "int x;\n"}).is_clean
    assert cross({"second/x.h": POSIX}).places == ["second/x.h:1"]
    assert cross({"first/x.h": "int x;\n"})["findings"] == []
    assert cross({}) == cross({}, "--no-cache")


def test_comments_levels_and_the_baseline(cross):
    hidden = (
        "int a = sleep(1);  // kcheck: ignore[cross-error] never linked\nint b;  // kcheck: ignore[cross-warning]\n"
    )
    found = cross({**PROJECT, "a.cc": hidden, "b.cc": POSIX})
    assert [(each["rule"], each["path"]) for each in found["findings"]] == [
        ("unused-ignore", "a.cc"),
        ("cross-error", "b.cc"),
    ]
    levels = "levels: [{rules: [cross-error], level: note}]"
    assert cross({"a.cc": "", "kcheck.yaml": levels}).levels == ["note"]
    other = {"path": "a.cc", "rule": "posix-include", "symbol": "x", "fingerprint": "0"}
    baseline = {"kcheck-baseline.json": json.dumps({"version": 1, "findings": [other]})}
    assert cross(baseline, "--write-baseline")["findings"] == []
    assert cross({"b.cc": f"\n\n{POSIX}"})["findings"] == []
    assert [each["rule"] for each in cross({"b.cc": ""})["findings"]] == ["stale-baseline"]
    assert other in json.loads((cross.root / "kcheck-baseline.json").read_text())["findings"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_sources_as_windows_saves_them(cross, encoding):
    text = f"// 注释\r\n\r\n{POSIX}".encode(encoding)
    assert cross({**PROJECT, "b.cc": text}).places == ["b.cc:3"]


def test_a_linux_build_with_what_the_preset_says(cross, committed):
    core = "onnxruntime/core"
    command = "g++ -DPLATFORM_POSIX -DKEPT -I../onnxruntime -I. -std=gnu++17 -Wextra -fPIC -c"
    sources = [f"{core}/framework/a.cc", f"{core}/platform/posix/env.cc"]
    database = [{"directory": str(cross.root / "build"), "file": f"../{path}", "command": command} for path in sources]
    files = {"build/compile_commands.json": json.dumps(database), "build/made.h": "", ".gitignore": "build"}
    committed({**files, sources[0]: ""})
    checks = (
        '#include "made.h"\n#if defined(PLATFORM_POSIX) || !(KEPT && PLATFORM_WINDOWS && NOMINMAX)\n#error\n#endif\n'
    )
    change = {sources[0]: f"{checks}int f(size_t a) {{ return a; }}\n", sources[1]: "#include <unistd.h>\n"}
    change[f"{core}/platform/windows/env.cc"] = checks + POSIX
    found = cross(change, *SINCE, "--preset", "onnxruntime", "--build-dir", cross.root / "build")
    assert (found.symbols, found.levels, list(found.reasons)) == (["C4267", "sleep"], ["error"] * 2, [sources[1]])


def test_the_extra_pins_the_version_that_the_code_expects():
    root = Path(__file__).parents[2]
    assert f'"ziglang=={ZIGLANG_VERSION}"' in (root / ".pre-commit-hooks.yaml").read_text()
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    assert project["optional-dependencies"]["cross"][0].startswith(f"ziglang=={ZIGLANG_VERSION};")


def test_an_old_error_that_stops_the_compiler_is_no_silent_pass(cross, committed):
    start = "#include <linux/futex.h>\n"
    committed({**PROJECT, "a.cc": start})
    assert "stopped at an error" in cross({"a.cc": start + POSIX}, *SINCE).reasons["a.cc"]


def test_many_old_errors_are_no_silent_pass(cross, committed):
    old = "".join(f"int a{index} = sleep(1);\n" for index in range(30))
    committed({**PROJECT, "a.cc": old})
    assert "first 30 errors" in cross({"a.cc": old + POSIX}, *SINCE).reasons["a.cc"]


def test_a_script_that_affects_no_source_is_no_silent_pass(cross, committed, kcheck):
    committed(PROJECT)
    assert list(cross({"gpu.cmake": "add_compile_options(-Wextra)\n"}, *SINCE).reasons) == ["gpu.cmake"]
    assert "gpu.cmake" in kcheck("cross", cross.root, *SINCE, "--format", "github").out


@pytest.mark.skipif(sys.platform == "win32", reason="`kcheck cross` runs on Linux and macOS")
def test_a_restored_cache_is_discarded(tmp_path, monkeypatch):
    def program():
        with open_storage(cached=True) as storage:
            return storage.locked("project") / "cl"

    monkeypatch.setenv("KCHECK_CACHE_DIR", str(tmp_path / "cache"))
    program().touch()
    assert program().exists()
    (tmp_path / "cache").rename(tmp_path / "saved")
    shutil.copytree(tmp_path / "saved", tmp_path / "cache")
    assert (program().exists(), list((tmp_path / "cache").rglob("cl"))) == (False, [])


def test_a_target_outside_all_counts_if_it_compiled_before(cross, committed):
    script = f"{SCRIPT}add_library(rare EXCLUDE_FROM_ALL portable.cc posix.cc)\n"
    committed({**PROJECT, "CMakeLists.txt": script, "portable.cc": "int a;\n", "posix.cc": POSIX})
    found = cross({"portable.cc": POSIX, "posix.cc": f"{POSIX}int other = usleep(1);\n"}, *SINCE)
    assert (found.places, list(found.reasons)) == (["portable.cc:1"], ["posix.cc"])
    assert cross({"kcheck.yaml": "cross: {targets: [demo]}"}, *SINCE)["findings"] == []


def test_an_option_that_would_leave_the_change_out_is_not_advised(cross, committed):
    text = "int a;\n#if !defined(WITH_GPU) && defined(OTHER)\nint b;\n#endif\n"
    committed({**PROJECT, "a.cc": text})
    assert "-DWITH_GPU" not in cross({"a.cc": text.replace("int b", "int c")}, *SINCE).reasons["a.cc"]


def test_a_header_with_a_name_of_windows_h_is_compiled_after_it_too(cross, committed):
    committed({**PROJECT, "b.cc": '#include <windows.h>\n#include "a.h"\n'})
    assert cross({"a.h": "enum Level { WARNING };  // no ERROR\n"}, *SINCE)["stats"] == {"sources": 1}
    assert cross({"a.h": "enum Level { WARNING, ERROR };\n"}, *SINCE).places == ["a.h:1"]


def test_a_finding_that_the_merge_base_may_hide_is_unverified(cross, committed):
    committed({**PROJECT, "a.cc": f"#include <absent.h>\n{POSIX}"})
    found = cross({"a.cc": POSIX}, *SINCE)
    assert (found["findings"], "whether that is new" in found.reasons["a.cc"]) == ([], True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_name_of_windows_h_in_a_header_saved_on_windows(cross, committed, encoding):
    committed({**PROJECT, "b.cc": '#include <windows.h>\n#include "a.h"\n'})
    (cross.root / "a.h").write_bytes("// 级别\r\n\r\nenum Level { WARNING, ERROR };".encode(encoding))
    for _ in ("cold", "warm"):
        assert cross({}, *SINCE).places == ["a.h:3"]
