import pytest

USER = {"app/main.cc": '#include "core/a.h"\n'}
GET = "inline R& get() { static R r; return r; }"
BODY = "{ static int n; return n; }"


@pytest.mark.parametrize(
    ("header", "symbol"),
    [
        (GET, "get"),
        ("inline R* get() { static R r{1}; return &r; }", "get"),
        ("inline R& get() { static R* const r = new R(1); return *r; }", "get"),
        ("inline R* get() { static R* r; if (!r) r = new R; return r; }", "get"),
        ("inline R*& get() { static R* r = nullptr; return r; }", "get"),
        ("inline R& get() { static auto& r = *new R; return r; }", "get"),
        ("inline R& get() { thread_local R r(a, b); return r; }", "get"),
        ("inline auto get() -> R& { static R r; return r; }", "get"),
        ("inline auto get() { static auto r = std::make_shared<R>(); return r; }", "get"),
        ("inline auto get() { static auto* r = new R; return r; }", "get"),
        ("inline std::shared_ptr<R> get() { static auto r = std::make_shared<R>(); return r; }", "get"),
        ("inline R* get() { static std::unique_ptr<R> r(new R); return r.get(); }", "get"),
        ("inline F& get() { static std::function<void(int)> f; return f; }", "get"),
        ("inline M& get() { static std::map<int, std::function<R*(int)>> m = {}; return m; }", "get"),
        ("inline char* get() { static char buffer[9]; return buffer; }", "get"),
        ("inline const void* id() { static char tag; return static_cast<void*>(&tag); }", "id"),
        ("inline int next() { static int n = 0; return ++n; }", "next"),
        ("inline int next() { static std::atomic<int> n{0}; return n.fetch_add(1); }", "next"),
        ("template <class T> struct S { static T& get() { static T t; return t; } };", "S::get"),
        ("struct S { static R& get(); }; inline R& S::get() { static R r; return r; }", "S::get"),
        ("struct S { inline static int n = 0; };", "S::n"),
        ("struct S { static inline std::map<int, std::function<void(int)>> m; };", "S::m"),
        ("namespace a { inline R registry; }", "registry"),
        ("EXPORT_TYPE_ID(T) struct S { static R& get() { static R r; return r; } };", "S::get"),
    ],
)
def test_reported(found, header, symbol):
    assert found({"core/a.h": header} | USER) == [("warning", symbol)]


@pytest.mark.parametrize(
    "header",
    [
        "inline const R& get() { static const R r; return r; }",
        "inline const R& get() { static R r = make(); return r; }",
        'inline const char* get() { static const char* name = "x"; return name; }',
        "inline const int* get() { static constexpr int n = 1; return &n; }",
        "struct S { typedef const float F; static F* one() { static F f = 1; return &f; } };",
        "inline bool get() { static bool b = read(); return b; }",
        "inline R& get() { static R& r = other(); return r; }",
        "inline R* get() { static R* r = find(); return r; }",
        "inline R& get(R& x) { static R r; use([&] { return r; }); return x; }",
        "inline R& get(R& r) { { static R r; } return r; }",
        "struct S { static int n; int& get() { return n; } };",
        "struct S { inline static const int a = 1; static inline constexpr int b = 2; };",
        "struct S { inline bool operator==(S) const; inline void f(); }; inline namespace v1 {}",
        "static inline int per_source = 0;",
        f"CORE_API {GET}",
        f"CORE_API R& get(); {GET}",
        f"class R {{ CORE_API friend R& get(); }}; {GET}",
        f"__declspec(dllexport) {GET}",
        f"GENERATED_EXPORT {GET}",
        "struct CORE_API S { static R& get(); }; inline R& S::get() { static R r; return r; }",
        f"#ifndef _WIN32\n{GET}\n#endif\nint x;",
        f"#ifdef __CUDA_ARCH__\n{GET}\n#endif\nint x;",
        f"// {GET}",
    ],
)
def test_not_reported(found, header):
    assert found({"core/a.h": header} | USER) == []


@pytest.mark.parametrize(
    ("header", "call", "symbol"),
    [
        (f"struct S {{ static int& get() {BODY} }};", "S::get()", "S::get"),
        (f"struct CORE_API S {{ static int& get() {BODY} }};", "S::get()", None),
        (f"struct S {{ CORE_API static int& get() {BODY} }};", "S::get()", None),
        (f"struct CORE_API S {{ template <class T> static int& get() {BODY} }};", "S::get<int>()", "S::get"),
        (f"struct CORE_API S {{ struct N {{ static int& get() {BODY} }}; }};", "S::N::get()", "S::N::get"),
        ("struct S { inline static int n; };", "S::n", "S::n"),
        ("struct CORE_API S { inline static int n; };", "S::n", None),
    ],
)
def test_it_is_reported_just_where_wine_shows_two_copies(found, msvc, wine, header, call, symbol):
    files = {
        "core/a.h": f'#include "api.h"\n{header}\nCORE_API int* theirs();',
        "core/a.cc": f'#include "a.h"\nint* theirs() {{ return &{call}; }}',
        "app/main.cc": f'#include "core/a.h"\nint main() {{ return theirs() != &{call}; }}',
    }
    assert found(files) == ([("warning", symbol)] if symbol else [])
    msvc.dll("core.dll", "core/a.cc", "/DBUILD_CORE")
    assert wine(msvc.exe("main.exe", "app/main.cc", "core.lib")) == bool(symbol)


@pytest.mark.parametrize(
    ("files", "level"),
    [
        ({"core/b.cc": '#include "a.h"'}, "note"),
        ({"app/main.cc": '#include "core/b.h"', "core/b.h": '#include "a.h"\n#include "b.h"'}, "warning"),
        ({"app/main.cc": '#ifdef __linux__\n#include "core/a.h"\n#endif'}, "note"),
        ({"app/main.cc": '/*\n#include "core/a.h"\n*/'}, "note"),
        ({"app/unused.h": '#include "core/a.h"', "app/main.cc": ""}, "note"),
        ({"tools/main.cc": '#include "core/a.h"'}, "note"),
    ],
)
def test_only_a_second_binary_makes_it_a_warning(found, files, level):
    assert found({"core/a.h": GET} | files) == [(level, "get")]


def test_a_header_in_no_module_needs_two_binaries(found):
    assert found({"include/a.h": GET, "app/main.cc": "#include <a.h>"}) == [("note", "get")]
    assert found({"core/b.cc": "#include <a.h>"}) == [("warning", "get")]


def test_a_system_header_is_not_its_namesake(found):
    assert found({"core/x/y/math.h": GET, "app/main.cc": "#include <math.h>"}) == [("note", "get")]


def test_it_shows_the_static_and_the_way_to_it(check):
    files = {"core/a.h": "inline R& get() {\n  static R r;\n  return r;\n}", "core/b.h": '#include "a.h"'}
    [finding] = check(files | {"app/main.cc": '//\n\n#include "core/b.h"'})["findings"]
    assert finding["message"].endswith("on Windows `core` and `app` each have a copy")
    assert finding["related"] == [
        {"path": "core/a.h", "line": 2, "label": "the static"},
        {"path": "app/main.cc", "line": 3, "label": "`app` includes it here, through b.h"},
    ]


@pytest.mark.parametrize(
    ("header", "declaration"),
    [
        (
            "struct S { static M<int /* key */>&\n get(int n) { static M m; return m; } };",
            "static M<int >& get(int n);",
        ),
        ("struct S { static auto& get() { static S s; return s; } };", "static S& get();"),
        ("static inline R& get() { static R r; return r; }", "R& get();"),
        ("struct S { static S& get(); }; inline S& S::get() { static S s; return s; }", "static S& get();"),
        ("struct S { inline static int n = 0; };", "static int n;"),
        ("inline int n = 0;", "extern int n;"),
    ],
)
def test_fix(check, header, declaration):
    [finding] = check({"core/include/a.h": header, "core/src/a.cpp": ""})["findings"]
    steps, code = finding["help"].split("\n")
    assert "`core/src/a.cpp`" in steps
    assert code == f"CORE_API {declaration}"


@pytest.mark.parametrize("library", ["vendor/test.h", "src/test.h"])
@pytest.mark.parametrize(
    ("own", "macro"), [("", "__declspec(dllexport)"), ("#define OWN_API __declspec(dllexport)", "OWN_API")]
)
def test_fix_names_no_macro_of_an_excluded_library(validate, library, own, macro):
    files = {
        "kcheck.yaml": "exclude: [test.h, user.h]",
        library: "#define TEST_API __declspec(dllexport)",
        library.replace("test", "user"): "TEST_API void run();",
        "include/api.h": own,
        "src/a.h": GET,
    }
    [finding] = validate(files, select="dll-inline-static")["findings"]
    assert finding["help"].endswith(f"\n{macro} R& get();")


def test_fix_with_no_source_names_a_new_one(check):
    [finding] = check({"core/a.h": GET, "core/b.cpp": "", "app/a.cpp": ""})["findings"]
    assert "a new `core/a.cpp`" in finding["help"]


def test_statics_past_the_limit_are_unverified(check):
    body = "".join(f"if (n == {n}) {{ static const int s{n} = 0; return s{n}; }}" for n in range(21))
    [item] = check({"core/a.h": f"inline int f(int n) {{ {body} }}"})["unverified"]
    assert "limit of 20 statics" in item["reason"]


@pytest.mark.parametrize("around", ["%s", "namespace a {\n%s\n}"])
def test_a_static_after_a_function_that_two_branches_close(found, around):
    header = "inline R& f() {\n#if A\nreturn g; }\nstatic R r;\nstatic R& h() { return r; }\n#else\nreturn g; }\n#endif"
    assert found({"core/a.h": around % header} | USER) == []
