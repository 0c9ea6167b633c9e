"""summary: why the process ended, against the hs_err log and crashes known by construction."""

import contextlib
import os
import re
import shutil
import struct

import pytest

from analyzer import COMPLETE, PARTIAL, answer, by_name, run, text
from corekit import elf
from corekit.dumping import Ending
from corekit.errors import FixtureError, run_tool
from faults import FAULTS, die, die_at_start, in_order, line_after, names

SCREEN_LINES = 40
ENCODE = f"Faults.encode(Faults.java:{line_after('void encode(')})"
STORE = "codec::store(char*, int)"
WRITE = [STORE, "Java_fixture_Faults_write", f"{FAULTS}.write", f"{FAULTS}.encode"]


def summarize(core, status=COMPLETE):
    """The first line of the text, and the JSON."""
    lines = text(core, status=status).splitlines()
    document = answer("summary", core, status=status)
    assert len(lines) <= SCREEN_LINES
    assert lines[0] == document["headline"]
    return lines[0], document


def check_write(death):
    sentence, summary = summarize(death.core)
    assert sentence == ('thread "worker-3" wrote to address 0x28 in libfaults.so, '
                        f"called from {ENCODE}")
    crash = summary["crash"]
    death.check_signal(crash)
    assert crash["thread"] == death.logged(r'^Current thread .*JavaThread "(.*?)"')
    assert crash["tid"] == int(death.logged(r"^Current thread .* id=(\d+)"))
    assert crash["frames"][0]["pc"] == crash["pc"]
    assert names(crash["frames"])[:4] == WRITE
    assert [each["name"] for each in summary["threads"] if each["crashed"]] == ["worker-3"]


def check_exhaustion(death):
    sentence, summary = summarize(death.core)
    crash = summary["crash"]
    assert (crash["kind"], crash["signal"], crash["thread"]) == ("out_of_memory", None, "worker-3")
    assert crash["message"] == death.logged(r"fatal error: (.*)")
    if summary["vm"]["major"] > 8:  # its log leaves this out
        assert crash["source"] == death.logged(r"Internal Error \((?:.*/)?(.*?)\)")
    assert "abort" not in names(crash["frames"])
    line = line_after('case "heap"') - 1
    assert sentence == (f'thread "worker-3" ran out of memory at Faults.fail(Faults.java:{line}): '
                        "OutOfMemory encountered: Java heap space")


@pytest.fixture
def one_jdk(need_jdk, request):
    """For what depends on the kernel and the C library, and not on the VM."""
    return need_jdk((request.config.getoption("jdks") or ["system"])[0])


def test_native_write_equals_the_log(jdk, scratch):
    check_write(die(jdk, "encode", scratch / "core"))


def test_full_heap_equals_the_log(jdk, scratch):
    check_exhaustion(die(jdk, "heap", scratch / "core"))


@pytest.mark.parametrize("way", ["heap", "array_limit"])
def test_one_huge_array_is_not_blamed_on_a_leak(one_jdk, way, scratch):
    core = die(one_jdk, way, scratch / "core").core
    run("report", core, "-o", scratch / "page.html")
    for shown in (text(core), (scratch / "page.html").read_text()):
        assert "one allocation was too large" in shown
        assert not re.search(r"Suspect |First suspect", shown)


def test_core_saved_by_gdb(one_jdk, scratch, monkeypatch):
    monkeypatch.setenv("VMCORE_FORCE_GDB", "1")
    check_write(die(one_jdk, "encode", scratch / "core"))


def test_no_symbol_of_libjvm_is_needed(jdk, scratch):
    copy = jdk.copy_to(scratch / "jdk")
    copy.libjvm.unlink()
    run_tool("strip", "-o", copy.libjvm, jdk.libjvm)
    checks = {check_write: die(copy, "encode", scratch / "write"),
              check_exhaustion: die(copy, "heap", scratch / "heap")}
    for check, death in checks.items():
        check(death)
    if jdk.major > 8:
        shutil.rmtree(copy.home)
        for check, death in checks.items():
            check(death)


def test_signal_from_outside_is_a_kill(jdk, scratch):
    """The VM reports this one as a crash of its own."""
    death = die(jdk, "killed", scratch / "core")
    sentence, summary = summarize(death.core)
    crash = summary["crash"]
    assert (crash["kind"], crash["signal"]) == ("killed", death.logged(r"^#  (SIG\w+) "))
    assert (crash["thread"], crash["fault_address"], crash["frames"]) == (None, None, [])
    assert crash["sender_pid"] not in (0, death.pid)
    assert sentence == (f"the process did not crash: process {crash['sender_pid']} killed it "
                        "with SIGSEGV")


def test_each_ending_of_the_matrix(shop):
    _, summary = summarize(shop.core, status=(COMPLETE, PARTIAL))
    crash = summary["crash"]
    expected = {Ending.ABORT: ("killed", "SIGABRT", None, None, os.getpid()),
                Ending.CRASH: ("signal", "SIGSEGV", "main", "0x28", None),
                Ending.EXHAUST: ("out_of_memory", None, "main", None, None),
                Ending.GCORE: None}[shop.case.ending]
    keys = ("kind", "signal", "thread", "fault_address", "sender_pid")
    assert (crash and tuple(crash[key] for key in keys)) == expected
    assert by_name(summary["threads"])["worker-0"]["state"] == "WAITING"
    assert summary["deadlocks"] == []


@pytest.mark.parametrize("way, deed, frames", [
    ("read", "read from address 0x28 in libfaults.so", ["Java_fixture_Faults_read"]),
    ("divide", "divided by zero in libfaults.so", ["Java_fixture_Faults_divide"]),
    ("jump", "jumped to address 0x28 in libfaults.so", ["?", "Java_fixture_Faults_jump"]),
    ("copy", "wrote to address 0x28 in libc.so.6 under libfaults.so", ["Java_fixture_Faults_copy"]),
    ("clock", "wrote to address 0x28 in [vdso] under libfaults.so",
     ["clock_gettime", "Java_fixture_Faults_readClock"]),
    ("poke", "wrote to address 0x28 in libjvm.so", [f"{FAULTS}.poke"]),
])
def test_other_faults(one_jdk, scratch, way, deed, frames):
    if one_jdk.twin and way == "divide":
        pytest.skip("aarch64 divides by zero without a fault")
    death = die(one_jdk, way, scratch / "core")
    sentence, summary = summarize(death.core)
    assert sentence.startswith(f'thread "worker-3" {deed}, called from Faults.')
    death.check_signal(summary["crash"])
    assert in_order([*frames, f"{FAULTS}.fail"], names(summary["crash"]["frames"]))


@pytest.mark.parametrize("way, kind, signal, pattern, top", [
    ("assertion", "signal", "SIGABRT", r"aborted in libc.* Assertion `sink == 42' failed",
     "Java_fixture_Faults_failAssertion"),
    ("jni_fatal", "fatal_error", None, "hit a fatal error in libfaults.so.*FatalError",
     "Java_fixture_Faults_fatalError"),
    ("overflow", "signal", "SIGSEGV", "overflowed its stack in libfaults.so", "descend"),
    ("own_handler", "signal", "SIGSEGV", "wrote to address 0x28 in libfaults.so", STORE),
])
def test_deaths_that_leave_no_log(one_jdk, scratch, way, kind, signal, pattern, top):
    death = die(one_jdk, way, scratch / "core")
    assert death.log == ""
    sentence, summary = summarize(death.core)
    crash = summary["crash"]
    assert (crash["kind"], crash["signal"], crash["thread"]) == (kind, signal, "worker-3")
    assert re.search(pattern, sentence)
    assert top in names(crash["frames"])[:3]
    assert f"at {FAULTS}.fail(" in text(death.core)


def test_crash_in_a_thread_that_the_vm_does_not_know(jdk, scratch):
    death = die(jdk, "native_thread", scratch / "core")
    _, summary = summarize(death.core)
    crash = summary["crash"]
    death.check_signal(crash)
    assert crash["thread"] == f"native thread {crash['tid']}"
    assert names(crash["frames"])[:2] == [STORE, "write_from_own_thread"]


def test_crash_in_a_virtual_thread(jdk, scratch):
    if jdk.major < 21:
        pytest.skip("virtual threads came with JDK 21")
    death = die(jdk, "virtual", scratch / "core")
    sentence, summary = summarize(death.core)
    carrier = death.logged(r'^Current thread .*JavaThread "(.*?)"')
    assert re.match(rf'virtual thread #\d+ on "{carrier}" wrote to address 0x28', sentence)
    assert names(summary["crash"]["frames"])[:4] == WRITE


def test_fatal_error_equals_the_log(jdk, scratch):
    if jdk.major == 8:
        pytest.skip("JDK 8 has no flag that raises a fatal error")
    flags = ["-XX:+UnlockDiagnosticVMOptions", "-XX:AbortVMOnException=EmptyStackException"]
    death = die(jdk, "exception", scratch / "core", flags)
    sentence, summary = summarize(death.core)
    crash = summary["crash"]
    assert (crash["kind"], crash["thread"]) == ("fatal_error", "worker-3")
    assert crash["message"] == death.logged(r"fatal error: (.*)")
    assert crash["source"] == death.logged(r"Internal Error \((?:.*/)?(.*?)\)")
    assert sentence.endswith(crash["message"])


def test_native_memory_runs_out(need_jdk, scratch):
    """The VM leaves no core for this, so one is taken while it reports."""
    flags = ["-XX:OnError=kill -ABRT %p", "-Xint"]  # a compiler would run out first
    # Under the fixture's memory limit, JDK 25 does not end.
    for _ in range(8):
        # With its memory gone, the VM cannot always start the command that takes the core.
        with contextlib.suppress(FixtureError):
            death = die(need_jdk("8"), "native_memory", scratch / "core", flags)
            break
    else:
        pytest.skip("the VM never managed to run its OnError command")
    crash = summarize(death.core)[1]["crash"]
    assert crash["kind"] == "out_of_memory"
    # Any thread may be the first that malloc refuses.
    assert crash["tid"] == int(death.logged(r"^Current thread .*\bid=(\d+)"))
    size = death.logged(r"\(malloc\) failed to allocate (\d+) bytes")
    assert crash["message"].startswith(f"Native memory allocation (malloc) of {size} bytes failed")


def test_crash_before_the_vm_has_started(jdk, scratch):
    death = die_at_start(jdk, scratch / "core")
    sentence, summary = summarize(death.core, status=(COMPLETE, PARTIAL))
    assert (summary["crash"]["signal"], summary["crash"]["fault_address"]) == ("SIGSEGV", "0x28")
    assert "address 0x28 in libfaults.so" in sentence
    assert names(summary["crash"]["frames"])[:2] == [STORE, "Agent_OnLoad"]
    assert summary["vm"]["major"] == jdk.major


def test_deadlock_is_shown(gcore_jdk, scratch):
    death = die(gcore_jdk, "deadlocked", scratch / "core")
    sentence, summary = summarize(death.core)
    assert summary["crash"] is None
    assert [sorted(cycle) for cycle in summary["deadlocks"]] == [["left", "right"]]
    assert sentence == ("2 threads are deadlocked; "
                        "the process did not crash: this is a snapshot of it running")
    assert re.search(r'Deadlock: "(left|right)" waits for "\w+", which waits for "\1"',
                     text(death.core))


def test_damaged_error_record_falls_back_on_the_signal_frame(need_jdk, scratch):
    if need_jdk("25").twin:
        pytest.skip("the place to damage is known for x86-64's build")
    death = die(need_jdk("25"), "encode", scratch / "core")
    thread = int(answer("field", death.core, "VMError::_thread", "--as", "address")["address"], 16)
    with elf.overwritten(death.core, elf.file_offset(death.core, thread - 24), struct.pack("Q", 8)):
        _, summary = summarize(death.core, status=PARTIAL)
    death.check_signal(summary["crash"])
    assert "record" in summary["warnings"][0]["message"]
