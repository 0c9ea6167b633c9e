"""Threads that were caught at any instruction of generated code."""

import struct

import pytest

from analyzer import answer, by_name
from corekit import elf
from corekit.dumping import gdb_may_attach
from corekit.jvm import Jvm
from single_stepping import Replay, record_states
from thread_dumps import PREDICTABLE_JIT


def renumber_threads(core):
    """Gives each thread another id, as a core taken from outside a container has."""
    pt_note, nt_prstatus, pid_offset = 4, 1, 32
    table, count = struct.unpack("<32xQ16xH", elf.read_at(core, 0, 58))
    for kind, start, size in struct.iter_unpack("<I4xQ16xQ16x",
                                                elf.read_at(core, table, 56 * count)):
        at = start
        while kind == pt_note and at < start + size:
            name_size, content_size, note = struct.unpack("<III", elf.read_at(core, at, 12))
            content = at + 12 + (name_size + 3 & ~3)
            if note == nt_prstatus:
                elf.write_at(core, content + pid_offset, struct.pack("<I", 5_000_000 + at))
            at = content + (content_size + 3 & ~3)


RUNNERS = 60
MIXED_TIERS = ["-XX:CompileCommand=exclude,*::plain", "-XX:CompileCommand=dontinline,*::fibonacci"]
CALLERS = {
    "spin": {"lambda$main"}, "round": {"spin"}, "apply": {"round"}, "lambda$static": {"apply"},
    "fibonacci": {"fibonacci", "plain", "lambda$static"}, "copy": {"lambda$static"},
    "plain": {"lambda$static"},
}


def check_calls(frames):
    assert (frames[-1]["class"], frames[-1]["method"]) == ("java.lang.Thread", "run")
    # Each javac numbers lambdas in its own way.
    calls = [frame["method"].rstrip("$0123456789") for frame in frames
             if frame["class"].startswith("fixture.Running")]
    assert calls[-2:] == ["lambda$main", "run"]
    for callee, caller in zip(calls, calls[1:-1]):
        assert caller in CALLERS[callee], calls


def check_running(jdk, flags, scratch):
    with Jvm(jdk, "Running", [*PREDICTABLE_JIT, *flags], [str(RUNNERS)]) as jvm:
        jvm.yield_to_others()
        jvm.ask("spin")
        core = jvm.dump(scratch / "core", at_rest=False)
    document = answer("threads", core, "--locals")
    runners = [each for each in document["threads"] if each["name"].startswith("runner-")]
    assert len(runners) == RUNNERS
    assert any(each["frames"][0]["approximate"] for each in runners)
    for thread in runners:
        check_calls(thread["frames"])
    renumber_threads(core)
    assert answer("threads", core, "--locals")["threads"] == document["threads"]


def test_running_threads_reach_their_entry_frames(jdk, scratch):
    check_running(jdk, MIXED_TIERS, scratch)


@pytest.mark.parametrize("name, flag", [("system", "-XX:TieredStopAtLevel=1"), ("25", "-Xint")])
def test_running_threads_in_other_tiers(need_jdk, name, flag, scratch):
    check_running(need_jdk(name), [flag], scratch)


def test_each_instruction_of_a_loop(need_jdk, scratch, pytestconfig):
    if not gdb_may_attach():
        pytest.skip("no debugger may attach to a process here")
    with Jvm(need_jdk("25"), "Running", [*PREDICTABLE_JIT, *MIXED_TIERS], ["1"]) as jvm:
        jvm.ask("spin")
        jvm.rest()
        tid, states = record_states(jvm, "runner-0", steps=10_000)
        core = jvm.dump(scratch / "core", at_rest=False)
    replay = Replay(core, tid)
    assert len(states) > 300
    for state in states[::max(1, 8 // pytestconfig.getoption("moments"))]:
        replay.put(state)
        check_calls(by_name(answer("threads", core)["threads"])["runner-0"]["frames"])
