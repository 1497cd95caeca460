import os
import random
import subprocess
import sys
import zipfile

import pytest

COUNTER = "OUT int total;"


@pytest.fixture
def pair(build):
    core = build("core.dll", COUNTER + "OUT int Core() { return 0; }")
    return core, build("main.exe", COUNTER + "IN int Core(); int main() { return Core(); }", "core.lib")


def test_files_folders_and_wheels_agree(pair, kcheck, wheel, write, tmp_path):
    members = {file.name: file.read_bytes() for file in pair}
    moved = write(members, tmp_path / "构建 输出")
    packed = wheel("p-1.0-py3-none-win_amd64.WHL", members | {"notes.txt": b"MZ"})
    runs = [kcheck("dll", *paths, "--format", "json") for paths in (pair, [moved], [packed], [*pair, pair[0]])]
    assert all(run == runs[0] for run in runs)
    assert (runs[0].code, runs[0].json["stats"]) == (1, {"files": 2, "exports": 3, "imports": 1})


@pytest.mark.parametrize("form", ["text", "json", "markdown", "sarif", "github"])
def test_formats_and_exit_codes(pair, wheel, kcheck, form):
    packed = wheel("p.whl", {file.name: file for file in pair})
    run = kcheck("dll", packed, "--format", form)
    assert run.code == 1
    assert "core.dll and main.exe each own a copy of `total`" in run.out
    assert kcheck("dll", packed, "--format", form, "--fail-on", "never").code == 0


def test_ignore_and_exclude(pair, kcheck):
    assert kcheck("dll", *pair, "--ignore", "dll-export-limit,dll-duplicate-static").code == 0
    assert kcheck("dll", *pair, "--exclude", "*.exe").code == 0
    run = kcheck("dll", *pair, "--ignore", "dll-duplicate-statics")
    assert (run.code, "Did you mean `dll-duplicate-static`?" in run.err) == (2, True)


@pytest.mark.parametrize(
    ("config", "code", "levels"),
    [
        ("ignore: [dll-duplicate-static]", 0, []),
        ("ignore: [dll-inline-static]", 1, ["error"]),
        ("levels: [{rules: [dll-duplicate-static], level: warning}]", 0, ["warning"]),
        ("levels: [{rules: [binary], paths: [core.dll], level: 'off'}]", 0, []),
        ("levels: [{rules: [binary], paths: [other.dll], level: 'off'}]", 1, ["error"]),
    ],
)
def test_the_configuration_is_obeyed(pair, kcheck, write, config, code, levels):
    write({"kcheck.yaml": config})
    run = kcheck("dll", *pair, "--format", "json")
    assert (run.code, [finding["severity"] for finding in run.json["findings"]]) == (code, levels)


@pytest.mark.parametrize(
    ("config", "message"),
    [("ignore: [binary]", "nothing to check"), ("ignore: [dll-limit]", "no rule or family is named `dll-limit`")],
)
def test_a_configuration_that_cannot_work_is_refused(pair, kcheck, write, config, message):
    write({"kcheck.yaml": config})
    run = kcheck("dll", *pair)
    assert (run.code, message in run.err) == (2, True)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.dll", b"", "not a Windows binary: it is empty"),
        ("a.txt", b"hello", "not a Windows binary"),
        ("a.so", b"\x7fELF\2\1\1", "not a Windows binary: it is a Linux binary"),
        ("a.dll", b"version https://git-lfs.github.com/spec/v1\n", "not a Windows binary: it is a Git LFS pointer"),
        ("a.exe", b"MZ" + bytes(500), "truncated, or not a Windows binary"),
        ("a.whl", b"PK\3\4", "truncated, or not a zip archive"),
    ],
)
def test_a_file_of_another_kind_is_named(kcheck, write, name, content, reason):
    run = kcheck("dll", write({name: content}) / name)
    assert (run.code, run.out) == (3, "")
    assert f"{name}: {reason}" in run.err


def test_a_file_cut_anywhere_is_named(pair, kcheck):
    core, main = pair
    whole = core.read_bytes()
    for size in [*range(2, len(whole), 61), len(whole) - 1]:
        core.write_bytes(whole[:size])
        run = kcheck("dll", core, main, "--format", "json")
        assert (run.code, run.json["findings"]) == (3, []), size
        assert "core.dll: truncated" in run.err


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_damage_anywhere_gives_an_answer(pair, wheel, kcheck):
    chance = random.Random(0)
    for file in (wheel("p.whl", {file.name: file for file in pair}), *pair):
        whole = file.read_bytes()
        used = [index for index, byte in enumerate(whole) if byte]
        for _ in range(60):
            data = bytearray(whole)
            for index in chance.sample(used, 3):
                data[index] = chance.randrange(256)
            file.write_bytes(data)
            assert kcheck("dll", *{file, *pair}).code in (0, 1, 3)
        file.write_bytes(whole)


def test_one_bad_member_does_not_hide_the_others(pair, wheel, kcheck):
    packed = wheel("p.whl", {"bad.dll": b"junk"} | {file.name: file for file in pair})
    run = kcheck("dll", packed, "--format", "json")
    assert (run.code, len(run.json["findings"])) == (1, 1)
    assert run.json["unverified"] == [{"path": "bad.dll", "reason": "not a Windows binary"}]
    assert kcheck("dll", packed, "--fail-on", "never").code == 3
    assert kcheck("dll", packed, "--fail-on", "never", "--exclude", "bad.dll").code == 0


def test_checking_nothing_is_not_success(kcheck, wheel, write, tmp_path):
    for empty in (write({"readme.txt": ""}), wheel("linux.whl", {"p/_core.so": b"\x7fELF"})):
        run = kcheck("dll", empty)
        assert (run.code, f"no .dll, .pyd or .exe file in {empty}" in run.err) == (3, True)
    assert kcheck("dll", tmp_path / "absent.dll").code == 2


def test_an_archive_that_expands_too_far_is_refused(kcheck, tmp_path):
    with zipfile.ZipFile(tmp_path / "p.whl", "w") as archive:
        archive.writestr("a.dll", b"MZ")
        archive.getinfo("a.dll").file_size = 1 << 30
    run = kcheck("dll", tmp_path / "p.whl")
    assert (run.code, "p.whl: its binaries unpack to over 100 times its size" in run.err) == (3, True)


@pytest.mark.skipif(os.name == "nt", reason="needs sparse files, named pipes and links")
def test_files_that_cannot_be_binaries(kcheck, write):
    folder = write({"huge.dll": b"MZ"})
    os.truncate(folder / "huge.dll", 3 << 30)
    os.mkfifo(folder / "pipe.dll")
    (folder / "link.dll").symlink_to("gone")
    message = kcheck("dll", folder).err
    assert "huge.dll: larger than the limit of 2 GiB" in message
    assert "pipe.dll: not a regular file" in message
    assert "link.dll: a broken link" in message


def test_without_the_extra():
    code = "import sys; sys.modules['lief'] = None; from ci_tools.cli import main; main(['dll', '.'])"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, "`pip install '.[dll]'`" in done.stderr) == (3, True)


@pytest.mark.parametrize("flags", [(), ("/merge:.rdata=.text",)])
def test_large_sections(build, findings, wheel, tmp_path, flags):
    bulk = '__asm__(".text\\n.fill 2000000"); OUT char pool[2000000] = {1};'
    core = build("core.dll", f"{bulk} OUT void Core() {{}}", *flags)
    main = build("main.exe", f"{bulk} IN void Core(); int main() {{ Core(); }}", "core.lib", *flags)
    assert findings(tmp_path) == [("error", "core.dll", "pool")]
    build("core.dll", f"{bulk} OUT void Other() {{}}", *flags)
    packed = wheel("p.whl", {"core.dll": core, "main.exe": main})
    assert findings(packed) == [("error", "core.dll", "pool"), ("error", "main.exe", "void Core()")]


def test_a_member_with_the_wrong_checksum(pair, kcheck, tmp_path):
    with zipfile.ZipFile(tmp_path / "p.whl", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("core.dll", pair[0].read_bytes() + bytes(1 << 20))
        archive.getinfo("core.dll").CRC ^= 1
    assert "core.dll: cannot be unpacked: Bad CRC-32" in kcheck("dll", tmp_path / "p.whl").err


def test_a_binary_with_another_ending_is_read(pair, findings, wheel, write, tmp_path):
    members = {"core.dll": pair[0].read_bytes(), "addon.node": pair[1].read_bytes(), "notes.sys": b"text"}
    for given in (write(members, tmp_path / "out"), wheel("p.whl", members)):
        assert findings(given) == [("error", "core.dll", "total")]


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_a_linked_folder_is_read_once(pair, kcheck, write, tmp_path):
    given = write({"core.dll": pair[0].read_bytes()}, tmp_path / "given")
    (given / "bin").symlink_to(write({"main.exe": pair[1].read_bytes()}, tmp_path / "elsewhere"))
    (given / "again").symlink_to("bin")
    (given / "up").symlink_to("..")
    run = kcheck("dll", given, "--format", "json")
    assert (run.code, run.json["stats"]["files"]) == (1, 2)


def test_a_wheel_inside_an_archive_is_not_passed(pair, kcheck, wheel):
    inner = wheel("p-1-cp312-cp312-win_amd64.whl", {"main.exe": pair[1]})
    run = kcheck("dll", wheel("all.zip", {"core.dll": pair[0], inner.name: inner, "pip-1-py3-none-any.whl": b""}))
    assert (run.code, run.err.count("a wheel inside an archive")) == (3, 1)


def test_an_argument_with_no_binary_is_unverified(pair, kcheck, wheel):
    linux = wheel("linux.whl", {"p/_core.so": b"\x7fELF"})
    assert [each["path"] for each in kcheck("dll", *pair, linux, "--format", "json").json["unverified"]] == [
        "linux.whl"
    ]


def test_a_folder_that_cannot_be_listed_is_named(pair, kcheck, write, monkeypatch):
    """Root lists any folder, so the refusal is simulated."""
    top, scandir = write({"closed/a.dll": b""}), os.scandir

    def refusing(path):
        if path == str(top / "closed"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    run = kcheck("dll", top, "--fail-on", "never")
    assert (run.code, "closed: a folder that cannot be listed" in run.err) == (3, True)


def test_exports_that_are_partly_read_are_unverified_and_cause_no_false_error(build, kcheck):
    """Two names share one ordinal, and lief keeps only one of them."""
    import lief

    core = build("core.dll", 'extern "C" { OUT int A() { return 1; } OUT int B() { return 2; } }')
    main = build("main.exe", 'extern "C" { IN int A(); IN int B(); } int main() { return A() + B(); }', "core.lib")
    data, parsed = bytearray(core.read_bytes()), lief.PE.parse(str(core))
    ordinals = parsed.rva_to_offset(parsed.get_export().ord_addr_table_rva)
    data[ordinals + 2 : ordinals + 4] = data[ordinals : ordinals + 2]
    core.write_bytes(data)
    result = kcheck("dll", core, main, "--format", "json").json
    assert result["findings"] == []
    assert sorted(item["path"] for item in result["unverified"]) == ["core.dll", "main.exe"]
