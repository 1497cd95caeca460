"""Sound code that a reader of text could take for a fault."""

import sys

import pytest

from ci_tools.cpp.files import MAX_MARKS

TABLES = 'registries: {k: {table: Entry, entry: "{$NAME, $KEY}"}}'
MACROS = 'registries: {k: {table: Entry, entry: "{$NAME, $KEY}", definition: DEF($KEY)}}'
OPS = "registries: {k: {definition: REG($KEY), use: USE($KEY)}}\nignore: [pattern-unmatched]"
TABLE = 'Entry all[] = {{"f", f}, {}};\n'
ONLY_IF_B = "#ifdef B\nREG(f)\n#endif\n#ifdef A\nUSE(f)\n#endif\n"
FORBID = '#if defined(A) && !defined(B)\n#error "A needs B"\n#endif\n'

CLEAN = {
    "#error": (OPS, {"a.cc": FORBID + ONLY_IF_B}),
    "#error in a header": (OPS, {"a.cc": '#include "b.h"\n' + ONLY_IF_B, "b.h": '#include "c.h"', "c.h": FORBID}),
    "platforms": (OPS, {"a.cc": "#ifdef _WIN32\nREG(f)\n#endif\n#if __linux__\nREG(f)\n#endif\n"}),
    "_WIN64": (OPS, {"a.cc": "#if _WIN32\nREG(f)\n#endif\n#ifdef _WIN64\nUSE(f)\n#endif\n"}),
    "the language": (OPS, {"a.cc": "#ifdef __cplusplus\nREG(f)\n#endif\nUSE(f)"}),
    "qualified keys": (OPS, {"a.cc": "REG(cpu::Conv)\nREG(gpu::Conv)"}),
    "a function in each file": (MACROS, dict.fromkeys(("a.cc", "b.cc"), "DEF(f) {}\n" + TABLE)),
    "an alias": (TABLES, {"a.c": 'int f(void) __attribute__((alias("g")));\n' + TABLE}),
    "other zeros": (TABLES, {"a.cc": 'Entry a[] = {{L"", 0x0}};\nEntry b[] = {{std::string(), Q_NULLPTR}};'}),
    "a vector": (TABLES, {"a.cc": 'void f() {}\nstd::vector<Entry> v = {{"f", f}};'}),
    "another Entry": (TABLES.replace("Entry", "ops::Entry"), {"a.cc": "Cache::Entry c[] = {{1}};\nEntry e[] = {{}};"}),
}
UNDECIDED = {
    "the C library": (TABLES, {"a.cc": '#include <math.h>\nEntry all[] = {{"sin", sinf}, {"e", std::erase}, {}};'}),
    "assembly": (TABLES, {"a.c": TABLE, "f.S": ".globl f\nf: ret"}),
    "a submodule": (
        MACROS,
        {"a.cc": "DEF(g) {}\nEntry e[] = {{0, g}, {0, f}, {}};", "lib/f.cc": "DEF(f)", ".gitmodules": "path = lib"},
    ),
    "a generated list": (OPS, {"a.cc": 'REG(g)\n#include "made.inc"\nUSE(f)'}),
    "a source past the limit": (OPS, {"a.cc": "REG(g)\nUSE(f)", "b.cc": "REG(f)\n//" + "(" * MAX_MARKS}),
    "an enumerator": (TABLES, {"a.cc": "Entry all[] = {{Op::None, nullptr}};"}),
    "one method": ("", {"a.c": 'PyMethodDef one[] = {{"f", f}};\nvoid g() { PyCFunction_New(one, 0); }'}),
}
WARNED = {
    "two programs": dict.fromkeys(("a.cc", "b.cc"), "REG(f)\nint main() {}"),
    "two platforms": dict.fromkeys(("io_win.cc", "io_posix.cc"), "REG(f)"),
    "a flag defined as 0": {"a.cc": "#if A\nREG(f)\n#endif\n#ifdef A\nUSE(f)\n#endif\n"},
}


@pytest.mark.parametrize("name", [*CLEAN, *UNDECIDED])
def test_no_finding(check, name):
    config, files = (CLEAN | UNDECIDED)[name]
    result = check({"kcheck.yaml": config} | files)
    assert (result.brief, bool(result["unverified"])) == ([], name in UNDECIDED)


@pytest.mark.parametrize("name", WARNED)
def test_what_depends_on_the_build_is_a_warning(check, name):
    assert [finding["severity"] for finding in check({"kcheck.yaml": OPS} | WARNED[name])["findings"]] == ["warning"]


@pytest.mark.parametrize("code", ["MAKE(add)", "void py_add() {}", "Function py_add = make();"])
def test_a_source_past_the_limit_may_define_what_it_names(check, code):
    files = {
        "a.cc": 'Entry all[] = {{"add", py_add}, {"mul", my_mul}, {}};',
        "b.h": "#define MAKE(x) void py_##x() {}",
        "b.cc": f"{code}\n//" + "(" * MAX_MARKS,
    }
    result = check({"kcheck.yaml": TABLES} | files)
    assert result.brief == ["entry-unresolved mul"]
    assert "b.cc" in [item["path"] for item in result["unverified"]]


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege on Windows")
def test_a_linked_file_is_looked_at_in_every_run(check, write, tmp_path, tmp_path_factory):
    outside = write({"f.cc": "int g;"}, tmp_path_factory.mktemp("outside"))
    (tmp_path / "f.cc").symlink_to(outside / "f.cc")
    assert check({"kcheck.yaml": TABLES, "a.cc": TABLE}).brief == ["entry-unresolved f"]
    write({"f.cc": "void f() {}"}, outside)
    assert check({}).brief == []


@pytest.mark.parametrize(
    "table",
    [
        'static struct Entry { char* name; void (*run)(); } all[] = {{"f", f}};',
        'auto all = std::to_array<Entry>({{"f", f}});',
    ],
)
def test_other_forms_of_table_are_not_passed_over(check, table):
    assert check({"kcheck.yaml": TABLES, "a.cc": "void f() {}\n" + table}).brief == ["table-sentinel all"]


def test_a_pattern_may_spell_out_the_address(check):
    config = 'registries: {k: {table: Codec*, entry: "&$KEY"}}'
    source = "Codec png;\nCodec* all[] = {&png, &gif, NULL};"
    assert check({"kcheck.yaml": config, "a.c": source}).brief == ["entry-unresolved gif"]


@pytest.mark.parametrize(
    ("config", "said"),
    [
        (MACROS.replace("DEF", "DEFINE_KERNL"), "Did you mean `DEFINE_KERNEL`?"),
        (TABLES + "\nassume: [{holds: A && !A}]", "kcheck.yaml:2: `A && !A` is not a condition that can hold"),
    ],
)
def test_a_mistake_in_the_config_is_not_blamed_on_the_code(kcheck, write, config, said):
    done = kcheck("validate", write({"kcheck.yaml": config, "a.cc": "DEFINE_KERNEL(f) {}\n" + TABLE}))
    assert (done.code, said in done.err) == (2, True)


@pytest.mark.parametrize(("rows", "errors", "unverified"), [(11, 0, 1), (10, 10, 0)])
def test_many_names_may_be_in_a_submodule_that_is_not_checked_out(validate, git, tmp_path, rows, errors, unverified):
    git(tmp_path, "init")
    git(tmp_path, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},kernels")
    (tmp_path / "kernels").mkdir()
    table = "".join(f'{{"op{at}", op{at}}}, ' for at in range(rows))
    config = 'registries: {ops: {table: Entry, entry: "{$NAME, $KEY}"}}'
    result = validate({"kcheck.yaml": config, "a.cc": f"Entry all[] = {{{table}{{}}}};"}, select="entry-unresolved")
    about_submodule = [item for item in result["unverified"] if "(kernels)" in item["reason"]]
    assert (len(result.brief), len(about_submodule)) == (errors, unverified)
