"""Two cores from aarch64's own kernel. scripts/aarch64-campaign runs the other tests there."""

import struct

from analyzer import answer, by_name, text
from carried import check_carried, take_carried
from corekit.dumping import Ending
from corekit.flags import COLLECTORS
from corekit.jvm import Jvm
from corekit.native import compiled_library
from faults import death_of
from resting import check_against_jcmd, check_frame_kinds, check_locks, check_native_frames
from snapshots import application_rows, reported_rows
from thread_dumps import PREDICTABLE_JIT, frame_of


def crash_at_rest(jdk, core):
    flags = [*PREDICTABLE_JIT, COLLECTORS["G1"]]
    with Jvm(jdk, "Resting", flags, [str(compiled_library(jdk, "callback"))], Ending.CRASH) as jvm:
        jvm.jcmd.run("GC.run")
        return jvm.jcmd.run("Thread.print"), jvm.jcmd.histogram(), death_of(jvm, core)


def test_a_crash(need_aarch64_jdk, scratch):
    jdk = need_aarch64_jdk("system")
    live, histogram, death = crash_at_rest(jdk, scratch / "aarch64.core")
    core = death.core
    check_against_jcmd(core, live, moved_on="main")
    threads = answer("threads", core)
    check_locks(threads)
    # A thread that runs as the VM dies can be between two places that its code records.
    check_frame_kinds(by_name(each for each in threads["threads"] if each["state"] != "RUNNABLE"))
    check_native_frames(core)
    assert application_rows(reported_rows(answer("histogram", core, "--top", "all"))) == (
        application_rows(histogram))
    assert answer("verify", core)["verdict"] == "clean"
    assert answer("native", core)["malloc"]["used_bytes"] > 1 << 20

    summary = answer("summary", core)
    death.check_signal(summary["crash"])
    assert summary["headline"].startswith('thread "main" wrote to address 0x28')
    assert summary["crash"]["instruction"].startswith("str w")
    assert summary["crash"]["instruction"] in text("disassemble", core, summary["crash"]["pc"])

    crash_at_rest(jdk.twin, scratch / "x86-64.core")
    (bucket,) = answer("triage", scratch)["buckets"]
    assert (bucket["signature"], bucket["count"]) == (summary["signature"], 2)


def test_signed_return_addresses_in_stacks_and_chunks(need_aarch64_jdk, scratch):
    flags = ["-XX:UseBranchProtection=pac-ret", COLLECTORS["ZGC"]]
    core, live = take_carried(need_aarch64_jdk("25"), scratch, flags, ["collect"])
    check_carried(core, live)
    assert answer("verify", core)["verdict"] == "clean"
    main = by_name(answer("threads", core, "--mixed", "--locals")["threads"])["main"]
    assert "JavaMain" in [frame.get("symbol") for frame in main["frames"]]
    # The test would prove nothing if this machine did not sign.
    local = int(frame_of(main, "main")["locals"][0]["address"], 16)
    stack = bytes.fromhex(answer("memory", core, hex(local - 1024), 1024)["hex"])
    signed = {hex(word % (1 << 48)) for (word,) in struct.iter_unpack("<Q", stack) if word >> 48}
    assert any(answer("whatis", core, address)["kind"] == "code" for address in signed)
