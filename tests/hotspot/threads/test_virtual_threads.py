"""threads --virtual: mounted and unmounted virtual threads."""

import json

import pytest

from analyzer import answer, by_name, text
from corekit.flags import COLLECTORS, FORMATS
from corekit.jvm import Jvm
from thread_dumps import frame_of, methods, values_of

CROWD = 600
DEPTH = 40
# Three can stay mounted for good, and the others need a carrier too.
CARRIERS = "-Djdk.virtualThreadScheduler.parallelism=4"


def take_carried(jdk, folder, flags, args=()):
    """Returns the core, and the live VM's stack of each thread by id."""
    with Jvm(jdk, "Carried", ["-Xbatch", CARRIERS, *flags], [str(CROWD), *args]) as jvm:
        jvm.jcmd.run("Thread.dump_to_file", "-format=json", str(folder / "live.json"))
        core = jvm.dump(folder / "core")
    containers = json.loads((folder / "live.json").read_text())["threadDump"]["threadContainers"]
    return core, {int(thread["tid"]): [line.rpartition("/")[2] for line in thread["stack"]]
                  for container in containers for thread in container["threads"]}


def fixture_lines(thread):
    return [f"{each['class']}.{each['method']}({each['file']}:{each['line']})"
            for each in thread["frames"] if each["class"].startswith("fixture.") and each["file"]]


def labels(thread):
    return [values_of(frame["locals"])["label"] for frame in thread["frames"]
            if frame["method"] == "descend"]


@pytest.mark.parametrize("name", ["21", "25", "27"])
@pytest.mark.parametrize("flags, args", [
    (["-Xmn32m"], []), (FORMATS["heap_base"], ["collect"]),
    (["-Xint", *FORMATS["heap_base"]], ["collect"]),
    ([COLLECTORS["ZGC"]], ["collect"]), ([COLLECTORS["Shenandoah"]], ["collect"]),
], ids=["before_gc", "after_gc", "interpreted_after_gc", "ZGC", "Shenandoah"])
def test_virtual_threads_and_their_stacks(need_jdk, name, flags, args, scratch):
    core, live = take_carried(need_jdk(name), scratch, flags, args)
    document = answer("threads", core, "--virtual", "--locals")
    virtual = [thread for thread in document["threads"] if thread["virtual"]]
    named = by_name(virtual)
    assert len(virtual) == CROWD + 5
    assert {name: thread["state"] for name, thread in named.items()} == {
        "": "WAITING", "parked": "WAITING", "sleeper": "TIMED_WAITING", "resumed": "RUNNABLE",
        "left": "BLOCKED", "right": "BLOCKED"}
    for thread in virtual:
        skipped = 1 if thread["name"] == "resumed" else 0  # it moves within its newest method
        expected = [line for line in live[thread["id"]] if line.startswith("fixture.")]
        assert fixture_lines(thread)[skipped:] == expected[skipped:]
        assert methods(thread)[-1] == "enter"
    assert labels(named["parked"]) == ["mine"] * DEPTH
    assert labels(named["resumed"])[1:] == ["thawed"] * (DEPTH - 1)
    assert [sorted(cycle) for cycle in document["deadlocks"]] == [["left", "right"]]
    (held,) = frame_of(named["left"], "cross")["monitors"]
    assert (held["object"], "left") == (named["right"]["waiting_for"]["object"],
                                        named["right"]["waiting_for"]["owner"])

    (carrier,) = (each for each in document["threads"] if each["id"] == named["resumed"]["carrier"])
    assert carrier["carrying"] == named["resumed"]["id"]
    assert methods(carrier)[:2] == ["run", "runContinuation"]
    plain = answer("threads", core)["threads"]
    assert not any(thread["virtual"] for thread in plain)
    assert methods(by_name(plain)[carrier["name"]]) == methods(named["resumed"]) + methods(carrier)
    assert f"   Mounted virtual thread #{carrier['carrying']}\n" in text("threads", core)
    assert f"{CROWD} virtual threads: #" in text("threads", core, "--virtual", "--group")


def test_a_vm_without_virtual_threads_lists_none(sample):
    assert answer("threads", sample.core, "--virtual") == answer("threads", sample.core)
