"""ZGC and Shenandoah where a walk would go wrong: unloaded classes, and cycles under way."""

import pytest

from analyzer import COMPLETE, PARTIAL, answer, by_name, static_value
from cases import traced
from corekit.flags import COLLECTORS, FORMATS
from corekit.jvm import Jvm
from snapshots import application_rows, reported_rows, take

EITHER = (COMPLETE, PARTIAL)
ZGC, SHENANDOAH = COLLECTORS["ZGC"], COLLECTORS["Shenandoah"]
VMS = {
    "17-ZGC": ("system", [ZGC]),
    "17-Shenandoah": ("system", [SHENANDOAH]),
    "21-generational-ZGC": ("21", [ZGC, *FORMATS["generational"]]),
    "25-ZGC": ("25", [ZGC]),
    "27-ZGC": ("27", [ZGC]),
    "27-Shenandoah": ("27", [SHENANDOAH]),
    "25-Shenandoah": ("25", [SHENANDOAH, *FORMATS["compact"]]),
}
LEAVE_GARBAGE = {
    ZGC: ["-XX:ZFragmentationLimit=90"],
    SHENANDOAH: ["-XX:ShenandoahGCHeuristics=static", "-XX:ShenandoahGarbageThreshold=90"],
}
# One cycle after another, each of which moves all that it can.
KEEP_MOVING = {
    ZGC: ["-XX:+UnlockDiagnosticVMOptions", "-XX:ZFragmentationLimit=0",
          "-XX:ZCollectionInterval=0.001"],
    SHENANDOAH: ["-XX:+UnlockDiagnosticVMOptions", "-XX:ShenandoahGCHeuristics=aggressive"],
}

each_vm = pytest.mark.parametrize("name, flags", VMS.values(), ids=VMS)


@each_vm
def test_dead_objects_of_unloaded_classes(need_jdk, name, flags, scratch):
    jvm = Jvm(need_jdk(name), "Unloading", [*flags, *LEAVE_GARBAGE[flags[0]]])
    snapshot = take(jvm, scratch / "core")
    assert snapshot.row("fixture.Unloading$Survivor").instances == snapshot.number("survivors")
    rows = reported_rows(answer("histogram", snapshot.core))
    assert application_rows(rows) == application_rows(snapshot.histogram)
    assert answer("verify", snapshot.core)["verdict"] == "clean"


@each_vm
def test_a_cycle_under_way(need_jdk, name, flags, scratch, pytestconfig):
    for _ in range(pytestconfig.getoption("moments")):
        with Jvm(need_jdk(name), "Churn", [*flags, *KEEP_MOVING[flags[0]]]) as jvm:
            core = jvm.dump(scratch / "core", at_rest=False)
        result = answer("verify", core, status=EITHER)
        assert all(finding["severity"] == "inconclusive" for finding in result["findings"])
        histogram = answer("histogram", core, status=EITHER)
        if histogram["complete"]:
            counted = by_name(histogram["classes"])["fixture.Order"]["instances"]
            assert counted == int(jvm.facts["orders"])
            assert answer("histogram", core, "--jobs", 1) == histogram


@pytest.mark.only(cases=traced)
def test_whatis_and_paths(shop):
    ledger = static_value(shop.core, "fixture.Shop", "ledger")
    found = answer("whatis", shop.core, hex(int(ledger, 16) + 3_000_000))
    assert (found["kind"], found["object"], found["class"]) == ("object", ledger, "[J")
    (path, *_) = answer("paths", shop.core, ledger)["paths"]
    assert [step.get("represents", step["class"]) for step in path] == ["fixture.Shop", "[J"]
