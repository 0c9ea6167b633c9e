"""structs and field: the VM's description of itself."""

import struct

import pytest

from analyzer import USAGE, answer, by_name, only_class, refusal, run
from corekit import elf

HEAP = "Universe::_collectedHeap"


def fields_of(core, type_name, *options):
    found = by_name(answer("structs", core, type_name, *options)["types"])[type_name]
    return by_name(found["fields"])


def word_at(core, address):
    return struct.unpack("<Q", elf.read_memory(core, address, 8))[0]


def test_static_has_an_address_and_the_value_stored_there(shop):
    address = answer("field", shop.core, HEAP, "--as", "address")
    value = answer("field", shop.core, HEAP, "--as", "value")
    assert (address["source"], value["source"]) == ("vm", "vm")
    assert int(value["value"], 16) == word_at(shop.core, int(address["address"], 16)) != 0


def test_integer_static_is_a_number(shop):
    major = answer("field", shop.core, "Abstract_VM_Version::_vm_major_version", "--as", "value")
    assert major["value"] == int(shop.properties["java.vm.version"].split(".")[0])


def test_structure_is_read_at_an_address(shop):
    order, entity = (only_class(shop.core, f"fixture.{name}") for name in ("Order", "Entity"))
    fields = fields_of(shop.core, "Klass", "--at", order["address"])
    assert fields["_super"]["value"] == entity["address"]
    assert fields["_layout_helper"]["value"] & ~7 == shop.instance_bytes("fixture.Order")
    offset = answer("field", shop.core, "Klass::_super", "--as", "offset")["offset"]
    assert offset == fields["_super"]["offset"]
    assert word_at(shop.core, int(order["address"], 16) + offset) == int(entity["address"], 16)


def test_structs_lists_types_and_constants(sample):
    table = answer("structs", sample.core)
    types = by_name(table["types"])
    assert types["InstanceKlass"]["parent"] == "Klass"
    assert types["InstanceKlass"]["size"] > types["Klass"]["size"] > 0
    assert (table["constants"]["T_INT"], table["constants"]["oopSize"]) == (10, 8)
    heap = by_name(types["Universe"]["fields"])["_collectedHeap"]
    assert (heap["type"], heap["static"], heap["source"]) == ("CollectedHeap*", True, "vm")


def test_supplied_fields_say_so(sample):
    supplied = [(f"{each['name']}::{field['name']}", field["offset"])
                for each in answer("structs", sample.core)["types"] for field in each["fields"]
                if field["source"] == "supplement" and not field["static"]]
    assert supplied
    name, offset = supplied[0]
    field = answer("field", sample.core, name, "--as", "offset")
    assert (field["offset"], field["source"]) == (offset, "supplement")


@pytest.mark.parametrize("name, aspect", [
    (HEAP, "offset"), ("Klass::_super", "address"), ("Klass::_super", "value")])
def test_wrong_aspect_of_a_field_is_a_usage_error(sample, name, aspect):
    assert name in refusal("field", sample.core, name, "--as", aspect, status=USAGE)


def test_missing_structs_file_is_named(sample, scratch):
    result = run("classes", sample.core, "--structs", scratch / "absent", status=(2, 3))
    assert str(scratch / "absent") in result.stderr
