"""Each way of leaking is named in words that lead to the code."""

import re

import pytest

from analyzer import answer, by_name, text
from corekit.dumping import Ending
from corekit.flags import COLLECTORS
from corekit.jvm import Jvm
from snapshots import take

EXPECTED = [
    "static field Leaks$Cache.ENTRIES holds a HashMap of 20,000 entries",
    "static field Leaks$Cache.SORTED holds a TreeMap of 20,000 entries",
    "static field Leaks$Service.INSTANCE holds, through field Leaks$Service.sessions, "
    "a Collections$SynchronizedSet of 20,000 entries",
    "static field Leaks$History.LOG holds a LinkedList of 20,000 entries",
    "static field Leaks$History.NESTED holds a LinkedHashMap of 20,000 entries",
    "static field Leaks$History.last holds a Leaks$Event",
    "static field Leaks$History.TREE holds a Leaks$Branch",
    "static field Plugin.TABLE holds a long[] of 250,000 elements",
    "thread-local Leaks.LEFTOVER holds in 1 thread; its value is an ArrayList of 25,000 entries",
    'a local variable of Leaks.hoard in thread "hoarder" holds an ArrayList of 25,000 entries',
]


def test_every_planted_leak_is_a_suspect(jdk, scratch):
    snapshot = take(Jvm(jdk, "Leaks", [COLLECTORS["G1"]]), scratch / "core")
    leaks = answer("leaks", snapshot.core)
    suspects = leaks["suspects"]
    sizes = [each["retained_bytes"] for each in suspects]
    assert sizes == sorted(sizes, reverse=True)
    for each in suspects:
        assert each["share"] == each["retained_bytes"] / leaks["reachable_bytes"]
        assert each["path"][-1]["address"] == each["address"]
    said = {re.sub(r",? \d+% of the reachable heap", "", each["description"]): each
            for each in suspects}
    assert set(EXPECTED) <= said.keys()

    item = snapshot.instance_bytes("fixture.Leaks$Item")
    events = said["static field Leaks$History.last holds a Leaks$Event"]
    assert events["retained_bytes"] == 20_000 * (item + snapshot.instance_bytes(events["class"]))
    assert [(row["name"], row["instances"], row["bytes"]) for row in events["contents"]][0] == (
        "fixture.Leaks$Item", 20_000, 20_000 * item)

    # The class of another loader is no root: the path shows what keeps it loaded.
    plugin = said["static field Plugin.TABLE holds a long[] of 250,000 elements"]
    assert [step["via"] for step in plugin["path"][1:]] == [
        "static fixture.Leaks.plugin", "<class>", "static fixture.Plugin.TABLE"]

    (group,) = (each for each in suspects if each["class"] == "fixture.Leaks$Shared")
    assert group["instances"] == 1000
    assert group["retained_bytes"] == 1000 * (2016 + snapshot.instance_bytes(group["class"]))
    assert re.search(r"static field Leaks\$(First|Second).all holds an ArrayList of 1,000 entries",
                     group["description"])
    assert suspects[0]["description"] in text("leaks", snapshot.core)


def test_a_thread_local_is_summed_over_threads(need_jdk, scratch):
    with Jvm(need_jdk("system"), "Audit", args=["40"]) as jvm:
        core = jvm.dump(scratch / "core")
    (suspect,) = answer("leaks", core)["suspects"]
    assert re.fullmatch(r"thread-local Audit.TRAIL holds \d+% of the reachable heap in 40 threads; "
                        r"its largest value is an ArrayList of 1 entry", suspect["description"])
    assert suspect["retained_bytes"] == 40 * (24 + 56 + 300_016)


def test_the_jdks_own_objects_are_no_suspect_in_an_empty_heap(need_jdk, scratch):
    with Jvm(need_jdk("system"), "Audit", args=["0"]) as jvm:
        core = jvm.dump(scratch / "core")
    assert answer("leaks", core)["suspects"] == []


def test_summary_of_an_exhausted_heap_names_the_leak(jdk, scratch):
    with Jvm(jdk, "Leaks", [COLLECTORS["Serial"]], ending=Ending.EXHAUST) as jvm:
        core = jvm.dump(scratch / "core")
    suspect = answer("summary", core)["suspect"]
    assert re.fullmatch(r"static field Leaks\$Cache.ENTRIES holds a HashMap of [\d,]+ entries, "
                        r"[5-7]\d% of the reachable heap", suspect["description"])
    assert suspect == answer("leaks", core)["suspects"][0]
    assert suspect["description"] in text("summary", core)
    assert "one allocation" not in text("summary", core)


@pytest.mark.parametrize("name", ["ArrayList", "LinkedList", "concurrent.LinkedBlockingQueue",
                                  "HashMap", "LinkedHashMap", "TreeMap",
                                  "concurrent.ConcurrentHashMap"])
def test_frames_inside_a_collection_do_not_take_it_apart(need_jdk, name, scratch):
    flags = [COLLECTORS["Serial"], "-Xms24m", "-Xmx24m"]
    with Jvm(need_jdk("system"), "Overflow", flags, [f"java.util.{name}"], Ending.EXHAUST) as jvm:
        core = jvm.dump(scratch / "core")
    suspects = answer("leaks", core)["suspects"]
    (suspect,) = (each for each in suspects if "java.util." in each["class"])
    assert suspect["class"] == f"java.util.{name}"
    assert suspect["description"].startswith("static field Overflow.full holds ")
    inside = sum(row["bytes"] for row in answer("histogram", core, "--solidity=hard")["classes"]
                 if "java.util." in row["name"] or row["name"] == "[Ljava.lang.Object;")
    assert 0.8 * inside < suspect["retained_bytes"] < inside


@pytest.mark.parametrize("way, words", [
    ("finalizers", r"objects that wait for finalize\(\) hold 9\d% of the reachable heap; "
                   r"the commonest are 499 instances of Backlog\$Unclosed"),
    ("soft", r"SoftReferences hold 9\d% of the reachable heap; "
             r"the commonest are 500 instances of Backlog\$Connection"),
    ("indexes", r"500 instances of Backlog\$Connection hold [89]\d% of the reachable heap; "
                r"static field Backlog.by(Name|Date) holds an ArrayList of 500 entries "
                r"with the largest .*"),
    ("loaders", r"thread \"main\" holds its ThreadLocals' values, [89]\d% of the reachable heap; "
                r"that includes 500 class loaders of type IsolatedLoader"),
], ids=["finalizers", "soft", "indexes", "loaders"])
def test_leaks_that_are_no_plain_collection(need_jdk, way, words, scratch):
    flags = [COLLECTORS["Serial"], "-XX:CompressedClassSpaceSize=32m"]
    with Jvm(need_jdk("system"), "Backlog", flags, [way]) as jvm:
        core = jvm.dump(scratch / "core")
    (suspect,) = answer("leaks", core)["suspects"]
    assert re.fullmatch(words, suspect["description"])
    assert suspect["description"] in text("leaks", core)


def test_a_parked_virtual_thread_holds_memory_only_while_it_is_held(need_jdk, scratch):
    flags = [COLLECTORS["Epsilon"], "-Djdk.trackAllThreads=false"]
    with Jvm(need_jdk("25"), "Forgotten", flags) as jvm:
        core = jvm.dump(scratch / "core")
    suspect = answer("leaks", core)["suspects"][0]
    assert re.match(r"static field Forgotten.EXECUTOR holds.* of 300 entries",
                    suspect["description"])
    hard = by_name(answer("histogram", core, "--solidity", "hard")["classes"])
    assert hard["fixture.Forgotten$Kept"]["instances"] == 300
    # A carrier may still refer to the last thread that it ran.
    assert hard.get("fixture.Forgotten$Lost", {"instances": 0})["instances"] < 10
    rooted = {root["address"] for root in answer("roots", core, "--kind=virtual_thread")["roots"]
              if root["class"].startswith("fixture.Forgotten$") and "Lambda" not in root["class"]}
    assert 300 <= len(rooted) < 310


def test_summary_of_another_ending_has_no_suspect(sample):
    assert answer("summary", sample.core)["suspect"] is None
