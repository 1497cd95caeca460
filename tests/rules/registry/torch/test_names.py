import pytest

BLEND = 'm.def("blend(Tensor a) -> Tensor");'


def impl(name, namespace="mixer"):
    return {"csrc/gpu.cu": f'TORCH_LIBRARY_IMPL({namespace}, CUDA, lib) {{ lib.impl("{name}", run); }}'}


def test_a_misspelt_kernel_gets_a_suggestion(extension):
    (finding,) = extension(BLEND, "", impl("blendd"))["findings"]
    assert (finding["rule"], finding["severity"], finding["path"]) == ("entry-unresolved", "error", "csrc/gpu.cu")
    assert finding["help"] == "Did you mean `blend`?"


def test_an_overload_is_part_of_the_name(extension):
    assert extension(BLEND, "", impl("blend.out")).brief == ["entry-unresolved blend.out"]


@pytest.mark.parametrize("files", [impl("blend"), impl("add", "aten"), impl("aten::add"), impl("nms", "torchvision")])
def test_what_resolves_or_is_another_packages(extension, files):
    assert extension(BLEND, "", files).brief == []


@pytest.mark.parametrize(
    "files",
    [
        {"ops.py": 'lib = torch.library.Library("mixer", "FRAGMENT")\nlib.define("fade(Tensor a) -> Tensor")'},
        {"ops.py": 'torch.library.define("mixer::fade", "(Tensor a) -> Tensor")'},
        {"ops.py": '@torch.library.custom_op("mixer::fade", mutates_args=())\ndef fade(a: Tensor) -> Tensor: ...'},
        {"csrc/more.cpp": 'void add(torch::Library& l) { l.def("fade(Tensor a) -> Tensor"); }'},
        {"csrc/more.cpp": '#define OP(x) m.def(#x "() -> ()")\nTORCH_LIBRARY_FRAGMENT(mixer, m) { OP(fade); }'},
    ],
)
def test_other_ways_to_declare(extension, files):
    result = extension(BLEND, "", impl("fade") | files)
    assert (result.brief, result["unverified"]) == ([], [])


@pytest.mark.parametrize(
    "files",
    [
        {"csrc/more.cpp": 'TORCH_LIBRARY_FRAGMENT(mixer, m) { for (auto s : all) m.def(("fade_in_" + s).c_str()); }'},
        {"csrc/more.cpp": "TORCH_LIBRARY_FRAGMENT(mixer, m) { DEFINE_GENERATED_OPS(m); }"},
        {"csrc/t.cpp": '{% for d in all %}\nTORCH_LIBRARY_FRAGMENT(mixer, m) { m.def("fade_in_{{ d }}(Tensor a)"); }'},
        {"ops.cpp.in": 'm.def("fade_in_2d(int id) -> Dict(Tensor, Tensor)");'},
        {"ops.yaml": "- func: fade_in_2d(Tensor a) -> Tensor"},
        {"ops.py": 'lib = Library("mixer", "FRAGMENT")\nlib.define(f"fade_in_{n}d(Tensor a) -> Tensor")'},
        {"kcheck.yaml": "registries: {torch-ops: {generated: [fade_*]}}"},
    ],
)
def test_a_schema_that_may_be_computed_is_unverified(extension, files):
    result = extension(BLEND, "", impl("fade_in_2d") | files)
    assert result.brief == []
    assert any("`fade_in_2d`" in each["reason"] for each in result["unverified"])


def test_a_schema_in_a_comment_declares_nothing(extension):
    assert extension(f'{BLEND}\n// m.def("fade(Tensor a) -> Tensor");', "", impl("fade")).symbols == ["fade"]


def test_methods_of_a_class_are_no_operators(extension):
    block = f'{BLEND} std::string DOC; m.class_<Deck>("Deck").def(torch::init<>()).def("fade", &Deck::fade);'
    result = extension(block, "", impl("fade"))
    assert (result.symbols, result["unverified"]) == (["fade"], [])


def test_wrappers_from_a_header(extension):
    header = "#define BIND(key, name, f) TORCH_LIBRARY_IMPL(mixer, key, m) { m.impl(name, TORCH_FN(f)); }"
    files = {"csrc/bind.h": header, "csrc/gpu.cu": '#include "bind.h"\nBIND(CUDA, "blend", a);\nBIND(CUDA, "blnd", b);'}
    assert extension(BLEND, "", files).symbols == ["blnd"]


def test_levels_in_python(extension, levels):
    python = """
        torch.ops.mixer.called(x)
        @register_fake("mixer::faked")
        def _(a): ...
        if hasattr(torch.ops.mixer, "optional"):
            @register_fake("mixer::optional")
            def _(a): ...
    """
    found = levels(extension(BLEND, "", {"ops.py": python}))
    assert found == ["note entry-unresolved called", "warning entry-unresolved faked", "note entry-unresolved optional"]


@pytest.mark.parametrize(
    "build",
    [
        {"CMakeLists.txt": "add_library(_C MODULE csrc/a.cpp)\nadd_compile_definitions(TORCH_EXTENSION_NAME=_C)"},
        {"setup.py": 'CUDAExtension("mixer._C", ["csrc/a.cpp"])'},
    ],
)
def test_a_namespace_that_the_build_names(validate, build):
    source = f"#define OPEN(n, m) TORCH_LIBRARY(n, m)\nOPEN(TORCH_EXTENSION_NAME, m) {{ {BLEND} }}"
    files = {"csrc/a.cpp": source, "a.py": "torch.ops._C.blend(a, b)\ntorch.ops.aten.blend(a, b)"}
    assert [each["line"] for each in validate(files | build)["findings"]] == [1]


def test_braces_and_strings_do_not_make_a_template(extension):
    before = 'std::array<int, 1> sizes_{{n}}; auto chat = "{% if user %}";'
    assert extension(f'{BLEND} m.impl("blnd", run);', before).symbols == ["blnd"]


@pytest.mark.parametrize(
    ("python", "name", "level"),
    [
        ("", "fade", "error"),
        ('lib = Library("mixer", "FRAGMENT")\nlib.define(schema)', "fade", "warning"),
        ('torch.library.custom_op(f"mixer::{name}", f, mutates_args=())', "fade", "warning"),
        ('torch.library.custom_op(f"other::{name}", f, mutates_args=())', "fade", "error"),
        ('lib = Library("mixer", "FRAGMENT")\nlib.define(schema)', "blendd", "warning"),
        ("", "blendd", "error"),
    ],
)
def test_python_may_declare_operators_at_run_time(extension, levels, python, name, level):
    assert levels(extension(BLEND, "", impl(name) | {"ops.py": python})) == [f"{level} entry-unresolved {name}"]


@pytest.mark.parametrize("name", ["fade", "blend_"])
def test_another_package_may_own_the_namespace_of_a_fragment(validate, levels, name):
    files = {"csrc/a.cpp": f"TORCH_LIBRARY_FRAGMENT(mixer, m) {{ {BLEND} }}"}
    assert levels(validate(files | impl(name))) == [f"warning entry-unresolved {name}"]


def test_an_unknown_macro_is_listed_once(extension):
    (item,) = extension(f"{BLEND}\nKERNEL(add)\nKERNEL(mul)")["unverified"]
    assert item["reason"].startswith("line 3 and 1 more were not checked")


@pytest.mark.parametrize(
    "statement",
    [
        "if (x) log(); else REGISTER_MORE;",
        "switch (x) { case 1: REGISTER_MORE; }",
        "do REGISTER_MORE; while (x);",
        "if (x) [[likely]] REGISTER_MORE;",
    ],
)
def test_an_unknown_macro_in_a_branch_may_declare_operators(extension, statement):
    result = extension(f"{BLEND}\n{statement}", "", impl("fade"))
    assert result["findings"] == []
    assert any("`REGISTER_MORE`" in item["reason"] for item in result["unverified"])


def test_a_misspelt_namespace(extension, levels):
    assert levels(extension(BLEND, "", impl("blend", "mixers"))) == ["warning entry-unresolved blend"]
    assert extension(BLEND, "", impl("blend", "torchvision")).brief == []
