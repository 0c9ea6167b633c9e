"""A healthy VM, stopped wherever it happens to be, is never called corrupt."""

import contextlib
import mmap
import struct

import pytest

from analyzer import COMPLETE, PARTIAL, USAGE, answer, by_name, only_class, run, static_value
from corekit import elf
from corekit.dumping import gdb_may_attach
from corekit.flags import COLLECTORS
from corekit.jvm import Jvm
from wounds import address, vm_offset

CORRUPT = 1
EITHER = (COMPLETE, PARTIAL)


def collectors_of(jdk):
    return ["Serial", "Parallel", "G1", *(["CMS"] if jdk.major < 14 else [])]


def orders_counted(histogram):
    return by_name(histogram["classes"])["fixture.Order"]["instances"]


def check_healthy(core, orders, note):
    findings = answer("verify", core, status=EITHER)["findings"]
    assert all(each["severity"] == "inconclusive" for each in findings), f"{note}: {findings}"
    histogram = answer("histogram", core, status=EITHER)
    counted = orders_counted(histogram)
    assert counted == orders if histogram["complete"] else 0 < counted <= 2 * orders, (
        f"{note}: {counted} of {orders} orders, with {histogram['warnings']}")
    return histogram


def test_allocating_and_locking_threads(jdk, scratch, pytestconfig):
    for collector in collectors_of(jdk) * pytestconfig.getoption("moments"):
        with Jvm(jdk, "Churn", [COLLECTORS[collector]]) as jvm:
            core = jvm.dump(scratch / "core", at_rest=False)
        check_healthy(core, int(jvm.facts["orders"]), collector)


def cores_after_a_collection(jdk, folder):
    """The three instants between a collection and the clearing of the block that it granted."""
    if not gdb_may_attach():
        pytest.skip("gdb may not attach to a process here")
    cores = [folder / name for name in ("allocated", "granted", "woken")]
    request = "VM_SerialCollectForAllocation" if jdk.major >= 23 else "VM_GenCollectForAllocation"
    flags = [COLLECTORS["Serial"], "-Xint", "-XX:-UseTLAB", "-XX:ObjectAlignmentInBytes=64"]
    with Jvm(jdk, "Regranted", flags) as jvm:
        jvm.debug("collect", [
            f"tbreak *'{request}::doit()'", "continue", "set $done = *(void**) $rsp",
            "tbreak DefNewGeneration::allocate", "continue", "finish", f"gcore {cores[0]}",
            "tbreak *$done", "continue", f"gcore {cores[1]}",
            "tbreak VM_GC_Operation::doit_epilogue", "continue", f"gcore {cores[2]}"])
    return cores, int(jvm.facts["orders"])


def check_other_requests_excuse_nothing(core, start, top):
    """Such as one to revoke a bias: a size and an address may follow it, but not these flags."""
    def doubts():
        warnings = answer("histogram", core, status=EITHER)["warnings"]
        return [each for each in warnings if each["kind"] == "half_built_object"]

    with core.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        grant, flags = struct.pack("<QQ", (top - start) // 8, start), []
        at = data.find(grant)
        while at >= 0:
            flags += [word for word in (at - 8, at - 16) if data[word:word + 2] == b"\0\1"]
            at = data.find(grant, at + 1)
    assert doubts()
    with contextlib.ExitStack() as changes:
        for word in flags:
            changes.enter_context(elf.overwritten(core, word, bytes(2)))
        assert not doubts()


@pytest.mark.parametrize("name", ["11", "25"])
def test_stale_objects_in_a_block_that_is_not_cleared_yet(need_jdk, name, scratch):
    cores, orders = cores_after_a_collection(need_jdk(name), scratch)
    for core in cores:
        assert orders_counted(check_healthy(core, orders, core.name)) > orders

    # Stale references accuse no real object, even where two of them agree.
    core = cores[1]
    (eden,) = (each for each in answer("heap", core, status=EITHER)["regions"]
               if each["kind"] == "eden")
    start, top = address(eden["start"]), address(eden["top"])
    check_other_requests_excuse_nothing(core, start, top)
    fields = by_name(only_class(core, "fixture.Order")["fields"])
    newest = address(static_value(core, "fixture.Regranted", "newest"))
    an_order = elf.read_memory(core, newest + fields["previous"]["offset"], 4)
    for stale in (start + 640, start + 1280):
        elf.write_at(core, elf.file_offset(core, stale + fields["note"]["offset"]), an_order)
    check_healthy(core, orders, "stale references")

    # The last stale object reaches past the block's end, into what was allocated next.
    elf.write_at(core, elf.file_offset(core, top), elf.read_memory(core, newest, 64) * 20)
    elf.write_at(core, elf.file_offset(core, top + 64), bytes(64))
    elf.write_at(core, elf.file_offset(core, eden_top_slot(core)), struct.pack("<Q", top + 64 * 20))
    check_healthy(core, orders, "a break after the block")


def test_a_new_buffer_after_a_filler_that_covers_stale_objects(need_jdk, scratch):
    if not gdb_may_attach():
        pytest.skip("gdb may not attach to a process here")
    cores = [scratch / f"core-{number}" for number in range(2)]
    with Jvm(need_jdk("21"), "Churn", [COLLECTORS["G1"]]) as jvm:
        jvm.debug("continue", ["break ThreadLocalAllocBuffer::fill", "ignore 1 20",
                               *(step for core in cores for step in ("continue", f"gcore {core}"))])
    for core in cores:
        check_healthy(core, int(jvm.facts["orders"]), core.name)


def test_a_compiler_in_a_stub_has_no_java_frames(need_jdk, scratch):
    if not gdb_may_attach():
        pytest.skip("gdb may not attach to a process here")
    stub = "*(long *)&'AbstractICache::_flush_icache_stub'"
    with Jvm(need_jdk("system"), "Leaks", [COLLECTORS["Serial"]]) as jvm:
        jvm.debug("exhaust", ["tbreak ciEnv::register_method", "continue",
                              f'eval "tbreak *%ld thread %d", {stub}, $_thread', "continue",
                              f"gcore {scratch / 'core'}"])
    summary = answer("summary", scratch / "core", status=EITHER)
    assert "CompilerThread" in summary["crash"]["thread"]
    place = answer("whatis", scratch / "core", summary["crash"]["pc"], status=EITHER)
    assert place["kind"] == "code"
    assert not [each for each in summary["warnings"] if "CompilerThread" in each["message"]]


def test_a_thread_at_its_birth_and_its_end(gcore_jdk, scratch, monkeypatch):
    if not gdb_may_attach():
        pytest.skip("gdb may not attach to a process here")
    # What the VM has yet to initialize, or has freed, is then never zero by luck.
    monkeypatch.setenv("MALLOC_PERTURB_", "90")
    orders_at = {"os::start_thread": 0, "JavaThread::run": 0, "ThreadService::remove_thread": 1}
    with Jvm(gcore_jdk, "Spawner", [COLLECTORS["Parallel"], "-Xint"]) as jvm:
        monkeypatch.delenv("MALLOC_PERTURB_")
        jvm.debug("spawn", [step for place in orders_at for step in (
            f"tbreak {place}", "continue", f"gcore {scratch / place}")])
    for place, orders in orders_at.items():
        counted = by_name(answer("histogram", scratch / place)["classes"]).get("fixture.Order")
        assert (counted["instances"] if counted else 0) == orders, place
        assert answer("verify", scratch / place)["verdict"] == "clean", place
        assert "main" in by_name(answer("threads", scratch / place, "--locals")["threads"]), place
        assert answer("leaks", scratch / place)["complete"], place
    assert "state: _thread_new" in run("jstack", "--core", scratch / "JavaThread::run").stdout


def eden_top_slot(core):
    def offset(*names):
        return next(vm_offset(core, each) for each in names
                    if run("field", core, each, status=(COMPLETE, USAGE)).returncode == COMPLETE)

    def follow(slot):
        return int.from_bytes(elf.read_memory(core, slot, 8), "little")

    heap = follow(address(answer("field", core, "Universe::_collectedHeap")["address"]))
    young = follow(heap + offset("SerialHeap::_young_gen", "GenCollectedHeap::_young_gen"))
    eden = follow(young + offset("DefNewGeneration::_eden_space"))
    return eden + offset("ContiguousSpace::_top")


# Without counters nothing says which kind of collection it is.
@pytest.mark.parametrize("flags", [[COLLECTORS["G1"]], [COLLECTORS["Serial"], "-XX:-UsePerfData"]],
                         ids=["G1", "no_counters"])
def test_a_collection_in_progress_is_said_and_is_no_corruption(jdk, flags, scratch):
    # The loop spends nearly all its time collecting, but not quite all.
    for _ in range(20):
        with Jvm(jdk, "Churn", flags, ["gc"]) as jvm:
            core = jvm.dump(scratch / "core", at_rest=False)
        summary = answer("summary", core, status=EITHER)
        if summary["heap"]["gc_in_progress"]:
            break
    else:
        pytest.fail("no core was taken during a collection")
    assert answer("verify", core, status=PARTIAL)["verdict"] == "inconclusive"
    histogram = answer("histogram", core, status=PARTIAL)
    assert "gc_in_progress" in {warning["kind"] for warning in histogram["warnings"]}
    # A compaction can be caught with an object in two places, or in neither.
    assert 0 < orders_counted(histogram) <= 2 * int(jvm.facts["orders"])
