"""Real CMake and Ninja, with the stand-in for MSVC."""

from pathlib import Path

import pytest

from ci_tools.cross.toolchain import host

START = "cmake_minimum_required(VERSION 3.20)\nproject(demo C CXX)\n"
LIBRARY = "cmake_minimum_required(VERSION 3.20)\nproject(demo CXX)\nadd_library(demo a.cc)\n"
POSIX = "int a = sleep(1);\n"


def test_cmake_sees_msvc_and_its_checks_get_msvcs_answers(cross):
    script = """
        foreach(module CheckIncludeFile CheckFunctionExists CheckSymbolExists CheckTypeSize
                       CheckLibraryExists CheckCXXCompilerFlag)
          include(${module})
        endforeach()
        check_include_file(unistd.h UNISTD)
        check_include_file(Windows.h WINDOWS_H)
        check_function_exists(posix_memalign MEMALIGN)
        check_function_exists(_aligned_malloc ALIGNED)
        check_symbol_exists(strcasecmp string.h STRCASECMP)
        check_library_exists(nowhere its_function "" NOWHERE)
        check_library_exists(Ws2_32 getaddrinfo "" SOCKETS)
        check_type_size(long LONG)
        check_cxx_compiler_flag(-Wextra EXTRA)
        check_cxx_compiler_flag(-march=native NATIVE)
        check_cxx_compiler_flag(/arch:AVX2 AVX2)
        find_package(Threads REQUIRED)
        find_package(OpenMP REQUIRED COMPONENTS CXX)
        find_path(GLIBC features.h)
        if(UNISTD OR MEMALIGN OR STRCASECMP OR EXTRA OR NATIVE OR GLIBC OR NOWHERE OR CMAKE_USE_PTHREADS_INIT)
          message(FATAL_ERROR "a check passed that MSVC fails")
        endif()
        if(NOT (WINDOWS_H AND ALIGNED AND SOCKETS AND AVX2 AND LONG EQUAL 4 AND MSVC_VERSION EQUAL 1940))
          message(FATAL_ERROR "a check failed that MSVC passes")
        endif()
        add_library(demo a.cc)
        target_link_libraries(demo OpenMP::OpenMP_CXX)
        target_compile_definitions(demo PRIVATE "TEXT=\\"a b\\"")
        if(MSVC)
          target_compile_options(demo PRIVATE /W3 /WX)
        endif()
    """
    source = "static_assert(_OPENMP == 200203 && sizeof(TEXT) == 4, TEXT);\nint f(size_t a) { return a; }\n"
    found = cross({"CMakeLists.txt": START + script, "a.cc": source})
    assert (found.symbols, found.levels, found["unverified"]) == (["C4267"], ["error"], [])
    assert cross({"CMakeLists.txt": f"{START}{script}\n# with the answers of the first time"}) == found


def test_a_library_of_the_host_is_found_without_its_c_library(cross):
    if not Path("/usr/include/zlib.h").exists():
        pytest.skip("needs zlib's headers")
    script = f"{LIBRARY}find_package(ZLIB REQUIRED)\ntarget_include_directories(demo PRIVATE /usr/include)\n"
    found = cross({"CMakeLists.txt": script, "a.cc": f"#include <zlib.h>\nauto v = zlibVersion();\n{POSIX}"})
    assert (found.symbols, found["unverified"]) == (["sleep"], [])


def test_scripts_get_no_secret_and_cannot_change_the_tree(cross, monkeypatch):
    for name in ("GITHUB_TOKEN", "DEPLOY_PASSWORD", "CXXFLAGS"):
        monkeypatch.setenv(name, "hidden-value")
    script = """
        execute_process(COMMAND env OUTPUT_VARIABLE seen)
        if(seen MATCHES hidden-value OR NOT "$ENV{FLAVOUR}" STREQUAL plain)
          message(FATAL_ERROR "wrong environment")
        endif()
        file(RENAME ${CMAKE_SOURCE_DIR}/old.txt ${CMAKE_SOURCE_DIR}/moved.txt)
        file(WRITE ${CMAKE_SOURCE_DIR}/config.h "int b;")
    """
    files = {"CMakeLists.txt": LIBRARY + script, "a.cc": '#include "config.h"\n', "old.txt": "kept"}
    files["kcheck.yaml"] = "cross: {env: {FLAVOUR: plain}}"
    assert cross(files).is_clean
    assert cross({"CMakeLists.txt": f"{LIBRARY}{script}\n# again"}).is_clean
    assert sorted(file.name for file in cross.root.iterdir()) == sorted(files)


def test_generated_headers_are_generated_and_kept_current(cross):
    script = """
        add_custom_command(OUTPUT made.h COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_SOURCE_DIR}/made.txt made.h
                           DEPENDS made.txt)
        add_custom_target(other COMMAND ${CMAKE_COMMAND} -E touch other.h)
        add_dependencies(demo other)
        target_sources(demo PRIVATE made.h)
        target_include_directories(demo PRIVATE ${CMAKE_BINARY_DIR})
    """
    source = '#include "made.h"\n#include "other.h"\n#if BROKEN\nint a = sleep(1);\n#endif\nint b;\n'
    assert cross({"CMakeLists.txt": LIBRARY + script, "a.cc": source, "made.txt": "#define BROKEN 0\n"}).is_clean
    assert cross({"made.txt": "#define BROKEN 1\n"}).symbols == ["sleep"]


def test_a_header_that_a_compiled_tool_writes_is_missing(cross):
    script = """
        add_executable(tool tool.cc)
        add_custom_command(OUTPUT made.h COMMAND tool > made.h DEPENDS tool)
        target_sources(demo PRIVATE made.h)
        target_include_directories(demo PRIVATE ${CMAKE_BINARY_DIR})
    """
    found = cross(
        {"CMakeLists.txt": LIBRARY + script, "a.cc": '#include "made.h"\nint a = made;', "tool.cc": "int main() {}"}
    )
    assert (found["findings"], "`made.h` was not found" in found.reasons["a.cc"]) == ([], True)


def test_a_file_that_a_script_reads_configures_again(cross):
    script = f"{LIBRARY}file(STRINGS flags.txt flags)\ntarget_compile_options(demo PRIVATE ${{flags}})\n"
    assert cross({"CMakeLists.txt": script, "flags.txt": "/W1", "a.cc": "int f(size_t a) { return a; }"}).is_clean
    assert cross({"flags.txt": "/W3"}).symbols == ["C4267"]


def test_options_targets_and_architectures(cross):
    script = """
        cmake_minimum_required(VERSION 3.20)
        project(demo CXX)
        option(WITH_EXTRA "" OFF)
        add_library(demo ../a.cc)
        add_library(rare EXCLUDE_FROM_ALL ../rare.cc)
        if(WITH_EXTRA)
          add_library(extra ../extra.cc)
        endif()
    """
    files = {
        "cmake/CMakeLists.txt": script,
        "kcheck.yaml": "cross: {source: cmake}",
        "rare.cc": POSIX,
        "extra.cc": POSIX,
    }
    found = cross({**files, "a.cc": 'static_assert(sizeof(void*) == 8, "");'})
    assert "try `-DWITH_EXTRA=ON`" in found.reasons["extra.cc"]
    assert "only the target `rare`" in found.reasons["rare.cc"]
    found = cross({"kcheck.yaml": "cross: {source: cmake, targets: [all, rare], options: {WITH_EXTRA: true}}"})
    assert found.places == ["extra.cc:1", "rare.cc:1"]
    found = cross({}, "-DWITH_EXTRA:BOOL=OFF", "--arch", "x64,X86", path="a.cc")
    assert [finding["message"].partition(",")[0] for finding in found["findings"]] == ["for x86"]


def test_a_warning_option_of_gcc_is_an_error_in_its_script(cross):
    found = cross({"CMakeLists.txt": f"{LIBRARY}target_compile_options(demo PRIVATE -Wall -Wextra)\n", "a.cc": ""})
    assert (found.symbols, found.places) == (["-Wextra"], ["CMakeLists.txt:4"])


@pytest.mark.parametrize(
    ("files", "options", "code", "text"),
    [
        ({"CMakeLists.txt": f"{LIBRARY}find_package(Nowhere REQUIRED)"}, [], 3, "CMake Error at CMakeLists.txt:4"),
        ({"CMakeLists.txt": LIBRARY, "kcheck.yaml": "cross: {targets: [none]}"}, [], 2, "unknown target 'none'"),
        ({"CMakeLists.txt": LIBRARY, "a.cc": "#include <absent.h>"}, [], 3, "nothing was compiled"),
        ({"CMakeLists.txt": "execute_process(COMMAND sleep 60)", "kcheck.yaml": "cross: {timeout: 1}"}, [], 3, "1 s"),
        ({}, [], 2, "has no CMakeLists.txt"),
        ({}, ["--preset", "paddle"], 2, "--build-dir"),
        ({}, ["--arch", "arm46"], 2, "Did you mean `arm64`?"),
        ({}, ["-DFOO"], 2, "NAME=VALUE"),
    ],
)
def test_clear_failures(cross, kcheck, write, files, options, code, text):
    done = kcheck("cross", write({"a.cc": "", **files}, cross.root), *options)
    assert (done.code, text in " ".join(done.err.split())) == (code, True), done.err


def test_missing_programs_are_named(cross, kcheck, write, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    done = kcheck("cross", write({"CMakeLists.txt": LIBRARY, "a.cc": ""}, cross.root))
    assert (done.code, "needs cmake and ninja" in done.err) == (3, True)


def test_a_misspelt_option_is_named(cross, kcheck, write):
    files = {"CMakeLists.txt": f'{LIBRARY}option(WITH_ZLIB "" OFF)', "a.cc": ""}
    done = kcheck("cross", write(files, cross.root), "-DWITH_ZLIP=ON")
    assert "do not use `WITH_ZLIP`. Did you mean `WITH_ZLIB`?" in done.out


@pytest.mark.parametrize(("language", "arch", "size"), [("C", "x64", 8), ("CXX", "x86", 4)])
def test_cmake_knows_the_size_of_a_pointer(cross, language, arch, size):
    source = "a.c" if language == "C" else "a.cc"
    script = f"""
        cmake_minimum_required(VERSION 3.20)
        project(demo {language})
        add_library(demo {source})
        target_compile_definitions(demo PRIVATE SIZE=${{CMAKE_SIZEOF_VOID_P}})
    """
    assert cross({"CMakeLists.txt": script, source: f"char a[SIZE == {size} ? 1 : -1];"}, "--arch", arch).is_clean


def test_a_shared_library_of_the_host_does_not_stop_the_build(cross):
    script = """
        add_library(host SHARED IMPORTED)
        set_target_properties(host PROPERTIES IMPORTED_LOCATION /usr/lib/libhost.so)
        include(CheckCXXSourceCompiles)
        set(CMAKE_REQUIRED_LIBRARIES host)
        check_cxx_source_compiles("int main() {}" LINKS)
        add_executable(tool a.cc)
        target_link_libraries(tool host)
    """
    assert cross({"CMakeLists.txt": LIBRARY + script, "a.cc": POSIX}).symbols == ["sleep"]


def test_scripts_that_install_and_pack_for_windows(cross):
    script = """
        if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
          set(CMAKE_INSTALL_PREFIX c:/demo)
        endif()
        file(RELATIVE_PATH up ${CMAKE_INSTALL_PREFIX}/lib ${CMAKE_INSTALL_PREFIX})
        include(InstallRequiredSystemLibraries)
        set(CPACK_RESOURCE_FILE_LICENSE "${CMAKE_SOURCE_DIR}\\\\a.cc")
        include(CPack)
        execute_process(COMMAND ${CMAKE_DUMPBIN} COMMAND_ERROR_IS_FATAL ANY)
        execute_process(COMMAND ${CMAKE_DUMPBIN} /headers lib/usb.lib OUTPUT_VARIABLE headers)
        if(NOT headers MATCHES "DLL name +: usb.dll")
          message(FATAL_ERROR "no DLL")
        endif()
        cpack_add_component(runtime)
        cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
        target_compile_definitions(demo PRIVATE CORES=${cores})
    """
    assert cross({"CMakeLists.txt": LIBRARY + script, "a.cc": 'static_assert(CORES > 0, "");'}).is_clean


def test_a_source_of_a_unity_build_is_compiled_after_those_before_it(cross):
    script = """
        cmake_minimum_required(VERSION 3.20)
        project(demo CXX)
        foreach(name first second)
          file(APPEND ${CMAKE_BINARY_DIR}/unity.cc "#include <${CMAKE_SOURCE_DIR}/${name}.cc>\\n")
        endforeach()
        add_library(demo ${CMAKE_BINARY_DIR}/unity.cc)
    """
    files = {"first.cc": "#include <windows.h>\nint a;\n", "second.cc": "int b = a;\nenum Level { ERROR };\n"}
    found = cross({"CMakeLists.txt": script, **files})
    assert (found.places, found["unverified"]) == (["second.cc:2"], [])


def test_folders_of_one_library_are_merged(write, tmp_path, monkeypatch):
    folders = [write({f"ssl/{name}": name}, tmp_path / name) for name in ("ssl.h", "settings.h")]
    monkeypatch.setattr(host, "include_folders", lambda: folders)
    host.write(tmp_path / "prefix", Path(pytest.importorskip("ziglang").__file__).parent / "lib")
    assert [(tmp_path / "prefix/include/ssl" / name).read_text() for name in ("ssl.h", "settings.h")] == [
        "ssl.h",
        "settings.h",
    ]


@pytest.mark.parametrize("source", ['#pragma message("library: none")\n', "#error library: none\n"])
def test_a_check_prints_the_same_each_time(cross, source):
    script = """
        try_compile(works ${CMAKE_BINARY_DIR}/probe SOURCES ${CMAKE_SOURCE_DIR}/probe.cc OUTPUT_VARIABLE output)
        if(NOT output MATCHES "library: none")
          message(FATAL_ERROR "no message")
        endif()
    """
    for comment in ("# first", "# again"):
        files = {"CMakeLists.txt": f"{LIBRARY}{script}\n{comment}", "a.cc": "", "probe.cc": source}
        assert cross(files)["stats"] == {"sources": 1}
