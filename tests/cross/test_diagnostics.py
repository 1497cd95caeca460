"""Each entry of data/cross/diagnostics.yaml, and the errors that must stay doubts."""

import pytest

from ci_tools.cross import rules
from ci_tools.cross.toolchain.knowledge import translations

WARNINGS = [
    ("C4305", 1, "float a = 0.1;"),
    ("C4244", 3, "float f(double a) { return a; }"),
    ("C4244", 2, "int f(double a) { return a; }"),
    ("C4244", 2, "int a = 1.5;"),
    ("C4267", 3, "unsigned long f(size_t a) { return a; }"),
    ("C4244", 3, "int f(unsigned long long a) { return a; }"),
    ("C4244", 3, "long f(long long a) { return a; }"),
    ("C4244", 3, "typedef long long ssize_t; int f(ssize_t a) { return a; }"),
    ("C4067", 1, "int a;\n#if defined(__has_feature) && __has_feature(x)\n#endif\n"),
    ("C4838", 1, "void f(unsigned a, int* b) { int c[] = {a}; *b = c[0]; }"),
    ("C4702", 4, "int f(int a) { return a; return a + 1; }"),
    ("C4702", 4, "void f(int a) { for (int i = 0; i < a; ++i) { return; } }"),
    ("C4189", 4, "void f(int a) {\n  int b = a;\n}"),
    ("C4101", 3, "void f() {\n  int b;\n}"),
    ("C4311", 1, "long f(char* a) { return (long)a; }"),
    ("C4311", 1, "unsigned long f(void* a) { return (unsigned long)a; }"),
    ("C4293", 1, "long long f(long a) { return a << 40; }"),
    ("C4715", 1, "#include <cassert>\nint f(int a) { if (a) return 1; assert(false); }"),
    ("C4701", 4, "int f(int a) { int b; for (int i = 0; i < a; ++i) b = i; return b; }"),
]
ERRORS = [
    ("C2131", "int f(int n) { int a[n]; return a[0]; }"),
    ("C7555", "struct S { int a; }; S s = {.a = 1};"),
    ("C7562", "int a[] = {[1] = 1};"),
    ("C4576", "struct S { int a; }; S f() { return (S){1}; }"),
    ("C2059", "int f() { return ({ 1; }); }"),
    ("C2059", "#define ONE ({ 1; })\nint f() { return ONE; }"),
    ("C2143", "void f(int a) { switch (a) { case 1 ... 3: break; } }"),
    ("C2059", "int f(int a) { return a ?: 1; }"),
    ("C2059", "void* f() { a: return &&a; }"),
    ("C2121", "#define F(a) a\nF(\n#if 1\nint a;\n#endif\n)"),
    ("C1021", "#warning old"),
    ("C2429", "namespace a::b {}"),
    ("C7563", "struct S { int a : 1 = 0; };"),
    ("C2065", "int a = missing;"),
    ("C2061", "atomic_int a;"),
    ("C2039", "struct S {}; int f(S s) { return s.missing; }"),
    ("C2039", "struct S { int GetObject(); };\n#include <windows.h>\nint a = S().GetObject();"),
    ("C2466", "const int a[] = {};"),
    ("C2079", "struct S; S s;"),
    ("C2027", "template <class T> struct S; S<int> s;"),
    ("C2589", "#include <windows.h>\nstruct S { int min(); };"),
    ("C1017", "#if 1 +\n#endif"),
    ("C1020", "#endif"),
    ("C2059", "int a = 1"),
    ("C2632", "int char a;"),
    ("C2665", "#include <algorithm>\nlong long f(long long a) { return std::max(a, 0L); }"),
    ("C2668", "void f(int); void f(long long); void g(long a) { f(a); }"),
    ("C2872", "namespace a { int x; } int x; using namespace a; int y = x;"),
    ("C2660", "void (*f)(int); void g() { f(); }"),
    ("C2440", "long long a; long* b = &a;"),
    ("C2440", "long* b = static_cast<long*>(new int);"),
    ("C2676", "struct S {}; S f(S s) { return s + s; }"),
    ("C2280", "struct S { S(const S&) = delete; }; void f(S& s) { S t = s; }"),
    ("C2371", "void f(long long) {} void f(__int64) {}"),
    ("C2371", "#include <windows.h>\ntypedef char BOOL;"),
    ("C2511", "struct S { void f(long); }; void S::f(long long) {}"),
    ("C3668", "struct S { void f() override; };"),
    ("C2259", "struct S { virtual void f() = 0; }; S s;"),
    ("C2248", "class S { static int a; }; int b = S::a;"),
    ("C2196", "void f(int a) { switch (a) { case sizeof(int): case sizeof(long): break; } }"),
    ("C2338", 'static_assert(sizeof(long) == 8, "LP64");'),
    ("C2228", "int f(int a) { return a.b; }"),
    ("C2614", "struct S { S() : a(1) {} };"),
    ("C2487", "struct __declspec(dllexport) S { __declspec(dllexport) void f(); };"),
    ("C2491", "__declspec(dllimport) void f() {}"),
    ("C2492", "__declspec(dllexport) thread_local int a;"),
    ("C2201", "__declspec(dllexport) static int a;"),
    ("C2156", "void f() {\n#pragma float_control(precise, off, push)\n}"),
    ("C1189", "#ifdef _WIN32\n#error not ported\n#endif"),
    (
        "C2280",
        "#include <memory>\n#include <vector>\n"
        "struct __declspec(dllexport) S { std::vector<std::unique_ptr<int>> a; };",
    ),
    ("C2039", "#include <optional>\nusing std::optional;"),
    ("C2466", "template <int N> void f() { int a[N]; }\ntemplate void f<0>();"),
    ("C2466", "template <class T> void f(struct S* s) { int a[0]; }\ntemplate void f<int>(S*);"),
    ("C2010", "#define LOG(words...) f(words)"),
    ("C2398", "#include <vector>\nvoid f(size_t n) {\n  std::vector<long long> shape{1,\n n};\n}"),
    ("C2440", "#include <vector>\nint* f(std::vector<int>& v) { return v.begin(); }"),
    ("C2440", "#include <array>\nvoid f(std::array<int, 2>& v) { const auto* first = v.begin(); }"),
    ("C2440", "#include <array>\nvoid f(std::array<int, 2>& v, int* p) { p = v.begin(); }"),
    ("C2665", "#include <memory>\nstruct S { S(); };\nauto s = std::make_unique<S>(1);"),
    ("C2665", '#include <windows.h>\nauto a = LoadLibraryW("a.dll");'),
    ("C2665", "#include <windows.h>\nauto a = GetLastError(1);"),
    ("C2665", "#include <windows.h>\nvoid f(size_t a) { GetExitCodeProcess(0, &a); }"),
    ("C2665", "#include <windows.h>\n#include <intrin.h>\nvoid f(unsigned* a) { __cpuid(a, 0); }"),
    ("C2665", "#include <windows.h>\n#include <string>\nauto a = GetFileAttributesW(std::string().c_str());"),
    ("C2371", "#include <winsock2.h>\ninline unsigned long long htonll(unsigned long long a) { return a; }"),
    ("C2124", "float a = -1.0f / 0.0f;"),
    ("C2338", "#include <random>\nstd::uniform_int_distribution<unsigned char> a;"),
    ("C1004", "#if defined(A\n#endif"),
    ("C2011", "struct S; union S {};"),
    ("C2040", "bool f(char* a, int b) { return a == b; }"),
    ("C2046", "void f() { break; }"),
    ("C2102", "auto a = &1;"),
    ("C2118", "char a[sizeof(long) == 8 ? 1 : -1];"),
    ("C2166", "void f(const int* a) { *a = 1; }"),
    ("C2675", "struct S {}; S f(S s) { return -s; }"),
    ("C2451", "struct S {}; void f(S s) { if (s) {} }"),
    ("C2352", "struct S { void f(); }; void g() { S::f(); }"),
    ("C2360", "void f(int a) { switch (a) { case 1: int b = 1; case 2:; } }"),
    ("C2385", "struct A { int a; }; struct B { int a; }; struct C : A, B {}; int a = C().a;"),
    ("C2530", "int& a;"),
    ("C2555", "struct A { virtual long f(); }; struct B : A { long long f(); };"),
    ("C2662", "struct S { void f(); }; void g(const S& s) { s.f(); }"),
    ("C2732", 'void f(); extern "C" void f();'),
    ("C2894", 'extern "C" { template <class T> struct S; }'),
    ("C2874", "namespace a { int x; } int x; using a::x;"),
    ("C2976", "template <class T, class U> struct S {}; S<int> s;"),
    ("C2535", "struct S { S(long long); S(__int64); };"),
    ("C3867", "struct S { int f(); }; int a = S().f;"),
    ("C3493", "void f(int a) { [] { return a; }; }"),
    ("C3487", "auto f = [](bool a, long long b) { if (a) return 0L; return b; };"),
]
C_ERRORS = [
    ("C2057", "int f(void) { const int n = 2; int a[n]; return a[0]; }"),
    ("C2036", "void* f(void* a) { return a + 1; }"),
    ("C2016", "struct S {};"),
    ("C2143", "void f(int a) { switch (a) { case 1 ... 3: break; } }"),
    ("C2099", "int f(void); int a = f();"),
    ("LNK2019", "void f(void) { usleep(1); }"),
    ("C2078", "int a[1] = {1, 2};"),
    ("C2440", "struct S { int a; }; int f(struct S s) { return s; }"),
]
DOUBTS = [
    "#define F(a, b) a\nint a = F(1);",
    "#include <iterator>\nauto a = stdext::make_checked_array_iterator((int*)0, 0);",
    '#include <string>\nstatic_assert(sizeof(std::string) == 32, "");',
    "#include <windows.h>\nint a = SomeNewFunctionOfTheSdk();",
    "int a = _some_new_intrinsic();",
    '#include <exception>\n#ifdef _MSC_VER\nstd::exception a("text");\n#endif',
    "#include <cstddef>\nstd::thread* a;",
    '#include <stdlib.h>\nint putenv(int);\nextern "C" long rand();',
    "#include <a_library_that_is_not_here.h>\nint a = its_function();",
    "struct S {}; S& s = S();",
    "struct S {}; void f(S&); void g() { f(S()); }",
    "enum E { a }; struct S { E e; } s = {5};",
    "using namespace stdext;",
    "#include <windows.h>\n#if _MSC_FULL_VER < 190000000\nint NewFunction();\n#endif\nint a = NewFunction();",
    "#include <memory>\nstruct A {}; struct S { S(A&); };\nauto s = std::make_unique<S>(A());",
    "#include <string>\nchar a[sizeof(std::string) == 32 ? 1 : -1];",
    "#include <string>\nvoid f(std::string::const_iterator) {}\nvoid f(std::string_view::iterator) {}",
    "#include <utility>\n#define _USE_MATH_DEFINES\n#include <cmath>\ndouble a = M_PI;",
    "#define CHECKED _New_annotation_\nvoid f(CHECKED int a);",
    "#include <windows.h>\n#ifdef __MINGW32__\nint NewFunction();\n#endif\nint a = NewFunction();",
    "#include <windows.h>\nstruct A { A(int); }; struct B { operator int(); }; A f(B b) { return b; }",
    "enum E { a }; constexpr E e = static_cast<E>(1 / 0);",
]


@pytest.mark.parametrize(("code", "level", "text"), WARNINGS)
def test_warning(snippet, code, level, text):
    found = snippet(text, f"/W{level} /WX")
    assert (found.symbols, found.levels) == ([code], ["error"])
    assert snippet(text, f"/W{level - 1} /WX").is_clean


@pytest.mark.parametrize(("code", "text"), ERRORS)
def test_error(snippet, code, text):
    found = snippet(text + "\n", "")
    assert (set(found.codes), set(found.levels)) == ({code}, {"error"}), found


@pytest.mark.parametrize(("code", "text"), C_ERRORS)
def test_error_in_c(snippet, code, text):
    assert snippet(text, "", name="a.c").codes == [code]


def test_errors_of_conforming_mode(snippet):
    assert snippet('char* a = "text";').is_clean
    assert snippet("void f() { goto end; int a = 1; end:; }", "/permissive-").codes == ["C2362"]
    assert snippet('char* a = "text";', "/permissive-").codes == ["C2440"]
    assert snippet("struct S { int a, b; }; S s = {.b = 1, .a = 2};", "/std:c++20").codes == ["C7560"]
    assert snippet("#define F(a) a\nF(\n#if 1\nint a;\n#endif\n)", "/Zc:preprocessor").is_clean


@pytest.mark.parametrize("text", DOUBTS)
def test_an_error_that_msvc_may_not_give_is_unverified(snippet, text):
    found = snippet(text + "\n", files={"b.cc": ""}, others=["b.cc"])
    assert (found["findings"], list(found.reasons)) == ([], ["a.cc"])


@pytest.mark.parametrize(
    "text",
    [
        "struct S { int size; char data[]; };",
        "void f() { [[gsl::suppress(type.1)]] return; }",
        "template <class T> struct S : T { void f() { inherited(); } T::type member; };",
        "struct S { int size; char data[0]; };",
        "#define PACKET(name) struct name { int size; char data[0]; }\nPACKET(S);",
        "#include <vector>\nunsigned long f(unsigned long a) { _BitScanForward(&a, a); return a; }",
        "#include <intrin.h>\nvoid f(int* a) { __cpuidex(a, 1, 0); }",
        'extern "C" {\n#include <emmintrin.h>\n}\n#include <tmmintrin.h>',
        "#include <intrin.h>\nunsigned long long a, b = _udiv128(1, 2, 3, &a);",
        "#include <io.h>\nint a = _SH_DENYNO;",
        "#define INFINITE_FLOAT (1.0 / 0.0)\nint a;",
        "namespace std { template <class...> class tuple; }\n#include <tuple>\nstd::tuple<int> a;",
        "#include <string>\nstd::basic_string<unsigned> a(2, 1u), b = a + a;",
        "struct S { __declspec(dllexport) S(const S&) = delete; };",
        "#include <sal.h>\nvoid f(_Scanf_format_string_impl_ const char* a);",
        "#include <vector>\nint a = _CRT_ASSERT;",
        "#include <iosfwd>\nvoid f(std::ifstream& file);",
        "namespace b { template <class> class uniform_int_distribution {}; }\nb::uniform_int_distribution<char> a;",
        "#include <iosfwd>\nvoid f(std::ostringstream const& text);",
        "#include <iosfwd>\nextern std::ofstream log_file;",
        "#include <iosfwd>\nstd::ifstream open_file(const char* path);\nstd::ofstream open_log();",
        "typedef struct __declspec(align(8)) { int size; char data[0]; } S;",
        "template <class T> struct alignas(8) S { int size; T data[0]; };",
        "class A { public: struct alignas(8) S { int size; char data[0]; }; };",
        "static int unused_at_file_scope = 1;",
        "bool f(double a) { return a; }",
        "float f(int a) { return a; }",
        "void f(float& a) { a *= 0.5; }",
    ],
)
def test_what_msvc_accepts(snippet, text):
    assert snippet(text, "/std:c++17 /W4 /WX").is_clean


def test_a_third_party_header_gives_no_error(snippet):
    outside = {"../outside/zconf.h": "#include <unistd.h>\n__attribute__((unused)) static int a;\nvoid call(int);\n"}
    assert snippet("#include <zconf.h>\n", files=outside).is_clean
    for use in ("void f() { call(1, 2); }", "void f() { call_of_a_newer_version(); }"):
        found = snippet(f"#include <zconf.h>\n{use}\n")
        assert (found["findings"], "third-party" in found.reasons["a.cc"]) == ([], True)
    assert snippet("#include <zconf.h>\nint b = sleep(1);\n").symbols == ["sleep"]


def test_errors_after_a_doubt_are_reported_only_if_they_stand_alone(snippet):
    found = snippet("int a = _unknown();\nint b = 1\nint c = sleep(1);\n")
    assert (found.symbols, list(found.reasons)) == (["sleep"], ["a.cc"])


@pytest.mark.parametrize(
    ("flags", "before", "levels"),
    [
        ("/W3", "", ["warning"]),
        ("/W3 /WX /WX-", "", ["warning"]),
        ("/W1 /we4267", "", ["error"]),
        ("/W1 /w14267", "", ["warning"]),
        ("/W3 /WX /wd4267", "", []),
        ("/W3 /WX /w44267", "", []),
        ("/W3 /WX", "#pragma warning(disable : 4100 4267)", []),
        ("/W3 /WX", "#pragma warning(push)\n#pragma warning(disable : 4267)\n#pragma warning(pop)", ["error"]),
        ("/W3 /WX", "#pragma warning(push, 2)", []),
        ("/W3 /WX", "#pragma warning(suppress : 4267)", []),
        ("/W3 /WX", "#pragma warning(suppress : 4267)\nint other;", ["error"]),
        ("/W3 /WX", "#define OFF(n) __pragma(warning(disable : n))\nOFF(4267)", []),
        ("/W3 /WX", "#if 0\n#pragma warning(disable : 4267)\n#endif", ["error"]),
        ("/W3 /WX", '#include "off.h"', []),
        ("/W3", "#pragma warning(error : 4267)", ["error"]),
    ],
)
def test_flags_and_pragmas_decide_a_warning(snippet, flags, before, levels):
    text = f"{before}\nint f(size_t a) {{ return a; }}\n"
    assert snippet(text, flags, files={"off.h": "#pragma warning(disable: 4267)\n"}).levels == levels


def test_an_unused_variable_of_unknown_type_stays_a_warning(snippet):
    assert snippet("struct S { int a; }; S g();\nvoid f() {\n  auto s = g();\n}", "/W4 /WX").levels == ["warning"]


def test_openmp_is_version_2(snippet):
    text = """
        void f(int n, int m) {
        #pragma omp parallel for if (n > 1)
          for (size_t i = 0; i < n; i++) {}
        #pragma omp parallel for reduction(max : m)
          for (int i = 0; i < n; i++) {}
        #ifndef _MSC_VER
        #pragma omp parallel for
        #endif
          for (size_t i = 0; i < n; i++) {}
        #if _OPENMP > 200203
        #pragma omp task
        #endif
          {}
        }
    """
    assert snippet(text, "/openmp").codes == ["C3016", "C7660"]
    assert snippet(text, "/openmp:llvm").is_clean
    assert snippet(text, "").is_clean


def test_a_standard_header_that_msvc_does_not_bring_in(snippet):
    text = "#include <iostream>\nauto a = std::to_string(1);\n"
    assert snippet(text).symbols == ["to_string"]
    assert snippet(f"#include <sstream>\n{text}").is_clean
    assert snippet('#include <cstddef>\n// std::sort\nauto a = "std::sort";\n#if 0\nstd::sort;\n#endif\n').is_clean


def test_each_standard_name_is_found_without_its_header(snippet):
    for header, entry in translations().standard_headers.items():
        names = [*entry.names.split(), *entry.objects.split()]
        declared = "".join("namespace {} {{ typedef int {}; }}\n".format(*f"std::{n}".rsplit("::", 1)) for n in names)
        found = snippet(declared + "".join(f"std::{name} use{index};\n" for index, name in enumerate(names)))
        assert (found.symbols, f"<{header}>" in found["findings"][0]["help"]) == (names, True)


@pytest.mark.parametrize("rule", rules.RULES, ids=lambda rule: rule.name)
def test_the_examples_of_the_rules(snippet, rule):
    [(name, bad)], [good] = rule.examples("Bad").items(), rule.examples("Good").values()
    assert [finding["rule"] for finding in snippet(bad, name=name)["findings"]] == [rule.name]
    assert snippet(good, name=name).is_clean


def test_an_unreachable_return_in_a_header(snippet):
    header = "inline bool f(int a) {\n#ifdef ZLIB\n  CONDITION\n  a++;\n  return true;\n#endif\n  return false;\n}\n"
    files = {"f.h": header.replace("CONDITION", "")}
    assert snippet('#include "f.h"', "/W4 /WX /DZLIB", files=files).places == ["f.h:7"]
    assert snippet('#include "f.h"', "/W4 /WX").is_clean
    assert snippet(
        '#include "f.h"', "/W4 /WX /DZLIB", files={"f.h": header.replace("CONDITION\n  a++;", "if (a)")}
    ).is_clean


def test_a_call_in_c_links_if_the_project_defines_the_function(snippet):
    files = {"compat.c": "int usleep(unsigned time) { return 0; }\n"}
    assert snippet("void f(void) { usleep(1); }", "", name="a.c", files=files, others=["compat.c"]).is_clean


def test_a_doubt_hides_warnings_only_if_a_type_is_unknown(snippet):
    assert snippet("int a = _unknown();\nfloat b = 0.1;\n").symbols == ["C4305"]
    assert snippet("void f(_unknown a);\nint g(_unknown a) { return a = 0.5; }\n", "/W4").symbols == []


def test_a_third_party_header_that_was_set_up_for_linux_is_read(snippet):
    logging = "#include <pthread.h>\n#define CHECK(x) __builtin_expect(x, 1)\n"
    logging += "#if __has_include(<pthread.h>) && __has_include(<cxxabi.h>)\nauto f = abi::__cxa_demangle;\n#endif\n"
    text = "#include <logging.h>\n#if __has_include(<unistd.h>)\n#error\n#endif\nlong a = CHECK(1);\n"
    assert snippet(text, files={"../outside/logging.h": logging}).is_clean


def test_a_pragma_in_a_string_or_a_comment_is_only_text(snippet):
    text = 'auto a = "#pragma omp task";\nauto b = R"(\n#pragma omp task\n)";\nint c;  // #pragma omp task\n'
    assert snippet(text, "/openmp").is_clean


def test_the_negative_of_an_unsigned_number(snippet):
    found = snippet("unsigned a = -1u;\nunsigned b = a -1u;\nint c = -1;\n", "/W2 /WX")
    assert (found.symbols, found.places, found.levels) == (["C4146"], ["a.cc:1"], ["warning"])


def test_msvc_has_no_aligned_alloc(snippet):
    assert snippet("#include <cstdlib>\nvoid* a = std::aligned_alloc(8, 8);\n").codes == ["C2039"]


@pytest.mark.parametrize(
    "text",
    [
        "void f(int a);\nvoid g(void) { f(1, 2); }",
        "void f(unsigned a);\nvoid f(unsigned long a) {}",
        "typedef long number;\ntypedef int number;",
    ],
)
def test_what_msvc_only_warns_of_in_c_is_unverified(snippet, text):
    found = snippet(text, "", name="a.c")
    assert (found["findings"], list(found.reasons)) == ([], ["a.c"])


def test_a_reference_to_a_temporary_is_an_error_in_conforming_mode(snippet):
    assert snippet("struct S {}; S& s = S();", "/permissive-").codes == ["C2440"]


def test_a_doubt_within_one_statement_hides_no_later_error(snippet):
    text = "void f() {\n  FIRST\n\n\n\n  int b = 1\n}\n"
    found = snippet(text.replace("FIRST", "_new_intrinsic();"))
    assert (found.codes, list(found.reasons)) == (["C2059"], ["a.cc"])
    assert snippet(text.replace("FIRST", "_NewType a;"))["findings"] == []
    assert snippet("void f() {\n  _DECLARE(1, 2) {\n  }\n}\n")["findings"] == []


def test_a_comment_in_a_pragma_is_only_text(snippet):
    text = """
        void f(int n) {
        #pragma omp parallel for  // no reduction(max : m) here
          for (int i = 0; i < n; i++) {}
          n++;  /* #pragma omp for */
          for (size_t i = 0; i < n; i++) {}
        }
    """
    assert snippet(text, "/openmp").is_clean


def test_openmp_has_no_simd_and_no_ranges(snippet):
    text = """
        void f(int (&a)[2]) {
        #pragma omp simd
          for (int i = 0; i < 2; i++) {}
        #pragma omp parallel for
          for (int& each : a) {}
        #pragma omp parallel for
          for (int i = a[0] ? 0 : 1; i < 2; i++) {}
        }
    """
    assert snippet(text, "/openmp").places == ["a.cc:2", "a.cc:5"]
    assert snippet(text, "/openmp:experimental").places == ["a.cc:5"]


@pytest.mark.parametrize("container", ["map<int, P>", "set<P>", "unordered_map<int, P>", "list<P>", "deque<P>"])
def test_a_vector_copies_a_container_whose_move_may_throw(snippet, container):
    text = f"""#include <memory>
        #include <vector>
        #include <{container.partition("<")[0]}>
        using P = std::unique_ptr<int>;
        struct S {{ std::{container} inner; MEMBERS }};
        void f(std::vector<S>& all) {{ all.emplace_back(); }}
    """
    found = snippet(text.replace("MEMBERS", ""))
    assert (found.places, found.codes) == (["a.cc:6"], ["C2280"])
    assert snippet(text.replace("MEMBERS", "S() = default; S(S&&) = default;")).is_clean


@pytest.mark.parametrize(
    ("files", "source"),
    [
        ({".travis.yml": "- name: windows-vs2017\n"}, "which `.travis.yml` names"),
        ({".github/workflows/a.yml": "runs-on: windows-2022\nrun: cmake -T v141\n"}, "workflows/a.yml` names"),
        ({".github/workflows/a.yml": "runs-on: windows-2022\nuses: a/b@v141\nrun: get v140.2\n"}, None),
        ({".travis.yml": "# name: windows-vs2017\n"}, None),
        ({".github/workflows/a.yml": "runs-on: windows-2019\n", "appveyor.yml": "image: Visual Studio 2015\n"}, None),
    ],
)
def test_the_oldest_release_that_the_ci_files_name(snippet, files, source):
    text = "#include <vector>\nint a = std::max(1, 2);\n"
    found = snippet(text, files=files)["findings"]
    assert [source in each["message"] for each in found] == ([True] if source else [])
    assert snippet(f"#include <algorithm>\n{text}").is_clean


def test_an_empty_initializer_in_c_needs_a_recent_release(snippet, cross):
    assert snippet("int a[2] = {};\n", "", name="a.c").is_clean
    found = cross({"kcheck.yaml": "cross: {visual-studio: 2019}"}, "--build-dir", cross.root / "build")
    assert ["in Visual Studio 2019" in each["message"] for each in found["findings"]] == [True]


def test_an_atomic_may_be_initialized_by_copy_before_cxx17(snippet):
    assert snippet("#include <atomic>\nstd::atomic<int> a = 0;\n", "").is_clean


def test_a_conversion_of_what_the_library_forwards(snippet):
    text = """#include <memory>
        #include <vector>
        struct S { S(int, float); };
        void f(std::vector<S>& all, size_t a) { all.emplace_back(a, 1.0f); }
        auto b = std::make_unique<S>(1, 1.0);
        auto c = std::make_unique<S>(1, 1.0f);
    """
    found = snippet(text, "/W3 /WX")
    assert (found.places, found.symbols, found.levels) == (["a.cc:4", "a.cc:5"], ["C4244"] * 2, ["error"] * 2)
    assert snippet(text, "/W3 /WX /wd4267 /wd4244").is_clean


@pytest.mark.parametrize("variable", ["text;", "text(name);", "text(name + name);", 'text("a");', "text{name};"])
def test_a_stream_variable_needs_its_header(snippet, variable):
    declared = "namespace std { struct stringstream { stringstream(...); }; }\n"
    assert snippet(f"{declared}void f(int name) {{ std::stringstream {variable} }}").symbols == ["stringstream"]


def test_asm_is_a_free_name_in_c(snippet):
    assert snippet("int asm = 1;\nint f(void) { return asm > 1; }\n", "", name="a.c").is_clean
    assert snippet('#define ASM asm\nvoid f() { ASM("nop"); }\n').symbols == ["asm"]


def test_a_macro_that_the_project_defines_for_every_compiler_is_its_own(snippet):
    header = "#ifdef __GNUC__\n#define MUST_USE __attribute__((warn_unused_result))\n#else\n#define MUST_USE\n#endif\n"
    found = snippet("#include <windows.h>\nMUST_USE int f();\n", files={"attributes.h": header})
    assert found.symbols == ["MUST_USE"]
