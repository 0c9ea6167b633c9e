"""The index of a large heap, which one command keeps for the next."""

import json
import os
import stat
import struct
import subprocess
import time

import pytest

from analyzer import IS_SANITIZED, PROGRAM, answer, run, static_value
from corekit import elf
from corekit.flags import COLLECTORS, NO_FILE_MAPPINGS
from corekit.jdks import SYSTEM, require_jdk
from corekit.jvm import Jvm

pytestmark = pytest.mark.skipif(IS_SANITIZED, reason="millions of objects take minutes there")

NODES = 4_100_000
NODE_BYTES = 16


def await_settled(file):
    """A file that has just changed could change again with no new time stamp."""
    time.sleep(max(0, file.stat().st_ctime + 3.1 - time.time()))


@pytest.fixture(scope="module")
def core(request, tmp_path_factory):
    jdk = require_jdk((request.config.getoption("jdks") or [SYSTEM])[0])
    flags = [COLLECTORS["Serial"], "-Xmx256m", *NO_FILE_MAPPINGS]
    with Jvm(jdk, "Tangle", flags, ["list", str(NODES)]) as jvm:
        core = jvm.dump(tmp_path_factory.mktemp("list") / "core")
    yield core
    core.unlink()


@pytest.fixture
def cache(core, scratch, monkeypatch):
    await_settled(core)
    monkeypatch.setenv("XDG_CACHE_HOME", str(scratch / "cache"))
    return scratch / "cache/vmcore-analyze/graphs"


def list_bytes(core, *options):
    """What the list's head retains, and whether the cache was used."""
    result = run("dominators", core, "--class", "fixture.Tangle$Node", "--top", 1, "--json", "-v",
                 *options)
    (head,) = json.loads(result.stdout)["objects"]
    return head["retained_bytes"], "the index is in" in result.stderr


def test_later_commands_answer_the_same_from_a_private_file(core, cache):
    head = static_value(core, "fixture.Tangle", "head")
    questions = [("leaks", core), ("dominators", core), ("paths", core, head), ("segments", core)]
    expected = [answer(*question, "--no-cache") for question in questions]
    assert not cache.exists()
    assert list_bytes(core) == (NODES * NODE_BYTES, False)
    assert list_bytes(core) == (NODES * NODE_BYTES, True)
    assert list_bytes(core, "--no-cache") == (NODES * NODE_BYTES, False)
    assert [answer(*question) for question in questions] == expected
    (file,) = cache.iterdir()
    assert [stat.S_IMODE(each.stat().st_mode) for each in (cache, file)] == [0o700, 0o600]
    assert b"fixture" not in file.read_bytes()


def test_a_core_that_changed_is_read_anew_whatever_its_time_stamp(core, cache):
    assert list_bytes(core) == (NODES * NODE_BYTES, False)
    head = static_value(core, "fixture.Tangle", "head")
    before = core.stat()
    with elf.overwritten(core, elf.file_offset(core, int(head, 16) + 12), struct.pack("I", 0)):
        os.utime(core, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert list_bytes(core) == (NODE_BYTES, False)
        await_settled(core)
        assert list_bytes(core) == (NODE_BYTES, False)


@pytest.mark.parametrize("damage", [
    lambda data: data[:len(data) // 2], lambda data: b"", lambda data: b"\xff" * 64 + data[64:],
    lambda data: data[:-100_000] + bytes([data[-100_000] ^ 1]) + data[-99_999:]],
    ids=["cut", "empty", "header", "one bit"])
def test_a_damaged_index_is_replaced(core, cache, damage):
    list_bytes(core)
    (file,) = cache.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert list_bytes(core) == (NODES * NODE_BYTES, False)
    assert list_bytes(core) == (NODES * NODE_BYTES, True)


def test_a_folder_that_others_may_write_is_not_trusted(core, cache):
    list_bytes(core)
    cache.chmod(0o777)
    assert list_bytes(core) == (NODES * NODE_BYTES, False)


def test_runs_at_the_same_time_leave_one_whole_file(core, cache):
    runs = [subprocess.Popen([PROGRAM, "dominators", core], stdout=subprocess.PIPE)
            for _ in range(3)]
    assert len({each.communicate()[0] for each in runs}) == 1
    assert [each.returncode for each in runs] == [0, 0, 0]
    assert len(list(cache.iterdir())) == 1
    assert list_bytes(core) == (NODES * NODE_BYTES, True)


def test_the_least_recently_used_make_room(core, cache):
    cache.mkdir(0o700, parents=True)
    for age, name, size in ((2, "old.graph", 16 << 30), (1, "recent.graph", 1 << 20)):
        with (cache / name).open("wb") as file:
            file.truncate(size)
        os.utime(cache / name, (time.time() - age * 1000,) * 2)
    list_bytes(core)
    names = {each.name for each in cache.iterdir()}
    assert len(names) == 2 and names & {"old.graph", "recent.graph"} == {"recent.graph"}


def test_triage_keeps_nothing(core, cache):
    run("triage", core)
    assert not cache.exists()
