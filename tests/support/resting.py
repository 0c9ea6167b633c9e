"""What must be said of a core of fixture.Resting."""

from analyzer import answer, by_name, text
from thread_dumps import frame_of, parse_deadlocks, parse_threads

DEADLOCKS = [["both-0", "both-1"], ["monitor-0", "monitor-1", "monitor-2"],
             ["ownable-0", "ownable-1"], ["waker", "woken"]]
NAMES = {"café", "рабочий", "线程-1", "🧵 thread", "subclassed"}


def check_against_jcmd(core, live, same_addresses=True, moved_on=None):
    ours = text("threads", core)
    found, expected = parse_threads(ours), parse_threads(live)
    started = {number: thread for number, thread in expected.items()
               if any(name.startswith("fixture.") for name, _ in thread.frames)}
    assert len(started) == 25
    for number, thread in started.items():
        if thread.name == moved_on:
            continue
        assert found[number] == thread
        # Releases disagree on what to call the monitor of a thread in wait().
        if same_addresses and not any(name.endswith(".wait") for name, _ in thread.frames):
            assert found[number].locks == thread.locks, thread.name
    assert NAMES <= {thread.name for thread in found.values()}
    assert parse_deadlocks(ours) == DEADLOCKS
    assert ours.count("   Locked ownable synchronizers:\n\t- <0x") == 3
    # jcmd does not see that a notified thread waits for its monitor.
    assert [each for each in parse_deadlocks(live) if "woken" not in each] == DEADLOCKS[:3]


def check_locks(document):
    threads = by_name(document["threads"])
    assert sorted(map(sorted, document["deadlocks"])) == DEADLOCKS
    for cycle in document["deadlocks"]:
        assert [threads[name]["waiting_for"]["owner"] for name in cycle] == cycle[1:] + cycle[:1]
    (held,) = frame_of(threads["holder"], "locking")["monitors"]
    assert (held["class"], held["state"]) == ("fixture.Resting$Gate", "locked")
    (wanted,) = frame_of(threads["queued-0"], "locking")["monitors"]
    assert (wanted["object"], wanted["state"]) == (held["object"], "waiting_to_lock")
    assert threads["queued-0"]["waiting_for"] == {
        "kind": "monitor_enter", "object": held["object"], "class": held["class"],
        "owner": "holder", "owner_id": threads["holder"]["id"]}
    (released,) = frame_of(threads["waiter"], "listen")["monitors"]
    assert released["state"] == "waiting_on"
    wait = threads["waiter"]["waiting_for"]
    assert (wait["kind"], wait["owner"]) == ("object_wait", None)
    assert wait["object"] == released["object"]
    assert threads["woken"]["waiting_for"]["kind"] == "monitor_reenter"


def check_frame_kinds(threads):
    inner, outer = (frame_of(threads["compiled"], name) for name in ("inner", "outer"))
    assert [(each["kind"], each["inlined"]) for each in (inner, outer)] == [
        ("compiled", True), ("compiled", False)]
    assert frame_of(threads["compiled"], "pause")["kind"] == "interpreted"
    assert frame_of(threads["deoptimized"], "measure")["deoptimized"]
    assert frame_of(threads["upcall"], "callBack")["kind"] == "native_method"
    assert not [(name, each["state"], frame) for name, each in threads.items()
                for frame in each["frames"] if frame["approximate"]]


def check_native_frames(core):
    upcall = by_name(answer("threads", core, "--mixed")["threads"])["upcall"]
    names = [frame["method"] or frame["symbol"] for frame in upcall["frames"]]
    assert (names.index("calledBack") < names.index("Java_fixture_Resting_callBack")
            < names.index("callBack"))
