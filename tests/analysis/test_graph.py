"""Solidity, referrers, paths, dominators and diff, on graphs known by construction."""

import tempfile
from pathlib import Path

import pytest

from analyzer import PARTIAL, USAGE, answer, by_name, refusal, static_value, text
from corekit import elf
from corekit.flags import COLLECTORS
from corekit.jvm import Jvm
from scripting import import_vmcore, needs_module
from snapshots import Snapshot
from terminal import shown_on_terminal
from core_patcher import address, field_of, java_offset

NODE = "fixture.Shapes$Node"


def take_shapes(jdk, extras, core):
    with Jvm(jdk, "Shapes", [COLLECTORS["Serial"]], [str(extras)]) as jvm:
        histogram = jvm.jcmd.histogram()
        jvm.ask("weaken")
        return Snapshot(jvm.dump(core), jdk, jvm.facts, histogram)


@pytest.fixture(scope="module")
def shapes(module_jdk):
    with tempfile.TemporaryDirectory(prefix="vmcore-test-") as folder:
        yield take_shapes(module_jdk, 10, Path(folder, "core"))


def static(shapes, name):
    return static_value(shapes.core, "fixture.Shapes", name)


def follow(shapes, start, *fields):
    for name in fields:
        start = hex(field_of(shapes.core, address(start), name))
    return start


def test_solidity_is_the_firmest_way_to_each_object(shapes):
    expected = {"hard": {"Hard": 1}, "soft": {"Soft": 2}, "weak": {"Weak": 2},
                "phantom": {"Phantom": 1}, "finalizable": {"Finalizable": 1},
                "sweep": {"Garbage": 3}}
    marked = {name for counts in expected.values() for name in counts}
    totals = 0
    for solidity, counts in expected.items():
        histogram = answer("histogram", shapes.core, "--solidity", solidity)
        found = {row["name"].removeprefix("fixture.Shapes$"): row["instances"]
                 for row in histogram["classes"]}
        assert {name: found[name] for name in marked & found.keys()} == counts
        totals += histogram["total"]["bytes"]
    assert totals == answer("histogram", shapes.core)["total"]["bytes"]
    both = by_name(answer("histogram", shapes.core, "--solidity", "Soft, weak")["classes"])
    assert {"fixture.Shapes$Soft", "fixture.Shapes$Weak"} <= both.keys()


def test_retained_sizes(shapes):
    size = shapes.instance_bytes(NODE)
    top = static(shapes, "diamond")
    children = answer("dominators", shapes.core, top)["objects"]
    # Neither side dominates the bottom, a weak reference does not count, and nor does the outsider.
    assert {each["address"]: each["retained_bytes"] for each in children} == {
        follow(shapes, top, *way): size for way in (["left"], ["right"], ["left", "left"])}
    tops = answer("dominators", shapes.core, "--class", "fixture.Shapes$Top")["objects"]
    assert [each["retained_bytes"] for each in tops] == [4 * size, size]

    nodes = answer("dominators", shapes.core, "--class", NODE)
    assert (nodes["count"], len(nodes["objects"])) == (5004, 100)
    assert nodes["objects"][0] == {"address": static(shapes, "chain"), "class": NODE,
                                   "bytes": size, "retained_bytes": 5001 * size}
    assert nodes["retained_bytes"] == 5005 * size


def test_the_top_level_adds_up_to_what_is_hard(shapes):
    top = answer("dominators", shapes.core, "--top", "all")
    sizes = [each["retained_bytes"] for each in top["objects"]]
    assert sizes == sorted(sizes, reverse=True)
    hard = answer("histogram", shapes.core, "--solidity", "hard")["total"]["bytes"]
    assert sum(sizes) == top["reachable_bytes"] == hard
    assert top["objects"] == answer("dominators", shapes.core, "--top", "all", "-j1")["objects"]


def test_referrers_name_their_field_or_index(shapes):
    top, outsider = static(shapes, "diamond"), static(shapes, "outsider")
    bottom = follow(shapes, top, "left", "left")
    found = answer("referrers", shapes.core, outsider)["referrers"]
    assert {each["via"]: each["class"] for each in found} == {
        "static fixture.Shapes.outsider": "java.lang.Class", "[2]": f"[L{NODE};", "right": NODE}
    found = answer("referrers", shapes.core, bottom)["referrers"]
    assert sorted((each["via"], each["strength"]) for each in found) == [
        ("left", "strong"), ("referent", "weak"), ("right", "strong")]
    cut = answer("referrers", shapes.core, bottom, "--top", 1)
    assert (cut["count"], len(cut["referrers"])) == (3, 1)


def test_paths_come_shortest_first(shapes):
    paths = answer("paths", shapes.core, static(shapes, "outsider"))["paths"]
    assert [[step["via"].removeprefix("static fixture.Shapes.") for step in path[1:]]
            for path in paths] == [["outsider"], ["holder", "[2]"],
                                   ["diamond", "left", "left", "right"]]
    for path in paths:
        assert path[0]["represents"] == "fixture.Shapes"
        assert path[0]["root"]["kind"] == "system_class"
        assert path[-1]["address"] == static(shapes, "outsider")


@needs_module
def test_a_dominator_tree_at_hand_changes_no_path(shapes):
    dump = import_vmcore().open(shapes.core)
    objects = [each.address for each in dump.heap.objects("*")][::97]
    objects.append(int(static(shapes, "outsider"), 16))
    searched_whole = [dump.run("paths", hex(each), top=3).paths for each in objects[-150:]]
    dump.run("dominators")
    assert [dump.run("paths", hex(each), top=3).paths for each in objects[-150:]] == searched_whole
    assert {0, 1, 3} <= set(map(len, searched_whole))


def test_a_long_path_keeps_its_ends(shapes):
    tops = answer("dominators", shapes.core, "--class", "fixture.Shapes$Top")["objects"]
    end = tops[1]["address"]
    (path,) = answer("paths", shapes.core, end)["paths"]
    assert len(path) == 1000
    assert len(path) + sum(step.get("skipped", 0) for step in path) == 5002
    assert (path[1]["address"], path[-1]["address"]) == (static(shapes, "chain"), end)
    assert len(text("paths", shapes.core, end).splitlines()) < 10


@pytest.mark.parametrize("name, solidity", [("Soft", "soft"), ("Garbage", "sweep")])
def test_no_strong_path_says_why(shapes, name, solidity):
    target = answer("objects", shapes.core, f"fixture.Shapes${name}")["objects"][0]["address"]
    result = answer("paths", shapes.core, target)
    assert (result["paths"], result["solidity"]) == ([], solidity)
    assert answer("dominators", shapes.core, target)["objects"] == []


def test_duplicate_strings_and_direct_buffers(shapes):
    leaks = answer("leaks", shapes.core)
    worst = leaks["duplicate_strings"]["strings"][0]
    # The literal is one more.
    assert (worst["text"], worst["copies"]) == ("the same text, over and over", 1001)
    string = answer("inspect", shapes.core, worst["address"])
    characters = answer("inspect", shapes.core, by_name(string["fields"])["value"]["value"])
    assert worst["wasted_bytes"] == 1000 * (string["bytes"] + characters["bytes"])
    buffers = leaks["direct_buffers"]
    assert (buffers["count"], buffers["native_bytes"]) == (
        shapes.number("direct_buffers"), shapes.number("direct_bytes"))


def test_diff(shapes, scratch):
    later = take_shapes(shapes.jdk, 5010, scratch / "core")
    growth = 5000 * shapes.instance_bytes("fixture.Shapes$Extra")
    forward = answer("diff", shapes.core, later.core, "--solidity", "hard")["classes"]
    assert (forward[0]["name"], forward[0]["instances"], forward[0]["bytes"]) == (
        "fixture.Shapes$Extra", 5000, growth)
    assert not [row for row in forward[1:] if "fixture." in row["name"]]
    backward = by_name(answer("diff", later.core, shapes.core)["classes"])
    assert backward["fixture.Shapes$Extra"]["bytes"] == -growth
    assert answer("diff", shapes.core, shapes.core)["classes"] == []


def test_a_reference_to_no_object_makes_the_answer_partial(shapes):
    top = address(static(shapes, "diamond"))
    slot = top + java_offset(shapes.core, top, "right")
    offset = next(each.offset + slot - each.address for each in elf.segments(shapes.core)
                  if 0 <= slot - each.address < each.file_size)
    garbage = answer("objects", shapes.core, "fixture.Shapes$Garbage")["objects"][0]["address"]
    with elf.overwritten(shapes.core, offset, b"\x08\0\0\0"):
        for command in (["leaks"], ["histogram", "--solidity", "hard"], ["paths", garbage]):
            result = answer(command[0], shapes.core, *command[1:], status=PARTIAL)
            assert "dangling_reference" in {each["kind"] for each in result["warnings"]}


def test_long_steps_show_progress(sample):
    shown = shown_on_terminal("leaks", sample.core)
    for step in ("finding objects", "reading references", "finding dominators", "finding paths"):
        assert f"{step} [" in shown
    assert shown_on_terminal("leaks", sample.core, "-q") == ""


def test_wrong_usage(sample):
    order = address(static_value(sample.core, "fixture.Settings", "featured"))
    for command in ("paths", "referrers", "dominators"):
        assert "fixture.Order" in refusal(command, sample.core, hex(order + 8), status=USAGE)
    assert "sweep?" in refusal("histogram", sample.core, "--solidity", "swep", status=USAGE)
    assert "jni_global?" in refusal("roots", sample.core, "--kind", "jni_globl", status=USAGE)
    assert "not both" in refusal("dominators", sample.core, hex(order), "--class=a", status=USAGE)
