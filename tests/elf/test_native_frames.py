"""threads --mixed: native frames, against gdb, the live VM and calls known by construction."""

import re
import shutil

from analyzer import answer, by_name, text
from corekit.dumping import Ending
from corekit.errors import run_tool
from corekit.jvm import Jvm
from corekit.native import compiled_library
from faults import FAULTS, die, in_order, names


def is_native(frame):
    return frame["kind"] == "native"


def stacks(core, *options):
    return {name: thread["frames"]
            for name, thread in by_name(answer("threads", core, *options)["threads"]).items()}


def gdb_backtraces(jdk, core):
    """Each thread's return addresses by its id. gdb goes astray once it reaches Java code."""
    output = run_tool("gdb", "-nx", "-batch", "-iex=set debuginfod enabled off",
                      "-iex=set debug-file-directory /nonexistent", "-iex=set auto-load off",
                      "-ex=set backtrace past-main", "-ex=thread apply all bt 30",
                      jdk.tool("java"), core)
    return {int(tid): [int(pc, 16) for pc in re.findall(r"^#\d+ +(0x\w+) in", frames, re.M)]
            for tid, frames in re.findall(r"^Thread .*LWP (\d+).*\n(?:warning.*\n)?((?:#.*\n)+)",
                                          output, re.M)}


def test_waiting_threads(jdk, scratch):
    core = scratch / "core"
    args = [str(compiled_library(jdk, "faults")), "waiting"]
    ending = Ending.ABORT if jdk.own_loader else Ending.GCORE
    with Jvm(jdk, "Faults", args=args, ending=ending) as jvm:
        jvm.rest()
        live = jvm.jcmd.run("Thread.print")
        jvm.dump(core)
    plain, mixed = stacks(core), stacks(core, "--mixed")

    for name, frames in plain.items():
        assert [frame for frame in mixed[name] if not is_native(frame)] == frames
    assert not any(frame["approximate"] for frames in mixed.values() for frame in frames
                   if is_native(frame))

    assert in_order(["wait_forever", "wait_in_handler", "raise",
                     "Java_fixture_Faults_waitInHandler", f"{FAULTS}.waitInHandler"],
                    names(mixed["in-handler"]))
    after = names(mixed["after-handler"])
    del after[:after.index("pause")]  # newer C libraries make the system call in a helper
    assert after[:5] == ["pause", "wait_forever", "wait_above_old_frame",
                         "Java_fixture_Faults_waitAfterHandler", f"{FAULTS}.waitAfterHandler"]
    assert in_order(["call_java", "Java_fixture_Faults_callBack", f"{FAULTS}.callBack",
                     "java.lang.Thread.run"], after)
    assert mixed["after-handler"][-1]["module"].endswith("/libc.so.6")
    assert re.search(r"\tC +wait_forever\+0x\w+ \(libfaults\.so\+0x\w+\)",
                     text("threads", core, "--mixed"))

    threads = answer("threads", core, "--mixed")["threads"]
    traces = gdb_backtraces(jdk, core)
    assert sorted(thread["tid"] for thread in threads) == sorted(traces)
    live_names = {int(tid, 0): name for name, tid in re.findall(r'^"(.*)".* nid=(\w+)', live, re.M)}
    others = [thread for thread in threads if thread["name"] not in plain]
    assert "VM Thread" in by_name(others)
    for thread in others:
        ours, theirs = [int(frame["pc"], 16) for frame in thread["frames"]], traces[thread["tid"]]
        # Where JDK 8's launcher has debug information, gdb adds a frame for a tail call.
        assert in_order(ours, theirs)
        assert len(theirs) - len(ours) <= (1 if jdk.major == 8 else 0)
        # JDK 8 prints names of its own for the collector's threads.
        if jdk.major > 8 and thread["tid"] in live_names:
            assert thread["name"] == live_names[thread["tid"]]


def test_crashed_thread_always_has_native_frames(jdk, scratch):
    core = die(jdk, "callback", scratch / "core").core
    plain = stacks(core)
    assert [name for name, frames in plain.items() if any(map(is_native, frames))] == ["worker-3"]
    assert plain["worker-3"] == stacks(core, "--mixed")["worker-3"]
    found = names(plain["worker-3"])
    assert found[:2] == ["codec::store(char*, int)", "Java_fixture_Faults_write"]
    assert in_order([f"{FAULTS}.encode", "call_java", "Java_fixture_Faults_callBack",
                     f"{FAULTS}.callBack", f"{FAULTS}.fail"], found)


def test_frame_without_a_symbol_is_not_named_after_its_neighbour(need_jdk, scratch):
    jdk = need_jdk("system")
    library = shutil.copy(compiled_library(jdk, "faults", "-fuse-ld=lld"), scratch)
    death = die(jdk, "encode", scratch / "core", library=library)
    offset = int(death.logged(r"^# C +\[libfaults\.so\+(0x\w+)\]"), 16)
    (scratch / "libfaults.so").unlink()
    top, caller = stacks(death.core)["worker-3"][:2]
    assert (top["symbol"], top["module"], top["module_offset"]) == (None, library, offset)
    assert (caller["symbol"], caller["approximate"]) == ("Java_fixture_Faults_write", False)


def test_frames_past_code_without_unwind_rules_are_approximate(need_jdk, scratch):
    jdk = need_jdk("system")
    library = compiled_library(jdk, "faults", "-fno-asynchronous-unwind-tables",
                               "-fno-omit-frame-pointer")
    top, caller = stacks(die(jdk, "encode", scratch / "core", library=library).core)["worker-3"][:2]
    assert (top["symbol"], top["approximate"]) == ("codec::store(char*, int)", False)
    assert (caller["symbol"], caller["approximate"]) == ("Java_fixture_Faults_write", True)
