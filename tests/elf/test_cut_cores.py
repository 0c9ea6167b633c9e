"""Cores that a size limit, a full disk or a broken copy has cut short."""

import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from analyzer import NO_ANSWER, PARTIAL, answer, refusal, run, text
from corekit import elf, jdks
from corekit.dumping import Ending, kernel_writes_cores
from corekit.jvm import Jvm
from snapshots import application_rows, reported_rows

HEAP = 0xfc000000  # where the VM puts a heap of 64 MiB
SUMMARY_KEYS = {"vm", "crash", "heap", "top_classes", "threads", "deadlocks"}
INFO_KEYS = {"vm", "command_line", "flags", "properties", "counters", "modules"}


@dataclass
class Whole:
    """A core, and what /proc said about its process."""
    core: Path
    pid: int
    histogram: list
    tids: set
    libraries: dict  # the start of each by its path

    @property
    def libjvm(self):
        (path,) = (path for path in self.libraries if path.endswith("/libjvm.so"))
        return path

    def cut(self, folder, size):
        return elf.cut_copy(self.core, folder / "cut", size)


def whole_core(config, ending):
    jdk = jdks.require_jdk((config.getoption("jdks") or [jdks.SYSTEM])[0])
    # With these flags no thread comes or goes by itself.
    flags = ["-XX:+UseSerialGC", "-Xint"]
    with tempfile.TemporaryDirectory(prefix="vmcore-test-") as folder:
        with Jvm(jdk, "Shop", flags, ending=ending) as jvm:
            histogram = jvm.jcmd.histogram()
            tids = set(map(int, os.listdir(f"/proc/{jvm.pid}/task")))
            starts = re.findall(r"^(\w+)-\w+ r..p 0+ .* (/.*\.so[.\d]*)$",
                                Path(f"/proc/{jvm.pid}/maps").read_text(), re.MULTILINE)
            core = jvm.dump(Path(folder, "core"))
        yield Whole(core, jvm.pid, histogram, tids,
                    {path: int(start, 16) for start, path in reversed(starts)})


@pytest.fixture(scope="module")
def kernel(request):
    """The notes come first, then memory by address, with the libraries near the end."""
    if not kernel_writes_cores():
        pytest.skip("the kernel writes no core files here")
    yield from whole_core(request.config, Ending.ABORT)


@pytest.fixture(scope="module")
def gcore(request):
    """The notes come last."""
    yield from whole_core(request.config, Ending.GCORE)


def warning_kinds(document):
    return {warning["kind"] for warning in document["warnings"]}


def check_tables_are_lost(whole, core):
    summary, info = (answer(command, core, status=PARTIAL) for command in ("summary", "info"))
    assert SUMMARY_KEYS <= summary.keys()
    assert INFO_KEYS <= info.keys()
    assert summary["vm"]["version"] is summary["heap"]["objects"] is None
    assert summary["top_classes"] == []
    assert info["flags"] == {}
    for document in (summary, info):
        assert {"truncated_core", "vm_tables_lost"} <= warning_kinds(document)
    missing = (whole.core.stat().st_size - core.stat().st_size) / 2 ** 20
    stated = re.search(r"cut short: ([\d.]+) ([MG])iB of", refusal("histogram", core))
    assert float(stated[1]) * (1024 if stated[2] == "G" else 1) == pytest.approx(missing, rel=0.1)
    return summary


@pytest.mark.parametrize("size", [2, 20, 100], ids=["magic", "header", "segment_table"])
def test_cut_at_the_start(sample, scratch, size):
    (scratch / "core").write_bytes(elf.read_at(sample.core, 0, size))
    assert "cut short" in refusal("summary", scratch / "core")


def test_cut_in_the_notes(kernel, scratch):
    notes = elf.notes(kernel.core)
    core = kernel.cut(scratch, notes.offset + notes.file_size // 2)
    summary = check_tables_are_lost(kernel, core)
    assert "damaged_notes" in warning_kinds(summary)
    assert summary["process"]["pid"] == kernel.pid
    assert set() < {thread["tid"] for thread in summary["os_threads"]} < kernel.tids


@pytest.mark.parametrize("place", ["heap", "libjvm"])
def test_notes_outlive_the_tables(kernel, scratch, place):
    address = HEAP + 2 ** 20 if place == "heap" else kernel.libraries[kernel.libjvm] + 100
    core = kernel.cut(scratch, elf.file_offset(kernel.core, address))
    summary = check_tables_are_lost(kernel, core)
    assert (summary["process"]["name"], summary["process"]["pid"]) == ("java", kernel.pid)
    assert (summary["crash"]["kind"], summary["crash"]["signal"]) == ("killed", "SIGABRT")
    assert {thread["tid"] for thread in summary["os_threads"]} == kernel.tids
    starts = {module["path"]: int(module["start"], 16) for module in summary["modules"]}
    assert kernel.libraries.items() <= starts.items()
    shown = text("summary", core, status=PARTIAL)
    assert f"SIGABRT, sent by pid {os.getpid()}" in shown
    assert kernel.libjvm in shown


def test_cut_in_the_libraries_above_libjvm_loses_no_object(kernel, scratch):
    size = elf.file_offset(kernel.core, max(kernel.libraries.values()))
    histogram = answer("histogram", kernel.cut(scratch, size), status=PARTIAL)
    assert "truncated_core" in warning_kinds(histogram)
    assert application_rows(reported_rows(histogram)) == application_rows(kernel.histogram)


def test_a_cut_core_sorted_by_size_loses_its_largest_mappings(kernel, scratch):
    core = elf.sorted_by_size(kernel.core, scratch / "sorted")
    whole = answer("threads", kernel.core)["threads"]
    assert answer("threads", core)["threads"] == whole
    largest = max(elf.segments(core), key=lambda segment: segment.file_size)
    os.truncate(core, largest.offset)
    threads = answer("threads", core, status=PARTIAL)
    assert "truncated_core" in warning_kinds(threads)
    assert [each["tid"] for each in threads["threads"]] == [each["tid"] for each in whole]


def test_no_cut_gives_a_complete_answer(kernel, scratch):
    """Cuts at the start of each segment from libjvm's first to the libraries above it."""
    first = kernel.libraries[kernel.libjvm]
    sizes = [segment.offset for segment in elf.segments(kernel.core) if segment.address >= first]
    core = elf.sparse_copy(kernel.core, scratch / "cut")
    for size in reversed(sizes[:10]):
        os.truncate(core, size)
        assert "truncated_core" in warning_kinds(answer("summary", core, status=PARTIAL))
        assert "cut" in run("histogram", core, status=(PARTIAL, NO_ANSWER)).stderr


def test_gcore_cut_in_its_notes_and_then_its_heap(gcore, scratch):
    notes = elf.notes(gcore.core)
    core = gcore.cut(scratch, notes.offset + notes.file_size)
    assert answer("histogram", core)["complete"]
    for size in (notes.offset + notes.file_size // 2, notes.offset):
        os.truncate(core, size)
        histogram = answer("histogram", core, status=PARTIAL)
        assert {"truncated_core", "damaged_notes"} <= warning_kinds(histogram)
        assert application_rows(reported_rows(histogram)) == application_rows(gcore.histogram)
        modules = answer("info", core, status=PARTIAL)["modules"]
        found = {int(module["start"], 16): module["path"] for module in modules}
        assert found.keys() >= set(gcore.libraries.values())
        assert os.path.realpath(found[gcore.libraries[gcore.libjvm]]) == gcore.libjvm

    os.truncate(core, elf.file_offset(gcore.core, HEAP + 2 ** 20))
    summary = check_tables_are_lost(gcore, core)
    assert summary["os_threads"] == []
    assert summary["crash"] is None
