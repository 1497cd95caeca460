import pytest

BOUND = 'm.def("blend(Tensor a) -> ()"); m.impl("blend", torch::kCUDA, &blend);'
DECLARED = "void blend(at::Tensor& a);"
DEFINED = "void blend(torch::Tensor& out) {}"
ERROR, WARNING = (f"{level} entry-guard-mismatch blend" for level in ("error", "warning"))
GPU_BUILD = """
    find_package(Torch REQUIRED)
    if(HIP_FOUND)
      set(GPU_LANG HIP)
    elseif(CUDA_FOUND)
      set(GPU_LANG CUDA)
    else()
      message(FATAL_ERROR "no GPU")
    endif()
    set(SOURCES csrc/bindings.cpp)
    {}
    add_library(_C MODULE ${{SOURCES}})
"""


def under(condition, text, otherwise=""):
    return f"#if {condition}\n{text}\n#else\n{otherwise}\n#endif\n"


@pytest.mark.parametrize(
    ("source", "found"),
    [
        (DEFINED, []),
        (under("CUDA_VERSION >= 12000", DEFINED, DEFINED), []),
        (under("CUDA_VERSION >= 10020", DEFINED), []),
        (under("defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800", "", DEFINED), []),
        (under("!defined(_WIN32)", DEFINED), []),
        (under("CUDA_VERSION >= 12000", DEFINED), [ERROR]),
        (under("CUDA_VERSION >= 12000", DEFINED, "void blend(const at::Tensor& a) {}"), [ERROR]),
        (under("defined(__AVX512F__)", DEFINED), [WARNING]),
        (f"namespace other {{ {DEFINED} }}", [WARNING]),
        (f"static {DEFINED}", [WARNING]),
        ("", [WARNING]),
        (under("TORCH_VERSION_MAJOR >= 2", DEFINED), [WARNING]),
        (under("defined(CUTLASS_HAS_SM90)", DEFINED), [WARNING]),
        (under("defined(CUTLASS_HAS_SM90)", DEFINED, "void blend() {}"), [ERROR]),
        ("void blend(TensorReference a) {}", []),
        ("void blend(at::Tensor& a, bool fast) {}", [ERROR]),
    ],
)
def test_branches(extension, levels, source, found):
    assert levels(extension(BOUND, DECLARED, {"csrc/blend.cu": source})) == found


def test_a_stub_with_other_parameters_is_shown_beside_the_declaration(extension):
    source = under("CUDA_VERSION >= 12000", DEFINED, "void blend(at::Tensor& a, bool fast) {}")
    (finding,) = extension(BOUND, DECLARED, {"csrc/blend.cu": source})["findings"]
    assert finding["help"].splitlines()[-1] == "> -              | bool fast"


@pytest.mark.parametrize(
    "source", ["DEFINE_KERNEL(blend, float);", "#define MAKE(x) void ble##x(at::Tensor&) {} blen##d"]
)
def test_a_macro_may_define_it(extension, source):
    result = extension(BOUND, DECLARED, {"csrc/blend.cu": source})
    assert (result.brief, len(result["unverified"])) == ([], 1)


def test_rocms_definition_is_not_cudas(extension, levels):
    files = {"csrc/blend.hip": DEFINED}
    assert levels(extension(BOUND, DECLARED, files)) == []
    files["csrc/blend.cu"] = under("CUDA_VERSION >= 12000", DEFINED)
    assert levels(extension(BOUND, DECLARED, files)) == [ERROR]


def test_braces_that_only_one_configuration_has(extension):
    loop = under("defined(USE_ROCM)", "for (;;) {", "if (done) return;") + "#if defined(USE_ROCM)\n}\n#endif\n"
    heads = under("defined(USE_ROCM)", "void wide(", "void narrow(") + "int a) {}\n"
    source = f"namespace mixer {{\nvoid kernel() {{\n{loop}}}\n{heads}{DEFINED}\n}}"
    result = extension(BOUND, f"namespace mixer {{ {DECLARED} }} using namespace mixer;", {"csrc/blend.cu": source})
    assert (result.brief, result["unverified"]) == ([], [])


FOR_CUDA = 'if(GPU_LANG STREQUAL "CUDA")\nlist(APPEND SOURCES csrc/blend.cu)\nendif()'
HIPIFIED = FOR_CUDA + '\nif(GPU_LANG STREQUAL "HIP")\nlist(APPEND SOURCES ${CMAKE_BINARY_DIR}/csrc/blend.hip)\nendif()'
BY_OPTION = 'option(FAST "" ON)\nif(FAST)\nlist(APPEND SOURCES csrc/blend.cu)\nadd_definitions(-DHAS_FAST)\nendif()'
BY_ARCHITECTURE = 'if(CMAKE_CUDA_FLAGS MATCHES "sm_90")\nlist(APPEND SOURCES csrc/blend.cu)\nendif()'


@pytest.mark.parametrize(
    ("cmake", "guard", "found"),
    [
        (FOR_CUDA, "1", [ERROR]),
        (FOR_CUDA, "!defined(USE_ROCM)", []),
        (FOR_CUDA, "defined(USE_ROCM)", [ERROR]),
        (HIPIFIED, "1", []),
        (BY_OPTION, "1", [ERROR]),
        (BY_OPTION, "defined(HAS_FAST)", []),
        (BY_ARCHITECTURE, "1", [ERROR]),
        ("", "1", [WARNING]),
    ],
)
def test_cmakes_conditions(extension, levels, cmake, guard, found):
    files = {"CMakeLists.txt": GPU_BUILD.format(cmake), "csrc/blend.cu": DEFINED}
    result = extension(under(guard, BOUND), DECLARED, files)
    assert (levels(result), result["unverified"]) == (found, [])


def test_a_compilers_macro_may_mean_cmakes_condition(extension):
    files = {"CMakeLists.txt": GPU_BUILD.format(BY_OPTION), "csrc/blend.cu": DEFINED}
    result = extension(under("defined(__powerpc64__)", BOUND), DECLARED, files)
    assert (result.brief, len(result["unverified"])) == ([], 1)


def test_a_warm_run_follows_an_edit(extension):
    assert extension(BOUND, DECLARED, {"csrc/blend.cu": DEFINED}).brief == []
    assert extension(BOUND, DECLARED, {"csrc/blend.cu": "void blend(int64_t) {}"}).symbols == ["blend"]
    assert extension(BOUND, DECLARED, {"csrc/more.cu": DEFINED}).brief == []


@pytest.mark.parametrize(("least", "found"), [("12.0", []), ("11.8", [ERROR])])
def test_cmake_may_need_the_same_cuda(extension, levels, least, found):
    target = "add_library(a csrc/bindings.cpp csrc/a.cu)"
    cmake = f"if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL {least})\n{target}\nendif()"
    files = {"CMakeLists.txt": f"project(a CUDA)\n{cmake}", "csrc/a.cu": under("CUDA_VERSION >= 12000", DEFINED)}
    assert levels(extension(BOUND, DECLARED, files)) == found


def test_another_library_may_define_what_the_tree_does_not(extension):
    files = {"setup.py": 'Extension("a", ["csrc/bindings.cpp"], libraries=["kernels"])'}
    result = extension(BOUND + BOUND.replace("blend", "fade"), DECLARED + DECLARED.replace("blend", "fade"), files)
    assert (result.brief, len(result["unverified"])) == ([], 1)


def test_a_namespace_that_each_branch_closes(extension, levels):
    source = "namespace a { namespace b {\n" + under("CUDA_VERSION >= 12000", f"}} }}\n{DEFINED}", "} }\nSTUB")
    result = extension(BOUND, DECLARED, {"csrc/blend.cu": source.replace("STUB", DEFINED)})
    assert (result.brief, result["unverified"]) == ([], [])
    assert levels(extension(BOUND, DECLARED, {"csrc/blend.cu": source.replace("STUB", "")})) == [ERROR]


def test_a_function_that_the_binding_does_not_always_see(extension, levels):
    assert levels(extension(BOUND, under("CUDA_VERSION >= 12000", DEFINED))) == [ERROR]
    files = {"csrc/ops.h": under("!defined(USE_ROCM)", DECLARED), "csrc/blend.cu": DEFINED}
    assert extension(BOUND, '#include "ops.h"', files).brief == []  # nothing says that it is built for ROCm
    files["CMakeLists.txt"] = GPU_BUILD.format(HIPIFIED)
    (finding,) = extension(BOUND, '#include "ops.h"', files)["findings"]
    assert finding["message"] == "`blend` is bound, but is not declared when `USE_ROCM` is defined"


@pytest.mark.parametrize(("check", "found"), [("", [ERROR]), ('assert cuda_version >= Version("12.3")', [WARNING])])
def test_setup_py_may_need_the_same_cuda(extension, levels, check, found):
    files = {"setup.py": f'{check}\nglob("csrc/*")', "csrc/a.cu": under("CUDA_VERSION >= 12000", DEFINED)}
    assert levels(extension(BOUND, DECLARED, files)) == found


def test_a_function_for_one_platform_that_is_bound_on_all(extension, levels):
    assert levels(extension(BOUND, under("defined(__APPLE__)", DEFINED))) == [WARNING]


def test_a_template_of_the_build_may_hold_the_stub(extension):
    result = extension(BOUND, DECLARED, {"csrc/a.cu": under("CUDA_VERSION >= 12000", DEFINED), "b.cu.in": DEFINED})
    assert (result.brief, len(result["unverified"])) == ([], 1)


def test_each_rule_follows_an_edit_of_a_header(extension):
    files = {"csrc/ops.h": DECLARED, "csrc/blend.cu": DEFINED}
    assert extension(BOUND, '#include "ops.h"', files).brief == []
    found = extension(BOUND, '#include "ops.h"', {"csrc/ops.h": "void blend(at::Tensor& a, bool fast);"}).brief
    assert sorted(found) == ["entry-guard-mismatch blend", "signature-mismatch blend"]


def test_rocms_definition_has_other_parameters(extension, levels):
    assert levels(extension(BOUND, DECLARED, {"csrc/a.cu": DEFINED, "csrc/a.hip": "void blend() {}"})) == [WARNING]
    assert extension(BOUND, DECLARED, {"csrc/a.hip": DEFINED}).brief == []


@pytest.mark.parametrize(
    ("more", "found"),
    [
        ("[]", [WARNING]),
        ("global_sources", [WARNING]),
        ('["csrc/a.cu"]', []),
        ("glob(pattern)", []),
        ("recursive_glob(pattern)", []),
        ("os.listdir(folder)", []),
        ("sources_in(os.walk(folder))", []),
        ("list(folder.iterdir())", []),
    ],
)
def test_one_setup_script_leaves_the_source_out(extension, levels, more, found):
    scripts = {"setup.py": '["csrc/bindings.cpp", "csrc/a.cu"]', "setup_rocm.py": f'["csrc/bindings.cpp"] + {more}'}
    assert levels(extension(BOUND, DECLARED, {"csrc/a.cu": DEFINED, **scripts})) == found
