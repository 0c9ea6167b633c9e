"""The matrix: each JDK with each of its collectors, object formats and endings spread over it."""

import functools
from dataclasses import dataclass

from corekit.dumping import Ending
from corekit.flags import COLLECTORS, FORMATS
from corekit.jdks import find_jdk

ABORT, CRASH, EXHAUST, GCORE = Ending.ABORT, Ending.CRASH, Ending.EXHAUST, Ending.GCORE

# A release that is not listed takes the rows of the one before it.
ROWS = {
    8: [
        ("Serial", CRASH),
        ("Parallel", GCORE, "align16"),
        ("CMS", ABORT),
        ("CMS", CRASH, "wide_oops"),
        ("G1", EXHAUST, "heap_base"),
    ],
    11: [
        ("Serial", ABORT, "heap_base"),
        ("Parallel", CRASH, "wide_oops"),
        ("CMS", GCORE, "align16"),
        ("G1", ABORT),
        ("Epsilon", CRASH, "wide_classes"),
        ("ZGC", ABORT),
    ],
    17: [
        ("Serial", GCORE, "wide_oops", "wide_classes"),
        ("Parallel", EXHAUST, "heap_base"),
        ("G1", CRASH),
        ("G1", ABORT, "wide_oops"),
        ("Epsilon", ABORT, "align16"),
        ("ZGC", ABORT),
        ("Shenandoah", CRASH),
    ],
    21: [
        ("Serial", EXHAUST),
        ("Parallel", ABORT, "wide_classes"),
        ("G1", GCORE, "align16", "heap_base"),
        ("Epsilon", CRASH, "wide_oops"),
        ("ZGC", CRASH),
        ("ZGC", ABORT, "generational"),
        ("Shenandoah", ABORT),
    ],
    25: [
        ("Serial", CRASH, "compact", "wide_oops"),
        ("Parallel", ABORT, "wide_oops", "wide_classes"),
        ("G1", ABORT),
        ("G1", GCORE, "compact"),
        ("Epsilon", ABORT, "heap_base"),
        ("ZGC", CRASH),
        ("Shenandoah", ABORT, "compact"),
    ],
    # No gcore from here on: it leaves out the stacks of these builds' C library.
    26: [
        ("Serial", ABORT),
        ("Parallel", EXHAUST, "compact"),
        ("G1", CRASH),
        ("Epsilon", ABORT, "wide_oops"),
        ("ZGC", ABORT),
        ("Shenandoah", CRASH),
    ],
    27: [
        ("Serial", CRASH, "full_headers"),
        ("Parallel", ABORT),
        ("G1", EXHAUST),
        ("Epsilon", CRASH, "align16"),
        ("ZGC", ABORT),
        ("Shenandoah", ABORT, "wide_oops"),
    ],
}


@dataclass(frozen=True)
class Case:
    jdk_name: str
    collector: str
    ending: Ending = ABORT
    formats: tuple = ()

    def __str__(self):
        return "-".join([self.jdk_name, self.collector, *self.formats, self.ending.value])

    @property
    def flags(self):
        return [COLLECTORS[self.collector], *(f for name in self.formats for f in FORMATS[name])]


def traced(case):
    return case.collector in ("ZGC", "Shenandoah")


def walkable(case):
    return not traced(case)


@functools.cache  # pytest keeps a core for the next test only if its case is the same object
def cases_for(jdk_name):
    """A missing JDK keeps one case, so that its absence is reported."""
    jdk = find_jdk(jdk_name)
    if jdk is None:
        return [Case(jdk_name, "G1")]
    rows = ROWS[max(major for major in ROWS if major <= jdk.major)]
    return [Case(jdk_name, collector, ending, tuple(formats))
            for collector, ending, *formats in rows]
