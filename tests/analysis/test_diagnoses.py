"""Hangs and exhausted resources, each with a cause that is known by construction."""

import datetime
import re
import time

import pytest

from analyzer import COMPLETE, PARTIAL, answer, by_name, run, text
from corekit.dumping import Ending
from corekit.flags import COLLECTORS
from corekit.jvm import Jvm
from corekit.native import compiled_library

pytestmark = pytest.mark.parametrize("name", ["8", "system", "27"])

EITHER = (COMPLETE, PARTIAL)
MIB = 1 << 20
NO_IDLE_SAFEPOINTS = ["-XX:+IgnoreUnrecognizedVMOptions", "-XX:-UseBiasedLocking",
                      "-XX:+UnlockDiagnosticVMOptions", "-XX:GuaranteedSafepointInterval=0"]
NO_POLLS = [COLLECTORS["Serial"], "-XX:-UseCountedLoopSafepoints", "-XX:-TieredCompilation",
            "-Xbatch", *NO_IDLE_SAFEPOINTS]


def hangs(jdk, *troubles, flags=(), ending=Ending.ABORT):
    return Jvm(jdk, "Hangs", flags, [str(compiled_library(jdk, "stuck")), *troubles], ending)


def core_of(jvm, scratch):
    with jvm:
        return jvm.dump(scratch / "core")


def crowd(prefix, count=12):
    return {f"{prefix}-{number}" for number in range(count)}


def test_deadlocks_through_every_kind_of_wait(need_jdk, name, scratch):
    core = core_of(hangs(need_jdk(name), "initializers", "upgrade", "readers", "join", "futures",
                         "mutex"), scratch)
    cycles = [["async-getter", "async-runner"], ["getter", "runner"], ["in-java", "in-native"],
              ["init-a", "init-b"], ["joined", "joiner"], ["reader", "writer"], ["upgrader"]]
    summary = answer("summary", core)
    assert sorted(map(sorted, summary["deadlocks"])) == cycles
    assert [(each["kind"], each["threads"]) for each in summary["diagnoses"]] == [
        ("deadlock", each) for each in summary["deadlocks"]]
    assert summary["headline"].startswith("13 threads are deadlocked; ")
    said = {min(each["threads"]): each["message"] for each in summary["diagnoses"]}
    assert "the initialization of class fixture.Hangs$Config" in said["init-a"]
    assert '"upgrader" waits for itself' in said["upgrader"]
    assert [key for key in sorted(said) if "1 more thread is stuck" in said[key]] == [
        "init-a", "upgrader"]

    threads = answer("threads", core)
    assert threads["deadlocks"] == summary["deadlocks"]
    named = by_name(threads["threads"])
    assert named["writer"]["awaited"]["holder_ids"] == [named["bystander"]["id"],
                                                        named["reader"]["id"]]
    assert "waiting for the native mutex at 0x" in text("threads", core)
    assert "Found a total of 7 deadlocks" in text("jstack", core)


def test_hangs_that_are_no_cycle(need_jdk, name, scratch):
    core = core_of(hangs(need_jdk(name), "deadOwner", "starvation", "convoy", "shortages"), scratch)
    summary = answer("summary", core)
    diagnoses = summary["diagnoses"]
    assert [(each["kind"], set(each["threads"]), each["holder"]) for each in diagnoses] == [
        ("dead_owner", crowd("orphan", 3), "forgetful"),
        ("pool_starvation", crowd("starved", 2), None),
        ("contention", crowd("queued"), "holder"),
        ("contention", crowd("borrower"), None),
        ("contention", crowd("acquirer"), None)]
    assert re.search(r'"holder" sleeps in Hangs\.lambda', diagnoses[2]["message"])
    assert summary["deadlocks"] == []
    assert diagnoses[0]["message"] in text(core).splitlines()[1]
    assert summary["signature"].startswith("killed|SIGABRT|wait for a dead owner at fixture.")
    assert [each["signature"] for each in answer("triage", core)["buckets"]] == [
        summary["signature"]]
    assert re.search(r'All wait for the monitor of the Object at \w+, held by "holder"',
                     text("threads", core, "--group"))

    (pool,) = (each for each in answer("pools", core)["pools"] if each["workers"])
    assert (pool["size"], pool["busy"], pool["max_size"], pool["queued"]) == (2, 2, 2, 2)
    assert pool["tasks"] == [{"class": "fixture.Hangs$Part", "count": 2}]
    assert pool["address"] in diagnoses[1]["message"]

    run("report", core, "-o", scratch / "report.html")
    page = (scratch / "report.html").read_text()
    assert page.index("id='diagnoses'") < page.index("id='threads'") < page.index("id='leaks'")
    assert page.count("<ol class='waits") == len(diagnoses)
    assert "Deadlocks" not in page


def test_a_holder_that_waits_for_a_semaphore(need_jdk, name, scratch):
    core = core_of(hangs(need_jdk(name), "convoyAtSemaphore"), scratch)
    (found,) = answer("summary", core)["diagnoses"]
    assert (found["kind"], set(found["threads"]), found["holder"]) == (
        "contention", crowd("queued"), "holder")
    assert "Semaphore" in found["message"]


def test_a_stamped_lock_that_nothing_will_release(need_jdk, name, scratch):
    with hangs(need_jdk(name), "stamped") as jvm:
        jvm.tell("rest")
        while "fixture.Spawn.rest" not in jvm.jcmd.run("Thread.print"):
            time.sleep(0.01)
        core = jvm.dump(scratch / "core")
    (found,) = answer("summary", core)["diagnoses"]
    assert (found["kind"], found["threads"], found["holder"]) == ("contention", ["stamped"], None)
    assert "records no owner" in found["message"]


def test_a_healthy_vm_has_no_diagnosis(need_jdk, name, scratch):
    begin = time.time()
    with hangs(need_jdk(name), "healthy", flags=["-XX:MaxDirectMemorySize=8m"]) as jvm:
        jvm.ask("hammer")
        core = jvm.dump(scratch / "core", at_rest=False)
    summary = answer("summary", core, status=EITHER)
    assert (summary["diagnoses"], summary["signature"]) == ([], "killed|SIGABRT")
    if name != "8":
        taken = datetime.datetime.fromisoformat(summary["clock"]["time"]).timestamp()
        assert begin - 1 <= taken <= time.time()
    pools = [(each["class"].rpartition(".")[2], each["size"], each["busy"], each["queued"])
             for each in answer("pools", core, status=EITHER)["pools"] if each["workers"]]
    assert pools == [("ForkJoinPool", 2, 2, 5), ("ThreadPoolExecutor", 12, 0, 0)]


def check_stalled_safepoint(core):
    summary = answer("summary", core, status=EITHER)
    (found,) = summary["diagnoses"]
    assert (found["kind"], found["holder"]) == ("safepoint", "cruncher")
    assert "main" in found["threads"]
    assert re.search(r"VM operation (GenCollectFull|SerialGCCollect)\..* in Hangs\.crunch",
                     found["message"])
    assert summary["headline"].startswith('"cruncher" holds up a safepoint')
    assert summary["signature"].endswith("|stalled safepoint at fixture.Hangs.crunch")


def test_a_thread_that_holds_up_a_safepoint(need_jdk, name, scratch):
    with hangs(need_jdk(name), "safepoint", flags=NO_POLLS) as jvm:
        jvm.tell("stall")
        jvm.await_cpu_seconds(1)
        core = jvm.dump(scratch / "core", at_rest=False)
    check_stalled_safepoint(core)


def test_a_thread_that_holds_up_another_that_asks_for_its_stack(need_jdk, name, scratch):
    with hangs(need_jdk(name), "safepoint", flags=NO_POLLS) as jvm:
        jvm.tell("sample")
        jvm.await_cpu_seconds(1)
        core = jvm.dump(scratch / "core", at_rest=False)
    (found,) = answer("summary", core, status=EITHER)["diagnoses"]
    assert (found["kind"], found["holder"]) == ("safepoint", "cruncher")
    assert "main" in found["threads"]
    assert ('handshake that "main" asked for' if name == "27" else "ThreadDump") in found["message"]


def test_threads_that_wait_for_a_mutex_of_the_vm(need_jdk, name, scratch):
    # In JDK 8 they queue for a Java monitor first. JDK 11 has the same kind of mutex.
    flags = [COLLECTORS["Serial"], "-Xint", *NO_IDLE_SAFEPOINTS]
    with hangs(need_jdk("11" if name == "8" else name), "frozenVmThread", flags=flags) as jvm:
        jvm.rest()
        jvm.ask("collect")
        core = jvm.dump(scratch / "core")
    mutexes = by_name(answer("summary", core, status=EITHER)["vm_mutexes"])
    threads = by_name(answer("threads", core, status=EITHER)["threads"])
    owner = threads[mutexes["Heap_lock"]["owner"]]
    waits = [threads[each]["awaited"] for each in crowd("collector", 8) - {owner["name"]}]
    assert [each["holder_ids"] for each in waits] == [[owner["id"]]] * 7
    # JDK 27 takes a second mutex for a collection, between two turns at the first.
    locks = ["Heap_lock", "JNICritical_lock"] if name == "27" else ["Heap_lock"]
    assert {each["description"] for each in waits} <= {f"the VM's {each}" for each in locks}


def test_a_vm_that_aborts_on_a_safepoint_timeout(need_jdk, name, scratch):
    flags = [*NO_POLLS, "-XX:+SafepointTimeout", "-XX:SafepointTimeoutDelay=700",
             "-XX:+AbortVMOnSafepointTimeout"]
    with hangs(need_jdk(name), "safepoint", flags=flags) as jvm:
        core = jvm.await_death("stall", scratch / "core")
    check_stalled_safepoint(core)


def test_direct_memory_and_threads_that_ran_out(need_jdk, name, scratch):
    jvm = hangs(need_jdk(name), "directMemory", "threadLimit", flags=["-XX:MaxDirectMemorySize=8m"])
    summary = answer("summary", core_of(jvm, scratch))
    direct, threads = summary["diagnoses"]
    assert (direct["kind"], threads["kind"]) == ("native_memory", "thread_limit")
    assert set(threads["threads"]) == crowd("hoarded")
    gauge = by_name(summary["gauges"])["direct_memory"]
    assert gauge["used_bytes"] // MIB == int(jvm.facts["buffers"])
    assert gauge["limit_bytes"] == 8 * MIB


def test_metaspace_that_loaders_filled(need_jdk, name, scratch):
    core = core_of(hangs(need_jdk(name), "metaspace", flags=["-XX:MaxMetaspaceSize=12m"],
                         ending=Ending.EXHAUST), scratch)
    (found,) = answer("summary", core)["diagnoses"]
    (group,) = answer("loaders", core)["groups"]
    assert found["kind"] == "metaspace_full"
    assert group["class"] == "fixture.IsolatedLoader"
    assert re.search(r"12\.0 MiB.* class loaders of type fixture.IsolatedLoader", found["message"])
    assert len(text("loaders", core).splitlines()) < 10 < group["loaders"]


def test_a_full_code_cache(need_jdk, name, scratch):
    flags = ["-XX:-UseCodeCacheFlushing", "-Xcomp", "-XX:TieredStopAtLevel=3", COLLECTORS["Serial"]]
    # A VM dies if it finds no room for an adapter, so those get a heap of their own.
    flags += ["-XX:ReservedCodeCacheSize=2600k"] if name == "8" else [
        "-XX:+SegmentedCodeCache", "-XX:ReservedCodeCacheSize=8m", "-XX:NonNMethodCodeHeapSize=4m",
        "-XX:ProfiledCodeHeapSize=2m", "-XX:NonProfiledCodeHeapSize=2m"]
    with Jvm(need_jdk(name), "Plain", flags) as jvm:
        told = jvm.jcmd.run("Compiler.codecache") if name != "8" else None
        core = jvm.dump(scratch / "core")
    summary = answer("summary", core)
    assert [each["kind"] for each in summary["diagnoses"]] == ["code_cache_full"]
    assert "the compiler is off" in summary["diagnoses"][0]["message"]
    if told:
        used = by_name(summary["gauges"])["code_cache"]["used_bytes"]
        heaps = re.findall(r"^CodeHeap .* used=(\d+)Kb", told, re.MULTILINE)
        assert used // 1024 == pytest.approx(sum(map(int, heaps)), abs=32)
