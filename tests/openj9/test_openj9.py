"""OpenJ9's structure table and classes, in laid-out cores."""

import json
import random
import re
import struct
import warnings

import pytest

from analyzer import (COMPLETE, NO_ANSWER, PARTIAL, USAGE, answer, by_name, only_class, refusal,
                      run, text)
from corekit import ddr, elf
from corekit.openj9 import builds
from corekit.openj9.shop import HUGE_LENGTH, LAMBDA, OPTIONS, PROPERTIES, SERVICE_LEVEL, Shop
from corekit.openj9.vm import Vm
from scripting import import_vmcore, needs_module

CAVEAT = "on real cores of Java 8 only"


def class_names(core, status=COMPLETE):
    return {each["name"] for each in answer("classes", core, status=status)["classes"]}


def complaints(document):
    return " ".join(each["message"] for each in document["warnings"] if each["severity"] != "note")


def test_the_file_is_read_whole(blob, table):
    found = answer("structs", blob)
    assert found["warnings"] == []
    assert (len(found["types"]), sum(len(each["fields"]) for each in found["types"]),
            len(found["constants"])) == (2384, 13902, 7930)
    assert {each["name"]: (each["size"], each["parent"],
                           {field["name"]: (field["type"], field["offset"])
                            for field in each["fields"]}) for each in found["types"]} == {
        name: (each.size, each.parent, each.fields) for name, each in table.items()}
    assert found["constants"] == {f"{name}::{constant}": value for name, each in table.items()
                                  for constant, value in each.constants.items()}


def test_questions_to_the_file(blob):
    assert answer("field", blob, "J9RAS::vm", "--as", "offset")["offset"] == 88
    assert text("structs", blob, "J9RAS").startswith("J9RAS, 912 bytes\n")
    assert "J9RAS::vm?" in refusal("field", blob, "J9RAS::vn", status=USAGE)
    assert "instance field" in refusal("field", blob, "J9RAS::vm", "--as", "value", status=USAGE)
    assert "needs a core" in refusal("structs", blob, "J9RAS", "--at", "0x10", status=USAGE)
    assert "`structs` and `field` read it" in refusal("classes", blob)


def test_a_big_endian_file(table, scratch):
    (scratch / "aix.dat").write_bytes(ddr.serialize({"J9RAS": table["J9RAS"]}, ">"))
    assert answer("field", scratch / "aix.dat", "J9RAS::vm")["offset"] == 88
    assert answer("structs", scratch / "aix.dat")["constants"]["J9RAS::J9RASVersion"] == 0x50000


def test_a_cut_file(blob, scratch):
    (scratch / "cut.dat").write_bytes(blob.read_bytes()[:-1])
    assert "cut short, at 819,289 of 819,290 bytes" in refusal("structs", scratch / "cut.dat")


def test_info(built):
    info = answer("info", built.core)
    assert info["vm"] == {
        "name": "Eclipse OpenJ9 VM", "version": "openj9-0.26.0-m1", "collector": "gencon",
        "major": built.vm.table["J9BuildFlags"].constants.get("JAVA_SPEC_VERSION", 8),
        "build": SERVICE_LEVEL}
    assert (info["jvm_args"], info["java_command"]) == (OPTIONS[:2], "shop.Main --fast")
    assert info["properties"] == PROPERTIES
    assert [CAVEAT in each["message"] for each in info["warnings"]] == [True] * (
        info["vm"]["major"] != 8)


def test_structs_at(built):
    def values(name, address):
        (found,) = answer("structs", built.core, name, "--at", hex(address))["types"]
        return {field["name"]: field["value"] for field in found["fields"]}

    ras, order = values("J9RAS", built.vm.ras), built.named["shop.Order"]
    assert (ras["vm"], ras["version"], ras["eyecatcher"]) == (built.vm.address, 0x50000, None)
    assert values("J9Class", order.address)["romClass"] == hex(order.rom)
    rom = values("J9ROMClass", order.rom)
    assert (rom["romFieldCount"], rom["superclassName"]) == (5, "0x0")
    assert elf.read_memory(built.core, int(rom["className"], 16), 12) == b"\x0a\0shop/Order"
    assert values("J9Object", built.objects["limit"]) == {
        "clazz": built.named["java.lang.Integer"].address | 0xA8}


def test_classes(built):
    listed = answer("classes", built.core)["classes"]
    assert sorted((each["name"], int(each["address"], 16)) for each in listed) == sorted(
        [(name, each.address) for name, each in built.named.items()]
        + [("shop.Plugin", built.twin.address)])
    found = by_name(listed)
    assert [found[name]["super"] for name in ("shop.Order", "[I", "java.lang.Object")] == [
        "shop.Entity", "java.lang.Object", None]
    assert (found["shop.Order"]["loader"], found["[I"]["loader"]) == (hex(built.objects["loader"]),
                                                                      None)
    assert [name for name, each in found.items() if each["hidden"]] == [LAMBDA]
    assert {each["loader"] for each in answer("class", built.core, "shop.Plugin")["classes"]} == {
        hex(built.objects["loader"]), hex(built.objects["other loader"])}


@pytest.mark.parametrize("name", ["shop.Entity", "shop.Order", "shop.Refund", "shop.Cell",
                                  "java.lang.Class", "java.lang.ref.Reference"])
def test_instance_fields(built, name):
    found, expected = only_class(built.core, name), built.named[name]
    assert [(each["name"], each["offset"]) for each in found["fields"]] == [
        (each.name, each.offset) for each in expected.fields]
    assert (found["instance_bytes"], found["mirror"]) == (expected.size, hex(built.mirrors[name]))


def test_statics(built):
    found = by_name(only_class(built.core, "shop.Settings")["statics"])
    assert {name: each["value"] for name, each in found.items()} == {
        "started": -2 ** 50, "retries": -7, "nothing": None, "ratio": 0.25, "on": True, "small": -1,
        "letter": "\u20ac", "port": -300, "scale": 1.5} | {
        name: hex(built.objects[name])
        for name in ("name", "motto", "blank", "limit", "order", "sizes", "tags", "huge", "moved")}
    assert [found[name]["text"] for name in ("name", "motto", "blank", "moved")] == [
        "caf\u00e9 au lait", "\u65e5\u672c", "", "moved"]
    assert [found[name]["class"] for name in ("order", "huge", "tags")] == [
        "shop.Order", "[I", "[Ljava.lang.String;"]


def expected_slots(shop):
    settings, objects = shop.named["shop.Settings"], shop.objects
    return [
        *(("statics", name, settings.static_slots[name], objects[name])
          for name in ("name", "motto", "blank", "limit", "order", "sizes", "tags", "huge",
                       "moved")),
        *(("constant_pool", f"#{index} {kind}", shop.pool[index], objects[name])
          for index, kind, name in ((2, "string", "literal"), (5, "method_type", "order"),
                                    (7, "method_handle", "limit"),
                                    (8, "annotation_utf8", "motto"), (9, "dynamic", "name"))),
        ("slots", "classObject", shop.vm.place("J9Class", settings.address, "classObject"),
         shop.mirrors["shop.Settings"]),
        ("slots", "callSites[1]", shop.call_sites + 8, objects["call site"])]


def test_slots_follow_the_class_iterator(built):
    assert [(each["state"], each["name"], int(each["address"], 16), int(each["referent"], 16))
            for each in only_class(built.core, "shop.Settings")["slots"]] == expected_slots(built)
    assert [each["state"] for each in only_class(built.core, "int[][]")["slots"]] == ["slots"]


def test_what_the_vm_writes_over_a_size_or_a_mirror_is_no_damage(built):
    assert only_class(built.core, "shop.Priced")["instance_bytes"] == built.vm.reference_bytes
    replaced, unloaded = (only_class(built.core, name)
                          for name in ("shop.Replaced", "shop.Unloaded"))
    assert replaced["instance_bytes"] is None
    assert [each["state"] for each in replaced["slots"]] == ["slots"]
    assert [unloaded["mirror"], *(each["referent"] for each in unloaded["slots"])] == [None, None]
    part = answer("class", built.core, "shop.ReplacedPart", status=PARTIAL)
    assert "has lost its size" in complaints(part)


@needs_module
def test_a_scripted_walk(built):
    vmcore = import_vmcore()
    with warnings.catch_warnings(action="ignore", category=vmcore.UntestedWarning):
        dump = vmcore.open(built.core)
    settings = dump.find_class("shop.Settings")
    assert [(slot.state, slot.name, slot.address, slot.referent.address)
            for slot in settings.slots()] == expected_slots(built)
    assert sum(1 for each in dump.classes for _ in each.slots()) == len(built.named) + 16
    order = settings.statics["order"]
    assert [order[name] for name in ("id", "paid", "total", "quantity", "next")] == [
        2 ** 40, True, 19.5, -3, None]
    assert (str(order["note"]), order.bytes) == ("rush", built.named["shop.Order"].size)
    assert [each.name for each in order.klass.interfaces] == ["shop.Priced"]
    assert dump.find_class("shop.Priced").interfaces == []
    assert list(settings.statics["sizes"]) == [1, -2, 3]
    assert [each and str(each) for each in settings.statics["tags"]] == ["caf\u00e9 au lait", None]
    assert list(settings.statics["huge"]) == list(range(HUGE_LENGTH))
    name = dump.struct("J9Class", settings.address).follow("romClass").follow("className")
    assert (name.type, name.length) == ("J9UTF8", len("shop/Settings"))


@needs_module
def test_the_script_command_warns(fresh):
    result = run("script", fresh.write(), "-", input=b"print(dump.find_class('[I').name)")
    assert result.stdout == "[I\n"
    assert CAVEAT in result.stderr


@pytest.mark.parametrize("command", ["events", "jfr", "jinfo", "jmap", "jsnap"])
def test_hotspots_own_commands_refuse_by_name(fresh, command):
    assert refusal(command, fresh.write()).startswith(
        f"`{command}` is not supported for Eclipse OpenJ9 VM")


def test_the_shell(fresh):
    result = run("shell", fresh.write(), "--json", input=b"events\nfield J9RAS::vm\n",
                 status=NO_ANSWER)
    refused, field = map(json.loads, result.stdout.splitlines())
    assert (refused["error"]["kind"], field["offset"]) == ("unsupported_vm", 88)


def test_the_anchor_is_found_without_the_list_of_libraries(fresh):
    assert "shop.Order" in class_names(fresh.write([]))


def test_only_the_vms_library_earns_a_search_of_everything(blob, table, scratch):
    vm = Shop(Vm(table, blob.read_bytes(), shift=3, hole=4 << 20)).vm
    assert "shop.Order" in class_names(vm.write_core(scratch / "core"))
    assert "no HotSpot JVM" in refusal("classes",
                                       vm.write_core(scratch / "core", ["/lib/libc.so.6"]))


def test_the_literal_alone_is_no_anchor(fresh):
    fresh.vm.set("J9RAS", fresh.vm.ras, bitpattern2=0)
    assert "holds no J9RAS" in refusal("classes", fresh.write())
    assert "no HotSpot JVM" in refusal("classes", fresh.write([]))


def test_a_stale_anchor_is_passed_over(fresh):
    fresh.vm.write(fresh.vm.low.start + 8,
                   struct.pack("<4IQ", 0xAA55AA55, 0xAA55AA55, 0x50000, 912, 0))
    assert "shop.Order" in class_names(fresh.write())


@pytest.mark.parametrize("pointer, cause", [(0, "had not loaded"), (-1, "had not loaded"),
                                            (-2, "had not loaded"),
                                            (0x123000000, "cannot be read")])
def test_a_core_without_its_table(fresh, blob, pointer, cause):
    fresh.vm.set("J9RAS", fresh.vm.ras, ddrData=pointer)
    core = fresh.write()
    assert re.search(f"{cause}.*j9ddr.dat with --structs", refusal("classes", core))
    assert answer("summary", core, status=PARTIAL)["vm"]["name"] == "Eclipse OpenJ9 VM"
    assert len(answer("classes", core, "shop.O*", "--structs", blob)["classes"]) == 1


def test_the_table_of_another_build_is_refused(fresh, table, scratch):
    (scratch / "other.dat").write_bytes(ddr.serialize(builds.newer(table)))
    assert "another build" in refusal("classes", fresh.write(), "--structs", scratch / "other.dat")


def test_a_structs_file_names_a_renamed_field(fresh, blob, scratch):
    fresh.vm.write(fresh.vm.blob,
                   blob.read_bytes().replace(b"nextClassInSegment", b"nextClassInSection"))
    assert "J9Class::nextClassInSegment" in refusal("classes", fresh.write())
    (scratch / "names.json").write_text(json.dumps({"format": 1, "capabilities": {"segments": {
        "required": [["J9Class::nextClassInSection", "J9Class::nextClassInSegment"]]}}}))
    assert answer("classes", fresh.write(), "--structs", scratch / "names.json")["classes"]


@pytest.mark.parametrize("structure, field, value, complaint, lost", [
    ("J9Class", "nextClassInSegment", "shop.Refund", "loops back", {"shop.Entity", "shop.Priced"}),
    ("J9Class", "eyecatcher", 1, "no class starts", {"shop.Order", "shop.Entity", "shop.Priced"}),
    ("J9Class", "romClass", 8, "the class at", {"shop.Order"}),
    ("J9Class", "classDepthAndFlags", 0xFFFF, "the depth", {"shop.Order"}),
    ("J9Class", "classDepthAndFlags", 3, "the superclass of shop.Order", set()),
    ("J9Class", "totalInstanceSize", -1, "the size of an instance", {"shop.Order"}),
])
def test_a_damaged_class_costs_little(fresh, structure, field, value, complaint, lost):
    value = fresh.named[value].address if isinstance(value, str) else value
    fresh.vm.set(structure, fresh.named["shop.Order"].address, **{field: value})
    found = answer("classes", fresh.write(), status=PARTIAL)
    assert complaint in complaints(found)
    assert fresh.named.keys() - by_name(found["classes"]).keys() == lost


def test_a_loop_of_segments(fresh):
    fresh.vm.set("J9MemorySegment", fresh.vm.segments[0], nextSegment=fresh.vm.segments[2])
    assert class_names(fresh.write(), PARTIAL) == fresh.named.keys()


@pytest.mark.parametrize("field, states", [
    ("objectStaticCount", {"constant_pool", "slots"}),
    ("ramConstantPoolCount", {"statics", "slots"}),
    ("romFieldCount", {"statics", "constant_pool", "slots"})])
def test_a_bad_count_costs_one_state(fresh, field, states):
    fresh.vm.set("J9ROMClass", fresh.named["shop.Settings"].rom, **{field: 2 ** 31})
    found = answer("class", fresh.write(), "shop.Settings", status=PARTIAL)
    assert "2147483648" in complaints(found)
    assert {each["state"] for each in found["classes"][0]["slots"]} == states


def test_a_layout_that_does_not_add_up_is_not_called_complete(fresh):
    fresh.vm.set("J9Class", fresh.named["shop.Order"].address, totalInstanceSize=52)
    found = answer("class", fresh.write(), "shop.Order", status=PARTIAL)
    assert "add up to 48 bytes, and the VM says 56" in complaints(found)


def test_damaged_lists_of_settings(fresh):
    vm = fresh.vm
    vm.set("J9PoolPuddle", vm.puddles[0], nextPuddle=vm.puddles[-1])
    vm.set("JavaVMInitArgs", vm.arguments, nOptions=-1)
    info = answer("info", fresh.write(), status=PARTIAL)
    assert re.search("(?=.*loops back)(?=.*number of options)", complaints(info))
    assert info["properties"] == PROPERTIES


def test_cut_cores(fresh, scratch):
    core, vm = fresh.write(), fresh.vm
    for address in (vm.ras, vm.blob + 1000):
        cut = elf.cut_copy(core, scratch / "cut", elf.file_offset(core, address))
        assert "cut short" in refusal("classes", cut)
        assert answer("summary", cut, status=PARTIAL)["crash"]["signal"] == "SIGSEGV"
    cut = elf.cut_copy(core, scratch / "cut", elf.file_offset(core, vm.puddles[0]))
    assert answer("info", cut, status=PARTIAL)["jvm_args"] == OPTIONS[:2]


def test_random_corruptions(fresh, request):
    core, vm = fresh.write(), fresh.vm
    chance = random.Random(request.config.getoption("corruption_seed"))
    after_blob = vm.boot_loader - vm.native.start
    words = [area.start + offset for area in vm.areas
             for offset in range(after_blob * (area is vm.native), len(area.content) - 8, 4)
             if any(area.content[offset:offset + 4])]
    commands = [["info"], ["class", "shop.Settings"], ["summary"], ["verify"], ["leaks"],
                ["threads", "--locals"], ["segments"], ["hprof", "-o", core.with_name("hprof")]]
    for turn in range(request.config.getoption("random_corruptions") // 2):
        fresh.write()
        for address in chance.sample(words, 20):
            value = chance.choice([0, 2 ** 32 - 1, chance.getrandbits(32),
                                   chance.choice(words) % 2 ** 32])
            elf.write_at(core, elf.file_offset(core, address), struct.pack("<I", value))
        command, *arguments = commands[turn % len(commands)]
        result = run(command, core, *arguments, status=(COMPLETE, 1, USAGE, NO_ANSWER, PARTIAL))
        assert "internal error" not in result.stderr
