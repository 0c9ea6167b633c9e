"""The fixtures hold what the other tests take them to hold. The analyzer does not run here."""

import pytest

from cases import CRASH, EXHAUST
from corekit import elf
from corekit.dumping import Ending
from corekit.errors import run_tool
from corekit.jvm import Jvm
from snapshots import LATE_ARRIVAL, application_rows, histogram_with_open_buffers

FLAGS_OF_FORMAT = {
    "wide_oops": ("UseCompressedOops", False),
    "wide_classes": ("UseCompressedClassPointers", False),
    "heap_base": ("UseCompressedOops", True),
    "align16": ("ObjectAlignmentInBytes", 16),
    "compact": ("UseCompactObjectHeaders", True),
    "full_headers": ("UseCompactObjectHeaders", False),
    "generational": ("ZGenerational", True),
}


def test_jcmd_sees_what_the_program_built(shop):
    assert shop.row("fixture.Order").instances == shop.number("orders") + 2
    assert shop.row(LATE_ARRIVAL).instances == 2 * shop.number("late_batch")
    assert shop.row(shop.facts["lambda_class"]).instances == 321
    assert shop.properties["fixture.text"] == "Привет 世界 😀"
    assert shop.counters["sun.rt.javaCommand"] == "fixture.Shop two words"
    assert len(shop.flags) > 400
    assert all(shop.flags[flag] == value
               for flag, value in map(FLAGS_OF_FORMAT.get, shop.case.formats))


@pytest.mark.only(cases=lambda case: case.ending in (CRASH, EXHAUST))
def test_crashes_go_through_the_handler(shop):
    cause = "SIGSEGV" if shop.case.ending is CRASH else "OutOfMemory"
    assert cause in shop.core.with_suffix(".hs_err").read_text(errors="replace")[:1000]


def test_last_batch_is_predicted_exactly(jdk):
    with Jvm(jdk, "Shop") as jvm:
        predicted = histogram_with_open_buffers(jvm)
        assert application_rows(predicted) == application_rows(jvm.jcmd.histogram())


@pytest.mark.parametrize("ending", [Ending.ABORT, Ending.GCORE], ids=lambda ending: ending.value)
def test_gdb_stands_in_for_the_kernel_and_gcore(need_jdk, ending, scratch, monkeypatch):
    monkeypatch.setenv("VMCORE_FORCE_GDB", "1")
    with Jvm(need_jdk("system"), "Shop", ending=ending) as jvm:
        core = jvm.dump(scratch / "core")
    assert sum(segment.file_size for segment in elf.segments(core)) > 64 << 20


def test_readelf_accepts_extended_numbering(sample, scratch):
    core = elf.sparse_copy(sample.core, scratch / "core")
    elf.extend_segment_numbering(core, padding=66_000)
    assert f"65535 ({len(elf.segments(sample.core)) + 66_000})" in run_tool("readelf", "-h", core)
