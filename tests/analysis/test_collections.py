"""inspect on collections, against what Java's own iterators found in them."""

import contextlib
import random

import pytest

from analyzer import COMPLETE, PARTIAL, answer, by_name, run, static_value, text
from containers import in_comparable_order, take_containers
from core_patcher import CorePatcher, address, field_of, java_offset


def plain(core, value):
    """A value in the form in which the program describes it."""
    if value["value"] is None or "text" in value or "boxed" in value:
        return value.get("text", value.get("boxed"))
    if value["class"].startswith("java.util.") and "Unit" not in value["class"]:
        return contents(core, value["value"])
    return value["class"]


def contents(core, collection):
    found = answer("inspect", core, collection)
    items = [[plain(core, each["key"]), plain(core, each["value"])] for each in found["entries"]]
    items += [plain(core, each) for each in found["elements"]]
    assert found["length"] == len(items)
    return items


def collections_in(core):
    found = answer("inspect", core, static_value(core, "fixture.Containers", "all"))
    return {each["key"]["text"]: each["value"]["value"] for each in found["entries"]}


def first_of(core, class_name):
    return next(address(value) for name, value in collections_in(core).items()
                if name.endswith(f":java.util.{class_name}"))


def test_every_collection_holds_what_java_finds(jdk, scratch):
    taken = take_containers(jdk, scratch / "core")
    collections = collections_in(taken.core)
    assert list(collections) == list(taken.contents)
    for name, expected in taken.contents.items():
        found = contents(taken.core, collections[name])
        assert in_comparable_order(name, found) == in_comparable_order(name, expected), name
    assert field_of(taken.core, address(collections["growing"]), "nextTable")
    for tree in ("java.util.HashMap$TreeNode", "java.util.concurrent.ConcurrentHashMap$TreeBin"):
        assert answer("objects", taken.core, tree)["objects"]


def test_text_shows_entries_and_boxes(containers):
    shown = text("inspect", containers.core, hex(first_of(containers.core, "TreeMap")), "--top", 2)
    lines = shown.splitlines()
    assert lines[-4] == "  a map of 31 keys"
    assert '"AaAaAaAa" = ' in lines[-3] and lines[-3].endswith("java.lang.Integer 0")
    assert "29 more" in lines[-1]


def test_a_wrapper_of_an_unknown_collection_shows_only_fields(containers):
    found = answer("inspect", containers.core,
                   static_value(containers.core, "fixture.Containers", "opaque"))
    assert (found["collection"], found["length"], found["elements"]) == (None, None, [])
    assert "c" in by_name(found["fields"])


@pytest.mark.parametrize("class_name, start, link, kept", [
    ("LinkedList", "first", "next", 1), ("LinkedHashMap", "head", "after", 1),
    ("TreeMap", "root", "left", 16)])
def test_a_node_that_leads_to_itself_ends_the_walk(containers, class_name, start, link, kept):
    core = containers.core
    collection = first_of(core, class_name)
    node = field_of(core, collection, start)
    slot = node + java_offset(core, node, link)
    with CorePatcher(containers).retargeted(slot, field_of(core, node, link), node):
        found = answer("inspect", core, hex(collection), status=PARTIAL)
    assert kept <= len(found["elements"] + found["entries"]) < found["length"]
    assert [address(each["address"]) for each in found["warnings"]] == [node]


@pytest.mark.parametrize("class_name, size, complaint", [
    ("ArrayList", 10**9, "in an array of"), ("ArrayList", -1, "has -1 for its size"),
    ("HashMap", 5, "counts 5 items but holds 33")])
def test_a_wrong_size_makes_the_answer_partial(containers, class_name, size, complaint):
    core = containers.core
    collection = first_of(core, class_name)
    slot = collection + java_offset(core, collection, "size")
    with CorePatcher(containers).overwritten(slot, size.to_bytes(4, "little", signed=True)):
        found = answer("inspect", core, hex(collection), status=PARTIAL)
    assert complaint in found["warnings"][0]["message"]


def test_no_damage_to_a_collection_crashes_or_hangs(containers, pytestconfig):
    """Nodes lie just after their collection, and a word copied among them often makes a cycle."""
    chance = random.Random(pytestconfig.getoption("corruption_seed"))
    patcher = CorePatcher(containers)
    partial = 0
    for start in map(address, collections_in(containers.core).values()):
        words = range(start + 12, start + chance.choice([64, 400, 2000]), 4)
        with contextlib.ExitStack() as damage:
            for place in chance.sample(words, 6):
                data = chance.choice([patcher.read(chance.choice(words), 4)] * 4
                                     + [bytes(4), b"\xff\xff\xff\x7f", b"\xff" * 4])
                if data != patcher.read(place, 4):
                    damage.enter_context(patcher.overwritten(place, data))
            partial += run("inspect", containers.core, hex(start), "--top", 1000,
                           status=(COMPLETE, PARTIAL)).returncode == PARTIAL
    assert partial > 10
