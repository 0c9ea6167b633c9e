"""classes, loaders and class, under every collector."""

import functools
import itertools
import re
import sys

from analyzer import answer, by_name, only_class, statics
from corekit.errors import run_tool
from corekit.javac import compiled_classes
from corekit.jvm import Jvm
from snapshots import application_rows

PRIMITIVES = {
    "CONSTANT": ("int", 42),
    "enabled": ("boolean", True),
    "disabled": ("boolean", False),
    "minByte": ("byte", -128),
    "minShort": ("short", -32768),
    "omega": ("char", "Ω"),
    "halfPair": ("char", "\ufffd"),
    "minInt": ("int", -2**31),
    "maxInt": ("int", 2**31 - 1),
    "minLong": ("long", -2**63),
    "maxLong": ("long", 2**63 - 1),
    "ratio": ("float", -1.5),
    "floatNan": ("float", "NaN"),
    "floatInfinity": ("float", "Infinity"),
    "tiniest": ("double", 5e-324),
    "largest": ("double", sys.float_info.max),
    "doubleNan": ("double", "NaN"),
    "doubleInfinity": ("double", "-Infinity"),
    "名前": ("int", 7),
}
STRINGS = {
    "empty": "",
    "latin": "café au lait",
    "nonLatin": "Привет 世界 😀",
    "controls": "hostile \x1b[31m\x07\x9b\0\r\n\t\"\\ end",
    "loneSurrogate": "before \ufffd after",
}
NULLS = {"nothing": "java.lang.Object", "generic": "java.util.List"}
OBJECTS = {"primes": "[I", "octets": "[B", "extremes": "[J", "words": "[Ljava.lang.String;",
           "featured": "fixture.Order"}
STATES = ["statics", "constant_pool", "slots"]


@functools.cache
def pool_strings(jdk):
    """The constant pool index of each plain literal in Settings, by javap."""
    listing = run_tool(jdk.tool("javap"), "-v", compiled_classes(jdk) / "fixture/Settings.class")
    return {literal: index
            for index, literal in re.findall(r"(#\d+) = String +#\d+ +// +(.*)", listing)}


def slots_in(found, state):
    return [slot for slot in found["slots"] if slot["state"] == state]


def test_classes_has_every_class_with_instances(shop):
    names = {each["name"] for each in answer("classes", shop.core)["classes"]}
    assert {row.name for row in application_rows(shop.histogram)} <= names
    assert {shop.facts["lambda_class"], "fixture.Entity", "java.lang.String", "[I"} <= names


def test_classes_filters_by_glob(shop):
    classes = answer("classes", shop.core, "fixture.?r*r")["classes"]
    assert [(each["name"], each["super"]) for each in classes] == [
        ("fixture.Order", "fixture.Entity")]
    (root,) = answer("classes", shop.core, "java.lang.Object")["classes"]
    assert (root["loader"], root["super"]) == (None, None)


def test_fields_have_the_offsets_that_unsafe_gives(shop):
    for name in ("fixture.Order", "fixture.Settings"):
        prefix = f"offset.{name}."
        expected = {fact.removeprefix(prefix): int(offset)
                    for fact, offset in shop.facts.items() if fact.startswith(prefix)}
        fields = by_name(only_class(shop.core, name)["fields"])
        assert {field: fields[field]["offset"] for field in expected} == expected
        assert {fields[field]["static"] for field in expected} == {name == "fixture.Settings"}


def test_instance_size_equals_jcmd(shop):
    order = only_class(shop.core, "fixture.Order")
    assert order["instance_bytes"] == shop.instance_bytes("fixture.Order")


def test_every_static_has_its_value(shop):
    found = statics(shop.core, "fixture.Settings")
    assert found.keys() == {*PRIMITIVES, *STRINGS, *NULLS, *OBJECTS, "greeter"}
    assert {name: (found[name]["type"], found[name]["value"]) for name in PRIMITIVES} == PRIMITIVES
    assert found["enabled"]["value"] is True
    assert {name: found[name]["text"] for name in STRINGS} == STRINGS
    for name, declared in NULLS.items():
        assert (found[name]["type"], found[name]["value"]) == (declared, None)
    for name, declared in OBJECTS.items():
        assert (found[name]["type"], found[name]["class"]) == (declared, declared)
    assert found["greeter"]["type"] == "java.util.function.Supplier"
    assert found["greeter"]["class"].startswith("fixture.Settings$$Lambda")


def test_iterator_goes_through_its_states_and_skips_nulls(shop):
    settings = only_class(shop.core, "fixture.Settings")
    states = [slot["state"] for slot in settings["slots"]]
    assert [state for state, _ in itertools.groupby(states)] == STATES
    values = by_name(settings["statics"])
    assert {slot["name"]: slot["referent"] for slot in slots_in(settings, "statics")} == {
        name: values[name]["value"] for name in (*STRINGS, *OBJECTS, "greeter")}
    for slot in slots_in(settings, "statics"):
        offset = shop.number(f"offset.fixture.Settings.{slot['name']}")
        assert int(slot["address"], 16) == int(settings["mirror"], 16) + offset


def test_constant_pool_yields_only_resolved_entries(shop):
    pool = slots_in(only_class(shop.core, "fixture.Settings"), "constant_pool")
    strings = {slot["text"]: slot["name"] for slot in pool if slot["name"].endswith(" string")}
    resolved = "literal held only by the pool"
    assert strings[resolved] == f"{pool_strings(shop.jdk)[resolved]} string"
    assert "literal in a lambda that never runs" not in strings
    classes = {slot["name"].split()[-1]: slot["class"] for slot in pool}
    assert classes["method_type"] == "java.lang.invoke.MethodType"
    assert classes["method_handle"].startswith("java.lang.invoke.DirectMethodHandle")
    assert classes["call_site"].startswith("java.lang.invoke.")


def test_slots_hold_what_keeps_a_class_alive(shop):
    settings = only_class(shop.core, "fixture.Settings")
    slots = by_name(slots_in(settings, "slots"))
    expected = {"mirror": "java.lang.Class", "loader": shop.facts["app_loader"],
                "protection_domain": "java.security.ProtectionDomain",
                "resolved_references": "[Ljava.lang.Object;"}
    if shop.jdk.major > 8:
        expected["module"] = "java.lang.Module"
    assert {name: slots[name]["class"] for name in expected} == expected
    assert slots["mirror"]["referent"] == settings["mirror"]
    assert slots["loader"]["referent"] == settings["loader"]


def test_one_class_in_two_loaders(shop):
    twins = answer("class", shop.core, "fixture.Twin")["classes"]
    assert sorted(by_name(twin["statics"])["copies"]["value"] for twin in twins) == [3, 5]
    loaders = answer("loaders", shop.core)["loaders"]
    isolated = [loader for loader in loaders if loader["class"] == "fixture.IsolatedLoader"]
    assert sorted(each["address"] for each in isolated) == sorted(each["loader"] for each in twins)
    (application,) = (each for each in loaders if each["class"] == shop.facts["app_loader"])
    assert {(each["parent"], each["classes"]) for each in isolated} == {(application["address"], 1)}


def test_loaders_account_for_every_class(shop):
    loaders = answer("loaders", shop.core)["loaders"]
    (boot,) = (loader for loader in loaders if loader["address"] is None)
    assert (boot["class"], boot["parent"]) == (None, None)
    classes = answer("classes", shop.core)["classes"]
    assert sum(loader["classes"] for loader in loaders) == len(classes)


def test_a_refused_definition_is_no_class(jdk, scratch):
    with Jvm(jdk, "Refused") as jvm:
        core = jvm.dump(scratch / "core")
    assert len(answer("classes", core, "fixture.Twin")["classes"]) == 1
