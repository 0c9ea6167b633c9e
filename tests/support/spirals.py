"""Healthy JVMs that are ended inside a collection, and what must be true of their cores."""

import contextlib
import random
import time
from dataclasses import dataclass, field
from pathlib import Path

from analyzer import COMPLETE, IS_SANITIZED, PARTIAL, answer, by_name, run
from corekit.errors import FixtureError
from corekit.flags import COLLECTORS, FORMATS
from corekit.gc_log import FULL_GC_PHASES, GcLog
from corekit.jvm import Jvm

EITHER = (COMPLETE, PARTIAL)
THREADS = {"main", "sleeper", "worker-0", "worker-1"}
SHAPES = ("list", "array", "map", "chain")
# Most draws go to the phases in which references or objects are half-way. "crowded" is a young
# pause in a full heap, where evacuation fails.
MOMENTS = ("young", "mixed", "crowded", *FULL_GC_PHASES, *["adjust_pointers", "compact"] * 2)
EAGER_MIXED_COLLECTIONS = [
    "-XX:InitiatingHeapOccupancyPercent=5", "-XX:G1MixedGCLiveThresholdPercent=100",
    "-XX:G1HeapWastePercent=0", "-XX:MaxTenuringThreshold=0"]
# Against what the program built.
COUNT_WRONG_REFERENCES = """
import warnings
warnings.simplefilter("ignore")

def is_named(marker):
    return marker["name"] == f"m{marker['id']}"

def is_linked(ballast):
    key, older = ballast["id"], ballast["next"]
    return ballast["load"][49] == key and (older is None or older["id"] == key - 1)

def is_wrong(is_right, each):
    try:
        return not is_right(each)
    except (vmcore.Error, TypeError, LookupError):
        return True

print(sum(is_wrong(is_right, each)
          for name, is_right in (("Marker", is_named), ("Ballast", is_linked))
          for each in dump.heap.objects(f"fixture.Spiral${name}", partial=True)))
"""


def compacting_collectors(jdk):
    return ["Serial", "Parallel", "G1", "CMS" if jdk.major < 14 else "Shenandoah"]


@dataclass
class Spiral:
    core: Path
    facts: dict = field(repr=False)
    is_full: bool
    moment: str  # by the VM's own log; None on JDK 8, which has no such log


def draw_flags(jdk, collector, chance):
    flags = [COLLECTORS[collector], "-Xms32m", "-Xmx32m", "-XX:-UseGCOverheadLimit",
             f"-XX:ParallelGCThreads={chance.choice([2, 4])}"]
    if collector == "Shenandoah":
        generational = jdk.major >= 25 and chance.random() < 0.5
        flags += ["-XX:ShenandoahGCMode=generational", "-XX:-ExplicitGCInvokesConcurrent"] \
            if generational else ["-XX:ShenandoahGCMode=passive", "-XX:-ShenandoahDegeneratedGC"]
        flags.insert(0, "-XX:+UnlockDiagnosticVMOptions")
    choices = [["-XX:-UsePerfData"], FORMATS["wide_oops"], ["-XX:MarkSweepDeadRatio=0"]]
    if jdk.major >= 25:
        choices.append(FORMATS["compact" if jdk.major < 27 else "full_headers"])
    return [*flags, *(flag for each in choices if chance.random() < 0.4 for flag in each)]


@contextlib.contextmanager
def start_spiral(jdk, flags, args):
    """G1 may find no region for the program to say that it has filled the heap."""
    with contextlib.ExitStack() as stack:
        for tries_left in (2, 1, 0):
            try:
                jvm = stack.enter_context(Jvm(jdk, "Spiral", flags, args))
                break
            except FixtureError as error:
                if not tries_left or "OutOfMemoryError" not in str(error):
                    raise
        yield jvm


def take_spiral(jdk, collector, moment, seed, folder):
    chance = random.Random(seed)
    flags, log = draw_flags(jdk, collector, chance), GcLog(folder / "gc.log")
    if collector == "Shenandoah" and moment not in FULL_GC_PHASES:
        moment = "compact"
    args = [chance.choice(SHAPES), "20" if moment in ("young", "mixed") else "100"]
    if moment == "mixed" and collector == "G1":
        flags += EAGER_MIXED_COLLECTIONS
    elif moment not in FULL_GC_PHASES:
        moment = "young"
    # This mode would rather run cycles without end than give up.
    if "-XX:ShenandoahGCMode=generational" in flags:
        args[1:] = ["50", "gc"]
    with start_spiral(jdk, [*flags, *(log.flags if jdk.major > 8 else [])], args) as jvm:
        jvm.tell("spiral")
        time.sleep(chance.uniform(0.05, 0.3))
        if jdk.major > 8:
            log.await_moment(moment, chance)
        core = jvm.dump_at_once(folder / "core")
    print(f"{jdk.name} {' '.join([*flags, *args])}")
    return Spiral(core, jvm.facts, args[1] == "100", log.catch_up() if jdk.major > 8 else None)


def count_wrong_references(core):
    return 0 if IS_SANITIZED else int(
        run("script", core, "-", input=COUNT_WRONG_REFERENCES.encode(), status=EITHER).stdout)


def check_spiral(spiral):
    """Returns the collection that the core was taken in, and whether every answer was exact."""
    core = spiral.core
    verdict = answer("verify", core, status=EITHER)
    histogram = answer("histogram", core, status=EITHER)
    gc = answer("heap", core, status=EITHER)["gc"]
    if spiral.moment in FULL_GC_PHASES[1:-1]:
        # The log is written a moment after a phase's timer stops, and before the next one starts.
        at = FULL_GC_PHASES.index(spiral.moment)
        assert gc["kind"] == "full" and gc["phase"] in FULL_GC_PHASES[at - 1:at + 2], gc
    is_in_pause = histogram["method"] == "trace"
    expected = {"fixture.Spiral$Marker": int(spiral.facts["markers"]),
                "fixture.Spiral$Ballast": int(spiral.facts["ballast"])}
    counted = {name: by_name(histogram["classes"])[name]["instances"] for name in expected}
    if is_in_pause and histogram["complete"]:
        # A collector's thread may be stopped in malloc, which says nothing about the Java heap.
        found = [each for each in verdict["findings"] if each["kind"] != "inside_malloc"]
        assert (counted, found) == (expected, [])
    elif is_in_pause:
        for name, count in expected.items():
            assert abs(counted[name] - count) <= count / 1000, histogram["warnings"][:3]

    assert THREADS <= by_name(answer("threads", core, status=EITHER)["threads"]).keys()
    suspect = answer("leaks", core, status=EITHER)["suspects"][0]
    assert "Spiral.LEAK" in suspect["description"], suspect["description"]
    exported = answer("hprof", core, "-o", core.with_suffix(".hprof"), status=EITHER)
    assert exported["complete"] or not histogram["complete"], exported["warnings"]
    wrong = count_wrong_references(core) if is_in_pause else 0
    assert wrong <= (0 if histogram["complete"] else sum(expected.values()) / 1000), wrong
    return gc, counted == expected and wrong == 0, histogram["complete"]
