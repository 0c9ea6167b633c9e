"""Unusual core files, and files that are no JVM core at all."""

import os
import re
import struct

import pytest

from analyzer import PROGRAM, answer, refusal
from corekit import elf
from corekit.dumping import Ending
from corekit.jvm import Jvm
from corekit.process import Process
from snapshots import application_rows, reported_rows, take

EM_AARCH64 = 183
CUT = "truncated|cut"


def check_refused(path, cause, command="summary"):
    message = refusal(command, path)
    assert re.search(cause, message.replace(str(path), ""), re.IGNORECASE), message


def test_extended_segment_numbering(sample, scratch):
    core = elf.sparse_copy(sample.core, scratch / "core")
    elf.extend_segment_numbering(core)
    rows = reported_rows(answer("histogram", core))
    assert application_rows(rows) == application_rows(sample.histogram)


def test_core_saved_by_gdb_at_a_crash(need_jdk, scratch, monkeypatch):
    monkeypatch.setenv("VMCORE_FORCE_GDB", "1")
    snapshot = take(Jvm(need_jdk("system"), "Shop", ending=Ending.CRASH), scratch / "core")
    rows = reported_rows(answer("histogram", snapshot.core))
    assert application_rows(rows) == application_rows(snapshot.histogram)


def test_missing_file(scratch):
    check_refused(scratch / "absent", "no such file|does not exist")


def test_folder(scratch):
    check_refused(scratch, "directory|folder")


def test_empty_file(scratch):
    (scratch / "file").touch()
    check_refused(scratch / "file", "empty")


def test_text_file(scratch):
    (scratch / "file").write_text("Nothing but words in here.\n" * 10)
    check_refused(scratch / "file", "ELF|core")


def test_executable():
    check_refused(PROGRAM, "not a core")


def test_core_of_another_program(scratch):
    shell = ["sh", "-c", 'echo "fact pid=$$"; echo ready; read -r command']
    with Process(shell, Ending.ABORT) as process:
        core = process.dump(scratch / "core")
    check_refused(core, "Java|JVM")


def test_core_of_another_cpu(sample):
    with elf.overwritten(sample.core, elf.MACHINE_OFFSET, struct.pack("<H", EM_AARCH64)):
        check_refused(sample.core, "aarch64")


@pytest.mark.parametrize("size", [20, 100], ids=["in_the_header", "in_the_segment_table"])
def test_core_cut_at_its_start(sample, scratch, size):
    (scratch / "core").write_bytes(elf.read_at(sample.core, 0, size))
    check_refused(scratch / "core", CUT)


def test_core_cut_in_half(sample, scratch):
    core = elf.sparse_copy(sample.core, scratch / "core")
    os.truncate(core, core.stat().st_size // 2)
    check_refused(core, CUT, "histogram")
