"""Healthy VMs whose stacks or heap the dumper left out. One warning says why, and what to do."""

import re
from pathlib import Path

import pytest

from analyzer import PARTIAL, answer
from corekit import elf
from corekit.dumping import Ending, kernel_writes_cores
from corekit.flags import COLLECTORS
from corekit.jvm import Jvm
from snapshots import application_rows, reported_rows, take


def only_warning(command, core):
    warnings = answer(command, core, status=PARTIAL)["warnings"]
    assert len(warnings) == 1, warnings
    return warnings[0]


def test_stacks_that_gcore_wrote_as_zeros(need_jdk, scratch):
    snapshot = take(Jvm(need_jdk("27"), "Shop", ending=Ending.GCORE), scratch / "core")
    core = snapshot.core
    if all(any(elf.read_memory(core, pointer, 8)) for pointer in elf.thread_pointers(core)):
        pytest.skip("this kernel and gdb dump every stack")
    verdict = answer("verify", core, status=PARTIAL)
    assert verdict["verdict"] == "inconclusive"
    assert [each["kind"] for each in verdict["findings"]] == ["stacks_not_dumped"]
    for command in ("summary", "threads", "histogram"):
        warning = only_warning(command, core)
        assert warning["kind"] == "stacks_not_dumped"
        assert "kernel core" in warning["message"]
    rows = reported_rows(answer("histogram", core, status=PARTIAL))
    assert application_rows(rows) == application_rows(snapshot.histogram)


@pytest.mark.parametrize("collector", ["Serial", "G1", "ZGC"])
def test_a_heap_that_the_filter_left_out(need_jdk, collector, scratch):
    if not kernel_writes_cores():
        pytest.skip("the kernel writes no core files here")
    flags = [COLLECTORS[collector], *([f"-XX:AllocateHeapAt={scratch}"] * (collector != "ZGC"))]

    def dump_with(setting):
        with Jvm(need_jdk("system"), "Shop", flags) as jvm:
            Path(f"/proc/{jvm.pid}/coredump_filter").write_text(setting)
            return jvm.dump(scratch / "core")

    core = dump_with("0x31")
    warnings = [only_warning(each, core) for each in ("summary", "threads", "histogram")]
    assert {warning["kind"] for warning in warnings} == {"heap_not_dumped"}
    findings = answer("verify", core, status=PARTIAL)["findings"]
    assert [each["kind"] for each in findings] == ["heap_not_dumped"]
    advised = re.search(r"write (0x\w+)", warnings[0]["message"])[1]
    assert answer("verify", dump_with(advised))["verdict"] == "clean"
