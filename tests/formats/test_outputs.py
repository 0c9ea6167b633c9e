"""What all the options that write a file share: what they may replace, and standard output."""

import json
import os
import pty
import re
import shutil
import stat
import subprocess
from pathlib import Path

import pytest

from analyzer import NO_ANSWER, PARTIAL, PROGRAM, USAGE, answer, refusal, run
from corekit.errors import run_tool
from packing import FORMS, flipped, gzipped, small_core

# `jfr` needs a recording to get further than a refusal; test_jfr.py has one.
WRITERS = {"hprof": ["-o"], "report": ["-o"], "segments": ["--hpsg"], "triage": ["--html"],
           "jmap": ["--binaryheap", "--dumpfile"]}
ALL_WRITERS = WRITERS | {"jfr": ["-o"]}


def check_kept(file, reason, *command):
    before = file.read_bytes()
    assert reason in refusal(*command)
    assert file.read_bytes() == before


@pytest.mark.parametrize("command", ALL_WRITERS)
def test_a_compressed_core_is_not_replaced_by_its_own_result(scratch, monkeypatch, command):
    core = small_core(scratch / "core")
    core.write_bytes(FORMS["zstd"](core.read_bytes()))
    # Unpacking would fail, so the refusal must come before it.
    monkeypatch.setenv("TMPDIR", str(scratch / "absent"))
    check_kept(core, "it is a core", command, core, *ALL_WRITERS[command], core)


@pytest.mark.parametrize("form", FORMS)
def test_a_forgotten_name_costs_no_core(scratch, form):
    core = small_core(scratch / "core")
    (scratch / "other").write_bytes(FORMS[form](core.read_bytes()))
    check_kept(scratch / "other", "it is a core", "triage", "--html", scratch / "other", core)
    check_kept(scratch / "other", "", "triage", "--records", scratch / "other", core)


def test_what_may_be_a_core_or_fill_its_gaps_is_kept(scratch):
    core, file = small_core(scratch / "core"), scratch / "file"
    for content, reason in [(flipped(gzipped(core.read_bytes()), 10 * 8 + 1), "may be a core"),
                            (gzipped(core.read_bytes())[:12], "may be a core"),
                            (b"\xa2\xab\x0b\xf0 an archive", "class archive"),
                            (Path(shutil.which("true")).read_bytes(), "program or a library")]:
        file.write_bytes(content)
        check_kept(file, reason, "triage", core, "--html", file)


def test_no_input_is_replaced_under_any_name(scratch):
    core, file = small_core(scratch / "core"), scratch / "in/file"
    file.parent.mkdir()
    file.write_text("{}")
    os.link(file, scratch / "hard")
    (scratch / "soft").symlink_to(file)
    for name in (scratch / "in/../in/file", scratch / "hard", scratch / "soft"):
        check_kept(file, "reads it", "hprof", core, "--structs", file, "-o", name)
        check_kept(file, "reads it", "triage", file.parent, "--html", name)
    check_kept(file, "reads it", "triage", "--merge", file, "--html", file)
    assert "reads it" in refusal("triage", core, "--records", scratch / "new",
                                 "--html", scratch / "in/../new")


def test_the_shell_keeps_its_file_of_commands(sample, scratch):
    commands = scratch / "commands"
    commands.write_text(f"report -o {commands}\n")
    with commands.open() as lines:
        ended = subprocess.run([PROGRAM, "shell", sample.core], stdin=lines, capture_output=True)
    assert (ended.returncode, commands.read_text()) == (NO_ANSWER, f"report -o {commands}\n")


def test_a_page_among_the_cores_is_written_again(scratch):
    small_core(scratch / "core")
    answer("triage", scratch, "--html", scratch / "page.html", status=PARTIAL)
    small_core(scratch / "second")
    answer("triage", scratch, "--html", scratch / "page.html", status=PARTIAL)
    assert "second" in (scratch / "page.html").read_text()


def test_a_replacement_is_on_the_disk_before_it_takes_the_name(scratch):
    core = small_core(scratch / "core")
    (scratch / "page").write_text("old")
    log = run_tool("gdb", "-batch", "-nx", "-ex", "catch syscall fsync rename renameat renameat2",
                   "-ex", "run", "-ex", "continue", "-ex", "continue",
                   "--args", PROGRAM, "triage", core, "--html", scratch / "page")
    assert re.findall(r"call to syscall (fsync|rename)", log) == ["fsync", "rename"]


def test_records_are_for_their_owner_alone(scratch):
    core = small_core(scratch / "core")
    (scratch / "old").touch()
    (scratch / "old").chmod(0o644)
    for name in ("old", "new"):
        answer("triage", core, "--records", scratch / name, status=PARTIAL)
        assert stat.S_IMODE((scratch / name).stat().st_mode) == 0o600


@pytest.mark.parametrize("command", WRITERS)
def test_a_dash_gives_standard_output_the_file_and_nothing_else(sample, scratch, command):
    words = [PROGRAM, command, sample.core, *WRITERS[command]]
    subprocess.run([*words, "file"], cwd=scratch, capture_output=True, check=True, umask=0)
    assert stat.S_IMODE((scratch / "file").stat().st_mode) == 0o600
    for options in ([], ["--json"]):
        piped = subprocess.run([*words, "-", *options], cwd=scratch, capture_output=True)
        assert (piped.returncode, piped.stdout) == (0, (scratch / "file").read_bytes())
    assert json.loads(piped.stderr)["complete"]
    assert os.listdir(scratch) == ["file"]


def test_records_on_standard_output(scratch):
    core = small_core(scratch / "core")
    ended = run("triage", core, "--records", "-", status=PARTIAL)
    assert json.loads(ended.stdout)["core"] == str(core)
    assert ended.stderr.startswith("1 core with 1 signature")
    assert run("triage", core, "--records", "-", "--html", "-", "--json", status=USAGE).stdout == ""


def test_standard_output_may_be_no_terminal_and_no_core(scratch):
    core = small_core(scratch / "core")
    before = core.read_bytes()
    screen, line = pty.openpty()
    with open(screen), open(line, "w") as terminal, core.open("ab") as end_of_core:
        for stream, reason in ((terminal, "it is a terminal"), (end_of_core, "it is a core")):
            ended = subprocess.run([PROGRAM, "hprof", core, "-o", "-"], stdout=stream,
                                   stderr=subprocess.PIPE, text=True)
            assert ended.returncode == NO_ANSWER and reason in ended.stderr
    assert core.read_bytes() == before
