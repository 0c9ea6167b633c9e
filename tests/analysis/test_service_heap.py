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

CLASSES = 5000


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
def test_a_refusal_for_lack_of_memory_says_how_much_is_enough(service):
    def leaks(mebibytes):
        return run_limited([f"--data={mebibytes << 20}"], "leaks", service[0], jobs=2)

    cap = 70
    refused = leaks(cap)
    error = json.loads(refused.stdout)["error"]
    assert (refused.returncode, error["kind"]) == (NO_ANSWER, "out_of_memory")
    more = re.search(r"the graph of .* `ulimit -d` .*; allow (\d+)\.\d MiB more", error["message"])
    assert json.loads(leaks(cap + int(more[1]) + 2).stdout) == answer("leaks", service[0])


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
