"""Stacks, states, locks and deadlocks of threads at rest, against the live VM's own thread dump."""

import zipfile

import pytest

from analyzer import PARTIAL, answer, by_name, text
from corekit import elf
from corekit.dumping import Ending
from corekit.errors import run_tool
from corekit.flags import COLLECTORS, FORMATS
from corekit.javac import QUICK_START, SOURCES, compiled_classes
from corekit.jvm import Jvm
from corekit.native import compiled_library
from resting import check_against_jcmd, check_frame_kinds, check_locks, check_native_frames
from thread_dumps import PREDICTABLE_JIT, frame_of, methods, parse_threads, values_of


def take_resting(jdk, core, flags=(), ending=Ending.ABORT):
    """Returns what jcmd printed."""
    library = compiled_library(jdk, "callback")
    with Jvm(jdk, "Resting", [*PREDICTABLE_JIT, *flags], [str(library)], ending) as jvm:
        jvm.jcmd.run("GC.run")
        live = jvm.jcmd.run("Thread.print")
        jvm.dump(core)
    return live


def check_groups(core):
    groups = answer("threads", core, "--group")["threads"]
    assert [each["count"] for each in groups] == sorted((len(g["names"]) for g in groups),
                                                        reverse=True)
    queued = ["queued-0", "queued-1", "queued-2"]
    assert queued in [each["names"] for each in groups]
    assert '3 threads: "queued-0", "queued-1", "queued-2"\n' in text("threads", core, "--group")
    assert len(answer("threads", core, "--group", "--top", 2)["threads"]) == 2


def test_threads_at_rest_equal_jcmd(jdk, scratch):
    core = scratch / "core"
    check_against_jcmd(core, take_resting(jdk, core))
    document = answer("threads", core)
    check_locks(document)
    check_frame_kinds(by_name(document["threads"]))
    check_groups(core)
    check_native_frames(core)


VARIANTS = {
    "8-biased": ("8", ["-XX:BiasedLockingStartupDelay=0"]),
    "11-c1": ("11", ["-XX:TieredStopAtLevel=1"]),
    "17-zgc": ("system", [COLLECTORS["ZGC"]]),
    "17-shenandoah": ("system", [COLLECTORS["Shenandoah"]]),
    "21-lightweight": ("21", ["-XX:LockingMode=2"]),
    "21-generational-zgc": ("21", [COLLECTORS["ZGC"], *FORMATS["generational"]]),
    "25-stack-locks": ("25", ["-XX:LockingMode=1"]),
    "25-monitors-only": ("25", ["-XX:LockingMode=0"]),
    "25-monitor-table": ("25", FORMATS["compact"]),
    "25-zgc": ("25", [COLLECTORS["ZGC"]]),
    "27-zgc": ("27", [COLLECTORS["ZGC"]]),
}


@pytest.mark.parametrize("name, flags", VARIANTS.values(), ids=VARIANTS)
def test_every_locking_mode_and_collector(need_jdk, name, flags, scratch):
    core = scratch / "core"
    live = take_resting(need_jdk(name), core, flags)
    # ZGC's addresses carry a color that changes with every cycle.
    check_against_jcmd(core, live, same_addresses=COLLECTORS["ZGC"] not in flags)
    check_locks(answer("threads", core))


def test_snapshot_by_gcore(need_jdk, scratch):
    core = scratch / "core"
    check_against_jcmd(core, take_resting(need_jdk("system"), core, ending=Ending.GCORE))


def test_every_core_of_the_matrix_has_whole_stacks(shop):
    threads = by_name(answer("threads", shop.core, "--locals")["threads"])
    assert methods(threads["main"])[-2:] == ["serve", "main"]
    assert values_of(frame_of(threads["worker-2"], "work")["locals"])["index"] == 2
    crashed = [name for name, thread in threads.items() if thread["crashed"]]
    assert crashed == (["main"] if shop.case.ending in (Ending.CRASH, Ending.EXHAUST) else [])
    assert any(frame["kind"] == "native" for frame in threads["main"]["frames"]) == bool(crashed)


def test_broken_stack_says_why_and_costs_no_other_thread(sample):
    before = by_name(answer("threads", sample.core, "--locals")["threads"])
    local = int(frame_of(before["worker-1"], "work")["locals"][0]["address"], 16)
    # The caller's frame lies just above the callee's first local.
    with elf.overwritten(sample.core, elf.file_offset(sample.core, local + 8), b"\x41" * 128):
        document = answer("threads", sample.core, "--locals", status=PARTIAL)
        assert "\t- stack broken: " in text("threads", sample.core, status=PARTIAL)
    after = by_name(document["threads"])
    broken = after.pop("worker-1")
    assert methods(broken)[-1] == "work"
    assert broken["broken_because"] in document["warnings"][0]["message"]
    assert all('"worker-1"' in warning["message"] for warning in document["warnings"])
    assert after == {name: thread for name, thread in before.items() if name != "worker-1"}


def test_redefined_class_keeps_its_old_lines_and_names(jdk, scratch):
    source = (SOURCES / "8/fixture/Patient.java").read_text()
    line = source[:source.index("Spawn.rest")].count("\n") + 1
    (scratch / "Patient.java").write_text("\n" * 100 + source.replace("original", "replaced"))
    run_tool(jdk.tool("javac"), *QUICK_START, "-g", "-cp", compiled_classes(jdk), "-d", scratch,
             scratch / "Patient.java")
    with zipfile.ZipFile(scratch / "agent.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF",
                     "Premain-Class: fixture.Redefined\nCan-Redefine-Classes: true\n")
    with Jvm(jdk, "Redefined", [f"-javaagent:{scratch / 'agent.jar'}"],
             [str(scratch / "fixture/Patient.class")]) as jvm:
        core = jvm.dump(scratch / "core")
    threads = by_name(answer("threads", core, "--locals")["threads"])
    found = [(frame["class"], frame["file"], frame["line"], values_of(frame["locals"]),
              frame.get("redefined", False))
             for frame in (frame_of(threads[name], "work") for name in ("before", "after"))]
    assert found == [("fixture.Patient", "Patient.java", line, {"original": 1}, True),
                     ("fixture.Patient", "Patient.java", line + 100, {"replaced": 2}, False)]


@pytest.mark.parametrize("name", ["21", "25", "27"])
def test_stacks_continue_through_foreign_upcalls(need_jdk, name, scratch):
    flags = ["--enable-preview", "--enable-native-access=ALL-UNNAMED"]
    with Jvm(need_jdk(name), "Upcall", flags, ending=Ending.CRASH) as jvm:
        (live,) = (each for each in parse_threads(jvm.jcmd.run("Thread.print")).values()
                   if each.name == "upcall")
        core = jvm.dump(scratch / "core")
    assert live in parse_threads(text("threads", core)).values()
    main = by_name(answer("threads", core)["threads"])["main"]
    assert main["crashed"]
    assert methods(main)[-2:] == ["throughC", "main"]
    between = main["frames"][main["frames"].index(frame_of(main, "serving")):
                             main["frames"].index(frame_of(main, "throughC"))]
    assert any("libc.so" in (frame.get("module") or "") for frame in between)


@pytest.mark.parametrize("name, flags", [("system", []), ("8", []), ("25", ["-Xint"])],
                         ids=["system", "8", "25-interpreted"])
def test_stack_that_overflowed_is_whole(need_jdk, name, flags, scratch):
    with Jvm(need_jdk(name), "Crowd", flags, ["600", "4096"]) as jvm:
        core = jvm.dump(scratch / "core")
    alone, shared = (answer("threads", core, "--jobs", jobs) for jobs in (1, 2))
    assert alone == shared
    threads = by_name(alone["threads"])
    assert methods(threads["deep"]).count("overflow") == int(jvm.facts["overflow_depth"]) > 10_000
    assert {methods(threads[f"member-{i}"]).count("descend") for i in range(600)} == {20}
