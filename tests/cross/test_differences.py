"""Each difference in data/cross/compiler.yaml, as a project's code sees it."""

import pytest

from ci_tools.cross.toolchain.knowledge import differences

KNOWN = differences()
RUNTIME = "stdio stdlib string math time signal io process fcntl limits wchar stdint sys/stat sys/types"
C_HEADERS = "".join(f"#include <{name}.h>\n" for name in RUNTIME.split())
BATCH = 25  # fewer than the errors that one source may have


def batches(names):
    return [names[start : start + BATCH] for start in range(0, len(names), BATCH)]


def must(condition):
    return f"#if !({condition})\n#error {condition}\n#endif\n"


@pytest.mark.parametrize("before", ["", "#include <vector>\n#include <windows.h>\n"])
def test_code_sees_msvc_and_not_gcc(snippet, before):
    absent = "__GNUC__ __clang__ __MINGW32__ __x86_64__ __SSE2__ __SIZEOF_INT128__ _LIBCPP_VERSION __BYTE_ORDER__"
    absent += " __ATOMIC_ACQUIRE"
    conditions = [f"!defined({name})" for name in (*absent.split(), *KNOWN.gnu_operators.split())]
    conditions += ["_MSC_VER == 1940", "_WIN64", "_M_X64", "_MSVC_LANG == 201703L", "__cplusplus == 199711L"]
    conditions += [f"{name} == {value}" for name, value in KNOWN.defined.items()]
    sizes = 'static_assert(sizeof(long) == 4 && sizeof(wchar_t) == 2 && sizeof(long double) == 8, "");'
    assert snippet(before + "".join(map(must, conditions)) + sizes).is_clean


@pytest.mark.parametrize(
    ("flags", "condition"),
    [
        ("/std:c++20 /Zc:__cplusplus", "__cplusplus == 202002L"),
        ("", "_MSVC_LANG == 201402L && _MSVC_TRADITIONAL && defined(_DLL) && !defined(_DEBUG)"),
        ("/MTd", "defined(_DEBUG) && !defined(_DLL)"),
        ("/arch:AVX2", "defined(__AVX2__) && !defined(__FMA__) && !defined(__AVX512F__)"),
        ("/std:c++20 /Zc:char8_t-", "!defined(__cpp_char8_t) && _HAS_CXX17 && _HAS_CXX20"),
        ("/D__SSE2__ /D__arm__ /DGTEST_HAS_PTHREAD", "__SSE2__ && __arm__ && !defined(GTEST_HAS_PTHREAD)"),
        ("/openmp", "_OPENMP == 200203"),
        ("/GR-", "!defined(_CPPRTTI)"),
    ],
)
def test_options_define_macros(snippet, flags, condition):
    assert snippet("#include <string>\n" + must(condition), flags).is_clean


def test_c_has_a_version_only_with_a_standard(snippet):
    assert snippet(C_HEADERS + must("!defined(__STDC_VERSION__)"), "", name="a.c").is_clean
    assert snippet(C_HEADERS + must("__STDC_VERSION__ == 201112L"), "/std:c11", name="a.c").is_clean


@pytest.mark.parametrize(
    ("arch", "macro", "size"), [("x64", "_M_X64", 8), ("x86", "_M_IX86", 4), ("arm64", "_M_ARM64", 8)]
)
def test_system_headers_compile_cleanly(snippet, arch, macro, size):
    own = [name for names in KNOWN.headers for name in names.split() if arch == "arm64" or "neon" not in name]
    names = ["WinSock2.h", "Windows.h", "intrin.h", "TraceLoggingProvider.h", "filesystem", "future", "random", *own]
    text = C_HEADERS + "".join(f"#include <{name}>\n" for name in names) + must(macro)
    assert snippet(f"{text}static_assert(sizeof(void*) == {size});", "/std:c++17 /W4 /WX", arch=arch).is_clean


@pytest.mark.parametrize(
    "names", batches([*KNOWN.mingw_names.split(), *KNOWN.mingw_macros.split(), "ssize_t", "pid_t", "PATH_MAX"])
)
def test_what_only_mingw_has_is_undeclared(snippet, names):
    uses = "".join(f"int use{index} = sizeof({name});\n" for index, name in enumerate(names))
    assert snippet(f"{C_HEADERS}#include <string>\n{uses}").symbols == names


def test_a_project_may_define_what_only_mingw_has(snippet):
    own = "".join(f"struct {name} {{}};\n" for name in (*KNOWN.mingw_names.split(), "ssize_t", "pid_t"))
    text = f"#define PATH_MAX 7\n#define __has_feature(x) 0\n{C_HEADERS}{own}#include <fstream>\n"
    assert snippet(text + must("PATH_MAX == 7 && !__has_feature(cxx_rtti)")).is_clean


@pytest.mark.parametrize(
    ("arch", "names"),
    [("x64", names) for names in batches(KNOWN.absent.split())]
    + [(arch, names) for arch, each in KNOWN.architectures.items() for names in batches(each.absent.split())],
)
def test_builtins_that_msvc_lacks(snippet, arch, names):
    uses = "".join(f"int use{index} = sizeof({name});\n" for index, name in enumerate(names))
    assert snippet(f"#include <intrin.h>\n{uses}", arch=arch).symbols == names


def test_a_project_may_replace_a_builtin(snippet):
    text = """
        inline int __builtin_ctz(unsigned) { return 0; }
        #ifndef __builtin_expect
        #define __builtin_expect(x, y) (x)
        #endif
        #if !defined(__attribute__)
        #define __attribute__(x)
        #endif
        #include <vector>
        __attribute__((unused)) int a = __builtin_expect(__builtin_ctz(2), 0);
    """
    assert snippet(text).is_clean


def test_keywords_of_gcc(snippet):
    uses = {
        "__attribute__": "__attribute__((aligned(8))) int a;",
        "__asm__": 'void b() { __asm__("nop"); }',
        "__restrict__": "int* __restrict__ c;",
        "__inline__": "__inline__ void d() {}",
        "__volatile__": "__volatile__ int e;",
        "__thread": "__thread int f;",
        "__alignof__": "int g = __alignof__(int);",
        "__attribute": "__attribute((unused)) int h;",
        "asm": 'void i() { asm volatile("nop"); }',
        "__extension__": "__extension__ int j;",
        "_Complex": "double _Complex k;",
    }
    assert snippet("\n".join(uses.values())).symbols == list(KNOWN.gnu_keywords)


def test_keywords_of_msvc(snippet):
    text = """
        #include <windows.h>
        static __forceinline unsigned __int64 f(_In_ __int8 a, _Out_opt_ __int32 __unaligned* b) { return a + *b; }
        DECLSPEC_NORETURN void WINAPI g(void);
        DECLSPEC_ALIGN(16) __declspec(thread) int h;
        int i(void) { __try { return 1; } __except (1) { return 2; } }
    """
    assert snippet(text, "", name="a.c").is_clean


def test_functions_that_need_their_header(snippet):
    for header, names in KNOWN.needs_header.items():
        calls = "".join(f"void use_{name}() {{ {name}(0); }}\n" for name in names.split())
        found = snippet(f"#include <stdio.h>\n{calls}")["findings"]
        assert [(each["symbol"], header in each["help"]) for each in found] == [(name, True) for name in names.split()]


def test_posix_headers_are_missing_and_compiling_goes_on(snippet):
    text = "#include <unistd.h>\n#include <sys/mman.h>\n#include <cpuid.h>\nint a = sleep(1);\n"
    assert snippet(text).symbols == ["unistd.h", "sys/mman.h", "cpuid.h", "sleep"]
    assert snippet("#include <linux/futex.h>\n").symbols == ["linux/futex.h"]


def test_has_include_finds_no_posix_header(snippet):
    assert snippet("int b;\n#if __has_include(<unistd.h>)\n#include <unistd.h>\nint a = sleep(1);\n#endif\n").is_clean


def test_x86_headers_are_missing_on_arm64(snippet):
    names = KNOWN.architectures["arm64"].missing_headers.split()
    assert snippet("".join(f"#include <{name}>\n" for name in names), arch="arm64").symbols == names


@pytest.mark.parametrize(
    ("start", "symbols"),
    [
        ("#include <cmath>", ["M_PI"]),
        ("#define _USE_MATH_DEFINES\n#include <cmath>", []),
        ("#include <utility>\n#define _USE_MATH_DEFINES\n#include <math.h>", []),
    ],
)
def test_math_constants(snippet, start, symbols):
    assert snippet(f"{start}\ndouble a = M_PI;\n").symbols == symbols


def test_min_and_max_come_with_windows_h(snippet):
    text = "#include <windows.h>\n#include <algorithm>\nint a = std::max(1, 2);\n"
    assert snippet(text).symbols == ["max"]
    assert snippet(text, "/DNOMINMAX").is_clean


def test_operator_names(snippet):
    text = "bool f(bool a, bool b) { return a and b; }\n"
    assert snippet(text).codes == ["C2059"]
    assert snippet(f"#include <ciso646>\n{text}").is_clean
    assert snippet(text, "/permissive-").is_clean


def test_prefetch_takes_a_char_pointer(snippet):
    text = "#include <xmmintrin.h>\nvoid f(float* p) { _mm_prefetch(POINTER, _MM_HINT_T0); }\n"
    assert snippet(text, "/DPOINTER=p").places == ["a.cc:2"]
    assert snippet(text, "/DPOINTER=(char*)p").is_clean


def test_winerror_h_declares_hresult(snippet):
    assert snippet("#include <winerror.h>\nHRESULT a = S_OK;\n").is_clean


def test_a_template_is_checked_early_only_in_conforming_mode(snippet):
    text = "template <class T> void f() { sleep(1); }\n"
    assert snippet(text).is_clean
    assert snippet(text, "/std:c++20").symbols == ["sleep"]


@pytest.mark.parametrize("name", ["interface", "small"])
def test_names_that_come_with_the_whole_of_windows_h(snippet, name):
    text = f"#include <windows.h>\n#include <shlobj.h>\nvoid f(int {name}) {{}}\n"
    assert snippet(text).places == ["a.cc:3"]
    assert snippet(text.replace("<shlobj.h>", "<vector>"), "/DWIN32_LEAN_AND_MEAN").is_clean


def test_keywords_of_c11_need_their_option(snippet):
    uses = ["int* restrict a;", "_Alignas(8) int b;", "_Noreturn void c(void);", "int d = _Generic(1, int: 1);"]
    text = "\n".join([*uses, "__declspec(restrict) void* e(void);"])
    assert snippet(text, "", name="a.c").symbols == list(KNOWN.c11_keywords)
    assert snippet(text, "/std:c11", name="a.c").is_clean


def test_the_command_line_may_replace_a_keyword_or_a_builtin(snippet):
    text = "int* restrict a;\n__attribute__((unused)) int b = __builtin_expect(1, 1);\n"
    assert snippet(text, "/Drestrict= /D__attribute__(x)= /D__builtin_expect(x,y)=x", name="a.c").is_clean


@pytest.mark.parametrize("name", ["a.c", "a.cc"])
def test_x86_vectors_are_unions(snippet, name):
    text = """#include <immintrin.h>
        float good(__m128 a, __m256i b) {
          a = _mm_insert_ps(_mm_shuffle_ps(a, a, _MM_SHUFFLE(0, 1, 2, 3)), a, 0);
          _MM_TRANSPOSE4_PS(a, a, a, a);
          _mm256_storeu_si256(&b, _mm256_loadu_si256(&b));
          return a.m128_f32[_mm256_extract_epi32(b, 0) + b.m256i_i32[0]];
        }
    """
    assert snippet(text, name=name).is_clean
    uses = ["a = a + a;", "a += a;", "a = -a;", "(void)a[0];", "(void)(__m256i)a;"]
    faults = "".join(f"void bad{index}(__m256 a) {{ {use} }}\n" for index, use in enumerate(uses))
    assert snippet(f"#include <immintrin.h>\n{faults}", name=name).places == [f"{name}:{n}" for n in range(2, 7)]


def test_a_project_may_give_vectors_operators(snippet):
    text = "#include <immintrin.h>\n__m256 operator+(__m256, __m256);\n__m256 f(__m256 a) { return a + a; }\n"
    assert snippet(text).is_clean


@pytest.mark.parametrize("name", ["a.c", "a.cc"])
def test_neon_vectors_are_unions(snippet, name):
    text = """#include <arm_neon.h>
        uint32x4_t a = {1, 2, 3, 4};
        uint32x4_t b = {1, 2};
        uint32x4_t add(uint32x4_t c) { return c + c; }
        unsigned good(unsigned* d) { vst1q_u32(d, vaddq_u32(vld1q_u32(d), b)); return vgetq_lane_u32(b, 0); }
        #ifdef __AVX2__
        #error
        #endif
    """
    assert snippet(text, "/arch:AVX2", name=name, arch="arm64").places == [f"{name}:2", f"{name}:4"]


@pytest.mark.parametrize("header", KNOWN.wrong_includes[0].headers.split()[::4])
def test_a_part_of_the_sdk_needs_windows_h_before_it(snippet, header):
    assert snippet(f"#include <{header}>\n#include <windows.h>\n").symbols == [header]
    assert snippet(f"#include <windows.h>\n#include <{header}>\n").is_clean


def test_winsock2_h_comes_before_the_whole_of_windows_h(snippet):
    text = "#include <windows.h>\n#include <winsock2.h>\n"
    assert snippet(text).codes == ["C2011"]
    assert snippet(text, "/DWIN32_LEAN_AND_MEAN").is_clean
    assert snippet(text, "/D_WINSOCKAPI_").is_clean


def test_atomics_in_c_need_their_option(snippet):
    text = "#include <stdatomic.h>\natomic_int a;\n"
    assert snippet(text, "/std:c11", name="a.c").symbols == ["stdatomic.h"]
    assert snippet(text, "/std:c11 /experimental:c11atomics", name="a.c").is_clean


def test_a_name_of_the_sdk_needs_its_header(snippet):
    [finding] = snippet("DWORD a;\n#include <windows.h>\n")["findings"]
    assert finding["help"] == "Include `<windows.h>`."
    text = "#include <windows.h>\nHCRYPTPROV a;\n"
    assert snippet(text, "/DWIN32_LEAN_AND_MEAN").symbols == ["HCRYPTPROV"]
    assert snippet(text).is_clean


def test_arm64_has_popcnt(snippet):
    text = "#include <intrin.h>\nauto a = __popcnt16(1) + __popcnt(1) + __popcnt64(1);\n"
    assert snippet(text, arch="arm64")["findings"] == []
