"""A signature is equal for real cores with one cause, and differs between causes."""

import shutil

import pytest

from analyzer import answer
from corekit.errors import run_tool
from corekit.flags import COLLECTORS
from faults import FAULTS, die, line_after

INTERPRETED = [COLLECTORS["Serial"], "-Xint"]
C1 = [COLLECTORS["Parallel"], "-Xbatch", "-XX:TieredStopAtLevel=1"]
C2 = [COLLECTORS["G1"], "-Xbatch", "-XX:-TieredCompilation"]


def summary_of(jdk, way, folder, flags=(), hot=False):
    core = die(jdk, way, folder / "core", flags, hot).core
    summary = answer("summary", core)
    core.unlink()
    return summary


def java_frames(summary):
    return [frame for frame in summary["crash"]["frames"] if frame["kind"] != "native"]


def test_native_crash_in_every_tier_and_collector(jdk, scratch):
    cold = summary_of(jdk, "encode", scratch, INTERPRETED)
    hot = [summary_of(jdk, "encode", scratch, flags, hot=True) for flags in (C1, C2)]
    assert java_frames(cold)[1]["kind"] == "interpreted"
    assert all(java_frames(each)[1]["inlined"] for each in hot)
    assert {each["signature"] for each in (cold, *hot)} == {
        f"signal|SIGSEGV|codec::store(char*, int)|{FAULTS}.encode:{line_after('void encode(')}"}


def test_unsafe_crash_in_the_vm_or_inlined_into_compiled_code(jdk, scratch):
    cold = summary_of(jdk, "poke", scratch, INTERPRETED)
    hot = [summary_of(jdk, "poke", scratch, flags, hot=True) for flags in (C1, C2)]
    assert cold["crash"]["frames"][0]["module"].endswith("libjvm.so")
    top = hot[1]["crash"]["frames"][0]
    assert (top["kind"], top["inlined"], top["approximate"]) == ("compiled", True, True)
    assert top["line"] == line_after("void poke(")
    assert {each["signature"] for each in (cold, *hot)} == {f"signal|SIGSEGV|{FAULTS}.poke"}


@pytest.mark.parametrize("way, site", [("prod", ".prod"), ("peek", "$Reader.touch")])
def test_inlined_accesses_of_one_compiled_method_differ(need_jdk, scratch, way, site):
    summary = summary_of(need_jdk("system"), way, scratch, C2, hot=True)
    assert summary["crash"]["frames"][0]["inlined"]
    assert summary["signature"] == f"signal|SIGSEGV|{FAULTS}{site}"


@pytest.mark.parametrize("way", ["poke", "heap", "jni_fatal"])
def test_symbols_of_libjvm_do_not_matter(need_jdk, scratch, way):
    jdk = need_jdk("25")
    copy = jdk.copy_to(scratch / "jdk")
    core = die(copy, way, scratch / "core").core
    with_symbols = answer("summary", core)
    copy.libjvm.unlink()
    run_tool("strip", "-o", copy.libjvm, jdk.libjvm)
    stripped = answer("summary", core)
    shutil.rmtree(copy.home)
    assert with_symbols["crash"]["frames"] != stripped["crash"]["frames"]
    assert with_symbols["signature"] == stripped["signature"]
    assert with_symbols["signature"] == answer("summary", core)["signature"]


def test_each_cause_has_its_own(need_jdk, scratch):
    jdk = need_jdk("system")
    ways = ["encode", "decode", "read", "copy", "poke", "prod", "native_thread", "assertion",
            "heap", "array_limit", "killed", "aborted", "waiting", "deadlocked"]
    signatures = {summary_of(jdk, way, scratch)["signature"]: way for way in ways}
    assert list(signatures.values()) == ways
