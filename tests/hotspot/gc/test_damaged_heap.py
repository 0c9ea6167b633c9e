"""A walk that meets something it cannot parse says so."""

import pytest

from analyzer import PARTIAL, answer, by_name, run, static_value
from corekit import elf


def garbage_header(shop):
    return 0, b"\xa5" * 16


def null_class_pointer(shop):
    if shop.flags.get("UseCompactObjectHeaders"):
        return 4, bytes(4)
    return 8, bytes(4 if shop.flags.get("UseCompressedClassPointers", True) else 8)


@pytest.mark.parametrize("corruption", [garbage_header, null_class_pointer])
def test_overwritten_object_makes_a_partial_answer(shop, corruption):
    victim = int(static_value(shop.core, "fixture.Settings", "featured"), 16)
    offset, data = corruption(shop)
    with elf.overwritten(shop.core, elf.file_offset(shop.core, victim + offset), data):
        histogram = answer("histogram", shop.core, status=PARTIAL)
        plain = run("histogram", shop.core, status=PARTIAL)
    assert any(f"{victim:x}" in warning["message"] for warning in histogram["warnings"])
    assert f"{victim:x}" in plain.stdout + plain.stderr
    assert histogram["total"]["instances"] > 0
    counted = by_name(histogram["classes"]).get("fixture.Order", {"instances": 0})
    assert counted["instances"] < shop.row("fixture.Order").instances
