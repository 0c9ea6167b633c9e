"""JVMs that damage their own heap and die of it, and what must be said of their cores."""

import json
import random
from dataclasses import dataclass
from pathlib import Path

from analyzer import COMPLETE, NO_ANSWER, PARTIAL, USAGE, run
from corekit.dumping import Ending
from corekit.flags import COLLECTORS, FORMATS
from corekit.jvm import Jvm

CORRUPT = 1
DAMAGES = ("overrun", "wild", "stale", "zeroed")


def collectors_of(jdk):
    return ["Serial", "Parallel", "G1", "CMS" if jdk.major < 14 else "Shenandoah",
            *(["ZGC"] if jdk.major >= 11 else [])]


@dataclass
class Death:
    core: Path
    damage: str
    victim: int  # the id of the Pair and of its Victim
    # A young collection passes over a victim whose mark now says "forwarded" or, since JDK 24,
    # "stays in place". New objects may then cover the overrun before the VM dies.
    may_be_reclaimed: bool


def take_death(jdk, collector, damage, seed, folder, args=None):
    """None if the VM survives, as when the damage lands in garbage."""
    chance = random.Random(seed)
    choices = [["-XX:-UsePerfData"], *([FORMATS["wide_oops"]] * (collector != "ZGC"))]
    if jdk.major >= 25:
        choices.append(FORMATS["compact" if jdk.major < 27 else "full_headers"])
    # A VM may hang in its own crash report, as it prints the objects in the registers.
    flags = [COLLECTORS[collector], *(["-XX:ErrorLogTimeout=2"] * (jdk.major > 8)),
             *(flag for each in choices if chance.random() < 0.3 for flag in each)]
    args = args or [damage, chance.choice(["young", "old"]), str(seed),
                    *["use"] * (chance.random() < 0.3)]
    print(f"{jdk.name} {' '.join([*flags, *args])}")
    with Jvm(jdk, "SelfCorrupting", flags, args, Ending.CRASH) as jvm:
        core = jvm.await_death("corrupt", folder / "core")
    mark = int(jvm.facts["first_byte"])
    is_passed_over = damage == "overrun" and (mark & 3 == 3 or jdk.major >= 24 and mark & 4)
    return core and Death(core, damage, int(jvm.facts["victim"]), bool(is_passed_over))


def ask(command, core, *args):
    statuses = (COMPLETE, CORRUPT, USAGE, NO_ANSWER, PARTIAL)
    return json.loads(run(command, core, *args, "--json", status=statuses).stdout)


def id_of(core, address):
    fields = ask("inspect", core, address).get("fields", [])
    return next((field["value"] for field in fields if field["name"] == "id"), None)


def is_held_by_victims_pair(death, referrers, field):
    return any(each["via"] == field and id_of(death.core, each["address"]) == death.victim
               for each in referrers)


def blames_the_victim(death, finding):
    if death.may_be_reclaimed and finding["field"] == "victim" and not finding["overrun"]:
        return id_of(death.core, finding["object"]) == death.victim
    if death.damage == "overrun":
        return bool(finding["overrun"]) and is_held_by_victims_pair(
            death, finding["overrun"]["referrers"], "buffer")
    if death.damage == "zeroed":
        return not finding["overrun"] and is_held_by_victims_pair(
            death, finding["referrers"], "victim")
    return finding["field"] == "payload" and id_of(death.core, finding["object"]) == death.victim


def check_death(death):
    """Returns the first finding."""
    verdict = ask("verify", death.core)
    messages = [each["message"] for each in verdict["findings"][:3]]
    assert verdict["verdict"] == "corrupt", messages
    assert blames_the_victim(death, verdict["findings"][0]), messages
    return verdict["findings"][0]
