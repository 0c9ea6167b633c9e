"""Cores whose JDK has since been deleted, moved or replaced."""

import shutil

import pytest

from analyzer import answer, refusal, static_value
from corekit.dumping import kernel_writes_cores
from corekit.jvm import Jvm
from snapshots import application_rows, reported_rows, take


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
