"""Processes without a supported VM: real cores of a C program, some with a VM's marks."""

import json
import shutil
import tempfile
from pathlib import Path

import pytest

from analyzer import PARTIAL, answer, refusal, run, text
from corekit import dumping, native, synthetic
from corekit.dumping import Ending
from corekit.errors import run_tool
from corekit.process import Process


@pytest.fixture(scope="module")
def folder():
    with tempfile.TemporaryDirectory(prefix="vmcore-test-") as name:
        yield Path(name).resolve()


def compile_standalone(folder, name="standalone", *options):
    run_tool("gcc", "-O1", "-o", folder / name, native.SOURCES / "standalone.c", *options)
    return folder / name


def die(program, how, core, ending=Ending.CRASH):
    with Process([str(program), how], ending) as process:
        return process.dump(core)


@pytest.fixture(scope="module")
def program(folder):
    return compile_standalone(folder)


@pytest.fixture(scope="module")
def fault(program):
    return die(program, "fault", program.parent / "fault.core")


def symbols(frames):
    return [frame["symbol"] for frame in frames]


def check_fault(summary):
    crash = summary["crash"]
    assert (crash["kind"], crash["signal"], crash["fault_address"]) == ("signal", "SIGSEGV", "0x28")
    assert symbols(crash["frames"])[:2] == ["store_total", "main"]


def test_a_fault_without_a_vm(fault):
    summary = answer("summary", fault)
    check_fault(summary)
    assert set(summary["vm"].values()) == {None} == set(summary["heap"].values())
    assert [each["kind"] for each in summary["warnings"]] == ["not_java"]
    assert summary["signature"] == "signal|SIGSEGV|store_total|standalone"
    shown = text(fault)
    assert shown.startswith('thread "standalone" touched address 0x28 in standalone\n')
    assert "  at store_total+" in shown
    assert "no HotSpot JVM" in refusal("histogram", fault)


def test_it_has_every_key_of_a_jvms_summary(fault, sample):
    ours, usual = answer("summary", fault), answer("summary", sample.core)
    for key in ("vm", "heap"):
        assert ours[key].keys() == usual[key].keys()
    assert ours.keys() == usual.keys()


def test_a_failed_assertion(program, scratch):
    crash = answer("summary", die(program, "assert", scratch / "core"))["crash"]
    assert crash["signal"] == "SIGABRT"
    assert "Assertion `strcmp(how" in crash["message"]
    assert "check_total" in symbols(crash["frames"])


@pytest.mark.parametrize("how", ["handled", "informed"])
def test_the_fault_behind_a_handlers_own_signal(program, scratch, how):
    if not dumping.kernel_writes_cores():
        pytest.skip("gdb stops at the first signal")
    summary = answer("summary", die(program, how, scratch / "core"))
    check_fault(summary)
    assert summary["crash"]["access"] == "write"


@pytest.mark.parametrize("ending, kind", [(Ending.ABORT, "killed"), (Ending.GCORE, None)])
def test_a_process_that_did_not_crash_shows_its_stack(program, scratch, ending, kind):
    core = die(program, "fault", scratch / "core", ending)
    summary = answer("summary", core)
    assert (summary["crash"] and summary["crash"]["kind"]) == kind
    (thread,) = summary["threads"]
    assert "main" in symbols(thread["frames"])
    assert "  at main+" in text(core)


@pytest.mark.parametrize("identity, version", [("GraalVM 22.3.0 Java 17 CE", "22.3.0"),
                                               ("Oracle GraalVM 17.0.7+4", "17.0.7+4")])
def test_a_native_image_of_an_unknown_layout(scratch, identity, version):
    image = compile_standalone(scratch, "image", f'-DIDENTITY="{identity}"')
    core = die(image, "fault", scratch / "core")
    check_fault(answer("summary", core, status=PARTIAL))
    image.unlink()
    vm = answer("summary", core, status=PARTIAL)["vm"]
    assert (vm["name"], vm["version"], vm["major"]) == ("GraalVM Native Image", version, 17)
    assert "a core of GraalVM Native Image" in refusal("threads", core)


def test_a_native_image_that_unpacked_itself(scratch):
    image = compile_standalone(scratch, "image", '-DIDENTITY="21.0.2+13"')
    with Process([str(image), "unpacked"], Ending.CRASH) as process:
        assert str(image) not in Path(f"/proc/{process.pid}/maps").read_text()
        core = process.dump(scratch / "core")
    summary = answer("summary", core, status=PARTIAL)
    assert (summary["vm"]["name"], summary["vm"]["major"]) == ("GraalVM Native Image", 21)
    check_fault(summary)


@pytest.mark.parametrize("library, name, said", [
    ("libart.so", "Android ART", "a core of Android ART"),
    ("libj9vm29.so", "Eclipse OpenJ9 VM", "a core of an OpenJ9 VM"),
    ("libjvm.so", None, "no HotSpot JVM"),
])
def test_a_vm_known_by_its_library(scratch, library, name, said):
    run_tool("gcc", "-shared", "-o", scratch / library, "-xc", "/dev/null")
    host = compile_standalone(scratch, "host", "-Wl,--no-as-needed", scratch / library)
    core = die(host, "fault", scratch / "core")
    summary = answer("summary", core, status=PARTIAL)
    check_fault(summary)
    assert summary["vm"]["name"] == name
    assert "unsupported_vm" in [each["kind"] for each in summary["warnings"]]
    assert said in refusal("classes", core)
    (bucket,) = answer("triage", core, status=PARTIAL)["buckets"]
    assert bucket["signature"] == summary["signature"]


@pytest.mark.parametrize("library, said", [
    ("/apex/com.android.art/lib64/libart.so", "a core of Android ART from another CPU (ppc64)"),
    ("/jdk/lib/default/libj9vm29.so", "a core of an OpenJ9 VM from another CPU (ppc64)"),
    ("/lib/libc.so.6", "a core from another CPU (ppc64)"),
])
def test_the_vm_of_another_cpu_is_named(scratch, library, said):
    core = synthetic.write_core(scratch / "core", [], [library], synthetic.EM_PPC64)
    assert said in refusal("summary", core)
    run_tool("gzip", core)
    assert said in refusal("summary", f"{core}.gz")


def test_triage_groups_by_program_and_function(program, fault, scratch):
    cores = scratch / "cores"
    cores.mkdir()
    shutil.copy(fault, cores / "first")
    die(program, "fault", cores / "second")
    die(program, "assert", cores / "assertion")
    die(shutil.copy(program, scratch / "other"), "fault", cores / "other")
    records = scratch / "records.jsonl"
    triage = answer("triage", cores, "--records", records)
    assert sorted([Path(core).name for core in bucket["cores"]]
                  for bucket in triage["buckets"]) == [
        ["assertion"], ["first", "second"], ["other"]]
    assert triage["buckets"][0]["title"] == "SIGSEGV in store_total (standalone)"
    assert answer("triage", cores, "--records", records)["resumed"] == 4


def test_triage_examines_again_what_an_older_release_refused(fault, scratch):
    records = scratch / "records.jsonl"
    run("triage", fault, "--records", records)
    record = json.loads(records.read_text())
    record.update(signature=None, title=None, error={"kind": "not_java", "message": "no JVM"})
    records.write_text(json.dumps(record) + "\n")
    assert len(answer("triage", records, "--merge", status=PARTIAL)["failed"]) == 1
    assert len(answer("triage", fault, "--records", records)["buckets"]) == 1
