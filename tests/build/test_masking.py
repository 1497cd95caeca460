import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ci_tools.build.masking import safe_cut
from ci_tools.untrusted import mask_secrets

HEAD, TAIL = "ghp_" + "Qx7" * 8, "Zk9" * 4
TOKEN = HEAD + TAIL
FORMS = {
    "coloured": f"\x1b[1;32m{TOKEN}\x1b[0m",
    "highlighted in part": f"{HEAD}\x1b[01;31m\x1b[K{TAIL}\x1b[m",
    "after a coloured label": f"password=\x1b[33m{TAIL}\x1b[0m",
    "in a link": f"\x1b]8;;https://example.com/?t={TOKEN}\x07here\x1b]8;;\x07",
    "with a bell": f"gh\x07{TOKEN[2:]}",
}


def private_key(kind="PRIVATE KEY", headers=()):
    return [f"-----BEGIN {kind}-----", *headers, *["Qx7+" * 16] * 3, "Zk9/Zk9=", f"-----END {kind}-----"]


def leaks(text):
    return "Qx7" in text or "Zk9" in text


@pytest.fixture
def everything_written(suite, kcheck):
    """Run a test that prints and fails, and a step that does, and return all that kcheck shows or writes."""

    def run(code, form="text", args=()):
        script = suite.root / "print.py"
        script.write_text(f"import os, sys, time\nput = sys.stdout.buffer.write\n{code}\nsys.exit(1)")
        step = {"name": "step", "run": [sys.executable, str(script)]}
        suite.make({}, f"add_test(t [=[{sys.executable}]=] [=[{script}]=])", test={"steps": [step], "args": args})
        done = kcheck("test", "--retries", "0", "--format", form, "--junit", "junit.xml")
        assert done.code == 1, done.err
        files = [suite.root / "junit.xml", *suite.root.glob("build/kcheck-logs/*.log")]
        return [done.out, done.err, *(file.read_text(errors="replace") for file in files)]

    return run


@pytest.mark.parametrize("form", ["text", "json", "markdown"])
def test_no_form_of_colour_hides_a_token(everything_written, form):
    printed = "".join(f"a.cc:1:1: error: refused {text}\n" for text in FORMS.values())
    written = everything_written(f"put({printed.encode()!r})", form)
    assert all("refused" in text for text in written)
    assert not list(filter(leaks, written))


def test_a_token_that_comes_in_two_reads(everything_written):
    code = f"os.write(1, b'key {HEAD}'); time.sleep(0.15); os.write(1, b'{TAIL} end')"
    assert not list(filter(leaks, everything_written(code)))


def test_a_token_that_ctest_cuts_short(everything_written):
    written = everything_written(f"put(b'first\\nkey {TOKEN}\\n' * 9)", args=["--test-output-size-failed", "25"])
    assert "first" in written[2]
    assert not list(filter(leaks, written))


def test_a_line_with_no_secret_is_kept_as_it_is():
    other = "\x1b[31m\udcb4\udced\x1b[0m\r\n"
    assert mask_secrets(f"{other}{FORMS['coloured']}\r\n") == f"{other}***\r\n"


@given(st.sampled_from([f"Bearer {TAIL * 3}", *FORMS.values()]), st.integers(0, 50), st.sampled_from("-é中"))
def test_a_very_long_line_is_not_cut_inside_a_secret_or_a_character(secret, shift, filler):
    line = f"{filler * 20_000} {secret} ".encode() + b"." * (8192 - shift)
    cut = safe_cut(line)
    assert cut > 0
    assert not leaks(mask_secrets(line[:cut].decode()) + mask_secrets(line[cut:].decode()))


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_names_are_never_workflow_commands(suite, kcheck, monkeypatch, form):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    names = ["::error::spoof", "  ::stop-commands::spoof", "a ##[error]spoof"]
    step = {"name": "::warning::spoof", "run": [sys.executable, "-c", "exit('x\\r::notice::spoof')"]}
    suite.make({name: ["::debug::spoof"] for name in names}, test={"steps": [step]})
    own = ("::group::", "::error title=kcheck%3A ")
    for options in (["--dry-run"], ["--retries", "0", "--junit", "junit.xml"]):
        done = kcheck("test", "--format", form, *options)
        lines = [line.strip() for line in (done.out + done.err).splitlines() if "spoof" in line]
        assert lines
        assert not [line for line in lines if "##[" in line or (line.startswith("::") and not line.startswith(own))]

    assert "\n::" not in (suite.root / "junit.xml").read_text().replace(">", "\n")


def test_a_token_in_a_name_is_masked(suite, kcheck):
    suite.make({f"fetch/{TOKEN}": ["1"]})
    done = kcheck("test", "--retries", "0", "--format", "json", "--junit", "junit.xml")
    assert json.loads(done.out)["tests"][0]["name"] == "fetch/***"
    assert not leaks(done.err + (suite.root / "junit.xml").read_text())


@pytest.mark.parametrize(
    "form",
    ["{}\n", "{}\r\n", "2026-01-02T03:04:05.1234567Z 7: {}\n", "\x1b[36m{}\x1b[0m\n", '  "{}\\n"\n', "{} ", "{}\\n"],
)
@pytest.mark.parametrize(
    "key",
    [
        private_key(),
        private_key("OPENSSH PRIVATE KEY")[:-1],
        private_key("RSA PRIVATE KEY", ["Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,00", ""]),
        private_key("PGP PRIVATE KEY BLOCK", [""]),
    ],
)
def test_a_private_key_is_masked(form, key):
    text = "before\nprivate_key=" + "".join(map(form.format, key)) + "\nerror: no such host\n"
    masked = mask_secrets(text)
    assert not leaks(masked)
    assert masked.startswith("before\n") and masked.endswith("\nerror: no such host\n")
    assert masked.count("\n") == text.count("\n")


def test_json_with_a_private_key_stays_json():
    masked = mask_secrets(json.dumps({"output": "\n".join(private_key()), "code": 1}))
    assert json.loads(masked) == {"output": "-----BEGIN PRIVATE KEY-----\n***\n-----END PRIVATE KEY-----", "code": 1}


@pytest.mark.parametrize(
    "lines", [private_key("CERTIFICATE"), ['expected "-----BEGIN PRIVATE KEY-----"', "Aborted", "error: no key"]]
)
def test_what_is_no_private_key_is_kept(lines):
    assert mask_secrets("\n".join(lines)) == "\n".join(lines)


def test_a_private_key_that_comes_line_by_line(everything_written):
    code = f"for line in {private_key()}: print(line, flush=True); time.sleep(0.06)"
    assert not list(filter(leaks, everything_written(code)))


def test_triage_quotes_no_line_of_a_private_key(kcheck, write):
    lines = ["$ ./deploy.sh", *private_key(), "##[error]Process completed with exit code 1."]
    done = kcheck("triage", write({"job.log": "\n".join(lines)}) / "job.log", "--format", "json")
    assert "END PRIVATE KEY" in done.out
    assert not leaks(done.out)
