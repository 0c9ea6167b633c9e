"""JVMs that died of damage to their own heap. scripts/gc-campaign takes many more."""

import shutil

import pytest

from analyzer import COMPLETE, PARTIAL, answer, text
from corekit import jdks
from deaths import CORRUPT, DAMAGES, ask, check_death, collectors_of, take_death


def die(jdk, collector, damage, seed, folder):
    """A VM that lives has missed the moment: a stale pointer may land on a valid object."""
    for attempt in range(seed * 10, seed * 10 + 10):
        if death := take_death(jdk, collector, damage, attempt, folder):
            return death
    raise AssertionError("the VM survived the damage every time")


@pytest.mark.parametrize("damage", DAMAGES)
def test_the_victim_is_the_first_finding(jdk, damage, scratch):
    turn = jdks.known_names().index(jdk.name) + DAMAGES.index(damage)
    collectors = collectors_of(jdk)
    check_death(die(jdk, collectors[turn % len(collectors)], damage, turn, scratch))


def test_the_way_to_the_damage(need_jdk, scratch):
    death = die(need_jdk("system"), "G1", "zeroed", 1, scratch)
    finding = check_death(death)
    assert finding["ended_process"]
    (referrer,) = ask("referrers", death.core, finding["object"])["referrers"]
    assert (referrer["class"], referrer["via"]) == ("fixture.SelfCorrupting$Pair", "victim")
    steps = ask("paths", death.core, finding["object"])["paths"][0]
    assert [step["class"] for step in steps[-3:]] == [
        "[Lfixture.SelfCorrupting$Pair;", "fixture.SelfCorrupting$Pair", None]

    summary = answer("summary", death.core, status=(COMPLETE, PARTIAL))
    assert summary["diagnoses"][0]["kind"] == "heap_corruption"
    assert finding["object"] in summary["diagnoses"][0]["message"]
    assert text("summary", death.core, status=(COMPLETE, PARTIAL)).startswith("the heap is corrupt")


def test_triage_groups_by_the_damage_whatever_tripped_over_it(need_jdk, scratch):
    cores = scratch / "cores"
    cores.mkdir()
    for collector in ("Serial", "Parallel", "G1"):
        for damage in ("wild", "zeroed"):
            death = die(need_jdk("system"), collector, damage, 2, scratch)
            shutil.move(death.core, cores / f"{damage}-{collector}")
    for options in ([], ["--quick"]):
        found = ask("triage", cores, *options)
        assert [result["verdict"] for result in found["results"]] == ["corrupt"] * 6
        groups = [{core.rpartition("/")[2].partition("-")[0] for core in bucket["cores"]}
                  for bucket in found["buckets"]]
        assert sorted(groups, key=sorted) == [{"wild"}, {"zeroed"}]
    assert "corrupt heap: bad reference in fixture" in text("triage", cores, status=CORRUPT)


@pytest.mark.parametrize("collector", ["Serial", "G1"])
def test_an_overrun_that_a_collection_took_for_a_new_address(jdk, collector, scratch):
    # This seed's text has the two bits of a forwarding pointer where the victim's mark begins.
    death = take_death(jdk, collector, "overrun", 1, scratch, ["overrun", "young", "4", "use"])
    finding = check_death(death)
    assert finding["field"] == "victim" and finding["overrun"]["length"] == 32
