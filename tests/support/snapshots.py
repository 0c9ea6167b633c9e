"""A core together with what the live VM said about itself just before."""

from dataclasses import dataclass, field
from pathlib import Path

from cases import Case
from corekit.jcmd import HistogramRow
from corekit.jdks import Jdk
from corekit.jvm import Jvm

LATE_ARRIVAL = "fixture.Workers$LateArrival"


@dataclass
class Snapshot:
    core: Path
    jdk: Jdk
    facts: dict = field(repr=False)
    histogram: list = field(repr=False)

    def number(self, fact):
        return int(self.facts[fact])

    def row(self, class_name):
        (row,) = (row for row in self.histogram if row.name == class_name)
        return row

    def instance_bytes(self, class_name):
        row = self.row(class_name)
        return row.bytes // row.instances


@dataclass
class ShopSnapshot(Snapshot):
    case: Case
    jvm_args: list = field(repr=False)
    flags: dict = field(repr=False)
    properties: dict = field(repr=False)
    counters: dict = field(repr=False)
    dumps_shared_files: bool


def application_rows(rows):
    return sorted(row for row in rows if "fixture." in row.name)


def reported_rows(histogram):
    return [HistogramRow(entry["name"], entry["instances"], entry["bytes"])
            for entry in histogram["classes"]]


def take(jvm, core):
    with jvm:
        histogram = jvm.jcmd.histogram()
        return Snapshot(jvm.dump(core), jvm.jdk, jvm.facts, histogram)


def histogram_with_open_buffers(shop):
    """The histogram of a running Shop, left with allocation buffers that are not parsable.

    jcmd plugs each thread's buffer with a filler, after which even a naive walk succeeds. So the
    workers allocate one more batch of known size, and that is added to jcmd's count.
    """
    rows = shop.jcmd.histogram()
    shop.ask("allocate")
    batch = int(shop.facts["late_batch"])
    return [HistogramRow(name, instances + batch, size + size // instances * batch)
            if name == LATE_ARRIVAL else HistogramRow(name, instances, size)
            for name, instances, size in rows]


def take_shop(jdk, case, core):
    with Jvm(jdk, "Shop", case.flags, ["two words"], case.ending) as jvm:
        flags, properties, counters = jvm.jcmd.flags(), jvm.jcmd.properties(), jvm.jcmd.counters()
        histogram = histogram_with_open_buffers(jvm)
        shared = jvm.dumps_shared_files()
        jvm.await_sleep()
        return ShopSnapshot(jvm.dump(core), jdk, jvm.facts, histogram, case, jvm.jvm_args,
                            flags, properties, counters, shared)
