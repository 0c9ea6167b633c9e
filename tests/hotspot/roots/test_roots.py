"""Roots: each object of Held is kept alive in one way, which its class names."""

import pytest

from analyzer import answer, by_name, only_class, static_value
from corekit import elf
from corekit.flags import COLLECTORS, FORMATS
from corekit.jvm import Jvm
from corekit.native import compiled_library

# Otherwise a full collection leaves some garbage in place, as filler objects.
SERIAL = [COLLECTORS["Serial"], "-XX:MarkSweepDeadRatio=0"]
PREDICTABLE_CODE = ["-Xbatch", "-XX:CompileCommand=quiet",
                    "-XX:CompileCommand=dontinline,fixture.Held*::*"]
OTHER_COLLECTORS = {
    "17-ZGC": ("system", [COLLECTORS["ZGC"]]),
    "21-Shenandoah": ("21", [COLLECTORS["Shenandoah"]]),
    "25-G1": ("25", [COLLECTORS["G1"], *FORMATS["compact"]]),
    "25-ZGC": ("25", [COLLECTORS["ZGC"]]),
}

# By class: the kind, owner and method of its root, and whether that is conservative.
EXPECTED = {
    "ByInterpreter": {("frame", "interpreted", "fixture.Held.interpreted", True)},
    "ByC1": {("frame", "c1", "fixture.Held.inC1", False)},
    "ByC2": {("frame", "c2", "fixture.Held.inC2", False)},
    # javac keeps a copy of the locked object in a local.
    "ByMonitor": {("monitor", "locking", "fixture.Held.locking", False),
                  ("frame", "locking", "fixture.Held.locking", True)},
    "ByJniLocal": {("jni_local", "native", "fixture.Held.holdLocally", False)},
    "ByPushedJniLocal": {("jni_local", "native", "fixture.Held.holdLocally", False)},
    "ByJniGlobal": {("jni_global", "JNI global", None, False)},
}


def take_held(jdk, flags, core, commands):
    program = "HeldVirtually" if jdk.major >= 21 else "Held"
    library = str(compiled_library(jdk, "held"))
    with Jvm(jdk, program, [*flags, *PREDICTABLE_CODE], [library]) as jvm:
        for command in commands:
            jvm.ask(command)
        return jvm.dump(core)


def roots_of(core):
    return answer("roots", core, "--weak", "--top", 100_000)["roots"]


def by_holder(roots, owner):
    found = {}
    for root in roots:
        if root["class"].startswith(f"fixture.{owner}$By") and root["strength"] == "strong":
            found.setdefault(root["class"].partition("$")[2], set()).add(
                (root["kind"], root["owner"], root["method"], root["conservative"]))
    return found


def check_kinds_and_owners(core):
    roots = roots_of(core)
    assert by_holder(roots, "Held") == EXPECTED
    assert [(root["kind"], root["strength"]) for root in roots
            if root["class"] == "fixture.Held$ByJniWeak"] == [("jni_global", "weak")]
    threads = {thread["object"]: thread
               for thread in answer("threads", core, "--virtual")["threads"]}
    assert threads.keys() <= {root["address"] for root in roots if root["kind"] == "thread"}
    for root in roots:
        if root["frame"] is not None:
            frame = threads[root["thread"]]["frames"][root["frame"]]
            assert f"{frame['class']}.{frame['method']}" == root["method"]
    return roots


def check_classes(core, roots):
    owners = {root["owner"] for root in roots if root["kind"] == "system_class"}
    assert {"java.lang.String", "fixture.Held"} <= owners
    assert "fixture.Twin" not in owners
    (path, *_) = answer("paths", core, static_value(core, "fixture.Held", "byStatic"))["paths"]
    assert (path[0]["root"]["kind"], path[0]["root"]["owner"]) == ("system_class", "fixture.Held")
    assert len(path) == 2 and "byStatic" in path[1]["via"]
    # An instance keeps its class alive, and that its loader.
    (path, *_) = answer("paths", core, only_class(core, "fixture.Twin")["loader"])["paths"]
    assert [step.get("represents", step["class"]) for step in path] == [
        "fixture.Held", "fixture.Twin", "fixture.Twin", "fixture.IsolatedLoader"]


def test_roots_reach_all_that_a_full_collection_left(jdk, scratch):
    core = take_held(jdk, [*SERIAL, *FORMATS["heap_base"]], scratch / "core", ["collect"])
    check_classes(core, check_kinds_and_owners(core))
    unreached = answer("histogram", core, "--solidity", "sweep")
    assert unreached["total"]["instances"] <= answer("histogram", core)["total"]["instances"] / 1e4


def test_memory_next_to_libjvm_is_not_among_its_variables(need_jdk, scratch):
    core = take_held(need_jdk("8"), SERIAL, scratch / "core", [])
    (libjvm,) = (each for each in answer("info", core, status=(0, 4))["modules"]
                 if each["path"].endswith("/libjvm.so"))
    roots = roots_of(core)
    assert any(root["owner"] == "VM Global" for root in roots)
    with elf.untouched(core, int(libjvm["end"], 16), 8):
        assert roots_of(core) == roots


def test_a_slot_that_the_collector_ignores_is_no_root(need_jdk, scratch):
    core = take_held(need_jdk("system"), [*SERIAL, "-Xmn48m"], scratch / "core", [])
    (stale,) = answer("objects", core, "fixture.Held$ByStaleSlot")["objects"]
    (held,) = (root for root in roots_of(core) if root["class"] == "fixture.Held$ByInterpreter")
    next_slot = elf.read_memory(core, int(held["slot"], 16) - 8, 8)
    assert int.from_bytes(next_slot, "little") == int(stale["address"], 16)
    assert answer("paths", core, stale["address"])["solidity"] == "sweep"


@pytest.mark.parametrize("name, flags", OTHER_COLLECTORS.values(), ids=OTHER_COLLECTORS)
def test_roots_under_other_collectors_and_in_stack_chunks(need_jdk, name, flags, scratch):
    jdk = need_jdk(name)
    has_virtual_threads = jdk.major >= 21
    core = take_held(jdk, flags, scratch / "core", ["collect", *["park"] * has_virtual_threads])
    roots = check_kinds_and_owners(core)
    assert answer("verify", core)["verdict"] == "clean"
    if not has_virtual_threads:
        return
    interpreted, compiled = "fixture.HeldVirtually.interpreted", "fixture.HeldVirtually.compiled"
    held = by_holder(roots, "HeldVirtually")
    assert {name: {root[:3] for root in each} for name, each in held.items()} == {
        "ByOldChunk": {("virtual_thread", "old", interpreted)},
        "ByNewChunk": {("virtual_thread", "new", interpreted)},
        "ByCompiledChunk": {("virtual_thread", "old compiled", compiled),
                            ("virtual_thread", "new compiled", compiled)}}
    for root in roots:
        if root["class"].startswith("fixture.HeldVirtually$By"):
            referrers = answer("referrers", core, root["address"])["referrers"]
            assert [each["class"] for each in referrers] == ["jdk.internal.vm.StackChunk"]


def test_verify_reads_the_frames_of_parked_virtual_threads(need_jdk, scratch):
    core = take_held(need_jdk("25"), [*SERIAL, *FORMATS["wide_oops"]], scratch / "core", [])
    (root,) = (each for each in roots_of(core) if each["class"].endswith("$ByCompiledChunk"))
    with elf.overwritten(core, elf.file_offset(core, int(root["slot"], 16)), b"\x10" + bytes(7)):
        result = answer("verify", core, status=1)
    (finding,) = result["findings"]
    assert (finding["kind"], finding["address"]) == ("reference_outside_heap", root["slot"])
    assert '"old compiled"' in finding["message"]
    assert by_name(result["checks"])["threads"]["verdict"] == "corrupt"
