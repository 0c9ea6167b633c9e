"""Healthy JVMs that were ended inside a collection. scripts/gc-campaign takes many more."""

import random

import pytest

from analyzer import answer, by_name, text
from corekit import jdks
from corekit.dumping import gdb_may_attach
from corekit.flags import COLLECTORS
from corekit.gc_log import FULL_GC_PHASES, GcLog
from corekit.jvm import Jvm
from spirals import EITHER, Spiral, check_spiral, compacting_collectors, take_spiral

HALF_WAY = ("adjust_pointers", "compact", "crowded", "adjust_pointers", "compact", "mixed", "young")
# A function that each phase of JDK 8 calls, and how many calls of it to let pass.
MARK_SWEEP = {"mark": ("InstanceKlass::oop_follow_contents(oopDesc*)", 200),
              "compute_addresses": ("CompactibleSpace::forward", 200),
              "adjust_pointers": ("InstanceKlass::oop_adjust_pointers", 200),
              "compact": ("CompactibleSpace::compact", 1)}
PARALLEL_COMPACT = {
    "mark": ("InstanceKlass::oop_follow_contents(ParCompactionManager*, oopDesc*)", 200),
    "compute_addresses": ("ParallelCompactData::summarize", 0),
    "adjust_pointers": ("PSParallelCompact::AdjustPointerClosure::do_oop(oopDesc**)", 5),
    "compact": ("PSParallelCompact::fill_region", 0),
    "cleanup": ("ClassLoaderDataGraph::purge", 0)}


@pytest.mark.parametrize("turn", range(4))
def test_every_answer_is_that_of_a_quiet_heap(jdk, turn, scratch):
    seed = turn * 3 + jdks.known_names().index(jdk.name)
    collector = compacting_collectors(jdk)[turn]
    check_spiral(take_spiral(jdk, collector, HALF_WAY[seed % len(HALF_WAY)], seed, scratch))


@pytest.mark.parametrize("collector", ["Serial", "Parallel", "G1"])
def test_each_phase_on_jdk_8_without_counters(need_jdk, collector, scratch):
    if not gdb_may_attach():
        pytest.skip("gdb may not attach to a process here")
    places = PARALLEL_COMPACT if collector == "Parallel" else MARK_SWEEP
    steps = [step for phase, (place, passes) in places.items() for step in (
        f"tbreak {place}", f"ignore $bpnum {passes}", "continue", f"gcore {scratch / phase}")]
    flags = [COLLECTORS[collector], "-Xms32m", "-Xmx32m", "-XX:-UsePerfData",
             "-XX:ParallelGCThreads=2"]
    with Jvm(need_jdk("8"), "Spiral", flags, ["list", "40", "gc"]) as jvm:
        jvm.debug("spiral", steps)
    for phase in places:
        gc, _, _ = check_spiral(Spiral(scratch / phase, jvm.facts, False, None))
        assert gc == {"kind": "full", "phase": phase}


def test_the_top_that_a_compaction_gives_a_space_is_no_root(need_jdk, scratch):
    if not gdb_may_attach():
        pytest.skip("gdb may not attach to a process here")
    new_top = "((long *)&'PSParallelCompact::_space_info')[1]"
    loader = "*(long *)&'SystemDictionary::_java_system_loader'"
    with Jvm(need_jdk("8"), "Spiral", [COLLECTORS["Parallel"]], ["list", "1"]) as jvm:
        jvm.rest()
        jvm.debug("spiral", [f"set {new_top} = {loader}", f"gcore {scratch / 'core'}"])
    roots = answer("roots", scratch / "core", "--kind", "vm", "--top", "all")["roots"]
    assert [(each["owner"], each["class"]) for each in roots].count(
        ("VM Global", "sun.misc.Launcher$AppClassLoader")) == 1


@pytest.mark.parametrize("collector, place", [
    ("Serial", "DefNewGeneration::handle_promotion_failure"),
    ("G1", "G1CollectedHeap::handle_evacuation_failure_common")])
def test_evacuation_failure(need_jdk, collector, place, scratch):
    if not gdb_may_attach():
        pytest.skip("gdb may not attach to a process here")
    flags = [COLLECTORS[collector], "-Xms32m", "-Xmx32m", "-Xmn22m"]
    with Jvm(need_jdk("8"), "Churn", flags, ["idle"]) as jvm:
        jvm.debug("hoard", [f"tbreak {place}", "ignore $bpnum 50", "continue",
                            f"gcore {scratch / 'core'}"])
    core = scratch / "core"
    assert answer("heap", core)["gc"]["phase"] == "evacuation_failure"
    assert answer("verify", core)["verdict"] == "clean"
    orders = by_name(answer("histogram", core)["classes"])["fixture.Order"]
    assert orders["instances"] == int(jvm.facts["orders"])


def test_summary_and_report_of_a_death_spiral(need_jdk, scratch):
    spiral = take_spiral(need_jdk("system"), "G1", "mark", 1, scratch)
    summary = answer("summary", spiral.core, status=EITHER)
    assert summary["heap"]["gc"] == answer("heap", spiral.core, status=EITHER)["gc"]
    if spiral.moment in FULL_GC_PHASES[:-1] and summary["heap"]["gc"]:
        assert "taken in a full collection" in text("summary", spiral.core, status=EITHER)[:400]
        assert [each["kind"] for each in summary["diagnoses"]] == ["heap_full"]
        assert "Spiral.LEAK" in summary["suspect"]["description"]
    answer("report", spiral.core, "-o", scratch / "report.html", status=EITHER)
    page = (scratch / "report.html").read_text()
    assert "Spiral.LEAK" in page and "worker-0" in page and "Not available" not in page


@pytest.mark.parametrize("name, collector, moment", [
    ("21", "G1", "adjust_pointers"), ("25", "Serial", "compact"), ("27", "Parallel", "compact")])
def test_virtual_threads_keep_their_stacks(need_jdk, name, collector, moment, scratch):
    log = GcLog(scratch / "gc.log")
    flags = [COLLECTORS[collector], "-XX:MarkSweepDeadRatio=0", *log.flags,
             "-Djdk.virtualThreadScheduler.parallelism=4"]
    with Jvm(need_jdk(name), "Carried", flags, ["2000"]) as jvm:
        jvm.tell("collect")
        log.await_moment(moment, random.Random(1))
        core = jvm.dump_at_once(scratch / "core")
    assert answer("verify", core, status=EITHER)["verdict"] != "corrupt"
    answered = answer("threads", core, "--virtual", status=EITHER)
    virtual = [each for each in answered["threads"] if each["virtual"]]
    assert len(virtual) == 2005 or not answered["complete"]
    methods = [frame["method"] for frame in by_name(virtual)["parked"]["frames"]]
    assert methods.count("descend") == 40


def test_a_quiet_heap_is_in_no_collection(sample):
    assert answer("heap", sample.core)["gc"] is None
    summary = answer("summary", sample.core)
    assert (summary["heap"]["gc"], summary["diagnoses"]) == (None, [])


def test_a_pause_that_was_stopped_on_a_corrupt_heap(need_jdk, scratch):
    if not gdb_may_attach():
        pytest.skip("gdb may not attach to a process here")
    core = scratch / "core"
    with Jvm(need_jdk("8"), "SelfCorrupting", [COLLECTORS["Serial"]], ["wild", "old", "1"]) as jvm:
        # Three full collections come before the damage. gdb's own SIGSTOP stands for a kill.
        jvm.debug("corrupt", ["tbreak GenMarkSweep::mark_sweep_phase1", "ignore $bpnum 3",
                              "continue", "queue-signal SIGSTOP", "continue", f"gcore {core}"])
    summary = answer("summary", core, status=EITHER)
    assert summary["headline"].startswith("the heap is corrupt: there is a bad reference in")
    assert summary["signature"] == (
        "heap_corruption|bad reference in fixture.SelfCorrupting$Victim.payload")
