"""States of the VM that ordinary programs seldom show, against the live VM."""

import pytest

from analyzer import answer, by_name, text
from corekit.flags import COLLECTORS
from corekit.jvm import Jvm
from corekit.native import compiled_library
from thread_dumps import frame_of, parse_threads, values_of


def test_uncommon_frames_and_locks_equal_jcmd(jdk, scratch):
    flags = [COLLECTORS["Serial"], "-Xbatch", "-XX:TieredStopAtLevel=1", "-Xmn32m"]
    with Jvm(jdk, "Rarities", flags, [str(compiled_library(jdk, "callback"))]) as jvm:
        live = parse_threads(jvm.jcmd.run("Thread.print"))
        assert jdk.major == 8 or "Rarities.lockClass" in jvm.jcmd.run("Compiler.codelist")
        core = jvm.dump(scratch / "core")
    found = parse_threads(text("threads", core))
    threads = by_name(answer("threads", core, "--locals")["threads"])
    for name in ("receiver", "class", "queued", "timed", "recursive", "contender", "writer"):
        number = threads[name]["id"]
        assert (found[number], found[number].locks) == (live[number], live[number].locks), name
    owners = [threads[name]["waiting_for"]["owner"] for name in ("queued", "contender", "writer")]
    assert owners == ["receiver", "recursive", None]
    assert values_of(frame_of(threads["tables"], "withEveryTable")["locals"]) == {
        "argument": "given", "made": "given!"}


def test_allocation_buffers_whose_end_a_sampler_has_lowered(jdk, scratch):
    if jdk.major < 11:
        pytest.skip("sampling came with JDK 11")
    agent = f"-agentpath:{compiled_library(jdk, 'sampler')}"
    with Jvm(jdk, "Exported", [COLLECTORS["Serial"], "-Xmn32m", "-Xint", agent]) as jvm:
        core = jvm.dump(scratch / "core")
    assert answer("verify", core)["verdict"] == "clean"


def test_jdk8_names_no_collector_on_a_small_machine(need_jdk, scratch):
    with Jvm(need_jdk("8"), "Exported", ["-XX:+NeverActAsServerClassMachine"]) as jvm:
        assert "GC " not in jvm.jcmd.run("VM.flags")
        core = jvm.dump(scratch / "core")
    assert answer("summary", core)["vm"]["collector"] == "Serial"
    assert answer("verify", core)["verdict"] == "clean"
