"""A layer includes only layers above it, and confined libraries stay in their layer."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]

# Top to bottom. Layers in one row may not use each other.
ROWS = ["base", "memory", "elf", "layout", "model", "hotspot openj9", "analysis", "formats",
        "dump", "report", "cli", "python"]
RANK = {layer: rank for rank, row in enumerate(ROWS) for layer in row.split()}
VM_NEUTRAL = {"analysis", "formats", "report"}
CONFINED = {"llvm/": "elf", "llvm-c/": "elf", "boost/program_options": "cli", "pybind11/": "python"}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


def is_allowed(layer, header):
    if ".." in header.split("/"):
        return False
    for prefix, owner in CONFINED.items():
        if header.startswith(prefix):
            return layer == owner
    used, slash, _ = header.removeprefix("vmcore/").partition("/")
    if layer in VM_NEUTRAL and used in ("hotspot", "openj9"):
        return False
    return not slash or used not in RANK or used == layer or RANK[used] < RANK[layer]


def sources():
    """Yields each C++ file with the name of the layer that holds it."""
    for top in (ROOT / "src", ROOT / "include/vmcore"):
        for path in sorted(top.rglob("*.[ch]pp")):
            yield path.relative_to(top).parts[0], path


def test_every_source_is_in_a_known_layer():
    layers = {layer for layer, _ in sources()}
    assert layers
    assert layers <= RANK.keys()


def test_includes_point_upwards():
    violations = [f"{path.relative_to(ROOT)} includes {header}"
                  for layer, path in sources() for header in INCLUDE.findall(path.read_text())
                  if not is_allowed(layer, header)]
    assert violations == []


@pytest.mark.parametrize("layer, header, allowed", [
    ("elf", "vmcore/base/address.hpp", True),
    ("elf", "elf/notes.hpp", True),
    ("elf", "llvm/Object/ELF.h", True),
    ("base", "memory", True),
    ("base", "vmcore/memory/address_space.hpp", False),
    ("model", "hotspot/gc/g1.hpp", False),
    ("model", "../hotspot/gc/g1.hpp", False),
    ("openj9", "vmcore/hotspot/runtime.hpp", False),
    ("analysis", "vmcore/hotspot/serviceability.hpp", False),
    ("dump", "vmcore/openj9/openj9.hpp", True),
    ("dump", "llvm/Object/ELF.h", False),
    ("report", "boost/program_options.hpp", False),
])
def test_the_rule_itself(layer, header, allowed):
    assert is_allowed(layer, header) == allowed
