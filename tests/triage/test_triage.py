"""Batches of real cores: grouping, verdicts, limits and whatever else lies in the folder."""

import contextlib
import json
import os
import re
import signal
import struct
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from analyzer import (IS_SANITIZED, NO_ANSWER, PARTIAL, PROGRAM, USAGE, answer, heed_ctrl_c,
                      refusal, run, static_value, text)
from cluster import dask_cluster
from corekit import elf
from corekit.errors import run_tool
from corekit.flags import COLLECTORS
from corekit.jdks import SYSTEM, require_jdk
from faults import die
from scripting import needs_module
from terminal import shown_on_terminal

CORRUPT = 1
GROUPS = [{"encode", "encode-hot", "encode.zst"}, {"heap", "heap-serial"}, {"decode"}]


@pytest.fixture(scope="module")
def crashes(request):
    jdk = require_jdk((request.config.getoption("jdks") or [SYSTEM])[0])
    with tempfile.TemporaryDirectory(prefix="vmcore-test-") as name:
        folder = Path(name).resolve()
        (folder / "older").mkdir()
        die(jdk, "encode", folder / "encode", [COLLECTORS["G1"]])
        die(jdk, "encode", folder / "older/encode-hot", [COLLECTORS["Parallel"]], hot=True)
        die(jdk, "decode", folder / "decode", [COLLECTORS["G1"]])
        die(jdk, "heap", folder / "heap", [COLLECTORS["G1"]])
        die(jdk, "heap", folder / "older/heap-serial", [COLLECTORS["Serial"]])
        run_tool("zstd", "-1", folder / "encode")
        yield folder


@pytest.fixture(scope="module")
def endless(crashes):
    """A core whose unpacking outlasts any test, and takes no room."""
    with tempfile.TemporaryDirectory(prefix="vmcore-test-") as name:
        start, zeros = Path(name, "start"), Path(name, "zeros")
        start.write_bytes(elf.read_at(crashes / "encode", 0, 4096))
        zeros.touch()
        os.truncate(zeros, 2 ** 26)
        run_tool("zstd", "--rm", start, zeros)
        start.write_bytes(Path(f"{start}.zst").read_bytes()
                          + Path(f"{zeros}.zst").read_bytes() * 2 ** 14)
        yield start


def groups(document):
    return [{Path(core).name for core in bucket["cores"]} for bucket in document["buckets"]]


def verdicts(document):
    return {Path(result["core"]).name: result["verdict"] for result in document["results"]}


def failures(document):
    return {Path(failure["core"]).name: failure["kind"] for failure in document["failed"]}


def lines(records):
    return [json.loads(line) for line in records.read_text().splitlines()]


def children_of(pid):
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(stat.read_text().rpartition(")")[2].split()[1]) == pid:
                found.append(int(stat.parent.name))
    return found


def is_running(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def wait_for(condition):
    deadline = time.monotonic() + 100
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value


@contextlib.contextmanager
def started(*args):
    with subprocess.Popen([PROGRAM, "triage", *args, "--json"], stdout=subprocess.PIPE,
                          start_new_session=True,
                          preexec_fn=heed_ctrl_c) as batch:
        try:
            yield batch
        finally:
            batch.kill()


def test_groups_by_cause_and_ranks(crashes):
    document = answer("triage", crashes)
    assert groups(document) == GROUPS
    assert set(verdicts(document).values()) == {"clean"}
    assert document["failed"] == []
    assert str(crashes / "older/encode-hot") in document["buckets"][0]["cores"]
    assert "SIGSEGV" in document["buckets"][0]["title"]
    assert "Java heap space" in document["buckets"][1]["title"]


def test_quick_gives_the_same_groups_in_a_table(crashes):
    document = answer("triage", crashes, "--quick", "--jobs", 1)
    assert groups(document) == GROUPS
    assert set(verdicts(document).values()) == {None}
    shown = text("triage", crashes, "--quick")
    assert shown.startswith("6 cores with 3 signatures\n")
    assert re.findall(r"^ +(\d) +(\d) +- +\S", shown, re.MULTILINE) == [
        ("1", "3"), ("2", "2"), ("3", "1")]


def test_corruption_outranks_a_failure(sample, crashes, scratch):
    ledger = int(static_value(sample.core, "fixture.Shop", "ledger"), 16)
    (scratch / "empty").touch()
    paths = [sample.core, crashes / "heap", scratch / "empty"]
    with elf.overwritten(sample.core, elf.file_offset(sample.core, ledger + 8),
                         struct.pack("<I", 0x41414141)):
        document = json.loads(text("triage", *paths, "--json", status=CORRUPT))
        answer("triage", *paths, "--quick", status=PARTIAL)
    assert verdicts(document) == {"core": "corrupt", "heap": "clean"}
    assert failures(document) == {"empty": "empty_file"}


def test_no_file_stops_the_batch(crashes, scratch):
    (scratch / "hs_err_pid1.log").write_text("#\n# A fatal error has been detected by the Java\n")
    (scratch / "notes.txt").write_text("Ask Zoë.\n")
    (scratch / "events.jfr").write_bytes(b"FLR\0\0\2\0\1" + bytes(100))
    (scratch / "java.crash").write_text("ProblemType: Crash\n")
    (scratch / "empty").touch()
    (scratch / "noise").write_bytes(bytes(range(256)))
    (scratch / "cut").write_bytes(elf.read_at(crashes / "heap", 0, 2 ** 20))
    os.mkfifo(scratch / "pipe")
    (scratch / "dangling").symlink_to("nowhere")
    (scratch / "loop").symlink_to(scratch)
    (scratch / "again").symlink_to(crashes / "heap")
    document = answer("triage", scratch, crashes / "heap", crashes / "heap", scratch / "absent",
                      "--records", scratch / "records", status=PARTIAL)
    assert [bucket["cores"] for bucket in document["buckets"]] == [[str(crashes / "heap")]]
    assert failures(document) == {
        "empty": "empty_file", "noise": "not_elf", "cut": "truncated_core", "pipe": "not_a_file",
        "dangling": "missing_file", "absent": "missing_file"}
    assert document["passed_over"] == 4

    recorded = (scratch / "records").read_text()
    again = answer("triage", scratch, crashes / "heap", scratch / "absent",
                   "--records", scratch / "records", status=PARTIAL)
    assert (again["buckets"], again["failed"]) == (document["buckets"], document["failed"])
    assert (scratch / "records").read_text() == recorded


def test_odd_names_are_listed_and_resumed(crashes, scratch):
    names = ['-a "b"\n\x1b[2J', os.fsdecode(b"caf\xe9"), os.fsdecode(b"caf\xe8")]
    (scratch / "in").mkdir()
    for name in names:
        elf.sparse_copy(crashes / "encode.zst", scratch / "in" / name)
    args = ["triage", scratch / "in", "--quick", "--records", scratch / "records"]
    assert "\x1b" not in text(*args)
    document = answer(*args)
    assert document["resumed"] == document["buckets"][0]["count"] == 3
    assert str(scratch / "in" / names[0]) in document["buckets"][0]["cores"]


def test_time_limit_costs_only_the_slow_core(crashes, endless, scratch):
    args = ["--records", scratch / "records"]
    answer("triage", crashes / "heap", *args)
    document = answer("triage", endless, crashes / "heap", *args, "--timeout", "0.2s",
                      status=PARTIAL)
    assert failures(document) == {endless.name: "timeout"}
    assert groups(document) == [{"heap"}]
    assert answer("triage", endless, *args, "--timeout", "200ms", status=PARTIAL)["resumed"] == 1
    assert answer("triage", endless, *args, "--timeout", "300ms", status=PARTIAL)["resumed"] == 0


@pytest.mark.skipif(IS_SANITIZED, reason="the sanitizer has its own allocator")
def test_memory_limit_leaves_out_the_mapped_core(crashes):
    core = crashes / "heap"
    assert core.stat().st_size > 64 * 2 ** 20
    assert verdicts(answer("triage", core, "--memory", "48 MiB", "-j", 64)) == {"heap": "clean"}
    document = answer("triage", core, "--memory", "64k", status=PARTIAL)
    # Where a library does not check what malloc returns, the child dies instead.
    assert failures(document)["heap"] in ("out_of_memory", "died")
    assert "--memory" in document["failed"][0]["error"]


def test_child_that_dies_costs_only_its_core(crashes, endless):
    with started(endless, crashes / "heap", "-j", "1") as batch:
        (child,) = wait_for(lambda: children_of(batch.pid))
        os.kill(child, signal.SIGKILL)
        document = json.loads(batch.communicate()[0])
    assert batch.returncode == PARTIAL
    assert "SIGKILL" in document["failed"][0]["error"]
    assert verdicts(document) == {"heap": "clean"}


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["ctrl_c", "kill"])
def test_interrupted_run_leaves_no_child_and_resumes(crashes, endless, scratch, ending):
    records = scratch / "records"
    with started(endless, crashes / "heap", "-j", "2", "--records", records) as batch:
        # The second core finishes while the first is still running.
        wait_for(lambda: records.exists() and records.read_text().endswith("\n"))
        (child,) = children_of(batch.pid)
        (os.killpg if ending == signal.SIGINT else os.kill)(batch.pid, ending)
        assert batch.wait() == -ending
        wait_for(lambda: not is_running(child))
    assert [record["core"] for record in lines(records)] == [str(crashes / "heap")]
    document = answer("triage", crashes / "heap", crashes / "decode", "--records", records)
    assert document["resumed"] == 1
    assert len(lines(records)) == 2


def test_what_a_record_answers_for(crashes, scratch, monkeypatch):
    core, records = elf.sparse_copy(crashes / "heap", scratch / "core"), scratch / "records"

    def resumed(*options, path=core):
        return answer("triage", path, "--records", records, *options)["resumed"]

    assert [resumed("--quick"), resumed("--quick"), resumed(), resumed(), resumed("--quick")] == [
        0, 1, 0, 1, 1]
    assert [record["verdict"] for record in lines(records)] == [None, "clean"]
    monkeypatch.chdir(scratch)
    assert resumed(path=".") == 1

    records.write_bytes(records.read_bytes()[:-30])
    assert resumed() == 0
    assert [record["verdict"] for record in lines(records)] == [None, "clean"]

    before = core.stat()
    elf.write_at(core, 0, elf.read_at(core, 0, 1))
    os.utime(core, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert resumed() == 0


def test_merged_runs_equal_one_run(crashes, scratch):
    one, two = scratch / "one", scratch / "two"
    answer("triage", crashes / "older", crashes / "heap", "--records", one)
    answer("triage", *crashes.glob("*e*code*"), crashes / "heap", "--quick", "--records", two)
    merged = answer("triage", "--merge", one, two)
    assert groups(merged) == GROUPS
    assert verdicts(merged)["heap"] == "clean"


def test_records_are_never_written_to_a_core(crashes):
    before = (crashes / "decode").stat()
    message = refusal("triage", crashes / "heap", "--records", crashes / "decode")
    assert "not a records file" in message
    assert (crashes / "decode").stat().st_mtime_ns == before.st_mtime_ns


def test_progress_shows_only_on_a_terminal(crashes):
    args = ["triage", crashes / "heap", crashes / "decode", "--quick"]
    shown = shown_on_terminal(*args)
    assert re.findall(r"Examining \[[# ]+\] +(\d+)%", shown) == ["0", "50", "100"]
    assert shown_on_terminal(*args, "-q") == ""
    assert run(*args).stderr == ""


@pytest.mark.parametrize("option", ["--timeout=soon", "--timeout=0", "--timeout=nan",
                                    "--memory=512", "--memory=-1g"])
def test_malformed_limits(scratch, option):
    assert option.partition("=")[0] in refusal("triage", scratch, option, status=USAGE)


@needs_module
def test_a_cluster_that_loses_a_worker_answers_as_a_local_run(crashes, endless, scratch):
    (scratch / "odd").mkdir()
    (scratch / "odd" / os.fsdecode(b"empty \xff\n")).touch()
    (scratch / "odd/notes").write_text("plain text\n")
    paths, records = [crashes, scratch / "odd"], scratch / "records"
    local = answer("triage", *paths, status=PARTIAL)
    assert (groups(local), len(local["failed"]), local["passed_over"] > 0) == (GROUPS, 1, True)
    with dask_cluster(scratch) as cluster:
        remote = ["--scheduler", cluster.address]
        place, victim = next(iter(cluster.workers.items()))
        # While it is stopped, its share of the work keeps the run from ending.
        victim.send_signal(signal.SIGSTOP)
        with started(*paths, *remote, "--records", records) as batch:
            wait_for(lambda: records.exists() and records.read_text())
            assert cluster.client.processing()[place] and batch.poll() is None
            victim.kill()
            assert json.loads(batch.communicate(timeout=100)[0]) == local
        assert batch.returncode == PARTIAL
        assert len(lines(records)) == 7
        assert answer("triage", *paths, "--records", records, status=PARTIAL)["resumed"] >= 6

        quick = answer("triage", crashes / "heap", *remote, "--quick")
        assert verdicts(quick) == {"heap": None}
        late = answer("triage", endless, *remote, "--timeout", "0.2s", status=PARTIAL)
        assert failures(late) == {"start": "timeout"}


@needs_module
def test_a_cluster_that_cannot_be_used_is_refused(crashes, scratch, monkeypatch):
    assert "check the address" in run("triage", crashes, "--scheduler", "nonsense://",
                                      status=NO_ANSWER).stderr
    assert "address" in refusal("triage", crashes, "--scheduler", "", status=USAGE)
    monkeypatch.setenv("VMCORE_PYTHON", str(scratch / "python"))
    assert "install python3" in refusal("triage", crashes, "--scheduler", "nonsense://")
