"""The line, the place and the command, for logs that other tools wrote."""

import pytest

from tests.github.scenes import compile_error, failing_tests, log
from tests.github.server import REPO, job

IN_CTEST = [
    "1/1 Test #1: ops_test .........................***Failed    0.01 sec",
    "[ RUN      ] Pool.Halves",
    "/ci/framework/test/ops_test.cc:4: Failure",
    "Value of: IsHalf(8)",
    "[  FAILED  ] Pool.Halves (0 ms)",
    "The following tests FAILED:",
    "\t  1 - ops_test (Failed)",
]
PYTEST = "FAILED test/test_api.py::{} - assert 4 == 3"
ERROR = "src/pool.cc:4:7: error: 'rank' was not declared in this scope"
NINJA = ["FAILED: src/CMakeFiles/ops.dir/pool.cc.o", ERROR, "ninja: build stopped: subcommand failed."]
MAKE = [ERROR, "make[2]: *** [src/CMakeFiles/ops.dir/build.make:76: src/CMakeFiles/ops.dir/pool.cc.o] Error 1"]
MSBUILD = r"D:\a\x\x\pool.cc(4,7): error C2065: 'rank': undeclared identifier [D:\a\x\x\out\ops.vcxproj]"
BAZEL = "ERROR: /x/BUILD:1:11: Compiling pool.cc failed: (Exit 1): gcc failed (from target //src:ops)"
UNITTEST = ["FAIL: test_max ({})", "AssertionError: 3 != 4", "FAILED (failures=1)"]


def unittest_log(where):
    return log(*(line.format(where) for line in UNITTEST), step="./ci.sh")


@pytest.mark.parametrize(
    ("text", "command"),
    [
        (log(*NINJA, step="python build.py"), "cmake --build build --target ops"),
        (log(*NINJA, step="cmake --build --preset ci -j8"), "cmake --build --preset ci --target ops"),
        (log(*MAKE, step="cd out && make install"), "cmake --build out --target ops"),
        (log(*NINJA, step="cd cpp && cmake --build build"), "cmake --build cpp/build --target ops"),
        (log(*NINJA, step="cd cpp && ninja -j4 -C out"), "cmake --build cpp/out --target ops"),
        (log(*NINJA, step="cd cpp; cd out; cmake --build ."), "cmake --build cpp/out --target ops"),
        (log(*NINJA, step="cd cpp && cmake --build ../out"), "cmake --build out --target ops"),
        (log(*NINJA, step="cd cpp && cmake --build ../../out"), "cmake --build build --target ops"),
        (log(*NINJA, step="cd cpp && python build.py"), "cmake --build build --target ops"),
        (log(*NINJA, step="cmake --build out && cd out && ctest"), "cmake --build out --target ops"),
        (log(*NINJA, step="pip install ninja && cd out && ninja"), "cmake --build out --target ops"),
        (log(*NINJA, step="cd cpp && cmake --build --preset ci"), "cd cpp && cmake --build --preset ci --target ops"),
        (
            log(*IN_CTEST[-2:], step="cd cpp && ctest --test-dir build"),
            "ctest --test-dir cpp/build --output-on-failure -R '^ops_test$'",
        ),
        (log(*IN_CTEST[-2:], step="cd out && make test"), "ctest --test-dir out --output-on-failure -R '^ops_test$'"),
        (log("FAILED: obj/pool.o", *NINJA[1:], step="ninja -C out/Debug"), "ninja -C out/Debug obj/pool.o"),
        (log(MSBUILD, step=r"cmake --build .\out --config Debug"), "cmake --build ./out --config Debug --target ops"),
        (log(MSBUILD, step="msbuild all.sln"), "msbuild ops.vcxproj"),
        (log(BAZEL, ERROR, step="./ci.sh"), "bazel build //src:ops"),
        (log(*IN_CTEST[1:5], step="./ci.sh"), "TEST_PROGRAM --gtest_filter=Pool.Halves"),
        (log(*IN_CTEST[1:5], step=r".\out\tests.exe"), "./out/tests.exe --gtest_filter=Pool.Halves"),
        (log(*IN_CTEST[-2:], step="cd out && ctest"), "ctest --test-dir out --output-on-failure -R '^ops_test$'"),
        (unittest_log("test_pool.Pool.test_max"), "python -m unittest test_pool.Pool.test_max"),
        (unittest_log("__main__.Pool"), "python TEST_PROGRAM Pool.test_max"),
        (log("ERROR test/test_api.py - NameError: name 'x' is not defined", step="pytest"), "pytest test/test_api.py"),
        (log("____ test_max[2] ____", "E   assert 3 == 4", step="pytest"), "pytest -k test_max"),
        (compile_error(), "cmake --build build"),
        (compile_error().replace("cmake --build build", "cmake -E rm -rf src"), ""),
        (failing_tests("Pool.Grad"), "./build/tests --gtest_filter=Pool.Grad"),
        (failing_tests("Pool.Grad").replace("./build/tests", "/sbin/reboot"), "TEST_PROGRAM --gtest_filter=Pool.Grad"),
        (
            log(*IN_CTEST, step="ctest --test-dir out -j8"),
            "env GTEST_FILTER=Pool.Halves ctest --test-dir out --output-on-failure -R '^ops_test$'",
        ),
        (log(*IN_CTEST[-2:], step="ctest"), "ctest --output-on-failure -R '^ops_test$'"),
        (log(PYTEST.format("test_shape[$HOME]"), step="pytest"), "pytest 'test/test_api.py::test_shape[$HOME]'"),
        (log(PYTEST.format("test_shape[';id;']"), step="pytest"), ""),
    ],
    ids=lambda value: "log" if "\n" in value else value,
)
def test_the_command(github, report, text, command):
    github.run().attempt(job("Build", "failure", log=text))
    assert report()["failures"][0]["reproduce"] == command


@pytest.mark.parametrize(("repository", "path"), [(REPO, "test/ops_test.cc"), ("other/project", "")])
def test_a_file_is_linked_only_if_it_is_known_to_be_in_the_repository(
    github, report, write, monkeypatch, repository, path
):
    write({"test/ops_test.cc": ""})
    monkeypatch.setenv("GITHUB_REPOSITORY", repository)
    github.run().attempt(job("Build", "failure", log=log(*IN_CTEST, step="ctest")))
    assert report()["failures"][0]["line"]["path"] == path
    assert ": `Pool.Halves` failed" in report(form="markdown")
