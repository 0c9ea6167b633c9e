"""threads --virtual: mounted and unmounted virtual threads."""

import pytest

from analyzer import answer
from carried import check_carried, take_carried
from corekit.flags import COLLECTORS, FORMATS


@pytest.mark.parametrize("name", ["21", "25", "27"])
@pytest.mark.parametrize("flags, args", [
    (["-Xmn32m"], []), (FORMATS["heap_base"], ["collect"]),
    (["-Xint", *FORMATS["heap_base"]], ["collect"]),
    ([COLLECTORS["ZGC"]], ["collect"]), ([COLLECTORS["Shenandoah"]], ["collect"]),
], ids=["before_gc", "after_gc", "interpreted_after_gc", "ZGC", "Shenandoah"])
def test_virtual_threads_and_their_stacks(need_jdk, name, flags, args, scratch):
    core, live = take_carried(need_jdk(name), scratch, flags, args)
    check_carried(core, live)


def test_a_vm_without_virtual_threads_lists_none(sample):
    assert answer("threads", sample.core, "--virtual") == answer("threads", sample.core)
