"""A healthy VM, stopped wherever it happens to be, is never called corrupt."""

import pytest

from analyzer import COMPLETE, PARTIAL, answer, by_name, run
from corekit.dumping import gdb_may_attach
from corekit.flags import COLLECTORS
from corekit.jvm import Jvm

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


@pytest.mark.parametrize("name", ["11", "25"])
def test_stale_objects_in_a_block_that_is_not_cleared_yet(need_jdk, name, scratch):
    cores, orders = cores_after_a_collection(need_jdk(name), scratch)
    for core in cores:
        assert orders_counted(answer("histogram", core)) == orders, core.name
        assert answer("verify", core)["verdict"] == "clean", core.name


def test_a_new_buffer_after_a_filler_that_covers_stale_objects(need_jdk, scratch):
    if not gdb_may_attach():
        pytest.skip("gdb may not attach to a process here")
    cores = [scratch / f"core-{number}" for number in range(2)]
    with Jvm(need_jdk("21"), "Churn", [COLLECTORS["G1"]]) as jvm:
        jvm.debug("continue", ["break ThreadLocalAllocBuffer::fill", "ignore 1 20",
                               *(step for core in cores for step in ("continue", f"gcore {core}"))])
    for core in cores:
        check_healthy(core, int(jvm.facts["orders"]), core.name)


@pytest.mark.parametrize("damage, kind", [("wild", "reference_outside_heap"),
                                          ("zeroed", "bad_class_pointer")])
def test_a_thread_in_the_vm_excuses_no_damage_to_live_objects(need_jdk, damage, kind, scratch):
    if not gdb_may_attach():
        pytest.skip("gdb may not attach to a process here")
    first_old_object = "*(long *)&'CompressedOops::_heap_address_range'"
    flags = [COLLECTORS["Parallel"], "-Xms256m", "-Xmx256m", "-Xmn100m", "-XX:+AlwaysTenure"]
    with Jvm(need_jdk("system"), "SelfCorrupting", flags, [damage, "old", "1"]) as jvm:
        # Three full collections come before the damage.
        jvm.debug("corrupt", ["tbreak ParallelScavengeHeap::collect", "ignore $bpnum 3", "continue",
                              f"set $r11 = {first_old_object}", f"gcore {scratch / 'core'}"])
    first = answer("verify", scratch / "core", status=CORRUPT)["findings"][0]
    assert (first["kind"], first["severity"]) == (kind, "corrupt")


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
