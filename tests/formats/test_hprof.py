"""hprof, against the live VM's own dump as VisualVM reads both, and against a strict reader."""

import gzip
import os
import resource
import signal
import struct
import subprocess
import zlib

import pytest

from analyzer import PARTIAL, PROGRAM, USAGE, answer, only_class, refusal, run, static_value
from cases import traced
from corekit import elf
from corekit.flags import COLLECTORS
from corekit.jvm import Jvm
from exported import LOOSE_LONGS
from hprof_file import JAVA_FRAME, THREAD, HprofFile
from outside_readers import visualvm_facts
from terminal import shown_on_terminal
from core_patcher import address

SECRET = b"hunter2-secret"


def export(core, folder, *options, status=0):
    file = folder / "heap.hprof"
    said = answer("hprof", core, "-o", file, *options, status=status)
    dump = HprofFile(file.read_bytes())
    assert (said["file"], said["bytes"]) == (str(file), file.stat().st_size)
    assert (said["classes"], said["roots"]) == (len(dump.classes), len(dump.roots))
    if status == 0:
        assert said["objects"] == len(dump.objects) + len(dump.classes)
    return dump, said


def corrupted(core, place, data):
    return elf.overwritten(core, elf.file_offset(core, place), data)


def field_offset(core, class_name, name):
    return next(each["offset"] for each in only_class(core, class_name)["fields"]
                if each["name"] == name)


def take_unshared(facts, others):
    """Removes the objects that `others` lacks, and returns their classes."""
    unshared = facts["object"].keys() - others["object"].keys()
    names = [facts["object"].pop(key)[0] for key in unshared]
    for cells in facts["class"].values():
        cells[1] = int(cells[1]) - names.count(cells[0])
    return names


def test_visualvm_sees_what_it_sees_in_the_live_vms_dump(jdk, scratch):
    """No collection comes between the two, so an object has the same id in both."""
    with Jvm(jdk, "Exported", [COLLECTORS["G1"], "-Xmn32m", "-Xint"]) as jvm:
        jvm.jcmd.run("GC.heap_dump", "-all", str(scratch / "live.hprof"))
        core = jvm.dump(scratch / "core")
    dump, _ = export(core, scratch)
    live, ours = visualvm_facts(scratch / "live.hprof", scratch / "heap.hprof")

    if not any("<resolved_references>" in statics for *_, statics in live["class"].values()):
        pytest.skip("this old VM's own dump leaves out what constant pools hold")

    # The VM also writes the int[] that pads a humongous array or an open allocation buffer, and
    # JDK 8 hides the Object that marks deleted JNI handles.
    padding, hidden = take_unshared(live, ours), take_unshared(ours, live)
    assert set(padding) <= {"int[]", "jdk.internal.vm.FillerObject"}
    assert hidden == ["java.lang.Object"] * (jdk.major == 8)
    assert ours["class"] == live["class"]
    retained = {}
    for key, (name, size, theirs, values) in live["object"].items():
        our_name, our_size, retained[key], our_values = ours["object"][key]
        assert (our_name, our_size, our_values) == (name, size, values)
        if name.startswith("fixture."):
            assert retained[key] == theirs, name
    # The VM's dump leaves out some of its own roots, which changes who retains a few objects.
    differing = [cells for key, cells in live["object"].items() if cells[2] != retained[key]]
    assert len(differing) < len(retained) / 100, differing
    # It leaves out its compiler and service threads, and the name of a missing source file.
    for key, (trace,) in live["thread"].items():
        assert ours["thread"][key] == [trace.replace("<unresolved string 0x0>", "Unknown Source")]
    assert any("Exported.holdOnStack(Exported.java:" in trace for trace, in ours["thread"].values())
    assert ("fixture.Exported", "main", "([Ljava/lang/String;)V") in {
        (frame[0], frame[1], frame[4]) for trace in dump.traces.values() for frame in trace}


@pytest.mark.only(cases=lambda case: case.formats or traced(case))
def test_every_object_format_and_collector(shop, scratch):
    dump, _ = export(shop.core, scratch)
    counts = dump.counts()
    assert counts["fixture.Order"] == shop.row("fixture.Order").instances
    assert counts["fixture.Twin"] == 8
    assert 321 in [count for name, count in counts.items() if "Shop$$Lambda" in name]
    featured = dump.fields(dump.statics("fixture.Settings")["featured"])
    assert (featured["id"], featured["price"], featured["paid"]) == (-77, 9.75, True)
    assert dump.fields(featured["previous"])["id"] == -76
    orders = dump.objects[dump.statics("fixture.Shop")["orders"]].values
    assert (len(orders), dump.fields(orders[19_999])["previous"]) == (300_000, orders[19_998])


@pytest.mark.parametrize("name", ["21", "25", "27"])
def test_parked_virtual_threads_hold_their_locals(need_jdk, name, scratch):
    with Jvm(need_jdk(name), "VirtualThreads", [COLLECTORS["G1"]], ["collect"]) as jvm:
        core = jvm.dump(scratch / "core")
    dump, _ = export(core, scratch, "--live")
    traces = {root[2]: dump.traces[root[3]] for root in dump.roots if root[0] == THREAD}
    holders = {root[1]: traces[root[2]][root[3]][1] for root in dump.roots if root[0] == JAVA_FRAME}
    locals_ = dump.instances("fixture.VirtualThreads$Local")
    assert len(locals_) == sum(1 + i % 17 for i in range(int(jvm.facts["virtual_threads"])))
    assert {holders.get(each) for each in locals_} == {"parkAt"}


@pytest.mark.parametrize("name", ["21", "25", "27"])
def test_a_mounted_virtual_thread_is_apart_from_its_carrier(need_jdk, name, scratch):
    flags = [COLLECTORS["G1"], "-Xint", "-Djdk.virtualThreadScheduler.parallelism=4"]
    with Jvm(need_jdk(name), "Carried", flags, ["0"]) as jvm:
        core = jvm.dump(scratch / "core")
    dump, _ = export(core, scratch)
    threads = {root[2]: (root[1], dump.traces[root[3]]) for root in dump.roots if root[0] == THREAD}
    strings, holders = set(dump.instances("java.lang.String")), set()
    for tag, held, *place in dump.roots:
        if tag == JAVA_FRAME and held in strings and (
                dump.objects[dump.fields(held)["value"]].values == b"thawed"):
            thread, trace = threads[place[0]]
            holders.add((dump.objects[thread].class_name, trace[place[1]][1]))
    assert holders == {("java.lang.VirtualThread", "descend")}
    assert {dump.objects[thread].class_name for thread, trace in threads.values()
            if any(frame[1] == "runContinuation" for frame in trace)} == {
        "jdk.internal.misc.CarrierThread"}


def test_live_leaves_out_garbage_alone(exported, scratch):
    def longs(dump):
        return {len(dump.objects[each].values) // 8 for each in dump.instances("[J")}

    everything, _ = export(exported, scratch)
    live, _ = export(exported, scratch, "--live")
    assert set(LOOSE_LONGS.values()) - longs(everything) == set()
    assert set(LOOSE_LONGS.values()) - longs(live) == {LOOSE_LONGS["sweep"]}
    assert everything.counts()["fixture.Exported$Garbage"] == 1
    assert live.counts()["fixture.Exported$Garbage"] == 0
    assert all(live.objects[key] == everything.objects[key]
               for key in everything.reachable() & everything.objects.keys())


def test_redact_zeroes_data_and_keeps_structure(exported, scratch):
    plain, _ = export(exported, scratch)
    secret = plain.fields(plain.fields(plain.statics("fixture.Exported")["every"])["secret"])
    assert plain.objects[secret["value"]].values.replace(b"\0", b"") == SECRET
    redacted, _ = export(exported, scratch, "--redact")
    assert redacted.objects.keys() == plain.objects.keys()
    for key, entry in redacted.objects.items():
        assert entry.references == plain.objects[key].references
        assert len(entry.values) == len(plain.objects[key].values)
        assert set(entry.values) <= {0, *entry.references}
    assert all(set(each.statics.values()) <= {0, *each.references}
               for each in redacted.classes.values())
    (facts,) = visualvm_facts(scratch / "heap.hprof")
    every = plain.statics("fixture.Exported")["every"]
    assert int(facts["object"][every][1]) == answer("inspect", exported, hex(every))["bytes"]


@pytest.mark.parametrize("name, options", [("heap", ["--gzip"]), ("heap.hprof.gz", [])])
def test_gzip_has_the_same_bytes_in_blocks(exported, scratch, name, options):
    run("hprof", exported, "-o", scratch / "plain", "--jobs", "1")
    said = answer("hprof", exported, "-o", scratch / name, "--jobs", "5", *options)
    packed = (scratch / name).read_bytes()
    assert said["bytes"] == len(packed)
    assert gzip.decompress(packed) == (scratch / "plain").read_bytes()
    assert packed[3] == 0x10 and packed[10:].startswith(b"HPROF BLOCKSIZE=1048576\0")
    while packed:
        member = zlib.decompressobj(31)
        assert 0 < len(member.decompress(packed)) <= 1 << 20
        packed = member.unused_data


def test_a_lost_object_becomes_null(exported, scratch):
    victim = address(static_value(exported, "fixture.Exported", "every"))
    with corrupted(exported, victim, b"\xa5" * 16):
        dump, said = export(exported, scratch, status=PARTIAL)
    assert dump.statics("fixture.Exported")["every"] == 0
    assert dump.counts()["fixture.Exported$Base"] == 300
    assert any(f"{victim:x}" in each["message"] for each in said["warnings"])


def test_a_class_object_that_became_an_array_shares_no_id(exported, scratch):
    mirror = address(only_class(exported, "fixture.Exported$Base")["mirror"])
    size = answer("inspect", exported, hex(mirror))["bytes"]
    array = address(answer("objects", exported, "byte[]", "--top", 1)["objects"][0]["address"])
    header = elf.read_memory(exported, array + 8, 4) + struct.pack("<I", size - 16)
    with corrupted(exported, mirror + 8, header):
        dump, _ = export(exported, scratch, status=PARTIAL)
    assert mirror in dump.objects and mirror not in dump.classes


@pytest.mark.parametrize("holder, field, status", [("Every", "secret", PARTIAL),
                                                   ("Garbage", "next", 0)])
def test_a_stray_reference_is_damage_unless_in_garbage(exported, scratch, holder, field, status):
    name = f"fixture.Exported${holder}"
    victim = address(answer("objects", exported, name)["objects"][0]["address"])
    slot = victim + field_offset(exported, name, field)
    with corrupted(exported, slot, struct.pack("<I", 0x1238)):
        dump, said = export(exported, scratch, status=status)
    assert dump.fields(victim)[field] == 0
    assert any("1 reference to no object" in each["message"] for each in said["warnings"])


def test_a_core_that_lacks_part_of_an_array(exported, scratch):
    numbers = address(static_value(exported, "fixture.Exported", "numbers"))
    index, heap = next((index, each) for index, each in enumerate(elf.segments(exported))
                       if 0 <= numbers - each.address < each.file_size)
    file_size = 64 + 56 * index + 32
    with elf.overwritten(exported, file_size, struct.pack("<Q", numbers + 4096 - heap.address)):
        dump, said = export(exported, scratch, status=PARTIAL)
    assert dump.objects[numbers].values == struct.pack(">1020i", *range(0, 1020 * 31, 31))
    assert any("first 1,020 of its 300,000" in each["message"] for each in said["warnings"])


def test_a_full_disk_leaves_the_old_file(exported, scratch):
    file = scratch / "heap.hprof"
    file.write_text("old")
    result = subprocess.run(
        [PROGRAM, "hprof", exported, "-o", file], capture_output=True, text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2 << 20, 2 << 20)))
    assert (result.returncode, result.stdout) == (3, "")
    assert f"cannot write {file}: File too large" in result.stderr
    assert [each.read_text() for each in scratch.iterdir()] == ["old"]


def test_an_interrupt_leaves_no_file(exported, scratch):
    """The log of the walk comes once the file is open, and a full pipe stops the program there."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    whole_log = run("hprof", exported, "-o", scratch / "heap.hprof", "-v").stderr.encode()
    (scratch / "heap.hprof").unlink()
    os.write(writer, bytes(65536 - whole_log.index(b"walked")))
    os.set_blocking(writer, True)
    with subprocess.Popen([PROGRAM, "hprof", exported, "-o", scratch / "heap.hprof", "-v"],
                          stderr=writer) as process:
        while not has_open_file_in(process, scratch):
            assert process.poll() is None
        process.send_signal(signal.SIGTERM)
    os.close(reader)
    os.close(writer)
    assert process.returncode == -signal.SIGTERM
    assert list(scratch.iterdir()) == []


def has_open_file_in(process, folder):
    descriptors = f"/proc/{process.pid}/fd"
    try:
        return any(os.readlink(f"{descriptors}/{each}").startswith(str(folder))
                   for each in os.listdir(descriptors))
    except FileNotFoundError:
        return False


def test_where_to_write(exported, scratch):
    assert "-o" in refusal("hprof", exported, status=USAGE)
    assert "it is a core" in refusal("hprof", exported, "-o", exported)
    assert "No such file" in refusal("hprof", exported, "-o", scratch / "absent/heap.hprof")
    assert "writing objects [" in shown_on_terminal("hprof", exported, "-o", scratch / "heap.hprof")
