import pytest


@pytest.mark.parametrize(
    ("original", "rival", "conflicts"),
    [
        ("int f(int n);", "int f(const int count = 1) { return 0; }", True),
        ("API bool\nf(const char* s);", "static inline bool f(char const *s);", True),
        ("int f(int n);", "int f(long n);", False),
        ("int f(int n);", "struct S { int f(int n); };", False),
        ("int f(int n);", "namespace inner { int f(int n); }", False),
        ('extern "C" { int f(int n); }', 'extern "C" { int f(int n); }', False),
        ("struct Tensor {}; int f(Tensor t);", "struct Tensor {}; int f(Tensor t);", False),
    ],
)
def test_using_conflict_agrees_with_clang(validate, msvc, original, rival, conflicts):
    files = {
        "a.h": f"#define API\nnamespace top::a {{\n{original}\n}}",
        "b.h": f"namespace top {{ namespace b {{\n{rival}\n}} }}",
        "c.h": '#include "a.h"\nnamespace top::b { using a::f; }',
        "user.cc": '#include "b.h"\n#include "c.h"',
    }
    assert validate(files, select="using-conflict").symbols == ["f"] * conflicts
    if conflicts:
        with pytest.raises(msvc.Error, match="conflicts"):
            msvc.compile("user.cc")
    else:
        msvc.compile("user.cc")


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("namespace b { int f(); using a::f; }", ["f"]),
        ("namespace b {\n#ifdef X\nusing a::f;\n#else\nint f();\n#endif\n}", []),
        ("namespace a { int f(); using a::f; }", []),
        ("namespace b { int f(); void g() { using a::f; } }", []),
    ],
)
@pytest.mark.parametrize("name", ["b.h", "b.cc"])
def test_using_conflict_in_one_file(validate, name, rest, expected):
    files = {"a.h": "namespace a { int f(); }", name: f'#include "a.h"\n{rest}'}
    assert validate(files, select="using-conflict").symbols == expected


@pytest.mark.parametrize(
    "rival",
    [
        "int\tf();\nvoid g() {f();}",
        "int\tf();\nvoid g() {int i;f();}",
        "int\tf();",
        "\tint f();",
        "int\rf();",
        "int\r\nf();",
        "int f ();",
    ],
)
def test_using_conflict_counts_a_name_whatever_comes_before_it(validate, rival):
    files = {"a.h": "namespace a { int f(); }", "b.h": f'#include "a.h"\nnamespace b {{\nusing a::f;\n{rival}\n}}'}
    assert validate(files, select="using-conflict").symbols == ["f"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("#define MAKE_KERNEL(x) x\n#undef MAKE_KERNELS\n", ["MAKE_KERNELS"]),
        ("#define MAKE_KERNEL(x) x\n#undef make_kernel\n", ["make_kernel"]),
        ("#define MAKE_KERNEL(x) x\n#undef MAKE_KERNELS\n#undef MAKE_KERNEL\n", []),
        ("#undef MAKE_KERNELS\n#define MAKE_KERNEL(x) x\n", []),
        ("#define MAKE_KERNEL(x) x\n#undef max\n", []),
        ("#define MAKE_KERNEL(x) x\n// #undef MAKE_KERNELS\n", []),
        ({"a.cc": "#define MAKE_KERNEL(x) x\n#undef MAKE_KERNELS\n", "b.h": "#define MAKE_KERNELS"}, []),
        ({"a.cc": "#define DEBUG_ON 1\n#undef DEBUG_OF\n", "b.h": "#ifdef DEBUG_OF\n#endif"}, []),
    ],
)
def test_undef_mismatch(validate, files, expected):
    assert validate(files, select="undef-mismatch").symbols == expected


LISTS = """
#define ALL(_) _(A) _(B) _(C) _(D)
#define SOME(_) _(A) _(B) _(C)
#define ITEM(name) name,
#define CASE(name) case E::name: return 1;
"""


@pytest.mark.parametrize(
    ("enum", "cases", "expected"),
    [
        ("ALL(ITEM)", "SOME(CASE) default: throw 1;", ["D"]),
        ("A, B, C, D, X", "ALL(CASE) default: TORCH_CHECK(false, t);", ["X"]),
        ("ALL(ITEM) X", 'ALL(CASE) default: throw "unsupported";', ["X"]),
        ("ALL(ITEM)", 'SOME(CASE) default: throw "unsupported";', []),
        ("ALL(ITEM)", "SOME(CASE) case E::D: return 2; default: throw 1;", []),
        ("ALL(ITEM)", "SOME(CASE) default: return 0;", []),
        ("ALL(ITEM)", "SOME(CASE)", []),
        ("ALL(ITEM) Undefined, kNumTypes, TYPE_MAX, Other = A", "ALL(CASE) default: throw 1;", []),
        ("ALL(ITEM) F, G, H, I, J, K", "SOME(CASE) default: throw 1;", []),
        ("ALL(ITEM)", "SOME(CASE) case E::D: switch (u) { default: throw 1; } default: return 0;", []),
        ("ALL(ITEM)\n#ifdef X\nX\n#endif\n", "ALL(CASE)\n#ifdef X\nCASE(X)\n#endif\ndefault: throw 1;", []),
    ],
)
def test_enum_switch_gap(validate, enum, cases, expected):
    source = f"{LISTS}enum class E {{ {enum} }};\nint f(E t) {{ switch (t) {{ {cases} }} }}"
    messages = [finding["message"] for finding in validate({"a.cc": source}, select="enum-switch-gap")["findings"]]
    assert [message.split("`")[3] for message in messages] == expected


def test_enum_switch_gap_follows_an_included_list(validate):
    files = {
        "ops.def": "OP(Add)\nOP(Mul)\n",
        "op.h": 'enum Op {\n#define OP(name) k##name,\n#include "ops.def"\n#undef OP\nkFused };',
        "a.cc": '#include "op.h"\nint f(Op op) { switch (op) {\n#define OP(name) case k##name: return 1;\n'
        '#include "ops.def"\ndefault: abort(); } }',
    }
    assert validate(files, select="enum-switch-gap").symbols == ["Op"]


@pytest.mark.parametrize("extra", ["", "".join(f"#define M{n + 1}(_) M{n}(_) M{n}(_)\n" for n in range(40))])
def test_a_list_that_cannot_be_expanded_is_unverified(validate, extra):
    source = f"{LISTS}{extra}enum class E {{ A }};\nint f(E t) {{ switch (t) {{ M40(CASE) default: throw 1; }} }}"
    result = validate({"a.cc": source}, select="enum-switch-gap")
    assert (result["findings"], [each["path"] for each in result["unverified"]]) == ([], ["a.cc"])


def test_a_switch_whose_enum_is_not_found_is_unverified(validate):
    result = validate(f"{LISTS}int f(E t) {{ switch (t) {{ ALL(CASE) default: throw 1; }} }}", select="enum-switch-gap")
    assert ["was not found" in each["reason"] for each in result["unverified"]] == [True]


@pytest.mark.parametrize(
    ("rest", "reason"),
    [
        ("namespace b { int f(); }\n" + "".join(f"namespace n{i} {{ using a::f; }}\n" for i in range(101)), "`using`s"),
        ("namespace b {\nusing a::f;\n" + "".join(f"int f(T{i});\n" for i in range(101)) + "}", "overloads"),
    ],
    ids=["usings", "overloads"],
)
def test_using_conflict_past_its_limits_is_unverified(validate, rest, reason):
    result = validate({"a.h": "namespace a { int f(); }", "b.h": f'#include "a.h"\n{rest}'}, select="using-conflict")
    (item,) = result["unverified"]
    assert item["path"] == "b.h" and f"{reason} of one name" in item["reason"]
