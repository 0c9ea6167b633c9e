"""info and summary, against jcmd."""

import os
from pathlib import Path

import pytest

from analyzer import COMPLETE, PARTIAL, answer, text
from cases import CRASH, EXHAUST
from corekit.dumping import kernel_writes_cores
from corekit.jvm import Jvm

FIXED_COUNTERS = ("java.property.java.vm.version", "sun.rt.javaCommand", "sun.os.hrt.frequency",
                  "sun.rt.createVmBeginTime")


def holds_counters(shop):
    """They are in a shared file. Older VMs leave that out until their crash handler unlinks it."""
    unlinked = shop.case.ending in (CRASH, EXHAUST) and kernel_writes_cores()
    return shop.dumps_shared_files or unlinked


def info(shop):
    status = COMPLETE if holds_counters(shop) else (COMPLETE, PARTIAL)
    return answer("info", shop.core, status=status)


def test_vm_is_identified(shop):
    vm = info(shop)["vm"]
    assert (vm["major"], vm["collector"]) == (shop.jdk.major, shop.case.collector)
    assert vm["version"] == shop.properties["java.vm.version"]
    assert vm["name"]


def test_command_line(shop):
    found = info(shop)
    assert found["jvm_args"] == shop.jvm_args
    assert found["java_command"] == "fixture.Shop two words"
    assert " ".join(shop.jvm_args) in found["command_line"]
    assert found["command_line"].endswith(found["java_command"])


def test_flags_equal_jcmd(shop):
    flags = info(shop)["flags"]
    # jcmd prints an unset string as empty, and a double with six decimals.
    reported = {name: "" if flags[name] is None else flags[name] for name in shop.flags}
    live = {name: pytest.approx(value, abs=1e-6) if isinstance(value, float) else value
            for name, value in shop.flags.items()}
    changed_by_c2 = {"LoopMaxUnroll": None}
    assert reported | changed_by_c2 == live | changed_by_c2
    assert flags["UnlockExperimentalVMOptions"] is True


def test_properties_equal_jcmd(shop):
    # jcmd's own request sets the time zone, by printing a date.
    ignored = {"user.timezone": None}
    assert info(shop)["properties"] | ignored == shop.properties | ignored


def test_counters_equal_jcmd_or_are_absent(shop):
    counters = info(shop)["counters"]
    if counters or holds_counters(shop):
        assert {name: counters[name] for name in FIXED_COUNTERS} == {
            name: shop.counters[name] for name in FIXED_COUNTERS}
        # jcmd makes up the sun.perfdata counters from the header of their memory.
        missing = shop.counters.keys() - counters.keys()
        assert all(name.startswith("sun.perfdata.") for name in missing)


def test_modules_place_libjvm(shop):
    modules = info(shop)["modules"]
    (libjvm,) = (module for module in modules if module["path"].endswith("/libjvm.so"))
    assert Path(libjvm["path"]) == shop.jdk.libjvm.resolve()
    field = answer("field", shop.core, "Universe::_collectedHeap", "--as", "address")
    assert int(libjvm["start"], 16) < int(field["address"], 16)
    assert int(libjvm["end"], 16) - int(libjvm["start"], 16) > 10 << 20
    assert any(Path(module["path"]).name.startswith("libc") for module in modules)


def test_summary_is_the_default_and_fits_a_screen(shop):
    output = text(shop.core)
    assert output == text("summary", shop.core)
    assert len(output.splitlines()) <= 40
    assert shop.case.collector in output
    assert answer("summary", shop.core)["vm"] == info(shop)["vm"]


def test_summary_agrees_with_the_heap_commands(shop):
    summary, histogram = answer("summary", shop.core), answer("histogram", shop.core)
    top = summary["top_classes"]
    assert top == histogram["classes"][:len(top)]
    assert "fixture.Order" in {each["name"] for each in top}
    assert summary["heap"]["objects"] == histogram["total"]["instances"]
    assert summary["heap"]["used_bytes"] == histogram["total"]["bytes"]
    # The collector also counts open allocation buffers and padding.
    assert 0 <= answer("heap", shop.core)["used_bytes"] - histogram["total"]["bytes"] < 12 << 20
    assert summary["heap"]["gc_in_progress"] is False


def test_the_environment_and_the_limits(jdk, scratch):
    with Jvm(jdk, "Plain", ["-Xmx80m", "-Xss640k"]) as jvm:
        variables = Path(f"/proc/{jvm.pid}/environ").read_text().split("\0")[:-1]
        core = jvm.dump(scratch / "core")
    told = answer("info", core, status=(COMPLETE, PARTIAL))
    assert told["environment"] == dict(each.split("=", 1) for each in variables)
    limits = told["limits"]
    assert (limits["heap_bytes"], limits["thread_stack_bytes"]) == (80 << 20, 640 << 10)
    assert limits["machine_processors"] == os.sysconf("SC_NPROCESSORS_CONF")
