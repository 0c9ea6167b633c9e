"""The shape of the code: the order of layers and folders, and who may know what."""

import ast
import collections
import graphlib
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

# Top to bottom. Layers in one row may not use each other.
ROWS = ["base", "memory", "cpu", "elf", "layout", "model", "hotspot native_image openj9",
        "analysis", "formats", "dump", "report", "query", "launcher", "triage", "cli", "python"]
HOTSPOT_FOLDERS = ["vm", "objects", "classes", "code", "class_files", "frames", "threads", "roots",
                   "gc", "vitals", "crash", "jfr"]
RANK = {layer: rank for rank, row in enumerate(ROWS) for layer in row.split()}
BACK_ENDS = ROWS[ROWS.index("model") + 1].split()
VM_NEUTRAL = {"analysis", "formats", "report", "query", "triage"}
CONFINED = {"llvm/": "elf", "llvm-c/": "elf", "boost/program_options": "cli", "pybind11/": "python",
            "sqlite3": "query"}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


def is_allowed(layer, header):
    if ".." in header.split("/"):
        return False
    for prefix, owner in CONFINED.items():
        if header.startswith(prefix):
            return layer == owner
    used, slash, _ = header.removeprefix("vmcore/").partition("/")
    if layer in VM_NEUTRAL and used in BACK_ENDS:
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


def test_hotspots_folders_have_one_order():
    """hotspot/vm.hpp only declares the shared readers, so any folder may include it."""
    top = ROOT / "src/hotspot"
    assert {each.name for each in top.iterdir() if each.is_dir()} == set(HOTSPOT_FOLDERS)
    violations = []
    for rank, folder in enumerate(HOTSPOT_FOLDERS):
        allowed = ("hotspot/vm.hpp", *(f"hotspot/{each}/" for each in HOTSPOT_FOLDERS[:rank + 1]))
        violations += [f"{path.relative_to(ROOT)} includes {header}"
                       for path in (top / folder).rglob("*.[ch]pp")
                       for header in INCLUDE.findall(path.read_text())
                       if header.startswith("hotspot/") and not header.startswith(allowed)]
    assert violations == []


def files_that_mention(pattern):
    return [(layer, path) for layer, path in sources() if re.search(pattern, path.read_text())]


def test_only_a_cpus_own_files_name_its_registers():
    found = files_that_mention(r"\b(k?[Rr]([abcd]x|[sd]i|[bsi]p|1[0-5])|x86_64::)\b")
    assert found and all("x86_64" in (path.stem, path.parent.name) for _, path in found)
    found = files_that_mention(r"\b(x29|x30|kLr|aarch64::)\b")
    assert found and all("aarch64" in (path.stem, path.parent.name) for _, path in found)


def test_only_hotspot_knows_its_names():
    found = files_that_mention(r"Klass|\b[Oo]op|markWord|VMError|JavaCall|nmethod|\.jsa")
    # The help gives HotSpot's types as examples.
    assert {layer for layer, _ in found} - {"cli"} == {"hotspot"}


def test_no_folder_has_too_many_units():
    units = collections.defaultdict(set)
    for top in ("src", "include", "tests", "python", "fixtures/corekit"):
        for path in (ROOT / top).rglob("*"):
            if path.suffix in (".cpp", ".hpp", ".py") and path.parent.name != "commands":
                units[path.parent].add(path.stem)
    assert {folder: len(names) for folder, names in units.items() if len(names) > 25} == {}


def test_the_python_package_has_no_circle_of_imports():
    imports = {path.stem: {node.module for node in ast.walk(ast.parse(path.read_text()))
                           if isinstance(node, ast.ImportFrom) and node.level == 1}
               for path in (ROOT / "python/vmcore").glob("*.py*") if path.suffix != ".typed"}
    order = list(graphlib.TopologicalSorter(imports).static_order())
    assert order.index("_native") < order.index("dump") < order.index("__init__")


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
