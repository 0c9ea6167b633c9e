"""Healthy heaps that a plain walk gets wrong."""

import pytest

from analyzer import answer
from corekit.flags import COLLECTORS
from corekit.jvm import Jvm
from snapshots import application_rows, reported_rows, take

STACK_CHUNK = "jdk.internal.vm.StackChunk"
CONCURRENT_UNLOADING = ["-XX:+ExplicitGCInvokesConcurrent", "-XX:MaxTenuringThreshold=0"]


def check_survivors(jdk, flags, core):
    snapshot = take(Jvm(jdk, "Unloading", [*flags, *CONCURRENT_UNLOADING]), core)
    assert snapshot.row("fixture.Unloading$Survivor").instances == snapshot.number("survivors")
    rows = reported_rows(answer("histogram", core))
    assert application_rows(rows) == application_rows(snapshot.histogram)


def test_g1_dead_objects_of_unloaded_classes(jdk, scratch):
    check_survivors(jdk, [COLLECTORS["G1"]], scratch / "core")


@pytest.mark.parametrize("name, oops", [("8", "+"), ("11", "-")], ids=["8-narrow", "11-wide"])
def test_cms_free_chunks_between_objects(need_jdk, name, oops, scratch):
    flags = [COLLECTORS["CMS"], f"-XX:{oops}UseCompressedOops"]
    check_survivors(need_jdk(name), flags, scratch / "core")


@pytest.mark.parametrize("name", ["21", "25"])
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
