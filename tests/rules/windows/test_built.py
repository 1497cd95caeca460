"""Which files and branches count as built on Windows, seen through `posix-include`."""

import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ci_tools.cmake.answers import Certainty
from ci_tools.config.model import Config
from ci_tools.msvc.built import file_is_compiled
from ci_tools.source.context import Context
from ci_tools.source.tree import Tree

POSIX = "#include <unistd.h>\n"


@pytest.fixture
def verdict(validate):
    def run(files):
        result = validate(files, select="posix-include")
        return "error" if result["findings"] else "unverified" if result["unverified"] else "clean"

    return run


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("#ifndef _WIN32", "clean"),
        ("#if defined(_MSC_VER)\n#else", "clean"),
        ("#if defined(__linux__) || defined(__APPLE__)", "clean"),
        ("#if defined(_WIN32) && defined(__MINGW32__)", "clean"),
        ("#if !defined(MYLIB_OS_WINDOWS)", "clean"),
        ("#if !defined(_WIN64)", "clean"),
        ("#if _MSC_VER < 1900", "clean"),
        ("#if _MSC_VER >= 1950", "error"),
        ("#if _MSC_VER < 1950", "error"),
        ("#if _MSC_VER >= 2000", "clean"),
        ("#ifdef HAVE_UNISTD_H", "clean"),
        ("#if __has_include(<unistd.h>)", "clean"),
        ("#ifndef HAVE_IO_H", "unverified"),
        ("#if defined(HAVE_UNISTD_H) || defined(USE_THREADS)", "unverified"),
        ("#if defined(HAVE_UNISTD_H) || defined(__linux__)", "clean"),
        ("#if 0", "clean"),
        ("#ifdef USE_THREADS", "unverified"),
        ("#ifdef NOT_WINDOWS", "unverified"),
        ("#ifndef NO_THREADS", "unverified"),
        ("#ifndef __APPLE__", "error"),
        ("#ifdef __cplusplus", "error"),
        ("#ifdef WITH_CUDA", "error"),
        ("#ifdef __AVX2__", "error"),
        ("#if defined(__AVX512F__) && defined(__AVX512BF16__)", "clean"),
        ("#if defined(WITH_CUDA) || defined(USE_THREADS)", "error"),
        ("#ifdef _WIN32", "error"),
    ],
)
def test_guards(verdict, opening, expected):
    assert verdict({"a.cc": f"{opening}\n{POSIX}#endif\n"}) == expected


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("optional: [USE_*]", "error"),
        ("defined: [USE_THREADS]", "error"),
        ("undefined: [USE_*]", "clean"),
        ("not-built: [src]", "clean"),
        ("provided: [unistd.h]", "clean"),
    ],
)
def test_settings(verdict, setting, expected):
    config = f"windows:\n  portability:\n    {setting}\n"
    assert verdict({"src/a.cc": f"#ifdef USE_THREADS\n{POSIX}#endif\n", "kcheck.yaml": config}) == expected


LIBRARY = "add_library(a src/a.cc)\n"
GLOB = "file(GLOB_RECURSE S ${CMAKE_CURRENT_SOURCE_DIR}/src/*.cc)\n"
USE = "add_library(a b.cc ${S})\n"
SCRIPTS = [
    (LIBRARY, "error"),
    (f"if(NOT WIN32)\n{LIBRARY}endif()", "clean"),
    (f"IF (WIN32)\r\nELSE ()\r\n{LIBRARY}ENDIF ()", "clean"),
    (f"if(APPLE)\nelseif(WIN32)\n{LIBRARY}endif()", "error"),
    (f'if(CMAKE_SYSTEM_NAME STREQUAL "Linux")\n{LIBRARY}endif()', "clean"),
    (f'if(NOT CMAKE_SYSTEM_NAME MATCHES "Windows")\n{LIBRARY}endif()', "clean"),
    (f"if(WIN32)\nreturn()\nendif()\n{LIBRARY}", "clean"),
    (f"function(f)\nreturn()\nendfunction()\n{LIBRARY}", "error"),
    (f'option(X "" ON)\nif(X)\n{LIBRARY}endif()', "error"),
    (f'option(X "" OFF)\nif(X)\n{LIBRARY}endif()', "unverified"),
    (f'option(X "" ON)\nif(WIN32 AND X)\nset(X OFF)\nendif()\nif(X)\n{LIBRARY}endif()', "clean"),
    (f"if(WIN32)\nset(Z ON)\nendif()\nif(NOT Z)\n{LIBRARY}endif()", "clean"),
    (f"set(S src/a.cc)\nif(UNIX)\n{USE}endif()", "clean"),
    (f"if(X OR UNIX AND Z)\n{LIBRARY}endif()", "unverified"),
    (GLOB + USE, "error"),
    (f"{GLOB}if(WIN32)\nlist(REMOVE_ITEM S ${{CMAKE_CURRENT_SOURCE_DIR}}/src/a.cc)\nendif()\n{USE}", "clean"),
    (f"{GLOB}if(APPLE)\nlist(REMOVE_ITEM S ${{CMAKE_CURRENT_SOURCE_DIR}}/src/a.cc)\nendif()\n{USE}", "error"),
    (f'{GLOB}if(WIN32)\nlist(FILTER S EXCLUDE REGEX "a\\\\.cc$")\nendif()\n{USE}', "clean"),
    (f"{GLOB}file(GLOB P src/a*.cc)\nif(WIN32)\nlist(REMOVE_ITEM S ${{P}})\nendif()\n{USE}", "clean"),
]


@pytest.mark.parametrize(("script", "expected"), SCRIPTS)
def test_cmake(verdict, script, expected):
    assert verdict({"src/a.cc": POSIX, "CMakeLists.txt": script}) == expected


def test_cmake_itself_agrees(need, write, tmp_path):
    need("cmake", "ninja", "x86_64-w64-mingw32-g++")
    folders = "".join(f"add_subdirectory(p{n})\n" for n in range(len(SCRIPTS)))
    write({"CMakeLists.txt": f"cmake_minimum_required(VERSION 3.20)\nproject(p CXX)\n{folders}"})
    for n, (script, _) in enumerate(SCRIPTS):
        script = (
            script.replace("add_library(a ", f"add_library(a{n} ").replace("(X", f"(X{n}").replace(" X)", f" X{n})")
        )
        write({f"p{n}/CMakeLists.txt": script, f"p{n}/src/a.cc": POSIX, f"p{n}/b.cc": ""})
    cross = ["-DCMAKE_SYSTEM_NAME=Windows", "-DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++"]
    subprocess.run(["cmake", "-GNinja", "-Bbuild", *cross], cwd=tmp_path, check=True, capture_output=True)
    plan = (tmp_path / "build/build.ninja").read_text()
    assert [f"p{n}/src/a.cc" in plan for n in range(len(SCRIPTS))] == [expected == "error" for _, expected in SCRIPTS]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"CMakeLists.txt": "if(UNIX)\nadd_subdirectory(src)\nendif()", "src/CMakeLists.txt": "", "src/a.cc": POSIX},
            "clean",
        ),
        ({"CMakeLists.txt": "add_subdirectory(src)", "src/CMakeLists.txt": "", "src/a.cc": POSIX}, "unverified"),
        ({"CMakeLists.txt": "add_library(a linux/a.cc)", "linux/a.cc": POSIX}, "error"),
        ({"CMakeLists.txt": "add_library(a b.cc)", "linux/a.cc": POSIX}, "clean"),
        ({"CMakeLists.txt": "add_executable(a EXCLUDE_FROM_ALL a.cc)", "a.cc": POSIX}, "unverified"),
        (
            {
                "CMakeLists.txt": "add_library(a EXCLUDE_FROM_ALL a.cc)\n"
                "add_executable(b b.cc)\ntarget_link_libraries(b a)",
                "a.cc": POSIX,
            },
            "error",
        ),
        ({"meson.build": "", "a.cc": POSIX}, "unverified"),
        ({"meson.build": "", "a.cc": POSIX, "msvc/unistd.h": ""}, "unverified"),
        ({"CMakeLists.txt": 'message(FATAL_ERROR "no submodule")\nadd_library(a a.cc)', "a.cc": POSIX}, "unverified"),
        (
            {"a.cc": '#if defined(_MSC_VER) || defined(QNX)\n#include "dirent.h"\n#else\n#include <dirent.h>\n#endif'},
            "clean",
        ),
        (
            {"CMakeLists.txt": "find_package(PThreads4W)\nadd_library(a a.cc)", "a.cc": "#include <pthread.h>"},
            "unverified",
        ),
        ({"CMakeLists.txt": "find_package(Threads)\nadd_library(a a.cc)", "a.cc": "#include <pthread.h>"}, "error"),
        ({"CMakeLists.txt": "add_library(a a.cc)", "a.cc": f"#ifdef USE_CUDA\n{POSIX}#endif"}, "unverified"),
        ({"CMakeLists.txt": "add_library(a a.cc)", "a.cc": "#include <loom/core/a.h>", "core/a.h": POSIX}, "error"),
        ({"meson.build": "", "a.cc": POSIX, "kcheck.yaml": "windows: {portability: {built: [a.cc]}}"}, "error"),
        ({"meson.build": "", "a.cc": POSIX, "kcheck.yaml": "windows: {modules: {a: {sources: [a.cc]}}}"}, "error"),
        ({"setup.py": "", "a.cc": POSIX, "kcheck.yaml": "preset: torch-extension"}, "unverified"),
        ({"Makefile": "", "a.h": POSIX, "a.cc": '#ifndef _WIN32\n#include "a.h"\n#endif'}, "clean"),
        (
            {"CMakeLists.txt": "add_library(a a.cc)", "a.cc": '#include "os.h"', "p/os.h": POSIX, "win/os.h": ""},
            "unverified",
        ),
        ({"a.cc": POSIX, "tests/shim/unistd.h": ""}, "error"),
        ({"demo/CMakeLists.txt": "project(demo)\nadd_executable(a a.cc)", "demo/a.cc": POSIX}, "unverified"),
        ({"platform/posix/env.cc": POSIX, "env_linux.cc": POSIX, "mips/gemm.cc": POSIX, "view.mm": POSIX}, "clean"),
        ({"a.cc": f"#ifdef _WIN32\n#error not for Windows\n#endif\n{POSIX}"}, "clean"),
        ({"a.cc": POSIX, "compat/msvc/unistd.h": ""}, "clean"),
        ({"a.cc": f"// {POSIX}/*\n{POSIX}*/\n#include <sys/stat.h>\n"}, "clean"),
        ({"a.h": POSIX}, "error"),
        ({"a.h": POSIX, "b.h": '#include "a.h"', "c.cc": '#include "b.h"'}, "error"),
        ({"a.h": POSIX, "b.h": '#include "a.h"', "c.cc": '#ifndef _WIN32\n#include "b.h"\n#endif'}, "clean"),
        ({"a.h": POSIX, "c.cc": '#ifdef USE_THREADS\n#include "a.h"\n#endif'}, "unverified"),
        ({"a.h": POSIX + '#include "b.h"', "b.h": '#include "a.h"', "linux/c.cc": '#include "b.h"'}, "clean"),
    ],
)
def test_files(verdict, files, expected):
    assert verdict(files) == expected


def test_an_edit_of_a_script_is_seen(verdict):
    assert verdict({"src/a.cc": POSIX, "CMakeLists.txt": LIBRARY}) == "error"
    assert verdict({"CMakeLists.txt": f"if(UNIX)\n{LIBRARY}endif()"}) == "clean"


COMMANDS = "if elseif else endif return function endfunction set list file add_subdirectory include option op_library"
WORDS = 'WIN32 NOT AND OR ( ) X ${X} ${X}/ a.cc src src/a.cc * *.cc ${X}/*/*.cc ../* GLOB_RECURSE REMOVE_ITEM ON " ""'
command = st.tuples(st.sampled_from(COMMANDS.split()), st.lists(st.sampled_from(WORDS.split()), max_size=5))


@given(st.lists(command, max_size=8), st.sampled_from(["CMakeLists.txt", "x.cmake"]))
def test_any_script_gets_an_answer(tmp_path_factory, commands, name):
    script = "\n".join(f"{command}({' '.join(words)})" for command, words in commands)
    overlay = {name: script.encode(), "src/a.cc": b""}
    context = Context(Config(), Tree(tmp_path_factory.getbasetemp(), sorted(overlay), overlay=overlay))
    answer = file_is_compiled(context, "src/a.cc")
    assert bool(answer.reason) == (answer.certainty == Certainty.UNKNOWN)


def test_what_no_known_build_compiles_is_one_item_for_each_folder(validate):
    arrays = "void f(int n) {\n  int a[n];\n  int b[n];\n}"
    result = validate({"BUILD": "", "x/a.cc": arrays, "x/b.cc": POSIX, "y/c.cc": POSIX}, select="windows")
    assert (result["findings"], [item["path"] for item in result["unverified"]]) == ([], ["x", "y"])
    assert result["unverified"][0]["reason"] == (
        "3 findings not proved, such as `msvc-unsupported` at a.cc:2 (the size of `a` depends on `n`, which is not a "
        "constant, so MSVC stops with C2131), because it is built with Bazel, which kcheck does not read"
    )


def test_many_folders_are_listed_with_those_around_them(validate):
    result = validate({"BUILD": ""} | {f"ops/op{number}/a.cc": POSIX for number in range(21)}, select="windows")
    assert [item["path"] for item in result["unverified"]] == ["ops"]


@pytest.fixture
def committed(write, git):
    def commit(files):
        root = write(files)
        git(root, "init")
        git(root, "add", ".")
        git(root, "commit", "-m", "base")

    return commit


def test_a_new_fault_in_an_unknown_place_is_a_warning(validate, committed):
    committed({"meson.build": "", "old/a.cc": POSIX, "new/b.cc": ""})
    result = validate({"new/b.cc": POSIX}, "--since", "HEAD", select="windows")
    assert [(each["path"], each["severity"]) for each in result["findings"]] == [("new/b.cc", "warning")]
    assert [item["path"] for item in result["unverified"]] == ["old"]


def test_an_old_fault_is_new_once_a_target_compiles_it(validate, committed):
    committed({"CMakeLists.txt": "project(p)", "src/a.cc": POSIX})
    result = validate({"CMakeLists.txt": LIBRARY}, "--since", "HEAD", select="windows")
    assert [each["severity"] for each in result["findings"]] == ["error"]


@pytest.mark.parametrize(("more", "expected"), [("", "unverified"), ("if(MSVC)\nendif()", "error")])
def test_a_project_that_was_never_ported(verdict, more, expected):
    sources = dict.fromkeys(("a.cc", "b.cc", "c.cc"), POSIX)
    assert verdict(sources | {"CMakeLists.txt": f"add_library(a a.cc b.cc c.cc)\n{more}"}) == expected


def test_a_replacement_header_serves_only_the_targets_that_find_it(validate):
    script = "add_library(a a.cc)\nadd_library(b b.cc)\ntarget_include_directories(b PRIVATE shim)"
    result = validate({"CMakeLists.txt": script, "a.cc": POSIX, "b.cc": POSIX, "shim/unistd.h": ""}, select="windows")
    assert [each["path"] for each in result["findings"]] == ["a.cc"]


def test_a_build_folder_proves_what_the_scripts_do_not(validate, tmp_path):
    database = json.dumps([{"directory": str(tmp_path), "file": "a.cc", "command": "cl.exe /c a.cc"}])
    files = {"meson.build": "", "a.cc": POSIX, "b.cc": POSIX, "out/compile_commands.json": database}
    assert validate(files, select="windows")["findings"] == []
    result = validate({}, "--build-dir", tmp_path / "out", select="windows")
    assert [each["path"] for each in result["findings"]] == ["a.cc"]


def test_a_bad_build_folder_is_reported_although_no_rule_needs_it(kcheck, write):
    done = kcheck("validate", write({"a.cc": "", "kcheck.yaml": "build-dir: out", "out/x.txt": ""}))
    assert (done.code, "compile_commands.json" in done.err) == (2, True)


def test_the_model_stays_cached_unless_a_new_file_can_change_it(verdict, monkeypatch):
    script = "file(GLOB S src/*.cc)\nadd_library(a ${S})"
    assert verdict({"CMakeLists.txt": script, "src/a.cc": "", "b.cc": POSIX}) == "unverified"
    with monkeypatch.context() as patch:
        patch.delattr("ci_tools.cmake.reader.project.run_project")
        assert verdict({"src/notes.md": "", "src/a.h": "", "other/c.cc": ""}) == "unverified"
    assert verdict({"src/new.cc": POSIX}) == "error"


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("", "unverified"),
        ("project(demo)", "unverified"),
        ("project(demo)\nif(WIN32)\nendif()", "error"),
        (None, "error"),
    ],
)
def test_a_framework_preset_is_proof_unless_the_scripts_pass_a_folder_over(verdict, script, expected):
    files = {"CMakeLists.txt": "project(paddle)", "paddle/phi/demo/a.cc": POSIX}
    assert verdict(files if script is None else files | {"paddle/phi/demo/CMakeLists.txt": script}) == expected


@pytest.mark.parametrize(("command", "expected"), [("add_executable", "unverified"), ("add_library", "error")])
def test_a_folder_of_programs_that_was_never_ported(verdict, command, expected):
    scripts = {
        "CMakeLists.txt": "if(MSVC)\nendif()\nadd_subdirectory(t)",
        "t/CMakeLists.txt": f"{command}(t a.cc b.cc)",
    }
    assert verdict(scripts | {"t/a.cc": POSIX, "t/b.cc": POSIX}) == expected


GUARDED = f"#ifndef _WIN32\n{POSIX}#endif\n"
TOOLS = {
    "CMakeLists.txt": "if(MSVC)\nendif()\nadd_subdirectory(t)",
    "t/CMakeLists.txt": "add_executable(t a.cc b.cc c.cc)",
}


def test_guarded_includes_are_no_sign_of_an_unported_project(verdict):
    sources = {"a.cc": POSIX} | dict.fromkeys(("b.cc", "c.cc", "d.cc"), GUARDED)
    assert verdict(sources | {"CMakeLists.txt": "add_library(a a.cc b.cc c.cc d.cc)"}) == "error"


def test_programs_that_test_for_windows_are_ported(verdict):
    assert verdict(TOOLS | {"t/a.cc": POSIX, "t/b.cc": POSIX, "t/c.cc": GUARDED}) == "error"


@pytest.mark.parametrize(("before", "expected"), [("", ["error", "error"]), (POSIX, [])])
def test_the_faults_of_a_change_do_not_make_a_folder_unported(validate, committed, before, expected):
    committed(TOOLS | {"t/a.cc": before, "t/b.cc": before})
    edits = dict.fromkeys(("t/a.cc", "t/b.cc"), POSIX + "int a;")
    assert validate(edits, select="windows")["findings"] == []
    result = validate({}, "--since", "HEAD", select="windows")
    assert [each["severity"] for each in result["findings"]] == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"test.cc": '#include "include/a.h"'}, "error"),
        ({"include/all.h": '#include "a.h"'}, "error"),
        ({"include/all.h": '#ifndef _WIN32\n#include "a.h"\n#endif'}, "clean"),
        ({"include/all.h": '#ifdef WITH_ODD\n#include "a.h"\n#endif'}, "unverified"),
    ],
)
def test_a_header_that_is_listed_as_built(verdict, files, expected):
    config = {"BUILD": "", "kcheck.yaml": "windows: {portability: {built: [include]}}"}
    assert verdict(files | config | {"include/a.h": POSIX}) == expected


@pytest.mark.parametrize("path", ["a.cc", "a.h"])
@pytest.mark.parametrize(
    ("condition", "commands", "expected"),
    [
        ("defined(FAST)", "target_compile_definitions(a PRIVATE FAST)", "error"),
        ("FAST > 1", "add_definitions(-DFAST=2)", "error"),
        ("FAST", "add_definitions(-DFAST=0)", "clean"),
        ("!defined(FAST)", "if(MSVC)\nadd_definitions(-DFAST)\nendif()", "clean"),
        ("FAST", "add_definitions(-DFAST=OTHER)", "unverified"),
        ("FAST", "add_library(b b.cc)\ntarget_compile_definitions(b PRIVATE FAST)", "unverified"),
        ("FAST", 'option(X "" OFF)\nif(X)\nadd_definitions(-DFAST)\nendif()', "unverified"),
        ("FAST", "find_package(Z)\nif(Z_FOUND)\nadd_definitions(-DFAST)\nendif()", "unverified"),
        ("FAST", "add_definitions(-DFAST)\ntarget_compile_options(a PRIVATE /UFAST)", "unverified"),
        ("REMOVED", "add_definitions(-DREMOVED)", "unverified"),
    ],
)
def test_a_targets_definition_decides_an_if(verdict, path, condition, commands, expected):
    files = {"CMakeLists.txt": f"add_library(a a.cc)\n{commands}", "a.cc": '#include "a.h"', "b.h": "#undef REMOVED"}
    assert verdict(files | {path: f"#if {condition}\n{POSIX}#endif"}) == expected


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("#define FAST 0", "unverified"),
        ("#ifdef _MSC_VER\n#  define FAST 0\n#endif", "unverified"),
        ("#ifndef FAST\n#define FAST 0\n#endif", "error"),
        ("#ifndef _WIN32\n#define FAST 0\n#endif", "error"),
        ("// #define FAST 0", "error"),
    ],
)
def test_a_source_may_replace_a_targets_definition(verdict, header, expected):
    files = {"CMakeLists.txt": "add_library(a a.cc)\nadd_definitions(-DFAST=1)", "a.h": header}
    assert verdict(files | {"a.cc": f'#include "a.h"\n#if FAST\n{POSIX}#endif'}) == expected


@pytest.mark.parametrize(
    ("sources", "option", "expected"),
    [("src", "OFF", "unverified"), ("src", "ON", "error"), ("src/dsp", "OFF", "error")],
)
@pytest.mark.parametrize("path", ["a.cc", "include/a.h"])
def test_a_map_does_not_prove_a_backend_that_is_turned_off(verdict, path, sources, option, expected):
    scripts = {
        "CMakeLists.txt": f'option(DSP "" {option})\nif(DSP)\nadd_subdirectory(src/dsp)\nendif()',
        "src/dsp/CMakeLists.txt": "add_library(dsp a.cc)",
        "kcheck.yaml": f"windows: {{modules: {{a: {{sources: [{sources}]}}}}}}",
    }
    assert verdict(scripts | {f"src/dsp/{path}": POSIX}) == expected


def test_a_warm_run_sees_a_new_configure(validate, tmp_path):
    for compiled in ("a.cc", "b.cc"):
        database = json.dumps([{"directory": str(tmp_path), "file": compiled, "command": f"cl.exe /c {compiled}"}])
        files = {"meson.build": "", ".gitignore": "out", "a.cc": POSIX, "b.cc": POSIX} if compiled == "a.cc" else {}
        result = validate(
            files | {"out/compile_commands.json": database}, "--build-dir", tmp_path / "out", select="windows"
        )
        assert [each["path"] for each in result["findings"]] == [compiled]
