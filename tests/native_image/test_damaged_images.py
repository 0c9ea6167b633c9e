"""Damage to a native image's heap is located, and none to its tables crashes or hangs a command."""

import contextlib
import random
import re

import pytest

from analyzer import PARTIAL, answer, run
from corekit import elf
from image_facts import STRING_NODE, heap_base, report_of, rows

CORRUPT = 1
MOST_MEMORY_KB = 2 << 20


def addresses(core, sql):
    return [int(each, 16) for (each,) in rows(core, sql)]


@pytest.mark.parametrize("victim, offset, data, kind", [
    (STRING_NODE, 0, b"\x41" * 8, "bad_class_pointer"),
    (STRING_NODE, 0, bytes(8), "bad_class_pointer"),
    (STRING_NODE, 24, (0x1230).to_bytes(8, "little"), "reference_outside_heap"),
    ("byte[]", 12, b"\xff\xff\xff\x7f", "bad_array_length"),
    ("byte[]", 12, (1004).to_bytes(4, "little"), "bad_array_length")])
def test_verify_names_the_victim_and_the_rest_is_counted(reported, victim, offset, data, kind):
    condition = "WHERE text_of(address) = 'planted-00777'" if victim == "byte[]" else ""
    found = addresses(reported, f'SELECT address FROM "{victim}" {condition}')
    damaged = found[len(found) // 2]
    whole = answer("histogram", reported)["total"]["instances"]
    with elf.overwritten(reported, elf.file_offset(reported, damaged + offset), data):
        defect = answer("verify", reported, status=CORRUPT)["findings"][0]
        counted = answer("histogram", reported, status=(0, PARTIAL))["total"]["instances"]
    assert defect["kind"] == kind and 0 <= int(defect["address"], 16) - damaged <= offset
    assert whole - 1 <= counted <= whole


def test_a_cut_core_is_never_complete_or_corrupt(reported, scratch):
    for share in (0.1, 0.6, 0.95):
        cut = elf.cut_copy(reported, scratch / "cut", int(reported.stat().st_size * share))
        for command in ("summary", "threads", "histogram", "verify"):
            run(command, cut, status=(3, PARTIAL))
        cut.unlink()


def test_a_stray_flag_in_the_header_of_one_of_the_vms_objects(reported):
    own = r"\.(ImageCodeInfo|Space|HeapAllocation|VMThreadLocalInfo)$"
    sql = f"SELECT min(address) FROM objects WHERE class REGEXP '{own}' GROUP BY class"
    for first in addresses(reported, sql):
        offset = elf.file_offset(reported, first)
        with elf.overwritten(reported, offset, bytes([elf.read_at(reported, offset, 1)[0] | 4])):
            run("summary", reported, status=(0, PARTIAL))
            run("verify", reported, status=(CORRUPT, 3, PARTIAL))


def test_a_running_thread_without_registers_is_not_complete(reported):
    """The thread that reports is running. Its record gets a stack on which no thread is."""
    found = re.search(r"(0x\w+) STATUS_IN_JAVA.*stack\(0x\w+, ?(0x\w+)", report_of(reported))
    offset = elf.file_offset(reported, int(found[1], 16))
    offset += elf.read_at(reported, offset, 512).index(int(found[2], 16).to_bytes(8, "little"))
    with elf.overwritten(reported, offset, (4096).to_bytes(8, "little")):
        warnings = answer("threads", reported, status=PARTIAL)["warnings"]
    assert "broken_stack" in [each["kind"] for each in warnings]


def test_no_command_crashes_hangs_or_runs_away(reported, pytestconfig):
    core = reported
    chance = random.Random(pytestconfig.getoption("corruption_seed"))
    own = "SELECT address FROM objects WHERE class REGEXP '{}'"
    records = [int(each, 16) for each in re.findall(r"(0x\w+) STATUS_", report_of(core))]
    hubs = r"^(java\.lang\.(String|Class|Thread|Object|Integer)|\[B|.*Node)$"
    places = [
        (addresses(core, f"SELECT address FROM classes WHERE name REGEXP '{hubs}'"), 200),
        (addresses(core, own.format(r"\.(Space|HeapAllocation|ImageCodeInfo|JavaMonitor)$")), 96),
        (addresses(core, own.format(r"\.(VMThreadLocalInfo|Thread|Thread\$FieldHolder)$")), 180),
        (records, 320),
        ([int(each, 16) for each in re.findall(r"(?:SP|Anchor) (0x\w+)", report_of(core))], 64),
        ([int(each["start"], 16) & ~0xFFF for each in answer("heap", core)["regions"]], 48)]
    loads = [each for each in elf.segments(core) if each.address]

    def corruption():
        starts, reach = chance.choice(places)
        place = chance.choice(starts) + chance.randrange(0, reach, 4)
        if not any(0 <= place - each.address <= each.file_size - 8 for each in loads):
            return corruption()
        offset = elf.file_offset(core, place)
        old = int.from_bytes(elf.read_at(core, offset, 8), "little")
        word = chance.choice([0, 2**64 - 1, 2**31 - 1, chance.getrandbits(64), old + 8, place,
                              old ^ 1 << chance.randrange(40), place - heap_base(core)])
        return offset, (word % 2**64).to_bytes(8, "little")[:chance.choice([4, 8, 8])]

    lines = [["summary"], ["info"], ["verify"], ["threads", "--locals", "--mixed"], ["leaks"],
             ["class", STRING_NODE], ["hprof", "-o", core.with_name("corrupted.hprof")]]
    noticed = 0
    for _ in range(max(pytestconfig.getoption("random_corruptions") // 25, 1)):
        with contextlib.ExitStack() as damage:
            for offset, data in [corruption() for _ in range(8)]:
                damage.enter_context(elf.overwritten(core, offset, data))
            results = [run(command, core, *rest, status=(0, 1, 2, 3, 4),
                           most_kilobytes=MOST_MEMORY_KB) for command, *rest in lines]
        noticed += any(each.returncode for each in results)
    assert noticed
