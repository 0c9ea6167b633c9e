"""Each kind of finding, from one overwritten place in a real core."""

import pytest

from analyzer import (COMPLETE, PARTIAL, USAGE, answer, by_name, only_class, refusal, run,
                      static_value, text)
from cases import traced
from corekit import elf
from corekit.jvm import Jvm
from corekit.native import compiled_library
from core_patcher import CorePatcher, address, class_address, field_of, vm_offset

CORRUPT = 1
CHECKS = ["objects", "references", "classes", "threads", "handles", "malloc"]


def only_finding(core, *options):
    result = answer("verify", core, *options, status=CORRUPT)
    assert result["verdict"] == "corrupt"
    (finding,) = result["findings"]
    assert finding["severity"] == "corrupt"
    return finding


def place(finding):
    return finding["kind"], address(finding["address"]), address(finding["object"] or "0")


def static(shop, name, owner="fixture.Settings"):
    return address(static_value(shop.core, owner, name))


def an_order(shop):
    """One from the middle of the chain: it is referred to, and refers to a String and an Order."""
    orders = answer("inspect", shop.core, hex(static(shop, "orders", "fixture.Shop")), "--top", 99)
    return address(orders["elements"][-1]["value"])


def order_slot(shop, order, field):
    return order + shop.number(f"offset.fixture.Order.{field}")


def total(core, status=COMPLETE):
    return answer("histogram", core, status=status)["total"]["instances"]


def test_a_healthy_core_is_clean(shop):
    result = answer("verify", shop.core)
    assert (result["verdict"], result["findings"]) == ("clean", [])
    checks = by_name(result["checks"])
    assert list(checks) == CHECKS
    assert checks["objects"]["examined"] == total(shop.core)
    assert checks["references"]["examined"] > 3 * shop.number("orders")
    assert all(check["examined"] > 0 for check in checks.values())


def test_bad_headers_cost_only_what_they_hold(shop):
    patcher, victim, healthy = CorePatcher(shop), an_order(shop), total(shop.core)
    # A trace also loses the note and its characters.
    lost = 3 if traced(shop.case) else 1
    writes = [(patcher.class_offset, b"\xef\xbe\xad\xde"),
              (0, bytes(shop.instance_bytes("fixture.Order")))]
    for offset, data in writes:
        with patcher.overwritten(victim + offset, data):
            finding = only_finding(shop.core)
            assert total(shop.core, PARTIAL) == healthy - lost
        assert place(finding) == ("bad_class_pointer", victim, victim)
        assert data[:8].hex() in finding["found"]
        assert finding["follow_ons"] >= 2
        before = finding["preceding"]
        if traced(shop.case):  # garbage may lie between them
            continue
        assert [address(each["address"]) + each["bytes"] for each in before] == [
            address(before[1]["address"]), address(before[2]["address"]), victim]


def test_bad_mark_words(shop):
    patcher, victim = CorePatcher(shop), an_order(shop)
    # Moved, locked by nobody, and with reserved bits set.
    for low_half in (0x00010003, 0x00010000, 0x00000081):
        with patcher.overwritten(victim, low_half.to_bytes(4, "little")):
            assert place(only_finding(shop.core)) == ("bad_mark_word", victim, victim)


def test_wild_array_lengths_cost_only_their_array(shop):
    patcher, healthy = CorePatcher(shop), total(shop.core)
    array = field_of(shop.core, field_of(shop.core, an_order(shop), "note"), "value")
    for length in (-1, 0x7FFFFFF0, *range(5000, 5096, 16)):
        with patcher.length(array, length):
            assert place(only_finding(shop.core)) == ("bad_array_length", array, array)
            assert total(shop.core, PARTIAL) == healthy - 1


def test_bad_references(shop):
    patcher, holder = CorePatcher(shop), an_order(shop)
    slot, note = order_slot(shop, holder, "note"), field_of(shop.core, holder, "note")
    far = 1 << (46 if patcher.colored else 30)
    writes = {"reference_outside_heap": note + far, "wrong_type": static(shop, "primes"),
              "dangling_reference": static(shop, "featured") + 16}
    if not patcher.narrow and not patcher.generational:  # both shift the low bits away
        writes["misaligned_reference"] = note + 1
    for kind, target in writes.items():
        with patcher.retargeted(slot, note, target):
            finding = only_finding(shop.core)
            found = patcher.read(slot, patcher.reference_bytes)
        assert place(finding) == (kind, slot, holder)
        assert (finding["class"], finding["field"]) == ("fixture.Order", "note")
        assert finding["found"] == found.hex()


def test_an_array_holds_only_its_element_type(sample):
    patcher, words = CorePatcher(sample), static(sample, "words")
    first = address(answer("inspect", sample.core, hex(words))["elements"][0]["value"])
    slot = words + patcher.length_offset + 4
    with patcher.retargeted(slot, first, static(sample, "featured")):
        finding = only_finding(sample.core)
    assert (*place(finding), finding["field"]) == ("wrong_type", slot, words, "[0]")


def test_another_valid_class_is_blamed_on_the_object_not_its_referrers(sample):
    patcher, victim = CorePatcher(sample), an_order(sample)
    other = patcher.read(static(sample, "latin") + patcher.class_offset, patcher.class_bytes)
    with patcher.overwritten(victim + patcher.class_offset, other):
        assert place(only_finding(sample.core)) == ("bad_class_pointer", victim, victim)


def test_separate_corruptions_are_separate_findings(sample):
    patcher, victims = CorePatcher(sample), sorted([an_order(sample), static(sample, "featured")])
    with (patcher.overwritten(victims[0], b"\xa5" * 16),
          patcher.overwritten(victims[1], b"\xa5" * 16)):
        findings = answer("verify", sample.core, status=CORRUPT)["findings"]
    assert [address(finding["object"]) for finding in findings] == victims


def test_a_page_of_garbage_is_one_finding(sample):
    start = an_order(sample) + 24
    with CorePatcher(sample).overwritten(start, bytes(range(1, 129)) * 32):
        finding = only_finding(sample.core)
    assert address(finding["object"]) == start - 24
    assert finding["follow_ons"] > 20


def test_bad_static_and_constant(sample):
    patcher, settings = CorePatcher(sample), only_class(sample.core, "fixture.Settings")
    literal = next(each for each in settings["slots"] if each["state"] == "constant_pool"
                   and each["text"] == "literal held only by the pool")
    for slot in (by_name(settings["slots"])["latin"], literal):
        with patcher.retargeted(address(slot["address"]), address(slot["referent"]),
                                static(sample, "featured")):
            finding = only_finding(sample.core)
            assert answer("verify", sample.core, "--check", "objects,handles")["findings"] == []
        assert (finding["kind"], finding["check"]) == ("wrong_type", "classes")
        assert finding["address"] == slot["address"]
        assert f"{slot['name']} of class fixture.Settings" in finding["message"]


def test_bad_mirror_link(sample):
    mirror = address(only_class(sample.core, "fixture.Settings")["mirror"])
    link = answer("field", sample.core, "java_lang_Class::_klass_offset")["value"]
    with CorePatcher(sample).pointer(mirror + link, class_address(sample.core, "fixture.Order")):
        assert place(only_finding(sample.core)) == ("bad_mirror", mirror, mirror)


def test_an_array_is_not_the_superclass_of_object(sample):
    root = class_address(sample.core, "java.lang.Object")
    with CorePatcher(sample).pointer(root + vm_offset(sample.core, "Klass::_super"),
                                     class_address(sample.core, "[I")):
        classes = by_name(answer("classes", sample.core, status=PARTIAL)["classes"])
        answer("verify", sample.core, status=CORRUPT)
    assert classes["java.lang.Object"]["super"] is None


def test_a_class_that_damage_has_cost_is_no_typing_mistake(sample):
    name = class_address(sample.core, "fixture.Settings") + vm_offset(sample.core, "Klass::_name")
    with CorePatcher(sample).pointer(name, 0x1234):
        assert "the core is damaged" in refusal("class", sample.core, "fixture.Settings")


def test_references_are_not_clean_where_objects_were_lost(sample):
    """No reference leads to garbage, so none shows the loss."""
    patcher = CorePatcher(sample)
    slot = by_name(only_class(sample.core, "fixture.Shop")["slots"])["ledger"]
    garbage = slot["referent"]
    with (patcher.overwritten(address(slot["address"]), bytes(4)),
          patcher.overwritten(address(garbage) + patcher.class_offset, b"\xef\xbe\xad\xde")):
        finding = only_finding(sample.core, "--check", "references")
    assert finding["object"] == garbage


@pytest.mark.parametrize("superclass", ["fixture.Order", "java.lang.Number", "[I", None])
def test_bad_superclass(sample, superclass):
    order = class_address(sample.core, "fixture.Order")
    wrong = class_address(sample.core, superclass) if superclass else 0x1234
    with CorePatcher(sample).pointer(order + vm_offset(sample.core, "Klass::_super"), wrong):
        assert place(only_finding(sample.core)) == ("bad_superclass", order, 0)


@pytest.mark.parametrize("link", ["itself", "null"])
def test_broken_class_list_costs_no_class(sample, link):
    order = class_address(sample.core, "fixture.Order")
    next_link = order + vm_offset(sample.core, "Klass::_next_link")
    with CorePatcher(sample).pointer(next_link, order if link == "itself" else 0):
        assert only_finding(sample.core, "--check", "classes")["kind"] == "bad_class_list"
        classes = by_name(answer("classes", sample.core, status=PARTIAL)["classes"])
    assert {"fixture.Shop", "fixture.Settings"} <= classes.keys()


def test_a_region_missing_from_its_table(sample):
    table = address(answer("field", sample.core, "Universe::_collectedHeap")["value"])
    prefix = "G1" if sample.jdk.major >= 23 else ""
    for field in ("G1CollectedHeap::_hrm", f"{prefix}HeapRegionManager::_regions",
                  "G1HeapRegionTable::_base"):
        table += vm_offset(sample.core, field)
    regions, patcher = answer("heap", sample.core)["regions"], CorePatcher(sample)
    index, region = next(each for each in enumerate(regions) if each[1]["kind"] == "old")
    with patcher.pointer(patcher.number(table, 8) + 8 * index, 0):
        (warning,) = answer("histogram", sample.core, status=PARTIAL)["warnings"]
    assert (warning["kind"], warning["address"]) == ("bad_region", region["start"])


def test_memory_that_was_not_dumped_is_inconclusive(sample):
    heap_end = address(answer("heap", sample.core)["regions"][-1]["end"])
    with elf.left_out(sample.core, an_order(sample) // 4096 * 4096, heap_end):
        result = answer("verify", sample.core, status=PARTIAL)
    assert result["verdict"] == "inconclusive"
    assert {finding["kind"] for finding in result["findings"]} == {"missing_memory"}


def test_an_unknown_check_is_a_usage_error(sample):
    assert "references?" in refusal("verify", sample.core, "--check", "refrences", status=USAGE)


def test_jni_code_overruns_an_array_and_a_handle(jdk, scratch):
    spill = "and here comes the text that does not fit in it at all, over two objects"
    arguments = [str(compiled_library(jdk, "overrun")), "x" * 32 + spill]
    with Jvm(jdk, "Overrun", ["-XX:+UseSerialGC", "-Xint"], arguments) as jvm:
        jvm.ask("overrun")
        core = jvm.dump(scratch / "core")
    buffer = static_value(core, "fixture.Overrun", "buffer")
    finding = only_finding(core)
    assert (finding["overrun"]["address"], finding["overrun"]["length"]) == (buffer, 32)
    assert finding["overrun"]["text"].startswith(spill)
    assert finding["preceding"][-1]["address"] == buffer
    assert buffer in finding["message"]
    assert spill in text("verify", core, status=CORRUPT)
    orders = by_name(answer("histogram", core, status=PARTIAL)["classes"])["fixture.Order"]
    assert orders["instances"] == 101 - 2

    # The low bits of a handle say which kind it is.
    slot = int(jvm.facts["handle"]) & ~3
    with elf.overwritten(core, elf.file_offset(core, slot), b"\x10" + bytes(7)):
        findings = answer("verify", core, "--check", "handles", status=CORRUPT)["findings"]
        assert "JNI global" in run("verify", core, status=CORRUPT).stdout
    assert [place(each) for each in findings] == [("reference_outside_heap", slot, 0)]
