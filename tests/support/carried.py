"""Cores of fixture.Carried, and what must be said of its virtual threads."""

import json

from analyzer import answer, by_name, text
from corekit.jvm import Jvm
from thread_dumps import frame_of, methods, values_of

CROWD = 600
DEPTH = 40
# Three can stay mounted for good, and the others need a carrier too.
CARRIERS = "-Djdk.virtualThreadScheduler.parallelism=4"


def take_carried(jdk, folder, flags, args=()):
    """Returns the core, and the live VM's stack of each thread by id."""
    with Jvm(jdk, "Carried", ["-Xbatch", CARRIERS, *flags], [str(CROWD), *args]) as jvm:
        jvm.jcmd.run("Thread.dump_to_file", "-format=json", "live.json")
        live = "\n".join(jvm.proc("cwd/live.json"))
        core = jvm.dump(folder / "core")
    containers = json.loads(live)["threadDump"]["threadContainers"]
    return core, {int(thread["tid"]): [line.rpartition("/")[2] for line in thread["stack"]]
                  for container in containers for thread in container["threads"]}


def fixture_lines(thread):
    return [f"{each['class']}.{each['method']}({each['file']}:{each['line']})"
            for each in thread["frames"] if each["class"].startswith("fixture.") and each["file"]]


def labels(thread):
    return [values_of(frame["locals"])["label"] for frame in thread["frames"]
            if frame["method"] == "descend"]


def check_carried(core, live):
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
