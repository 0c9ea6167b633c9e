"""Native memory, against what the living process says of itself just before its core."""

import json
import re
from pathlib import Path

import pytest

from analyzer import COMPLETE, PARTIAL, answer, by_name, run, text
from corekit.dumping import Ending
from corekit.flags import COLLECTORS
from corekit.jvm import Jvm
from corekit.native import compiled_library

MIB = 1 << 20
EITHER = (COMPLETE, PARTIAL)
every_generation = pytest.mark.parametrize("name", ["8", "system", "27"])


def hoarder(jdk, flags=(), ending=Ending.ABORT):
    return Jvm(jdk, "Hoarder", ["-Xmn40m", "-Xmx96m", *flags],
               [str(compiled_library(jdk, "hoarder"))], ending)


def status_bytes(jvm, name):
    status = "\n".join(jvm.proc("status"))
    return int(re.search(rf"^{name}:\s+(\d+) kB", status, re.MULTILINE)[1]) << 10


def group_of(native, look, block_bytes):
    (group,) = (each for each in native["unreferenced"]
                if (each["look"], each["block_bytes"]) == (look, block_bytes))
    return group


@every_generation
def test_bytes_owners_and_leaks(need_jdk, name, scratch):
    with hoarder(need_jdk(name), [COLLECTORS["G1"]]) as jvm:
        for command in ("measure", "hoard", "measure"):
            jvm.ask(command)
        jvm.rest()
        resident, reserved = status_bytes(jvm, "RssAnon"), status_bytes(jvm, "VmSize")
        core = jvm.dump(scratch / "core")
    native = answer("native", core)
    assert native["malloc"]["used_bytes"] == pytest.approx(int(jvm.facts["used"]), rel=0.03)
    assert native["malloc"]["free_bytes"] == pytest.approx(int(jvm.facts["free"]), rel=0.1)
    if native["exact"]:
        assert native["anonymous_bytes"] == pytest.approx(resident, rel=0.05)
    areas = by_name(native["areas"])
    mapped = sum(each["reserved_bytes"] for each in areas.values())
    assert mapped == pytest.approx(reserved, rel=0.01)
    assert areas["direct_buffers"]["bytes"] == pytest.approx(25 * MIB, rel=0.02)
    assert areas["unknown"]["bytes"] < 2 * MIB < areas["gc_structures"]["reserved_bytes"]
    assert native["nmt"] is None

    owners = {each["class"]: each for each in native["owners"]}
    handles, buffers = owners["fixture.Hoarder$Handle"], owners["java.nio.DirectByteBuffer"]
    assert (handles["count"], handles["bytes"]) == (300, 300 * 10_016)
    assert "static fixture.Hoarder.HANDLES" in [step["via"] for step in handles["path"]]
    assert (buffers["bytes"] // MIB, buffers["garbage_count"]) == (25, 5)
    # zlib's state is four tables of 64 KiB, and a little.
    deflaters = owners["java.util.zip.Deflater"]
    assert (deflaters["count"], deflaters["bytes"] // 100 >> 16) in ((100, 4), (100, 5))

    texts = group_of(native, "text", 4008)
    assert texts["count"] == pytest.approx(5000, rel=0.02) and texts["text"] == "S3cret-cursor"
    cursors = group_of(native, "cxx_object", 712)
    assert cursors["count"] == pytest.approx(3000, rel=0.02) and cursors["name"] == "Cursor"
    assert native["unreferenced_bytes"] < texts["bytes"] + cursors["bytes"] + MIB
    assert "100 instances of java.util.zip.Deflater own" in text("native", core)

    run("report", core, "-o", scratch / "report.html")
    page = (scratch / "report.html").read_text()
    assert "java.util.zip.Deflater own" in page and "S3cret" not in page


def test_the_mappings_are_those_of_the_process(need_jdk, scratch):
    with hoarder(need_jdk("system")) as jvm:
        jvm.rest()
        lines = [each.split() for each in jvm.proc("maps")]
        core = jvm.dump(scratch / "core")
    listed = answer("mappings", core)
    by_start = {int(each["start"], 16): each for each in listed["mappings"]}
    for bounds, mode, *_, path in lines:
        ours = by_start[int(bounds.split("-")[0], 16)]
        assert ours["file"] == (path if path.startswith("/") else None)
        if path in ("[heap]", "[stack]"):
            assert (ours["permissions"], ours["area"]) == (
                mode[:3], "malloc_arenas" if path == "[heap]" else "thread_stacks")
    libjvm = next(each for each in listed["files"] if each["path"].endswith("/libjvm.so"))
    assert libjvm["mappings"] == sum(each[-1] == libjvm["path"] for each in lines)


@pytest.mark.parametrize("name", ["8", "11", "system", "21", "25", "27"])
def test_native_memory_tracking_is_jcmds(need_jdk, name, scratch):
    if name == "8" and need_jdk(name).twin:
        pytest.skip("Debian's JDK 8 has no symbols")
    flags = ["-XX:NativeMemoryTracking=summary", "-Xint", COLLECTORS["Serial"]]
    with hoarder(need_jdk(name), flags) as jvm:
        jvm.ask("hoard")
        jvm.jcmd.run("VM.native_memory", "summary")
        told = jvm.jcmd.run("VM.native_memory", "summary")
        core = jvm.dump(scratch / "core")
    native = answer("native", core)
    ours = by_name(native["nmt"])
    rows = re.findall(r"^- *(.+) \(reserved=(\d+)KB, committed=(\d+)KB", told, re.MULTILINE)
    assert len(rows) > 8
    for category, reserved, committed in rows:
        mine = ours.get(category, {"reserved_bytes": 0, "committed_bytes": 0})
        # jcmd's own request has an arena and a buffer, which the VM then gives back.
        slack = {"Arena Chunk": 1 << 14, "Thread": 40, "Internal": 1040}.get(category, 3)
        assert mine["reserved_bytes"] / 1024 == pytest.approx(int(reserved), abs=slack), category
        assert mine["committed_bytes"] / 1024 == pytest.approx(int(committed), abs=slack), category
    assert "java.nio.DirectByteBuffer" in [each["class"] for each in native["owners"]]


def test_native_memory_that_dwarfs_the_heap(need_jdk, scratch):
    with hoarder(need_jdk("system")) as jvm:
        before = jvm.snapshot(scratch / "before")
        jvm.ask("hoard")
        jvm.ask("flood")
        core = jvm.dump(scratch / "core")
    assert answer("summary", before)["diagnoses"] == []
    summary = answer("summary", core)
    (found,) = summary["diagnoses"]
    assert found["kind"] == "native_memory"
    assert re.search(r"The most is in 7[45],\d+ blocks of 4,008 bytes with text", found["message"])
    assert "S3cret" not in json.dumps(summary)
    assert summary["signature"] == "killed|SIGABRT|native memory in leaked blocks"

    changes = answer("diff", before, core)
    assert by_name(changes["areas"])["malloc_arenas"]["bytes"] > 300_000_000
    assert by_name(changes["owners"])["java.util.zip.Deflater"]["instances"] == 100


def test_what_fragmentation_holds_back(need_jdk, scratch):
    with hoarder(need_jdk("system"), ending=Ending.GCORE) as jvm:
        jvm.ask("fragment")
        core = jvm.dump(scratch / "core")
    native = answer("native", core)
    assert not native["exact"]
    assert native["malloc"]["held_back_bytes"] == pytest.approx(80_000_000, rel=0.05)
    assert "System.trim_native_heap" in native["malloc"]["advice"]


def test_a_process_at_its_limit_of_mappings(need_jdk, scratch):
    with hoarder(need_jdk("system")) as jvm:
        jvm.leave_out_file_mappings()
        jvm.ask("map")
        core = jvm.dump(scratch / "core")
    (found,) = answer("summary", core, status=EITHER)["diagnoses"]
    assert found["kind"] == "mapping_limit" and "65,530" in found["message"]


def test_another_allocator_is_named(need_jdk, scratch, monkeypatch):
    library = next(Path("/usr/lib").glob("*/libjemalloc.so.2"), None)
    if library is None:
        pytest.skip("needs libjemalloc2")
    monkeypatch.setenv("LD_PRELOAD", str(library))
    with Jvm(need_jdk("system"), "Plain") as jvm:
        monkeypatch.delenv("LD_PRELOAD")
        core = jvm.dump(scratch / "core")
    native = answer("native", core)
    assert (native["allocator"], native["malloc"], native["unreferenced"]) == ("jemalloc", None, [])
    assert {"java_heap", "thread_stacks", "unknown"} <= by_name(native["areas"]).keys()
    assert answer("verify", core)["verdict"] == "clean"


@every_generation
@pytest.mark.parametrize("mistake", ["overrun", "off_by_one", "use_after_free", "double_free"])
def test_the_block_that_glibc_aborted_on(need_jdk, name, mistake, scratch):
    # After a fault inside malloc, the error handler would wait for the arena for ever.
    with hoarder(need_jdk(name), ["-Xint", "-XX:+SuppressFatalErrorMessage"]) as jvm:
        core = jvm.await_death(mistake, scratch / "core")
    found = answer("verify", core, status=1)["findings"][0]
    block = found["block"]
    assert (found["check"], found["ended_process"]) == ("malloc", True)
    assert found["kind"] == ("bad_free" if mistake == "double_free" else "bad_malloc_block")
    assert [int(block[key], 16) for key in ("address", "before")] == [
        int(jvm.facts[key]) for key in ("victim", "before")]
    assert block["owner_class"] == "fixture.Hoarder$Handle"
    (diagnosis,) = answer("summary", core, status=EITHER)["diagnoses"]
    assert diagnosis["kind"] == "malloc_corruption" and block["address"] in diagnosis["message"]


@pytest.mark.parametrize("tunable", ["glibc.malloc.arena_max=1", "glibc.malloc.hugetlb=2"])
def test_unusual_heaps_raise_no_alarm(need_jdk, tunable, scratch, monkeypatch):
    monkeypatch.setenv("GLIBC_TUNABLES", tunable)
    with hoarder(need_jdk("system")) as jvm:
        jvm.ask("confuse")
        core = jvm.dump(scratch / "core")
    monkeypatch.delenv("GLIBC_TUNABLES")
    findings = answer("verify", core, status=EITHER)["findings"]
    # With huge pages the main arena is in pieces, which cannot be read.
    assert [each["kind"] for each in findings] == ["unsupported_vm"] * ("hugetlb" in tunable)


@pytest.mark.parametrize("name", ["system", "27"])
def test_a_buffer_that_was_freed_owns_nothing(need_jdk, name, scratch):
    with hoarder(need_jdk(name)) as jvm:
        jvm.ask("reuse")
        core = jvm.dump(scratch / "core")
    owners = {each["class"]: each["count"] for each in answer("native", core)["owners"]}
    assert owners["fixture.Hoarder$Handle"] == 100 > 10 > owners.get("java.nio.DirectByteBuffer", 0)


def test_threads_inside_malloc_raise_no_alarm(need_jdk, scratch):
    for _ in range(4):
        with hoarder(need_jdk("system"), ["-Xint"]) as jvm:
            jvm.ask("churn")
            core = jvm.dump_at_once(scratch / "core")
        checks = by_name(answer("verify", core, status=EITHER)["checks"])
        assert checks["malloc"]["verdict"] != "corrupt" and checks["malloc"]["examined"] > 1000
