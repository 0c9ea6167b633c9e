"""Tables that no image at hand has. They are encoded here, after the builder's source, and written
over the like or over an unused array in a real core."""

import contextlib
import re
import struct

import pytest

from analyzer import ROOT, answer, by_name, only_class
from corekit import elf
from corekit.errors import run_tool
from corekit.native_image import NEWEST
from image_facts import NUMBER_NODE, STRING_NODE, heap_base, report_of, rows
from thread_dumps import frame_of

ILLEGAL, STACK_SLOT, REGISTER, RESERVED, CONSTANT, DEFAULT, VIRTUAL = range(7)
INT, LONG, DOUBLE, OBJECT, NO_KIND, ELIMINATED = 4, 6, 7, 8, 10, 15
HPROF_OBJECT, HPROF_DOUBLE, HPROF_LONG = 0, 4, 8


def unsigned(number):
    written = b""
    while number >= 192:
        number -= 192
        written += bytes([192 + number % 64])
        number //= 64
    return written + bytes([number])


def signed(number):
    return unsigned(2 * number if number >= 0 else -2 * number - 1)


def value(where, kind, data=None, compressed=False):
    return bytes([where | kind << 3 | compressed << 7]) + (b"" if data is None else signed(data))


def counted(items):
    return unsigned(len(items)) + b"".join(items)


def memory(core, address, size):
    return bytes.fromhex(answer("memory", core, hex(address), size)["hex"])


@contextlib.contextmanager
def patched(core, changes):
    with contextlib.ExitStack() as stack:
        for address, data in changes.items():
            stack.enter_context(elf.overwritten(core, elf.file_offset(core, address), data))
        yield


@pytest.fixture
def newest(image, request):
    if image.parent.name != NEWEST:
        pytest.skip("the places that are written over are those of the newest image")
    return request.getfixturevalue("reported")


def record_position(core, index, entries, offset):
    """Where the table of code entries says where the frame record of that place is."""
    (start,) = struct.unpack("<I", memory(core, index + 16 + offset // 256 * 4, 4))
    block, at, reached = memory(core, entries + 16 + start, 4096), 0, offset // 256 * 256
    while True:
        flags, distance = block[at:at + 2]
        at += 2 + sum(sizes[flags >> shift & 3] for shift, sizes in
                      ((0, (0, 1, 2, 4)), (2, (0, 1, 2, 4)), (4, (0, 0, 2, 4))))
        if reached == offset:
            return entries + 16 + start + at
        at, reached = at + (4 if flags >> 6 else 0), reached + distance


def test_recorded_values_become_locals_operands_and_monitors(newest):
    core, base = newest, heap_base(newest)
    (info,) = answer("objects", core, "com.oracle.svm.core.code.ImageCodeInfo")["objects"]
    tables = [int(each["value"], 16) for each in answer("inspect", core, info["address"])["fields"]
              if each.get("class")]
    index, entries, _, records, constants = tables[1:6]
    sp, pc = (int(each, 16) for each in re.search(
        r"SP (0x\w+) IP (0x\w+) .*CommandLineRunner\.main", report_of(core)).groups())
    code = int(re.search(r"AOT compiled code:? .*?(0x\w+)", report_of(core))[1], 16)
    (runner,) = frame_of(by_name(answer("threads", core, "--locals")["threads"])["main"],
                         "main")["stack"]
    held, slot = int(runner["value"], 16), int(runner["address"], 16) - sp
    hubs = [int(only_class(core, name)["address"], 16) for name in ("java.lang.Long", "[I")]
    is_relative = memory(core, sp + slot, 8) != struct.pack("<Q", held)

    locals_ = [value(STACK_SLOT, OBJECT, slot, is_relative), value(CONSTANT, INT, -42),
               value(ILLEGAL, NO_KIND), value(DEFAULT, OBJECT), value(VIRTUAL, OBJECT, 0),
               value(CONSTANT, DOUBLE, 0x4004 << 48), value(REGISTER, LONG, -8),
               value(CONSTANT, OBJECT, 1)]
    others = [value(VIRTUAL, OBJECT, 1), value(VIRTUAL, ELIMINATED, 0),
              value(STACK_SLOT, OBJECT, slot, is_relative)]
    objects = [counted([value(CONSTANT, OBJECT, 0), value(CONSTANT, LONG, 1 << 40)]),
               counted([value(CONSTANT, OBJECT, 1), value(CONSTANT, INT, 2),
                        value(CONSTANT, INT, 7), value(DEFAULT, INT)])]

    def frame(bci, locks, local_count, operands, values):
        return b"".join(map(unsigned, ((bci + 4) << 2, locks, local_count, operands))
                        ) + signed(0) + counted(values)

    record = (signed(-1) + frame(17, 2, len(locals_), 1, locals_ + others) + counted(objects)
              + signed(100) + signed(1234) + frame(5, 0, 3, 0, [value(RESERVED, LONG, 14)])
              + signed(101) + signed(77) + unsigned(3))
    # No frame of this core has a record so near the start of the table.
    with patched(core, {records + 16 + 2000: record,
                        record_position(core, index, entries, pc - code): struct.pack("<I", 2000),
                        constants + 16: struct.pack("<2q", *(hub - base for hub in hubs))}):
        frames = by_name(answer("threads", core, "--locals")["threads"])["main"]["frames"]
    (inner,) = (each for each in frames if (each["line"], each["bci"]) == (1234, 17))
    outer = frames[frames.index(inner) + 1]
    (below,) = struct.unpack("<q", memory(core, sp - 8, 8))
    assert [(each["location"], each["value"]) for each in inner["locals"]] == [
        ("stack_slot", hex(held)), ("constant", -42), ("optimized_out", None), ("constant", None),
        ("virtual_object", None), ("constant", 2.5), ("register", below),
        ("constant", hex(hubs[1]))]
    assert inner["inlined"] and inner["locals"][0]["compressed"] == is_relative
    assert [(each["name"], each["value"]) for each in inner["locals"][4]["fields"]] == [
        ("value", 1 << 40)]
    assert [each["value"] for each in inner["stack"][0]["fields"]] == [7, 0]
    assert [(each["class"], each["state"]) for each in inner["monitors"]] == [
        (runner["class"], "locked"), ("java.lang.Long", "eliminated")]
    assert (outer["line"], outer["bci"], outer["inlined"]) == (77, 5, False)
    assert [each["value"] for each in outer["locals"]] == [base, None, None]


def test_heap_dump_metadata_names_instance_fields_and_statics(newest, image):
    core = newest
    hubs = {each["name"]: int(each["address"], 16) for each in answer("classes", core)["classes"]}
    type_ids = {name: number for number, name in enumerate(hubs)}
    jar = image.with_suffix(".jar")
    (shape,) = answer("class", core, NUMBER_NODE, "--classpath", jar)["classes"]
    string = by_name(only_class(core, "java.lang.String")["fields"])
    # Only code refers to the array of statics.
    ((statics, length),) = rows(core, """
        SELECT address, length_of(address) FROM "java.lang.Object[]" a
        WHERE length_of(address) BETWEEN 140 AND 200 AND class_of(ref(address, '[0]')) =
        'java.lang.Class' AND NOT EXISTS (SELECT 1 FROM refs WHERE target = a.address)""")
    ((spare, room),) = rows(core, 'SELECT address, length_of(address) FROM "byte[]" WHERE '
                            "length_of(address) BETWEEN 900 AND 4000 AND text_of(address) "
                            "LIKE '%function%' ORDER BY address LIMIT 1")
    classes = {"java.lang.String": ([(HPROF_OBJECT, "value", string["value"]["offset"])], []),
               NUMBER_NODE: ([(HPROF_DOUBLE, "amount", shape["fields"][0]["offset"])],
                             [(HPROF_OBJECT, "FIRST", 16), (HPROF_OBJECT, "LAST", 8 + 8 * length),
                              (HPROF_LONG, "COUNT", 16)])}
    names = [name for own, static in classes.values() for _, name, _ in own + static]
    body = unsigned(len(hubs)) + b"".join(
        unsigned(type_ids[owner]) + unsigned(len(own)) + unsigned(len(static))
        + b"".join(bytes([kind]) + unsigned(names.index(name)) + unsigned(offset)
                   for kind, name, offset in own + static)
        for owner, (own, static) in classes.items())
    start = struct.pack("<3i", len(names), len(classes), len(names)) + body + b"".join(
        unsigned(len(name)) + name.encode() for name in names[:-1])
    # The last name fills the array.
    metadata = start + unsigned(room - len(start) - 2) + b"COUNT".ljust(room - len(start) - 2, b"_")

    # Unused, the type ids were left out of this image. They take the place of the identity hashes.
    first, size = min(hubs.values()), max(hubs.values()) + 12 - min(hubs.values())
    numbered = bytearray(memory(core, first, size))
    for name, hub in hubs.items():
        struct.pack_into("<I", numbered, hub - first + 8, type_ids[name])
    with patched(core, {first: bytes(numbered), int(spare, 16) + 16: metadata}):
        named = only_class(core, NUMBER_NODE)
        assert rows(core, f'SELECT count(*) FROM "{NUMBER_NODE}" WHERE amount = 4320.5') == [[1]]
        assert only_class(core, STRING_NODE)["fields"] == []
    assert not any("inferred" in each for each in named["fields"])
    elements = answer("inspect", core, statics)["elements"]
    assert [(each["name"][:5], each["type"]) for each in named["statics"]] == [
        ("FIRST", "java.lang.Object"), ("LAST", "java.lang.Object"), ("COUNT", "long")]
    assert [each["value"] for each in named["statics"][:2]] == [elements[0]["value"],
                                                                elements[-1]["value"]]


@pytest.mark.parametrize("name", ["system", "21", "25"])
def test_the_list_of_the_jdks_fields_is_that_of_javap(need_jdk, name):
    jdk = need_jdk(name)
    source = (ROOT / "src/native_image/fields/jdk_fields.inc").read_text()
    listed = {owner: fields.replace("?", "")
              for owner, since, fields in re.findall(r'\{"(.*)", (\d+), "(.*)"\}', source)
              if int(since) <= jdk.major}
    declared = {
        re.search(r"class ([\w.$]+)", part)[1]: " ".join(
            field if kind in "L[" else f"{field}:{kind}" for modifiers, field, kind in
            re.findall(r"^  ([^\n(]*) ([\w$]+);\n    descriptor: (.)", part, re.MULTILINE)
            if "static" not in modifiers.split())
        for part in run_tool(jdk.tool("javap"), "-p", "-s", *listed).split("\n}\n")[:-1]}
    assert len(listed) > 80 and listed == declared
