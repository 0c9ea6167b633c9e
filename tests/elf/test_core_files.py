"""Unusual core files, and files that are no JVM core at all."""

import re
import struct
import tarfile

import pytest

from analyzer import NO_ANSWER, PROGRAM, answer, refusal, run
from corekit import elf
from corekit.dumping import Ending, kernel_writes_cores
from corekit.embedded import EmbeddedJvm
from corekit.errors import run_tool
from corekit.jvm import Jvm
from corekit.native import compiled_library
from corekit.process import Process
from snapshots import application_rows, reported_rows, take

EM_RISCV = 243
# With gaps between its segments, which in a small file all start in the first page.
LLD = ("-fuse-ld=lld", "-Wl,--build-id,-z,max-page-size=0x10000")


def check_refused(path, cause, command="summary"):
    message = refusal(command, path)
    assert re.search(cause, message.replace(str(path), ""), re.IGNORECASE), message


def check_histogram(snapshot, core=None):
    rows = reported_rows(answer("histogram", core or snapshot.core))
    assert application_rows(rows) == application_rows(snapshot.histogram)


def modules_at(core, path):
    return [module for module in answer("info", core)["modules"] if module["path"] == str(path)]


def build_id(path):
    return re.search(r"Build ID: (\w+)", run_tool("readelf", "-n", path))[1]


def text_at(core, address):
    return bytes.fromhex(answer("memory", core, address, 8)["hex"]).decode()


def test_extended_segment_numbering(sample, scratch):
    core = elf.sparse_copy(sample.core, scratch / "core")
    elf.extend_segment_numbering(core)
    check_histogram(sample, core)


def test_core_saved_by_gdb_at_a_crash(need_jdk, scratch, monkeypatch):
    monkeypatch.setenv("VMCORE_FORCE_GDB", "1")
    check_histogram(take(Jvm(need_jdk("system"), "Shop", ending=Ending.CRASH), scratch / "core"))


def test_jvm_embedded_in_a_program_linked_by_lld(jdk, scratch):
    jvm = EmbeddedJvm(jdk, "Shop", ["-XX:+PerfDisableSharedMem"], LLD)
    snapshot = take(jvm, scratch / "core")
    check_histogram(snapshot)
    assert answer("summary", snapshot.core)["process"]["name"] == "launcher"
    (module,) = modules_at(snapshot.core, jvm.launcher)
    assert module["build_id"] == build_id(jvm.launcher)


def test_heap_split_by_mprotect(need_jdk, scratch):
    if not kernel_writes_cores():
        pytest.skip("gdb takes minutes over so many segments")
    flags = ["-XX:+UseG1GC", "-Xshare:off", "-Dsplit.heap"]
    snapshot = take(EmbeddedJvm(need_jdk("system"), "Shop", flags), scratch / "core")
    assert len(elf.segments(snapshot.core)) > 16_000
    check_histogram(snapshot)


@pytest.mark.parametrize("linker", [(), LLD], ids=["ld", "lld"])
def test_only_unchanged_bytes_of_a_library_come_from_its_file(need_jdk, scratch, linker):
    jdk = need_jdk("system")
    library = scratch / "libmarker.so"
    library.write_bytes(compiled_library(jdk, "marker", *linker).read_bytes())
    with Jvm(jdk, "Shop", [f"-agentpath:{library}", "-XX:+PerfDisableSharedMem"]) as jvm:
        jvm.leave_out_file_mappings()
        core = jvm.dump(scratch / "core")
    constant, patched, variable = (jvm.facts[name] for name in ("constant", "patched", "variable"))
    assert [text_at(core, address) for address in (constant, patched, variable)] == [
        "as built", "patched!", "assigned"]
    (module,) = modules_at(core, library)
    assert module["build_id"] == build_id(library)

    library.write_bytes(compiled_library(jdk, "marker", *linker, '-DTEXT="upgraded"').read_bytes())
    assert modules_at(core, library)[0]["file"] is None
    assert "upgraded" not in run("memory", core, constant, 8, status=(0, NO_ANSWER, 4)).stdout
    assert text_at(core, variable) == "assigned"


def test_files_that_a_jvm_writes_are_named(need_jdk, scratch):
    with Jvm(need_jdk("system"), "Shop", ending=Ending.CRASH) as jvm:
        jvm.jcmd.run("GC.heap_dump", str(scratch / "heap"))
        jvm.jcmd.run("JFR.start", "name=test")
        jvm.jcmd.run("JFR.dump", "name=test", f"filename={scratch / 'events'}")
        jvm.dump(scratch / "core")
    check_refused(scratch / "heap", "HPROF.*Eclipse MAT")
    check_refused(scratch / "events", "JFR recording.*jfr print")
    check_refused(scratch / "core.hs_err", "hs_err.*coredumpctl")
    run_tool("gzip", scratch / "heap")
    check_refused(scratch / "heap.gz", "HPROF")


@pytest.mark.parametrize("mode", ["w", "w:gz"])
def test_tar_archive(scratch, mode):
    with tarfile.open(scratch / "file", mode) as archive:
        archive.add(__file__, "core")
    check_refused(scratch / "file", "tar -xf")


def test_missing_file(scratch):
    check_refused(scratch / "absent", "no such file|does not exist")


def test_folder(scratch):
    check_refused(scratch, "directory.*triage")


def test_empty_file(scratch):
    (scratch / "file").touch()
    check_refused(scratch / "file", "empty")


def test_text_file(scratch):
    (scratch / "file").write_text("Nothing but words in here.\n" * 10)
    check_refused(scratch / "file", "is text, not a core")


def test_executable():
    check_refused(PROGRAM, "not a core")


def test_core_of_another_program(scratch):
    shell = ["sh", "-c", 'echo "fact pid=$$"; echo ready; read -r command']
    with Process(shell, Ending.ABORT) as process:
        core = process.dump(scratch / "core")
    check_refused(core, '"sh".*no HotSpot JVM.*gdb', "threads")


def test_core_of_another_cpu(sample):
    with elf.overwritten(sample.core, elf.MACHINE_OFFSET, struct.pack("<H", EM_RISCV)):
        check_refused(sample.core, "riscv.*x86-64 or aarch64")
