"""whatis and memory."""

import re
import struct
from pathlib import Path

from analyzer import NO_ANSWER, answer, only_class, run, static_value, text
from corekit import elf
from corekit.flags import COLLECTORS
from corekit.jvm import Jvm


def featured_order(sample):
    return int(static_value(sample.core, "fixture.Settings", "featured"), 16)


def whatis(sample, address):
    found = answer("whatis", sample.core, hex(address))
    assert int(found["address"], 16) == address
    assert found["description"]
    return found


def test_whatis_names_the_field_of_an_object(sample):
    order = featured_order(sample)
    offset = sample.number("offset.fixture.Order.price")
    found = whatis(sample, order + offset)
    assert (found["kind"], int(found["object"], 16)) == ("object", order)
    assert (found["class"], found["offset"], found["field"]) == ("fixture.Order", offset, "price")


def test_whatis_finds_a_humongous_array_from_a_later_region(sample):
    ledger = int(static_value(sample.core, "fixture.Shop", "ledger"), 16)
    found = whatis(sample, ledger + 3_000_000)
    assert (found["kind"], int(found["object"], 16), found["class"]) == ("object", ledger, "[J")


def test_whatis_knows_unused_heap(sample):
    regions = answer("heap", sample.core)["regions"]
    unused = next(region for region in regions if region["top"] == region["start"])
    assert whatis(sample, int(unused["start"], 16))["kind"] == "heap"


def test_whatis_knows_a_class(sample):
    found = whatis(sample, int(only_class(sample.core, "fixture.Order")["address"], 16))
    assert found["kind"] == "class"
    assert "fixture.Order" in found["description"]


def test_whatis_knows_a_module(sample):
    address = answer("field", sample.core, "Universe::_collectedHeap", "--as", "address")["address"]
    found = whatis(sample, int(address, 16))
    assert found["kind"] == "module"
    assert "libjvm.so" in found["description"]


def test_whatis_gives_the_offset_within_a_mapped_file(need_jdk, scratch):
    """A class archive is mapped in several parts, far apart and none from its start."""
    with Jvm(need_jdk("system"), "Spawner", [COLLECTORS["G1"]]) as jvm:
        parts = re.findall(r"^(\w+)-(\w+) \S+ (\w+) .* (/.*\.jsa)$",
                           Path(f"/proc/{jvm.pid}/maps").read_text(), re.MULTILINE)
        core = jvm.dump(scratch / "core")
    # The last part ends in symbols and tables, where no class lies.
    start, end, offset, path = parts[-1]
    place = int(end, 16) - 0x35b3
    found = answer("whatis", core, hex(place))
    assert (found["kind"], found["offset"]) == ("module", int(offset, 16) + place - int(start, 16))
    assert f"{path}, at offset {found['offset']:#x}" in found["description"]


def test_whatis_knows_an_unmapped_address(sample):
    assert whatis(sample, 0x28)["kind"] == "unmapped"


def test_memory_equals_the_bytes_in_the_file(sample):
    order = featured_order(sample)
    size = sample.instance_bytes("fixture.Order")
    memory = answer("memory", sample.core, hex(order), size)
    assert (int(memory["address"], 16), memory["length"]) == (order, size)
    data = bytes.fromhex(memory["hex"])
    assert data == elf.read_memory(sample.core, order, size)
    assert struct.unpack_from("<q", data, sample.number("offset.fixture.Entity.id")) == (-77,)
    assert f"{order:x}" in text("memory", sample.core, hex(order))


def test_memory_does_not_invent_zeros(sample):
    assert "0x28" in run("memory", sample.core, "0x28", status=NO_ANSWER).stderr


def test_the_vms_own_records(sample):
    def follow(address, field):
        return word_at(int(address, 16) + answer("field", sample.core, field)["offset"])

    def word_at(address):
        stored = bytes.fromhex(answer("memory", sample.core, hex(address), 8)["hex"])
        return hex(int.from_bytes(stored, "little"))

    def said(address):
        place = answer("whatis", sample.core, address)
        return place["kind"], place["description"]

    (order,) = answer("class", sample.core, "fixture.Order")["classes"]
    assert said(order["address"]) == ("class", "the start of the Klass of class fixture.Order")
    name = follow(order["address"], "Klass::_name")
    assert said(name) == ("symbol", 'the Symbol "fixture/Order"')
    methods = follow(order["address"], "InstanceKlass::_methods")
    kind, words = said(word_at(int(methods, 16) + 8))
    assert (kind, words.startswith("the Method fixture.Order.")) == ("method", True)
