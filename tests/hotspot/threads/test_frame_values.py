"""threads --locals, on frames whose values are known by construction."""

import pytest

from analyzer import answer, by_name, text
from corekit.flags import COLLECTORS, FORMATS
from corekit.jvm import Jvm
from corekit.native import compiled_library
from thread_dumps import PREDICTABLE_JIT, frame_of, values_of

REAL = "fixture.Values$Real"


def take_values(jdk, core, flags):
    library = compiled_library(jdk, "suspend")
    with Jvm(jdk, "Values", [*PREDICTABLE_JIT, *flags], [str(library)]) as jvm:
        assert jvm.facts["suspend_error"] == "0"
        jvm.dump(core)
    return by_name(answer("threads", core, "--locals")["threads"])


def check_interpreted(threads):
    frame = frame_of(threads["interpreted"], "interpreted")
    named = by_name(frame["locals"])
    assert values_of(frame["locals"]) == {
        "this": named["this"]["value"], "z": True, "b": -7, "c": "é", "s": -300, "i": 1 << 30,
        "j": -5_000_000_000, "f": 1.5, "d": -2.25, "text": "text", "nothing": None,
        "array": frame["monitors"][0]["object"]}
    assert (named["this"]["class"], named["array"]["class"]) == ("fixture.Values", "[I")
    assert (named["d"]["type"], named["d"]["slot"], named["text"]["slot"]) == ("double", 9, 11)
    assert all(each["guessed"] == (each["name"] is None) for each in frame["locals"])
    assert [(each.get("text", each["value"]), each["guessed"]) for each in frame["stack"]] == [
        (4242, True), ("text", True)]


def fields_of(value, core):
    """Only later compilers do without objects that are nested or merged."""
    is_virtual = value["location"] == "virtual_object"
    return values_of((value if is_virtual else answer("inspect", core, value["value"]))["fields"])


def check_scalar_replaced(threads):
    frame = frame_of(threads["optimized"], "optimized")
    assert frame["kind"] == "compiled"
    named = by_name(frame["locals"])
    point = named["point"]
    assert (point["location"], point["class"]) == ("virtual_object", "fixture.Values$Point")
    link = by_name(point["fields"])["link"]
    assert values_of(point["fields"]) == {
        "b": -24, "x": 1001, "y": 5_000_000_002, "s": "hello", "d": 2.5, "link": link["value"]}
    assert link["class"] == "fixture.Values$Link"
    assert [each["value"] for each in named["pair"]["fields"]] == [1000, -1000]
    assert [(named[name]["location"], named[name]["value"]) for name in ("wide", "half", "unused")
            ] == [("constant", 1 << 40), ("constant", 0.5), ("optimized_out", None)]
    assert [(each["class"], each["state"], each["eliminated"]) for each in frame["monitors"]] == [
        (REAL, "locked", False), (point["class"], "eliminated", True)]


def check_nested_and_merged(threads, core):
    point = by_name(frame_of(threads["optimized"], "optimized")["locals"])["point"]
    assert fields_of(by_name(point["fields"])["link"], core) == {"back": None, "weight": 125.0}
    link = by_name(frame_of(threads["merged"], "merged")["locals"])["link"]
    assert fields_of(link, core)["weight"] == 21.0


def check_registers(threads):
    frame = frame_of(threads["polling"], "polling")
    named = by_name(frame["locals"])
    assert (named["doubled"]["value"], named["quarter"]["value"]) == (42, 5.25)
    assert named["real"]["class"] == REAL
    assert named["doubled"]["location"] == "register"


def check_all(jdk, core, flags):
    threads = take_values(jdk, core, flags)
    check_interpreted(threads)
    check_scalar_replaced(threads)
    check_registers(threads)
    return threads


def test_values_of_interpreted_and_c2_frames(jdk, scratch):
    core = scratch / "core"
    check_nested_and_merged(check_all(jdk, core, []), core)
    shown = text("threads", core, "--locals")
    assert "\t- eliminated <owner is scalar replaced> (a fixture.Values$Point)\n" in shown
    assert "\t      long y = 5000000002" in shown
    assert "\t    int unused = <optimized out>\n" in shown
    assert "locals" not in answer("threads", core)["threads"][0]["frames"][0]


@pytest.mark.parametrize("name, flags", [
    ("system", FORMATS["heap_base"]), ("system", [COLLECTORS["ZGC"]]),
    ("21", [COLLECTORS["Shenandoah"]]), ("25", [COLLECTORS["ZGC"]]),
], ids=["17-heap_base", "17-zgc", "21-shenandoah", "25-zgc"])
def test_references_in_other_encodings(need_jdk, name, flags, scratch):
    check_all(need_jdk(name), scratch / "core", flags)


def test_values_of_c1_frames(jdk, scratch):
    threads = take_values(jdk, scratch / "core", ["-XX:TieredStopAtLevel=1"])
    frame = frame_of(threads["optimized"], "optimized")
    named = by_name(frame["locals"])
    assert frame["kind"] == "compiled"
    assert (named["wide"]["value"], named["half"]["value"]) == (1 << 40, 0.5)
    assert frame["monitors"][1]["object"] == named["point"]["value"]
    assert fields_of(named["point"], scratch / "core")["x"] == 1001
