"""OpenJ9's heap, stacks and dump events, in laid-out cores whose every value is known."""

import struct

import pytest

from analyzer import COMPLETE, PARTIAL, answer, by_name, run, static_value
from corekit.openj9.shop import HUGE_LENGTH
from corekit.synthetic import PID, SP
from hprof_file import HprofFile

CORRUPT = 1
EITHER = (COMPLETE, PARTIAL)


def walked(core, status=COMPLETE):
    return {int(each["address"], 16): each["bytes"]
            for each in answer("objects", core, "*", status=status)["objects"]}


def places(thread):
    return [(each["method"], each["line"]) for each in thread["frames"] if each["kind"] != "native"]


def threads_of(core, *options):
    # The thread that crashed has no native stack.
    return by_name(answer("threads", core, *options, status=EITHER)["threads"])


def last_step(shop, name):
    return answer("paths", shop.core, hex(shop.objects[name]))["paths"][0][-1]["via"]


def test_every_type_of_region_is_walked(built):
    assert walked(built.core) == built.vm.object_sizes
    solidities = answer("segments", built.core)["solidity"]
    assert sum(each["objects"] for each in solidities.values()) == len(built.vm.object_sizes)


def test_roots_and_links(built):
    assert last_step(built, "far") == f"[{HUGE_LENGTH // 2 - 3}]"
    assert last_step(built, "call site") == "<callSites[1]>"
    assert last_step(built, "local") == 'frame of thread "main" in shop.Order.run'
    assert last_step(built, "huge") == "static shop.Settings.huge"
    # A local that will be overwritten refers to it.
    assert answer("paths", built.core, hex(built.objects["garbage"]))["solidity"] == "sweep"
    retained = {int(each["address"], 16): each["retained_bytes"] for each in answer(
        "dominators", built.core, "--class", "[I")["objects"]}
    assert retained[built.objects["huge"]] > 4 * HUGE_LENGTH


def test_hprof(built, scratch):
    run("hprof", built.core, "-o", scratch / "heap.hprof")
    written = HprofFile((scratch / "heap.hprof").read_bytes())
    assert written.objects[built.objects["huge"]].values == struct.pack(f">{HUGE_LENGTH}i",
                                                                        *range(HUGE_LENGTH))
    assert written.objects[built.objects["crowd"]].values[-2:] == (0, built.objects["far"])
    order = written.fields(built.objects["order"])
    assert [order[name] for name in ("id", "paid", "total", "quantity")] == [
        2 ** 40, True, 19.5, -3]


def test_frames_lines_and_locks(built):
    threads = threads_of(built.core, "--locals")
    assert places(threads["main"]) == [("poke", None), ("run", 40_102), ("poke", None), ("run", 2)]
    assert (places(threads["left"]), places(threads["right"])) == ([("run", 302)], [("pay", 102)])
    outermost = threads["main"]["frames"][-1]
    assert [(each["value"], each["guessed"]) for each in outermost["locals"]] == [
        (1 << 40, False), (hex(built.objects["local"]), False),
        (hex(built.objects["garbage"]), True)]
    assert (threads["left"]["daemon"], threads["left"]["state"], threads["left"]["tid"]) == (
        True, "BLOCKED", 7)
    assert [(int(each["object"], 16), each["state"])
            for each in threads["left"]["frames"][0]["monitors"]] == [
        (built.objects["second"], "waiting_to_lock"), (built.objects["first"], "locked")]
    assert [threads[name]["waiting_for"]["owner"] for name in ("left", "right")] == [
        "right", "left"]
    assert answer("summary", built.core, status=EITHER)["deadlocks"] == [["left", "right"]]


def test_virtual_threads(built):
    threads = threads_of(built.core, "--virtual")
    if "carrier" not in built.objects:
        assert threads.keys() == {"main", "left", "right"}
        return
    assert [places(threads[name]) for name in ("parked", "mounted", "carrier")] == [
        [("run", 302)], [("run", 40_102)], [("run", 102)]]
    assert (threads["parked"]["state"], threads["mounted"]["carrier"]) == ("WAITING", 4)
    assert last_step(built, "in chunk") == "<stack>"


def test_a_walk_stops_at_compiled_frames_and_still_finds_their_roots(fresh):
    fresh.main_stack.call_native(fresh.poke, flags=fresh.vm.constant(
        "J9Consts", "J9_SSF_JIT_NATIVE_TRANSITION_FRAME"))
    fresh.vm.set("J9VMThread", fresh.threads[0], **fresh.main_stack.registers)
    core = fresh.write()
    main = threads_of(core)["main"]
    assert places(main) == [("poke", None)] and "JIT" in main["broken_because"]
    found = answer("paths", core, hex(fresh.objects["local"]), status=PARTIAL)
    assert found["solidity"] == "hard"
    assert "compiled_frames" in {each["kind"] for each in found["warnings"]}


def test_inside_a_scavenge(fresh):
    copy = fresh.copy_halfway(fresh.objects["moved"])
    core = fresh.write()
    assert answer("heap", core)["gc"] == {"kind": "young", "phase": "evacuate"}
    assert walked(core) == fresh.vm.object_sizes
    assert static_value(core, "shop.Settings", "moved") == hex(copy)
    assert answer("paths", core, hex(copy))["solidity"] == "hard"
    assert answer("verify", core, "--check", "objects,references,classes")["verdict"] == "clean"


def test_garbage_may_refer_to_anything(built):
    assert answer("verify", built.core, "--check",
                  "objects,references,classes,threads,handles")["verdict"] == "clean"


@pytest.mark.parametrize("victim, offset, data, kind", [
    ("order", 0, b"AAAA", "bad_class_pointer"),
    ("order", 24, b"\x08\0\0\0", "reference_outside_heap"),
    ("sizes", 4, b"\xff\xff\xff\x07", "bad_array_length"),
    ("limit", 0, b"\x01\0\0\0\0\0\0\0\x03", "bad_class_pointer")])
def test_a_wound_is_found_and_costs_one_object(fresh, victim, offset, data, kind):
    fresh.vm.write(fresh.objects[victim] + offset, data)
    core = fresh.write()
    (finding,) = (each for each in answer("verify", core, status=CORRUPT)["findings"]
                  if each["severity"] == "corrupt")
    assert (finding["kind"], finding["object"]) == (kind, hex(fresh.objects[victim]))
    assert fresh.vm.object_sizes.keys() - walked(core, EITHER).keys() <= {fresh.objects[victim]}


def forked_for(shop, event, **data):
    """Makes the core that of a child, with the event on its stack."""
    vm = shop.vm
    vm.set("J9RAS", vm.ras, pid=PID - 1, tid=7)
    stack = vm.add_area(SP)
    pointer = stack.allocate(64)
    context = vm.new("J9RASdumpContext", stack, javaVM=vm.address, onThread=shop.threads[1],
                     eventFlags=vm.constant("J9RASdumpAgent", f"J9RAS_DUMP_ON_{event}"),
                     eventData=vm.new("J9RASdumpEventData", **data))
    vm.write(pointer, struct.pack("<Q", context))
    return answer("summary", shop.write(), status=EITHER)


def test_a_request_is_a_snapshot_of_the_parent(fresh):
    summary = forked_for(fresh, "USER_SIGNAL")
    assert (summary["crash"], summary["process"]["pid"]) == (None, PID - 1)
    assert summary["signature"].startswith("snapshot|deadlock at shop.Order.pay")


def test_out_of_memory(fresh):
    error = fresh.vm.native.add(struct.pack("<Q", fresh.objects["error"]))
    assert forked_for(fresh, "EXCEPTION_SYSTHROW", exceptionRef=error)["signature"] == (
        "out_of_memory|Java heap space|shop.Order.run")


def test_a_fault_is_read_from_the_vms_text(fresh):
    vm = fresh.vm
    vm.set("J9RAS", vm.ras, crashInfo=vm.new("J9RASCrashInfo", gpInfo=vm.c_string(
        "J9Generic_Signal_Number=00000028 Signal_Number=00000007 Signal_Code=00000002\n"
        "InaccessibleAddress=00007F00000000A0\nR8=0000000000000011 RIP=00007F7000001010\n")))
    crash = forked_for(fresh, "GP_FAULT")["crash"]
    assert (crash["signal"], crash["fault_address"], crash["thread"]) == (
        "SIGBUS", "0x7f00000000a0", "left")
    assert [int(crash["registers"][name], 16) for name in ("r8", "rip")] == [0x11, 0x7F7000001010]
