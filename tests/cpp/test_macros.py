import random
import subprocess

import pytest

from ci_tools.cpp.macros import Budget, Expander, Unexpandable, define
from ci_tools.cpp.tokens import tokenize


def expand(definitions, text, budget=1 << 20):
    macros = {macro.name: macro for macro in map(define, definitions)}
    return Expander(macros.get, Budget(budget)).expand(tokenize(text))


@pytest.mark.parametrize(
    ("definitions", "text", "expected"),
    [
        (["A B", "B 1"], "A", "1"),
        (["A A + 1"], "A", "A + 1"),
        (["R2 REG", "REG(x) [x]"], "R2(a)", "[a]"),
        (["F(x) x"], "F F(1)", "F 1"),
        (["CAT(a, b) a##b", "N 1"], "CAT(N, 2)", "N2"),
        (["CAT(a, b) a##b", "X(a, b) CAT(a, b)", "N 1"], "X(v, N)", "v1"),
        (["CAT(a, b, c) a##b##c"], "CAT(, , z) CAT(x, , z) CAT(, , )", "z xz"),
        (["NAME(a, b) a##_v##b", "x_v1 found"], "NAME(x, 1) NAME(x y, 1)", "found x y_v1"),
        (["F(x) [x]", "G F", "N 1"], "G N G (N)", "F 1 [1]"),
        (["S(x) #x"], r'S(a b) S("q\n")', r'"a b" "\"q\\n\""'),
        (["V(f, ...) f(0, ##__VA_ARGS__)"], "V(g) V(g, 1, 2)", "g(0) g(0, 1, 2)"),
        (["V(a, ...) a __VA_OPT__(+ __VA_ARGS__)"], "V(1) V(1, 2)", "1 1 + 2"),
        (["V(rest...) [rest]"], "V(1, 2)", "[1, 2]"),
        (["EACH(X) X(a) X(b)", "ONE(n) int n;"], "EACH(ONE)", "int a; int b;"),
        (["PICK(kind) REG_##kind", "REG_CPU(x) cpu(x)"], "PICK(CPU)(relu)", "cpu(relu)"),
        (["f(a) a * g", "g(a) f(a)"], "f(2)(9)", "2 * 9 * g"),
    ],
)
def test_expansion(definitions, text, expected):
    assert expand(definitions, text) == tokenize(expected)


@pytest.mark.parametrize(
    ("definitions", "text", "reason"),
    [
        (["P(x) x##x", "D(x) P(x)"], "D(" * 40 + "a" + ")" * 40, "more than the limit"),
        (["D(x) x x"], "D(" * 40 + "a" + ")" * 40, "more than the limit"),
        ([f"M{n} M{n + 1} M{n + 1}" for n in range(60)], "M0", "more than the limit"),
        ([f"M{n} M{n + 1}" for n in range(300)], "M0", "nest deeper"),
        (["F(x) x"], "F(" * 2000 + "a" + ")" * 2000, "nest deeper"),
        (["F(x) x"], "F(a", "never closed"),
        (["F(x) x"], "F(a, b)", "takes 1 argument"),
    ],
)
def test_what_cannot_be_expanded_is_refused(definitions, text, reason):
    with pytest.raises(Unexpandable, match=reason):
        expand(definitions, text)


def generate(chance):
    """Macros that call each other, themselves included, with pasting, stringifying and variable arguments."""
    arities = {f"M{n}": chance.choice([None, 0, 1, 1, 2, 2, "many"]) for n in range(6)}

    def call(words, depth):
        name = chance.choice(list(arities))
        if arities[name] is None or depth > 1 or chance.random() < 0.15:
            return name
        number = chance.randint(1, 3) if arities[name] == "many" else arities[name]
        return f"{name}({', '.join(text(words, depth + 1, 2) for _ in range(number))})"

    def text(words, depth, most):
        return " ".join(
            call(words, depth) if chance.random() < 0.4 else chance.choice(words)
            for _ in range(chance.randint(0, most))
        )

    definitions = []
    for name, arity in arities.items():
        parameters = ["p", "..."] if arity == "many" else ["p", "q"][: arity or 0]
        names = [each.replace("...", "__VA_ARGS__") for each in parameters]
        words = ["a", "+", "7", "(b, c)", *names * 3, *(f"#{each}" for each in names)]
        words += [f"M##{each}" for each in names[:1]] + ["p##q"] * (arity == 2) + ["M##1"]
        head = name if arity is None else f"{name}({', '.join(parameters)})"
        definitions.append(f"{head} {text(words, 0, 4)}")
    return definitions, " ".join(call(["x", "1", "2", "y"], 0) for _ in range(3))


def test_generated_macros_expand_as_in_cpp(need):
    need("cpp")
    chance, compared = random.Random(20), 0
    for _ in range(400):
        definitions, text = generate(chance)
        source = "".join(f"#define {each}\n" for each in definitions) + text + "\n"
        real = subprocess.run(["cpp", "-E", "-P", "-"], input=source, capture_output=True, text=True)
        if real.returncode == 0 and len(real.stdout) < 20_000:
            ours, theirs = expand(definitions, text), tokenize(real.stdout)
            assert [token.replace(" ", "") for token in ours] == [token.replace(" ", "") for token in theirs], source
            compared += 1
    assert compared > 200
