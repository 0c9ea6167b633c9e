"""A core of the Containers program, with what Java's own iterators found in each collection."""

import json
from dataclasses import dataclass
from pathlib import Path

from corekit.flags import COLLECTORS
from corekit.jvm import Jvm


@dataclass
class Containers:
    core: Path
    flags: dict
    contents: dict


def take_containers(jdk, core):
    with Jvm(jdk, "Containers", [COLLECTORS["Serial"]]) as jvm:
        contents = {name: json.loads(text) for name, text in jvm.facts.items() if name != "pid"}
        flags = {"UseCompressedOops": True, "UseCompressedClassPointers": True,
                 "ObjectAlignmentInBytes": 8}
        return Containers(jvm.dump(core), flags, contents)


def in_comparable_order(name, items):
    """Set.of and Map.of iterate in an order that changes from run to run."""
    return sorted(items, key=str) if "$Set" in name or "$MapN" in name else items
