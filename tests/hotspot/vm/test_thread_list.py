"""The VM's list of threads is damaged, and the threads are found without it."""

import pytest

from analyzer import COMPLETE, PARTIAL, USAGE, answer, run
from corekit import elf
from corekit.jvm import Jvm
from core_patcher import address, vm_offset

CORRUPT = 1


def static(core, name):
    found = answer("field", core, name)
    return address(found["address"]), found["value"]


def zeroings(core):
    """Places and sizes: of the whole list, and of all but its first thread."""
    array = "ThreadsSMRSupport::_java_thread_list"
    if run("field", core, array, status=(COMPLETE, USAGE)).returncode == COMPLETE:
        slot, held = static(core, array)
        length = address(held) + vm_offset(core, "ThreadsList::_length")
        return [(slot, bytes(8)), (address(held), bytes(24)), (length, b"\1\0\0\0")]
    slot, first = static(core, "Threads::_thread_list")
    return [(slot, bytes(8)), (address(first) + vm_offset(core, "JavaThread::_next"), bytes(8))]


def by_tid(document):
    return sorted(document["threads"], key=lambda thread: thread["tid"])


@pytest.mark.parametrize("name", ["8", "system", "27"])
def test_threads_outlive_their_list(need_jdk, name, scratch):
    with Jvm(need_jdk(name), "Spawner") as jvm:
        core = jvm.dump(scratch / "core")
    whole = by_tid(answer("threads", core))
    for place, data in zeroings(core):
        with elf.overwritten(core, elf.file_offset(core, place), data):
            damaged = answer("threads", core, status=PARTIAL)
            assert by_tid(damaged) == whole
            assert [each["severity"] for each in damaged["warnings"]] == ["corrupt"]
            assert answer("verify", core, status=CORRUPT)["verdict"] == "corrupt"
