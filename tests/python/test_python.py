"""The module vmcore, against values known by construction and the commands' answers."""

import gc
import json
import math
import os
import pickle
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from analyzer import ROOT, answer, only_class
from containers import in_comparable_order
from corekit.errors import run_tool
from scripting import PACKAGES, import_vmcore, needs_module
from core_patcher import CorePatcher, address, java_offset

pytestmark = needs_module


@pytest.fixture(scope="module")
def vmcore():
    return import_vmcore()


@pytest.fixture
def dump(vmcore, sample):
    return vmcore.open(sample.core)


@pytest.fixture
def held(vmcore, containers):
    return vmcore.open(containers.core).find_class("fixture.Containers").statics


def first_of(held, class_name):
    return next(each for each in held["all"].values() if each.klass.name == class_name)


def test_objects_and_their_fields(dump, sample):
    orders = list(dump.heap.objects("fixture.Order"))
    assert len(orders) == sample.row("fixture.Order").instances
    assert [each.address for each in orders] == sorted({each.address for each in orders})
    notes = {order["id"]: str(order["note"]) for order in orders if order["id"] >= 0}
    assert notes == {number: f"order {number}" for number in range(sample.number("orders"))}
    featured = dump.find_class("fixture.Settings").statics["featured"]
    assert featured in orders and featured == dump.object(hex(featured.address))
    assert featured.fields == {"id": -77, "quantity": 3, "price": 9.75, "paid": True,
                               "note": "featured order", "previous": featured["previous"]}
    assert featured["previous"]["note"] is None
    assert featured.bytes == sample.instance_bytes("fixture.Order")
    assert repr(featured) == f"<fixture.Order at {featured.address:#x}>"


def test_integer_fields_keep_their_sign_and_width(dump):
    assert {each["value"] for each in dump.heap.objects("java.lang.Integer")} >= {-128, 127}
    featured = dump.find_class("fixture.Settings").statics["featured"]
    # Each name is a new str, which may get the address of the one before.
    read = [featured["".join(name)] for name in ("id", "id", "quantity", "id", "paid", "quantity")]
    assert read == [-77, -77, 3, -77, True, 3]


def test_a_loop_leaves_the_objects_that_were_kept_as_they_are(dump):
    expected = [(each.address, each.klass) for each in list(dump.heap.objects("fixture.*"))]
    seen, kept = [], []
    for index, each in enumerate(dump.heap.objects("fixture.*")):
        seen.append((each.address, each.klass))
        if index % 7 == 0:
            kept.append(each)
    assert seen == expected
    assert [(each.address, each.klass) for each in kept] == expected[::7]


def test_objects_by_glob_subclass_and_interface(dump):
    def count(*of, **options):
        return sum(1 for _ in dump.heap.objects(*of, **options))

    assert count() == dump.heap.histogram().total.instances
    assert count("fixture.Tw*") == 3 + 5
    assert count("fixture.Entity", subclasses=True) == (
        count("fixture.Entity") + count("fixture.Order"))
    assert count("java.util.function.LongSupplier", subclasses=True) == 321


def test_statics_are_python_values(dump):
    statics = dump.find_class("fixture.Settings").statics
    expected = {"enabled": True, "minByte": -128, "omega": "Ω", "minLong": -2**63, "ratio": -1.5,
                "tiniest": 5e-324, "nothing": None, "名前": 7, "nonLatin": "Привет 世界 😀",
                "loneSurrogate": "before \ufffd after", "primes": [2, 3, 5, 7, -11],
                "octets": b"\x80\x00\x7f", "words": ["first word", None, "third word"]}
    assert {name: statics[name] for name in expected} == expected
    assert statics["enabled"] is True and math.isnan(statics["floatNan"])
    latin, primes = statics["latin"], statics["primes"]
    assert (latin.upper(), len(latin), latin[3], f"{latin:.4}") == ("CAFÉ AU LAIT", 12, "é", "café")
    assert {"café au lait": 1}[latin] == 1 and "au" in latin and not statics["empty"]
    assert (primes[-1], primes[::-2], list(statics["octets"])) == (-11, [-11, 5, 2], [-128, 0, 127])
    with pytest.raises(IndexError):
        primes[5]
    assert "\x1b" not in repr(statics["controls"])


def test_classes_and_the_slot_iterator(dump, sample):
    assert [(each.name, each.address) for each in dump.classes] == [
        (each["name"], address(each["address"]))
        for each in answer("classes", sample.core)["classes"]]
    settings = dump.find_class("fixture.Settings")
    assert settings.mirror.represents is settings
    assert settings.loader.klass.name == sample.facts["app_loader"]
    assert dump.find_class("fixture.Order").super is dump.find_class("fixture.Entity")
    slots = settings.slots()
    assert slots.state == "start"
    seen = [(slots.state, slot.name, slot.address, slot.referent_address) for slot in slots]
    assert slots.state == "end"
    assert seen == [(each["state"], each["name"], address(each["address"]),
                     address(each["referent"] or "0"))
                    for each in only_class(sample.core, "fixture.Settings")["slots"]]
    assert "literal held only by the pool" in [
        slot.referent for slot in settings.slots() if slot.state == "constant_pool"]
    assert {each.statics["copies"] for each in dump.find_classes("fixture.Twin")} == {3, 5}


def test_wrong_questions_suggest_the_nearest_name(vmcore, dump):
    settings = dump.find_class("fixture.Settings")
    for question, nearest in [
            (lambda: dump.heap.objects("fixture.Ordre"), "fixture.Order"),
            (lambda: settings.statics["minLnog"], "minLong"),
            (lambda: settings.statics["featured"]["quantiy"], "quantity"),
            (lambda: dump.struct("InstanceKlas", 0), "InstanceKlass"),
            (lambda: dump.field("Klass::_supr"), "_super"),
            (lambda: dump.run("histgram"), "histogram")]:
        with pytest.raises(vmcore.UnknownName, match=f"did you mean .*{nearest}"):
            question()
    for question in (lambda: dump.find_class("fixture.Twin"), lambda: dump.run("triage"),
                     lambda: dump.run("script", "x.py"), lambda: dump.field("Klass::_name").value,
                     lambda: dump.field("Universe::_collectedHeap").offset):
        with pytest.raises(vmcore.UsageError):
            question()
    with pytest.raises(TypeError):
        vmcore.Object()
    with pytest.raises(vmcore.InputError, match="test_python.py"):
        vmcore.open(__file__)


def test_vm_structs(dump, sample):
    order = dump.find_class("fixture.Order")
    klass = dump.struct("InstanceKlass", order.address)
    assert klass["_super"] == klass._super == order.super.address
    assert klass["_layout_helper"] & ~7 == sample.instance_bytes("fixture.Order")
    name = klass.follow("_name")
    assert dump.read(name.address_of("_body"), name["_length"]) == b"fixture/Order"
    assert klass.follow("_super").follow("_super").follow("_super") is None
    assert {"_name", "_constants"} <= dict(klass).keys()
    heap = dump.field("Universe::_collectedHeap")
    assert int.from_bytes(dump.read(heap.address, 8), "little") == heap.value != 0


def test_commands_answer_with_addresses_as_ints(dump, sample):
    assert (dump.verify().verdict, dump.verify()["findings"]) == ("clean", [])
    assert dump.summary().vm.major == sample.jdk.major
    assert dump.heap.strings("needle-2") == ["needle-20000-Ω"]
    statics = dump.run("class", "fixture.Settings").classes[0].statics
    values = {each.name: each.value for each in statics}
    assert values["doubleInfinity"] == -math.inf
    assert dump.whatis(values["featured"]).class_name == "fixture.Order"
    assert len(dump.heap.histogram(top=3).classes) == 3
    assert [each.name for each in dump.threads] == [
        each["name"] for each in answer("threads", sample.core)["threads"]]


def test_the_graph(dump):
    shop = dump.find_class("fixture.Shop")
    ledger = shop.statics["ledger"]
    assert (ledger.retained_bytes, ledger.solidity) == (ledger.bytes, "hard")
    featured = dump.find_class("fixture.Settings").statics["featured"]
    assert featured["previous"].dominator == featured
    assert ledger.paths()[0][-1].via == "static fixture.Shop.ledger"
    assert [each.address for each in featured["previous"].referrers().referrers] == [
        featured.address]
    main = next(each for each in dump.threads if each.name == "main")
    assert main.object in {root.object for root in dump.roots if root.kind == "thread"}
    assert ledger.address in [each.address for each in dump.leaks().suspects]


def test_threads_may_share_a_dump(dump):
    def sum_of_ids(name):
        return sum(each["id"] for each in dump.heap.objects(name))

    with ThreadPoolExecutor(4) as pool:
        sums = set(pool.map(sum_of_ids, ["fixture.Order"] * 4))
    assert sums == {sum(range(20000)) - 77 - 76}


@pytest.mark.parametrize("take, use", [
    (lambda dump: next(dump.heap.objects("fixture.Order")), lambda order: order["quantity"] == 3),
    (lambda dump: dump.heap.objects("fixture.Order"), lambda rest: next(rest)["quantity"] == 3),
    (lambda dump: iter(dump.find_class("fixture.Settings").statics["primes"]),
     lambda primes: next(primes) == 2),
    (lambda dump: dump.find_class("fixture.Settings").slots(), lambda slots: next(slots).name),
], ids=["object", "objects", "elements", "slots"])
def test_a_handle_keeps_its_dump_alive_and_no_longer(vmcore, sample, take, use):
    dump = vmcore.open(sample.core)
    handle, watched = take(dump), weakref.ref(dump)
    del dump
    gc.collect()
    assert use(handle)
    del handle
    gc.collect()
    assert watched() is None


def test_damage_raises_with_its_address(vmcore, sample):
    statics = vmcore.open(sample.core).find_class("fixture.Settings").statics
    victim = statics["featured"]["previous"].address
    patcher = CorePatcher(sample)
    with patcher.overwritten(victim + patcher.class_offset, b"\xff" * 4):
        dump = vmcore.open(sample.core)
        with pytest.raises(vmcore.CorruptData) as raised:
            dump.find_class("fixture.Settings").statics["featured"]["previous"]
        assert pickle.loads(pickle.dumps(raised.value)).address == victim
        found = []
        with pytest.raises(vmcore.CorruptData) as raised:
            found.extend(dump.heap.objects("fixture.Order"))
        assert raised.value.address == victim and len(found) >= 20000
        with pytest.warns(vmcore.IncompleteWarning) as warned:
            assert list(dump.heap.objects("fixture.Order", partial=True)) == found
            assert not dump.heap.histogram().complete
        assert [each.filename for each in warned] == [__file__] * 2
        assert victim in [each.object for each in dump.verify().findings]
    with pytest.raises(vmcore.CorruptData) as raised:
        dump.read(0x28, 4)
    assert raised.value.address == 0x28


def test_collections_hold_what_java_finds(vmcore, held, containers):
    def plain(value):
        if isinstance(value, vmcore.Map):
            return [[plain(key), plain(each)] for key, each in value.items()]
        if isinstance(value, (vmcore.List, vmcore.Set)):
            return [plain(each) for each in value]
        if isinstance(value, (vmcore.String, vmcore.Box)):
            return value.value()
        return value and value.klass.name

    for name, expected in containers.contents.items():
        found = held["all"][name]
        assert len(found) == len(expected)
        assert in_comparable_order(name, plain(found)) == in_comparable_order(name, expected), name


def test_collections_behave_as_pythons(vmcore, held):
    table = first_of(held, "java.util.HashMap")
    assert (table["key 3"], table.get("AaAaAaBB"), table[None]) == ("value 3", 1, None)
    assert "absent" not in table and table["size"] == table.field("size") == len(dict(table)) == 33
    with pytest.raises(KeyError):
        table["absent"]
    for name in ("java.util.ArrayList", "java.util.LinkedList", "fixture.Containers$Hiding"):
        items = first_of(held, name)
        assert (items[1], items[-1], items[2:0:-1]) == ("item 7", None, ["item 14", "item 7"])
    assert (items["size"], items.field("size", "java.util.ArrayList")) == (-1, 21)
    assert first_of(held, "java.util.TreeSet").value() == {f"item {i}" for i in range(20)}
    assert held["boxes"].value() == [True, -8, "世", -300, 70000, -2**63, 1.5, -2.25]
    assert sum(held["boxes"][3:5]) * 2 - held["boxes"][6] == 139398.5
    assert held["arrays"].value() == [[True, False], b"\x01\xff", ["a", "世"], [[1, 2], []], [0.5]]
    itself = held["itself"].value()
    assert itself[0] is itself
    with pytest.raises(vmcore.UsageError, match="not known"):
        len(held["opaque"])
    with pytest.warns(vmcore.IncompleteWarning, match="only Java tells apart"):
        assert (held["ones"].value(), len(list(held["ones"]))) == ({1}, 2)


def test_a_looping_list_raises_after_its_sound_part(vmcore, held, containers):
    linked = first_of(held, "java.util.LinkedList")
    first = linked["first"]
    second = first["next"]
    slot = second.address + java_offset(containers.core, second.address, "next")
    with CorePatcher(containers).retargeted(slot, second["next"].address, first.address):
        items = iter(vmcore.open(containers.core).object(linked.address))
        assert [next(items), next(items)] == ["item 0", "item 7"]
        with pytest.raises(vmcore.CorruptData) as raised:
            next(items)
    assert raised.value.address == first.address


def test_events_of_a_recording(vmcore, need_jdk, scratch):
    jdk, file = need_jdk("system"), scratch / "start.jfr"
    run_tool(jdk.tool("java"), "-Xint", f"-XX:StartFlightRecording=filename={file}", "-version")
    printed = json.loads(run_tool(jdk.tool("jfr"), "print", "--json", "--events", "LongFlag", file))
    expected = {each["values"]["name"]: each["values"]["value"]
                for each in printed["recording"]["events"]}
    events = list(vmcore.read_events(file, "LongFlag"))
    assert {each.fields.name: each.fields.value for each in events} == expected != {}
    assert {each.type for each in events} == {"jdk.LongFlag"}
    file.write_bytes(file.read_bytes() + file.read_bytes()[:1000])
    with pytest.warns(vmcore.IncompleteWarning):
        assert list(vmcore.read_events(file, "LongFlag")) == events
    with pytest.raises(vmcore.InputError):
        vmcore.read_events(__file__)


def test_the_stub_describes_the_extension(scratch):
    checked = subprocess.run(
        [sys.executable, "-m", "mypy.stubtest", "vmcore._native"], cwd=scratch, text=True,
        env=os.environ | {"PYTHONPATH": str(PACKAGES), "MYPYPATH": str(ROOT / "python")},
        capture_output=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr
