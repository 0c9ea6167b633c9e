"""A heap of thousands of classes and scattered references, and too little memory for its graph."""

import json
import os
import re
import subprocess

import pytest

from analyzer import IS_SANITIZED, NO_ANSWER, PROGRAM, answer, run
from corekit.flags import COLLECTORS
from corekit.jdks import SYSTEM, require_jdk
from corekit.jvm import Jvm
from small_disk import in_own_tmpfs

CLASSES = 5000
# Enough for the classes and two threads, and so little more that every large array is a file.
TIGHT_LIMIT = f"--data={64 << 20}"


@pytest.fixture(scope="module")
def service(request, tmp_path_factory):
    jdk = require_jdk((request.config.getoption("jdks") or [SYSTEM])[0])
    flags = [COLLECTORS["G1"], "-Xmx128m"]
    with Jvm(jdk, "Service", flags, ["1000000", str(CLASSES)]) as jvm:
        live = jvm.jcmd.histogram()
        core = jvm.dump(tmp_path_factory.mktemp("service") / "core")
    yield core, live
    core.unlink()


def run_limited(limits, command, core, jobs):
    return subprocess.run(["prlimit", *limits, PROGRAM, command, core, "--json", f"--jobs={jobs}"],
                          capture_output=True, text=True, timeout=120)


def test_every_class_is_counted_and_checked(service):
    core, live = service
    expected = {(row.name, row.instances, row.bytes) for row in live if ".made." in row.name}
    assert len(expected) == CLASSES
    assert {(row["name"], row["instances"], row["bytes"])
            for row in answer("histogram", core)["classes"] if ".made." in row["name"]} == expected
    assert answer("verify", core)["verdict"] == "clean"


def test_solidities_are_the_same_once_there_is_a_dominator_tree(service):
    core, _ = service
    session = run("shell", core, "--json", input=b"dominators --top 1\nsegments\n").stdout
    _, end = json.JSONDecoder().raw_decode(session)
    assert json.loads(session[end:]) == answer("segments", core)


@pytest.mark.skipif(IS_SANITIZED, reason="the sanitizer has its own allocator")
@pytest.mark.parametrize("command", ["leaks", "dominators", "segments"])
def test_a_graph_that_does_not_fit_lives_in_files(service, scratch, monkeypatch, command):
    expected = answer(command, service[0], "--jobs=1")
    monkeypatch.setenv("TMPDIR", str(scratch))
    limited = run_limited([TIGHT_LIMIT], command, service[0], jobs=2)
    assert json.loads(limited.stdout) == expected
    assert not any(scratch.iterdir())


@pytest.mark.skipif(IS_SANITIZED, reason="the sanitizer has its own allocator")
def test_too_little_memory_and_a_full_disk(service, scratch, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(scratch))
    refused = in_own_tmpfs(scratch, 2 << 20, "leaks", service[0], "--jobs=2",
                           launcher=["prlimit", TIGHT_LIMIT])
    assert refused.returncode == NO_ANSWER
    assert re.search(f"`ulimit -d` .* {scratch} .*No space left on device; set TMPDIR",
                     refused.stderr)


def test_the_reports_treemap_is_the_same_for_any_count_of_threads(service):
    pages = [run("report", service[0], "-o", "-", f"--jobs={jobs}").stdout for jobs in (1, 3)]
    assert "fixture.made.Item" in pages[0]
    assert pages[0] == pages[1]


@pytest.mark.skipif(IS_SANITIZED, reason="the sanitizer has its own allocator")
def test_only_the_threads_of_jobs_need_much_memory_even_for_a_cold_core(service):
    def histogram(jobs):
        limits = [f"--data={24 << 20}", f"--stack={8 << 20}"]
        return json.loads(run_limited(limits, "histogram", service[0], jobs).stdout)

    with service[0].open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    assert histogram(2) == answer("histogram", service[0])
    error = histogram(16)["error"]
    assert error["kind"] == "no_threads" and "--jobs" in error["message"]
