from ci_tools.cpp.calls import parts_calling


def test_only_the_parts_with_a_name_before_a_bracket_are_kept():
    text = "int f(int);\nint f;\nint g (f(1));\nint h();\nvoid\ng()"
    assert parts_calling(text, ["f", "g"], "\n") == "int f(int);\nint g (f(1));\ng()"
    assert parts_calling(text, ["g"], ";") == "\nint g (f(1));\nvoid\ng()"
    assert parts_calling(text, ["k"], ";") == ""


def test_a_text_is_not_searched_once_for_each_of_very_many_names():
    names = [f"f{number}" for number in range(1000)]
    text = "int f1();\nint g();\n"
    assert parts_calling(text, names, "\n") == text
