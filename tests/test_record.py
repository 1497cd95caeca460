import json
import string

import click
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ci_tools import record
from ci_tools.cli import COMMANDS
from ci_tools.cli import kcheck as group
from ci_tools.record import Record, RecordedFault

MISSPELT = {
    "kcheck.yaml": 'registries: {ops: {definition: "DECLARE_OP($KEY)", use: "ADD_KERNEL($KEY)"}}',
    "ops.cc": 'DECLARE_OP("Add");\nADD_KERNEL("Add");\nADD_KERNEL("Ad");\n',
}


@pytest.fixture(autouse=True)
def in_ci(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CI", "true")


def last(done):
    return record.decode(done.err.splitlines()[-1])


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_ends_a_failure_with_a_record(kcheck, name):
    commands = getattr(group.get_command(click.Context(group), name), "commands", [""])
    for words in (f"{name} {each}".split() for each in commands):
        found = last(kcheck(*words, "--no-such-option"))
        assert (found.command.split(), found.code, found.faults[0].cause) == (words, 2, "usage")


def test_a_result_for_programs_stays_whole(kcheck, write):
    done = kcheck("validate", write(MISSPELT), "--format", "json")
    assert [(fault.name, fault.line) for fault in last(done).faults] == [(done.json["findings"][0]["rule"], 3)]


def test_there_is_none_after_a_pass_or_outside_ci(kcheck, write, monkeypatch):
    assert kcheck("validate", write(MISSPELT), "--fail-on", "never").err == ""
    monkeypatch.setenv("CI", "false")
    assert kcheck("validate").err == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_triage_reads_it_in_a_plain_log(kcheck, write, encoding):
    done = kcheck("validate", write(MISSPELT))
    write({"job.log": (done.out + done.err).replace("\n", "\r\n").encode(encoding)})
    (job,) = kcheck("triage", "job.log", "--format", "json").json["jobs"]
    assert (job["label"], job["signature"], job["errors"][0]["path"]) == ("code", "finding", "ops.cc")


texts = st.lists(st.sampled_from([*string.printable, "中", "\x1b[31m", "##[", "::", "\ud800", "x" * 200])).map("".join)


@given(texts)
def test_any_text_gives_one_harmless_line_that_reads_back(text):
    line = record.encode(Record("test", 1, "tests", (RecordedFault("failed-test", text, text),), flaky=(text,)))
    assert (line.isascii() and line.isprintable(), "##[" in line) == (True, False)
    assert record.decode(line).faults[0].cause == "failed-test"


values = st.recursive(st.none() | st.integers() | texts, lambda inner: st.lists(inner) | st.dictionaries(texts, inner))


@given(st.sampled_from(Record.__struct_fields__), values, st.integers(0, 200))
def test_a_damaged_record_is_refused_or_valid(field, value, cut):
    whole = {"command": "test", "code": 1, "kind": "tests", "faults": [{"cause": "x"}]} | {field: value}
    line = f"kcheck-record v1 {json.dumps(whole)}"
    assert (found := record.decode(line)) is None or found.faults[0].cause
    assert record.decode(line[: -1 - cut]) is None


def test_many_symptoms_match_only_an_equal_set():
    many = [record.symptom(str(number)) for number in range(500)]
    assert record.distinct(many) == record.distinct(reversed(many))
    assert not set(record.distinct([*many, record.symptom("new")])) <= set(record.distinct(many))


@pytest.mark.parametrize(
    "message",
    [
        "/src/{0}/pool.cc:{0}:{0}: error: no member named 'rank'",
        "pool.cpp({0},{0}): error C2039: 'rank' is not a member",
        "./run.sh: line {0}: {0} Segmentation fault (core dumped) ./tests",
        "=={0}==ERROR: AddressSanitizer: heap-use-after-free on address 0x60{0}f",
        "./tests(main+0x{0}) [0x55d0c{0}]",
        "F0302 08:00:{0}.1{0} {0} pool.cc:{0}] Check failed: rank == 4",
        "TimeoutError: localhost:{0} gave no answer in {0}.5 seconds (pid {0})",
    ],
)
def test_places_times_and_addresses_are_no_part_of_a_symptom(message):
    assert record.symptom("", message.format(12)) == record.symptom("", message.format(34))


@pytest.mark.parametrize("values", [("0x10", "0x20"), ("0xBEEF", "0xFEED")])
def test_a_short_hexadecimal_number_is_a_value(values):
    symptoms = {record.symptom("", f"Which is: {value}") for value in values}
    assert (len(symptoms), len(record.without_values(symptoms))) == (2, 1)
