"""Cores of a real OpenJ9, against the heap dump and javacore that it writes at the same event.

VMCORE_OPENJ9 names the VM's launcher, such as Semeru's bin/java.
"""

import contextlib
import random
import re
import struct
import time
from collections import Counter

import pytest

from analyzer import (COMPLETE, NO_ANSWER, PARTIAL, USAGE, answer, by_name, run, static_value,
                      text)
from corekit import elf
from corekit.jdks import require_jdk
from corekit.native import compiled_library
from corekit.openj9.live import LAUNCHER, OpenJ9
from corekit.openj9.own_dumps import read_heap_dump, read_javacore
from hprof_file import HprofFile
from resting import check_locks
from scripting import import_vmcore, needs_module

pytestmark = pytest.mark.skipif(not LAUNCHER, reason="VMCORE_OPENJ9 names no launcher of OpenJ9")

CORRUPT = 1
LINKS = 50_000
POLICIES = ["gencon", "optthruput", "optavgpause", "balanced", "metronome"]
WIDTHS = {"compressed": "-Xcompressedrefs", "full": "-Xnocompressedrefs"}


def start(program, *args, flags=(), **options):
    return OpenJ9(require_jdk("8"), program, flags, list(map(str, args)), **options)


def library(name):
    return compiled_library(require_jdk("8"), name)


def take_assorted(folder, flags, **options):
    with start("Assorted", LINKS, flags=flags, **options) as vm:
        vm.rest()
        # A signal's thread would make objects between one dump and the next.
        vm.tell("throw")
        vm.core = vm.collect_dumps(folder / "core")
    return vm


@pytest.fixture(scope="module", params=[(policy, width) for policy in POLICIES for width in WIDTHS],
                ids="-".join)
def assorted(request, tmp_path_factory):
    policy, width = request.param
    vm = take_assorted(tmp_path_factory.mktemp("assorted"), [f"-Xgcpolicy:{policy}", WIDTHS[width]])
    yield vm
    vm.core.unlink()


def assorted_static(core, name):
    return static_value(core, "fixture.Assorted", name)


@needs_module
def test_every_object_is_that_of_the_vms_heap_dump(assorted):
    expected = read_heap_dump(assorted.core)
    dump = import_vmcore().open(assorted.core)
    found = {each.address: each for each in dump.heap.objects("*")}
    assert found.keys() == expected.keys()
    plain = {key: each for key, each in expected.items() if not each.is_class}
    assert {key: found[key].klass.name for key in plain} == {
        key: each.class_name for key, each in plain.items()}
    # The VM leaves out the leaves of an array in arraylets.
    for key, each in plain.items():
        assert found[key].bytes == each.bytes or (
            found[key].klass.name.startswith("[") and (found[key].bytes - each.bytes) % 65536 == 0)
    squares = dump.find_class("fixture.Assorted").statics["squares"]
    assert bytes(squares) == struct.pack("<200003q", *(each * each for each in range(200_003)))
    assert squares.bytes >= 8 * 200_003


def test_hprof_has_the_references_of_the_vms_heap_dump(assorted, scratch):
    expected = read_heap_dump(assorted.core)
    run("hprof", assorted.core, "-o", scratch / "heap.hprof")
    written = HprofFile((scratch / "heap.hprof").read_bytes())
    compared = [key for key, each in expected.items()
                if not each.is_class
                and each.class_name.startswith(("fixture.", "[L", "java.util."))
                and key in written.objects]
    assert len(compared) > LINKS
    reachable = written.reachable()
    for key in reachable.intersection(compared):
        assert set(written.objects[key].references[1:]) - {0} == set(expected[key].references)
    statics = written.statics("fixture.Assorted")
    assert written.fields(statics["head"])["tag"] == 7
    assert written.objects[statics["squares"]].values[-8:] == struct.pack(">q", 200_002 ** 2)
    assert sum(map(bool, written.objects[statics["elements"]].values)) == 301


def test_what_is_reachable_is_known_by_construction(assorted):
    core = assorted.core

    def counts(solidity):
        return {row["name"].removeprefix("fixture.Assorted$"): row["instances"]
                for row in answer("histogram", core, "--solidity", solidity)["classes"]
                if row["name"].startswith(("fixture.Assorted$", "fixture.Twin"))
                and "Lambda" not in row["name"]}

    assert counts("hard") == {"Link": LINKS, "Element": 301, "Finalized": 1, "fixture.Twin": 1}
    assert counts("soft") == {"Soft": 1, "Weak": 1}
    head = assorted_static(core, "head")
    (top,) = answer("dominators", core, "--class", "fixture.Assorted$Link", "--top", 1)["objects"]
    (links,) = (row for row in answer("histogram", core)["classes"]
                if row["name"] == "fixture.Assorted$Link")
    assert (top["address"], top["retained_bytes"]) == (head, links["bytes"])
    last = answer("objects", core, "fixture.Assorted$Element")["objects"]
    routes = {answer("paths", core, each["address"])["paths"][0][-1]["via"] for each in last[::100]}
    assert all(re.fullmatch(r"\[(0|\d+000)\]", each) for each in routes) and len(routes) == 4
    assert "Assorted.kept" in answer("leaks", core)["suspects"][0]["description"]


def test_the_heap_is_sound_and_adds_up(assorted):
    core = assorted.core
    assert answer("verify", core)["verdict"] == "clean"
    total = answer("histogram", core)["total"]
    segments = answer("segments", core)
    assert sum(each["objects"] for each in segments["solidity"].values()) == total["instances"]
    used = segments["capacity_bytes"] - segments["solidity"]["free"]["bytes"]
    # An array's last leaf is only partly used.
    assert 0.7 * total["bytes"] < used <= total["bytes"]
    assert 0.9 * total["bytes"] < answer("heap", core)["used_bytes"] < 1.5 * total["bytes"]
    (found,) = answer("find", core, "\u03a9the end")["strings"]
    assert found["address"] == assorted_static(core, "text")


def test_a_request_is_a_snapshot_of_the_jvm(assorted):
    summary = answer("summary", assorted.core)
    assert (summary["crash"], summary["signature"]) == (None, "snapshot")
    assert summary["process"]["pid"] == assorted.pid


def test_the_other_commands(scratch):
    vm = take_assorted(scratch, [])
    core = vm.core
    (group,) = (each for each in answer("exceptions", core)["exceptions"]
                if each["message"] == "kept")
    assert [(each["method"], each["line"]) for each in group["frames"]] == [
        ("main", int(vm.facts["thrown_line"]))]
    assert group["cause"]["message"] == "its cause"
    assert "Assorted$Link" in text("whatis", core, assorted_static(core, "head"))
    assert "the J9Class of fixture.Assorted" in text(
        "whatis", core, answer("classes", core, "fixture.Assorted")["classes"][0]["address"])
    assert by_name(answer("native", core, status=(COMPLETE, PARTIAL))["areas"])[
        "java_heap"]["bytes"] > 10 << 20
    assert "IsolatedLoader" in text("loaders", core)
    assert "Assorted.kept" in run("report", core, "-o", "-", status=(COMPLETE, PARTIAL)).stdout
    assert answer("triage", core)["buckets"][0]["signature"] == "snapshot"


def test_whatever_survives_a_compaction_has_a_root(scratch):
    core = take_assorted(scratch, ["-Xgcpolicy:optthruput"],
                         request="exclusive+compact+prepwalk").core
    assert answer("histogram", core, "--solidity", "sweep")["classes"] == []


def java_frames(thread):
    def place(frame):
        if frame["kind"] == "native_method":
            return "Native Method"
        return f"{frame['file']}:{frame['line']}" if frame["line"] else None

    return [(f"{each['class']}.{each['method']}", place(each)) for each in thread["frames"]
            if each["kind"] != "native" and "$$Lambda" not in each["class"]]


def dumped_frames(thread):
    frames = [re.fullmatch(r"(.*?)\((.*)\)", each).groups() for each in thread.frames]
    return [frame for frame in frames if "$$Lambda" not in frame[0]]


@pytest.mark.parametrize("width", WIDTHS)
def test_threads_are_those_of_the_javacore(scratch, width):
    with start("Resting", library("callback"), flags=[WIDTHS[width]]) as vm:
        core = vm.request_dumps(scratch / "core")
    document = answer("threads", core, "--locals")
    found = {each["id"]: each for each in document["threads"]}
    expected = [each for each in read_javacore(core)
                if any(frame.startswith("fixture.") for frame in each.frames)]
    assert len(expected) == 25
    states = {"R": {"RUNNABLE"}, "B": {"BLOCKED"}, "CW": {"WAITING", "TIMED_WAITING", "BLOCKED"},
              "P": {"WAITING", "TIMED_WAITING"}}
    for thread in expected:
        ours = found[thread.id]
        assert (ours["tid"], ours["daemon"]) == (thread.tid, thread.daemon)
        assert ours["state"] in states[thread.state]
        assert java_frames(ours) == dumped_frames(thread)
        held = [(index, int(lock["object"], 16)) for index, frame in enumerate(ours["frames"])
                for lock in frame["monitors"] if lock["state"] == "locked"]
        # The javacore lists no locks of a thread that wait() has woken.
        assert sorted(held) == sorted(thread.locks) or thread.name == "woken"
        assert int((ours["waiting_for"] or {"object": "0"})["object"], 16) == thread.awaited
    check_locks(document)
    (listen,) = (each for each in by_name(document["threads"])["timed-waiter"]["frames"]
                 if each["method"] == "listen")
    assert listen["locals"][0]["value"] == 1 << 40
    assert listen["locals"][1]["class"] == "fixture.Resting$Bell"
    assert answer("verify", core)["verdict"] == "clean"


def test_deadlocks_through_every_kind_of_wait(scratch):
    with start("Hangs", library("stuck"), "initializers", "upgrade", "readers", "join",
               "futures") as vm:
        core = vm.request_dumps(scratch / "core")
    summary = answer("summary", core)
    assert sorted(map(sorted, summary["deadlocks"])) == [
        ["async-getter", "async-runner"], ["getter", "runner"], ["init-a", "init-b"],
        ["joined", "joiner"], ["reader", "writer"], ["upgrader"]]
    assert summary["signature"].startswith("snapshot|deadlock at ")
    assert summary["process"]["pid"] == vm.pid


def test_hangs_that_are_no_cycle(scratch):
    with start("Hangs", library("stuck"), "deadOwner", "starvation", "convoy", "shortages") as vm:
        core = vm.request_dumps(scratch / "core")
    assert [(each["kind"], len(each["threads"]), each["holder"])
            for each in answer("summary", core)["diagnoses"]] == [
        ("dead_owner", 3, "forgetful"), ("pool_starvation", 2, None), ("contention", 12, "holder"),
        ("contention", 12, None), ("contention", 12, None)]


def test_a_fault_with_and_without_the_libraries(scratch):
    with start("Assorted", 10) as vm:
        vm.tell("crash")
        core = vm.collect_dumps(scratch / "core")
    summary = answer("summary", core)
    crash = summary["crash"]
    assert (crash["signal"], crash["fault_address"], crash["thread"]) == (
        "SIGSEGV", "0x28", "main")
    assert (summary["process"]["pid"], summary["process"]["name"]) == (vm.pid, "java")
    assert summary["signature"] == "signal|SIGSEGV|fixture.Stage.lambda$serve"
    main = by_name(answer("threads", core)["threads"])["main"]
    expected = next(each for each in read_javacore(core) if each.name == "main")
    assert java_frames(main) == dumped_frames(expected)
    native = [each["symbol"] for each in main["frames"] if each["kind"] == "native"]
    assert native[-1] == "c_cInterpreter"

    (port,) = (each for each in answer("info", core)["modules"] if "libj9prt" in each["path"])
    with elf.left_out(core, int(port["start"], 16), int(port["end"], 16)):
        bare = answer("summary", core, "--sysroot", scratch, status=(COMPLETE, PARTIAL))
    assert bare["signature"] == summary["signature"]
    assert bare["crash"]["registers"] == crash["registers"]


@pytest.mark.parametrize("policy", POLICIES)
def test_out_of_memory(scratch, policy):
    with start("Assorted", 10, flags=[f"-Xgcpolicy:{policy}", "-Xdisableexcessivegc"],
               request="exclusive+compact+prepwalk") as vm:
        vm.tell("leak")
        core = vm.collect_dumps(scratch / "core")
    summary = answer("summary", core)
    assert summary["signature"] == "out_of_memory|Java heap space|fixture.Assorted.leak"
    assert "Assorted.kept" in summary["suspect"]["description"]
    assert answer("verify", core)["verdict"] == "clean"


@pytest.mark.parametrize("width", WIDTHS)
def test_inside_a_scavenge(scratch, width):
    links, chance = 300_000, random.Random(1)
    for _ in range(40):
        with start("Assorted", links, flags=["-Xrs", "-Xmx256m", "-Xmn64m", "-Xgcthreads2",
                                             WIDTHS[width]]) as vm:
            vm.tell("churn")
            time.sleep(0.3 + chance.random() / 4)
            core = vm.dump_in_collection(scratch / "core")
        heap = answer("heap", core, status=(COMPLETE, PARTIAL))
        if heap["gc"] == {"kind": "young", "phase": "evacuate"}:
            break
    else:
        pytest.fail("no core was taken in a scavenge")
    found = answer("histogram", core, "--solidity", "hard")
    assert links <= by_name(found["classes"])["fixture.Assorted$Link"]["instances"] <= links + 2
    assert answer("verify", core)["verdict"] == "clean"


def test_verify_finds_each_wound_where_it_is(assorted, request):
    core, chance = assorted.core, random.Random(request.config.getoption("corruption_seed"))
    objects = read_heap_dump(core)
    links = [key for key, each in objects.items() if each.class_name == "fixture.Assorted$Link"
             and each.references]
    offset = by_name(answer("class", core, "fixture.Assorted$Link")["classes"][0]["fields"])[
        "next"]["offset"]
    arrays = [key for key, each in objects.items() if each.class_name == "[B"
              and 16_000 < each.bytes < 17_000]
    length_offset = 4 if offset == 8 and objects[links[0]].bytes == 16 else 8
    for _ in range(request.config.getoption("single_corruptions") // 25):
        for victim, at, data in ((chance.choice(links), 0, b"AAAA"),
                                 (chance.choice(links), 0, bytes(4)),
                                 (chance.choice(links), offset, b"\x18\0\0\0"),
                                 (chance.choice(arrays), length_offset, b"\xff\xff\xff\x7f")):
            with elf.overwritten(core, elf.file_offset(core, victim + at), data):
                result = answer("verify", core, status=CORRUPT)
                histogram = answer("histogram", core, status=(COMPLETE, PARTIAL))
            assert int(result["findings"][0]["object"], 16) == victim, result["findings"][:3]
            assert len(objects) - 3 <= histogram["total"]["instances"] <= len(objects)


def place_near(core, address, chance):
    """A word of a structure, or of one that it leads to."""
    loaded = [each for each in elf.segments(core) if each.address and each.file_size]
    for _ in range(chance.randrange(4)):
        targets = [word for (word,) in struct.iter_unpack("<Q", elf.read_memory(core, address, 512))
                   if any(0 <= word - each.address < each.file_size - 512 for each in loaded)]
        address = chance.choice(targets or [address])
    return address + 4 * chance.randrange(100)


def test_no_command_crashes_on_random_damage(assorted, scratch, request):
    core, chance = assorted.core, random.Random(request.config.getoption("corruption_seed"))
    starts = [int(each["address"], 16) for each in answer("classes", core)["classes"]]
    starts += [int(each, 16) for each in re.findall(r"tid=(\w+)", text("threads", core))] * 30
    commands = [["summary"], ["verify"], ["leaks"], ["threads", "--locals"], ["segments"],
                ["exceptions"], ["hprof", "-o", scratch / "out"], ["heap"]]
    outcomes = Counter()
    for turn in range(request.config.getoption("random_corruptions") // 12):
        with contextlib.ExitStack() as wounds:
            for place in (place_near(core, chance.choice(starts), chance) for _ in range(30)):
                junk = chance.choice([0, 2 ** 32 - 1, chance.getrandbits(32), place % 2 ** 32])
                wounds.enter_context(
                    elf.overwritten(core, elf.file_offset(core, place), struct.pack("<I", junk)))
            command, *options = commands[turn % len(commands)]
            outcomes[run(command, core, *options,
                         status=(COMPLETE, CORRUPT, USAGE, NO_ANSWER, PARTIAL)).returncode] += 1
    assert outcomes[COMPLETE] + outcomes[PARTIAL] + outcomes[CORRUPT] > 0
