"""Cores whose JDK or CDS archive has since been deleted, moved or replaced."""

import shutil

import pytest

from analyzer import PARTIAL, answer, refusal, static_value
from corekit.dumping import kernel_writes_cores
from corekit.errors import run_tool
from corekit.jvm import Jvm
from snapshots import Snapshot, application_rows, reported_rows, take


def orphaned_core(jdk, folder):
    """A core of a copy of the JDK, which is then deleted."""
    copy = jdk.copy_to(folder / "jdk")
    snapshot = take(Jvm(copy, "Shop"), folder / "core")
    shutil.rmtree(copy.home)
    return snapshot


def place(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def check_whole_answer(snapshot, *options):
    rows = reported_rows(answer("histogram", snapshot.core, *options))
    assert application_rows(rows) == application_rows(snapshot.histogram)


def lean_core(jdk, core, flags=()):
    """A core without the unchanged pages of mapped files."""
    with Jvm(jdk, "Shop", flags) as jvm:
        histogram = jvm.jcmd.histogram()
        jvm.leave_out_file_mappings()
        return Snapshot(jvm.dump(core), jdk, jvm.facts, histogram)


def archive_flags(jdk, archive):
    # An archive that the VM relocates is written to all over, and so is dumped whole.
    in_place = ["-XX:ArchiveRelocationMode=0"] if jdk.major >= 17 else []
    return ["-XX:+UnlockDiagnosticVMOptions", f"-XX:SharedArchiveFile={archive}", *in_place]


def dump_archive(jdk, archive, *classes):
    listing = archive.with_suffix(".classes")
    listing.write_text("".join(f"{name}\n" for name in ("java/lang/Object", *classes)))
    archive.unlink(missing_ok=True)
    run_tool(jdk.tool("java"), "-Xmx64m", "-Xshare:dump", f"-XX:SharedClassListFile={listing}",
             *archive_flags(jdk, archive))


def check_signal_is_known(core, lack):
    summary = answer("summary", core, status=PARTIAL)
    assert (summary["crash"]["kind"], summary["crash"]["signal"]) == ("killed", "SIGABRT")
    assert [each["kind"] for each in summary["warnings"]] == [lack]


def check_asks_for(core, archive, cause):
    assert f"class archive {archive}, and {cause}" in refusal("verify", core)
    check_signal_is_known(core, "missing_archive")


@pytest.fixture
def jdk8(need_jdk):
    if not kernel_writes_cores():
        pytest.skip("only the kernel leaves JDK 8's libjvm.so out of a core")
    return need_jdk("8")


@pytest.mark.parametrize("name", ["system", "11", "21", "25"])
def test_later_jdks_need_only_the_core(need_jdk, name, scratch):
    jdk = need_jdk(name)
    if jdk.major == 8:
        pytest.skip("the system JDK is 8")
    snapshot = orphaned_core(jdk, scratch)
    check_whole_answer(snapshot)
    assert static_value(snapshot.core, "fixture.Settings", "CONSTANT") == 42
    assert answer("info", snapshot.core)["vm"]["major"] == jdk.major


def test_jdk8_names_its_library_and_accepts_it_from_elsewhere(jdk8, scratch):
    snapshot = orphaned_core(jdk8, scratch)
    message = refusal("histogram", snapshot.core)
    assert str(snapshot.jdk.libjvm) in message
    assert "--libjvm" in message
    check_signal_is_known(snapshot.core, "missing_libjvm")
    check_whole_answer(snapshot, "--libjvm", jdk8.libjvm)
    place(jdk8.libjvm, scratch / "root" / snapshot.jdk.libjvm.relative_to("/"))
    check_whole_answer(snapshot, "--sysroot", scratch / "root")


def test_jdk8_refuses_another_build(jdk8, need_jdk, scratch):
    other = need_jdk("system").libjvm
    snapshot = orphaned_core(jdk8, scratch)
    assert "build" in refusal("histogram", snapshot.core, "--libjvm", other)
    place(other, snapshot.jdk.libjvm)
    message = refusal("histogram", snapshot.core)
    assert "libjvm.so" in message
    assert "build" in message
    check_whole_answer(snapshot, "--libjvm", jdk8.libjvm)


def test_later_jdk_ignores_another_build(need_jdk, scratch):
    other = need_jdk("8").libjvm
    snapshot = orphaned_core(need_jdk("25"), scratch)
    place(other, snapshot.jdk.libjvm)
    check_whole_answer(snapshot)


def test_moved_jdk_is_found_by_its_folder(jdk, scratch):
    copy = jdk.copy_to(scratch / "jdk")
    snapshot = lean_core(copy, scratch / "core")
    moved = copy.home.rename(scratch / "moved")
    assert str(copy.libjvm) in refusal("histogram", snapshot.core)
    check_whole_answer(snapshot, "--libjvm", moved)
    modules = answer("info", snapshot.core, "--libjvm", moved, status=(0, PARTIAL))["modules"]
    (libjava,) = (module for module in modules if module["path"].endswith("/libjava.so"))
    assert libjava["file"].startswith(str(moved))


def test_stripped_library_and_no_archive(jdk, scratch):
    copy = jdk.copy_to(scratch / "jdk")
    copy.libjvm.unlink()
    run_tool("strip", "-o", copy.libjvm, jdk.libjvm)
    assert ".symtab" not in run_tool("readelf", "-S", copy.libjvm)
    for archive in copy.home.rglob("*.jsa"):
        archive.unlink()
    check_whole_answer(lean_core(copy, scratch / "core"))


def test_private_mappings_left_out_by_the_flag(need_jdk, scratch):
    flags = ["-XX:+UnlockDiagnosticVMOptions", "-XX:-DumpPrivateMappingsInCore"]
    check_whole_answer(take(Jvm(need_jdk("system"), "Shop", flags), scratch / "core"))


def test_archive_is_not_needed_by_default(need_jdk, scratch):
    jdk, archive = need_jdk("system"), scratch / "app.jsa"
    dump_archive(jdk, archive)
    flags = ["-Xshare:on", *archive_flags(jdk, archive)]
    snapshot = take(Jvm(jdk, "Shop", flags), scratch / "core")
    archive.unlink()
    check_whole_answer(snapshot)
    # So small an archive leaves dead objects with stale references in its part of the heap.
    assert answer("verify", snapshot.core)["verdict"] == "clean"


def test_archive_that_the_core_leaves_out(jdk, scratch):
    archive = scratch / "cds" / "app.jsa"
    archive.parent.mkdir()
    dump_archive(jdk, archive, "java/util/zip/CRC32")
    snapshot = lean_core(jdk, scratch / "core", ["-Xshare:on", *archive_flags(jdk, archive)])
    check_whole_answer(snapshot)
    names = {row.name for row in reported_rows(answer("histogram", snapshot.core))}
    assert {"java.lang.String", "java.lang.Thread"} <= names

    kept = archive.rename(scratch / "kept")
    check_asks_for(snapshot.core, archive, "it is not on this machine")
    dump_archive(jdk, archive, "java/util/zip/Adler32")
    check_asks_for(snapshot.core, archive, f"{archive} is another archive")
    kept.rename(scratch / archive.name)
    check_whole_answer(snapshot)


def test_dynamic_archive_that_the_core_leaves_out(need_jdk, scratch):
    jdk, archive = need_jdk("system"), scratch / "top.jsa"
    if jdk.major < 17:
        pytest.skip("dynamic archives came later")
    run_tool(jdk.tool("java"), "-Xmx64m", f"-XX:ArchiveClassesAtExit={archive}", "--list-modules")
    snapshot = lean_core(jdk, scratch / "core", ["-Xshare:on", *archive_flags(jdk, archive)])
    check_whole_answer(snapshot)
    archive.unlink()
    check_asks_for(snapshot.core, archive, "it is not on this machine")
