"""Hangs that are no cycle of monitors between platform threads, and stacks that lost their way."""

import pytest

from analyzer import PARTIAL, answer, by_name, text
from corekit import elf
from corekit.dumping import Ending
from corekit.jvm import Jvm
from cpus import cpu_of
from core_patcher import address, vm_offset


def at_rest(jdk, program, core):
    with Jvm(jdk, program) as jvm:
        return jvm.dump(core)


def test_waiting_for_a_class_is_said_as_jstack_says_it(need_jdk, scratch):
    line = "- waiting on the Class initialization monitor for fixture.Initializers$Slow"
    with Jvm(need_jdk("25"), "Initializers") as jvm:
        jvm.rest()
        assert line in jvm.jcmd.run("Thread.print")
        core = jvm.dump(scratch / "core")
    (waiter,) = (each for each in text("threads", core).split("\n\n") if '"waiter"' in each)
    assert line in waiter
    assert "in Object.wait()" in waiter


@pytest.mark.parametrize("name", ["21", "25", "27"])
def test_summary_shows_a_deadlock_with_an_unmounted_thread(need_jdk, name, scratch):
    core = at_rest(need_jdk(name), "VirtualDeadlock", scratch / "core")
    assert [sorted(each) for each in answer("summary", core)["deadlocks"]] == [
        ["platform", "virtual"]]
    assert "2 threads are deadlocked" in text(core)


@pytest.mark.parametrize("name", ["21", "25", "27"])
def test_a_deadlock_of_unnamed_virtual_threads_is_a_cause(need_jdk, name, scratch):
    with Jvm(need_jdk(name), "VirtualDeadlock", args=["unnamed"]) as jvm:
        core = jvm.dump(scratch / "core")
    signature = "killed|SIGABRT|deadlock at fixture.VirtualDeadlock.take"
    assert answer("summary", core)["signature"] == signature
    assert [each["signature"] for each in answer("triage", core)["buckets"]] == [signature]

    threads = answer("threads", core, "--virtual")["threads"]
    first, second = (each["id"] for each in threads if each["name"] == "")
    assert f"#{first} waits for #{second}, which waits for #{first}" in text(core)
    assert f'which is held by "" #{second}\n"" #{second}:' in text("threads", core, "--virtual")


@pytest.mark.parametrize("name", ["21", "27"])
def test_virtual_threads_in_a_cycle_and_without_a_carrier(need_jdk, name, scratch):
    flags = ["-Djdk.virtualThreadScheduler.parallelism=1"]
    with Jvm(need_jdk(name), "VirtualHangs", flags) as jvm:
        core = jvm.dump(scratch / "core")
    cycle, starvation = answer("summary", core)["diagnoses"]
    assert (cycle["kind"], cycle["threads"]) == ("deadlock", ["reader", "writer"])
    assert starvation["kind"] == "pool_starvation"
    assert "waits in Spawn.rest(" in starvation["message"]
    assert "holds 3 virtual threads" in starvation["message"]
    script = scratch / "diagnoses.py"
    script.write_text("print(*(each.kind for each in dump.diagnoses))")
    assert text("script", core, script) == "deadlock pool_starvation\n"


def test_a_waiting_thread_without_its_anchor_is_not_complete(need_jdk, scratch):
    core = at_rest(need_jdk("system"), "Initializers", scratch / "core")
    header = next(line for line in text("threads", core).splitlines() if '"initializer"' in line)
    anchor = address(header.split("tid=")[1].split()[0]) + vm_offset(core, "JavaThread::_anchor")
    elf.write_at(core, elf.file_offset(core, anchor), bytes(8))
    (warning,) = answer("threads", core, status=PARTIAL)["warnings"]
    assert "initializer" in warning["message"]
    assert answer("verify", core, status=PARTIAL)["verdict"] == "inconclusive"


def test_a_compiled_method_keeps_the_blame_when_its_frame_is_overwritten(need_jdk, scratch):
    flags = ["-Xbatch", "-XX:-TieredCompilation", "-XX:CompileCommand=dontinline,*::hot"]
    with Jvm(need_jdk("system"), "HotFault", flags, ending=Ending.CRASH) as jvm:
        core = jvm.dump(scratch / "core")
    summary = answer("summary", core)
    assert "near HotFault.hot(" in summary["headline"]
    sp = address(summary["crash"]["registers"][cpu_of(summary["crash"]).sp])
    elf.write_at(core, elf.file_offset(core, sp), b"A" * 64)
    main = by_name(answer("threads", core, status=PARTIAL)["threads"])["main"]
    assert main["frames"][0]["method"] == "hot"
