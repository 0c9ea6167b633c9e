"""A healthy VM, stopped wherever it happens to be, is never called corrupt."""

import pytest

from analyzer import COMPLETE, PARTIAL, answer, by_name
from corekit.flags import COLLECTORS
from corekit.jvm import Jvm

EITHER = (COMPLETE, PARTIAL)


def collectors_of(jdk):
    return ["Serial", "Parallel", "G1", *(["CMS"] if jdk.major < 14 else [])]


def orders_counted(histogram):
    return by_name(histogram["classes"])["fixture.Order"]["instances"]


def test_allocating_and_locking_threads(jdk, scratch, pytestconfig):
    for collector in collectors_of(jdk) * pytestconfig.getoption("moments"):
        with Jvm(jdk, "Churn", [COLLECTORS[collector]]) as jvm:
            core = jvm.dump(scratch / "core")
        result = answer("verify", core, status=EITHER)
        assert all(finding["severity"] == "inconclusive" for finding in result["findings"])
        histogram = answer("histogram", core, status=EITHER)
        counted, orders = orders_counted(histogram), int(jvm.facts["orders"])
        assert counted == orders if histogram["complete"] else counted > orders / 2


def test_a_collection_in_progress_is_said_and_is_no_corruption(jdk, scratch):
    # The loop spends nearly all its time collecting, but not quite all.
    for _ in range(10):
        with Jvm(jdk, "Churn", [COLLECTORS["G1"]], ["gc"]) as jvm:
            core = jvm.dump(scratch / "core")
        summary = answer("summary", core, status=EITHER)
        if summary["heap"]["gc_in_progress"]:
            break
    else:
        pytest.fail("no core was taken during a collection")
    assert answer("verify", core, status=PARTIAL)["verdict"] == "inconclusive"
    histogram = answer("histogram", core, status=PARTIAL)
    assert "gc_in_progress" in {warning["kind"] for warning in histogram["warnings"]}
    assert orders_counted(histogram) == pytest.approx(int(jvm.facts["orders"]), rel=0.5)
