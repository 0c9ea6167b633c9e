"""Healthy heaps that a plain walk gets wrong."""

import struct

import pytest

from analyzer import answer, by_name
from corekit import elf
from corekit.errors import FixtureError
from corekit.flags import COLLECTORS
from corekit.jvm import Jvm
from snapshots import application_rows, reported_rows, take
from core_patcher import address

STACK_CHUNK = "jdk.internal.vm.StackChunk"
CONCURRENT_UNLOADING = ["-XX:+ExplicitGCInvokesConcurrent", "-XX:MaxTenuringThreshold=0"]


def check_survivors(jdk, flags, core):
    snapshot = take(Jvm(jdk, "Unloading", [*flags, *CONCURRENT_UNLOADING]), core)
    assert snapshot.row("fixture.Unloading$Survivor").instances == snapshot.number("survivors")
    rows = reported_rows(answer("histogram", core))
    assert application_rows(rows) == application_rows(snapshot.histogram)


def holds_twice(core, place, data):
    try:
        return elf.read_memory(core, place, 112).count(data) == 2
    except FixtureError:
        return False


def test_g1_dead_objects_of_unloaded_classes(jdk, scratch):
    check_survivors(jdk, [COLLECTORS["G1"]], scratch / "core")


def test_g1_bitmaps_are_found_beside_any_neighbour(need_jdk, scratch):
    """Whatever malloc put just before the marker shows the search only its first bitmap."""
    flags = [COLLECTORS["G1"], "-XX:SoftRefLRUPolicyMSPerMB=0", *CONCURRENT_UNLOADING]
    with Jvm(need_jdk("11"), "Reused", flags) as jvm:
        core = jvm.dump(scratch / "core")
    regions = answer("heap", core)["regions"]
    covered = struct.pack("<QQI", address(regions[0]["start"]), (64 << 20) // 8, 0)
    heap = address(answer("field", core, "Universe::_collectedHeap")["value"])
    size = by_name(answer("structs", core, "G1CollectedHeap")["types"])["G1CollectedHeap"]["size"]
    words = struct.unpack(f"<{size // 8}Q", elf.read_memory(core, heap, size))
    (marker,) = {word for word in words if holds_twice(core, word, covered)}
    expected = answer("histogram", core)
    for distance in range(360, 440, 16):
        neighbour = struct.pack("<Q", marker - distance)
        with elf.overwritten(core, elf.file_offset(core, heap), neighbour):
            assert answer("verify", core)["verdict"] == "clean"
            assert answer("histogram", core) == expected


@pytest.mark.parametrize("name, oops", [("8", "+"), ("11", "-")], ids=["8-narrow", "11-wide"])
def test_cms_free_chunks_between_objects(need_jdk, name, oops, scratch):
    flags = [COLLECTORS["CMS"], f"-XX:{oops}UseCompressedOops"]
    check_survivors(need_jdk(name), flags, scratch / "core")


@pytest.mark.parametrize("name", ["21", "25", "27"])
@pytest.mark.parametrize("args", [[], ["collect"]], ids=["before_gc", "after_gc"])
def test_parked_virtual_threads(need_jdk, name, args, scratch):
    # The young generation is large enough that no collection comes unasked.
    jvm = Jvm(need_jdk(name), "VirtualThreads", [COLLECTORS["G1"], "-Xmn32m"], args)
    snapshot = take(jvm, scratch / "core")
    assert snapshot.row(STACK_CHUNK).instances >= snapshot.number("virtual_threads")
    rows = reported_rows(answer("histogram", snapshot.core))
    assert application_rows(rows) == application_rows(snapshot.histogram)
    assert snapshot.row(STACK_CHUNK) in rows


@pytest.mark.parametrize("collector", ["Serial", "Parallel", "G1"])
def test_large_heap_is_the_same_on_any_number_of_threads(need_jdk, collector, scratch):
    flags = [COLLECTORS[collector], "-Xms256m", "-Xmx256m", "-Xmn48m"]
    snapshot = take(Jvm(need_jdk("system"), "BigHeap", flags, ["5000000"]), scratch / "core")
    expected = application_rows(snapshot.histogram)
    assert sum(row.bytes for row in expected) > 100 << 20
    alone, shared = (answer("histogram", snapshot.core, "--jobs", jobs) for jobs in (1, 4))
    assert application_rows(reported_rows(alone)) == expected
    assert shared == alone
